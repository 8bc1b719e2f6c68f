"""What own words and the model listener add to Evaluate, and how they grow."""

import shutil
from pathlib import Path

from benchmarks.commands import import_corpus, luigi, seconds_in_steps
from benchmarks.figures import Figure
from benchmarks.simulated import write_corpus

STEPS = ("LearnWords", "FindOwnWords", "AskListener")


def run(work: Path) -> list[Figure]:
    import_corpus("onecommon", work)
    whole = luigi(work, "Evaluate", "--corpus", "corpus", expect="model listener").seconds
    own = seconds_in_steps(work, *STEPS)
    label = "own words and the listener"
    more = (f"{label}, 600 dialogs of 12 targets", _seconds(work, 600, 12))
    longer = (f"{label}, 6 dialogs of 1,000 targets", _seconds(work, 6, 1000))
    return [
        Figure(f"{label} on OneCommon", own, "the rest of a cold `Evaluate`", whole - own, 0.25),
        Figure(*more, "60 dialogs", _seconds(work, 60, 12), 12),
        Figure(*longer, "100 targets each", _seconds(work, 6, 100), 12),
    ]


def _seconds(work: Path, dialogs: int, targets: int) -> float:
    shutil.rmtree(work / "out")
    corpus = write_corpus(work / f"{dialogs}-{targets}", dialogs, targets)
    luigi(work, "Evaluate", "--corpus", corpus.name, expect="model listener")
    return seconds_in_steps(work, *STEPS)
