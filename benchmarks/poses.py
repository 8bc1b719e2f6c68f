"""`situref check` on a tracker's log: a dialog ten times as long, with ten times the poses."""

import math
from pathlib import Path

from benchmarks.commands import Cost, python
from benchmarks.figures import Figure
from benchmarks.simulated import write_corpus

RATE, TARGETS_A_MINUTE = 120, 4


def run(work: Path) -> list[Figure]:
    short, long = _check(work, 12), _check(work, 120)
    label = f"`situref check` on two hours of poses at {RATE} Hz"
    return [
        Figure(label, long.seconds, "12 minutes", short.seconds, 12),
        Figure("its peak memory", long.megabytes, "12 minutes", short.megabytes, unit="MB"),
    ]


def _check(work: Path, minutes: int) -> Cost:
    corpus = write_corpus(work / str(minutes), 1, minutes * TARGETS_A_MINUTE)
    with (corpus / "d1.pose.csv").open("w", encoding="utf-8") as log:
        log.write("time,x,y,heading\n")
        for at in range(minutes * 60 * RATE):
            time = at / RATE
            x, y = 4 * math.sin(time / 7), 4 * math.cos(time / 11)
            log.write(f"{time:.4f},{x:.4f},{y:.4f},{time * 9 % 360:.2f}\n")
    costs = [python(work, "-m", "pipeline.cli", "check", corpus.name) for _ in range(2)]
    return min(costs, key=lambda cost: cost.seconds)
