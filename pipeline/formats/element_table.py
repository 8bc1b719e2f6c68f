"""Reads an annotation from a table with a row per element or word."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from pipeline.errors import Problem, SiturefError, raise_errors, warning
from pipeline.formats.exported_tables import read_exported
from pipeline.formats.intervals import LabelledInterval, build_track, fill_times
from pipeline.formats.model import TOKEN, Ambiguity, Annotation
from pipeline.formats.tables import Row, Table, column_name, read_table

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
_ALIASES = {
    **{name + unit: edge for edge in _TIMES for name in _TIMES[edge] for unit in ("", *_UNITS)},
    **dict.fromkeys(("word", "text", "label"), TOKEN),
    "tier": "track",
}
# The Montreal Forced Aligner puts all its tiers in one table, told apart by `type`.
_LEVEL = re.compile(r"(word|phone|phoneme|syllable|utterance)s?", re.IGNORECASE)
# No word lasts so many seconds, and most last so many milliseconds, but more samples.
_TOO_LONG, _MILLISECONDS, _SAMPLES = 10, 50, 1000
_Grouped = Mapping[str, Sequence[LabelledInterval]]


def read_element_table(path: Path) -> Annotation:
    """A track per value of `track`, or else of `speaker`, or else one called `words`."""
    try:
        table = read_table(path, list(_TIMES), _ALIASES, case_twins=True)
    except SiturefError:
        if (exported := read_exported(path)) is None:
            raise
        return _annotation(exported, path, _guess_unit(exported, path))
    key = next((name for name in ("track", "speaker") if name in table.columns), "")
    has_levels = key != "track" and _has_levels(table)
    grouped = _group(table, key, has_levels, path)
    is_stated = _is_own(table) or _unit(table, "start") or _unit(table, "end")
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
    start_unit, end_unit = _unit(table, "start"), _unit(table, "end")
    units = start_unit or end_unit or 1.0, end_unit or start_unit or 1.0
    is_duration = _header(table, "end").startswith("duration")
    grouped: dict[str, list[LabelledInterval]] = defaultdict(list)
    problems: list[Problem] = []
    for row in table.rows:
        if key and not row.text(key):
            cause = f"the {key} is missing"
            problems.append(Problem(str(path), cause, "Fill it in.", f"line {row.line}"))
        attributes = {name: text for column, name in names.items() if (text := row.text(column))}
        try:
            start, end = _times(row, units, is_duration)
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
    return column_name(table.headers[table.columns.index(column)])


def _unit(table: Table, column: str) -> float | None:
    return next(
        (unit for end, unit in _UNITS.items() if _header(table, column).endswith(end)), None
    )


def _times(
    row: Row, units: tuple[float, float], is_duration: bool
) -> tuple[float | None, float | None]:
    start, end = map(_scaled, map(row.optional_time, _TIMES), units)
    if is_duration:
        end = None if start is None or end is None else round(start + end, 9)
    return start, end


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
