"""Sound as a stream of blocks, so that memory does not grow with a recording's length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import av
import numpy as np
from numpy.typing import NDArray

from pipeline.errors import SiturefError, input_error

# A row per frame and a column per channel: integers at full scale, or floats from -1 to 1.
Block = NDArray[Any]
# A resampler's buffers are as large as its input, and last until the garbage collector runs.
_PIECE_FRAMES = 2**15


@dataclass(frozen=True)
class Sound:
    """`format` and `subtype` are libsndfile's names for how a copy of it should be stored.

    `blocks` can be read once. The reader may change a block, which is valid until the next.
    """

    rate: int
    channels: int
    format: str
    subtype: str
    blocks: Iterable[Block]

    @property
    def suffix(self) -> str:
        return ".flac" if self.format == "FLAC" else ".wav"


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


def resampled_frames(
    sound: Sound, rate: int, layout: Literal["mono", "stereo"], frame_size: int
) -> Iterator[av.AudioFrame]:
    """Frames of planar floats, all of `frame_size` but the last. Mono averages the channels."""
    resampler = av.AudioResampler("fltp", layout, rate, frame_size)
    position = 0
    for block in _pieces(sound):
        planes = np.ascontiguousarray(as_floats(block).T)
        if layout == "mono":
            planes = planes.mean(axis=0, keepdims=True)
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.sample_rate, frame.time_base = sound.rate, Fraction(1, sound.rate)
        frame.pts = position
        position += len(block)
        yield from resampler.resample(frame)
    if position:
        yield from resampler.resample(None)


def _pieces(sound: Sound) -> Iterator[Block]:
    for block in sound.blocks:
        yield from (block[at : at + _PIECE_FRAMES] for at in range(0, len(block), _PIECE_FRAMES))
