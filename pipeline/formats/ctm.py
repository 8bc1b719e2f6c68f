"""NIST's CTM: `recording channel start duration word [confidence [type speaker]]` on each line."""

from collections import defaultdict
from pathlib import Path

from pipeline.errors import Problem, input_error, raise_errors
from pipeline.formats.cells import parse_number
from pipeline.formats.intervals import (
    LabelledInterval,
    build_track,
    check_count,
    clean_token,
    fill_times,
)
from pipeline.formats.model import TOKEN, Ambiguity, Annotation
from pipeline.formats.text import read_text

_LAYOUT = "Write each line as: recording channel start duration word."
_ALTERNATION = ("<ALT_BEGIN>", "<ALT>", "<ALT_END>")
_NO_VALUE = ("NA", "<NA>")
_NOBODY = (*_NO_VALUE, "null", "unknown")
_Channels = dict[tuple[str, str], list[LabelledInterval]]


def read_ctm(path: Path) -> Annotation:
    """A track per channel, or per speaker if some share one, after `<recording>.` if needed."""
    channels: _Channels = defaultdict(list)
    problems: list[Problem] = []
    alternations = []
    lines = read_text(path).rstrip().split("\n")
    check_count(len(lines), path)
    for line, text in enumerate(lines, 1):
        fields = text.split()
        if not fields or fields[0].startswith((";;", "#")):
            continue
        if len(fields) < 5:
            cause = f"the line has {len(fields)} of the 5 fields"
            problems.append(Problem(str(path), cause, _LAYOUT, f"line {line}"))
        elif fields[4].upper() in _ALTERNATION:
            alternations.append(line)
        elif fields[4].startswith("▁"):
            cause, remedy = "the file holds parts of words", "Use the one in NeMo's ctm/words."
            raise input_error(path, cause, remedy, f"line {line}")
        elif wrong := [each for each in fields[2:4] if each != "*" and parse_number(each) is None]:
            cause = f"{wrong[0][:40]!r} is not a time in seconds"
            problems.append(Problem(str(path), cause, _LAYOUT, f"line {line}"))
        else:
            channels[fields[0], fields[1]].append(_interval(fields, line))
    raise_errors(problems)
    if not channels:
        raise input_error(path, "the file holds no words", _LAYOUT)
    if alternations:
        cause = f"{len(alternations)} <ALT> marks leave open which words were said"
        remedy, where = "Delete the marks and the wrong words.", f"line {alternations[0]}"
        problems.append(Ambiguity(str(path), cause, remedy, where))
    recordings = list(dict.fromkeys(recording for recording, _ in channels))
    if len(recordings) > 1:
        cause = f"the file holds {len(recordings)} recordings ({', '.join(recordings)[:100]})"
        remedy = "Give each dialog its own file. Recordings on one clock may share one name."
        problems.append(Ambiguity(str(path), cause, remedy))
    tracks = {}
    for (recording, channel), intervals in _by_speaker(channels).items():
        name = f"{recording}.{channel}" if len(recordings) > 1 else channel
        problems += fill_times(intervals, path)
        tracks[name] = build_track(name, intervals)
    return Annotation(tracks, problems=tuple(problems), only_words=True)


def _by_speaker(channels: _Channels) -> _Channels:
    """A word that names nobody stays on its channel."""
    voices = ({each.attributes.get("speaker") for each in part} for part in channels.values())
    if all(len(speakers - {None}) < 2 for speakers in voices):
        return channels
    split: _Channels = defaultdict(list)
    for (recording, channel), intervals in channels.items():
        for each in intervals:
            split[recording, each.attributes.get("speaker", channel)].append(each)
    return split


def _interval(fields: list[str], line: int) -> LabelledInterval:
    start, duration = parse_number(fields[2]), parse_number(fields[3])
    end = None if start is None or duration is None else round(start + duration, 9)
    # A label may hold spaces: it runs up to the confidence.
    rest = fields[5:]
    scores = (
        at for at, each in enumerate(rest) if each in _NO_VALUE or parse_number(each) is not None
    )
    score_at = next(scores, len(rest))
    label = " ".join([fields[4], *rest[:score_at]]).replace("<space>", " ")
    further = dict(zip(("confidence", "type", "speaker"), rest[score_at:], strict=False))
    if further.get("speaker") in _NOBODY:
        del further["speaker"]
    return LabelledInterval(
        start, end, {TOKEN: _spelt(label, further.get("type")), **further}, line
    )


def _spelt(label: str, kind: str | None) -> str:
    """As a transcript would show a noise or a cut-off word."""
    if kind == "non-lex" and clean_token(label):
        return f"[{label}]"
    return f"{label.removesuffix('-')}-" if kind == "frag" else label
