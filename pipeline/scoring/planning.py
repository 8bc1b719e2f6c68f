"""The power of a judging study: simulated judges answer the real design, and get the real test."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pipeline.evaluation.jackknife import mean_of
from pipeline.evaluation.results import SIGNIFICANCE
from pipeline.study.design import ROUNDS, compared_pairs, paper_loads
from pipeline.study.keys import Source

STUDIES = 2000
MOST_ITEMS = 10_000
_BATCH = 250


@dataclass(frozen=True)
class Expectation:
    """What answers to a system against the speaker are taken to be like. All are fractions.

    Of the pairs whose texts differ, `ties` are called equal, and wins exceed losses by `lead`. The
    last three are the shares of the variation in preference that each cause has.
    """

    lead: float
    ties: float
    identical: float
    by_group: float
    by_item: float
    by_judge: float


@dataclass(frozen=True)
class Plan:
    systems: int
    items: int
    judges: int
    items_per_group: int

    @property
    def groups(self) -> int:
        return math.ceil(self.items / self.items_per_group)

    def trials_each(self, sent: float) -> int:
        """`sent` is the share of pairs that judges get."""
        return math.ceil(ROUNDS * self.items * sent / self.judges)


def power_of(plan: Plan, expected: Expectation, seed: int = 0) -> float:
    """The share of simulated studies that find the first system reliably ahead of the speaker."""
    systems = [f"s{n}" for n in range(plan.systems)]
    loads = paper_loads(plan.items, systems, plan.judges, seed)
    tested = (systems[0] if plan.systems > 1 else Source.SYSTEM, Source.HUMAN)
    random = np.random.default_rng(seed)
    differs = np.diff(np.floor(np.arange(plan.items + 1) * (1 - expected.identical))) > 0
    random.shuffle(differs)
    tasks = [
        (item, judge)
        for judge, load in enumerate(loads)
        for item, pair in load
        if pair == tested and differs[item]
    ]
    if not tasks:
        return 0.0
    item, judge = np.array(tasks).T
    group = item * plan.groups // plan.items
    shares = [expected.by_group, expected.by_item, expected.by_judge]
    causes = zip(
        [*shares, 1 - sum(shares)], (group, item, judge, np.arange(len(item))), strict=True
    )
    effects = [(math.sqrt(share), pd.factorize(levels)[0]) for share, levels in causes]
    losses = (1 - expected.ties - expected.lead) / 2
    among, found = len(set(compared_pairs(systems))), 0
    for _ in range(STUDIES // _BATCH):
        liking = sum(size * random.normal(size=(at.max() + 1, _BATCH))[at] for size, at in effects)
        gains = np.digitize(liking, ndtri([losses, losses + expected.ties])) - 1
        spread = mean_of(gains, group if plan.groups > 1 else item, pd.Series(judge))
        found += int(((spread.p_values(among) < SIGNIFICANCE) & (spread.values > 0)).sum())
    return found / STUDIES


def smallest_plan(
    like: Plan, expected: Expectation, power: float, most_trials: int, sent: float
) -> Plan | None:
    """The fewest whole groups that reach `power`, with judges enough to keep within `most_trials`.

    It has no fewer judges than `like`, and is None beyond `MOST_ITEMS`.
    """

    def sized(groups: int) -> Plan:
        items = groups * like.items_per_group
        needed = math.ceil(ROUNDS * items * sent / most_trials)
        return replace(like, items=items, judges=max(like.judges, needed))

    too_few, enough = 1, 2
    while power_of(sized(enough), expected) < power:
        too_few, enough = enough, min(2 * enough, MOST_ITEMS // like.items_per_group)
        if enough <= too_few:
            return None
    while enough - too_few > max(1, enough // 50):
        middle = (too_few + enough) // 2
        if power_of(sized(middle), expected) < power:
            too_few = middle
        else:
            enough = middle
    return sized(enough)
