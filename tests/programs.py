"""Programs outside Python that tests drive."""

import os
import shutil

import pytest


def program(*names):
    """Its path. Without it a test is skipped, or in CI fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


def chromium_options():
    names = ("chromium", "chromium-browser", "google-chrome")
    found = os.environ.get("SITUREF_CHROMIUM") or program(*names)
    return {"executable_path": found, "args": ["--disable-background-networking", "--disable-quic"]}
