"""The statistics, against figures worked out apart or by statsmodels. Judges are simulated."""

import random
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, t
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

from pipeline.design.keys import Source
from pipeline.questions.prefer.figures import analyse
from pipeline.score.archived import Circumstances
from pipeline.score.estimates import rate_of
from pipeline.score.judgments import score_study
from pipeline.score.results import summary_lines
from tests.scoring.builders import (
    judgments_of,
    make_key,
    prefer,
    replies_of,
    return_download,
    return_table,
    trials_of,
)

SYSTEM, HUMAN, RANDOM = Source.SYSTEM, Source.HUMAN, Source.RANDOM


def doubly_judged(key):
    by_item = defaultdict(list)
    for trial in key.trials:
        if RANDOM not in trial.sources:
            by_item[trial.item].append(trial)
    return list(by_item.values())


def return_pairs(study, key, preferences):
    choices = {
        trial: prefer(trial, source)
        for trials, pair in zip(doubly_judged(key), preferences, strict=True)
        for trial, source in zip(trials, pair, strict=True)
    }
    return_table(study, "all.csv", choices)


def test_the_papers_counts_give_its_kappa(tmp_path):
    key = make_key(tmp_path, items=282, judges=10)
    agreeing = [(None, None)] * 98 + [(HUMAN, HUMAN)] * 73 + [(SYSTEM, SYSTEM)] * 26
    differing = [(None, HUMAN)] * 35 + [(SYSTEM, None)] * 20 + [(HUMAN, SYSTEM)] * 30
    return_pairs(tmp_path, key, agreeing + differing)
    judgments = judgments_of(tmp_path, key.id, [])
    agreement = judgments.headline["agreement"]
    assert (agreement.pairs, agreement.agreed, round(agreement.expected, 2)) == (282, 197, 0.37)
    assert 0.50 < agreement.kappa < 0.53
    assert round(judgments.headline["comparisons"].system_vs_human.first_or_equal.value, 3) == 0.626


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_statsmodels(tmp_path, seed):
    draw = random.Random(seed)
    key = make_key(tmp_path, items=draw.randint(10, 80), judges=draw.randint(4, 9), seed=seed)
    weights = [draw.random() + 0.1 for _ in range(3)]
    pairs = [draw.choices([SYSTEM, HUMAN, None], weights, k=2) for _ in doubly_judged(key)]
    return_pairs(tmp_path, key, pairs)
    table, _ = aggregate_raters([[str(source) for source in pair] for pair in pairs])
    assert judgments_of(tmp_path, key.id, []).headline["agreement"].kappa == pytest.approx(
        fleiss_kappa(table)
    )


def test_agreement_is_on_sources_and_not_on_sides(tmp_path):
    key = make_key(tmp_path, items=40)
    return_table(tmp_path, "left.csv", dict.fromkeys(key.trials, "1"))
    same_order = sum(one.sources[0] == other.sources[0] for one, other in doubly_judged(key))
    assert 0 < judgments_of(tmp_path, key.id, []).headline["agreement"].agreed == same_order < 40


def test_every_subset(tmp_path):
    key = make_key(tmp_path)
    choices = {trial: prefer(trial, HUMAN, SYSTEM) for trial in key.trials}
    choices |= {trial: "equal" for trial in key.trials if trial.texts[0] == trial.texts[1]}
    # Items 0, 4 and 8 are identical; 0, 3, 6 and 9 borrowed; and item 1 now has one judge.
    del choices[next(pair[0] for pair in doubly_judged(key) if pair[0].item == "d000-1")]
    return_table(tmp_path, "all.csv", choices)
    results = judgments_of(tmp_path, key.id, []).keys[key.id]

    def counts(figures):
        parts = [*vars(figures.comparisons).values()]
        parts += [figures.doubly_judged, figures.borrowed, figures.not_borrowed]
        return [(part.first, part.second, part.equal) for part in parts]

    with_them, without = results.results.with_identical, results.results.without_identical
    against_random = [(12, 0, 0), (12, 0, 0)]
    assert counts(with_them) == [(0, 17, 6), *against_random, (0, 16, 6), (0, 6, 2), (0, 11, 4)]
    assert counts(without) == [(0, 17, 0), *against_random, (0, 16, 0), (0, 6, 0), (0, 11, 0)]
    assert (with_them.agreement.pairs, with_them.agreement.kappa) == (11, 1)
    # Where everyone always gives one answer, there is no agreement beyond chance to measure.
    assert (without.agreement.pairs, without.agreement.kappa) == (8, None)
    assert results.borrowed_items == ("d000-0", "d000-3", "d001-6", "d001-9")


def test_side_bias_speed_and_attention(tmp_path):
    key = make_key(tmp_path)
    trials = trials_of(key, "judge02")
    choices = dict(zip(trials, ["1"] * 9 + ["2", "equal"], strict=False))
    return_download(tmp_path, "j.json", key, choices, about={"Native language": "Welsh", "Age": ""})
    judge = judgments_of(tmp_path, key.id, []).keys[key.id].judges[1]
    assert (judge.option_1, judge.option_2, judge.equal, judge.option_1_share) == (9, 1, 1, 0.9)
    assert judge.side_bias_p == pytest.approx(binomtest(9, 10).pvalue, rel=1e-5)
    assert judge.median_seconds == 7.0
    assert replies_of(tmp_path, key.id, "judge02") == {"Native language": "Welsh"}
    assert judge.owed == {"d001": 1}


def test_the_attention_check_counts_identical_pairs(tmp_path):
    key = make_key(tmp_path)
    identical = [trial for trial in key.trials if trial.texts[0] == trial.texts[1]]
    careless, *rest = [trial for trial in identical if trial.judge == identical[0].judge]
    return_table(tmp_path, "a.csv", {careless: "2"} | dict.fromkeys(rest, "equal"))
    judges = judgments_of(tmp_path, key.id, []).keys[key.id].judges
    assert [(j.identical, j.identical_called_equal) for j in judges if j.answered] == [(3, 2)]


def test_a_careless_judge_is_flagged_and_a_careful_one_is_not(tmp_path):
    key = make_key(tmp_path, items=41)
    careful = {
        t: "equal" if t.texts[0] == t.texts[1] else prefer(t, HUMAN, SYSTEM) for t in key.trials
    }
    checked = next(trial.judge for trial in key.trials if trial.texts[0] == trial.texts[1])
    lazy, *good = (judge for judge in key.judges if judge != checked)
    habits = {checked: "1", lazy: "equal"}
    return_table(tmp_path, "a.csv", {t: habits.get(t.judge, careful[t]) for t in key.trials})
    judgments = judgments_of(tmp_path, key.id, [])
    flags = {judge.judge: judge.flags for judge in judgments.keys[key.id].judges}
    one, two, *others = map(flags.get, (checked, lazy, *good))
    assert (one[0], one[1][:5], others) == ("option 1 in 41 of 41", "0 of ", [(), ()])
    assert "differing pairs called equal" in two[0]
    assert "CHECK THESE JUDGES" in "".join(summary_lines(judgments))
    assert "CHECK" not in "".join(summary_lines(judgments_of(tmp_path, key.id, list(habits))))


def test_items_of_one_dialog_or_group_add_little_certainty(tmp_path):
    key = make_key(tmp_path, items=120, judges=10)
    liked = {trial: SYSTEM if int(trial.dialog[1:]) % 2 else HUMAN for trial in key.trials}
    return_table(tmp_path, "a.csv", {trial: prefer(trial, liked[trial]) for trial in key.trials})

    def width(groups):
        main = (
            score_study(tmp_path, Circumstances(key.id, [], groups))
            .judgments.headline["comparisons"]
            .system_vs_human
        )
        return main.first_or_equal.interval.high - main.first_or_equal.interval.low

    assert 0.4 < width({}) < 0.5 < width({f"d{n:03}": f"g{n % 4}" for n in range(20)})


def share_interval(answers):
    frame = pd.DataFrame(answers, columns=["judge", "item", "hit"])
    return rate_of(frame["hit"], frame["item"], frame["judge"]).interval


def test_independent_answers_get_wilsons_interval():
    answers = [(f"j{n}", f"i{n}", n < 30) for n in range(100)]
    # The jackknife divides by n - 1, and the interval uses t.
    alpha = 2 * t.sf(t.ppf(0.975, 99), np.inf)
    expected = proportion_confint(0.3 * 99, 99, alpha, method="wilson")
    interval = share_interval(answers)
    assert (interval.low, interval.high) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("cause", ["judge", "item"])
def test_answers_that_only_repeat_a_judge_or_an_item_add_no_certainty(cause):
    answers = [
        (f"j{judge}", f"i{item}", (judge if cause == "judge" else item) < 5)
        for judge in range(10)
        for item in range(10)
    ]
    interval = share_interval(answers)
    assert interval.high - interval.low > 0.55


def test_one_judge_gives_no_interval():
    assert share_interval([("j", f"i{n}", n < 3) for n in range(9)]) is None


def test_intervals_cover_the_truth_when_judges_and_items_both_vary(tmp_path):
    key = make_key(tmp_path, items=60, judges=10)
    trials = [trial for pair in doubly_judged(key) for trial in pair]
    draw = random.Random(0)

    def simulate():
        judges = {judge: draw.uniform(-0.3, 0.3) for judge in key.judges}
        items = {trial.item: draw.choice([-0.2, 0.2]) for trial in trials}
        for trial in trials:
            liked = draw.random() < 0.5 + judges[trial.judge] + items[trial.item]
            yield trial.row() | {
                "preferred": SYSTEM if liked else HUMAN,
                "identical": True,
                "group": trial.item,
            }

    runs = [analyse(pd.DataFrame(simulate())).with_identical for _ in range(100)]
    rates = [run.comparisons.system_vs_human.first_or_equal.interval for run in runs]
    kappas = [run.agreement.kappa_interval for run in runs]
    # True kappa is the items' variance over that of an answer: 0.2 ** 2 / 0.25.
    for truth, intervals, widest in ((0.5, rates, 0.4), (0.16, kappas, 0.8)):
        assert sum(each.low <= truth <= each.high for each in intervals) >= 92
        assert np.mean([each.high - each.low for each in intervals]) < widest
