"""`python -m benchmarks.proposals [CORPUS ...]` prints how right proposals are on test dialogs."""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.annotator import marks_in
from benchmarks.commands import import_corpus
from pipeline import load_corpus
from pipeline.cli.encoder_option import NONE, add_encoder, chosen_encoder
from pipeline.corpus.dialog import Dialog, Edges, Status
from pipeline.corpus.settings import Settings
from pipeline.corpus.splits import choose_test_dialogs
from pipeline.loading.settings_file import load_settings
from pipeline.marking.marks import Mark
from pipeline.marking.proposer import ModelAdviser, Proposer

CORPORA = ("onecommon", "agos", "maptask", "pentoref")
_SIZES, _DRAWS = (0, 1, 2, 5, 10), 3
# The curves are drawn on no more test dialogs than these.
_MOST_TESTED = 200


@dataclass(frozen=True)
class Parted:
    """A corpus's marked dialogs. The training dialogs are shuffled."""

    settings: Settings
    train: Sequence[Dialog]
    test: Sequence[Dialog]

    @classmethod
    def of(cls, corpus: Path) -> "Parted":
        settings, dialogs = load_settings(corpus), load_corpus(corpus).dialogs
        tested = set(choose_test_dialogs(dialogs, settings.groups, settings.test_dialogs))
        marked = [dialog for dialog in dialogs.values() if dialog.mentions]
        random.Random(0).shuffle(marked)
        train, test = ([d for d in marked if (d.name in tested) == is_test] for is_test in (0, 1))
        return cls(settings, train, test)


def tally(proposer: Proposer, dialogs: Sequence[Dialog]) -> Counter[str]:
    """Referents are asked for the true spans: after the true marks, or after its own guesses."""
    counts: Counter[str] = Counter()
    for dialog in dialogs:
        truth, adviser = marks_in(dialog), ModelAdviser(replace(dialog, mentions=()), proposer)
        proposed = adviser.spans({}, None)
        counts.update(marked=len(truth), proposed=len(proposed), found=len(truth.keys() & proposed))
        own = adviser.guessed(dict.fromkeys(truth, Mark()))
        told: dict[Edges, Mark] = {}
        for edges in sorted(truth, key=adviser.place):
            if referents := truth[edges]:
                ranking = adviser.referents({**told, edges: Mark()}, edges)[1]
                counts["referring"] += 1
                counts["after truth"] += referents in ranking[:1]
                counts["among three"] += referents in ranking[:3]
                counts["after own"] += referents == own[edges].referents
            told[edges] = Mark(referents, Status.BY_HAND)
    return counts


def span_f1(counts: Counter[str]) -> float:
    return 2 * counts["found"] / (counts["marked"] + counts["proposed"])


def _row(name: str, learned: object, counts: Counter[str]) -> str:
    shares = (
        counts[key] / counts["referring"] for key in ("after truth", "among three", "after own")
    )
    figures = (f"{share:.3f}" for share in (span_f1(counts), *shares))
    return f"| {name} | {learned} | {counts['marked']:,} | {' | '.join(figures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.proposals", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=", ".join(CORPORA))
    add_encoder(parser, NONE)
    options = parser.parse_args()
    print("| corpus | dialogs | asked | span F1 | referent | among three | own history |")
    for name in options.names or CORPORA:
        with tempfile.TemporaryDirectory() as work:
            parted = Parted.of(import_corpus(name, Path(work)))
        encoder = chosen_encoder(options.language_model, parted.settings)
        for size in () if encoder else _SIZES:
            counts: Counter[str] = Counter()
            for draw in range(_DRAWS if size else 1) if size < len(parted.train) else ():
                drawn = random.Random(draw).sample(parted.train, size)
                counts += tally(Proposer(drawn, parted.settings), parted.test[:_MOST_TESTED])
            if counts:
                print(_row(name, size, counts), flush=True)
        proposer = Proposer(parted.train, parted.settings, encoder)
        print(_row(name, f"all {proposer.dialogs}", tally(proposer, parted.test)), flush=True)


if __name__ == "__main__":
    main()
