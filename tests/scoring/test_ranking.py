"""Rankings and agreement, against published figures and other implementations."""

import random
from itertools import combinations

import choix
import krippendorff
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from pipeline.questions.prefer.figures import agreement_of, analyse
from pipeline.questions.prefer.ranking import PRIOR, rank

WINS = {"vae": 1413, "sep_ae": 913, "lbow": 779, "dips": 495}


def test_real_peoples_choices_between_paraphrases(real_data):
    choices = pd.read_csv(next((real_data / "judgments").glob("*.csv")))
    choices["preferred"] = choices.system_a.where(choices.chosen == "a", choices.system_b)
    choices = choices[~choices.judge.isin(choices.judge[choices.preferred == "distractor"])]
    choices = choices[choices.system_a.isin(WINS) & choices.system_b.isin(WINS)]
    answers = choices.rename(columns={"system_a": "source_1", "system_b": "source_2"})
    answers = answers.assign(group=answers["item"], identical=False, borrowed=False)
    figures = analyse(answers, list(WINS)).with_identical
    wins = dict.fromkeys(WINS, 0)
    for pair in figures.pairs:
        wins[pair.sources[0]] += pair.first
        wins[pair.sources[1]] += pair.second
    assert (len(answers), wins) == (3600, WINS)

    # Its authors took agreement on the side chosen.
    unit = answers.groupby(["item", "source_1", "source_2"]).ngroup()
    by_side = agreement_of(
        answers.assign(
            unit=unit, outcome=pd.factorize(answers.chosen)[0], first="left", second="right"
        )
    )
    assert round(by_side.kappa, 3) == 0.539

    number = list(WINS).index
    losers = answers.source_1.where(answers.chosen == "b", answers.source_2)
    games = list(zip(answers.preferred.map(number), losers.map(number), strict=True))
    expected = dict(zip(WINS, choix.ilsr_pairwise(4, games), strict=True))
    assert [each.source for each in figures.ranking] == list(WINS)
    assert {r.source: r.strength for r in figures.ranking} == pytest.approx(expected, abs=0.003)


def games(draw, worth, each, ties=0.5, groups=10):
    for first, second in combinations(worth, 2):
        weights = np.exp([worth[first], worth[second], ties + (worth[first] + worth[second]) / 2])
        for outcome in draw.choices(range(3), weights, k=each):
            yield first, second, outcome, draw.randrange(groups), draw.randrange(10)


def answers_of(rows):
    return pd.DataFrame(rows, columns=["first", "second", "outcome", "group", "judge"])


@pytest.mark.parametrize("seed", range(4))
def test_with_ties_it_equals_a_log_linear_model(seed):
    draw = random.Random(seed)
    worth = {f"s{n}": draw.gauss(0, 1) for n in range(3 + seed)}
    answers = answers_of(games(draw, worth, 40))
    counts = pd.crosstab([answers["first"], answers["second"]], answers["outcome"]).stack()
    rows = [
        {f"{a}{b}": 1, **({a: 1}, {b: 1}, {a: 0.5, b: 0.5, "tie": 1})[outcome]}
        for a, b, outcome in counts.index
    ]
    design = pd.DataFrame(rows).fillna(0).drop(columns="s0")
    fitted = sm.GLM(counts.to_numpy() + PRIOR, design, sm.families.Poisson()).fit().params
    expected = fitted.reindex(worth, fill_value=0)
    found = {each.source: each.strength for each in rank(answers)}
    assert found == pytest.approx((expected - expected.mean()).to_dict(), abs=1e-5)


@pytest.mark.parametrize("groups", [3, 10])
def test_its_intervals_cover_the_true_strengths(groups):
    draw, worth = random.Random(groups), {"a": 0.8, "b": 0.1, "c": -0.3, "d": -0.6}
    found = [r for _ in range(150) for r in rank(answers_of(games(draw, worth, 60, 0, groups)))]
    assert (
        0.93
        <= np.mean([r.interval.low <= worth[r.source] <= r.interval.high for r in found])
        <= 0.99
    )


def test_an_unbeaten_source_is_finite_and_unlinked_ones_are_not_ranked():
    unbeaten = [("a", "b", 0, n % 3, n % 4) for n in range(900)]
    assert 0 < rank(answers_of(unbeaten))[0].interval.high < 10
    assert rank(answers_of([*unbeaten, ("c", "d", 1, 0, 0)])) == ()


@pytest.mark.parametrize("seed", range(5))
def test_alpha_equals_the_krippendorff_package(seed):
    draw = random.Random(seed)
    rows = [
        (unit, unit % 7, judge, draw.choice([unit % 3, draw.randrange(3)]))
        for unit in range(40)
        for judge in draw.sample(range(6), draw.randint(2, 2 + seed))
    ]
    answers = pd.DataFrame(rows, columns=["unit", "group", "judge", "outcome"]).assign(
        first="a", second="b"
    )
    table = answers.pivot(index="judge", columns="unit", values="outcome").to_numpy(float)
    expected = krippendorff.alpha(table, level_of_measurement="nominal")
    assert agreement_of(answers).alpha == pytest.approx(expected)


def test_agreement_does_not_depend_on_the_order_of_the_systems():
    draw = random.Random(0)
    answers = pd.DataFrame(
        {"source_1": one, "source_2": other, "judge": judge, "item": item, "group": item % 6}
        | {"preferred": draw.choices([one, other, "equal"], [6, 2, 1])[0]}
        for one, other in (("a", "b"), ("b", "c"), ("a", "c"), ("c", "human"))
        for item in range(30)
        for judge in draw.sample(range(8), 2)
    ).assign(identical=False, borrowed=False)
    one, other = (analyse(answers, order).with_identical.agreement for order in ("abc", "bca"))
    assert (one.kappa, one.alpha) == pytest.approx((other.kappa, other.alpha))
    # These judges answer independently.
    assert one.kappa == pytest.approx(0, abs=0.15) and one.expected > 0.45
