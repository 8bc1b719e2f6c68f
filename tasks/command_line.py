"""The `luigi` command, where one of our goals is its root task: defaults, logging and help.

They make a run behave the same without a luigi.cfg. Under anyone else's root task, and under
`luigi.build`, nothing here acts.
"""

import argparse
import gc
import logging
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType

import luigi
from luigi.configuration import get_config
from luigi.interface import core
from luigi.parameter import UnconsumedParameterWarning

from pipeline.configuration import luigi_files, unreadable
from pipeline.errors import input_error
from tasks.options import default_of

_DEFAULTS = {
    # Runs take turns by a lock on the output folder, which Luigi's lock on the command is not.
    "core": {"no_lock": "true", "workers": default_of("workers", "1")},
    "retcode": dict.fromkeys(("task_failed", "scheduling_error", "missing_data", "not_run"), "1"),
    # Each step checks its own fingerprint when it runs. Luigi's check would have every spawned
    # worker read the whole corpus again.
    "worker": {"check_unfulfilled_deps": "false", "wait_interval": "0.2", "wait_jitter": "0.1"},
}
_SCHEDULER_KEYS = ("scheduler_url", "scheduler_host", "scheduler_port")
_VALUES = {
    **dict.fromkeys(("corpus", "out", "study"), "DIR"),
    **dict.fromkeys(("seed", "judges", "max_items"), "N"),
    "zip": "",
    "own_system": "FILE",
    "language_model": "NAME",
}
_LUIGIS = {
    "--workers N": "how many processes work at once (default: 1)",
    "--scheduler-url URL": "share the work with other machines through luigid",
    "--log-level INFO": "show Luigi's own log",
    "--help-all": "list all of Luigi's options",
}
_CLOSING = """
Each task includes those above it, and rebuilds only what has changed.
Options may stand in luigi.cfg under [situref], as in `max_items = 200`.
Those that shaped the latest export are remembered, in study/design.toml."""

logger = logging.getLogger("luigi-interface")
_is_ours = False


def is_ours() -> bool:
    """Whether the `luigi` command was given one of our goals to run."""
    return _is_ours


def set_up(goals: Sequence[type[luigi.Task]]) -> None:
    """Runs on import, since Luigi reads [retcode] and answers --help before it makes any task."""
    global _is_ours
    # A worker that `python -m luigi` has spawned has only the command's name to go by.
    if "luigi.cmdline" not in sys.modules and not Path(sys.argv[0]).match("luigi/__main__.py"):
        return
    root, module = _root_and_module(goals[0])
    flags = [argument.partition("=")[0] for argument in sys.argv[1:]]
    _is_ours = root in (goal.__name__ for goal in goals)
    is_misspelt = module == __package__ and root not in _task_names(luigi.Task)
    if {"--help", "-h"} & set(flags) and (_is_ours or is_misspelt):
        print(_usage(goals))
        raise SystemExit(0)
    if is_misspelt and root:
        raise SystemExit(f"error: there is no task {root}. Give FullPipeline, or see --help.")
    if _is_ours:
        # Where the locale is not UTF-8, Luigi garbles a folder's name without complaint.
        if problems := unreadable(luigi_files()):
            raise SystemExit("\n".join(map(str, problems)))
        _set_defaults(flags)


def central_scheduler() -> str:
    """Its address, once it has answered; empty for a local run."""
    given = core()
    if given.local_scheduler:
        if any(argument.startswith("--sch") for argument in sys.argv[1:]):
            cause = "a central scheduler is asked for too"
            raise input_error("--local-scheduler", cause, "Give only one of the two.")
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


def _root_and_module(goal: type[luigi.Task]) -> tuple[str, str]:
    """Any flag but a known switch is taken to have a value, which is then not the root task."""
    switches = {
        f"--{name.replace('_', '-')}"
        for name, parameter in (*core.get_params(), *goal.get_params())
        if isinstance(parameter, luigi.BoolParameter)
    }
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("root", nargs="?", default="")
    given = {a.partition("=")[0] for a in sys.argv[1:] if a.startswith("--") and a[2:3].isalpha()}
    for flag in {*given, "--module"} - switches:
        parser.add_argument(flag, nargs="?", dest=flag)
    found, _ = parser.parse_known_args([a for a in sys.argv[1:] if a not in switches])
    return found.root, getattr(found, "--module")


def _task_names(base: type[luigi.Task]) -> Iterator[str]:
    for kind in base.__subclasses__():
        yield kind.get_task_family()
        yield from _task_names(kind)


def _set_defaults(flags: Sequence[str]) -> None:
    config = get_config()
    if "--parallel-scheduling" in flags:
        raise SystemExit("error: --parallel-scheduling: it is not supported. Use --workers.")
    config.set("core", "parallel_scheduling", "false")
    # The sections of luigi.cfg are checked when the run begins.
    warnings.simplefilter("ignore", UnconsumedParameterWarning)
    is_asked = any(flag.startswith("--sch") for flag in flags)
    is_configured = any(
        config.has_option("core", spelling)
        for key in _SCHEDULER_KEYS
        for spelling in (key, key.replace("_", "-"), f"default-{key.replace('_', '-')}")
    )
    defaults = {section: dict(values) for section, values in _DEFAULTS.items()}
    if is_asked or is_configured:
        config.set("core", "local_scheduler", "false")
        defaults["worker"]["keep_alive"] = "true"
    else:
        defaults["core"]["local_scheduler"] = "true"
    wants_log = "--log-level" in flags or "--logging-conf-file" in flags
    if not wants_log and not config.has_option("core", "logging_conf_file"):
        defaults["core"]["no_configure_logging"] = "true"
        logger.propagate = False
        logger.addHandler(_UncaughtErrors(logging.ERROR))
    for section, values in defaults.items():
        for key, value in values.items():
            if not config.has_option(section, key):
                config.set(section, key, value)
    # Steps make millions of small objects and hardly any cycles.
    gc.set_threshold(100_000)
    sys.excepthook = _quiet_interrupt


def _usage(goals: Sequence[type[luigi.Task]]) -> str:
    """Luigi's own lists each option twice, and leaves out --workers."""

    def listed(entries: dict[str, str]) -> Iterator[str]:
        for name, text in entries.items():
            indents = f"  {name:22}", " " * 24
            yield textwrap.TextWrapper(99, *indents, break_on_hyphens=False).fill(text)

    options = {
        f"--{name.replace('_', '-')} {_VALUES.get(name, 'A,B')}": parameter.description
        for name, parameter in goals[0].get_params()
    }
    tasks = {goal.__name__: goal.__doc__ or "" for goal in goals}
    lines = ["usage: luigi --module tasks TASK [OPTION ...]", "", "tasks:", *listed(tasks)]
    return "\n".join([*lines, "", "options:", *listed(options | _LUIGIS), _CLOSING])


class _LogFile(logging.FileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)


class _UncaughtErrors(logging.Handler):
    """Luigi only logs what stops it, such as `--workers two` or a scheduler that has gone."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.getMessage().startswith("Uncaught exception"):
            cause = f"Luigi stopped: {record.exc_info[1]}"
            print(f"error: {cause}. Check its options (--help-all).", file=sys.stderr)


def _quiet_interrupt(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("Interrupted. The next run goes on from here.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
