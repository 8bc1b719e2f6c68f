"""Text files in the encodings that editors and spreadsheets save."""

import codecs
import re
from pathlib import Path
from stat import S_ISREG
from typing import TypeVar

import msgspec

from pipeline.errors import input_error

T = TypeVar("T")
MAX_BYTES = 128 * 2**20
_SAVE_AS_UTF8 = "Save the file as plain text in UTF-8."
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Any bytes decode as Windows-1252. These patterns betray another script, or Mac Roman.
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{5}|[a-z][\x83\x87\x88\x8a\x8c\x8e\x9f]")


def read_text(path: Path) -> str:
    """The file's text, with every line end as LF."""
    text = decode(read_bytes(path), path)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")


def read_stored(path: Path, kind: type[T], newest: int, what: str, remedy: str) -> T:
    """A JSON file that situref wrote, with its version in `format`."""
    try:
        content = msgspec.json.decode(read_text(path), type=dict)
        if isinstance(version := content.get("format"), int) and version > newest:
            cause = f"the {what} has format {version}, and this situref reads up to {newest}"
            raise input_error(path, cause, "Upgrade situref.")
        return msgspec.convert(content, kind)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise input_error(path, f"this is no readable {what} ({error})", remedy) from error


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        size = status.st_size
        if not S_ISREG(status.st_mode):
            raise input_error(path, "this is not a file", "Name a file.")
        if size > MAX_BYTES:
            cause = f"the file has {size / 2**20:.0f} MB, over the limit of {MAX_BYTES >> 20} MB"
            raise input_error(path, cause, "Split it by dialog.")
        with path.open("rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        cause = f"the file cannot be read ({error.strerror})"
        raise input_error(path, cause, "Check its name and permissions.") from error


def decode(data: bytes, path: Path, declared: str = "") -> str:
    """Declarations are often wrong, so `declared` counts only for bytes that are not Unicode."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise input_error(path, "this is a workbook or an archive, not text", _SAVE_AS_UTF8)
    encoding = _unicode_encoding(data) or _legacy_encoding(data, path, declared)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"the file is damaged, or its encoding is not {encoding.upper()} throughout"
        raise input_error(path, cause, _SAVE_AS_UTF8, f"line {line}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "the file is damaged or not text: it holds a zero byte"
        raise input_error(path, cause, _SAVE_AS_UTF8, f"line {line}")
    return text.lstrip("\ufeff")


def encoding_name(data: bytes, path: Path) -> str:
    """As an editor would call it."""
    name = (_unicode_encoding(data) or _legacy_encoding(data, path, "")).upper()
    has_mark = data.startswith(tuple(mark for mark, _ in _MARKS))
    return name.replace("CP", "Windows-") + " with a byte order mark" * has_mark


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > min(len(data), 400) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if data.isascii():
        return "utf-8"
    # Mostly valid UTF-8 is damaged UTF-8: read as Windows-1252, every accent would be garbled.
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd") - data.count("\ufffd".encode())
    accented = len(text) - len(text.encode("ascii", "ignore"))
    return "utf-8" if accented >= 2 * invalid else None


def _legacy_encoding(data: bytes, path: Path, declared: str) -> str:
    try:
        if "<?xml".encode(declared) == b"<?xml" and not declared.lower().startswith("utf"):
            name = codecs.lookup(declared).name
            return "cp1252" if name in ("iso8859-1", "ascii") else name
    except (LookupError, UnicodeError):
        pass
    if found := _NOT_WESTERN.search(data):
        line = data.count(b"\n", 0, found.start()) + 1
        cause = "the encoding is neither Unicode nor Windows-1252"
        raise input_error(path, cause, _SAVE_AS_UTF8, f"line {line}")
    return "cp1252"
