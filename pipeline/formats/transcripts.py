"""Tables with a row for each utterance, and the tracks that these and subtitles are read into."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Literal
from unicodedata import normalize

from pipeline.errors import Problem, SiturefError, input_error, raise_errors
from pipeline.formats.element_table import TIME_ALIASES, states_unit, time_reader
from pipeline.formats.intervals import LabelledInterval, build_track, check_count
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.tables import Row, Table, stream_table

Timed = Literal["order", "starts", "spans"]
_ALIASES = {
    **TIME_ALIASES,
    **dict.fromkeys(("utterance", "message", "transcript"), "text"),
    **dict.fromkeys(("dialogue", "dialog_id", "dialogue_id", "conversation"), "dialog"),
}
_LONGEST_NAME = 100
# Seconds. No usual utterance lasts so long, but most last so many milliseconds.
_TOO_LONG = 200
# For the last utterance, if it has no end.
_SECONDS_A_WORD = 0.6


def transcript_of(said: Iterable[tuple[str, LabelledInterval]], path: Path) -> Annotation:
    """From each utterance with its speaker, a track `<speaker>.utterances` for each."""
    by_speaker = defaultdict(list)
    for speaker, each in said:
        if not 0 < len(speaker) <= _LONGEST_NAME:
            cause = f"{speaker[:40]!r}... is too long for a name" if speaker else "nobody is named"
            raise input_error(path, cause, "Say who spoke it.", f"line {each.line}")
        by_speaker[speaker].append(each)
    if not by_speaker:
        raise input_error(path, "it holds no utterance", "Fill it in, or remove the file.")
    check_count(sum(map(len, by_speaker.values())), path)
    tracks = (build_track(f"{name}.utterances", own) for name, own in by_speaker.items())
    return Annotation({track.name: track for track in tracks}, is_transcript=True)


def _open(path: Path) -> tuple[Table, Iterator[Row]]:
    return stream_table(path, ("speaker", "text"), _ALIASES, case_twins=True)


def _open_if_transcript(path: Path) -> tuple[Table, Iterator[Row]] | None:
    with suppress(SiturefError):
        table, rows = _open(path)
        if "track" not in table.columns:
            return table, rows
    return None


def is_transcript(path: Path) -> bool:
    """Whether it is a table with the columns for one."""
    return bool(_open_if_transcript(path))


def timing_of(path: Path) -> Timed | None:
    """None for a table that is no transcript."""
    if not (opened := _open_if_transcript(path)):
        return None
    table, rows = opened
    return _timing(rows) if "start" in table.columns else "order"


def _timing(rows: Iterable[Row]) -> Timed:
    has_starts = False
    for row in rows:
        if row.text("end"):
            return "spans"
        has_starts = has_starts or bool(row.text("start"))
    return "starts" if has_starts else "order"


def dialog_names(path: Path) -> list[str]:
    """Those in its column `dialog`, if it is a transcript and has one."""
    if not (opened := _open_if_transcript(path)):
        return []
    table, rows = opened
    return list(filter(None, _by_dialog(rows, path))) if "dialog" in table.columns else []


def _by_dialog(rows: Iterable[Row], path: Path) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in filter(lambda row: row.text("text"), rows):
        grouped[" ".join(normalize("NFC", row.text("dialog")).split())].append(row)
    for name, (row, *_) in grouped.items():
        is_odd = (
            name[:1] in ".~" or not name.isprintable() or not set(name).isdisjoint('/\\:*?"<>|')
        )
        if len(name.encode()) > _LONGEST_NAME or (is_odd and (name or len(grouped) > 1)):
            cause = f"{name[:60]!r} cannot be a file's name" if name else "the dialog is missing"
            remedy = "Name the dialog in each row, with a few letters, digits or hyphens."
            raise input_error(path, cause, remedy, f"line {row.line}, column dialog")
    return grouped


def read_transcripts(path: Path, needs_times: bool) -> dict[str, Annotation]:
    """By the column `dialog`, or else under "". Rows without times get one second each."""
    table, rows = _open(path)
    grouped = _by_dialog(rows, path) or {"": []}
    return {
        name: transcript_of(_utterances(table, own, needs_times, path), path)
        for name, own in grouped.items()
    }


def _utterances(
    table: Table, rows: Sequence[Row], needs_times: bool, path: Path
) -> Iterator[tuple[str, LabelledInterval]]:
    times: Sequence[tuple[float, float]] = [(at, at + 1) for at in range(len(rows))]
    if (timing := _timing(rows)) != "order":
        times = _times(table, rows, timing, path)
    elif needs_times and rows:
        cause = "this dialog has no times, but the corpus is taken to have them"
        remedy = 'Add the columns start and end, or set times = "nominal" in corpus.toml.'
        raise input_error(path, cause, remedy, f"line {rows[0].line}")
    for row, (start, end) in zip(rows, times, strict=True):
        yield row.text("speaker"), LabelledInterval(start, end, {TOKEN: row.text("text")}, row.line)


def _times(
    table: Table, rows: Sequence[Row], timing: Timed, path: Path
) -> list[tuple[float, float]]:
    """Where the table has no ends, each utterance lasts until the next begins."""
    given = list(map(time_reader(table), rows))
    remedy = "Give every row its times, or none."
    raise_errors(
        Problem(str(path), "a time is missing", remedy, f"line {row.line}")
        for row, (start, end) in zip(rows, given, strict=True)
        if start is None or (end is None and timing == "spans")
    )
    starts, times = sorted(start or 0.0 for start, _ in given), []
    for row, (start, end) in zip(rows, given, strict=True):
        start = start or 0.0
        later = bisect_right(starts, start)
        guess = start + 1 + _SECONDS_A_WORD * len(row.text("text").split())
        times.append((start, next(iter(starts[later : later + 1]), guess) if end is None else end))
    usual, is_clock = median(end - start for start, end in times), ":" in rows[0].text("start")
    if is_clock and timing == "spans" and usual and not any(t % 60 for own in times for t in own):
        cause = "every time is a whole minute, so a spreadsheet may have taken minutes for hours"
        raise input_error(path, cause, "Write times as 0:01:05, or as seconds.")
    if usual > _TOO_LONG and not is_clock and not states_unit(table):
        cause = f"the times have no unit, and a usual row lasts {usual:g}"
        remedy = "Say which in the header row: start_ms and end_ms, or start_s and end_s."
        raise input_error(path, cause, remedy)
    return times
