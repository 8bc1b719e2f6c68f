"""Runs a user's class in a process of its own, a new one for each training.

There it has only what it is sent, remembers no other fold's answers, and cannot end the run.
`multiprocessing` would not do: it runs a user's script again in the child, with its `luigi.build`.
"""

import os
import pickle
import random
import signal
import subprocess
import sys
import traceback
import weakref
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pipeline.errors import SiturefError, input_error
from pipeline.systems.answers import checked
from pipeline.systems.lineup import Entrant, make_system
from pipeline.systems.protocol import Situations, System

_PROGRAM = (
    "import sys; sys.path[:], sys.argv[1:] = sys.argv[1:], []; "
    f"from {__name__} import serve; serve()"
)
_SECONDS_TO_END = 10


class IsolatedSystem(System):
    """Stands for the class here. Its process ends when this object is dropped."""

    def __init__(self, entrant: Entrant, seed: int) -> None:
        super().__init__(seed)
        self._entrant = entrant
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Or the order of a set of words would differ from run to run.
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
        self._end = weakref.finalize(self, _end, self._process)
        self._call("__init__", seed)

    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        self._call("fit", situations, frames)

    def predict(self, situations: Situations) -> pd.DataFrame:
        return pd.DataFrame(self._call("predict", situations))

    def describe(self) -> str:
        return str(self._call("describe"))

    def _call(self, method: str, *arguments: object) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump((self._entrant, method, arguments), process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._end()
            code = process.returncode
            how = f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
            cause = f"the process of the system {self._entrant.name} ended in {method} ({how})"
            remedy = "See whether it exits, crashes or runs out of memory, and run again."
            raise input_error(self._entrant.source, cause, remedy) from None
        if isinstance(reply, SiturefError):
            self._end()
            raise reply
        return reply


def _end(process: "subprocess.Popen[bytes]") -> None:
    """It ends when its input does, unless a thread of the user's keeps it."""
    try:
        process.communicate(timeout=_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def serve() -> None:
    """The child's side. The pipes are taken out of the class's way, and it prints to stderr."""
    requests, replies, nowhere = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        # A worker that the class forks would hold the pipes open, and so hide the class's death.
        os.register_at_fork(
            after_in_child=lambda: [os.dup2(nowhere, n) for n in (requests, replies)]
        )
    server = _Server()
    with (
        suppress(EOFError, OSError, pickle.UnpicklingError, KeyboardInterrupt),
        os.fdopen(requests, "rb") as incoming,
        os.fdopen(replies, "wb") as outgoing,
    ):
        while True:
            pickle.dump(server.reply(*pickle.load(incoming)), outgoing)
            outgoing.flush()


class _Server:
    def reply(self, entrant: Entrant, method: str, arguments: tuple[Any, ...]) -> object:
        """Plain values only, so that the run never has to import the user's code."""
        try:
            return self._result(entrant, method, arguments)
        except SiturefError as error:
            return SiturefError(*error.problems)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            module, where = entrant.source.partition(":")[0], ""
            for frame, line in traceback.walk_tb(error.__traceback__):
                where = f"line {line}" if frame.f_globals.get("__name__") == module else where
            cause = f"the system {entrant.name} failed with {type(error).__name__}: {error}"
            return input_error(entrant.source, cause.rstrip(": "), "Mend it, and run again.", where)

    def _result(self, entrant: Entrant, method: str, arguments: tuple[Any, ...]) -> object:
        if method == "__init__":
            (seed,) = arguments
            random.seed(seed)
            np.random.seed(seed % 2**32)
            self._system = make_system(entrant, seed)
        elif method == "fit":
            self._system.fit(*arguments)
        elif method == "predict":
            items = arguments[0].features.index.copy()
            return checked(self._system.predict(*arguments), items, entrant.source).to_dict("list")
        else:
            return f"{self._system.describe() or ''}"
        return None
