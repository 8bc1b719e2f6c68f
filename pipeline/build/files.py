"""Naming, writing and placing files, in ways that any system takes."""

import errno
import io
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from pipeline.seeding import stable_hash

T = TypeVar("T")
_UNSAFE = re.compile(r"[^\w .-]|^[ .-]|[ .]$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_LONGEST_BYTES = 120


def load(path: Path, kind: type[T]) -> T:
    return msgspec.json.decode(path.read_bytes(), type=kind)


def load_or(path: Path, kind: type[T], default: T) -> T:
    """For bookkeeping, which may be absent or damaged without harm."""
    try:
        return load(path, kind)
    except (OSError, msgspec.MsgspecError, UnicodeError):
        return default


def dump(path: Path, value: object, indent: int = 0) -> None:
    data = msgspec.json.encode(value)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((msgspec.json.format(data, indent=indent) if indent else data) + b"\n")


def dump_atomically(path: Path, value: object) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        dump(draft, value)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def synced_draft(folder: Path, content: bytes | BinaryIO) -> Iterator[Path]:
    """A hidden file in `folder` that is safely on disk. Move it into place, or it is discarded."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as hidden:
        draft = Path(hidden, "draft")
        with draft.open("wb") as file:
            shutil.copyfileobj(io.BytesIO(content) if isinstance(content, bytes) else content, file)
            file.flush()
            os.fsync(file.fileno())
        yield draft


def move(source: Path, target: Path) -> None:
    """Replace `target` all at once, also on another file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        if source.is_symlink():
            shutil.move(source, target)
            return
        with source.open("rb") as content, synced_draft(target.parent, content) as draft:
            draft.replace(target)
        source.unlink()


def unused(path: Path) -> Path:
    """`path`, or one like it that nothing has taken."""
    while os.path.lexists(path):
        path = path.with_name(f"_{path.name}")
    return path


def files_below(folder: Path) -> list[str]:
    """Every file below `folder`, as a sorted POSIX path relative to it."""
    found = []
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder).as_posix()
        found += [name if prefix == "." else f"{prefix}/{name}" for name in names]
    return sorted(found)


def safe_name(name: str) -> str:
    """`name` if any system takes it as one file's name; else a likeness that no other name gets."""
    cleaned = _UNSAFE.sub("_", name)
    fits = 0 < len(cleaned.encode()) <= _LONGEST_BYTES
    if cleaned == name and fits and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    stem = cleaned.replace(".", "_").encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return f"{stem}_{stable_hash(name) % 16**8:08x}"


def link(source: Path, target: Path) -> None:
    """A hard link, or a copy on file systems that have none."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
