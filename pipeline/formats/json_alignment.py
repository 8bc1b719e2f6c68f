"""An alignment in JSON: the Montreal Forced Aligner's tiers, or else a transcript."""

import json
from pathlib import Path

import msgspec

from pipeline.errors import input_error
from pipeline.formats.intervals import LabelledInterval, build_track, fill_times
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.text import read_text
from pipeline.formats.transcripts import finite, read_transcript, storable

_RESAVE = "Save the JSON of an aligner or a recogniser, made with word timestamps."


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
        return read_transcript(data, path)
    except json.JSONDecodeError as error:
        cause = f"the JSON is damaged: {error.msg}"
        raise input_error(path, cause, _RESAVE, f"line {error.lineno}") from error
    except RecursionError as error:
        raise input_error(path, "the JSON is nested too deeply", _RESAVE) from error
    except (msgspec.ValidationError, ValueError) as error:
        raise input_error(path, f"this is not a transcript: {error}", _RESAVE) from error


def _read_tiers(content: _AlignedTiers, path: Path) -> Annotation:
    """The same tracks as from the aligner's TextGrid."""
    tracks, problems = {}, []
    for name, tier in content.tiers.items():
        intervals = [
            LabelledInterval(finite(start), finite(end), {TOKEN: label})
            for start, end, text in tier.entries
            if (label := storable(text))
        ]
        problems += fill_times(intervals, path)
        tracks[storable(name)] = build_track(storable(name), intervals)
    return Annotation(tracks, problems=tuple(problems))
