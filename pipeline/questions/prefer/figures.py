"""Comparisons, agreement, the ranking and each judge's care, from the answers that count.

Intervals treat both the judges and the groups of dialogs as samples.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from pipeline.design.keys import Key, Source
from pipeline.design.loads import all_sources
from pipeline.evaluation.jackknife import Array, jackknife, mean_of
from pipeline.questions.prefer.form import Choice
from pipeline.questions.prefer.ranking import rank
from pipeline.questions.prefer.results import (
    Agreement,
    Comparison,
    Comparisons,
    Figures,
    JudgeChoices,
    Pair,
    QuestionResults,
    Scores,
)
from pipeline.score.care import ENOUGH, UNLIKELY, haste
from pipeline.score.estimates import compared, rate_of
from pipeline.score.results import Bounds, JudgeResults, Rate

FIRST, SECOND, EQUAL = range(3)
# An identical pair that no judge got: its two sources, its group and its weight.
_Tie = tuple[str, str, str, float]
# The group of those, if an earlier release's key does not say. Such figures get no interval.
_UNKNOWN = ""
# The share of ties at which a flag begins.
MOST_TIES = 0.9


def described(trials: pd.DataFrame) -> pd.DataFrame:
    choice = trials["choice"]
    sides = [
        (choice == Choice.OPTION_1, trials["source_1"]),
        (choice == Choice.OPTION_2, trials["source_2"]),
    ]
    return trials.assign(
        preferred=choice.case_when(sides),
        identical=trials["text_1"] == trials["text_2"],
        # A key's table may have lost this column.
        borrowed=trials["borrowed"].eq(True) if "borrowed" in trials else False,
    )


def score(key: Key, trials: pd.DataFrame, common: Mapping[str, Any]) -> QuestionResults:
    answers = trials[trials["choice"] != ""]
    judges = (_with_choices(j, answers[answers["judge"] == j.judge]) for j in common["judges"])

    def analysed(counted: pd.DataFrame) -> Scores:
        return analyse(counted, key.systems, _unsent_ties(key, trials, counted))

    return QuestionResults(
        **{**common, "judges": tuple(judges)},
        results=analysed(answers[~answers["excluded"]]),
        before_exclusions=analysed(answers) if trials["excluded"].any() else None,
        borrowed_items=tuple(sorted(set(trials["item"][trials["borrowed"]]))),
    )


def _unsent_ties(key: Key, trials: pd.DataFrame, counted: pd.DataFrame) -> Iterator[_Tie]:
    """Each weighs as much as is answered of its dialog, so that ties do not swamp half a study."""
    is_counted = pd.Series(trials.index.isin(counted.index))
    groups = dict(zip(trials["dialog"], trials["group"], strict=True))
    for first, second in combinations(all_sources(key.systems), 2):
        sent = trials["source_1"].isin((first, second)) & trials["source_2"].isin((first, second))
        name, answered = f"{first}_vs_{second}", is_counted[sent]
        if (count := key.unsent.get(name)) and answered.any():
            shares, overall = answered.groupby(trials["dialog"]).mean(), answered.mean()
            for dialog, ties in key.unsent_by_dialog.get(name, {_UNKNOWN: count}).items():
                if weight := shares.get(dialog, overall):
                    yield from [(first, second, groups.get(dialog, dialog), weight)] * ties


def analyse(
    answers: pd.DataFrame, systems: Sequence[str] = (Source.SYSTEM,), unsent: Iterable[_Tie] = ()
) -> Scores:
    """Where all answers are on one `group`, its items stand in for groups."""
    order = {source: at for at, source in enumerate(all_sources(systems))}
    one, other = answers["source_1"], answers["source_2"]
    in_order = one.map(order) < other.map(order)
    first, second = one.where(in_order, other), other.where(in_order, one)
    preferred = [answers["preferred"] == first, answers["preferred"] == second]
    ties = pd.DataFrame(unsent, columns=["first", "second", "group", "weight"]).assign(
        outcome=EQUAL
    )
    if answers["group"].nunique() == 1:
        answers = answers.assign(group=answers["item"])
        ties["group"] = [g if g == _UNKNOWN else str(at) for at, g in enumerate(ties["group"])]
    outcome = np.select(preferred, [FIRST, SECOND], EQUAL)
    answers = answers.assign(first=first, second=second, outcome=outcome, weight=1.0)
    differing = answers[~answers["identical"].astype(bool)]
    return Scores(_figures(answers, ties, systems), _figures(differing, ties[:0], systems))


def _figures(answers: pd.DataFrame, ties: pd.DataFrame, systems: Sequence[str]) -> Figures:
    """The paper's comparisons take all judged systems together. A row with no judge is unsent."""
    answers = answers.reset_index(drop=True)
    same = ["item", "first", "second"]
    doubled = answers[answers.duplicated(same, keep=False)]
    every = pd.concat([answers, ties], ignore_index=True) if len(ties) else answers
    by_system = every[every["first"].isin([*systems])]
    main = by_system[by_system["second"] == Source.HUMAN]
    # Nothing says which part an unsent pair belongs to.
    answered = main[main["judge"].notna()]
    borrowed = answered["borrowed"].astype(bool)
    rows, among = dict(list(every.groupby(["first", "second"]))), dict(compared(systems))
    pairs = [pair for pair in combinations(all_sources(systems), 2) if pair in rows]
    return Figures(
        comparisons=Comparisons(
            system_vs_human=_compare(main),
            system_vs_random=_compare(by_system[by_system["second"] == Source.RANDOM]),
            human_vs_random=_compare(every[every["first"] == Source.HUMAN]),
        ),
        agreement=agreement_of(doubled.assign(unit=doubled.groupby(same).ngroup())),
        doubly_judged=_compare(answered[answered.index.isin(doubled.index)]),
        borrowed=_compare(answered[borrowed]),
        not_borrowed=_compare(answered[~borrowed]),
        pairs=tuple(_pair(pair, rows[pair].reset_index(), among[pair]) for pair in pairs),
        ranking=rank(answers),
    )


def _counts(rows: pd.DataFrame) -> tuple[int, int, int, int, int]:
    """Of the answers, of each outcome among them, and of the unsent ties."""
    given = rows["outcome"][rows["judge"].notna()]
    first, second, equal = (int((given == outcome).sum()) for outcome in (FIRST, SECOND, EQUAL))
    return len(given), first, second, equal, round(rows["weight"].sum()) - len(given)


def _compare(rows: pd.DataFrame) -> Comparison:
    rows = rows.reset_index(drop=True)
    (n, first, second, equal, unsent), lost = _counts(rows), rows["outcome"] == SECOND
    clusters = rows["group"], rows["judge"].dropna(), rows["weight"]
    kept, beaten = (rate_of(hits, *clusters) for hits in (~lost, lost))
    if _UNKNOWN in set(rows["group"]):
        kept, beaten = Rate(kept.value, None), Rate(beaten.value, None)
    return Comparison(n, first, second, equal, kept, beaten, unsent)


def _pair(sources: tuple[str, str], rows: pd.DataFrame, among: int) -> Pair:
    n, first, second, equal, unsent = _counts(rows)
    value, placed = float((first - second) / rows["weight"].sum()), rows[rows["group"] != _UNKNOWN]
    gains = placed["outcome"].map({FIRST: 1, SECOND: -1, EQUAL: 0})
    found = mean_of(gains, placed["group"], placed["judge"].dropna(), placed["weight"])
    ends = found.interval(0, (-1, 1), among) if len(placed) == len(rows) else None
    lead = Rate(value, Bounds.of(ends))
    return Pair(sources, n, first, second, equal, lead, found.p(among), among, unsent)


def agreement_of(answers: pd.DataFrame) -> Agreement:
    """On the `outcome`, among the two or more answers to each `unit`, which are numbered from 0."""
    if answers.empty:
        return Agreement(0, 0, None, None, None, None, None)
    chosen = (
        pd.crosstab(answers["unit"], answers["outcome"])
        .reindex(columns=range(3), fill_value=0)
        .to_numpy()
    )
    size = chosen.sum(axis=1)
    pairs, agreed = size * (size - 1) // 2, (chosen * (chosen - 1)).sum(axis=1) // 2
    units = answers.groupby("unit")[["group", "first", "second"]].first()
    clusters = units["group"], answers.set_index("unit")["judge"]
    comparison = pd.get_dummies(units.groupby(["first", "second"]).ngroup()).to_numpy()
    pooled = (comparison[:, :, None] * chosen[:, None, :]).reshape(len(units), -1)
    found = jackknife(np.column_stack([size * agreed / pairs, pooled]), _beyond_chance, *clusters)
    raw = rate_of(pd.Series(agreed / pairs), *clusters)
    kappa, alpha, expected = (None if math.isnan(v) else float(v) for v in found.values)
    # Full agreement has no spread to make an interval from.
    ends = [Bounds.of(found.interval(at, (-1, 1))) if kappa != 1 else None for at in (0, 1)]
    return Agreement(
        pairs=int(pairs.sum()),
        agreed=int(agreed.sum()),
        raw=raw.value,
        expected=expected,
        kappa=kappa,
        raw_interval=raw.interval,
        kappa_interval=ends[0],
        alpha=alpha,
        alpha_interval=ends[1],
    )


def _beyond_chance(sums: Array) -> Array:
    """Fleiss's kappa, Krippendorff's alpha, and the expected agreement.

    Answers are pooled within each pair of sources, so the order of the systems does not matter.
    """
    agreeing, pooled = sums[:, 0], sums[:, 1:].reshape(len(sums), -1, 3)
    sizes, squares = pooled.sum(axis=2), (pooled**2).sum(axis=2)
    answers = sizes.sum(axis=1)
    expected = (squares / np.maximum(sizes, 1)).sum(axis=1) / answers
    unbiased = ((squares - sizes) / np.maximum(sizes - 1, 1)).sum(axis=1) / answers
    kappa, alpha = ((agreeing / answers - each) / (1 - each) for each in (expected, unbiased))
    return np.column_stack([kappa, alpha, expected])


def _with_choices(judge: JudgeResults, answers: pd.DataFrame) -> JudgeChoices:
    """`answers` are this judge's."""
    ones, twos, ties = (int((answers["choice"] == choice).sum()) for choice in Choice)
    checks = answers["choice"][answers["identical"]]
    tail = float(bdtr(min(ones, twos), ones + twos, 0.5))
    results = JudgeChoices(
        **vars(judge),
        option_1=ones,
        option_2=twos,
        equal=ties,
        option_1_share=ones / (ones + twos) if ones + twos else None,
        side_bias_p=float(f"{min(1.0, 2 * tail):.6g}") if ones + twos else None,
        identical=len(checks),
        identical_called_equal=int((checks == Choice.EQUAL).sum()),
    )
    return replace(results, flags=tuple(_flags(results)))


def _flags(judge: JudgeChoices) -> Iterator[str]:
    sided, differing = judge.option_1 + judge.option_2, judge.answered - judge.identical
    if judge.side_bias_p is not None and judge.side_bias_p < UNLIKELY:
        side, count = max((1, judge.option_1), (2, judge.option_2), key=lambda each: each[1])
        yield f"option {side} in {count} of {sided}"
    if judge.identical >= 2 and 2 * judge.identical_called_equal < judge.identical:
        yield f"{judge.identical_called_equal} of {judge.identical} identical pairs called equal"
    ties = judge.equal - judge.identical_called_equal
    if differing >= ENOUGH and ties > MOST_TIES * differing:
        yield f"{ties} of {differing} differing pairs called equal"
    yield from haste(judge)
