"""A decision tree for each slot, its size tuned by cross-validation within the training items."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from pipeline.boosted_trees import Floats
from pipeline.corpus.frame import slot_of
from pipeline.corpus.settings import Settings
from pipeline.corpus.splits import fold_numbers
from pipeline.generation.cascade import SLOTS, Cascade, Node, Question, load_model, save_model
from pipeline.systems.columns import UNKNOWN, Category, Columns, Indices
from pipeline.systems.protocol import Situations, StoredSystem
from pipeline.systems.situations import ranked_answer

FOLDS = 5
LEAVES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
# How many examples' weight a node gives to its parent's chances.
SHRINKAGE = (4.0, 16.0, 64.0)
SMALLEST_LEAF = 5
# A word or other value needs this many examples, or this share of them, to be named in a question.
RAREST_COUNT, RAREST_SHARE = 16, 0.002


class Trees(StoredSystem):
    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        columns = Columns.of(situations.features)
        folds = np.array(fold_numbers(situations.groups.tolist(), FOLDS, self.seed))
        trees = {}
        for slot in SLOTS:
            answers = Category.of(slot_of(frame, slot) for frame in frames)
            leaves, shrinkage = _tune(columns, answers, folds)
            grown = _Grown(columns, answers, np.arange(len(frames)))
            trees[slot] = grown.pruned(0, leaves, grown.chances(shrinkage))
            columns = Columns(columns.numbers, {**columns.categories, slot: answers})
        self.cascade = Cascade(dict(sorted(Counter(frames).items())), **trees)

    def predict(self, situations: Situations) -> pd.DataFrame:
        rows: list[Any] = situations.features.to_dict("records")
        return ranked_answer(map(self.cascade.chances, rows))

    def describe(self) -> str:
        leaves = {slot.title(): self.cascade.tree(slot).leaves for slot in SLOTS}
        sizes = "; ".join(f"{s}: {n} {'leaf' if n == 1 else 'leaves'}" for s, n in leaves.items())
        return (
            f"One tree per slot was grown with scikit-learn ({sizes}), each seeing the slots "
            "before it. Size and smoothing were chosen by log loss in cross-validation within the "
            "training dialogs, and the most probable frame among those seen in training was "
            "predicted."
        )

    def save(self, file: Path, settings: Settings) -> None:
        save_model(file, self.cascade, settings, self.seed)

    def load(self, file: Path) -> None:
        self.cascade = load_model(file).trees


def _tune(columns: Columns, answers: Category, folds: Indices) -> tuple[int, float]:
    """By held-out log loss, which is far steadier than accuracy on a small corpus."""
    losses = dict.fromkeys(product(LEAVES, SHRINKAGE), 0.0)
    for fold in np.unique(folds):
        held_out = np.flatnonzero(folds == fold)
        grown = _Grown(columns, answers, np.flatnonzero(folds != fold))
        reached = grown.leaves_of(held_out)
        chances = {shrinkage: grown.chances(shrinkage) for shrinkage in SHRINKAGE}
        for leaves in LEAVES:
            nodes = grown.stand_ins(leaves)[reached]
            for shrinkage in SHRINKAGE:
                right = chances[shrinkage][nodes, answers.codes[held_out]]
                losses[leaves, shrinkage] -= float(np.log(right).sum())
    return min(losses, key=lambda setting: round(losses[setting], 6))


@dataclass(frozen=True)
class _Ranking:
    """A category's values, scored by how often they go with one answer.

    A threshold on the score asks about a whole set of values at once. Rare values share `usual`.
    """

    feature: str
    scores: Mapping[str, float]
    usual: float


class _Grown:
    """A tree grown best split first, so that its first nodes are its own best pruned versions."""

    def __init__(self, columns: Columns, answers: Category, rows: Indices) -> None:
        self._values = answers.levels
        self._sources: list[str | _Ranking] = list(columns.numbers)
        self._levels = {name: _fine_levels(values) for name, values in columns.numbers.items()}
        arrays = [
            values if (levels := self._levels[name]) is None else np.searchsorted(levels, values)
            for name, values in columns.numbers.items()
        ]
        for name, category in columns.categories.items():
            for ranking, array in _rankings(name, category, answers, rows):
                self._sources.append(ranking)
                arrays.append(array)
        self._matrix = np.column_stack(arrays or [np.zeros(len(answers.codes))]).astype(np.float32)
        model = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=LEAVES[-1],
            min_samples_leaf=SMALLEST_LEAF,
            random_state=0,
        ).fit(self._matrix[rows], answers.codes[rows])
        self._tree = model.tree_
        self._counts = np.zeros((self._tree.node_count, len(answers.levels)))
        self._counts[:, model.classes_] = (
            self._tree.value[:, 0] * self._tree.n_node_samples[:, None]
        )
        self._parents = np.zeros(self._tree.node_count, dtype=np.intp)
        for children in (self._tree.children_left, self._tree.children_right):
            self._parents[children[children >= 0]] = np.flatnonzero(children >= 0)

    def leaves_of(self, rows: Indices) -> Indices:
        return np.asarray(self._tree.apply(self._matrix[rows]))

    def stand_ins(self, leaves: int) -> Indices:
        """For each node, its nearest ancestor that remains in a tree of this many leaves."""
        kept = np.arange(len(self._parents))
        for node in range(2 * leaves - 1, len(kept)):
            kept[node] = kept[self._parents[node]]
        return kept

    def chances(self, shrinkage: float) -> Floats:
        chances = self._counts + 0.5
        chances[0] /= chances[0].sum()
        for node in range(1, len(chances)):
            weighted = self._counts[node] + shrinkage * chances[self._parents[node]]
            chances[node] = weighted / weighted.sum()
        return chances

    def pruned(self, node: int, leaves: int, chances: Floats) -> Node:
        examples = int(self._tree.n_node_samples[node])
        rounded = {v: round(float(c), 4) for v, c in zip(self._values, chances[node], strict=True)}
        left, right = self._tree.children_left[node], self._tree.children_right[node]
        if not 0 <= left < 2 * leaves - 1:
            return Node(examples, rounded)
        question, left_is_yes = self._question(node)
        yes, no = (left, right) if left_is_yes else (right, left)
        branches = (self.pruned(child, leaves, chances) for child in (yes, no))
        return Node(examples, rounded, question, *branches)

    def _question(self, node: int) -> tuple[Question, bool]:
        source, threshold = self._sources[self._tree.feature[node]], self._tree.threshold[node]
        if isinstance(source, str):
            at_most = round(float(threshold), 6)
            if (levels := self._levels[source]) is not None:
                at_most = _between(*levels[int(threshold) : int(threshold) + 2].tolist())
            return Question(source, at_most=None if at_most < UNKNOWN / 4 else at_most), True
        # Name the side without the rare values, so that an unseen word is treated as rare.
        usual_is_left = bool(np.float32(source.usual) <= threshold)
        named = [
            v for v, s in source.scores.items() if (np.float32(s) <= threshold) != usual_is_left
        ]
        return Question(source.feature, among=tuple(named)), not usual_is_left


def _fine_levels(values: Floats) -> Floats | None:
    """The sorted values, if they lie too close for scikit-learn's 32 bits or for six decimals.

    Such a column is split by rank.
    """
    levels = np.unique(values)
    known = levels[levels != UNKNOWN]
    is_fine = (np.diff(known) < np.maximum(1e-5, 1e-6 * np.abs(known[1:]))).any()
    return levels if is_fine or np.abs(known).max(initial=0) > 2**24 else None


def _between(low: float, high: float) -> float:
    """A short number near the middle."""
    middle = (low + high) / 2
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    near = (n for n in shortened if abs(n - middle) < (high - low) / 20 and low <= n < high)
    return next(near, low)


def _rankings(
    name: str, category: Category, answers: Category, rows: Indices
) -> list[tuple[_Ranking, Floats]]:
    counts = np.zeros((len(category.levels), len(answers.levels)))
    np.add.at(counts, (category.codes[rows], answers.codes[rows]), 1)
    is_common = counts.sum(axis=1) >= max(RAREST_COUNT, RAREST_SHARE * len(rows))
    overall = counts.sum(axis=0) / len(rows)
    rare = counts[~is_common].sum(axis=0)
    usual = (rare + RAREST_COUNT * overall) / (rare.sum() + RAREST_COUNT)
    scores = (counts + RAREST_COUNT * overall) / (counts.sum(axis=1)[:, None] + RAREST_COUNT)
    scores[~is_common] = usual
    common = np.flatnonzero(is_common)
    # With two answers, or two values, one ranking says it all.
    needed = 1 if 2 in counts.shape else len(answers.levels)
    return [
        (
            _Ranking(name, {category.levels[i]: scores[i, answer] for i in common}, usual[answer]),
            scores[category.codes, answer],
        )
        for answer in range(needed)
    ]
