"""The units of an H.264 stream. Beside the picture, they can hold captions and any other text."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

import av
from av.bitstream import BitStreamFilterContext

Packets: TypeAlias = "Iterator[av.Packet[Any]]"
_RESTART = 5
# Slices, those of a frame that needs no earlier one (IDR), and the two sets of parameters.
_PICTURE = (1, _RESTART, 7, 8)
_NOTES = 6
_START_CODE = b"\0\0\1"


def stripped(packets: Packets, stream: av.VideoStream, has_header: bool) -> Packets:
    """Only the picture's units, for `stream`. An encoder's has no header until it has begun."""
    keep = f"filter_units=pass_types={'|'.join(map(str, _PICTURE))}"
    # The header comes out as plain units, of which an MP4 keeps only the parameters.
    streams = (stream, stream) if has_header else ("h264", None)
    return _filtered(BitStreamFilterContext(keep, *streams), packets, stream)


def other_units(stream: av.VideoStream, packets: Packets) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each unit that is no picture, the header's included."""
    header = stream.codec_context.extradata or b""
    plain = map(bytes, as_plain(stream, packets))
    for unit in _units(chain([header] if header.startswith(b"\0") else [], plain)):
        if (kind := _kind(unit)) not in _PICTURE:
            yield "H.264 SEI" if kind == _NOTES else f"H.264 unit {kind}", unit[1:]


def as_plain(stream: av.VideoStream, packets: Packets) -> Packets:
    """With a start code before each unit, and the header's units before each restart."""
    return _filtered(BitStreamFilterContext("h264_mp4toannexb", stream), packets, stream)


def needs_notes(plain: "av.Packet[Any]", is_first: bool) -> bool:
    """Whether only notes let a decoder begin here (an open GOP), or tell it which way is up."""
    if not (is_first or plain.is_keyframe):
        return False
    if _RESTART not in map(_kind, _units([bytes(plain)])):
        return True
    return is_first and _is_turned(plain)


def _is_turned(first: "av.Packet[Any]") -> bool:
    """A decoder of its own knows nothing of how the container turns the picture."""
    decoder = av.CodecContext.create("h264", "r")
    frames = (*decoder.decode(av.Packet(bytes(first))), *decoder.decode(None))
    return any(frame.side_data.get("DISPLAYMATRIX") for frame in frames)


def _filtered(change: BitStreamFilterContext, packets: Packets, stream: av.VideoStream) -> Packets:
    for packet in packets:
        time_base = packet.time_base
        for changed in change.filter(packet):
            changed.stream = stream
            changed.time_base = time_base
            yield changed


def _units(plain: Iterable[bytes]) -> Iterator[bytes]:
    return (unit for data in plain for unit in data.split(_START_CODE) if unit.strip(b"\0"))


def _kind(unit: bytes) -> int:
    return unit[0] & 31
