"""Means, distributions, agreement and each judge's care, from the answers that count."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pipeline.design.keys import Key
from pipeline.design.loads import all_sources
from pipeline.evaluation.jackknife import Array, jackknife
from pipeline.questions.rate.form import POINTS, fields_of
from pipeline.questions.rate.results import (
    QuestionResults,
    Rated,
    Rater,
    RaterAgreement,
    RatingFigures,
)
from pipeline.score.care import ENOUGH, checked, haste
from pipeline.score.estimates import average_of, contrasts_of, scored, shares_of
from pipeline.score.results import Bounds, JudgeResults, Rate

# The share of equal answers at which a flag begins.
MOST_ALIKE = 0.9


def described(trials: pd.DataFrame) -> pd.DataFrame:
    given = trials["choice"].str.split()
    scales = enumerate(fields_of({"scales": trials["scales"].iloc[0]}))
    ratings = pd.DataFrame({name: pd.to_numeric(given.str[at]) for at, name in scales})
    return trials.join(ratings.astype("Int64"))


def score(key: Key, trials: pd.DataFrame, common: Mapping[str, Any]) -> QuestionResults:
    scales, by_judge = fields_of(key.trials[0].facts), dict(list(trials.groupby("judge")))
    judges = tuple(_with_care(judge, by_judge[judge.judge], scales) for judge in common["judges"])
    is_excluded = trials["excluded"]
    return QuestionResults(
        **{**common, "judges": judges},
        scales=key.scales,
        results=analyse(scored(trials[~is_excluded]), key.systems, scales),
        before_exclusions=(
            analyse(scored(trials), key.systems, scales) if is_excluded.any() else None
        ),
    )


def analyse(answers: pd.DataFrame, systems: Sequence[str], scales: Sequence[str]) -> RatingFigures:
    answers = answers.astype(dict.fromkeys(scales, int))
    rows, widest = dict(list(answers.groupby("source"))), POINTS[-1] - POINTS[0]
    return RatingFigures(
        ratings=tuple(
            _rated(source, scale, rows[source])
            for scale in scales
            for source in all_sources(systems)
            if source in rows
        ),
        differences={scale: contrasts_of(answers, scale, systems, widest) for scale in scales},
        agreement={scale: agreement_of(answers, scale) for scale in scales},
    )


def _marked(answers: pd.DataFrame, scale: str) -> Array:
    """A column for each rating."""
    return np.asarray(answers[[scale]].to_numpy() == np.array(POINTS))


def _rated(source: str, scale: str, answers: pd.DataFrame) -> Rated:
    mean, marked = average_of(answers, scale, (POINTS[0], POINTS[-1])), _marked(answers, scale)
    counts = tuple(marked.sum(axis=0).tolist())
    return Rated(source, scale, len(answers), mean, counts, shares_of(answers, marked))


def agreement_of(answers: pd.DataFrame, scale: str) -> RaterAgreement:
    """Two sources that give an item the same text are one phrase to a judge."""
    answers = answers[answers.duplicated(["item", "text"], keep=False)]
    if answers.empty:
        return RaterAgreement(0, Rate(None, None))
    unit = answers.groupby(["item", "text"]).ngroup()
    given = pd.DataFrame(_marked(answers, scale)).groupby(unit.to_numpy()).sum().to_numpy()
    pairs = given[:, :, None] * (given[:, None, :] - np.eye(len(POINTS)))
    coincidences = pairs.reshape(len(given), -1) / (given.sum(axis=1, keepdims=True) - 1)
    groups, judges = answers["group"].groupby(unit).first(), answers["judge"].set_axis(unit)
    found = jackknife(coincidences, _ordinal_alpha, groups, judges)
    if math.isnan(alpha := float(found.values[0])):
        return RaterAgreement(len(given), Rate(None, None))
    # Full agreement has no spread to make an interval from.
    ends = Bounds.of(found.interval(0, (-1, 1))) if alpha != 1 else None
    return RaterAgreement(len(given), Rate(round(alpha, 6), ends))


def _ordinal_alpha(sums: Array) -> Array:
    """Each row is a matrix of coincidences. Two ratings are as far apart as their mean ranks."""
    observed = sums.reshape(len(sums), len(POINTS), -1)
    totals = observed.sum(axis=2)
    ranks = totals.cumsum(axis=1) - totals / 2
    distances = (ranks[:, :, None] - ranks[:, None, :]) ** 2
    expected = totals[:, :, None] * totals[:, None, :] / (totals.sum(axis=1) - 1)[:, None, None]
    found, by_chance = ((each * distances).sum(axis=(1, 2)) for each in (observed, expected))
    return np.asarray(1 - found / by_chance)[:, None]


def _with_care(judge: JudgeResults, trials: pd.DataFrame, scales: list[str]) -> Rater:
    found, answers = checked(judge, trials, "instructed"), scored(trials)
    flags, count = [*found.flags, *haste(judge)], len(answers)
    if count >= ENOUGH and (alike := answers["choice"].value_counts().max()) > MOST_ALIKE * count:
        flags.append(f"the same ratings for {alike} of {count} phrases")
    mean = round(float(answers[scales].to_numpy(float).mean()), 6) if count else None
    return Rater(**vars(replace(found, flags=tuple(flags))), mean=mean)
