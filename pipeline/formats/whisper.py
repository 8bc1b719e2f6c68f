"""Word times in the JSON of Whisper, WhisperX and whisper-timestamped."""

import json
import math
from collections import defaultdict
from pathlib import Path

import msgspec

from pipeline.errors import Problem, input_error, warning
from pipeline.formats.intervals import LabelledInterval, bound_untimed, build_track, fill_times
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.text import read_text

_RERUN = "Save Whisper's or WhisperX's JSON, made with word timestamps."


class _Word(msgspec.Struct):
    word: str | int | None = None
    text: str | int | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | int | None = None


class _Segment(_Word):
    words: list[_Word] | None = None


class _Transcript(msgspec.Struct):
    segments: list[_Segment] | None = None
    words: list[_Word] | None = None
    word_segments: list[_Word] | None = None


def read_whisper(path: Path) -> Annotation:
    """A track per speaker, or one called `words`."""
    problems: list[Problem] = []
    spoken: list[tuple[str, LabelledInterval]] = []
    segments = []
    for segment in _segments(path):
        words = segment.words or [_Word(part) for part in str(segment.text or "").split()]
        intervals = [
            LabelledInterval(_time(word.start), _time(word.end), {TOKEN: _label(word, path)})
            for word in words
        ]
        segments.append((segment, words, intervals))
    # WhisperX takes a segment's times from its timed words, so they bound no untimed one.
    bound_untimed([interval for _, _, intervals in segments for interval in intervals])
    for segment, words, intervals in segments:
        problems += fill_times(intervals, path, _time(segment.start), _time(segment.end))
        speakers = (segment.speaker if each.speaker is None else each.speaker for each in words)
        spoken += zip(("" if who is None else str(who) for who in speakers), intervals, strict=True)
    unassigned = sum(not speaker for speaker, _ in spoken)
    if 0 < unassigned < len(spoken):
        cause = f"{unassigned} words have no speaker, and go to whoever spoke before"
        problems.append(warning(path, cause, "Name their speaker.", ""))
    by_speaker: dict[str, list[LabelledInterval]] = defaultdict(list)
    current = next((speaker for speaker, _ in spoken if speaker), "words")
    for speaker, interval in spoken:
        current = speaker or current
        by_speaker[current].append(interval)
    tracks = {name: build_track(name, intervals) for name, intervals in by_speaker.items()}
    return Annotation(tracks, problems=tuple(problems))


def _segments(path: Path) -> list[_Segment]:
    try:
        # WhisperX writes NaN, which only the standard library's parser accepts.
        data = json.loads(read_text(path))
        if isinstance(data, list):
            nested = any(isinstance(each, dict) and "words" in each for each in data)
            data = {"segments" if nested else "words": data}
        transcript = msgspec.convert(data, _Transcript, strict=False)
    except json.JSONDecodeError as error:
        cause = f"the JSON is damaged: {error.msg}"
        raise input_error(path, cause, _RERUN, f"line {error.lineno}") from error
    except RecursionError as error:
        raise input_error(path, "the JSON is nested too deeply", _RERUN) from error
    except (msgspec.ValidationError, ValueError) as error:
        raise input_error(path, f"this is not a transcript: {error}", _RERUN) from error
    if any(segment.words for segment in transcript.segments or ()):
        return transcript.segments or []
    if words := transcript.words or transcript.word_segments:
        return [_Segment(words=words)]
    raise input_error(path, "the file holds no times of single words", _RERUN)


def _label(word: _Word, path: Path) -> str:
    label = word.text if word.word is None else word.word
    if label is None:
        raise input_error(path, f'the word at {word.start} s has no "word" or "text"', _RERUN)
    # JSON can spell half of a surrogate pair, which no file can store.
    return str(label).replace("\0", "").strip().encode("utf-8", "replace").decode("utf-8")


def _time(seconds: float | None) -> float | None:
    return seconds if seconds is not None and math.isfinite(seconds) else None
