"""The uncertainty of a figure whose data come in groups, and perhaps from judges as well.

Each group is left out in turn. With judges, each of them is too, and what they vary by beyond
their cells (one judge in one group) is added. Nothing is random, so nothing needs a seed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import stdtr, stdtrit

from pipeline.evaluation.results import SIGNIFICANCE

Array = NDArray[Any]
# From rows of summed counts, a row of figures for each; NaN where one is undefined.
Statistic = Callable[[Array], Array]


@dataclass(frozen=True)
class Spread:
    """Figures with their standard errors, which are NaN where the data cannot give one.

    `among` is the number of comparisons that are made together. Bonferroni's correction goes into
    both the interval and p, so the two always agree.
    """

    values: Array
    errors: Array
    freedom: Array

    def critical(self, among: int = 1, at: int = 0) -> float:
        return float(stdtrit(self.freedom[at], 1 - SIGNIFICANCE / 2 / among))

    def interval(
        self, at: int = 0, within: tuple[float, float] = (-np.inf, np.inf), among: int = 1
    ) -> tuple[float, float] | None:
        value, reach = float(self.values[at]), self.critical(among, at) * float(self.errors[at])
        if np.isnan(reach):
            return None
        # Rounded, so that the last bits of a maths library cannot change the output.
        return round(max(within[0], value - reach), 6), round(min(within[1], value + reach), 6)

    def p_values(self, among: int = 1) -> Array:
        """Two-sided, against zero. Where nothing can be told, it is 1."""
        with np.errstate(all="ignore"):
            tail = stdtr(self.freedom, -np.abs(self.values) / self.errors)
        return np.asarray(np.fmin(1.0, 2 * among * tail))

    def p(self, among: int = 1) -> float:
        return float(f"{self.p_values(among)[0]:.6g}")


def jackknife(
    counts: ArrayLike,
    statistic: Statistic,
    groups: ArrayLike,
    judges: "pd.Series[Any] | None" = None,
    weighs_freedom: bool = False,
) -> Spread:
    """`counts` and `groups` have a row for each observation.

    `judges` is indexed by row number, and names a row more than once if several judges share it.
    The degrees of freedom go by the fewer of judges and groups. `weighs_freedom` takes
    Satterthwaite's instead, for figures in which the judges' own levels may cancel out.
    """
    table, group = np.asarray(counts, float), pd.factorize(np.asarray(groups))[0]
    whole = table.sum(axis=0)

    def variance(rows: Array, clusters: Array) -> Array:
        members = sparse.csr_matrix(
            (np.ones(len(rows)), (clusters, rows)), (clusters.max() + 1, len(table))
        )
        values = statistic(whole - members @ table)
        return np.asarray(values.var(axis=0) * (len(values) - 1))

    with np.errstate(all="ignore"):
        total, fewest = variance(np.arange(len(table)), group), group.max() + 1
        freedom = np.full(len(total), fewest - 1.0)
        if judges is not None:
            rows, judge = judges.index.to_numpy(), pd.factorize(judges)[0]
            cells = pd.factorize(judge * fewest + group[rows])[0]
            by_group, by_judge = total, variance(rows, judge)
            total = by_group + np.maximum(0, by_judge - variance(rows, cells))
            doubt = by_group**2 / (fewest - 1) + (total > by_group) * by_judge**2 / judge.max()
            fewest, most = sorted((fewest, judge.max() + 1))
            freedom = np.fmin(np.fmax(weighs_freedom * total**2 / doubt, fewest - 1), most - 1)
        # Groups that happen to agree exactly still leave the doubt of one observation.
        errors = np.maximum(np.sqrt(total), 1 / len(table)) if fewest > 1 else total * np.nan
        return Spread(statistic(whole[None])[0], errors, freedom)


def mean_of(
    scores: ArrayLike,
    groups: ArrayLike,
    judges: "pd.Series[Any] | None" = None,
    weights: ArrayLike = 1.0,
) -> Spread:
    """Of each column of `scores`."""
    counts = np.column_stack([np.ones(len(np.asarray(groups))), np.asarray(scores, float)])
    counts *= np.reshape(weights, (-1, 1))
    return jackknife(counts, lambda sums: sums[:, 1:] / sums[:, :1], groups, judges)
