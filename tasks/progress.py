"""Signs of life while steps run, and what becomes of their errors."""

import itertools
import logging
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from pipeline.build.journal import Entry, Journal
from pipeline.build.records import STATE
from pipeline.errors import SiturefError
from tasks.command_line import is_ours, logger

QUIET_SECONDS = 10
_said: set[str] = set()


def say(text: str) -> None:
    """Progress and errors. In someone else's run, they go by its logging."""
    if is_ours():
        _write(text, sys.stderr)
    else:
        logger.info(text)


def show(text: str) -> None:
    """Results."""
    _write(text, sys.stdout)


def _write(text: str, stream: TextIO | None) -> None:
    """Neither a narrow encoding nor a reader that has gone may stop a run."""
    if stream is None:
        return
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        stream.write(f"{text}\n".encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # What is left in the buffer would fail again at exit.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def showing_progress(journal: Journal, title: str) -> Iterator[None]:
    """A line when a kind of step starts, and another every so often while it goes on."""
    if journal.is_due(title, QUIET_SECONDS):
        done = sum(entry.title == title and bool(entry.reasons) for entry in journal.entries())
        say(f"{title} ({done} done)" if done else title)
    finished, library, relay = threading.Event(), logging.getLogger("pipeline"), _Relay()
    level = library.level
    if is_ours():
        library.addHandler(relay)
        library.setLevel(logging.INFO)

    def keep_talking() -> None:
        for seconds in itertools.count(2 * QUIET_SECONDS, 2 * QUIET_SECONDS):
            if finished.wait(2 * QUIET_SECONDS):
                return
            if not relay.has_spoken:
                say(f"{title} ({seconds} s so far)")

    threading.Thread(target=keep_talking, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        library.removeHandler(relay)
        library.setLevel(level)


class _Relay(logging.Handler):
    """Passes on what the library says of its own progress."""

    has_spoken = False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_spoken = True
        say(record.getMessage())


def described(exception: BaseException, state: Path) -> str:
    """The message for a user. A fault of our own leaves its traceback in the folder `state`."""
    if isinstance(exception, SiturefError):
        return str(exception)
    if isinstance(exception, ChildProcessError):
        return f"error: {exception}. It was killed, or ran out of memory; run again."
    if isinstance(exception, OSError):
        # A file in the staging folder is gone by now, and a full disk would name dozens.
        is_ours = STATE in Path(str(exception.filename)).parts
        cause = f"{state.parent}: {exception.strerror}" if is_ours else exception
        return f"error: {cause}. Check the disk's space and permissions, and run again."
    log = state / "luigi.log"
    with suppress(OSError), log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        traceback.print_exception(exception, file=file)
    return f"error: situref itself failed ({exception!r}). Please report it, with {log}."


def report_failure(journal: Journal, entry: Entry) -> None:
    """Errors are shown together when the run ends, or at once if they cannot be stored."""
    try:
        journal.add(entry)
    except OSError:
        if entry.error not in _said:
            say(entry.error)
        _said.add(entry.error)
