"""Fingerprints of the code that makes a result."""

import hashlib
import re
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from pipeline.build.digests import digest_of
from pipeline.build.files import files_below
from pipeline.errors import input_error
from pipeline.resources import ANVIL_SPECS

_PACKAGE = Path(__file__).parent.parent
# The order of the packages, with the libraries that each is the first to use. A package imports
# only from those before it, which a test enforces. So a step depends on the code and the libraries
# up to its own layer.
LAYERS = {
    "build": ("msgspec",),
    "formats": ("lxml", "python-calamine", "webencodings", "webvtt-py"),
    "corpus": (),
    "loading": ("rapidfuzz",),
    "discourse": ("numpy", "scipy", "scikit-learn"),
    "media": ("av", "pydub", "soundfile"),
    "alignment": ("inflect", "pocketsphinx"),
    "checking": (),
    "features": (),
    "generation": (),
    "systems": ("openai", "pandas", "jinja2"),
    "listener": (),
    "evaluation": ("sacrebleu",),
    "design": ("tomli_w",),
    "bundle": ("pillow",),
    "audit": (),
    "collect": (),
    "score": (),
    "report": ("matplotlib",),
    "questions": (),
    # No step calls these.
    "importers": (),
    "marking": (),
    "notebook": (),
    "publishing": (),
    "cli": (),
}
# Only the steps that use the language model depend on these.
LANGUAGE_MODEL_LIBRARIES = ("safetensors", "torch", "transformers")
# And only those that use the parser on these.
PARSER_LIBRARIES = ("spacy",)


def missing_for_language_model() -> list[str]:
    return [name for name in LANGUAGE_MODEL_LIBRARIES if not find_spec(name)]


def require_language_model() -> None:
    if missing := missing_for_language_model():
        remedy = "Install situref with its extra `lm`: in its folder, pip install '.[lm]'"
        raise input_error("--language-model", f"it needs {', '.join(missing)}", remedy)


@cache
def code_digest(layer: str) -> str:
    names = list(LAYERS)
    position = names.index(layer)
    if position:
        earlier = code_digest(names[position - 1])
    else:
        modules = sorted(file for file in _PACKAGE.glob("*.py") if file.stem not in LAYERS)
        shared = [hashlib.sha256(module.read_bytes()).hexdigest() for module in modules]
        earlier = digest_of([shared, folder_digest(ANVIL_SPECS), sys.version_info[:2]])
    libraries = [version_of(library) for library in LAYERS[layer]]
    return digest_of([earlier, folder_digest(_PACKAGE / layer), libraries])


@cache
def folder_digest(folder: Path) -> str:
    content = hashlib.sha256()
    for name in files_below(folder):
        is_editors = name.endswith("~") or name.rpartition("/")[2].startswith((".", "#"))
        if "__pycache__" not in name and not is_editors:
            content.update(name.encode() + b"\0" + (folder / name).read_bytes() + b"\0")
    return content.hexdigest()


@cache
def version_of(distribution: str) -> str:
    """`metadata.version` would parse the library's whole description, on every run."""
    try:
        found = metadata.distribution(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
    line = re.search(r"^Version: (\S+)", found.read_text("METADATA") or "", re.MULTILINE)
    return line[1] if line else found.version


def versions(*optional: str) -> dict[str, str]:
    libraries = sorted(library for layer in (*LAYERS.values(), optional) for library in layer)
    python = ".".join(map(str, sys.version_info[:2]))
    return {"python": python} | {name: version_of(name) for name in ("situref", *libraries)}
