"""Runs the `luigi` command in forks of one interpreter that has imported the libraries already.

Importing takes several times as long as a small run. A fork is still a process of its own, with its
own exit code, and can be killed.
"""

import atexit
import errno
import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from tests.tasks.running import environment


class WarmLuigi:
    def __init__(self):
        self._server = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parent,  # no luigi.cfg lies here
            env=environment(OPENBLAS_NUM_THREADS="1"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, folder, *args, task="FullPipeline", module="tasks", **faults):
        """Like `run_luigi`. `faults` are the arguments of `_inject`."""
        argv = ["luigi", "--module", module, task, *map(str, args)]
        with tempfile.TemporaryDirectory() as logs:
            print(
                json.dumps([str(folder), argv, logs, faults]), file=self._server.stdin, flush=True
            )
            code = int(self._server.stdout.readline())
            said = (Path(logs, name).read_text("utf-8") for name in ("1", "2"))
            return subprocess.CompletedProcess(argv, code, *said)

    def close(self):
        self._server.communicate()


def _inject(kill_at=None, kill_on=None, full_at=None, largest_file=None, no_links=None, trace=None):
    """Changes to the disk are counted from 0: opening to write, renaming, linking and removing.

    A process dies just before change `kill_at`, or before it changes a path that holds `kill_on`.
    From change `full_at` on, no file can be opened for writing. `trace` gets a line for each
    change, and one for each file opened for reading.
    """
    import resource

    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    log = os.open(trace or os.devnull, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    count = 0

    def hook(event, args):
        nonlocal count
        if event not in ("open", "os.rename", "os.link", "os.remove", "os.rmdir"):
            return
        path = str(args[1] if event in ("os.rename", "os.link") else args[0])
        if "__pycache__" in path or path == os.devnull or isinstance(args[0], int):
            return
        if event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR):
            os.write(log, f"read {path}\n".encode())
            return
        os.write(log, f"{event.removeprefix('os.')} {path}\n".encode())
        count += 1
        if count - 1 == kill_at or (kill_on and kill_on in path):
            os.kill(os.getpid(), signal.SIGKILL)
        if no_links and event == "os.link":
            raise OSError(errno.EPERM, os.strerror(errno.EPERM), path)
        if full_at is not None and count > full_at and event == "open":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    sys.addaudithook(hook)


def _run(folder, argv, logs, faults):
    import luigi.cmdline
    from luigi.configuration import get_config

    os.chdir(folder)
    for number in (1, 2):
        os.dup2(os.open(Path(logs, str(number)), os.O_WRONLY | os.O_CREAT), number)
    get_config().reload()
    multiprocessing.set_start_method("fork", force=True)
    sys.argv = argv
    if argv[2] != "tasks":
        sys.path.append(folder)
    signal.alarm(300)
    if faults:
        _inject(**faults)
    try:
        luigi.cmdline.luigi_run(argv[1:])
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
            return 1
        return stop.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    return 1


def _serve():
    import pipeline
    from pipeline.build.code import LAYERS, code_digest, versions

    libraries = [
        "luigi.cmdline",
        "av",
        "soundfile",
        "pocketsphinx",
        "scipy.stats",
        "matplotlib.backends.backend_svg",
        "matplotlib.backends.backend_pdf",
        "fontTools.subset",
    ]
    libraries += [f"sklearn.{name}" for name in ("ensemble", "tree")]
    in_steps = list(LAYERS)[: list(LAYERS).index("questions") + 1]
    found = pkgutil.walk_packages(pipeline.__path__, "pipeline.")
    for name in [*libraries, *(m.name for m in found if m.name.split(".")[1] in in_steps)]:
        if name != "pipeline.systems.language_model":  # it needs an optional extra
            importlib.import_module(name)
    versions(), code_digest("questions")
    gc.freeze()  # or each fork's collector would touch, and so copy, it all
    for line in sys.stdin:
        if not (child := os.fork()):
            code = 1
            try:
                code = _run(*json.loads(line))
                atexit._run_exitfuncs()
                sys.stdout.flush()
            except BaseException:
                traceback.print_exc()
            os._exit(code)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
