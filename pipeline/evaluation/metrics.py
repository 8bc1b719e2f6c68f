"""Scores predictions: exact match, pronoun or description, and each slot.

Intervals and tests go by dialogs, since the targets of one dialog are not independent.
"""

import math
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics

from pipeline.corpus.frame import NO_FRAME, slot_of
from pipeline.evaluation.results import (
    Accuracies,
    Difference,
    Interval,
    Metrics,
    PronounUse,
    SlotScores,
)
from pipeline.systems.lineup import Lineup, Standing
from pipeline.systems.situations import are_pronouns

RESAMPLES = 2000
PERMUTATIONS = 9999
_BATCH = 200


def score(predictions: pd.DataFrame, lineup: Lineup, simulated: bool) -> Metrics:
    present = set(predictions["system"])
    lineup = {
        n: e for n, e in lineup.items() if n in present and e.standing is not Standing.CONTROL
    }
    framed = predictions[predictions["frame"].notna() & predictions["system"].isin(lineup)]
    anaphoric = predictions[predictions["anaphoric"] & predictions["system"].isin(lineup)]
    anaphoric = anaphoric.assign(said=are_pronouns(anaphoric["human"]))
    exact = _accuracies(matches(framed), lineup)
    pronouns = _accuracies(_by_system(anaphoric, anaphoric["pronoun"] == anaphoric["said"]), lineup)
    chosen, classed = dict(list(framed.groupby("system"))), dict(list(anaphoric.groupby("system")))
    return Metrics(
        simulated,
        tuple(lineup.values()),
        exact,
        pronouns,
        human_pronouns=int(anaphoric.drop_duplicates("item")["said"].sum()),
        use={name: _use(classed[name]) for name in pronouns.rates},
        slots={
            name: {
                slot: _slot_scores(chosen[name], slot) for slot in ("det", "head", "mod", "frame")
            }
            for name in exact.rates
        },
    )


def matches(predictions: pd.DataFrame) -> pd.DataFrame:
    """Whether each system (a column) chose the speaker's frame, by dialog and item."""
    return _by_system(predictions, predictions["frame"] == predictions["human"])


def interval(scores: "pd.Series[int]") -> Interval | None:
    """The 95% percentile interval of the mean, resampling the index's dialogs; None for one."""
    by_dialog = scores.groupby("dialog").agg(["sum", "size"]).astype(float)
    if len(by_dialog) < 2:
        return None
    low, high = stats.bootstrap(
        (by_dialog["sum"].to_numpy(), by_dialog["size"].to_numpy()),
        lambda total, count, axis: total.sum(axis) / count.sum(axis),
        paired=True,
        vectorized=True,
        method="percentile",
        n_resamples=RESAMPLES,
        batch=_BATCH,
        rng=np.random.default_rng(0),
    ).confidence_interval
    return round(float(low), 4), round(float(high), 4)


def paired_difference(right: pd.DataFrame, first: str, second: str) -> Difference:
    """A two-sided permutation test that swaps two columns' results dialog by dialog."""
    gains = right[first] - right[second]
    totals = gains.groupby("dialog").sum().to_numpy(float)
    differing, p = totals[totals != 0], 1.0
    if len(differing) > 1:
        test = stats.permutation_test(
            (differing,),
            np.sum,
            permutation_type="samples",
            vectorized=True,
            n_resamples=PERMUTATIONS,
            batch=_BATCH,
            rng=np.random.default_rng(0),
        )
        p = float(test.pvalue)
    return Difference(first, second, round(float(gains.mean()), 4), interval(gains), round(p, 4))


def _by_system(predictions: pd.DataFrame, right: "pd.Series[bool]") -> pd.DataFrame:
    scored = predictions.assign(right=right.astype(int))
    return scored.pivot(index=["dialog", "item"], columns="system", values="right")


def _accuracies(right: pd.DataFrame, lineup: Lineup) -> Accuracies:
    names = [name for name in lineup if name in right]
    # Each system is set against those after it: the latest rival first, and the baselines last.
    rivals = [name for name in reversed(names) if lineup[name].standing is Standing.RIVAL]
    pairs = combinations(dict.fromkeys([*rivals, *names]), 2)
    return Accuracies(
        n=len(right),
        dialogs=right.index.get_level_values("dialog").nunique(),
        rates={name: float(right[name].mean()) for name in names},
        intervals={name: interval(right[name]) for name in names},
        differences=tuple(paired_difference(right, *pair) for pair in pairs),
    )


def _use(rows: pd.DataFrame) -> PronounUse:
    said, chosen = rows["said"], rows["pronoun"]
    (_, over_generated), (missed, _) = metrics.confusion_matrix(
        said, chosen, labels=[False, True]
    ).tolist()
    *rates, _, _ = metrics.precision_recall_fscore_support(
        said, chosen, average="binary", zero_division=np.nan
    )
    precision, recall = (None if math.isnan(rate) else float(rate) for rate in rates)
    return PronounUse(int(chosen.sum()), over_generated, missed, precision, recall)


def _slot_scores(rows: pd.DataFrame, slot: str) -> SlotScores:
    values = rows[["human", "frame"]].map(partial(slot_of, slot=slot))
    counts = values.groupby(["human", "frame"]).size()
    said, chosen = zip(*counts.index, strict=True)
    labels = sorted({*said, *chosen} - {NO_FRAME})
    f1 = metrics.f1_score(said, chosen, labels=labels, average="macro", sample_weight=counts)
    return SlotScores(
        float(metrics.accuracy_score(said, chosen, sample_weight=counts)),
        round(float(f1), 6),
        {value: counts.loc[value].to_dict() for value in dict.fromkeys(said)},
    )
