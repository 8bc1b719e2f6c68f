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

from pipeline.errors import input_error
from pipeline.media.headers import overfull
from pipeline.media.sound import Block, Sound, to_samples, unreadable

_BLOCK_FRAMES = 2**16
# Containers round timestamps. Sound further from its stamp than this has lost or gained packets.
_JITTER = 0.010
# A longer hole is a broken timestamp, and filling it could fill the disk.
_LONGEST_HOLE = 3600
# Timestamps that go back by more seconds than this are those of another recording.
_RESTART = 1
_ADDED_LATER = Disposition.dub | Disposition.comment | Disposition.visual_impaired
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
    if container.format.name.startswith("mov") and container.duration:  # from an index of them all
        return container.duration / av.time_base
    streams = [stream for stream in (*container.streams.audio, picture_stream(container)) if stream]
    zero, end, latest = float(origin(container)), 0.0, 0.0
    with decoding(name):
        for packet in container.demux(tuple(streams)) if streams else ():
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


def heard_tracks(container: InputContainer, name: str) -> list[int]:
    """Any of them may hold a voice. An iPhone adds a second version that FFmpeg cannot decode."""
    tracks = container.streams.audio
    heard = {
        at: track
        for at, track in enumerate(tracks)
        if _is_readable(track) or track.disposition & Disposition.default or not at
    }
    languages = {track.language for track in heard.values()} - {None, "und"}
    is_added = any(track.disposition & _ADDED_LATER for track in heard.values())
    if len(heard) > 1 and (is_added or len(languages) > 1):
        named = ", ".join(
            f"{at + 1} ({track.metadata.get('title') or track.language or 'unnamed'})"
            for at, track in heard.items()
        )
        raise input_error(
            name,
            f"its sound tracks {named} include a commentary or another language, "
            "which could give a phrase away",
            "Save the speakers' own sound as a WAV beside it, under the dialog's name.",
        )
    return list(heard)


def _is_readable(track: av.AudioStream) -> bool:
    return track.codec_context is not None and bool(track.rate and track.channels)


def track_sound(container: InputContainer, index: int, name: str) -> Sound:
    """From time zero."""
    stream = container.streams.audio[index]
    if not _is_readable(stream):
        raise unreadable(name, "its sound is damaged or in an unknown encoding")
    return Sound(stream.rate, stream.channels, _joined(_placed(container, stream, name)))


def _placed(container: InputContainer, stream: av.AudioStream, name: str) -> Iterator[Block]:
    """Each frame at its timestamp: holes become silence, and overlaps are cut."""
    rate, zero, position = stream.rate, float(origin(container)), 0
    resampler = av.AudioResampler("flt", stream.layout, rate)
    is_alone = len(container.streams.audio) == 1 and picture_stream(container) is None
    with decoding(name):
        for decoded in container.decode(stream):
            if not position and is_alone:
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
