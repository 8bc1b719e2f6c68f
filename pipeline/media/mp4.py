"""The judges' video: the source's picture, the silenced sound, and nothing else.

The picture is copied if browsers and Anvil can play it, and nothing is cut from it.
Else it is encoded as H.264. Either way, its stream loses all that is no picture.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from heapq import merge
from itertools import chain, count, cycle, islice
from math import ceil
from pathlib import Path
from typing import Any, Literal, TypeVar

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from pipeline.media.cuts import Cuts
from pipeline.media.h264 import Packets, as_plain, needs_notes, stripped
from pipeline.media.silence import silenced
from pipeline.media.sound import Sound, resampled, resampled_frames, unreadable
from pipeline.media.video_files import decoding, open_video, origin, picture_stream

# AAC smears sound over a window of 2,048 samples: 43 ms at this rate, but 128 ms at 16 kHz.
_RATE = 48_000
# With this margin no window holds both sound and gap, however the encoder sets its windows.
WINDOW_MARGIN, _FADE = 0.045, 0.004
# A still's sound is mono at this rate, which is far quicker to encode. Its window is longer.
_SPEECH_RATE, STILL_WINDOW = 16_000, 0.13
# Beyond this, a picture's stated rate is only the tick of its timestamps.
_FASTEST = 60
_BITS_PER_CHANNEL = 64_000
_AAC = {"aac_coder": "fast", "aac_pns": "0", "flags": "+bitexact"}
# With one quantiser and no B-frames, the encoder need not look ahead, which is half of its work.
# Without the last, equal runs on a processor with AVX-512 now and then give different bytes.
_PARAMETERS = "bframes=0:scenecut=0:weightp=0:cpu-independent=1"
_H264 = {"preset": "superfast", "qp": "27", "x264-params": _PARAMETERS}
# A source with fewer bits a pixel is flat or still, so a fine search for motion would gain little.
_PLAIN_BITS = 0.015
_PLAIN_H264 = _H264 | {"preset": "ultrafast", "x264-params": f"cabac=1:deblock=0,0:{_PARAMETERS}"}
# The encoder's own threads pay only for large pictures. Its output depends on their number.
_PIXELS_PER_THREAD, _MOST_THREADS = 230_400, 4
# How many frames and packets a thread hands over at once.
_FRAMES_AHEAD, _PACKETS_AHEAD = 16, 128
_Item = TypeVar("_Item")
# The index goes first, so that playing can start before all has loaded; no encoder's name.
_MP4 = {"movflags": "+faststart", "fflags": "+bitexact"}
_TICKS = 90_000
_TICK = Fraction(1, _TICKS)
_MOST_REORDERED = 16
# Containers round a frame's time to the millisecond.
_DRIFT = 0.001
# Anvil snaps times to frames, so even a still picture has the usual rate, for its first two hours.
_STILL_RATE, _STILL_FRAMES, _STILL_SECONDS = 25, 180_000, 2**32
_STILL_SIZE, _STILL_GROUP, GREY = (160, 96), 50, 128


def write_mp4(video: Path, name: str, sound: Sound | None, cuts: Cuts, dest: Path) -> None:
    """`sound` already has the `cuts`. `name` is what messages call the source."""
    is_copied = not cuts.splices and is_fit(video, name)
    with (
        open_video(video, name) as source,
        _create(dest) as output,
        # Last, so that its threads have ended before the files are closed.
        ThreadPoolExecutor(2) as pool,
    ):
        picture = picture_stream(source)
        assert picture is not None
        if is_copied:
            tracks = [copied(picture, output, name)]
        else:
            frames = _ahead(_decoded(picture, name), _FRAMES_AHEAD, pool)
            tracks = [_ahead(encoded(picture, frames, output, name, cuts), _PACKETS_AHEAD, pool)]
        if sound is not None and not cuts.splices:
            sound = silenced(sound, Cuts(cuts.gaps, WINDOW_MARGIN), name, _FADE)
        if sound is not None:
            tracks.append(_aac(sound, output))
        _mux(tracks, output)


def write_grey_mp4(seconds: float, sound: Sound | None, dest: Path) -> None:
    """A plain grey picture that lasts at least `seconds`."""
    with _create(dest) as output:
        tracks = [_grey(min(seconds, _STILL_SECONDS), output)]
        if sound is not None:
            tracks.append(_aac(resampled(sound, _SPEECH_RATE, 1), output, _SPEECH_RATE))
        _mux(tracks, output)


def _create(dest: Path) -> OutputContainer:
    return av.open(str(dest.absolute()), "w", "mp4", container_options=_MP4)


def _mux(tracks: list[Packets], output: OutputContainer) -> None:
    output.start_encoding()
    for packet in merge(*tracks, key=_decoding_time):
        output.mux(packet)


def _grey(seconds: float, output: OutputContainer) -> Packets:
    """One group of frames is encoded, and then repeated."""
    stream = output.add_stream("libx264", _STILL_RATE, _PLAIN_H264)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height = width, height = _STILL_SIZE
    stream.pix_fmt, stream.codec_context.thread_count = "yuv420p", 1
    planes = np.full((height * 3 // 2, width), GREY, np.uint8)
    ticks, tick = ceil(seconds * _STILL_RATE), Fraction(1, _STILL_RATE)
    step = ceil(ticks / _STILL_FRAMES)

    def packets() -> Packets:
        frames = (av.VideoFrame.from_ndarray(planes, "yuv420p") for _ in range(_STILL_GROUP))
        made = chain.from_iterable(map(stream.encode, chain(frames, [None])))
        group = [(bytes(each), each.is_keyframe) for each in stripped(made, stream, False)]
        for due, (content, is_keyframe) in zip(range(0, ticks, step), cycle(group)):
            packet: av.Packet[Any] = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, is_keyframe
            packet.pts, packet.dts, packet.duration = due, due, step
            yield packet

    return packets()


def _ahead(items: Iterator[_Item], batch: int, pool: ThreadPoolExecutor) -> Iterator[_Item]:
    """The same items, of which another thread makes the next batch meanwhile."""
    coming = pool.submit(list, islice(items, batch))
    while made := coming.result():
        coming = pool.submit(list, islice(items, batch))
        yield from made


def _aac(sound: Sound, output: OutputContainer, rate: int = _RATE) -> Packets:
    layout: Literal["mono", "stereo"] = "stereo" if sound.channels == 2 else "mono"
    stream = output.add_stream("aac", rate, dict(_AAC), layout=layout)
    stream.bit_rate = min(_BITS_PER_CHANNEL, 2 * rate) * stream.channels

    def packets() -> Packets:
        for frame in resampled_frames(sound, rate, layout, frame_size=rate):
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()


def _decoding_time(packet: "av.Packet[Any]") -> float:
    tick = packet.time_base or _TICK
    return (packet.dts or 0) * tick.numerator / tick.denominator


def is_fit(path: Path, name: str) -> bool:
    """Whether the picture is 8-bit 4:2:0 H.264 with sound timestamps and no need of notes."""
    with open_video(path, name) as container:
        stream = picture_stream(container)
        if stream is None or stream.codec_context is None:
            raise unreadable(name, "its picture is in an unknown encoding")
        codec = stream.codec_context
        if codec.name != "h264" or codec.pix_fmt not in ("yuv420p", "yuvj420p"):
            return False
        if container.format.name == "avi":  # It does not say when reordered frames are shown.
            return False
        latest = None
        with decoding(name):
            for packet in as_plain(stream, _dated(_demuxed(stream, name))):
                if packet.pts is None or packet.dts is None or packet.pts < packet.dts:
                    return False
                if latest is not None and packet.dts <= latest:
                    return False
                if needs_notes(packet, is_first=latest is None):
                    return False
                latest = packet.dts
        return latest is not None


def copied(source: av.VideoStream, output: OutputContainer, name: str) -> Packets:
    """Adds a stream to `output` at once, and returns its packets."""
    stream = output.add_stream_from_template(source)
    stream.metadata.clear()
    assert source.time_base
    shift = round(_origin(source) / source.time_base)

    def packets() -> Packets:
        for packet in _dated(_demuxed(source, name)):
            packet.pts, packet.dts = (packet.pts or 0) - shift, (packet.dts or 0) - shift
            yield packet

    with decoding(name):
        return _read(stripped(packets(), stream, has_header=True), name)


def encoded(
    source: av.VideoStream,
    frames: Iterator[av.VideoFrame],
    output: OutputContainer,
    name: str,
    cuts: Cuts,
) -> Packets:
    """As `copied`. The `frames` come out upright, with square pixels and even sides."""
    stated = source.guessed_rate or Fraction(25)
    rate = Fraction(stated.numerator, stated.denominator)
    if cuts.splices:
        rate = min(rate, Fraction(_FASTEST))
        frames = _spliced(frames, cuts, rate)
    first = next(frames, None)
    if first is None:
        raise unreadable(name, "it holds no picture")
    aspect = source.sample_aspect_ratio or 1
    width, height = (max(2, round(side / 2) * 2) for side in (first.width * aspect, first.height))
    turns = _turns(first)
    is_ready = not turns and first.format.name == "yuv420p" and first.color_range != ColorRange.JPEG
    graph = _filters(first, width, height, turns)
    is_plain = 0 < (source.bit_rate or 0) < _PLAIN_BITS * width * height * rate
    stream = output.add_stream("libx264", rate, _PLAIN_H264 if is_plain else _H264)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height = (height, width) if "transpose" in turns else (width, height)
    stream.pix_fmt = "yuv420p"
    stream.time_base = stream.codec_context.time_base = _TICK
    threads = min(max(width * height // _PIXELS_PER_THREAD, 1), _MOST_THREADS)
    stream.codec_context.thread_type, stream.codec_context.thread_count = "FRAME", threads

    def packets() -> Packets:
        for frame in chain([first], frames):
            if is_ready and (frame.width, frame.height) == (width, height):
                yield from stream.encode(frame)
            else:
                graph.vpush(frame)
                yield from stream.encode(graph.vpull())
        yield from stream.encode(None)

    return stripped(packets(), stream, has_header=False)


def _read(packets: Packets, name: str) -> Packets:
    with decoding(name):
        yield from packets


def _origin(stream: av.VideoStream) -> Fraction:
    assert isinstance(stream.container, av.container.InputContainer)
    return origin(stream.container)


def _demuxed(stream: av.VideoStream, name: str) -> Packets:
    assert isinstance(stream.container, av.container.InputContainer)
    with decoding(name):
        for packet in stream.container.demux(stream):
            if packet.is_corrupt:
                raise unreadable(name, "its picture is cut short or damaged")
            if packet.size:
                yield packet


def _dated(packets: Packets) -> Packets:
    """Matroska gives no decoding time to the few packets that come before the first is shown."""
    head = list(islice(packets, _MOST_REORDERED + 1))
    for index in reversed(range(len(head) - 1)):
        if head[index].dts is None and (following := head[index + 1].dts) is not None:
            head[index].dts = following - (head[index].duration or 1)
    return chain(head, packets)


def _decoded(stream: av.VideoStream, name: str) -> Iterator[av.VideoFrame]:
    """Frames with rising timestamps on the recording's clock."""
    zero, step = float(_origin(stream)), 1 / float(stream.guessed_rate or 25)
    tick = float(stream.time_base or _TICK)
    # An AVI has only the times of its packets, which are those of the frames in shown order.
    by_packet = stream.container.format.name == "avi"
    waiting: list[int | None] = []
    latest = -round(step * _TICKS)
    with decoding(name):
        for packet in chain(_demuxed(stream, name), [None]):
            if by_packet and packet is not None:
                waiting.append(packet.dts)
            for frame in stream.decode(packet):
                stamp = waiting.pop(0) if waiting else frame.pts
                time = latest / _TICKS + step if stamp is None else stamp * tick - zero
                if (due := round(time * _TICKS)) > latest:
                    frame.time_base = _TICK
                    frame.pts = latest = due
                    frame.pict_type = PictureType.NONE
                    yield frame


def _spliced(
    frames: Iterator[av.VideoFrame], cuts: Cuts, rate: Fraction
) -> Iterator[av.VideoFrame]:
    """At even steps of the judges' clock: the source's own steps would show how much was cut.

    Each silence begins with a key frame, so that the audit need decode nothing else.
    """
    step, silences = float(1 / rate), deque(cuts.silences)
    shown, since = next(frames, None), 0.0
    coming = next(frames, None)
    for number in count():
        time = number * rate.denominator / rate.numerator
        moment = cuts.pictured(time) + _DRIFT
        while coming is not None and (due := coming.time or 0) <= moment:
            shown, since, coming = coming, due, next(frames, None)
        if shown is None or (coming is None and moment >= since + step):
            return
        shown.pts, shown.pict_type = round(time * _TICKS), PictureType.NONE
        while silences and silences[0].start <= time:
            silences.popleft()
            shown.pict_type = PictureType.I
        yield shown


def _turns(frame: av.VideoFrame) -> list[str]:
    """The filters for its display matrix, which shows (x, y) at (ax + cy, bx + dy)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    is_transposed = abs(b) > abs(a)
    across, down = (c, b) if is_transposed else (a, d)
    wanted = {"transpose": is_transposed, "hflip": across < 0, "vflip": down < 0}
    return [name for name, is_wanted in wanted.items() if is_wanted]


def _filters(first: av.VideoFrame, width: int, height: int, turns: list[str]) -> Graph:
    graph = Graph()
    source = graph.add_buffer(
        width=first.width, height=first.height, format=first.format, time_base=_TICK
    )
    steps: list[tuple[str, str | None]] = [
        ("scale", f"{width}:{height}:flags=bicubic+bitexact+accurate_rnd:out_range=tv"),
        ("format", "yuv420p"),
        *((turn, None) for turn in turns),  # by default, transpose only swaps x and y
        ("sidedata", "mode=delete"),
        ("buffersink", None),
    ]
    graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
    return graph
