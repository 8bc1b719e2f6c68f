"""Runs a command in a process of its own, and measures it."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.figures import Skipped
from pipeline.build.journal import Journal
from pipeline.build.records import STATE

ROOT = Path(__file__).parent.parent
# A process inherits its parent's peak memory, so a small one stands between us and the command.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    printed: str


def python(folder: Path, *args: str) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-P", *args]
    # An installed program has its bytecode, so compiling it must not be measured.
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    printed, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, figures.split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, printed)


@cache
def _warm_up() -> None:
    with tempfile.TemporaryDirectory() as folder:
        corpus = ("--corpus", str(ROOT / "data" / "german"))
        python(Path(folder), "-m", "luigi", "--module", "tasks", "FullPipeline", *corpus)


def luigi(folder: Path, task: str, *args: str, expect: str) -> Cost:
    """`expect` is text that the run prints if it did the work that is meant to be measured."""
    _warm_up()
    cost = python(folder, "-m", "luigi", "--module", "tasks", task, *args)
    if expect not in cost.printed:
        raise RuntimeError(f"the run did not say {expect!r}:\n{cost.printed}")
    return cost


def seconds_in_steps(folder: Path, *kinds: str) -> float:
    """In the last run, and in all steps unless `kinds` names some."""
    entries = Journal(folder / "out" / STATE).entries()
    return sum(each.seconds for each in entries if each.step.startswith(kinds or ""))


def import_corpus(name: str, folder: Path) -> Path:
    """Into `folder/corpus`."""
    source = Path(os.environ.get("SITUREF_DATA", ROOT.parent / "shared" / "data"), name)
    if not source.is_dir():
        raise Skipped(f"set SITUREF_DATA to a folder that holds {name}/")
    folder.mkdir(parents=True, exist_ok=True)
    python(folder, "-m", "pipeline.cli", "import", name, str(source.resolve()), "corpus")
    return folder / "corpus"
