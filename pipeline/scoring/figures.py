"""The paper's comparisons and agreement, from the data frame of answers that count.

Answers are clustered by judge and by item at once. So the variance behind each 95% interval is a
two-way jackknife: leave out each judge, leave out each item, add the two, and take off the share of
single answers, which both hold. Nothing is random, so nothing needs a seed.
"""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from pipeline.proportions import wilson
from pipeline.scoring.answers import Choice
from pipeline.scoring.results import (
    Agreement,
    Bounds,
    Comparison,
    Comparisons,
    Figures,
    Rate,
    Scores,
)
from pipeline.study.keys import Source

# From sums of counts, a value for each row; NaN where it is undefined.
_Statistic = Callable[[pd.DataFrame], "pd.Series[float]"]


def analyse(answers: pd.DataFrame) -> Scores:
    return Scores(_figures(answers), _figures(answers[~answers["identical"]]))


def rate_of(hits: "pd.Series[bool]", clusters: pd.DataFrame) -> Rate:
    """With Wilson's interval, for as many independent answers as these are worth.

    `clusters` has each answer's `item`, and a column for each of its judges.
    """
    if hits.empty:
        return Rate(None, None)
    rate, counts = float(hits.mean()), pd.DataFrame({"hits": hits.astype(int), "n": 1})
    variance = _variance(counts, clusters, lambda sums: sums["hits"] / sums["n"])
    if variance is None:
        return Rate(rate, None)
    size = rate * (1 - rate) / variance if variance else clusters["item"].nunique()
    centre, reach = wilson(rate, size, _critical_value(clusters))
    return Rate(rate, _bounds(centre, reach, lowest=0.0))


def _figures(answers: pd.DataFrame) -> Figures:
    main = _between(answers, Source.SYSTEM, Source.HUMAN)
    doubled = main[main.groupby("item")["item"].transform("size") == 2]
    return Figures(
        comparisons=Comparisons(
            system_vs_human=_compare(main),
            system_vs_random=_compare(answers, Source.SYSTEM, Source.RANDOM),
            human_vs_random=_compare(answers, Source.HUMAN, Source.RANDOM),
        ),
        agreement=_agreement(doubled),
        doubly_judged=_compare(doubled),
        borrowed=_compare(main[main["borrowed"]]),
        not_borrowed=_compare(main[~main["borrowed"]]),
    )


def _between(answers: pd.DataFrame, *sources: Source) -> pd.DataFrame:
    return answers[answers["source_1"].isin(sources) & answers["source_2"].isin(sources)]


def _compare(
    answers: pd.DataFrame, first: Source = Source.SYSTEM, second: Source = Source.HUMAN
) -> Comparison:
    answers = _between(answers, first, second)
    preferred, clusters = answers["preferred"], answers[["item", "judge"]]
    wins, losses, ties = (int((preferred == each).sum()) for each in (first, second, Choice.EQUAL))
    first_or_equal, lost = (
        rate_of(h, clusters) for h in (preferred != second, preferred == second)
    )
    return Comparison(len(answers), wins, losses, ties, first_or_equal, lost)


def _agreement(doubled: pd.DataFrame) -> Agreement:
    if doubled.empty:
        return Agreement(0, 0, None, None, None, None, None)
    pairs = doubled.groupby("item")[["judge", "preferred"]].agg(["first", "last"])
    clusters, (one, other) = pairs["judge"].reset_index(), pairs["preferred"].to_numpy().T
    agreed = pd.Series(one == other)
    pooled = pd.crosstab(doubled["item"], doubled["preferred"]).reset_index(drop=True)
    counts = pooled.assign(agreed=agreed.astype(int))
    whole, raw = counts.sum().to_frame().T, rate_of(agreed, clusters)
    kappa, variance = float(_kappa(whole).item()), _variance(counts, clusters, _kappa)
    reach = _critical_value(clusters) * math.sqrt(variance) if variance else None
    return Agreement(
        pairs=len(pairs),
        agreed=int(agreed.sum()),
        raw=raw.value,
        expected=float(_expected(whole).item()),
        kappa=None if math.isnan(kappa) else kappa,
        raw_interval=raw.interval,
        kappa_interval=_bounds(kappa, reach, lowest=-1.0) if reach else None,
    )


def _expected(sums: pd.DataFrame) -> "pd.Series[float]":
    """Chance agreement from both judges' answers pooled: neither of them is the first rater."""
    pooled = sums.drop(columns="agreed")
    return (pooled**2).sum(axis=1) / pooled.sum(axis=1) ** 2


def _kappa(sums: pd.DataFrame) -> "pd.Series[float]":
    raw, expected = 2 * sums["agreed"] / sums.drop(columns="agreed").sum(axis=1), _expected(sums)
    return (raw - expected) / (1 - expected)


def _bounds(centre: float, reach: float, lowest: float) -> Bounds:
    # Rounded, so that the last bits of a maths library cannot change the output.
    return Bounds(max(lowest, round(centre - reach, 6)), min(1.0, round(centre + reach, 6)))


def _critical_value(clusters: pd.DataFrame) -> float:
    judges = np.unique(clusters.drop(columns="item").to_numpy())
    return float(stdtrit(min(len(judges), clusters["item"].nunique()) - 1, 0.975))


def _variance(counts: pd.DataFrame, clusters: pd.DataFrame, statistic: _Statistic) -> float | None:
    """None if the statistic rests on one judge or one item alone."""
    judges = clusters.drop(columns="item").to_numpy()
    by_judge = pd.concat([counts] * judges.shape[1]).groupby(judges.ravel("F")).sum()
    variances = []
    for left_out in (by_judge, counts.groupby(clusters["item"]).sum(), counts):
        values = statistic(counts.sum() - left_out)
        if len(values) < 2 or values.hasnans:
            return None
        variances.append(float(np.var(values)) * (len(values) - 1) * (values.nunique() > 1))
    of_judges, of_items, of_singles = variances
    # A pair is left out with each of its two judges, so its own noise was added twice.
    return max(of_judges + of_items - judges.shape[1] * of_singles, of_items, of_singles)
