"""Simulated judges answer the real design, and get the real test."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pipeline.design.keys import Protocol, Source, sources_of
from pipeline.errors import input_error
from pipeline.evaluation.jackknife import mean_of
from pipeline.evaluation.results import SIGNIFICANCE
from pipeline.questions.prefer.trials import ROUNDS, paper_loads
from pipeline.score.estimates import compared
from pipeline.score.planning import BATCH, STUDIES, Assumption, Forecast, Plan

ASSUMPTIONS: Mapping[str, Assumption] = {
    "difference": (
        20,
        1,
        99,
        "the lead to detect: wins less losses, in percent of differing pairs",
    ),
    "ties": (20, 0, 98, "the percentage of differing pairs that judges call equal"),
    "identical": (35, 0, 99, "the percentage of pairs whose two texts are the same"),
    "group-share": (5, 0, 100, "how much of the variation in preference lies with the group"),
    "item-share": (50, 0, 100, "how much lies with the item"),
    "judge-share": (3, 0, 100, "how much lies with the judge"),
}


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


def forecast(assumed: Mapping[str, float], protocol: Protocol) -> Forecast:
    lead, ties, identical, by_group, by_item, by_judge = (assumed[name] for name in ASSUMPTIONS)
    if lead + ties >= 100 or by_group + by_item + by_judge > 100:
        cause = "--difference and --ties, or the three shares, come to more than the whole"
        raise input_error("situref plan", cause, "Give smaller ones.")
    expected = Expectation(*(assumed[name] / 100 for name in ASSUMPTIONS))
    sent = 1 - expected.identical if protocol is Protocol.STRICT else 1
    return Forecast(
        power_of=lambda plan: power_of(plan, expected),
        trials_per_item=lambda _: ROUNDS * sent,
        goal=f"a lead of {lead:g} points of a system over the speaker: where their texts differ, "
        f"{(100 - ties + lead) / 2:g}% wins, {ties:g}% ties "
        f"and {(100 - ties - lead) / 2:g}% losses",
        assumed=f"{identical:g}% identical pairs; {by_group:g}% of the variation by group, "
        f"{by_item:g}% by item and {by_judge:g}% by judge",
    )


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
    among, found = dict(compared(sources_of(systems)))[tested], 0
    for _ in range(STUDIES // BATCH):
        liking = sum(size * random.normal(size=(at.max() + 1, BATCH))[at] for size, at in effects)
        gains = np.digitize(liking, ndtri([losses, losses + expected.ties])) - 1
        spread = mean_of(gains, group if plan.groups > 1 else item, pd.Series(judge))
        found += int(((spread.p_values(among) < SIGNIFICANCE) & (spread.values > 0)).sum())
    return found / STUDIES
