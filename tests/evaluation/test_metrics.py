import random

import pandas as pd
import pytest

from pipeline.evaluation.cross_validation import run_fold, summarize
from pipeline.evaluation.metrics import interval, paired_difference, score
from pipeline.evaluation.results import FOLDS, PronounUse, trained_in
from tests.analysing import LINEUP, corpus_of, predictions_of
from tests.builders import make_dialog, small_dialog

IT, THAT, DOOR, RED = "none/it/-", "none/that/-", "the/noun/-", "the/noun/+"


def predictions(*targets):
    """Each target is the speaker's frame, the trees' and, if anaphoric, centering's choice."""
    rows = [
        (system, f"i{number}", "d", bool(centering), human, frame, pronoun)
        for number, (human, trees, *centering) in enumerate(targets)
        for system, frame, pronoun in (
            ("trees", trees, trees in (IT, THAT)),
            ("centering", None, any(centering)),
            ("baseline", DOOR, False),
        )
    ]
    return pd.DataFrame(rows, columns="system item dialog anaphoric human frame pronoun".split())


def by_dialog(names, **columns):
    return pd.DataFrame(columns, pd.Index(names, name="dialog"))


def test_figures_worked_out_by_hand():
    chosen = predictions(
        (DOOR, DOOR), (RED, DOOR), (THAT, IT, False), (IT, IT, True), (DOOR, IT, True)
    )
    metrics = score(chosen, LINEUP, simulated=False)
    exact, pronouns = metrics.exact_match, metrics.pronouns
    assert (exact.n, exact.rates) == (5, {"trees": 2 / 5, "baseline": 2 / 5})
    assert (pronouns.n, metrics.human_pronouns) == (3, 2)
    assert pronouns.rates == {"trees": 2 / 3, "centering": 1 / 3, "baseline": 1 / 3}
    assert metrics.use["trees"] == PronounUse(3, 1, 0, 2 / 3, 1)
    assert metrics.use["centering"] == PronounUse(2, 1, 1, 1 / 2, 1 / 2)
    assert metrics.use["baseline"] == PronounUse(0, 0, 2, None, 0)
    assert metrics.slots["trees"]["mod"].confusions == {"+": {"-": 1}, "-": {"-": 4}}
    assert "not reliably better than the most frequent frame" in "".join(metrics.headlines(""))


def test_macro_f1_weighs_each_value_alike_and_no_frame_is_none():
    chosen = predictions((IT, IT), (IT, IT), (IT, DOOR), (DOOR, DOOR), (RED, "no frame"))
    metrics = score(chosen, LINEUP, simulated=False)
    head = metrics.slots["trees"]["head"]
    assert (head.accuracy, head.macro_f1) == (3 / 5, pytest.approx((4 / 5 + 2 / 4) / 2))
    published = metrics.published()["pronouns"]
    assert [published[name] for name in ("n", "trees", "centering", "own")] == [0, None, None, None]


@pytest.mark.parametrize(("dialogs", "p"), [(1, 1), (5, 2 / 2**5), (6, 2 / 2**6), (8, 2 / 2**8)])
def test_significance_counts_dialogs_and_not_targets(dialogs, p):
    right = by_dialog([f"d{number}" for number in range(dialogs)] * 100, a=1, b=0)
    test = paired_difference(right, "a", "b")
    assert (test.difference, test.p, test.is_reliable) == (1, round(p, 4), dialogs >= 6)


def test_intervals_resample_dialogs():
    """Forty dialogs, half all right and half all wrong: 0.5 +- 1.96 * sqrt(0.25 / 40)."""
    right = by_dialog([f"d{number}" for number in range(40)] * 50, a=[0, 1] * 1000)
    assert interval(right["a"]) == pytest.approx((0.345, 0.655), abs=0.03)
    assert interval(by_dialog(["d"] * 9, a=1)["a"]) is None


def test_baselines_come_from_training():
    training = corpus_of([make_dialog("g: [a box|X] [it|X] [it|X]", name) for name in "ab"])
    tested = corpus_of([make_dialog("g: [the door|D] [the door|D]")])
    chosen = predictions_of([LINEUP["baseline"]], training, tested)
    assert chosen[["frame", "pronoun", "anaphoric"]].to_numpy().tolist() == [
        [IT, True, False],
        [IT, True, True],
    ]


def cross_validated(dialogs, *variants):
    corpus = corpus_of(dialogs)
    folds = (
        run_fold(trained_in(variant, LINEUP), corpus, variant, fold, 0).to_dict("records")
        for variant in ("usual", *variants)
        for fold in range(FOLDS)
    )
    return corpus[0], pd.DataFrame([row for fold in folds for row in fold])


def test_cross_validation_tests_each_target_once_and_shuffled_labels_teach_nothing():
    dialogs = [small_dialog(f"d{number}") for number in range(25)]
    every, chosen = cross_validated(dialogs, "shuffled", "one-quarter")
    usual = chosen.query("variant == 'usual' and system == 'trees'")
    assert sorted(usual["item"]) == sorted(target.item for target in every)
    assert set(usual.groupby("dialog")["fold"].nunique()) == {1}
    analyses = summarize(chosen, LINEUP, simulated=True)
    rates = analyses.cross_validation.exact_match.rates
    assert analyses.cross_validation.verdicts("exact_match")[0].is_reliable
    assert rates["trees"] > rates["baseline"] + 0.1
    assert analyses.shuffled.accuracy == pytest.approx(rates["baseline"], abs=0.04)
    smaller, whole = (point.training_targets for point in analyses.learning_curve)
    assert smaller == pytest.approx(whole / 4, rel=0.1)


def test_an_ablation_hides_its_own_family_and_no_other():
    """Only the verb before it tells the phrase, since every referent is new."""
    draw, lines = random.Random(0), ("g: open [the door|X{}]", "g: find [a door|X{}]")
    scripts = (" / ".join(draw.choice(lines).format(n) for n in range(20)) for _ in range(10))
    dialogs = [make_dialog(script, f"d{number}") for number, script in enumerate(scripts)]
    _, chosen = cross_validated(dialogs, "without-history", "without-wording")
    history, wording = summarize(chosen, LINEUP, simulated=True).ablation
    assert (history.name, history.accuracy) == ("without-history", 1)
    assert wording.accuracy < 0.65 and wording.change.is_reliable
