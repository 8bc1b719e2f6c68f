"""An annotation as a table: a row per element or word."""

from collections import defaultdict
from pathlib import Path

from pipeline.errors import Problem, SiturefError, input_error, raise_errors
from pipeline.formats.intervals import LabelledInterval, build_track, fill_times
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.tables import Row, Table, read_table, write_table

_OWN_COLUMNS = ("track", "index", "start", "end")
_ALIASES = {
    **dict.fromkeys(("begin", "onset", "start_time", "begin_time", "tmin", "xmin"), "start"),
    **dict.fromkeys(("stop", "offset", "end_time", "tmax", "xmax"), "end"),
    **dict.fromkeys(("word", "text", "label"), TOKEN),
    "tier": "track",
}


def read_element_table(path: Path) -> Annotation:
    """A track per value of `track`, or else of `speaker`, or else one called `words`."""
    table = read_table(path, ["start"], _ALIASES, case_twins=True)
    if not {"end", "duration"} & set(table.columns):
        raise input_error(path, "no column end", "Add a column end, or duration, in seconds.")
    key = next((name for name in ("track", "speaker") if name in table.columns), "")
    names = _attribute_names(table, key)
    grouped: dict[str, list[LabelledInterval]] = defaultdict(list)
    problems: list[Problem] = []
    for row in table.rows:
        if key and not row.text(key):
            cause = f"the {key} is missing"
            problems.append(Problem(str(path), cause, "Fill it in.", f"line {row.line}"))
        attributes = {name: text for column, name in names.items() if (text := row.text(column))}
        try:
            start, end = _times(row, "end" in table.columns)
        except SiturefError as error:
            problems += error.problems
            continue
        grouped[row.text(key) or "words"].append(LabelledInterval(start, end, attributes, row.line))
    raise_errors(problems)
    for intervals in grouped.values():
        problems += fill_times(intervals, path)
    tracks = {name: build_track(name, intervals) for name, intervals in grouped.items()}
    return Annotation(tracks, problems=tuple(problems))


def _attribute_names(table: Table, key: str) -> dict[str, str]:
    """Our own tables keep the case of Anvil's attributes; others' headers may have any."""
    own = table.headers[: len(_OWN_COLUMNS)] == _OWN_COLUMNS
    placing = {*_OWN_COLUMNS, key, "end" if "end" in table.columns else "duration"}
    return {
        column: header.removeprefix("attribute:") if own and header else column
        for column, header in zip(table.columns, table.headers, strict=True)
        if column not in placing
    }


def _times(row: Row, has_end: bool) -> tuple[float | None, float | None]:
    start = row.optional_number("start")
    if has_end:
        return start, row.optional_number("end")
    duration = row.optional_number("duration")
    return start, None if start is None or duration is None else round(start + duration, 9)


def write_element_table(annotation: Annotation, path: Path) -> None:
    write_table(path, *annotation.to_rows())
