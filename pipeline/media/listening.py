"""Sound that is only listened to, since pydub cannot keep a master's samples: mixes and clips."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from io import BytesIO
from itertools import zip_longest
from math import log10
from pathlib import Path

import numpy as np

from pipeline.errors import input_error
from pipeline.media.audio_files import open_audio, read_span
from pipeline.media.sound import Block, Sound, as_floats, resampled_frames
from pipeline.span import Span

with warnings.catch_warnings():
    # It warns of a missing ffmpeg, which raw samples do not need, and of its own old syntax.
    warnings.simplefilter("ignore")
    from pydub import AudioSegment


_FULL_SCALE = 2**31
_BEFORE, _AFTER = 3.0, 2.0
_FADE_MS = 120
# In dB: the loudness aimed at, the highest peak, and the most that mere noise is raised.
_LOUDNESS, _CEILING, _MOST_GAIN = -20.0, -1.0, 30.0


def _mono_segment(block: Block, rate: int) -> AudioSegment:
    """In 32 bits, so that a quiet recording can be raised without noise."""
    floats = as_floats(block)
    total = np.zeros(len(floats))
    for channel in floats.T:
        total += channel
    total *= (_FULL_SCALE - 1) / floats.shape[1]
    samples = total.round().astype("<i4")
    return AudioSegment(samples.tobytes(), sample_width=4, frame_rate=rate, channels=1)


def _segment_block(segment: AudioSegment) -> Block:
    return np.frombuffer(segment.raw_data, "<i4").reshape(-1, 1).copy()


def peak_of(sound: Sound) -> float:
    return max((float(np.abs(as_floats(block)).max()) for block in sound.blocks), default=0.0)


def mixed(voices: Sequence[Sound], summed_peaks: float) -> Sound:
    """At the highest rate and as long as the longest; turned down only if it could clip."""
    rate = max(voice.rate for voice in voices)
    form = "FLAC" if any(voice.format == "FLAC" for voice in voices) else "WAV"
    deep = any(voice.subtype not in ("PCM_U8", "PCM_S8", "PCM_16") for voice in voices)
    gain = -20 * log10(max(summed_peaks, 1.0))
    return Sound(rate, 1, form, "PCM_24" if deep else "PCM_16", _mix(voices, rate, gain))


def _mix(voices: Sequence[Sound], rate: int, gain: float) -> Iterator[Block]:
    # pydub counts in milliseconds, and only whole seconds are whole in those at every rate.
    for blocks in zip_longest(*(_seconds(voice, rate) for voice in voices)):
        present = [block for block in blocks if block is not None]
        segments = [
            _mono_segment(np.pad(block, ((0, rate - len(block)), (0, 0))), rate).apply_gain(gain)
            for block in present
        ]
        mix = reduce(lambda under, over: under.overlay(over), segments)
        yield _segment_block(mix)[: max(map(len, present))]


def _seconds(voice: Sound, rate: int) -> Iterable[Block]:
    for frame in resampled_frames(voice, rate, "mono", frame_size=rate):
        yield frame.to_ndarray().reshape(-1, 1)


def write_clips(silenced_audio: Path, clips: Mapping[Path, Span]) -> None:
    """Write to each path a 16-bit mono WAV of its gap and the context around it."""
    name = silenced_audio.name
    with open_audio(silenced_audio, name) as audio:
        for path, gap in clips.items():
            if gap.start * audio.samplerate >= audio.frames:
                cause = "this phrase lies past the end of the audio"
                raise input_error(name, cause, "Check its word times.", str(gap))
            clip = _mono_segment(read_span(audio, _extent(gap), name), audio.samplerate)
            gain = min(_LOUDNESS - clip.dBFS, _CEILING - clip.max_dBFS, _MOST_GAIN)
            clip = clip.apply_gain(gain).set_sample_width(2)
            if len(clip) > 2 * _FADE_MS:
                clip = clip.fade_in(_FADE_MS).fade_out(_FADE_MS)
            path.parent.mkdir(parents=True, exist_ok=True)
            # Given a file, pydub would print a second traceback if the disk were full.
            path.write_bytes(clip.export(BytesIO(), format="wav").getvalue())


def clip_gaps(gap: Span, all_gaps: Sequence[Span]) -> list[Span]:
    """Where gaps lie in the clip of `gap`, in seconds from the clip's start."""
    clip = _extent(gap)
    return [
        Span(max(other.start, clip.start) - clip.start, min(other.end, clip.end) - clip.start)
        for other in sorted({gap, *all_gaps})
        if other.overlaps(clip)
    ]


def _extent(gap: Span) -> Span:
    return Span(max(gap.start - _BEFORE, 0.0), gap.end + _AFTER)
