import random

import numpy as np
import pandas as pd
import pytest
from sacrebleu import sentence_chrf
from scipy.stats import ttest_1samp

from pipeline.evaluation.cross_validation import held_out_choices, run_fold, summarize
from pipeline.evaluation.metrics import score
from pipeline.evaluation.results import (
    ANALYSES,
    FOLDS,
    PronounUse,
    trained_in,
    variants_for,
    verdict,
)
from pipeline.report.headlines import headlines, verdicts
from pipeline.systems.situations import ranked_answer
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
    columns = "system item dialog anaphoric human frame pronoun".split()
    return pd.DataFrame(rows, columns=columns).assign(group="d", pronoun_chance=None, miss=None)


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
    assert "level with the most frequent frame" in "".join(headlines(metrics, ""))


def test_macro_f1_weighs_each_value_alike_and_no_frame_is_none():
    chosen = predictions((IT, IT), (IT, IT), (IT, DOOR), (DOOR, DOOR), (RED, "no frame"))
    metrics = score(chosen, LINEUP, simulated=False)
    head = metrics.slots["trees"]["head"]
    assert (head.accuracy, head.macro_f1) == (3 / 5, pytest.approx((4 / 5 + 2 / 4) / 2))
    published = metrics.published()["pronouns"]
    assert [published[name] for name in ("n", "trees", "centering")] == [0, None, None]
    assert "own" not in published


def test_the_unit_is_the_group_and_not_its_dialogs():
    chosen = predictions(*[(DOOR, DOOR)] * 20, *[(RED, DOOR)] * 20)
    chosen["dialog"] = chosen["item"]
    apart = score(chosen.assign(group=chosen["item"]), LINEUP, False).exact_match
    grouped = score(chosen.assign(group=chosen["human"]), LINEUP, False).exact_match
    assert apart.intervals["trees"] == pytest.approx((0.338, 0.662), abs=0.001)
    assert (grouped.dialogs, grouped.groups, grouped.intervals["trees"]) == (40, 2, (0, 1))
    assert score(chosen, LINEUP, False).exact_match.intervals["trees"] is None


# Of 20 targets in each of eight dialogs. Against 10 in each, p is 0.02 before any correction.
RIGHT = np.array([13, 9, 15, 12, 10, 14, 11, 16])


def right_so_often(system, counts):
    rows = [
        (f"d{dialog}", f"d{dialog}-{number}", IT if number < count else DOOR)
        for dialog, count in enumerate(counts)
        for number in range(20)
    ]
    chosen = pd.DataFrame(rows, columns=["dialog", "item", "frame"])
    chosen = chosen.assign(system=system, group=chosen["dialog"], human=IT, anaphoric=True)
    return chosen.assign(pronoun=chosen["frame"] == IT, pronoun_chance=None, miss=None)


def check_corrected(test, comparisons):
    student = ttest_1samp((RIGHT - 10) / 20, 0)
    assert test.p == pytest.approx(comparisons * student.pvalue, 1e-4)
    ends = student.confidence_interval(1 - 0.05 / comparisons)
    assert test.interval == pytest.approx(ends, abs=1e-5)
    assert (test.among, test.is_reliable) == (comparisons, comparisons < 3)


@pytest.mark.parametrize("rivals", [[], ["boosting"]])
def test_the_trees_correction_does_not_depend_on_the_other_systems(rivals):
    others = [right_so_often(name, [10] * 8) for name in (*rivals, "baseline", "centering")]
    others[-1]["frame"] = None
    chosen = pd.concat([right_so_often("trees", RIGHT), *others], ignore_index=True)
    metrics = score(chosen, LINEUP, simulated=False)
    for measure, pairs in (("exact_match", 1), ("pronouns", 2), ("pronouns_summed", 2)):
        check_corrected(verdicts(metrics, measure)[0], pairs)
    sizes = [test.among for test in metrics.pronouns.differences]
    assert sizes == [3, 3, 3] * len(rivals) + [2, 2, 0]


def test_a_change_allows_for_the_number_of_variants_in_its_analysis():
    folds = [
        right_so_often("trees", [10] * 8 if variant == "usual" else RIGHT).assign(variant=variant)
        for variant in variants_for(ANALYSES)
    ]
    chosen = pd.concat(folds, ignore_index=True).assign(fold=0, training_targets=100)
    analyses = summarize(chosen, LINEUP, simulated=False)
    check_corrected(analyses.ablation[0].change, 3)
    check_corrected(analyses.learning_curve[0].change, 4)
    check_corrected(analyses.shuffled.change, 1)


def test_a_system_that_is_behind_is_said_to_be():
    assert verdict(-0.1, 0.5) == "behind but not reliably worse than"
    assert (verdict(-0.1, 0.01), verdict(0, 1)) == ("reliably worse than", "level with")


def test_summed_chances_may_choose_a_description_where_the_likeliest_frame_is_it():
    answer = ranked_answer([{IT: 0.35, DOOR: 0.3, RED: 0.25, THAT: 0.1}]).iloc[0]
    assert (answer.frame, answer.pronoun_chance) == (IT, 0.45)
    chosen = predictions((DOOR, IT, True))
    chosen.loc[chosen["system"] == "trees", "pronoun_chance"] = answer.pronoun_chance
    metrics = score(chosen, LINEUP, simulated=False)
    assert metrics.pronouns.rates == {"trees": 0, "centering": 0, "baseline": 1}
    assert metrics.pronouns_summed.rates == {"trees": 1, "centering": 0, "baseline": 1}
    assert "trees 0.0% (summed 100.0%)" in "".join(headlines(metrics, ""))


def test_summed_chances_choose_a_pronoun_above_one_half():
    chosen = predictions((DOOR, IT, True), (DOOR, IT, True), (IT, DOOR, True))
    chosen.loc[chosen["system"] == "trees", "pronoun_chance"] = [0.49, 0.5, 0.51]
    assert score(chosen, LINEUP, simulated=False).pronouns_summed.rates["trees"] == 1


def test_the_intervals_of_texts_go_by_groups():
    chosen = right_so_often("trees", RIGHT).assign(human_text="it", dialog=lambda rows: rows.item)
    chosen["own_text"] = chosen["frame"].map({IT: "it", DOOR: "the door"})
    ends = score(chosen, LINEUP, simulated=False).texts["trees"].intervals
    for measure, means in (("exact", RIGHT / 20), ("word_edits", 2 * (20 - RIGHT) / 20)):
        assert ends[measure] == pytest.approx(ttest_1samp(means, 0).confidence_interval(), 1e-4)


def test_a_right_frame_with_the_wrong_words_scores_low_as_a_text():
    chosen = predictions(*[("the/one/+", "the/one/+")] * 2)
    chosen["human_text"] = "the dark one"
    chosen["own_text"] = chosen["item"].map({"i0": "the dark one", "i1": "the purple banana one"})
    metrics = score(chosen, LINEUP, simulated=False)
    texts, other = metrics.texts["trees"], sentence_chrf("the purple banana one", ["the dark one"])
    assert (metrics.exact_match.rates["trees"], texts.exact, texts.word_edits) == (1, 0.5, 1)
    assert (texts.character_edits, texts.chrf) == (6, pytest.approx((100 + other.score) / 2))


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
    quick = {name: entrant for name, entrant in LINEUP.items() if name != "boosting"}
    folds = (
        run_fold(trained_in(variant, quick), corpus, variant, fold, 0).to_dict("records")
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
    table = held_out_choices(chosen, LINEUP)
    assert (table.trees == table.human).mean() == analyses.cross_validation.exact_match.rates[
        "trees"
    ]
    assert set(table.centering) == {"pronoun", "description"}
    rates = analyses.cross_validation.exact_match.rates
    assert verdicts(analyses.cross_validation, "exact_match")[0].is_reliable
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
