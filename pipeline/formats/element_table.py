"""Reads an annotation from a table with a row per element or word.

Its columns are known by their headers, or for ELAN, Gentle and Audacity by their order and content.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from statistics import median

from pipeline.errors import Problem, SiturefError, input_error, raise_errors, warning
from pipeline.formats.cells import parse_time
from pipeline.formats.intervals import LabelledInterval, build_track, check_count, fill_times
from pipeline.formats.model import TOKEN, Ambiguity, Annotation
from pipeline.formats.tables import Row, Table, column_name, read_rows, read_table

_OWN_COLUMNS = ("track", "index", "start", "end")
_TIMES = {
    "start": ("start", "begin", "onset", "start_time", "begin_time", "tmin", "xmin"),
    "end": ("end", "stop", "offset", "end_time", "tmax", "xmax", "duration"),
}
# The seconds in the unit that may end a header.
_UNITS = {
    **dict.fromkeys(("_s", "_(s)", "_sec", "_seconds"), 1.0),
    **dict.fromkeys(("_ms", "_(ms)", "_msec", "_milliseconds"), 0.001),
}
TIME_ALIASES = {
    name + unit: edge for edge in _TIMES for name in _TIMES[edge] for unit in ("", *_UNITS)
}
_ALIASES = {
    **TIME_ALIASES,
    **dict.fromkeys(("word", "text", "label"), TOKEN),
    "tier": "track",
}
# The Montreal Forced Aligner puts all its tiers in one table, told apart by `type`.
_LEVEL = re.compile(r"(word|phone|phoneme|syllable|utterance)s?", re.IGNORECASE)
# No word lasts so many seconds, and most last so many milliseconds, but more samples.
_TOO_LONG, _MILLISECONDS, _SAMPLES = 10, 50, 1000
_Grouped = Mapping[str, Sequence[LabelledInterval]]

# What comes before the dash is in the language of ELAN's menus.
_ELAN_TIME = re.compile(r".+ - (hh:mm:ss\.ms|ss\.msec|msec|PAL|PAL-50fps|NTSC)", re.IGNORECASE)
_FRAMES = re.compile(r"[0-9]{2}(:[0-9]{2}){2}[:;][0-9]{2}")
_WORD = re.compile(r"[\w'’]+")
_ROUNDING = 0.0021
_Times = list[float | None]


def read_element_table(path: Path) -> Annotation:
    """A track per value of `track`, or else of `speaker`, or else one called `words`."""
    try:
        table = read_table(path, list(_TIMES), _ALIASES, case_twins=True)
    except SiturefError:
        if (exported := _read_exported(path)) is None:
            raise
        return _annotation(exported, path, _guess_unit(exported, path))
    check_count(len(table.rows), path)
    key = next((name for name in ("track", "speaker") if name in table.columns), "")
    has_levels = key != "track" and _has_levels(table)
    grouped = _group(table, key, has_levels, path)
    is_stated = _is_own(table) or states_unit(table)
    guessed = [] if is_stated else _guess_unit(grouped, path)
    return _annotation(grouped, path, guessed, not has_levels)


def _annotation(
    grouped: _Grouped, path: Path, problems: list[Problem], only_words: bool = False
) -> Annotation:
    found = [*problems, *(each for part in grouped.values() for each in fill_times(part, path))]
    tracks = {name: build_track(name, intervals) for name, intervals in grouped.items()}
    return Annotation(tracks, problems=tuple(found), only_words=only_words)


def _group(table: Table, key: str, has_levels: bool, path: Path) -> _Grouped:
    names = _attribute_names(table, {key, "type"} if has_levels else {key})
    times_of = time_reader(table)
    grouped: dict[str, list[LabelledInterval]] = defaultdict(list)
    problems: list[Problem] = []
    for row in table.rows:
        if key and not row.text(key):
            cause = f"the {key} is missing"
            problems.append(Problem(str(path), cause, "Fill it in.", f"line {row.line}"))
        attributes = {name: text for column, name in names.items() if (text := row.text(column))}
        try:
            start, end = times_of(row)
        except SiturefError as error:
            problems += error.problems
            continue
        name = " - ".join(filter(None, (row.text(key), _level(row) if has_levels else "")))
        grouped[name or "words"].append(LabelledInterval(start, end, attributes, row.line))
    raise_errors(problems)
    return grouped


def _level(row: Row) -> str:
    return f"{found[1].lower()}s" if (found := _LEVEL.fullmatch(row.text("type"))) else ""


def _has_levels(table: Table) -> bool:
    return any(_level(row) not in ("", "words") for row in table.rows)


def _is_own(table: Table) -> bool:
    return table.headers[: len(_OWN_COLUMNS)] == _OWN_COLUMNS


def _attribute_names(table: Table, keys: set[str]) -> dict[str, str]:
    """Our own tables keep the case of Anvil's attributes; others' headers may have any."""
    return {
        column: header.removeprefix("attribute:") if _is_own(table) and header else column
        for column, header in zip(table.columns, table.headers, strict=True)
        if column not in {*_OWN_COLUMNS, *keys}
    }


def _header(table: Table, column: str) -> str:
    return (
        column_name(table.headers[table.columns.index(column)]) if column in table.columns else ""
    )


def _unit(table: Table, column: str) -> float | None:
    return next(
        (unit for end, unit in _UNITS.items() if _header(table, column).endswith(end)), None
    )


def states_unit(table: Table) -> bool:
    return any(_unit(table, column) for column in _TIMES)


def time_reader(table: Table) -> Callable[[Row], tuple[float | None, float | None]]:
    """It gives a row's start and end in seconds, by the units in the table's header."""
    start_unit, end_unit = _unit(table, "start"), _unit(table, "end")
    units = start_unit or end_unit or 1.0, end_unit or start_unit or 1.0
    is_duration = _header(table, "end").startswith("duration")

    def times_of(row: Row) -> tuple[float | None, float | None]:
        start, end = map(_scaled, map(row.optional_time, _TIMES), units)
        if is_duration:
            end = None if start is None or end is None else round(start + end, 9)
        return start, end

    return times_of


def _scaled(time: float | None, unit: float) -> float | None:
    return time if time is None or unit == 1 else round(time * unit, 9)


def _guess_unit(grouped: _Grouped, path: Path) -> list[Problem]:
    """Turn times into seconds where they are plainly milliseconds, and warn of any doubt."""
    intervals = [each for part in grouped.values() for each in part]
    times = [(e.start, e.end) for e in intervals if e.start is not None and e.end is not None]
    usual = median(end - start for start, end in times) if times else 0
    if usual < _TOO_LONG:
        return []
    unit = "seconds"
    if usual >= _MILLISECONDS and all(time % 1 == 0 for pair in times for time in pair):
        unit = "milliseconds"
        for each in intervals:
            each.start, each.end = _scaled(each.start, 0.001), _scaled(each.end, 0.001)
    cause = f"the times have no unit and are read as {unit}, of which a usual row lasts {usual:g}"
    remedy = "Say which in the header row: start_ms and end_ms, or start_s and end_s."
    if unit == "milliseconds" and usual < _SAMPLES:
        return [warning(path, cause, remedy)]
    return [Ambiguity(str(path), cause, f"{remedy} Convert any other unit to seconds.")]


def _read_exported(path: Path) -> dict[str, list[LabelledInterval]] | None:
    """The intervals of each track, in the file's unit; None for a table of another layout."""
    records = list(dropwhile(lambda record: _is_title(record[1]), read_rows(path)))
    header = records.pop(0)[1] if records and any(map(_ELAN_TIME.fullmatch, records[0][1])) else []
    check_count(len(records), path)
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
    edges = _edges([_column_times(column, lines, path) for column in usable])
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


def _column_times(column: Sequence[str], lines: Sequence[int], path: Path) -> _Times:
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
