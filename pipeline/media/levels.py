"""What a media file really holds, for the checks of a corpus and for the leak audit."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from pipeline.media.h264 import other_units
from pipeline.media.headers import riff_chunks
from pipeline.media.sound import Block, Sound, as_floats, to_samples, unreadable
from pipeline.media.sources import open_sound, survey
from pipeline.media.video_files import decoding, open_video, picture_stream
from pipeline.span import Span

# What every file of its kind has. Under any other value, the same tag is reported.
_STRUCTURAL_TAGS = {
    "major_brand": ("isom",),
    "minor_version": ("512",),
    "compatible_brands": ("isomiso2avc1mp41",),
    "language": ("und",),
    "handler_name": ("VideoHandler", "SoundHandler"),
    "vendor_id": ("[0][0][0][0]",),
}
_STRUCTURAL_CHUNKS = ("fmt ", "fact", "data", "ds64", "PEAK")
_QUOTED_BYTES = 4096
_THUMBNAIL = (32, 24)


@dataclass(frozen=True)
class Container:
    """`tags` has the file's and its streams' text, a WAV's extra chunks and H.264's extra units.

    It leaves out what the format itself requires, so it is empty for the files that we write.
    """

    streams: tuple[str, ...]
    tags: Mapping[str, str]
    chapters: tuple[str, ...]


def measure(path: Path) -> tuple[float, bool]:
    """A recording's length in seconds, and whether it has sound."""
    found = survey(path, path.name)
    return found.seconds, found.has_sound


def peak_levels(path: Path, spans: Sequence[Span]) -> list[float]:
    """The peak of each span over all channels, from 0 to 1. Where there is no sound, it is 0."""
    with open_sound(path, path.name) as sound:
        return _streamed_peaks(sound, spans) if sound else [0.0] * len(spans)


def picture_changes(path: Path, spans: Sequence[Span]) -> tuple[list[float], list[float]]:
    """Each frame's time; and the picture's change, from 0 to 1, within each span."""
    with open_video(path, path.name) as container, decoding(path.name):
        stream = container.streams.video[0]
        tick, scaler = float(stream.time_base or 0), VideoReformatter()
        times = sorted(each.pts * tick for each in container.demux(stream) if each.pts is not None)
        return times, [_change(container, span, scaler) for span in spans]


def _change(container: InputContainer, span: Span, scaler: VideoReformatter) -> float:
    container.seek(int(span.start * av.time_base))
    first, change = None, 0.0
    for frame in container.decode(video=0):
        if (time := frame.time or 0) >= span.end:
            break
        if time >= span.start:
            small = scaler.reformat(
                frame, *_THUMBNAIL, "gray", interpolation="AREA", threads=1
            ).to_ndarray()
            first = small.astype(int) if first is None else first
            change = max(change, float(np.abs(small - first).mean() / 255))
    return change


def picture_levels(path: Path) -> set[int]:
    """Every value in any frame's planes. A group of frames that recurs is decoded only once."""
    with open_video(path, path.name) as container, decoding(path.name):
        stream = container.streams.video[0]
        groups: list[list[bytes]] = []
        for packet in filter(attrgetter("size"), container.demux(stream)):
            if packet.is_keyframe or not groups:
                groups.append([])
            groups[-1].append(bytes(packet))
        packets = (av.Packet(each) for group in set(map(tuple, groups)) for each in group)
        frames = chain.from_iterable(map(stream.codec_context.decode, chain(packets, [None])))
        return set(b"".join({frame.to_ndarray().tobytes() for frame in frames}))


def describe_container(path: Path) -> Container:
    with open_video(path, path.name) as container:
        if container.duration is None:
            raise unreadable(path.name, "it holds neither picture nor sound")
        owners = {"": container.metadata} | {
            f"stream {stream.index} ": stream.metadata for stream in container.streams
        }
        tags = {
            owner + key: value
            for owner, metadata in owners.items()
            for key, value in metadata.items()
            if value not in _STRUCTURAL_TAGS.get(key, ())
        }
        return Container(
            streams=tuple(sorted(stream.type for stream in container.streams)),
            tags=tags | _extra_chunks(path) | _extra_units(container, path.name),
            chapters=tuple(part["metadata"].get("title", "") for part in container.chapters()),
        )


def _peak(block: Block) -> float:
    return float(np.abs(as_floats(block)).max(initial=0))


def _streamed_peaks(sound: Sound, spans: Sequence[Span]) -> list[float]:
    peaks = [0.0] * len(spans)
    ahead = deque(
        sorted(
            (to_samples(span.start, sound.rate), to_samples(span.end, sound.rate), index)
            for index, span in enumerate(spans)
        )
    )
    begun: list[tuple[int, int, int]] = []
    position = 0
    for block in sound.blocks:
        while ahead and ahead[0][0] < position + len(block):
            begun.append(ahead.popleft())
        begun = [entry for entry in begun if entry[1] > position]
        for start, end, index in begun:
            part = block[max(start - position, 0) : end - position]
            peaks[index] = max(peaks[index], _peak(part))
        if not (ahead or begun):
            break
        position += len(block)
    return peaks


def _extra_chunks(path: Path) -> dict[str, str]:
    found = {}
    with path.open("rb") as file:
        for kind, offset, size in riff_chunks(path):
            if kind not in _STRUCTURAL_CHUNKS:
                file.seek(offset)
                if content := _quoted(file.read(min(size, _QUOTED_BYTES))):
                    found[f"chunk {kind.strip()} at {offset}"] = content
    return found


def _extra_units(container: InputContainer, name: str) -> dict[str, str]:
    """The first of each kind."""
    found: dict[str, str] = {}
    stream = picture_stream(container)
    if stream and stream.codec_context and stream.codec_context.name == "h264":
        with decoding(name):
            packets = (packet for packet in container.demux(stream) if packet.size)
            for kind, content in other_units(stream, packets):
                found.setdefault(f"stream {stream.index} {kind}", _quoted(content))
    return found


def _quoted(content: bytes) -> str:
    return content[:_QUOTED_BYTES].replace(b"\0", b" ").strip().decode("utf-8", "replace")
