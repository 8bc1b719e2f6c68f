"""Our defaults for the `luigi` command, where one of our goals is its root task.

They make a run behave the same without a luigi.cfg. Under anyone else's root task, and under
`luigi.build`, nothing here acts.
"""

import gc
import logging
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Container
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from types import TracebackType

from luigi.cmdline_parser import CmdlineParser
from luigi.configuration import get_config
from luigi.interface import core
from luigi.parameter import UnconsumedParameterWarning
from luigi.retcodes import retcode
from luigi.task_register import TaskClassException

from pipeline.errors import SiturefError, input_error
from tasks.options import check_configuration, configured

# In the environment, which a spawned worker inherits.
_IS_OURS = "SITUREF_IS_ROOT_TASK"

logger = logging.getLogger("luigi-interface")


def is_ours() -> bool:
    """Whether the `luigi` command was given one of our goals to run."""
    return _IS_OURS in os.environ


def on_import() -> None:
    """For what happens before Luigi makes a task: --help, a misspelt task, a spawned worker."""
    if is_ours():
        _prepare_process()
    elif ("--module", __package__) in pairwise(sys.argv):
        sys.excepthook = _without_traceback
        if sys.argv[3:] == ["--help"]:  # Luigi lists only the options of a task that is named
            CmdlineParser(["FullPipeline", "--help"])


def set_up(goals: Container[str]) -> None:
    """Luigi has parsed the command when it makes the root task, and has yet to act on it."""
    command = CmdlineParser.get_instance()
    is_command = command and "luigi.cmdline" in sys.modules
    if is_command and command.known_args.root_task in goals and not is_ours():
        os.environ[_IS_OURS] = "1"
        _prepare_process()
        try:
            check_configuration()
            _set_defaults(command.known_args)
        except SiturefError as error:
            raise SystemExit(str(error)) from None


def central_scheduler() -> str:
    """Its address, once it has answered; empty for a local run."""
    given = core()
    if given.local_scheduler:
        return ""
    url = str(given.scheduler_url or f"http://{given.scheduler_host}:{given.scheduler_port}/")
    if url.startswith(("http:", "https:")):
        from urllib.request import urlopen

        try:
            urlopen(f"{url.rstrip('/')}/api/is_pause_enabled", timeout=10).close()
        except (OSError, ValueError) as error:
            remedy = "Start luigid there, or name no scheduler to run on this machine alone."
            raise input_error(url, f"no scheduler answers ({error})", remedy) from error
    return url


def log_to(file: Path) -> None:
    """Keep Luigi's warnings and the tracebacks of failures, out of the user's way."""
    handler = _LogFile(file, encoding="utf-8", errors="backslashreplace", delay=True)
    handler.setLevel(logging.WARNING)
    logging.raiseExceptions = False  # a full disk is reported once, and not for each log line
    logger.addHandler(handler)


def _prepare_process() -> None:
    logger.addHandler(_UncaughtErrors(logging.ERROR))
    sys.excepthook = _without_traceback
    warnings.simplefilter("ignore", UnconsumedParameterWarning)  # we check our sections ourselves
    gc.set_threshold(100_000)  # steps make millions of small objects and hardly any cycles


def _set_defaults(flags: Namespace) -> None:
    config = get_config()

    def default(section: str, **values: str) -> None:
        for key, value in values.items():
            if not config.has_option(section, key):
                config.set(section, key, value)

    keys = ("scheduler_url", "scheduler_host", "scheduler_port")
    is_asked = any(getattr(flags, f"core_{key}") for key in keys)
    if is_asked and flags.core_local_scheduler:
        cause = "a central scheduler is asked for too"
        raise input_error("--local-scheduler", cause, "Give only one of the two.")
    if is_asked or any(config.has_option("core", n) for k in keys for n in (k, f"default_{k}")):
        config.set("core", "local_scheduler", "false")
        default("worker", keep_alive="true")
    if flags.core_parallel_scheduling:
        raise input_error("--parallel-scheduling", "it is not supported", "Use --workers.")
    config.set("core", "parallel_scheduling", "false")
    # Runs take turns by a lock on the output folder, which Luigi's lock on the command is not.
    default("core", local_scheduler="true", no_lock="true", workers=configured("workers") or "1")
    # Each step checks its own fingerprint when it runs. Luigi's check would have every spawned
    # worker read the whole corpus again.
    default("worker", check_unfulfilled_deps="false", wait_interval="0.2", wait_jitter="0.1")
    # Luigi has read its exit codes by now, into the one instance that it hands out.
    for outcome in ("task_failed", "scheduling_error", "missing_data", "not_run"):
        if not (getattr(flags, f"retcode_{outcome}") or config.has_option("retcode", outcome)):
            setattr(retcode(), outcome, 1)
    try:
        wants_log = core().logging_conf_file or flags.core_log_level
    except ValueError as error:
        cause = f"{str(error).rpartition(': ')[2]} ({error.__cause__})"
        raise input_error("Luigi's options", cause, "See --help-all.") from error
    if not wants_log:
        default("core", no_configure_logging="true")
        logger.propagate = False


class _LogFile(logging.FileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)


class _UncaughtErrors(logging.Handler):
    """Luigi only logs what stops it, such as a scheduler that has gone."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.getMessage().startswith("Uncaught exception"):
            cause = f"Luigi stopped: {record.exc_info[1]}"
            print(f"error: {cause}. Check its options (--help-all).", file=sys.stderr)


def _without_traceback(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("Interrupted. The next run goes on from here.", file=sys.stderr)
    elif issubclass(kind, TaskClassException):
        print(f"error: {error}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
