"""What a system is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.corpus.dialog import Turn
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.scene import Pose, SceneObject, Wall
from pipeline.corpus.settings import Settings

if TYPE_CHECKING:  # a run with nothing to do imports this package
    import pandas as pd


@dataclass(frozen=True)
class EarlierMention:
    """It stands at `turns[turn].text[start:end]`, unless `turn` is None: then it is older."""

    speaker: str
    referents: tuple[str, ...]
    text: str
    turn: int | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Context:
    """The dialog as it stands where a phrase begins.

    The last of the `turns` is the speaker's, so far. `objects` are those before the speaker,
    `pose` is the listener's, and `noun` is the one for the referent's category. `picture` shows the
    scene, if anything does; like an object's `image`, it is a path within the corpus folder.
    `mentions` are those in the turns, after each object's last few from before. `case` is the
    gap's, in a language that has cases.
    """

    speaker: str
    referent: str
    noun: str
    turns: tuple[Turn, ...]
    objects: tuple[SceneObject, ...]
    walls: tuple[Wall, ...]
    pose: Pose | None
    picture: str = ""
    mentions: tuple[EarlierMention, ...] = ()
    case: str = ""


@dataclass(frozen=True)
class Situations:
    """The items to learn from or to answer. `features` and `groups` have a row for each, by ID.

    Items of one group share a dialog or its speakers, so tuning must not part them.
    `context` knows these items alone.
    """

    features: pd.DataFrame
    groups: pd.Series[str]
    context: Callable[[str], Context]
    lexicon: Lexicon
    corpus: Path = Path()


class System(ABC):
    """Chooses how to refer. All of its randomness must come from `seed`."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, situations: Situations, frames: pd.Series[str]) -> None:  # noqa: B027
        """Learn from the speakers' frames, written as `the/noun/+`. A rule need not."""

    @abstractmethod
    def predict(self, situations: Situations) -> pd.DataFrame:
        """A row for each item, with a `frame` or a `text`, or else just whether it is a `pronoun`.

        Beside a frame, `alternatives` may list others, likeliest first and parted by spaces, for
        where it cannot be said, and `pronoun_chance` may give the summed chances of pronouns.
        A later item's situation holds an earlier one's answer. So a user's class is called many
        times, each with one item of a dialog at most, and in the order in which they were said.
        """

    def describe(self) -> str:
        """A sentence or two on the fitted system, for the report's account of the method."""
        return ""


class StoredSystem(System):
    """One whose model is a result, and so is trained only when the training dialogs change."""

    @abstractmethod
    def save(self, file: Path, settings: Settings) -> None: ...

    @abstractmethod
    def load(self, file: Path) -> None: ...
