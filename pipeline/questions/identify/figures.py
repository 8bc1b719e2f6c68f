"""Accuracy, times, confusions and each judge's care, from the answers that count."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy.special import bdtrc

from pipeline.design.keys import Key
from pipeline.design.loads import all_sources
from pipeline.questions.identify.results import (
    IdentificationFigures,
    IdentificationScores,
    Identified,
    Identifier,
    MixUp,
    QuestionResults,
)
from pipeline.score.care import ENOUGH, checked, haste
from pipeline.score.estimates import as_medians, average_of, contrasts_of, scored, shares_of
from pipeline.score.results import JudgeResults

# Seconds in which nobody reads a phrase and reaches its object.
FASTEST = 0.4
# A judge is flagged whom guessing would match this often.
LIKE_GUESSING = 0.01
_CONFUSIONS = 20


def described(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(
        correct=trials["choice"] == trials["target"],
        chance=(1 / (trials["objects"].str.count(", ") + 1)).round(6),
    )


def score(key: Key, trials: pd.DataFrame, common: Mapping[str, Any]) -> QuestionResults:
    by_judge = dict(list(trials.groupby("judge")))
    judges = tuple(_with_care(judge, by_judge[judge.judge]) for judge in common["judges"])
    is_excluded = trials["excluded"]
    return QuestionResults(
        **{**common, "judges": judges},
        results=_scores(scored(trials[~is_excluded]), key.systems),
        before_exclusions=_scores(scored(trials), key.systems) if is_excluded.any() else None,
    )


def _scores(answers: pd.DataFrame, systems: Sequence[str]) -> IdentificationScores:
    is_later = answers["anaphoric"].astype(bool)
    parts = (answers, answers[~is_later], answers[is_later])
    every, first, later = (analyse(part, systems) for part in parts)
    return IdentificationScores(every, first, later, tuple(_confusions(answers)))


def analyse(answers: pd.DataFrame, systems: Sequence[str]) -> IdentificationFigures:
    timed = as_medians(answers[answers["correct"] & answers["seconds"].notna()], "seconds")
    rows = dict(list(answers.groupby("source")))
    return IdentificationFigures(
        identification=tuple(
            _identified(source, rows[source], timed[timed["source"] == source])
            for source in all_sources(systems)
            if source in rows
        ),
        accuracy_differences=contrasts_of(answers, "correct", systems, 1),
        time_differences=contrasts_of(timed, "seconds", systems, math.inf),
    )


def _identified(source: str, answers: pd.DataFrame, timed: pd.DataFrame) -> Identified:
    time, found = average_of(timed, "seconds", (0, math.inf)), answers["listener"]
    agreeing = 1 - (found - answers["correct"]).abs()
    return Identified(
        source=source,
        n=len(answers),
        correct=int(answers["correct"].sum()),
        accuracy=shares_of(answers, answers["correct"])[0],
        chance=round(float(answers["chance"].mean()), 6),
        timed=len(timed),
        median_seconds=time.value,
        median_interval=time.interval,
        listener=None if found.hasnans else round(float(found.mean()), 6),
        listener_agrees=None if found.hasnans else round(float(agreeing.mean()), 6),
    )


def _confusions(answers: pd.DataFrame) -> Iterator[MixUp]:
    asked = answers.value_counts(["dialog", "target"]).to_dict()
    wrong = answers[~answers["correct"]].groupby(["dialog", "target", "choice"]).size()
    commonest = wrong.sort_values(ascending=False, kind="stable").head(_CONFUSIONS)
    for dialog, target, chosen, count in commonest.reset_index().to_numpy():
        yield MixUp(dialog, target, chosen, count, asked[dialog, target])


def _with_care(judge: JudgeResults, trials: pd.DataFrame) -> Identifier:
    found, answers = checked(judge, trials, "target"), scored(trials)
    flags, right = [*found.flags, *haste(judge, FASTEST)], int(answers["correct"].sum())
    count, chance = len(answers), answers["chance"].mean()
    if count >= ENOUGH and bdtrc(right - 1, count, chance) > LIKE_GUESSING:
        flags.append(f"{right} of {count} right, where chance gives {count * chance:.0f}")
    accuracy = round(right / count, 6) if count else None
    return Identifier(**vars(replace(found, flags=tuple(flags))), accuracy=accuracy)
