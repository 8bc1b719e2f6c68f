"""Sound that is only listened to, since pydub cannot keep a master's samples: mixes and clips."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from io import BytesIO
from itertools import zip_longest
from math import inf, log10
from pathlib import Path

import numpy as np

from pipeline.errors import input_error
from pipeline.media.audio_files import open_audio, read_span
from pipeline.media.cuts import Clip
from pipeline.media.sound import Block, Sound, as_floats, in_phase, mono, resampled_frames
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


def _segment(floats: Block, rate: int) -> AudioSegment:
    """Of one channel. In 32 bits, so that a quiet recording can be raised without noise."""
    samples = (floats.astype(float).clip(-1, 1) * (_FULL_SCALE - 1)).round().astype("<i4")
    return AudioSegment(samples.tobytes(), sample_width=4, frame_rate=rate, channels=1)


def _segment_block(segment: AudioSegment) -> Block:
    return np.frombuffer(segment.raw_data, "<i4").reshape(-1, 1).copy()


def mixed(open_voices: Callable[[], Sequence[Sound]]) -> Sound:
    """At the highest rate and as long as the longest; turned down only if it could clip.

    Several voices are opened and read twice. One alone is left as it is.
    """
    if len(voices := open_voices()) == 1:
        return voices[0]
    rate = max(voice.rate for voice in voices)
    gain = -20 * log10(max(sum(map(_peak, open_voices())), 1.0))
    return Sound(rate, 1, _mix(voices, rate, gain))


def _peak(sound: Sound) -> float:
    return max((float(np.abs(as_floats(block)).max()) for block in sound.blocks), default=0.0)


def _mix(voices: Sequence[Sound], rate: int, gain: float) -> Iterator[Block]:
    # pydub counts in milliseconds, and only whole seconds are whole in those at every rate.
    for planes in in_phase(_seconds(voices, rate)):
        whole = np.pad(planes, ((0, 0), (0, rate - planes.shape[1])))
        segments = [_segment(plane, rate).apply_gain(gain) for plane in whole]
        mix = reduce(lambda under, over: under.overlay(over), segments)
        yield _segment_block(mix)[: planes.shape[1]]


def _seconds(voices: Sequence[Sound], rate: int) -> Iterator[Block]:
    """With a channel for each voice."""
    for frames in zip_longest(*(resampled_frames(voice, rate, "mono", rate) for voice in voices)):
        present = {at: frame.to_ndarray()[0] for at, frame in enumerate(frames) if frame}
        block = np.zeros((max(map(len, present.values())), len(voices)), np.float32)
        for at, samples in present.items():
            block[: len(samples), at] = samples
        yield block


def write_clips(silenced_audio: Path, clips: Mapping[Path, Clip]) -> None:
    """Write to each path a 16-bit mono WAV of its gap and the context around it."""
    name = silenced_audio.name
    with open_audio(silenced_audio, name) as audio:
        for path, planned in clips.items():
            if planned.gap.start * audio.samplerate >= audio.frames:
                cause = "this phrase lies past the end of the audio"
                raise input_error(name, cause, "Check its word times.", str(planned.gap))
            samples = np.hstack(list(mono([read_span(audio, _extent(planned), name)])))
            clip = _segment(samples, audio.samplerate)
            gain = min(_LOUDNESS - clip.dBFS, _CEILING - clip.max_dBFS, _MOST_GAIN)
            clip = clip.apply_gain(gain).set_sample_width(2)
            if len(clip) > 2 * _FADE_MS:
                clip = clip.fade_in(_FADE_MS).fade_out(_FADE_MS)
            path.parent.mkdir(parents=True, exist_ok=True)
            # Given a file, pydub would print a second traceback if the disk were full.
            path.write_bytes(clip.export(BytesIO(), format="wav").getvalue())


def clip_gaps(clip: Clip, all_gaps: Sequence[Span]) -> list[Span]:
    """Where gaps lie in a clip, in seconds from its start."""
    extent = _extent(clip)
    return [
        Span(max(gap.start, extent.start), min(gap.end, extent.end)).shifted(-extent.start)
        for gap in sorted({clip.gap, *all_gaps})
        if gap.overlaps(extent)
    ]


def _extent(clip: Clip) -> Span:
    end = min(clip.gap.end + _AFTER, inf if clip.until is None else clip.until)
    return Span(max(clip.gap.start - _BEFORE, 0.0), end)
