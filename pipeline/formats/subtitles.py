"""WebVTT and SRT: Teams names speakers in voice tags, Zoom before a colon, Whisper not at all."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import SiturefError, input_error
from pipeline.formats.cells import parse_clock
from pipeline.formats.intervals import LabelledInterval, clean_token
from pipeline.formats.model import SOLE_SPEAKER, TOKEN, Annotation
from pipeline.formats.text import read_text
from pipeline.formats.transcripts import transcript_of

_ARROW = "-->"
_TIMES = re.compile(r"[\d:]{4,12}[.,]\d{1,3}\W{1,9}[\d:]{4,12}")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>")
_STYLE = re.compile(r"</?(?:[biuc]|font|lang|ruby|rt)\b[^<>]*>|</v>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
_LABEL = re.compile(
    r"(?:\[([^\[\]]{1,60})\]|([^\W_](?:[^:\[\]<>?!]{0,59}[^\s:\[\]<>?!])?)):(?:\s+|$)"
)
_DASH = re.compile(r"^(?:-|–|>>)\s+")
_NAME_IT = 'Begin each cue with its speaker\'s name, as in "Guide: Open the door."'


class _Cue(NamedTuple):
    line: int
    start: float | None
    end: float | None
    texts: Sequence[str]


def read_subtitles(path: Path) -> Annotation:
    cues = _cues(path)
    of_several_lines = sum(len(cue.texts) > 1 for cue in cues)
    repeating = sum(len(b.texts) > 1 and a.texts[-1] == b.texts[0] for a, b in pairwise(cues))
    if 2 * repeating > max(4, of_several_lines):
        cause = "its cues repeat each other's lines, as rolling captions do"
        raise input_error(path, cause, "Save the subtitles with each line once.")
    has_voices = any(_VOICE.search(text) for cue in cues for text in cue.texts)
    parts = list(_by_voice(cues) if has_voices else _by_label(cues, path))
    return transcript_of(_with_speakers(parts, path), path)


def _cues(path: Path) -> list[_Cue]:
    import webvtt
    from webvtt.errors import MalformedFileError

    lines = [line.strip() for line in read_text(path).split("\n")]
    top = next((at for at, line in enumerate(lines) if line), 0)
    kind = "vtt" if lines[top].startswith("WEBVTT") else "srt"
    try:
        captions = [c for c in webvtt.WebVTT.from_buffer(lines[top:], kind).captions if c.lines]
    except MalformedFileError as error:
        remedy = "Begin it with the line WEBVTT, or as an SRT file with 1 and that cue's times."
        raise input_error(path, "these are no subtitles", remedy, f"line {top + 1}") from error
    # The library passes over what it cannot read, and knows no line numbers.
    unread = Counter(text.strip() for caption in captions for text in caption.lines)
    starts, is_note = [], False
    for at, (before, line, after) in enumerate(zip(["", *lines], lines, [*lines[1:], ""]), 1):  # noqa: B905
        if not before:
            is_note = kind == "vtt" and line.startswith(("WEBVTT", "NOTE", "STYLE", "REGION"))
        is_note = is_note and _ARROW not in line
        if _ARROW in line:
            starts += [at] * bool(after)
        elif line and not is_note and _ARROW not in after:
            unread[line] -= 1
            if unread[line] < 0 or _TIMES.match(line):
                raise _stray(path, at)
    if len(starts) != len(captions):
        raise _stray(path, starts[min(len(captions), len(starts) - 1)] if starts else 1)
    return [
        _Cue(line, parse_clock(each.start), parse_clock(each.end), each.lines)
        for line, each in zip(starts, captions, strict=True)
    ]


def _stray(path: Path, line: int) -> SiturefError:
    remedy = "A cue is its number, times such as 00:00:01.000 --> 00:00:03.000, and its text."
    return input_error(path, "this line is in no cue that can be read", remedy, f"line {line}")


# A stretch of a cue: its speaker's name, or None where it gives none, and its text.
_Part = tuple[_Cue, str | None, str]


def _plain(text: str) -> str:
    return html.unescape(_STYLE.sub("", text)).strip()


def _by_voice(cues: Sequence[_Cue]) -> Iterator[_Part]:
    for cue in cues:
        lead, *rest = _VOICE.split(" ".join(cue.texts))
        yield cue, None, _plain(lead)
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            yield cue, _plain(name or ""), _plain(text)


def _by_label(cues: Sequence[_Cue], path: Path) -> Iterator[_Part]:
    """Words before a colon may also have been said, as in "Here's the thing: go left"."""
    lines = [[_DASH.sub("", _plain(text)) for text in cue.texts] for cue in cues]
    opening = [_label(own[0]) for own in lines]
    uses = Counter(filter(None, (_label(text) for own in lines for text in own)))
    first, openers = opening[0] if cues else "", set(opening)
    is_named = 2 * sum(map(bool, opening)) > len(cues) or _is_name(first)
    is_named = is_named or any(count > 1 and _is_name(name) for name, count in uses.items())
    for cue, own in zip(cues, lines, strict=True):
        if not is_named:
            yield cue, SOLE_SPEAKER, " ".join(own)
            continue
        parts: list[tuple[str | None, str]] = []
        for raw, text in zip(cue.texts, own, strict=True):
            name, begins = _label(text), not parts or _DASH.match(_plain(raw))
            if name and (name in openers or begins or _is_name(name)):
                if uses[name] == 1 and name != first and "" in openers:
                    cause = f"{name!r} may be a speaker, or words that were said"
                    raise input_error(path, cause, _NAME_IT, f"line {cue.line}")
                parts.append((name, _LABEL.sub("", text, count=1)))
            elif begins:
                parts.append(("" if parts else None, text))
            else:
                parts[-1] = parts[-1][0], f"{parts[-1][1]} {text}"
        yield from ((cue, *part) for part in parts)


def _label(text: str) -> str:
    found = _LABEL.match(text)
    return found[1] or found[2] if found else ""


def _is_name(label: str) -> bool:
    words = label.split()
    return len(words) == 1 or (0 < len(words) < 5 and not any(word.islower() for word in words))


def _with_speakers(parts: Sequence[_Part], path: Path) -> Iterator[tuple[str, LabelledInterval]]:
    """A cue without a name goes on with the last speaker, if names mark only a change of them."""
    spoken = [part for part in parts if clean_token(part[2])]
    marks_changes = all(a != b for a, b in pairwise(name for _, name, _ in spoken if name))
    speaker = ""
    for cue, name, text in spoken:
        speaker = speaker * marks_changes if name is None else name
        if not speaker:
            raise input_error(path, "this cue names no speaker", _NAME_IT, f"line {cue.line}")
        yield speaker, LabelledInterval(cue.start, cue.end, {TOKEN: text}, cue.line)
