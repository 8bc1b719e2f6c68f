"""The tables of ELAN, Gentle and Audacity, whose columns are known by their order and content."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from pipeline.errors import input_error
from pipeline.formats.cells import parse_time
from pipeline.formats.intervals import LabelledInterval
from pipeline.formats.model import TOKEN
from pipeline.formats.tables import read_rows

# What comes before the dash is in the language of ELAN's menus.
_ELAN_TIME = re.compile(r".+ - (hh:mm:ss\.ms|ss\.msec|msec|PAL|PAL-50fps|NTSC)", re.IGNORECASE)
_FRAMES = re.compile(r"[0-9]{2}(:[0-9]{2}){2}[:;][0-9]{2}")
_WORD = re.compile(r"[\w'’]+")
_ROUNDING = 0.0021
_Times = list[float | None]


def read_exported(path: Path) -> dict[str, list[LabelledInterval]] | None:
    """The intervals of each track, in the file's unit; None for a table of another layout."""
    records = list(dropwhile(lambda record: _is_title(record[1]), read_rows(path)))
    header = records.pop(0)[1] if records and any(map(_ELAN_TIME.fullmatch, records[0][1])) else []
    lines, rows = [line for line, _ in records], [cells for _, cells in records]
    width = max(map(len, [header, *rows]))
    # All rows are made as wide as the widest, which must not multiply the file's size.
    if not rows or width * len(rows) > 100 * sum(map(len, rows)):
        return None
    columns = [[cells[at] if at < len(cells) else "" for cells in rows] for at in range(width)]
    if header:
        timed = [at for at, name in enumerate(header) if _ELAN_TIME.fullmatch(name)]
    else:
        timed = [at for at, column in enumerate(columns) if _holds_times(column)]
    # Time codes count frames, at a rate that the file need not give.
    usable = [columns[at] for at in timed if not any(map(_FRAMES.fullmatch, columns[at]))]
    if not usable or timed[-1] - timed[0] >= len(timed) or (header and timed[0]):
        return None
    before, after = columns[: timed[0]], columns[timed[-1] + 1 :]
    if all(column[0] and parse_time(column[0]) is None for column in usable):
        return None  # A header of unknown names.
    edges = _edges([_times(column, lines, path) for column in usable])
    # Only Gentle leaves times out. Elsewhere, a row without them is a title or a note.
    cells = list(_labels(before, after, header[timed[-1] + 1 :], all(usable[0])))
    if not edges or not cells:
        return None
    tracks = defaultdict(list)
    for row, track, label in cells:
        attributes = {TOKEN: label} if label else {}
        tracks[track].append(LabelledInterval(edges[0][row], edges[1][row], attributes, lines[row]))
    return tracks


def _is_title(cells: Sequence[str]) -> bool:
    """Such as ELAN's lines about the recordings. A lone word may be one that Gentle missed."""
    is_untimed = len(cells) < 3 and any(parse_time(cell) is None for cell in cells)
    return is_untimed and not (len(cells) == 1 and _WORD.fullmatch(cells[0]))


def _holds_times(column: Sequence[str]) -> bool:
    times = sum(parse_time(cell) is not None or bool(_FRAMES.fullmatch(cell)) for cell in column)
    return 2 * times > sum(map(bool, column))


def _times(column: Sequence[str], lines: Sequence[int], path: Path) -> _Times:
    times = [parse_time(cell) for cell in column]
    for cell, time, line in zip(column, times, lines, strict=True):
        if cell and time is None:
            remedy = "Write it like the times above and below it."
            raise input_error(path, f"{cell[:40]!r} is not a time", remedy, f"line {line}")
    return times


def _edges(columns: Sequence[_Times]) -> tuple[_Times, _Times] | None:
    """The starts and ends, if the columns are these and perhaps durations, each in any units."""
    distinct = [columns[0]]
    for column in columns[1:]:
        pairs = list(_known(distinct[-1], column))
        if not any(all(math.isclose(a * unit, b) for a, b in pairs) for unit in (1, 1000)):
            distinct.append(column)
    if len(distinct) == 2:
        fits = all(start <= end for start, end in _known(*distinct))
    else:
        fits = len(distinct) == 3 and all(
            abs(end - start - length) < _ROUNDING for start, end, length in _known(*distinct)
        )
    return (distinct[0], distinct[1]) if fits else None


def _known(*columns: _Times) -> Iterator[list[float]]:
    for row in zip(*columns, strict=True):
        if len(times := [time for time in row if time is not None]) == len(row):
            yield times


def _labels(
    before: Sequence[Sequence[str]],
    after: Sequence[Sequence[str]],
    tiers: Sequence[str],
    is_timed: bool,
) -> Iterator[tuple[int, str, str]]:
    """Row, track and label, from the columns on each side of the times."""
    if tiers and len(tiers) == len(after):
        for tier, column in zip(tiers, after, strict=True):
            yield from ((row, tier, label) for row, label in enumerate(column) if label)
    elif len(before) in (1, 2) and after and is_timed and all(before[0]):  # Tier, participant.
        yield from zip(range(len(after[0])), before[0], after[0], strict=True)
    elif (len(before) + len(after) == 1 and is_timed) or (not after and _is_gentles(before)):
        yield from ((row, "words", label) for row, label in enumerate([*before, *after][0]))


def _is_gentles(columns: Sequence[Sequence[str]]) -> bool:
    """Each word as written and as aligned, which tells them from a speaker and a word."""
    if len(columns) != 2:
        return False
    same = [b in (a.lower(), a, "<unk>") for a, b in zip(*columns, strict=True) if b]
    return 2 * sum(same) > len(same)
