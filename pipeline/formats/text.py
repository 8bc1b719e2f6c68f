"""Text files, in UTF-8 or in UTF-16 with its mark. Any other encoding could only be guessed."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import TypeVar

import msgspec
import webencodings

from pipeline.errors import SiturefError, input_error

T = TypeVar("T")
MAX_BYTES = 128 * 2**20
_SAVE_AS_UTF8 = (
    'Save it as UTF-8: in Excel as "CSV UTF-8", in Praat after choosing UTF-8 under Settings > '
    "Text writing settings, and in ELAN or a text editor by choosing that encoding as you save."
)


def read_text(path: Path) -> str:
    """The file's text, with every line end as LF."""
    data = read_bytes(path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise input_error(path, "this is a workbook or an archive, not text", _SAVE_AS_UTF8)
    try:
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        before = _tidied(error.object[: error.start].decode(error.encoding), path)
        line = before.count("\n") + 1
        cause = f"the file is not saved as {error.encoding.upper()}, or it is damaged"
        raise input_error(path, cause, _SAVE_AS_UTF8, f"line {line}") from error
    return _tidied(text, path)


def read_stored_text(path: Path) -> str:
    """Also takes UTF-32, UTF-16 without its mark, and Windows-1252, as earlier releases did.

    Only for answers, keys and settings, which must keep opening. The last is a guess, so callers
    must hold the letters against something: an answer's options against its key, for one.
    """
    data = read_bytes(path)
    for encoding in (json.detect_encoding(data), "windows-1252"):
        with suppress(UnicodeDecodeError, SiturefError):
            return _tidied(data.decode(encoding), path)
    return read_text(path)  # To say what is wrong.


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
    check_file(path, MAX_BYTES)
    with _reading(path), path.open("rb", buffering=0) as file:
        return file.read()


def check_file(path: Path, most_bytes: int) -> None:
    with _reading(path):
        status = path.stat()
    if not S_ISREG(status.st_mode):
        raise input_error(path, "this is not a file", "Name a file.")
    if (size := status.st_size) > most_bytes:
        cause = f"the file has {size / 2**20:.1f} MB, over the limit of {most_bytes >> 20} MB"
        raise input_error(path, cause, "Split it by dialog.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"the file cannot be read ({error.strerror})"
        raise input_error(path, cause, "Check its name and permissions.") from error


def _tidied(text: str, path: Path) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "the file holds a zero byte, so it is not saved as UTF-8, or it is damaged"
        raise input_error(path, cause, _SAVE_AS_UTF8, f"line {line}")
    return text.lstrip("\ufeff").removesuffix("\x1a")
