"""What the steps of the current run did. A file an entry, since workers write at the same time."""

import shutil
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from pipeline.build.files import dump_atomically, load_or
from pipeline.build.records import Reason
from pipeline.seeding import stable_hash


@dataclass(frozen=True)
class Entry:
    step: str
    title: str
    seconds: float = 0.0
    reasons: tuple[Reason, ...] = ()
    notice: str = ""
    error: str = ""


class Journal:
    def __init__(self, state: Path) -> None:
        self.state = state
        self._folder = state / "journal"

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, entry: Entry) -> None:
        dump_atomically(self._folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json", entry)

    def entries(self) -> list[Entry]:
        files = sorted(self._folder.glob("*.json"))
        return [load_or(file, Entry, Entry("", "")) for file in files]

    def mark(self, attempt: str, step: str) -> None:
        """Note that a step has run."""
        (self._folder / attempt).mkdir(parents=True, exist_ok=True)
        (self._folder / attempt / step).touch()

    def is_marked(self, attempt: str, step: str) -> bool:
        return (self._folder / attempt / step).exists()

    def is_due(self, topic: str, seconds: float) -> bool:
        """True at most once in so many seconds, across all workers."""
        marker = self._folder / f"{stable_hash(topic)}.shown"
        if marker.exists() and time.time() - marker.stat().st_mtime < seconds:
            return False
        self._folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
        return True
