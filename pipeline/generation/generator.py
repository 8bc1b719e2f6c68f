"""Chooses referring expressions for a live dialog system. See docs/generator.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pipeline.corpus.dialog import Dialog, Word
from pipeline.corpus.frame import Frame, Role
from pipeline.corpus.names import listed
from pipeline.corpus.scene import Pose, SceneObject, Wall
from pipeline.discourse.phrases import FUSION_REACH, known_nouns, read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error
from pipeline.features.tracker import Tracker
from pipeline.generation.cascade import load_model
from pipeline.generation.lending import Lender
from pipeline.generation.own_words import OwnWords, same_kind_first
from pipeline.generation.realization import first_sayable
from pipeline.generation.slots import Neighbours
from pipeline.span import Span

__all__ = ["Expression", "Generator", "SceneObject", "Wall"]


@dataclass(frozen=True)
class Expression:
    """`text` says `frame` or, if that cannot be said of this object here, the next best one.

    `path` gives, for each slot, what its tree found true on the way to its leaf.
    """

    frame: Frame
    text: str
    path: Mapping[str, tuple[str, ...]]


class Generator:
    """One dialog. Tell it what happens, in order, and ask it how to refer."""

    def __init__(
        self,
        model: str | PathLike[str],
        objects: Iterable[SceneObject] = (),
        walls: Iterable[Wall] = (),
    ) -> None:
        self._model = load_model(Path(model))
        self._vocabulary = Vocabulary(self._model.settings.lexicon)
        self._tracker = Tracker(self._model.settings, self._vocabulary, objects, walls)
        self._surroundings = self._tracker.surroundings
        self._nouns = known_nouns(self._surroundings.scene.objects, self._vocabulary.lexicon)
        stock, self._is_typed = self._model.words, self._model.settings.typed
        lender = Lender(stock.facts, self._vocabulary, is_new=True)
        self._words = OwnWords(stock, lender, self._surroundings.scene, self._is_typed)

    def word(
        self, speaker: str, text: str, start: float, end: float, *, starts_unit: bool | None = None
    ) -> None:
        """A word has ended."""
        self._tracker.hear(speaker, Word(Span(start, end), text), starts_unit)

    def pose(self, time: float, x: float, y: float, heading: float) -> None:
        """The listener has moved."""
        latest = self._surroundings.pose
        if latest and time < latest.time:
            cause = f"the pose at {time} s is older than the one at {latest.time} s"
            raise input_error("Generator.pose", cause, "Tell poses in time order.")
        self._surroundings.move(Pose(time, x, y, heading))

    def mention(
        self,
        speaker: str,
        referent: str | Sequence[str],
        start: float,
        end: float,
        *,
        role: str | None = None,
        frame: Frame | None = None,
    ) -> None:
        """The words told between `start` and `end` referred to an object, or to a set of them."""
        span = Span(start, end)
        places = self._tracker.words_within(speaker, span)
        words = self._tracker.texts_of(speaker, places)
        before = self._tracker.texts_of(speaker, range(places.start - FUSION_REACH, places.start))
        if not words and frame is None:
            cause = f"{speaker} has said no word in {span}"
            raise input_error("Generator.mention", cause, "Tell its words first, or its frame.")
        phrase = read_phrase(words, self._vocabulary, self._nouns, before)
        referents = referent.split(",") if isinstance(referent, str) else referent
        self._tracker.mention(
            speaker, referents, span, frame or phrase.frame, Role(role) if role else None
        )
        self._words.hear(speaker, referents, start, places.start, phrase)

    def refer(
        self,
        speaker: str,
        referent: str,
        time: float,
        *,
        role: str | None = None,
        subject: bool | None = None,
        starts_unit: bool | None = None,
        case: str | None = None,
    ) -> Expression:
        """How `speaker` should refer to an object now. Asking changes nothing."""
        features = self._tracker.features(
            speaker, referent, time, Role(role) if role else None, subject, starts_unit
        )
        frames, around = self._model.trees.ranked(features), self._neighbours(speaker, time)
        material = self._words.material(
            speaker,
            referent,
            time,
            self._surroundings.pose,
            around.slot_so_far(""),
            self._case(case, around),
        )
        _, text = first_sayable(same_kind_first(frames), material, self._vocabulary)
        return Expression(frames[0], text, self._model.trees.explain(features, frames[0]))

    def _neighbours(self, speaker: str, time: float) -> Neighbours:
        words = (*self._tracker.last_words(speaker, time), Word(Span(time, time), ""))
        so_far = Dialog("", {speaker: words}, typed=self._is_typed)
        return Neighbours(so_far, speaker, len(words) - 1, len(words) - 1, self._vocabulary)

    def _case(self, given: str | None, around: Neighbours) -> str:
        """If none is given, it is the first that the speaker's last word allows."""
        inflection = self._vocabulary.lexicon.inflection
        if inflection.cases and given is not None and given not in inflection.cases:
            remedy = f"Give one of {listed(inflection.cases)}."
            raise input_error("Generator.refer", f"there is no case {given!r}", remedy)
        allowed = [given] if given else inflection.cases_beside(around.before[0].unfused)
        return next((each for each in inflection.cases if each in allowed or not allowed), "")
