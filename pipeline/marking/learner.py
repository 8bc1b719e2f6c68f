"""Learns in a process of its own, so that the page never waits for it."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from threading import Lock, Thread

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import Settings
from pipeline.marking.proposer import Proposer


def _give_way() -> None:
    """Ctrl+C reaches both processes, and is for the page's to answer. This one ends with it."""

    def end_with_page() -> None:
        if page := multiprocessing.parent_process():
            page.join()
            os._exit(1)

    Thread(target=end_with_page, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(19)


class Learner:
    """`proposer` is the latest. `on_learned` is called for a new one, in another thread."""

    def __init__(
        self,
        marked: Sequence[Dialog],
        settings: Settings,
        encoder: str,
        on_learned: Callable[[], None],
    ) -> None:
        self._options, self._on_learned = (settings, encoder), on_learned
        self._pool = multiprocessing.get_context("spawn").Pool(1, _give_way)
        self._lock = Lock()
        self._waiting: Sequence[Dialog] | None = None
        self.is_learning, self.trouble = False, ""
        self.proposer = self._pool.apply(Proposer, (marked, *self._options))

    def learn(self, marked: Sequence[Dialog]) -> None:
        """Of several wishes that come while it is busy, the last is met."""
        with self._lock:
            self._waiting = marked
            if not self.is_learning:
                self._start()

    def close(self) -> None:
        self._pool.terminate()

    def _start(self) -> None:
        marked, self._waiting = self._waiting, None
        self.is_learning = marked is not None
        if marked is not None:
            self._pool.apply_async(Proposer, (marked, *self._options), {}, self._done, self._done)

    def _done(self, result: Proposer | BaseException) -> None:
        try:
            if isinstance(result, BaseException):
                raise result
            self.proposer, self.trouble = result, ""
            self._on_learned()
        except Exception as error:  # It would end the pool's thread, and marking can go on.
            self.trouble = f"Learning failed, so the proposals are as before ({error})."
        with self._lock:
            self._start()
