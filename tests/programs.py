"""Programs outside Python that tests drive."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.browsers import CHROMIUM_FLAGS


def program(*names):
    """Its path. Without it a test is skipped, or in CI fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


def spacy_model(language):
    """What `parser` in corpus.toml must say: the folder that make unpacks it into, or its name."""
    name = {"en": "en_core_web_sm", "de": "de_core_news_sm"}[language]
    folder = Path(sys.prefix, "spacy-models", name)
    if not (find_spec("spacy") and (folder.is_dir() or find_spec(name))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return folder.as_posix() if folder.is_dir() else name


def chromium_options():
    names = ("chromium", "chromium-browser", "google-chrome")
    found = os.environ.get("SITUREF_CHROMIUM") or program(*names)
    return {"executable_path": found, "args": CHROMIUM_FLAGS}
