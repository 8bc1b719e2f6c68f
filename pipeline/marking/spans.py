"""Learns which stretches of words are mentions.

Logistic regressions say of each word whether it begins, ends or lies in a mention. Boosted trees
then weigh whole spans, from what the regressions said of words that they had not been trained on.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, log_expit
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from pipeline.boosted_trees import Floats
from pipeline.corpus.dialog import Edges
from pipeline.marking.wording import Rows, WordTable

# Chosen by cross-validation in the training dialogs of four corpora.
_FOLDS, _C, _LEAST_EDGE, _LONGEST = 5, 0.7, 0.007, 20
_DIMENSIONS, _VECTOR_WEIGHT = 128, 5.0
# The chance of a span that the rule finds. With so many mentions to learn from, it counts half.
_BY_RULE, _TRUSTED = 0.6, 20
# Log odds that stand for "never".
_NEVER = -9.0


class Lesson(NamedTuple):
    wording: WordTable
    mentions: AbstractSet[Rows]


class SpanFinder:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        count = sum(len(each.mentions) for each in lessons)
        self._trust = 0.0
        if not count:
            return
        wordings, folds = [each.wording for each in lessons], _folds(lessons)
        self._columns = np.unique(np.concatenate([each.cues.indices for each in wordings]))
        if vectors := [each.vectors for each in wordings if each.vectors is not None]:
            stacked = np.vstack(vectors)
            self._axes = PCA(min(_DIMENSIONS, *stacked.shape), random_state=0).fit(stacked)
        cues = sparse.vstack([self._cues(each) for each in wordings], "csr")
        labels, fold_of = np.vstack([_labels(each) for each in lessons]), np.concatenate(folds)
        unseen = np.zeros(labels.shape)
        for held in (fold_of == fold for fold in np.unique(fold_of)):
            weights, base = _regress(cues[~held], labels[~held])
            unseen[held] = cues[held] @ weights + base
        self._weights, self._base = _regress(cues, labels)
        counts = _count_phrases(lessons, folds)
        self._phrases = {phrase: by_fold.sum(0) for phrase, by_fold in counts.items()}
        tables, truth, start = [], list[bool](), 0
        for (wording, mentions), fold in zip(lessons, folds, strict=True):
            odds = unseen[start : (start := start + len(fold))]
            if spans := _candidates(wording, odds):
                phrases = ((wording.phrase(*rows), fold[rows[0]]) for rows in spans)
                elsewhere = (
                    self._phrases[phrase] - counts[phrase][own] if phrase in counts else (0, 0)
                    for phrase, own in phrases
                )
                tables.append(_describe(wording, odds, spans, elsewhere))
                truth += (rows in mentions for rows in spans)
        if len(set(truth)) == 2:
            self._trust = count / (count + _TRUSTED)
            self._trees = HistGradientBoostingClassifier(
                learning_rate=0.05,
                max_iter=150,
                max_leaf_nodes=int(np.clip(count // 100, 4, 24)),
                min_samples_leaf=int(np.clip(count // 10, 3, 20)),
                l2_regularization=5,
                max_features=0.3,
                early_stopping=False,
                random_state=0,
            ).fit(np.vstack(tables), truth)

    def chances(self, wording: WordTable) -> dict[Edges, float]:
        """For each span that could be a mention, how likely it is one."""
        chances = dict.fromkeys(sorted(wording.by_rule), _BY_RULE * (1 - self._trust))
        if self._trust:
            odds = self._cues(wording) @ self._weights + self._base
            if spans := _candidates(wording, odds):
                counts = (self._phrases.get(wording.phrase(*rows), (0, 0)) for rows in spans)
                learned = self._trees.predict_proba(_describe(wording, odds, spans, counts))[:, 1]
                for rows, chance in zip(spans, learned.tolist(), strict=True):
                    chances[rows] = chances.get(rows, 0) + self._trust * chance
        return _with_whole_names(chances, wording)

    def _cues(self, wording: WordTable) -> Any:
        known = wording.cues[:, self._columns]
        if wording.vectors is None:
            return known
        reduced = self._axes.transform(wording.vectors) * _VECTOR_WEIGHT
        return sparse.hstack([known, sparse.csr_matrix(reduced)], "csr")


def _with_whole_names(chances: Mapping[Rows, float], wording: WordTable) -> dict[Edges, float]:
    """No span cuts a name. Too few are like "site of plane crash" for that to be learned."""
    whole: dict[Edges, float] = {}
    for (first, last), chance in chances.items():
        if wording.name_at.get(first, (first, first))[0] == first:
            edges = wording.edges(first, wording.name_at.get(last, (last, last))[1])
            whole[edges] = max(chance, whole.get(edges, 0))
    return whole


def _labels(lesson: Lesson) -> NDArray[np.bool_]:
    """Whether each word begins a mention, ends one, lies in one, and is joined to the next."""
    labels = np.zeros((len(lesson.wording.texts), 4), bool)
    for first, last in lesson.mentions:
        labels[first, 0] = labels[last, 1] = labels[first : last + 1, 2] = True
        labels[first:last, 3] = True
    return labels


def _folds(lessons: Sequence[Lesson]) -> list[NDArray[np.intp]]:
    """Each word's fold: by dialog or, among very few, by blocks of turns."""
    if len(lessons) >= 3:
        return [np.full(len(e.wording.texts), n % _FOLDS) for n, e in enumerate(lessons)]
    return [_FOLDS * each.wording.turn // (each.wording.turn.max() + 1) for each in lessons]


def _regress(cues: Any, labels: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    weights, base = np.zeros((cues.shape[1], labels.shape[1])), np.full(labels.shape[1], -5.0)
    for at, column in enumerate(labels.T):
        if 0 < column.sum() < len(column):
            model = LogisticRegression(C=_C, solver="liblinear", dual=True, tol=1, random_state=0)
            model.set_params(max_iter=1000).fit(cues, column)
            weights[:, at], base[at] = model.coef_[0], model.intercept_[0]
    return weights, base


def _count_phrases(
    lessons: Sequence[Lesson], folds: Sequence[NDArray[np.intp]]
) -> dict[str, NDArray[np.intp]]:
    """In each fold, how often a marked phrase was a mention, and how often it was said."""
    phrases = {each.wording.phrase(*rows) for each in lessons for rows in each.mentions}
    counts = {phrase: np.zeros((_FOLDS, 2), np.intp) for phrase in phrases}
    for (wording, mentions), fold in zip(lessons, folds, strict=True):
        for rows in wording.occurrences(phrases):
            counts[wording.phrase(*rows)][fold[rows[0]]] += rows in mentions, 1
    return counts


def _candidates(wording: WordTable, odds: Floats) -> list[Rows]:
    firsts, lasts = (np.flatnonzero(expit(odds[:, at]) > _LEAST_EDGE) for at in (0, 1))
    found = set(wording.by_rule)
    for first in firsts.tolist():
        near = lasts[slice(*np.searchsorted(lasts, (first, first + _LONGEST)))]
        near = near[wording.stretch[near] == wording.stretch[first]]
        found.update((first, last) for last in near.tolist())
    return sorted(found)


def _describe(
    wording: WordTable, odds: Floats, spans: Sequence[Rows], counts: Iterable[Any]
) -> Floats:
    """A row for each span. `counts` are those of `_count_phrases`, from other dialogs."""
    first, last = np.array(spans).T
    size, (begins, ends, inside, joined) = len(odds), odds.T
    steps = first[:, None] + np.arange(_LONGEST)
    within, rows = steps <= last[:, None], steps.clip(max=size - 1)
    but_last, but_first = steps < last[:, None], within & (steps > first[:, None])
    before, after = (first - 1).clip(0), (last + 1).clip(max=size - 1)
    opens = (first == 0) | (wording.turn[before] != wording.turn[first])
    closes = (last == size - 1) | (wording.turn[after] != wording.turn[last])
    # The log of the chance that every word is labelled as this span would have it.
    whole = (
        log_expit([begins[first], ends[last], -joined[last]]).sum(0)
        + log_expit(-joined[before]) * ~opens
        + (log_expit(joined) + log_expit(-ends))[rows].sum(1, where=but_last)
        + log_expit(-begins)[rows].sum(1, where=but_first)
    )

    def behind_rivals(edge: NDArray[np.intp]) -> Any:
        best = np.full(size, -np.inf)
        np.maximum.at(best, edge, whole)
        return whole - best[edge]

    marked, said = np.array(list(counts), float).T
    phrases, frequency = [wording.phrase(*each) for each in spans], Counter(wording.texts)
    repeats = Counter(phrases)
    of_edges = (begins[first], ends[last], joined[last], begins[first] + ends[last])
    of_words = (
        np.minimum(begins[first], ends[last]),
        inside[rows].min(1, where=within, initial=-_NEVER),
        inside[rows].mean(1, where=within),
        inside[rows].max(1, where=within, initial=_NEVER),
        joined[rows].min(1, where=but_last, initial=-_NEVER),
        ends[rows].max(1, where=but_last, initial=_NEVER),
        begins[rows].max(1, where=but_first, initial=_NEVER),
    )
    of_neighbours = (
        *(np.where(opens, _NEVER, each[before]) for each in (joined, inside, begins)),
        *(np.where(closes, _NEVER, each[after]) for each in (inside, ends, begins)),
    )
    of_form = (
        *(last - first, opens, closes, wording.turn[last] != wording.turn[first]),
        *(wording.kinds[each] for each in (first, last, before, after)),
        *(wording.naming[last], wording.naming[after] * ~closes, wording.naming[before] * ~opens),
        wording.naming[rows].max(1, where=within, initial=0),
        [each in wording.by_rule for each in spans],
    )
    of_use = (
        *(marked, marked / (said + 1)),
        [repeats[phrase] for phrase in phrases],
        [frequency[wording.texts[row]] for row in last],
    )
    of_whole = (whole, behind_rivals(first), behind_rivals(last))
    return np.column_stack([*of_whole, *of_edges, *of_words, *of_neighbours, *of_form, *of_use])
