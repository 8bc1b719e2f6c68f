"""A first run of the whole pipeline with three 15-minute test recordings, of 60 phrases each."""

import shutil
from pathlib import Path

from benchmarks.commands import Cost, luigi
from benchmarks.figures import Figure, best_time
from benchmarks.silencing import SECONDS, pydub_splice, spread_gaps, write_recording
from benchmarks.simulated import write_corpus, write_dialog

TESTED = ("d1", "d2", "d3")
PHRASES = 60


def run(work: Path) -> list[Figure]:
    corpus = write_corpus(work / "corpus", dialogs=9, targets=PHRASES)
    for name in TESTED:
        write_recording(corpus / f"{name}.wav")

    def splice_all() -> None:
        for name in TESTED:
            pydub_splice(corpus / f"{name}.wav", spread_gaps(), work / "spliced.wav")

    usual, splicing = _cold_run(work), best_time(splice_all, 1)
    write_recording(corpus / "d1.wav", 10 * SECONDS)
    write_dialog(corpus, "d1", PHRASES, 10 * SECONDS / PHRASES)
    long = _cold_run(work)
    label = "a cold run with three 15-minute recordings, under the paper's protocol"
    # Peak memory varies by a few percent between equal runs.
    longer = ("its peak memory with one recording ten times as long", long.megabytes)
    return [
        Figure(label, usual.seconds, "the pydub splice alone", splicing, 0.5),
        Figure("its peak memory", usual.megabytes, "the limit", 500, 1, "MB"),
        Figure(*longer, "at 15 minutes", usual.megabytes, 1.05, "MB"),
    ]


def _cold_run(work: Path) -> Cost:
    for folder in ("out", "study"):
        shutil.rmtree(work / folder, ignore_errors=True)
    options = ("--corpus", "corpus", "--test-dialogs", ",".join(TESTED), "--protocol", "paper")
    return luigi(work, "FullPipeline", *options, expect=f"{len(TESTED) * PHRASES} items")
