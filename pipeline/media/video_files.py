"""Reading a video. Its clock starts where a player starts, whatever its first timestamp is."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from pipeline.media.sound import Block, Sound, to_samples, unreadable

_BLOCK_FRAMES = 2**16
# Containers round timestamps. Sound further from its stamp than this has lost or gained packets.
_JITTER = 0.010
# A longer hole is a broken timestamp, and filling it could fill the disk.
_LONGEST_HOLE = 3600
# No playlists, which would let a file name other files or addresses to be read in its place.
_FORMATS = "mov,avi,matroska,mpeg,mpegts,asf,flv,ogg,dv,mxf,wav,flac,mp3"
# Old files have tags that are not UTF-8. From version 19, PyAV accepts them and has no such option.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


@contextmanager
def open_video(path: Path, name: str) -> Iterator[InputContainer]:
    """`name` is what messages call the file."""
    if not path.is_file():
        raise unreadable(name, "there is no such file")
    options = {"format_whitelist": _FORMATS}
    if path.suffix == ".wav":  # searching its samples for a hidden codec takes 20 times as long
        options["max_probe_packets"] = "1"
    with decoding(name):
        # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
        container = av.open(str(path.absolute()), container_options=options, **_LENIENT)
    with container:
        yield container


@contextmanager
def decoding(name: str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise unreadable(name, f"it is damaged or no video ({error.strerror})") from error


def origin(container: InputContainer) -> Fraction:
    """The timestamp of time zero. What lies before 0 is a codec's run-up, and is not played."""
    return Fraction(max(container.start_time or 0, 0), av.time_base)


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def video_sound(container: InputContainer, name: str) -> Sound | None:
    """The sound track that a player would choose, from time zero."""
    tracks = container.streams.audio
    if not tracks:
        return None
    stream = next((track for track in tracks if track.disposition & Disposition.default), tracks[0])
    if stream.codec_context is None or not stream.rate or not stream.channels:
        raise unreadable(name, "its sound is damaged or in an unknown encoding")
    layout = stream.layout.name if stream.channels < 8 else "stereo"
    subtype = "PCM_24" if stream.format and stream.format.name.startswith("s32") else "PCM_16"
    channels = av.AudioLayout(layout).nb_channels
    blocks = _joined(_placed(container, stream, layout, name))
    return Sound(stream.rate, channels, "FLAC", subtype, blocks)


def _placed(
    container: InputContainer, stream: av.AudioStream, layout: str, name: str
) -> Iterator[Block]:
    """Each frame at its timestamp: holes become silence, and overlaps are cut."""
    rate, zero, position = stream.rate, float(origin(container)), 0
    resampler = av.AudioResampler("flt", layout, rate)
    with decoding(name):
        for decoded in container.decode(stream):
            due = position if decoded.time is None else to_samples(decoded.time - zero, rate)
            late = due - position if not position or abs(due - position) > _JITTER * rate else 0
            if late > _LONGEST_HOLE * rate:
                raise unreadable(name, f"its sound jumps from {position // rate} s by over an hour")
            try:
                frames = resampler.resample(decoded)
            except ValueError as error:
                raise unreadable(name, "its sound changes format midway") from error
            for frame in frames:
                block = np.frombuffer(bytes(frame.planes[0]), np.float32)
                channels = frame.layout.nb_channels
                block = block[: frame.samples * channels].reshape(-1, channels)[max(-late, 0) :]
                for done in range(0, late, _BLOCK_FRAMES):
                    yield np.zeros((min(_BLOCK_FRAMES, late - done), channels), np.float32)
                position += max(late, 0) + len(block)
                late = 0
                yield block


def _joined(pieces: Iterator[Block]) -> Iterator[Block]:
    held: list[Block] = []
    frames = 0
    for piece in pieces:
        held.append(piece)
        frames += len(piece)
        if frames >= _BLOCK_FRAMES:
            yield np.concatenate(held)
            held, frames = [], 0
    if frames:
        yield np.concatenate(held)
