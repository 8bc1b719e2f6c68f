"""Runs the `luigi` command as a user does, and compares what it wrote."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# -P keeps the working folder off sys.path, as the `luigi` script does.
LUIGI = (sys.executable, "-P", "-m", "luigi", "--module", "tasks")


def environment(**more):
    """This checkout's code, and no configuration but the working folder's."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LUIGI_")}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # or each run would compile the libraries again
    return kept | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"} | more


def run_luigi(folder, *args, task="FullPipeline", env=None):
    """Run in `folder`, against which the default --corpus, --out and --study are resolved."""
    return subprocess.run(
        [*LUIGI, task, *map(str, args)],
        cwd=folder,
        env=environment(**env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=900,
        check=False,
    )


def run(folder, *args, task="FullPipeline"):
    """Successfully. Returns what was printed."""
    done = run_luigi(folder, *args, task=task)
    assert done.returncode == 0, done.stderr
    return done.stdout


def snapshot(out):
    """The SHA-256 of every file below `out` by its relative path, leaving out the bookkeeping."""
    found = {path.relative_to(out).as_posix(): path for path in sorted(Path(out).rglob("*"))}
    return {
        name: hashlib.sha256(path.read_bytes()).hexdigest()
        for name, path in found.items()
        if path.is_file() and not name.startswith(".state/")
    }
