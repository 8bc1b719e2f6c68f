"""model.json: the three decision trees as plain data, and how they choose a frame.

The live generator needs no more than this, and so no heavy library.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pipeline.build.files import dump
from pipeline.corpus.frame import Frame
from pipeline.corpus.settings import Settings
from pipeline.features.tracker import FeatureSettings
from pipeline.features.values import Features, Value, as_level, as_number
from pipeline.formats.text import read_stored
from pipeline.generation.wordstock import Wordstock

# In the order of prediction: each tree sees the slots before it.
SLOTS = ("mod", "det", "head")
FORMAT = 1


@dataclass(frozen=True)
class Question:
    """Is the feature `among` these values or, if none are given, `at_most` this number?

    An unknown number is at most anything; where `at_most` is None too, only the unknown is.
    """

    feature: str
    among: tuple[str, ...] = ()
    at_most: float | None = None

    def holds_for(self, value: Value) -> bool:
        if self.among:
            return as_level(value) in self.among
        number = as_number(value)
        return math.isnan(number) or (self.at_most is not None and number <= self.at_most)

    def worded(self, holds: bool) -> str:
        negation = "" if holds else "not "
        if self.among:
            values = ", ".join(f'"{level}"' if level else "unknown" for level in self.among)
            return f"{self.feature} is {negation}{'one of ' * (len(self.among) > 1)}{values}"
        if self.at_most is None:
            return f"{self.feature} is {'unknown' if holds else 'known'}"
        return f"{self.feature} {'<=' if holds else '>'} {self.at_most:.15g}"


@dataclass(frozen=True)
class Node:
    """`examples` reached this node in training, and `chances` are those of the slot's values."""

    examples: int
    chances: Mapping[str, float]
    question: Question | None = None
    yes: "Node | None" = None
    no: "Node | None" = None

    @property
    def likeliest(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def leaves(self) -> int:
        return self.yes.leaves + self.no.leaves if self.yes and self.no else 1

    def descend(self, features: Features) -> tuple["Node", list[tuple[Question, bool]]]:
        """The leaf for these features, and each question on the way with its answer."""
        node, path = self, []
        while node.question and node.yes and node.no:
            holds = node.question.holds_for(features.get(node.question.feature))
            path.append((node.question, holds))
            node = node.yes if holds else node.no
        return node, path


@dataclass(frozen=True)
class Cascade:
    """`frames` counts the frames of the training targets; no other is ever chosen."""

    frames: Mapping[str, int]
    mod: Node
    det: Node
    head: Node

    def __post_init__(self) -> None:
        if not self.frames or not all(Frame.parse(frame).is_sayable for frame in self.frames):
            raise ValueError("its frames cannot all be said")

    def tree(self, slot: str) -> Node:
        return {"mod": self.mod, "det": self.det, "head": self.head}[slot]

    def chances(self, features: Features) -> dict[str, float]:
        found = self._chances(dict(features), (), 1.0)
        return {f"{det}/{head}/{mod}": chance for (mod, det, head), chance in found}

    def ranked(self, features: Features) -> list[Frame]:
        """The most probable whole frame first. It need not have each tree's likeliest value."""
        chances = self.chances(features)
        return list(map(Frame.parse, sorted(chances, key=lambda frame: -chances[frame])))

    def explain(self, features: Features, frame: Frame) -> dict[str, tuple[str, ...]]:
        """For each slot, what its tree found true on the way to its leaf."""
        known = {**features, **{slot: str(getattr(frame, slot)) for slot in SLOTS}}
        return {
            slot: tuple(q.worded(holds) for q, holds in self.tree(slot).descend(known)[1])
            for slot in SLOTS
        }

    @cached_property
    def _continuations(self) -> dict[tuple[str, ...], list[str]]:
        seen = {tuple(str(getattr(Frame.parse(f), slot)) for slot in SLOTS) for f in self.frames}
        return {
            values[:length]: sorted({v[length] for v in seen if v[:length] == values[:length]})
            for values in seen
            for length in range(len(SLOTS))
        }

    def _chances(
        self, features: dict[str, Value], chosen: tuple[str, ...], chance: float
    ) -> Iterator[tuple[tuple[str, ...], float]]:
        if len(chosen) == len(SLOTS):
            yield chosen, chance
            return
        slot, allowed = SLOTS[len(chosen)], self._continuations[chosen]
        leaf, _ = self.tree(slot).descend(features)
        # Stored chances are rounded, and may all be zero for what the earlier slots allow.
        weights = [leaf.chances.get(value, 0.0) + 1e-9 for value in allowed]
        for value, weight in zip(allowed, weights, strict=True):
            features[slot] = value
            yield from self._chances(features, (*chosen, value), chance * weight / sum(weights))


def written_rules(cascade: Cascade, simulated: bool) -> str:
    """The trees as indented text, for a person to read."""
    lines = ["Trained on a simulated corpus."] if simulated else []
    lines += [
        "A leaf gives the chances of the slot's values, and the training targets that reached it.",
        "The frame with the highest product of the three chances is chosen.",
        "An unknown number takes the <= branch.",
    ]
    for slot in SLOTS:
        lines += ["", f"{slot.upper()} ({cascade.tree(slot).leaves} leaves)"]
        lines += _rule_lines(cascade.tree(slot), "  ")
    return "\n".join(lines) + "\n"


def _rule_lines(node: Node, indent: str) -> Iterator[str]:
    if node.question and node.yes and node.no:
        yield f"{indent}if {node.question.worded(True)}:"
        yield from _rule_lines(node.yes, indent + "  ")
        yield f"{indent}else:"
        yield from _rule_lines(node.no, indent + "  ")
    else:
        ranked = sorted(node.chances.items(), key=lambda pair: -pair[1])
        chances = ", ".join(f"{value} {chance:.0%}" for value, chance in ranked if chance >= 0.05)
        yield f"{indent}{chances}  ({node.examples} targets)"


@dataclass(frozen=True)
class Model:
    """With the settings that the trees' features were computed under.

    `words` is empty in a model of a release that learned none.
    """

    format: int
    simulated: bool
    seed: int
    trees: Cascade
    settings: FeatureSettings
    words: Wordstock = field(default_factory=Wordstock)


def save_model(file: Path, cascade: Cascade, settings: Settings, seed: int) -> None:
    """With rules.txt beside it."""
    dump(file, Model(FORMAT, settings.simulated, seed, cascade, FeatureSettings.of(settings)), 1)
    file.with_name("rules.txt").write_bytes(written_rules(cascade, settings.simulated).encode())


def add_words(file: Path, words: Wordstock) -> None:
    dump(file, replace(load_model(file), words=words), 1)


def load_model(path: Path) -> Model:
    return read_stored(path, Model, FORMAT, "model", "Give the model.json that TrainTrees wrote.")
