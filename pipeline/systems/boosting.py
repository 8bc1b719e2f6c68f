"""Gradient-boosted trees over whole frames, stopped early by dialogs that they did not see."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from pipeline.boosted_trees import ScoreTree, constant, score_trees
from pipeline.build.files import dump, load
from pipeline.corpus.settings import Settings
from pipeline.corpus.splits import fold_numbers
from pipeline.systems.columns import Category, Input, common_inputs, input_matrix
from pipeline.systems.protocol import Situations, StoredSystem
from pipeline.systems.situations import ranked_answer

# The model is the mean of this many, each stopped by a fifth of the dialogs that it did not see.
# That steadies a small corpus's model; a large one makes do with one member and longer steps.
MEMBERS = 3
LARGE_CORPUS = 4000
FOLDS = 5
# A frame rarer than this is never the likeliest, and would only slow the fit.
RAREST_FRAME = 0.005
# A member's score for a frame that it never saw.
UNSEEN = -20.0


@dataclass(frozen=True)
class Ensemble:
    """boosting.json. The frame whose trees add up to the highest score is chosen."""

    frames: tuple[str, ...]
    inputs: tuple[Input, ...]
    trees: tuple[ScoreTree, ...]
    format: int = 1


class Boosting(StoredSystem):
    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        is_common = frames.map(frames.value_counts()) >= RAREST_FRAME * len(frames)
        features, answers = situations.features[is_common], Category.of(frames[is_common])
        inputs = common_inputs(features)
        matrix = input_matrix(inputs, features)
        folds = np.array(fold_numbers(situations.groups[is_common].tolist(), FOLDS, self.seed))
        members, is_large = [], len(features) >= LARGE_CORPUS
        for fold in np.unique(folds)[: 1 if is_large else MEMBERS]:
            fitted = folds != fold
            checked = ~fitted & np.isin(answers.codes, answers.codes[fitted])
            if inputs and checked.any() and len(np.unique(answers.codes[fitted])) > 1:
                model = _classifier(0.2 if is_large else 0.1, self.seed)
                with threadpool_limits(1):  # sums over threads would vary with the machine
                    model.fit(
                        matrix[fitted],
                        answers.codes[fitted],
                        X_val=matrix[checked],
                        y_val=answers.codes[checked],
                    )
                members.append(model)
        trees = [tree for model in members for tree in score_trees(model, 1 / len(members))]
        for model in members:
            unseen = sorted(set(range(len(answers.levels))) - set(model.classes_))
            trees += (constant(frame, UNSEEN / len(members)) for frame in unseen)
        most_frequent = constant(int(np.bincount(answers.codes).argmax()), 1.0)
        self.ensemble = Ensemble(answers.levels, inputs, tuple(trees or [most_frequent]))

    def predict(self, situations: Situations) -> pd.DataFrame:
        matrix = input_matrix(self.ensemble.inputs, situations.features)
        scores = np.zeros((len(matrix), len(self.ensemble.frames)))
        for tree in self.ensemble.trees:
            scores[:, tree.answer] += tree.scores(matrix)
        chances = softmax(scores, axis=1)
        return ranked_answer(dict(zip(self.ensemble.frames, row, strict=True)) for row in chances)

    def describe(self) -> str:
        return "Gradient boosting predicted whole frames from the same features."

    def save(self, file: Path, settings: Settings) -> None:
        dump(file, self.ensemble)

    def load(self, file: Path) -> None:
        self.ensemble = load(file, Ensemble)


def _classifier(learning_rate: float, seed: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        learning_rate=learning_rate,
        max_iter=300,
        max_leaf_nodes=8,
        min_samples_leaf=20,
        l2_regularization=10.0,
        max_features=0.25,
        max_bins=32,
        early_stopping=True,
        n_iter_no_change=5,
        random_state=seed % 2**32,
    )
