"""SHA-256 of files' content, without reading large media on every run."""

import hashlib
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from pipeline.build.files import dump_atomically, files_below, load_or
from pipeline.errors import legible

ABSENT = ""
# The step that reads such a file reports it, along with the other faults.
UNREADABLE = "unreadable"
# Smaller files are read on every run. Windows has no change time, so there more are.
LARGE = 2**26 if os.name == "nt" else 2**17
# From this size on, it pays to see whether another worker has read the file since we began.
WORTH_ASKING = 2**23
MOST_REMEMBERED = 20_000


def digest_of(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


class Digests:
    """A large file's digest is remembered by its inode, size, modification time and change time.

    No program can set the change time back, so an edit that restores the other three shows too.
    """

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._remembered = load_or(cache, dict[str, str], {})
        self._this_run: dict[str, str] = {}
        self._unsaved: dict[str, str] = {}

    def of(self, path: str | Path) -> str:
        """The digest of a file's content, of a folder's list of files, or `ABSENT`."""
        try:
            status = os.stat(path)  # noqa: PTH116 (thousands of Path objects would slow a run)
        except (OSError, ValueError):
            return ABSENT
        if stat.S_ISDIR(status.st_mode):
            return digest_of([*map(legible, files_below(Path(path)))])
        if not stat.S_ISREG(status.st_mode):
            return ABSENT
        identity = status.st_ino or path
        signature = f"{identity}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        known = self._this_run.get(signature) or self._remembered.get(signature)
        if not known and status.st_size >= WORTH_ASKING:
            known = load_or(self._cache, dict[str, str], {}).get(signature)
        if known:
            return known
        is_settled = _is_settled(status)
        try:
            digest = read_digest(path, status.st_size, is_settled)
        except FileNotFoundError:  # another worker has just removed it
            return ABSENT
        except PermissionError:
            return UNREADABLE
        if is_settled:
            self._this_run[signature] = digest
            if status.st_size >= LARGE:
                self._unsaved[signature] = digest
        return digest

    def save(self) -> None:
        """Other workers save too; an entry lost to a race only costs a second reading."""
        if self._unsaved:
            entries = load_or(self._cache, dict[str, str], {}) | self._unsaved
            with suppress(OSError):
                dump_atomically(self._cache, dict(list(entries.items())[-MOST_REMEMBERED:]))
            self._unsaved = {}


def read_digest(path: str | Path, size: int = LARGE, is_remembered: bool = False) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        if size < LARGE:
            return hashlib.sha256(file.read()).hexdigest()
        if is_remembered:  # or after a power cut, the digest could outlive the content
            with suppress(OSError):
                os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_settled(status: os.stat_result) -> bool:
    """Whether a further edit would get a later timestamp, given the file system's clock tick."""
    tick = 0.02 if status.st_ctime_ns % 10**9 else 2.0
    return time.time() - status.st_ctime > tick
