"""Sound as a stream of blocks, so that memory does not grow with a recording's length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import sqrt
from typing import Any, Literal

import av
import numpy as np
from numpy.typing import NDArray

from pipeline.errors import SiturefError, input_error

# A row per frame and a column per channel: integers at full scale, or floats from -1 to 1.
Block = NDArray[Any]
# In Hz. Every browser plays these, and speech needs no more.
_LOWEST_RATE, _HIGHEST_RATE = 8000, 48_000
# A resampler's buffers are as large as its input, and last until the garbage collector runs.
_PIECE_FRAMES = 2**15
# The correlation beyond which two channels hold one sound, and the frames over which one is turned.
_ALIKE, _TURN_FRAMES = 0.5, 256


@dataclass(frozen=True)
class Sound:
    """`blocks` can be read once. The reader may change a block, which is valid until the next."""

    rate: int
    channels: int
    blocks: Iterable[Block]


def to_samples(seconds: float, rate: int) -> int:
    """The only rule for turning a time into a position."""
    return round(seconds * rate)


def as_floats(block: Block) -> NDArray[np.float32]:
    """The block from -1 to 1, whatever its type, and whatever a float file held beyond that."""
    if block.dtype.kind == "i":
        return block.astype(np.float32) / np.float32(-np.iinfo(block.dtype).min)
    floats: NDArray[np.float32] = np.clip(block, -1, 1).astype(np.float32, copy=False)
    floats[np.isnan(floats)] = 0
    return floats


def unreadable(name: str, reason: str) -> SiturefError:
    return input_error(
        name,
        f"this recording cannot be read: {reason}",
        "Check that it plays to its end, and copy or export it again.",
    )


def in_phase(blocks: Iterable[Block]) -> Iterator[NDArray[np.float32]]:
    """Floats, a row per channel, for mixing. One that would cancel those before it is inverted."""
    signs: dict[int, int] = {}
    for block in blocks:
        planes = np.ascontiguousarray(as_floats(block).T)
        total = planes[0]
        for at, plane in enumerate(planes[1:], 1):
            # Not BLAS, whose threads cost more than they save here.
            both, own, others = (
                float(np.einsum("i,i", *pair))
                for pair in ((plane, total), (plane, plane), (total, total))
            )
            before = signs.get(at, 1)
            is_opposed = before * both < -_ALIKE * sqrt(own * others)
            signs[at] = -before if is_opposed else before
            if signs[at] < 0:
                plane *= -1
            if is_opposed:  # gradually, or it would click
                plane[:_TURN_FRAMES] *= np.linspace(-1, 1, _TURN_FRAMES)[: len(plane)]
            total = total + plane
        yield planes


def mono(blocks: Iterable[Block]) -> Iterator[NDArray[np.float32]]:
    """The only way in which channels become one: a single row, in short pieces."""
    return (planes.mean(axis=0, keepdims=True) for planes in in_phase(_pieces(blocks)))


def resampled_frames(
    sound: Sound, rate: int, layout: Literal["mono", "stereo"], frame_size: int
) -> Iterator[av.AudioFrame]:
    """Frames of planar floats, all of `frame_size` but the last."""
    resampler = av.AudioResampler("fltp", layout, rate, frame_size)
    position = 0
    stereo = (np.ascontiguousarray(as_floats(block).T) for block in _pieces(sound.blocks))
    for planes in mono(sound.blocks) if layout == "mono" else stereo:
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.sample_rate, frame.time_base = sound.rate, Fraction(1, sound.rate)
        frame.pts = position
        position += frame.samples
        yield from resampler.resample(frame)
    if position:
        yield from resampler.resample(None)


def resampled(sound: Sound, rate: int, channels: int) -> Sound:
    frames = resampled_frames(sound, rate, "stereo" if channels == 2 else "mono", rate)
    return Sound(rate, channels, (frame.to_ndarray().T.copy() for frame in frames))


def for_browsers(sound: Sound) -> Sound:
    """Mono or stereo, at a usual rate. A sound that is so already is left as it is."""
    rate = min(max(sound.rate, _LOWEST_RATE), _HIGHEST_RATE)
    channels = 2 if sound.channels == 2 else 1
    is_fit = (rate, channels) == (sound.rate, sound.channels)
    return sound if is_fit else resampled(sound, rate, channels)


def _pieces(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from (block[at : at + _PIECE_FRAMES] for at in range(0, len(block), _PIECE_FRAMES))
