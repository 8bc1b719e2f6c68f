"""The systems that a model has to beat."""

import pandas as pd

from pipeline.seeding import seeded
from pipeline.systems.protocol import Situations, System
from pipeline.systems.situations import are_pronouns


class MostFrequent(System):
    """Training's commonest frame and, for pronouns, the commoner class of its anaphoric targets."""

    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        self._frame = frames.mode().min()
        self._pronoun = are_pronouns(frames)[situations.features["mention_count"] > 0].mean() > 0.5

    def predict(self, situations: Situations) -> pd.DataFrame:
        answer = {"frame": self._frame, "pronoun": self._pronoun}
        return pd.DataFrame(answer, situations.features.index)

    def describe(self) -> str:
        return (
            "The baselines were the most frequent frame and the majority class of the training "
            "targets."
        )


class Random(System):
    """Any of training's frames, evenly. An item's draw depends on no other item."""

    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        self._frames = sorted(set(frames))

    def predict(self, situations: Situations) -> pd.DataFrame:
        drawn = map(self._drawn, situations.features.index)
        rows = ((first, " ".join(others)) for first, *others in drawn)
        return pd.DataFrame(rows, columns=["frame", "alternatives"])

    def _drawn(self, item: str) -> list[str]:
        """In a random order, so that the first which can be said is an even draw from those."""
        random = seeded("random frame", self.seed, item)
        first = random.choice(self._frames)
        return sorted(self._frames, key=lambda frame: -1 if frame == first else random.random())


class Centering(System):
    """The paper's rule: a pronoun for the backward-looking center in subject position."""

    def predict(self, situations: Situations) -> pd.DataFrame:
        known = situations.features
        is_pronoun = known["is_center"] & known["is_subject"] & (known["mention_count"] > 0)
        return is_pronoun.to_frame("pronoun")

    def describe(self) -> str:
        return (
            "Centering chose a pronoun for the backward-looking center in subject position; we "
            "ordered all speakers' units by their start, and skipped mere acknowledgements."
        )
