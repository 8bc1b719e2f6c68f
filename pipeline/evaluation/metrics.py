"""Scores predictions: exact match, pronoun or description, each slot, and the texts.

Intervals and tests go by the corpus's groups, or else by dialogs.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.chrf import CHRF
from sklearn import metrics

from pipeline.corpus.frame import NO_FRAME, slot_of
from pipeline.evaluation.jackknife import mean_of
from pipeline.evaluation.peeking import peeking_tests
from pipeline.evaluation.results import (
    BY_CHANCE,
    HUMAN,
    NO_PHRASE,
    Accuracies,
    Difference,
    Interval,
    Metrics,
    PronounUse,
    SlotScores,
    TextScores,
)
from pipeline.systems.lineup import Lineup, Standing
from pipeline.systems.situations import are_pronouns

# Each measure of a text, and the most that it can be.
_TEXT_MEASURES = {"exact": 1.0, "word_edits": math.inf, "character_edits": math.inf, "chrf": 100.0}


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
    chances = anaphoric["pronoun_chance"].astype(float)
    summed = anaphoric["pronoun"].where(chances.isna(), chances > 0.5)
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
        pronouns_summed=_accuracies(_by_system(anaphoric, summed == anaphoric["said"]), lineup),
        peeking=peeking_tests(framed, lineup),
        summing=tuple(sorted(set(anaphoric["system"][chances.notna()]))),
        # Cross-validation puts nothing into words.
        texts={name: _text_scores(chosen[name]) for name in exact.rates if "human_text" in framed},
        misses={
            name: dict(sorted(Counter(chosen[name]["miss"].dropna()).items()))
            for name in exact.rates
            if lineup[name].is_chat or chosen[name]["miss"].notna().any()
        },
    )


def listener_scores(listened: pd.DataFrame, lineup: Lineup) -> Accuracies:
    """The speakers and the systems that can be judged are compared with each other."""
    if listened.empty:
        return Accuracies(0, 0, 0, {}, {}, ())
    found = listened.pivot(index=["group", "dialog", "item"], columns="source", values="found")
    rivals = [name for name, each in lineup.items() if each.is_judgeable and name in found]
    names = [name for name in (HUMAN, *lineup, NO_PHRASE, BY_CHANCE) if name in found]
    return _compared(found, names, [*reversed(rivals)], [HUMAN])


def matches(predictions: pd.DataFrame) -> pd.DataFrame:
    """Whether each system (a column) chose the speaker's frame, by group, dialog and item."""
    return _by_system(predictions, predictions["frame"] == predictions["human"])


def interval(right: "pd.Series[int]") -> Interval | None:
    """At 95%, going by the index's groups; None for one."""
    return mean_of(right, right.index.get_level_values("group")).interval(within=(0, 1))


def paired_difference(right: pd.DataFrame, first: str, second: str, among: int) -> Difference:
    gains = right[first] - right[second]
    found = mean_of(gains, right.index.get_level_values("group"))
    ends = found.interval(0, (-1, 1), among or 1) if first != second else None
    lead = round(float(gains.mean()), 6)
    return Difference(first, second, lead, ends, found.p(among or 1), among)


def _by_system(predictions: pd.DataFrame, right: "pd.Series[bool]") -> pd.DataFrame:
    scored = predictions.assign(right=right.astype(int))
    return scored.pivot(index=["group", "dialog", "item"], columns="system", values="right")


def _accuracies(right: pd.DataFrame, lineup: Lineup) -> Accuracies:
    names = [name for name in lineup if name in right]
    # Each system is set against those after it: the latest rival first, and the baselines last.
    rivals = [name for name in reversed(names) if lineup[name].is_judgeable]
    return _compared(right, names, rivals, [name for name in names if name not in rivals])


def _compared(
    right: pd.DataFrame, names: Sequence[str], rivals: Sequence[str], baselines: Sequence[str]
) -> Accuracies:
    """A rival is run to be set against the baselines and the built-in reference, which is the last.

    Each has a correction of its own, so that no finding depends on which others were run.
    """
    pairs, references = list(combinations([*rivals, *baselines], 2)), {*rivals[-1:], *baselines}
    planned = [
        (first, second) for first, second in pairs if first in rivals and second in references
    ]
    sizes = Counter(first for first, _ in planned)
    return Accuracies(
        n=len(right),
        dialogs=right.index.get_level_values("dialog").nunique(),
        groups=right.index.get_level_values("group").nunique(),
        rates={name: float(right[name].mean()) for name in names},
        intervals={name: interval(right[name]) for name in names},
        differences=tuple(
            paired_difference(right, *p, sizes[p[0]] * (p in planned)) for p in pairs
        ),
    )


def _text_scores(rows: pd.DataFrame) -> TextScores:
    chrf, spoken = CHRF(), rows["human_text"]
    # A miss costs as many edits as the longest phrase has, or saying nothing would pay.
    miss = 0, max(len(said.split()) for said in spoken), max(map(len, spoken)), 0

    @cache
    def scored(text: str, said: str) -> tuple[float, ...]:
        if not text:
            return miss
        edits = Levenshtein.distance(text.split(), said.split()), Levenshtein.distance(text, said)
        return text == said, *edits, chrf.sentence_score(text, [said]).score

    found = mean_of(list(map(scored, rows["own_text"], spoken)), rows["group"])
    ends = {
        name: found.interval(at, (0, most))
        for at, (name, most) in enumerate(_TEXT_MEASURES.items())
    }
    exact, words, characters, similarity = found.values.round(6).tolist()
    return TextScores(exact, words, characters, similarity, ends)


def _use(rows: pd.DataFrame) -> PronounUse:
    said, chosen = rows["said"], rows["pronoun"].eq(True)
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
