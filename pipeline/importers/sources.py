"""Finds and reads the files of a downloaded corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeline.errors import input_error
from pipeline.formats.text import read_text

DOWNLOAD_AGAIN = "Download the corpus again: docs/real-corpora.md says from where."
Record = TypeVar("Record")


def find_files(source: Path, pattern: str) -> list[Path]:
    """The matches in `source` or below it, so that the root of a download will do."""
    if not source.is_dir():
        raise input_error(source, "there is no such folder", "Name the downloaded corpus's folder.")
    found = sorted(path for path in source.rglob(pattern) if not path.name.startswith("."))
    if not found:
        remedy = "Name the folder of the right corpus: docs/real-corpora.md lists its files."
        raise input_error(source, f"the folder holds no {pattern}", remedy)
    return found


def find_file(source: Path, pattern: str) -> Path:
    first, *others = find_files(source, pattern)
    if others:
        cause = f"both {first} and {others[0]} match {pattern}"
        raise input_error(source, cause, "Name a folder that holds only one.")
    return first


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place for messages."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield f"line {number}", line


def json_lines(path: Path, kind: type[Record]) -> Iterator[Record]:
    decoder = msgspec.json.Decoder(kind, strict=False)
    for where, line in numbered_lines(path):
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise input_error(path, str(error), DOWNLOAD_AGAIN, where) from error
