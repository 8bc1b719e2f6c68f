"""PentoRef's PentoCV sessions. Their ELAN files are read as they are, given settings."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from pipeline.errors import input_error
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, recordings_of
from pipeline.importers.sources import find_files

# Each pentomino's rows of squares, and its colour, on which the speakers of all sessions agree.
_PIECES = {
    "F": (".## ##. .#.", "#8c8c8c"),
    "I": ("# # # # #", "#1f3a93"),
    "L": ("#. #. #. ##", "#f08a1d"),
    "N": (".# .# ## #.", "#7d3fa8"),
    "P": ("## ## #.", "#f062a6"),
    "T": ("### .#. .#.", "#1e6b34"),
    "U": ("#.# ###", "#f2d021"),
    "V": ("#.. #.. ###", "#3d8be0"),
    "W": ("#.. ##. .##", "#7ac943"),
    "X": (".#. ### .#.", "#d62828"),
    "Y": (".# ## .# .#", "#7b4a23"),
    "Z": ("##. .#. .##", "#45c7d1"),
}


def read_pentoref(source: Path) -> ImportedCorpus:
    dialogs: dict[str, ImportedDialog] = {}
    for path in find_files(source, "r[0-9]*.eaf"):
        if not re.fullmatch(r"r\d+", name := path.stem):
            continue
        if name in dialogs:
            raise input_error(path, "this file is there twice", "Name the folder that has one set.")
        objects = [
            {"id": each, "category": "piece", "image": f"images/{each}.svg"} for each in _PIECES
        ]
        files = {".eaf": path, **recordings_of(source, name)}
        dialogs[name] = ImportedDialog(name, {}, [*objects], files)
    settings = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    pictures = {f"images/{name}.svg": _drawn(*piece) for name, piece in _PIECES.items()}
    return ImportedCorpus(settings, list(dialogs.values()), Counter(), files=pictures)


def _drawn(shape: str, colour: str) -> bytes:
    """In the middle of a canvas that the longest piece fits, so that all have one scale."""
    rows = shape.split()
    left, top = (6 - len(rows[0])) / 2, (6 - len(rows)) / 2
    squares = "".join(
        f'<rect x="{left + x}" y="{top + y}" width="1" height="1"/>'
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
        if mark == "#"
    )
    canvas = 'xmlns="http://www.w3.org/2000/svg" width="180" height="180" viewBox="0 0 6 6"'
    style = f'fill="{colour}" stroke="#333" stroke-width="0.04"'
    return f"<svg {canvas} {style}>{squares}</svg>\n".encode()
