"""PentoRef's PentoCV sessions. Their ELAN files are read as they are, given settings."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from pipeline.errors import input_error
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, recordings_of
from pipeline.importers.sources import find_files

_PIECES = "FILNPTUVWXYZ"


def read_pentoref(source: Path) -> ImportedCorpus:
    dialogs: dict[str, ImportedDialog] = {}
    for path in find_files(source, "r[0-9]*.eaf"):
        if not re.fullmatch(r"r\d+", name := path.stem):
            continue
        if name in dialogs:
            raise input_error(path, "this file is there twice", "Name the folder that has one set.")
        objects = [{"id": piece, "category": "piece"} for piece in _PIECES]
        files = {".eaf": path, **recordings_of(source, name)}
        dialogs[name] = ImportedDialog(name, {}, [*objects], files)
    settings = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return ImportedCorpus(settings, list(dialogs.values()), Counter())
