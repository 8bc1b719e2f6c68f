"""Files that hold more than their header covers, of which decoders drop the rest without a word.

Files that were joined end to end are refused: decoders differ on the time that a seam takes, and
which of them the aligner used cannot be known.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import SiturefError, input_error
from pipeline.media.sound import unreadable

_OGG = re.compile(rb"OggS\0\x02\0{8}")
_LATER_OGG_PAGE = re.compile(rb"OggS\0[\0\x01\x04\x05]")
# How the formats begin whose timestamps need not show a seam.
_OPENINGS = (
    _OGG,
    *(
        re.compile(pattern, re.DOTALL)
        for pattern in (
            rb"RIFF....(WAVE|AVI )",
            rb"RF64....WAVE",
            rb"FORM....AIF[FC]",
            rb"NIST_1A\n",
            rb"FLV\x01.\0\0\0\x09\0{4}",
            rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9",  # WMA and WMV
            rb"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02\x01\x01\x02",  # MXF
        )
    ),
)
_OPENING_BYTES, _SEARCHED_BYTES = 16, 2**16
_CHUNK_NAME = re.compile(r"(?!RIFF|RF64|FORM)[ -~]{4}")
_NO_PADDING = re.compile(rb"[^\0]")
# Programs leave small tags behind the last chunk.
_STRAY_BYTES = 1024


def check_header(path: Path, name: str) -> None:
    """Raises for what the bytes show. What only timestamps show is found when they are read."""
    covered = _covered(path, name)
    with path.open("rb") as file:
        head = file.read(_SEARCHED_BYTES)
        if opening := next((each for each in _OPENINGS if each.match(head)), None):
            # An Ogg file begins with a first page for each of its tracks.
            start = _find(file, _LATER_OGG_PAGE, 0) if opening is _OGG else covered
            if seam := _find(file, opening, start or 1):
                raise overfull(name, f"another file's header follows at byte {seam:,}")
        elif head[4:8] == b"ftyp" and list(_boxes(file)).count(b"moov") > 1:
            raise overfull(name, "another file's header follows")
        file.seek(covered)
        if covered and file.read(3) != b"ID3" and _find(file, _NO_PADDING, covered + _STRAY_BYTES):
            raise overfull(name, f"it covers {covered:,} of {path.stat().st_size:,} bytes")
    if head.startswith(b"NIST_1A") and b",embedded-" in head[:1024]:
        cause = "this recording cannot be read: its SPHERE header says that it is compressed"
        raise input_error(name, cause, "Convert it to WAV with sph2pipe.")


def overfull(name: str, found: str) -> SiturefError:
    return input_error(
        name,
        f"this recording was joined end to end or never finished, so its header is wrong: {found}",
        "Export it again from an audio or video editor, and check the word times against that.",
    )


def riff_chunks(path: Path) -> Iterator[tuple[str, int, int]]:
    """The kind of each chunk, and the offset and size of its content, in a WAV or an AIFF."""
    with path.open("rb") as file:
        head = file.read(12)
        if head[:4] + head[8:] not in (b"RIFFWAVE", b"RF64WAVE", b"FORMAIFF", b"FORMAIFC"):
            return
        long_size = None
        while len(header := file.read(8)) == 8:
            kind, size = struct.unpack(">4sI" if head[:4] == b"FORM" else "<4sI", header)
            offset = file.tell()
            if kind == b"ds64":
                long_size = min(int.from_bytes(file.read(16)[8:], "little"), path.stat().st_size)
            elif kind == b"data" and long_size is not None:
                size = long_size
            yield kind.decode("latin-1"), offset, size
            file.seek(offset + size)
            if size % 2 and file.read(1).isalpha():  # some writers omit the byte of padding
                file.seek(offset + size)


def _covered(path: Path, name: str) -> int:
    """Where the chunks of a WAV or an AIFF end; 0 if its sound runs to the end of the file."""
    length, end, has_sound = path.stat().st_size, 0, False
    for kind, offset, size in riff_chunks(path):
        if not _CHUNK_NAME.fullmatch(kind) or offset + size > length:
            break
        # An AIFF's sound begins with eight bytes that are none.
        has_sound |= (kind == "data" and size > 0) or (kind == "SSND" and size > 8)
        end = offset + size
    if end and end == length and not has_sound:  # or its tags would be taken for sound
        raise unreadable(name, "by its header, it holds no sound")
    return end if has_sound else 0


def _boxes(file: BinaryIO) -> Iterator[bytes]:
    """The kinds of an MP4's outermost parts."""
    length, at = file.seek(0, 2), 0
    while at + 16 <= length:
        file.seek(at)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
        yield kind
        at += (long_size if size == 1 else size) or length


def _find(file: BinaryIO, pattern: re.Pattern[bytes], start: int) -> int:
    """The first offset from `start` on, or 0."""
    file.seek(start)
    while block := file.read(_SEARCHED_BYTES + _OPENING_BYTES):
        if found := pattern.search(block):
            return start + found.start()
        start = file.seek(start + _SEARCHED_BYTES)
    return 0
