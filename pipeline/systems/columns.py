"""Features as arrays, for the models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.boosted_trees import Floats
from pipeline.features.values import Value, as_level, as_number

Indices = NDArray[np.intp]

# Below every real value, so that a tree can split the unknown from the known.
UNKNOWN = -1e15
RAREST_COUNT, RAREST_SHARE = 8, 0.005


@dataclass(frozen=True)
class Category:
    """A feature's distinct values, and for each example the index of its own."""

    levels: tuple[str, ...]
    codes: Indices

    @classmethod
    def of(cls, values: Iterable[Value]) -> "Category":
        codes, levels = pd.Index([as_level(value) for value in values]).factorize(sort=True)
        return cls(tuple(levels), codes)


@dataclass(frozen=True)
class Columns:
    numbers: Mapping[str, Floats]
    categories: Mapping[str, Category]

    @classmethod
    def of(cls, features: pd.DataFrame) -> "Columns":
        """A feature is a number if every known value is one. Constant ones are left out."""
        numbers, categories = {}, {}
        for name in features.columns[features.nunique(dropna=False) > 1]:
            if UNKNOWN in number_column(features[name].dropna().drop_duplicates().tolist()):
                categories[name] = Category.of(features[name].tolist())
            else:
                numbers[name] = number_column(features[name].tolist())
        return cls(numbers, categories)


def number_column(values: Iterable[Value]) -> Floats:
    numbers = np.array([as_number(value) for value in values])
    return np.where(np.isnan(numbers), UNKNOWN, numbers)


@dataclass(frozen=True)
class Input:
    """A feature's number or, if `level` is given, 1 where the feature has that value."""

    feature: str
    level: str | None = None


def common_inputs(features: pd.DataFrame) -> tuple[Input, ...]:
    """Every number, and the values of categories that are not rare."""
    columns, least = Columns.of(features), max(RAREST_COUNT, RAREST_SHARE * len(features))
    levels = (
        Input(name, level)
        for name, category in columns.categories.items()
        for level, count in zip(category.levels, np.bincount(category.codes), strict=True)
        if count >= least
    )
    return (*map(Input, columns.numbers), *levels)


def input_matrix(inputs: Sequence[Input], features: pd.DataFrame) -> Floats:
    categories = {entry.feature for entry in inputs if entry.level is not None}
    levels = {name: np.array([as_level(v) for v in features[name].tolist()]) for name in categories}
    matrix = np.empty((len(features), len(inputs)), order="F")
    for column, entry in enumerate(inputs):
        if entry.level is None:
            matrix[:, column] = number_column(features[entry.feature].tolist())
        else:
            matrix[:, column] = levels[entry.feature] == entry.level
    return matrix
