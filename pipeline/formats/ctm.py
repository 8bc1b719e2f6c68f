"""NIST's CTM: `recording channel start duration word [confidence]` on each line."""

from collections import defaultdict
from pathlib import Path

from pipeline.errors import Problem, input_error, raise_errors, warning
from pipeline.formats.cells import parse_number
from pipeline.formats.intervals import LabelledInterval, build_track, fill_times
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.text import read_text

_LAYOUT = "Write each line as: recording channel start duration word."
_ALTERNATION = ("<ALT_BEGIN>", "<ALT>", "<ALT_END>")


def read_ctm(path: Path) -> Annotation:
    """A track per channel; `<recording>.<channel>` if the file holds several recordings."""
    channels: dict[tuple[str, str], list[LabelledInterval]] = defaultdict(list)
    problems: list[Problem] = []
    alternations = []
    for line, text in enumerate(read_text(path).split("\n"), 1):
        fields = text.split()
        if not fields or fields[0].startswith((";;", "#")):
            continue
        if len(fields) < 5:
            cause = f"the line has {len(fields)} of the 5 fields"
            problems.append(Problem(str(path), cause, _LAYOUT, f"line {line}"))
        elif fields[4].upper() in _ALTERNATION:
            alternations.append(line)
        elif wrong := [each for each in fields[2:4] if each != "*" and parse_number(each) is None]:
            cause = f"{wrong[0][:40]!r} is not a time in seconds"
            problems.append(Problem(str(path), cause, _LAYOUT, f"line {line}"))
        else:
            channels[fields[0], fields[1]].append(_interval(fields, line))
    raise_errors(problems)
    if not channels:
        raise input_error(path, "the file holds no words", _LAYOUT)
    if alternations:
        cause = f"{len(alternations)} <ALT> marks are skipped, and all their alternatives kept"
        remedy, where = "Delete the words that were not said.", f"line {alternations[0]}"
        problems.append(warning(path, cause, remedy, where))
    recordings = list(dict.fromkeys(recording for recording, _ in channels))
    if len(recordings) > 1:
        cause = f"the file holds {len(recordings)} recordings ({', '.join(recordings)[:100]})"
        remedy = "Their tracks are named <recording>.<channel>; a dialog needs a file of its own."
        problems.append(warning(path, cause, remedy))
    tracks = {}
    for (recording, channel), intervals in channels.items():
        name = f"{recording}.{channel}" if len(recordings) > 1 else channel
        problems += fill_times(intervals, path)
        tracks[name] = build_track(name, intervals)
    return Annotation(tracks, problems=tuple(problems))


def _interval(fields: list[str], line: int) -> LabelledInterval:
    start, duration = parse_number(fields[2]), parse_number(fields[3])
    end = None if start is None or duration is None else round(start + duration, 9)
    # A label may hold spaces: it runs up to the confidence.
    rest = fields[5:]
    scores = (at for at, each in enumerate(rest) if each == "NA" or parse_number(each) is not None)
    score_at = next(scores, len(rest))
    attributes = {TOKEN: " ".join([fields[4], *rest[:score_at]])}
    attributes.update(zip(("confidence", "type", "speaker"), rest[score_at:], strict=False))
    return LabelledInterval(start, end, attributes, line)
