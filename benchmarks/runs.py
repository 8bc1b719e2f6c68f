"""Runs on the sample corpus: the first, by one worker and by two, and one with nothing to do."""

import shutil
from pathlib import Path

from benchmarks.commands import luigi, python
from benchmarks.figures import Figure
from pipeline.resources import SAMPLE_CORPUS

COLD_REPEATS, IDLE_REPEATS = 3, 7
COMMAND = ("FullPipeline", "--corpus", str(SAMPLE_CORPUS))


def run(work: Path) -> list[Figure]:
    # In turns, so that other load falls on both alike.
    cold = [(_cold(work, workers=1), _cold(work, workers=2)) for _ in range(COLD_REPEATS)]
    one, two = map(min, zip(*cold, strict=True))
    idle, importing = [], []
    for _ in range(IDLE_REPEATS):
        idle.append(luigi(work, *COMMAND, expect="Everything was up to date").seconds)
        importing.append(python(work, "-c", "import luigi").seconds)
    label = "a run with nothing to do, on the sample"
    return [
        Figure("the first run on the sample", one, "a minute", 60, 1),
        Figure("the same with two workers", two, "one worker", one, 0.666),
        Figure(label, min(idle), "importing Luigi", min(importing), 3),
    ]


def _cold(work: Path, workers: int) -> float:
    for folder in ("out", "study"):
        shutil.rmtree(work / folder, ignore_errors=True)
    return luigi(work, *COMMAND, "--workers", str(workers), expect="Built").seconds
