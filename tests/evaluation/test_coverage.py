"""Intervals cover the truth as often as they say, in seeded simulations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr
from scipy.stats import ttest_1samp

from pipeline.evaluation.jackknife import mean_of
from pipeline.evaluation.metrics import interval, paired_difference
from pipeline.questions.prefer.figures import analyse
from pipeline.questions.prefer.trials import paper_loads
from pipeline.score.estimates import rate_of

GROUPS = pytest.mark.parametrize("groups", [3, 5, 10, 30])
# The share of the variance that lies with the group.
EFFECTS = pytest.mark.parametrize("effect", [0.02, 0.25])


def members(random, groups, size):
    """Groups of unlike sizes."""
    shares = random.dirichlet([6] * groups)
    return np.sort([*range(groups), *random.choice(groups, size - groups, p=shares)])


def scores(random, group, effect, columns):
    """Right with the chance ndtr(0.25). Each column has its own luck with each group."""
    luck = random.normal(size=(group.max() + 1, columns))[group]
    noise = random.normal(size=luck.shape)
    return (effect**0.5 * luck + (1 - effect) ** 0.5 * noise > -0.25).astype(int)


@GROUPS
@EFFECTS
def test_an_accuracy(groups, effect):
    random, covered = np.random.default_rng(groups), []
    for _ in range(40):
        group = members(random, groups, 60 * groups)
        found = mean_of(scores(random, group, effect, 100), group)
        covered += [low <= ndtr(0.25) <= high for low, high in map(found.interval, range(100))]
    assert 0.93 <= np.mean(covered) <= 0.98


@GROUPS
@EFFECTS
@pytest.mark.parametrize("systems", [2, 5])
def test_equal_systems_are_seldom_told_apart(groups, effect, systems):
    random, pairs, erred = np.random.default_rng(groups), list(combinations(range(systems), 2)), []
    for _ in range(30):
        group = members(random, groups, 60 * groups)
        right = scores(random, group, effect, 100 * systems).reshape(-1, 100, systems)
        found = mean_of(np.hstack([right[..., a] - right[..., b] for a, b in pairs]), group)
        erred += list((found.p_values(len(pairs)) < 0.05).reshape(-1, 100).any(axis=0))
    assert np.mean(erred) <= 0.07


@pytest.mark.parametrize(
    "groups", [3, *(pytest.param(more, marks=pytest.mark.extra) for more in (5, 10, 30))]
)
@EFFECTS
def test_the_judges_rate_when_judges_dialogs_and_items_all_vary(groups, effect):
    random, items, covered = np.random.default_rng(groups), 60 + 10 * groups, []
    loads = enumerate(paper_loads(items, ["trees"], 10, 0))
    tasks = [(i, j) for j, load in loads for i, pair in load if pair == ("system", "human")]
    item, judge = np.array(tasks).T
    for _ in range(800):
        group = members(random, groups, items)[item]
        causes = ((effect, group), (0.03, judge), (0.4, item), (0.57 - effect, range(len(item))))
        liking = sum(share**0.5 * random.normal(size=len(item))[at] for share, at in causes)
        found = rate_of(*map(pd.Series, (liking > -0.25, group, judge))).interval
        covered.append(found.low <= ndtr(0.25) <= found.high)
    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("seed", range(30))
def test_groups_of_one_size_give_students_test_and_the_verdict_follows_the_interval(seed):
    random, among = np.random.default_rng(seed), 1 + seed % 3
    group = np.repeat(range(4 + seed), 50)
    right = pd.DataFrame(random.random((len(group), 2)) < [0.58, 0.5], group, ["a", "b"], int)
    right = right.rename_axis("group")
    test, means = paired_difference(right, "a", "b", among), right.groupby("group").mean()
    assert test.p == pytest.approx(min(1, among * ttest_1samp(means.a - means.b, 0).pvalue), 1e-4)
    assert test.is_reliable == (not test.interval[0] <= 0 <= test.interval[1])
    assert interval(right.a) == pytest.approx(ttest_1samp(means.a, 0).confidence_interval(), 1e-4)


def test_a_rate_with_the_ties_that_were_not_sent():
    """Dialogs differ in how many of their pairs are identical, and the system mostly loses."""
    random, covered = np.random.default_rng(0), []
    for _ in range(150):
        group = np.repeat(np.arange(20), 15)
        is_tie = random.random(300) < random.beta(2, 3, 20)[group]
        answers = pd.DataFrame({"item": np.arange(300), "group": group.astype(str)})[~is_tie]
        answers = answers.assign(
            judge=random.integers(10, size=len(answers)).astype(str),
            preferred=random.choice(["human", "system"], len(answers), p=[0.8, 0.2]),
            **{"source_1": "system", "source_2": "human", "identical": False, "borrowed": False},
        )
        ties = [("system", "human", str(each), 1.0) for each in group[is_tie]]
        found = analyse(answers, unsent=ties).with_identical.comparisons.system_vs_human
        ends = found.first_or_equal.interval
        covered.append(ends.low <= 1 - 0.6 * 0.8 <= ends.high)
    assert np.mean(covered) >= 0.93
