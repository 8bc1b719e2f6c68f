"""Rates, means, medians and their differences, with judges and groups of dialogs as samples.

`answers` have the columns `source`, `group` and `judge`.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pipeline.design.keys import Source
from pipeline.evaluation.jackknife import Array, Spread, jackknife, mean_of
from pipeline.proportions import wilson
from pipeline.score.results import Bounds, Contrast, Rate

_Range = tuple[float, float]


def scored(trials: pd.DataFrame) -> pd.DataFrame:
    """The answers that go into figures. Where all are on one group, items stand in for groups."""
    answers = trials[(trials["choice"] != "") & (trials["source"] != Source.CHECK)]
    return answers.assign(group=answers["group" if answers["group"].nunique() > 1 else "item"])


def rate_of(
    hits: "pd.Series[bool] | pd.Series[float]",
    groups: "pd.Series[str]",
    judges: "pd.Series[str]",
    weights: ArrayLike = 1.0,
) -> Rate:
    if hits.empty:
        return Rate(None, None)
    return _rates(mean_of(hits, groups, judges, weights), len(hits))[0]


def shares_of(answers: pd.DataFrame, hits: ArrayLike) -> tuple[Rate, ...]:
    """Of each column of `hits`."""
    judges = answers["judge"].reset_index(drop=True)
    return _rates(mean_of(hits, answers["group"], judges), len(answers))


def _rates(found: Spread, answers: int) -> tuple[Rate, ...]:
    """With Wilson's interval, for as many independent answers as these are worth."""

    def with_interval(rate: float, error: float) -> Rate:
        if math.isnan(error):
            return Rate(rate, None)
        # Where all answers are alike, it is what one contrary answer would make it.
        size = rate * (1 - rate) / error**2 or answers
        centre, reach = wilson(rate, size, found.critical())
        low, high = round(centre - reach, 6), round(centre + reach, 6)
        return Rate(rate, Bounds(max(0.0, low), min(1.0, high)))

    return tuple(map(with_interval, found.values.tolist(), found.errors.tolist()))


def average_of(answers: pd.DataFrame, column: str, within: _Range) -> Rate:
    if answers.empty:
        return Rate(None, None)
    found = _weighed(answers, answers[[column]], np.ones((len(answers), 1)), [1])
    return Rate(round(float(found.values[0]), 6), Bounds.of(found.interval(0, within)))


def as_medians(answers: pd.DataFrame, column: str) -> pd.DataFrame:
    """With values whose mean for each source is its median, and varies as that would.

    A jackknife of medians themselves is unsound. This is Woodruff's way: the doubt about the share
    below the median, times the slope of the quantiles there.
    """

    def linearized(values: "pd.Series[float]") -> Array:
        # About Hall and Sheather's bandwidth.
        reach = min(0.5, len(values) ** (-1 / 3))
        low, median, high = np.quantile(values, [0.5 - reach, 0.5, 0.5 + reach])
        side = np.sign(values.to_numpy() - median)
        return np.asarray(median + (side - side.mean()) * (high - low) / (4 * reach))

    return answers.assign(**{column: answers.groupby("source")[column].transform(linearized)})


def compared(systems: Sequence[str]) -> Iterator[tuple[tuple[str, str], int]]:
    """Each pair, and how many share its correction. The random frame only anchors the scale."""
    rivals = (*systems, Source.HUMAN)
    pairs = list(combinations(rivals, 2))
    yield from ((pair, len(pairs)) for pair in pairs)
    yield from (((source, Source.RANDOM), 1) for source in rivals)


def contrasts_of(
    answers: pd.DataFrame, column: str, systems: Sequence[str], widest: float
) -> tuple[Contrast, ...]:
    """A judge or a group is left out of both sources at once, which pairs them."""
    contrasts = []
    for pair, among in compared(systems):
        both = answers[answers["source"].isin(pair)]
        if both["source"].nunique() == 2:
            found = difference_in(both, both[[column]], pair[0])
            bounds = Bounds.of(found.interval(0, (-widest, widest), among))
            difference = Rate(round(float(found.values[0]), 6), bounds)
            contrasts.append(Contrast(pair, difference, found.p(among), among))
    return tuple(contrasts)


def difference_in(answers: pd.DataFrame, scores: ArrayLike, first: str) -> Spread:
    """For each column of `scores`, the mean of source `first` less that of the other answers."""
    is_first = (answers["source"] == first).to_numpy()
    return _weighed(answers, scores, np.column_stack([is_first, ~is_first]), [1, -1])


def _weighed(answers: pd.DataFrame, scores: ArrayLike, parts: Array, signs: list[int]) -> Spread:
    """The signed sum of the parts' means. `parts` has a column that marks the rows of each."""
    values, count = np.asarray(scores, float), len(signs)

    def statistic(sums: Array) -> Array:
        means = sums[:, count:].reshape(len(sums), count, -1) / sums[:, :count, None]
        return np.asarray(np.einsum("p,rpc->rc", signs, means))

    counts = np.column_stack([parts, *(values * part[:, None] for part in parts.T)])
    judges = answers["judge"].reset_index(drop=True)
    return jackknife(counts, statistic, answers["group"], judges, weighs_freedom=True)
