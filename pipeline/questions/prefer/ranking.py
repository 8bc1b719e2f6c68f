"""Ranks sources by Davidson's model: Bradley and Terry's, with ties.

With strengths a and b, the three outcomes of a pair have the weights exp(a), exp(b) and
exp(t + (a + b) / 2). No library that we could depend on fits it with ties, or many tables at once.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from pipeline.evaluation.jackknife import Array, jackknife
from pipeline.questions.prefer.results import Ranked
from pipeline.score.results import Bounds

# Added to each outcome of each pair, so that a source that never loses has a finite strength.
PRIOR = 1 / 6
_MOST_STEPS = 100


def rank(answers: pd.DataFrame) -> tuple[Ranked, ...]:
    """Best first, with strengths that average zero. None, unless all sources are linked by pairs.

    `answers` has a `first` and a `second` source, an `outcome` (0 or 1 for which of them was
    preferred, 2 for neither), a `group` and a `judge`, and is indexed from 0.
    """
    if answers.empty:
        return ()
    sources = sorted({*answers["first"], *answers["second"]})
    ends = answers[["first", "second"]].map(sources.index).to_numpy()
    pairs, pair = np.unique(ends, axis=0, return_inverse=True)
    links = np.zeros((len(sources),) * 2)
    links[tuple(pairs.T)] = 1
    if connected_components(links, directed=False)[0] > 1:
        return ()
    counts = np.eye(3 * len(pairs))[3 * pair.ravel() + answers["outcome"].to_numpy()]
    fit = partial(_strengths, _design(pairs.tolist(), len(sources)))
    found = jackknife(counts, fit, answers["group"], answers["judge"])
    ranked = (
        Ranked(source, round(float(found.values[at]), 6) + 0.0, Bounds.of(found.interval(at)))
        for at, source in enumerate(sources)
    )
    return tuple(sorted(ranked, key=lambda each: -each.strength))


def _design(pairs: Sequence[Sequence[int]], sources: int) -> Array:
    """By pair and outcome, how much each strength and the tie parameter add to its log weight."""
    design = np.zeros((len(pairs), 3, sources + 1))
    for at, (first, second) in enumerate(pairs):
        design[at, :, first], design[at, :, second] = (1, 0, 0.5), (0, 1, 0.5)
    design[:, 2, -1] = 1
    return design


def _strengths(design: Array, tables: Array) -> Array:
    """Newton's method, for each row of counts. The first strength is held at zero meanwhile."""
    counts, free = tables.reshape(len(tables), -1, 3) + PRIOR, design[..., 1:]
    trials, fitted = counts.sum(axis=2, keepdims=True), np.zeros((len(tables), free.shape[2]))
    for _ in range(_MOST_STEPS):
        chances = softmax(np.einsum("pok,tk->tpo", free, fitted), axis=2)
        slope = np.einsum("tpo,pok->tk", counts - trials * chances, free)
        off = free - np.einsum("tpo,pok->tpk", chances, free)[:, :, None]
        weighted = (off * (trials * chances)[..., None]).reshape(len(tables), -1, free.shape[2])
        curve = weighted.transpose(0, 2, 1) @ off.reshape(weighted.shape)
        step = np.linalg.solve(curve, slope[..., None])[..., 0]
        fitted += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if np.abs(step).max() < 1e-10:
            break
    strengths = np.column_stack([np.zeros(len(tables)), fitted[:, :-1]])
    return np.asarray(strengths - strengths.mean(axis=1, keepdims=True))
