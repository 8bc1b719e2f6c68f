"""Parsing through features on ten times the dialogs, and on dialogs ten times as long.

Only the time within steps counts, since the start-up that all runs share would flatter the ratio.
"""

import shutil
from pathlib import Path

from benchmarks.commands import luigi, seconds_in_steps
from benchmarks.figures import Figure
from benchmarks.simulated import write_corpus


def run(work: Path) -> list[Figure]:
    more = ("parsing to features, 1,000 dialogs of 12 targets", _seconds(work, 1000, 12))
    longer = ("parsing to features, 6 dialogs of 2,000 targets", _seconds(work, 6, 2000))
    return [
        Figure(*more, "100 dialogs", _seconds(work, 100, 12), 12),
        Figure(*longer, "200 targets each", _seconds(work, 6, 200), 12),
    ]


def _seconds(work: Path, dialogs: int, targets: int) -> float:
    corpus = write_corpus(work / f"{dialogs}-{targets}", dialogs, targets)
    times = []
    for _ in range(2):
        expect = f"{dialogs * targets:,} targets"
        luigi(work, "ExtractFeatures", "--corpus", corpus.name, expect=expect)
        times.append(seconds_in_steps(work))
        shutil.rmtree(work / "out")
    return min(times)
