"""scikit-learn's boosted trees as plain data, so that they are stored without pickle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class ScoreTree:
    """Adds to the score of one `answer`. Node 0 is the root.

    A leaf has input -1 and its score in `value`. Any other node goes `left` if its input is at
    most its `value`.
    """

    answer: int
    input: tuple[int, ...]
    value: tuple[float, ...]
    left: tuple[int, ...]
    right: tuple[int, ...]

    def scores(self, matrix: Floats) -> Floats:
        inputs, values = np.array(self.input), np.array(self.value)
        left, right = np.array(self.left), np.array(self.right)
        nodes = np.zeros(len(matrix), dtype=np.intp)
        while len(rows := np.flatnonzero(inputs[nodes] >= 0)):
            at = nodes[rows]
            nodes[rows] = np.where(matrix[rows, inputs[at]] <= values[at], left[at], right[at])
        return np.asarray(values[nodes])


def score_trees(model: Any, weight: float = 1.0) -> Iterator[ScoreTree]:
    """The trees of a fitted HistGradientBoostingClassifier, each answer's base score as a leaf.

    scikit-learn offers only pickle, so this reads its private arrays; a test guards that.
    """
    # Between two answers there is one score, the second's; the first's stays zero.
    answers = [int(answer) for answer in model.classes_[-model.n_trees_per_iteration_ :]]
    for answer, base in zip(answers, model._baseline_prediction.ravel(), strict=True):
        yield constant(answer, round(float(base) * weight, 6))
    for predictors in model._predictors:
        for answer, predictor in zip(answers, predictors, strict=True):
            nodes = predictor.nodes
            is_leaf, scores = nodes["is_leaf"].astype(bool), np.round(nodes["value"] * weight, 6)
            yield ScoreTree(
                answer,
                tuple(np.where(is_leaf, -1, nodes["feature_idx"]).tolist()),
                tuple(np.where(is_leaf, scores, nodes["num_threshold"]).tolist()),
                tuple(nodes["left"].tolist()),
                tuple(nodes["right"].tolist()),
            )


def constant(answer: int, score: float) -> ScoreTree:
    return ScoreTree(answer, (-1,), (score,), (0,), (0,))
