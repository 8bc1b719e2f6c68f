"""Simulated judges of single phrases answer the real Latin square, and get the real test."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from pipeline.design.keys import Source, sources_of
from pipeline.design.loads import all_sources, latin_square
from pipeline.errors import input_error
from pipeline.evaluation.jackknife import Array
from pipeline.evaluation.results import SIGNIFICANCE
from pipeline.score.estimates import compared, difference_in
from pipeline.score.planning import BATCH, STUDIES, Assumption, Forecast, Plan

SHARES: Mapping[str, Assumption] = {
    "group-share": (5, 0, 100, "how much of the variation lies with the group"),
    "item-share": (20, 0, 100, "how much lies with the item, whatever its phrase"),
    "phrase-share": (25, 0, 100, "how much lies with one source's phrase for an item"),
    "judge-share": (15, 0, 100, "how much lies with the judge"),
}
# Scores, from standard normal draws and whether each is of the speaker's phrase.
Judge = Callable[[Array, Array], Array]


def forecast_of(judge: Judge, repeats: int, assumed: Mapping[str, float], goal: str) -> Forecast:
    """The speaker is taken to be ahead. `repeats` are the rounds beyond one for each source."""
    shares = [assumed[name] / 100 for name in SHARES]
    if sum(assumed[name] for name in SHARES) > 100:
        cause = "the four shares come to more than the whole"
        raise input_error("situref plan", cause, "Give smaller ones.")

    def rounds(plan: Plan) -> int:
        return min(plan.judges, len(all_sources(_systems(plan))) + repeats)

    causes = (f"{assumed[name]:g}% by {name.removesuffix('-share')}" for name in SHARES)
    return Forecast(
        power_of=lambda plan: _power_of(plan, rounds(plan), judge, shares),
        trials_per_item=rounds,
        goal=goal,
        assumed=f"of the variation, {', '.join(causes)}",
    )


def _systems(plan: Plan) -> tuple[str, ...]:
    return sources_of([f"s{n}" for n in range(plan.systems)])


def _power_of(plan: Plan, rounds: int, judge: Judge, shares: list[float]) -> float:
    systems = _systems(plan)
    pair = (systems[0], Source.HUMAN)
    loads = latin_square(plan.items, all_sources(systems), rounds, plan.judges, seed=0)
    answers = pd.DataFrame(
        [
            (n, item, shown)
            for n, load in enumerate(loads)
            for item, (shown,) in load
            if shown in pair
        ],
        columns=["judge", "item", "source"],
    )
    if answers["source"].nunique() < 2:
        return 0.0
    item, is_speakers = answers["item"], answers["source"] == Source.HUMAN
    group = item * plan.groups // plan.items
    answers["group"] = group if plan.groups > 1 else item
    levels = (group, item, 2 * item + is_speakers, answers["judge"], answers.index.to_series())
    sizes = map(math.sqrt, [*shares, max(0, 1 - sum(shares))])
    effects = [(size, pd.factorize(at)[0]) for size, at in zip(sizes, levels, strict=True)]
    random, among, found = np.random.default_rng(0), dict(compared(systems))[pair], 0
    for _ in range(STUDIES // BATCH):
        drawn = np.sum([s * random.normal(size=(at.max() + 1, BATCH))[at] for s, at in effects], 0)
        scores = judge(drawn, is_speakers.to_numpy()[:, None])
        spread = difference_in(answers, scores, Source.HUMAN)
        found += int(((spread.p_values(among) < SIGNIFICANCE) & (spread.values > 0)).sum())
    return found / STUDIES
