"""Reading a video, or audio that libsndfile cannot.

Its clock starts where a player starts, whatever its first timestamp is.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from pipeline.media.headers import overfull
from pipeline.media.sound import Block, Sound, to_samples, unreadable

_BLOCK_FRAMES = 2**16
# Containers round timestamps. Sound further from its stamp than this has lost or gained packets.
_JITTER = 0.010
# A longer hole is a broken timestamp, and filling it could fill the disk.
_LONGEST_HOLE = 3600
# Timestamps that go back by more seconds than this are those of another recording.
_RESTART = 1
# No playlists, which would let a file name other files or addresses to be read in its place.
_FORMATS = "mov,avi,matroska,mpeg,mpegts,asf,flv,ogg,dv,mxf,wav,flac,mp3,aiff,aac"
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
        raise unreadable(name, f"it is damaged or no video or audio ({error.strerror})") from error


def origin(container: InputContainer) -> Fraction:
    """The timestamp of time zero. What lies before 0 is a codec's run-up, and is not played."""
    return Fraction(max(container.start_time or 0, 0), av.time_base)


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def held_length(container: InputContainer, name: str) -> float:
    """By its packets, since headers guess, omit or misstate it. This uses the container up."""
    sound, picture = _sound_stream(container), picture_stream(container)
    if container.format.name.startswith("mov") and container.duration:  # from an index of them all
        return container.duration / av.time_base
    streams = [stream for stream in (sound, picture) if stream]
    zero, end, latest = float(origin(container)), 0.0, 0.0
    with decoding(name):
        for packet in container.demux(streams) if streams else ():
            end = max(end, end_of(packet) - zero)
            if packet.stream is streams[0] and packet.dts is not None:
                time = packet.dts * float(packet.time_base or 0) - zero
                if time < latest - _RESTART and latest > 0:
                    raise overfull(name, f"its times start again after {end:.1f} s")
                latest = time
    return end


def end_of(packet: "av.Packet[Any]") -> float:
    stamp, duration = packet.dts if packet.pts is None else packet.pts, packet.duration or 0
    if duration >= 2**31:  # The end of an Ogg file can trim its last packet to below nothing.
        duration -= 2**32
    return ((stamp or 0) + duration) * float(packet.time_base or 0)


def _sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The track that a player would choose."""
    tracks = container.streams.audio
    if not tracks:
        return None
    return next((track for track in tracks if track.disposition & Disposition.default), tracks[0])


def video_sound(container: InputContainer, name: str) -> Sound | None:
    """From time zero."""
    if (stream := _sound_stream(container)) is None:
        return None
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
            if not position and picture_stream(container) is None:
                # Sound alone starts with its first sample, as it does in an editor or an aligner.
                zero = max(zero, decoded.time or 0)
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
