"""Runs on one output folder take turns, except the workers of one team."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout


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
