"""Reads an annotation or alignment in any supported format."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pipeline.errors import input_error
from pipeline.formats.anvil.reader import read_anvil
from pipeline.formats.ctm import read_ctm
from pipeline.formats.eaf import read_eaf
from pipeline.formats.element_table import read_element_table
from pipeline.formats.intervals import backward_intervals, overlapping_intervals
from pipeline.formats.json_alignment import read_json_alignment
from pipeline.formats.model import Annotation
from pipeline.formats.textgrid import read_textgrid
from pipeline.formats.tiers import from_tiers

_READERS: dict[str, Callable[[Path], Annotation]] = {
    ".anvil": read_anvil,
    ".xml": read_anvil,
    ".textgrid": read_textgrid,
    ".eaf": read_eaf,
    ".ctm": read_ctm,
    ".json": read_json_alignment,
    ".csv": read_element_table,
    ".tsv": read_element_table,
    ".txt": read_element_table,
}


def read_annotation(path: str | PathLike[str]) -> Annotation:
    """Chooses the reader by extension. Labels are as in the file: see `intervals.clean_token`."""
    path = Path(path)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        cause = f"the extension {path.suffix!r} names no format that situref reads"
        raise input_error(path, cause, f"Use one of {', '.join(_READERS)}.")
    annotation = reader(path)
    if reader is read_anvil:
        return annotation
    tracks = annotation.tracks
    found = backward_intervals(tracks.values(), path)
    found += overlapping_intervals(tracks.values(), path)
    if reader in (read_textgrid, read_eaf):
        tracks = from_tiers(tracks)
    return replace(annotation, tracks=tracks, problems=(*annotation.problems, *found))
