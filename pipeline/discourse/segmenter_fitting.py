"""Fits the segmenter's two stages, with nested folds so that no held-out word informs either."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from pipeline.boosted_trees import Floats, score_trees
from pipeline.discourse.segmenter import THRESHOLD, Cues, Segmenter, in_context


@dataclass(frozen=True)
class SpeakerCues:
    """One speaker in one dialog. `starts` is None for a word that is not asked about."""

    cues: Cues
    starts: Sequence[bool | None]
    fold: int


def fit_segmenter(streams: Sequence[SpeakerCues]) -> tuple[Segmenter, list[bool]]:
    """The segmenter, and the answer for each word asked about while its fold was held out."""
    vectorizer = CountVectorizer(analyzer=list, min_df=2)
    labels = vectorizer.fit_transform(row for stream in streams for row in stream.cues.labels)
    asked = np.array([start is not None for stream in streams for start in stream.starts])
    truth = np.array([bool(start) for stream in streams for start in stream.starts])
    folds = np.array([stream.fold for stream in streams for _ in stream.starts])
    numbers = sorted({stream.fold for stream in streams})
    edges = np.cumsum([len(stream.starts) for stream in streams])[:-1]

    @cache
    def first_stage(without: frozenset[int]) -> LogisticRegression:
        rows = asked & ~np.isin(folds, list(without))
        model = LogisticRegression(C=0.15, solver="liblinear", dual=True, random_state=0)
        # scikit-learn 1.10 deprecates this solver; setup.cfg stays below the release that drops it.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return model.fit(labels[rows], truth[rows])

    def second_stage(without: frozenset[int]) -> tuple[HistGradientBoostingClassifier, Floats]:
        odds = np.zeros(len(truth))
        for fold in numbers:
            rows = folds == fold
            odds[rows] = first_stage(without | {fold}).decision_function(labels[rows])
        parts = zip(np.split(odds, edges), streams, strict=True)
        matrix = np.vstack([in_context(part, stream.cues.measures) for part, stream in parts])
        rows = asked & ~np.isin(folds, list(without))
        model = HistGradientBoostingClassifier(
            learning_rate=0.07,
            max_iter=min(150, 30 + len(truth) // 400),
            max_leaf_nodes=24,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
        )
        return model.fit(matrix[rows], truth[rows]), matrix

    found = np.zeros(len(truth), dtype=bool)
    with threadpool_limits(1):  # sums over threads would vary with the machine
        for fold in numbers:
            model, matrix = second_stage(frozenset({fold}))
            found[folds == fold] = model.decision_function(matrix[folds == fold]) > THRESHOLD
        linear, (boosted, _) = first_stage(frozenset()), second_stage(frozenset())
    names, weights = vectorizer.get_feature_names_out().tolist(), linear.coef_[0].round(4).tolist()
    segmenter = Segmenter(
        dict(zip(names, weights, strict=True)),
        round(float(linear.intercept_[0]), 4),
        tuple(score_trees(boosted)),
    )
    return segmenter, found[asked].tolist()
