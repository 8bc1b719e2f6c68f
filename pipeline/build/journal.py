"""What the commands at work on an output folder share: their turn, and a journal of their steps."""

import shutil
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.build.files import dump_atomically, load_or
from pipeline.build.records import Reason
from pipeline.seeding import stable_hash


@dataclass(frozen=True)
class Entry:
    step: str
    title: str
    seconds: float = 0.0
    reasons: tuple[Reason, ...] = ()
    error: str = ""


class Journal:
    """A file an entry, since workers write at the same time."""

    def __init__(self, state: Path) -> None:
        self.state = state
        self._folder = state / "journal"
        self._notices = state / "notices"

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, entry: Entry) -> None:
        dump_atomically(self._folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json", entry)

    def entries(self) -> list[Entry]:
        files = sorted(self._folder.glob("*.json"))
        return [load_or(file, Entry, Entry("", "")) for file in files]

    def announce(self, notice: str) -> None:
        """It waits to be shown, through any number of killed runs."""
        dump_atomically(self._notices / f"{stable_hash(notice)}.json", notice)

    def show_notices(self, show: Callable[[str], None]) -> None:
        """The longest comes last."""
        waiting = {file: load_or(file, str, "") for file in self._notices.glob("*.json")}
        for file, notice in sorted(waiting.items(), key=lambda entry: len(entry[1])):
            show(notice)
            file.unlink(missing_ok=True)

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


@dataclass(frozen=True)
class Lease:
    """All workers of a run have the same `id`, and no other run has. Hold `lock` until it ends."""

    id: str
    lock: FileLock


def take_lease(
    state: Path, team: str, on_wait: Callable[[], None], when_alone: Callable[[], None]
) -> Lease:
    """Wait until no other team is at work.

    The system frees a lock when its process dies, so a killed run blocks nobody.
    """
    folder = state / "runs"
    folder.mkdir(parents=True, exist_ok=True)
    has_waited = False
    while True:
        with FileLock(state / "runs.lock"):
            present = [file.name.split(".") for file in folder.glob("*.*.*") if _is_held(file)]
            if all(other == team for other, *_ in present):
                if not present:
                    when_alone()
                own = uuid.uuid4().hex[:12]
                lease = present[0][1] if present else own
                lock = FileLock(folder / f"{team}.{lease}.{own}", thread_local=False)
                lock.acquire()
                return Lease(lease, lock)
        if not has_waited:
            on_wait()
        has_waited = True
        time.sleep(0.2)


def _is_held(file: Path) -> bool:
    try:
        with FileLock(file, timeout=0):
            pass
    except Timeout:
        return True
    file.unlink(missing_ok=True)
    return False
