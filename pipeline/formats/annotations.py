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
from pipeline.formats.intervals import backward_intervals, check_count, overlapping_intervals
from pipeline.formats.json_alignment import read_json_alignment
from pipeline.formats.model import Annotation
from pipeline.formats.subtitles import read_subtitles
from pipeline.formats.text import check_file
from pipeline.formats.textgrid import read_textgrid
from pipeline.formats.tiers import from_tiers

# With the most MB of each format: hours of talk, yet few enough words to parse within 2 GB.
_READERS: dict[str, tuple[Callable[[Path], Annotation], int]] = {
    ".anvil": (read_anvil, 64),
    ".xml": (read_anvil, 64),
    ".textgrid": (read_textgrid, 64),
    ".eaf": (read_eaf, 64),
    ".ctm": (read_ctm, 16),
    ".json": (read_json_alignment, 32),
    ".csv": (read_element_table, 8),
    ".tsv": (read_element_table, 8),
    ".txt": (read_element_table, 8),
    ".xlsx": (read_element_table, 8),
    ".vtt": (read_subtitles, 8),
    ".srt": (read_subtitles, 8),
}


def read_annotation(path: str | PathLike[str]) -> Annotation:
    """Chooses the reader by extension. Labels are as in the file: see `intervals.clean_token`."""
    path = Path(path)
    if path.suffix.lower() not in _READERS:
        cause = f"the extension {path.suffix!r} names no format that situref reads"
        raise input_error(path, cause, f"Use one of {', '.join(_READERS)}.")
    reader, megabytes = _READERS[path.suffix.lower()]
    check_file(path, megabytes << 20)
    annotation = reader(path)
    check_count(sum(len(track.elements) for track in annotation.tracks.values()), path)
    if reader in (read_anvil, read_subtitles):
        return annotation
    tracks = annotation.tracks
    found = backward_intervals(tracks.values(), path)
    found += overlapping_intervals(tracks.values(), path)
    if reader in (read_textgrid, read_eaf):
        tracks = from_tiers(tracks)
    return replace(annotation, tracks=tracks, problems=(*annotation.problems, *found))
