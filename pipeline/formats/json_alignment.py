"""Timed words in JSON: the Montreal Forced Aligner's tiers, the Whisper family's and Gentle's."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pipeline.errors import Problem, input_error
from pipeline.formats.intervals import (
    LabelledInterval,
    bound_untimed,
    build_track,
    check_count,
    fill_times,
)
from pipeline.formats.model import TOKEN, Ambiguity, Annotation
from pipeline.formats.text import read_text

_RESAVE = "Save the JSON of an aligner or a recogniser, made with word timestamps."

_RERUN = (
    "Run it again with word timestamps: --word_timestamps True for Whisper, -ojf for whisper.cpp, "
    'return_timestamps="word" for Transformers.'
)
_CONTROL_TOKEN = re.compile(r"\[_\w+\]|<\|[^|]*\|>")
# Thai, Lao, Burmese, Japanese and Chinese put no space between words.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u3040-\u9fff]")
# Seconds. No word has so long a pause inside.
_PAUSE = 0.5


class _AlignedTier(msgspec.Struct):
    entries: list[tuple[float, float, str]]


class _AlignedTiers(msgspec.Struct):
    tiers: dict[str, _AlignedTier]


def read_json_alignment(path: Path) -> Annotation:
    try:
        # WhisperX writes NaN, which only the standard library's parser accepts.
        data = json.loads(read_text(path))
        if isinstance(data, dict) and "tiers" in data:
            return _read_tiers(msgspec.convert(data, _AlignedTiers), path)
        return _read_transcript(data, path)
    except json.JSONDecodeError as error:
        cause = f"the JSON is damaged: {error.msg}"
        raise input_error(path, cause, _RESAVE, f"line {error.lineno}") from error
    except RecursionError as error:
        raise input_error(path, "the JSON is nested too deeply", _RESAVE) from error
    except (msgspec.ValidationError, ValueError) as error:
        raise input_error(path, f"this is not a transcript: {error}", _RESAVE) from error


def _read_tiers(content: _AlignedTiers, path: Path) -> Annotation:
    """The same tracks as from the aligner's TextGrid."""
    check_count(sum(len(tier.entries) for tier in content.tiers.values()), path)
    tracks, problems = {}, []
    for name, tier in content.tiers.items():
        intervals = [
            LabelledInterval(_finite(start), _finite(end), {TOKEN: label})
            for start, end, text in tier.entries
            if (label := _storable(text))
        ]
        problems += fill_times(intervals, path)
        tracks[_storable(name)] = build_track(_storable(name), intervals)
    return Annotation(tracks, problems=tuple(problems))


class _Milliseconds(msgspec.Struct, rename={"start": "from", "end": "to"}):
    start: float
    end: float


class _Piece(msgspec.Struct, rename="camel"):
    """A segment, a word or a part of one, with every tool's names for its fields."""

    word: str | int | None = None
    text: str | int | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | int | None = None
    timestamp: tuple[float | None, float | None] | float | str | None = None  # Transformers
    offsets: _Milliseconds | None = None  # whisper.cpp
    aligned_word: str | None = None  # Gentle
    case: str | None = None  # Gentle

    def __post_init__(self) -> None:
        if self.offsets:
            self.start, self.end = self.offsets.start / 1000, self.offsets.end / 1000
        elif isinstance(self.timestamp, tuple):
            self.start, self.end = self.timestamp
        self.start, self.end = _finite(self.start), _finite(self.end)
        labels = (self.word, self.text, self.aligned_word)
        self.text = next((label for label in labels if label is not None), None)


class _Segment(_Piece):
    words: list[_Piece] | None = None


class _Tokenized(_Piece):
    tokens: list[_Piece] | None = None


class _Transcript(msgspec.Struct):
    segments: list[_Segment] | None = None
    words: list[_Piece] | None = None
    word_segments: list[_Piece] | None = None
    chunks: list[_Piece] | None = None
    transcription: list[_Tokenized] | str | None = None


def _read_transcript(data: object, path: Path) -> Annotation:
    """A track per speaker, or one called `words`."""
    segments = _segments(data, path)
    pieces = [piece for segment in segments for piece in segment.words or ()]
    check_count(len(pieces), path)
    if nameless := next((piece for piece in pieces if piece.text is None), None):
        raise input_error(path, f'the word at {nameless.start} s has no "word" or "text"', _RERUN)
    # Some tools begin each word with a space, and others begin none with one.
    is_spaced = any(str(piece.text).startswith(" ") for piece in pieces[1:])
    timed = [
        [
            (word, LabelledInterval(word.start, word.end, {TOKEN: label}))
            for word in _words(segment, is_spaced)
            if (label := _storable(word.text))
        ]
        for segment in segments
    ]
    # WhisperX takes a segment's times from its timed words, so they bound no untimed one.
    # Nor does a word that only Gentle heard: it may be the untimed one, misheard.
    bound_untimed([each for ws in timed for w, each in ws if w.case != "not-found-in-transcript"])
    problems: list[Problem] = []
    spoken: list[tuple[str, LabelledInterval]] = []
    for segment, words in zip(segments, timed, strict=True):
        problems += fill_times([each for _, each in words], path, segment.start, segment.end)
        spoken += (
            (_storable(word.speaker) or _storable(segment.speaker), each) for word, each in words
        )
    unassigned = [each for speaker, each in spoken if not speaker]
    if unassigned and len({speaker for speaker, _ in spoken} - {""}) > 1:
        cause = f"{len(unassigned)} words have no speaker, and may be anyone's"
        remedy = 'Give each, or its segment, a "speaker".'
        problems.append(Ambiguity(str(path), cause, remedy, f"{unassigned[0].start:.2f} s"))
    by_speaker: dict[str, list[LabelledInterval]] = defaultdict(list)
    current = next((speaker for speaker, _ in spoken if speaker), "words")
    for speaker, interval in spoken:
        current = speaker or current
        by_speaker[current].append(interval)
    tracks = {name: build_track(name, intervals) for name, intervals in by_speaker.items()}
    return Annotation(tracks, problems=tuple(problems), only_words=True)


def _segments(data: object, path: Path) -> list[_Segment]:
    if isinstance(data, list):
        entries = [_named(each) for each in data]
        nested = any(isinstance(each, dict) and "words" in each for each in entries)
        data = {"segments" if nested else "words": entries}
    elif isinstance(data, dict) and isinstance(data.get("segments"), list):
        data = data | {"segments": [_named(each) for each in data["segments"]]}
    transcript = msgspec.convert(_named(data), _Transcript, strict=False)
    if any(segment.words for segment in transcript.segments or ()):
        return transcript.segments or []
    if words := transcript.words or transcript.word_segments:
        return [_Segment(words=words)]
    words = transcript.chunks or list(_tokens(transcript))
    # Unless they are asked for words, these tools give whole sentences in the same fields.
    if 3 * sum(" " in _storable(word.text) for word in words) >= len(words):
        raise input_error(path, "the file holds no times of single words", _RERUN)
    return [_Segment(words=words)]


def _named(entry: object) -> object:
    """faster-whisper's words and segments are named tuples, whose names JSON leaves out."""
    match entry:
        case [start, end, str(word), _]:
            return {"start": start, "end": end, "word": word}
        case [_, _, start, end, str(text), _, *scores_and_words]:
            words = next((each for each in scores_and_words if isinstance(each, list)), [])
            return _named({"start": start, "end": end, "text": text, "words": words})
        case {"words": list(words)} if isinstance(entry, dict):
            return {**entry, "words": [_named(word) for word in words]}
    return entry


def _tokens(transcript: _Transcript) -> Iterator[_Piece]:
    """whisper.cpp's: those of each segment, or the segment itself where they have no times."""
    for segment in transcript.transcription if isinstance(transcript.transcription, list) else ():
        tokens = [t for t in segment.tokens or () if not _CONTROL_TOKEN.fullmatch(str(t.text))]
        for piece in tokens if any(token.offsets for token in tokens) else [segment]:
            piece.speaker = None if segment.speaker == "?" else segment.speaker
            yield piece


def _words(segment: _Segment, is_spaced: bool) -> Iterator[_Piece]:
    """Whisper cuts "T-shirt" into " T" and "-shirt"."""
    if not segment.words:
        yield from map(_Piece, _storable(segment.text).split())
        return
    words: list[list[_Piece]] = []
    for piece in segment.words:
        if is_spaced and words and _goes_on(words[-1][-1], piece):
            words[-1].append(piece)
        else:
            words.append([piece])
    for parts in words:
        # A full stop is given the pause after its word.
        said = [part for part in parts if str(part.text).strip(" .,;:!?…")] or parts
        text, first = "".join(str(part.text) for part in parts), said[0]
        yield _Piece(text, None, first.start, said[-1].end, first.speaker, case=first.case)


def _goes_on(before: _Piece, piece: _Piece) -> bool:
    text = str(piece.text)
    if text[:1].isspace() or _UNSPACED_SCRIPT.match(text):
        return False
    pause = 0.0 if piece.start is None or before.end is None else piece.start - before.end
    return pause < _PAUSE or not text[:1].isalnum()


def _storable(label: str | int | None) -> str:
    # JSON can spell half of a surrogate pair, which no file can store.
    text = "" if label is None else str(label)
    return text.replace("\0", "").strip().encode("utf-8", "replace").decode("utf-8")


def _finite(seconds: float | None) -> float | None:
    return seconds if seconds is not None and math.isfinite(seconds) else None
