"""Learns a segmenter from annotated units, and sets it against the rules on held-out dialogs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import Settings
from pipeline.corpus.splits import fold_numbers, group_names
from pipeline.discourse.segmenter import Segmenter, boundary_cues
from pipeline.discourse.units import Cuts, annotated_starts, rule_cuts
from pipeline.discourse.vocabulary import Vocabulary

FEWEST_GROUPS = 3
FEWEST_BOUNDARIES = 200
FOLDS = 5


@dataclass(frozen=True)
class BoundaryScore:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class SegmenterScores:
    """Boundaries within a speaker, in held-out folds of the annotated training dialogs.

    `test` gives the rules' and the learned scores on the annotated test dialogs, which decide
    nothing.
    """

    dialogs: int
    boundaries: int
    rules: BoundaryScore
    learned: BoundaryScore | None
    test: tuple[BoundaryScore, BoundaryScore | None] | None = None


def learn_segmenter(
    dialogs: Sequence[Dialog], settings: Settings, test_dialogs: Collection[str] = ()
) -> tuple[SegmenterScores | None, Segmenter | None]:
    """There is a segmenter only if one was learned and beat the rules."""
    vocabulary = Vocabulary(settings.lexicon)
    # A dialog that is all boundaries, or has none, cannot teach the difference.
    annotated = [dialog for dialog in dialogs if dialog.units and len(set(_truth([dialog]))) == 2]
    training = [dialog for dialog in annotated if dialog.name not in test_dialogs]
    tested = [dialog for dialog in annotated if dialog.name in test_dialogs]
    if not training:
        return None, None

    def by_rules(dialog: Dialog) -> Cuts:
        return rule_cuts(dialog, vocabulary, settings.units.pause)

    truth, rules = _truth(training), _score_cuts(training, by_rules)
    groups = list(group_names([dialog.name for dialog in training], settings.groups).values())
    segmenter = learned = learned_on_test = None
    if len(set(groups)) >= FEWEST_GROUPS and sum(truth) >= FEWEST_BOUNDARIES:
        # Most corpora have no annotated units, and need not wait for scikit-learn to load.
        from pipeline.discourse.segmenter_fitting import SpeakerCues, fit_segmenter

        streams = [
            SpeakerCues(boundary_cues(dialog, speaker, vocabulary), starts, fold)
            for dialog, fold in zip(training, fold_numbers(groups, FOLDS, seed=0), strict=True)
            for speaker, starts in _questions(dialog)
        ]
        fitted, held_out = fit_segmenter(streams)
        learned = _score(truth, held_out)
        learned_on_test = _score_cuts(tested, lambda dialog: fitted.cuts(dialog, vocabulary))
        segmenter = fitted if learned.f1 > rules.f1 else None
    test = (_score_cuts(tested, by_rules), learned_on_test) if tested else None
    return SegmenterScores(len(training), sum(truth), rules, learned, test), segmenter


def _questions(dialog: Dialog) -> Iterator[tuple[str, list[bool | None]]]:
    """Each speaker's annotated starts, without their first word, which is no question."""
    for speaker, starts in annotated_starts(dialog).items():
        if starts:
            yield speaker, [None, *starts[1:]]


def _truth(dialogs: Sequence[Dialog]) -> list[bool]:
    answers = (start for d in dialogs for _, starts in _questions(d) for start in starts)
    return [start for start in answers if start is not None]


def _score_cuts(dialogs: Sequence[Dialog], cut: Callable[[Dialog], Cuts]) -> BoundaryScore:
    found = [
        index in cuts[speaker]
        for dialog, cuts in zip(dialogs, map(cut, dialogs), strict=True)
        for speaker, starts in _questions(dialog)
        for index, start in enumerate(starts)
        if start is not None
    ]
    return _score(_truth(dialogs), found)


def _score(truth: Sequence[bool], found: Sequence[bool]) -> BoundaryScore:
    right = sum(t and f for t, f in zip(truth, found, strict=True))
    precision, recall = right / max(sum(found), 1), right / max(sum(truth), 1)
    f1 = 2 * right / max(sum(found) + sum(truth), 1)
    return BoundaryScore(round(precision, 4), round(recall, 4), round(f1, 4))
