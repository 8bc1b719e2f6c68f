"""Runs on the sample: the first, by protocol and by workers, and one with nothing to do."""

import shutil
from pathlib import Path
from statistics import mean

from benchmarks.commands import luigi, python
from benchmarks.figures import Figure
from pipeline.resources import SAMPLE_CORPUS

COLD_REPEATS, IDLE_REPEATS = 3, 7
COMMAND = ("FullPipeline", "--corpus", str(SAMPLE_CORPUS), "--protocol")


def run(work: Path) -> list[Figure]:
    # In turns, so that other load falls on both alike.
    kinds = (("paper", 1), ("paper", 2), ("strict", 2), ("strict", 1))
    cold = [[_cold(work, *kind) for kind in kinds] for _ in range(COLD_REPEATS)]
    # The mean: a shared machine's speed drifts, and one lucky run would decide a ratio of bests.
    paper, paper_two, strict_two, strict = map(mean, zip(*cold, strict=True))
    idle, importing = [], []
    for _ in range(IDLE_REPEATS):
        idle.append(luigi(work, *COMMAND, "strict", expect="Everything was up to date").seconds)
        importing.append(python(work, "-c", "import luigi").seconds)
    label = "a run with nothing to do, on the sample"
    return [
        Figure("the first run on the sample", strict, "a minute", 60, 1),
        Figure("the same", strict, "the paper's protocol", paper, 1.25),
        # One worker already encodes video on two cores, so a second gains less.
        Figure("the same with two workers", strict_two, "one worker", strict),
        Figure("the paper's protocol with two workers", paper_two, "one worker", paper, 0.666),
        Figure(label, min(idle), "importing Luigi", min(importing), 3),
    ]


def _cold(work: Path, protocol: str, workers: int) -> float:
    for folder in ("out", "study"):
        shutil.rmtree(work / folder, ignore_errors=True)
    return luigi(work, *COMMAND, protocol, "--workers", str(workers), expect="Built").seconds
