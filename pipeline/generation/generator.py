"""Chooses referring expressions for a live dialog system. See docs/generator.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from pipeline.corpus.dialog import Word
from pipeline.corpus.frame import Frame, Head, Mod, Role
from pipeline.corpus.names import listed
from pipeline.corpus.scene import Pose, SceneObject, Wall
from pipeline.discourse.phrases import FUSION_REACH, known_nouns, read_phrase
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.errors import input_error
from pipeline.features.tracker import Tracker
from pipeline.generation.modifiers import true_modifier
from pipeline.generation.realization import PhraseMaterial, Slot, declined, first_sayable
from pipeline.span import Span
from pipeline.systems.cascade import load_model

__all__ = ["Expression", "Generator", "SceneObject", "Wall"]


@dataclass(frozen=True)
class Expression:
    """`text` says the likeliest frame that can be said of this object, which is mostly `frame`.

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
        frame = frame or read_phrase(words, self._vocabulary, self._nouns, before).frame
        referents = referent.split(",") if isinstance(referent, str) else referent
        self._tracker.mention(speaker, referents, span, frame, Role(role) if role else None)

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
        frames, scene = self._model.trees.ranked(features), self._surroundings.scene
        row, pose = scene.describe(referent, speaker, time), self._surroundings.pose
        viewers = {speaker, *(each.speaker or speaker for each in scene.objects)}
        added = true_modifier(row, scene, viewers, time, pose, self._vocabulary)
        material = PhraseMaterial(row.category if row else "", added)
        if self._vocabulary.lexicon.inflection.cases:
            material = self._inflecting(material, speaker, time, case)
        bare = [] if added else [replace(frames[0], head=Head.NOUN, mod=Mod.ABSENT)]
        _, text = first_sayable([frames[0], *bare, *frames[1:]], material, self._vocabulary)
        return Expression(frames[0], text, self._model.trees.explain(features, frames[0]))

    def _inflecting(
        self, material: PhraseMaterial, speaker: str, time: float, case: str | None
    ) -> PhraseMaterial:
        """Without a `case`, it is the first that the speaker's last word allows."""
        lexicon, inflection = self._vocabulary.lexicon, self._vocabulary.lexicon.inflection
        if case is not None and case not in inflection.cases:
            remedy = f"Give one of {listed(inflection.cases)}."
            raise input_error("Generator.refer", f"there is no case {case!r}", remedy)
        stop = self._tracker.words_within(speaker, Span(time, time)).stop
        last = self._vocabulary.token(
            "".join(self._tracker.texts_of(speaker, range(stop - 1, stop)))
        )
        allowed = inflection.cases_beside(last.unfused) or inflection.cases
        case = case or next(each for each in inflection.cases if each in allowed)
        slot = Slot(takes_weak=last.kind is not WordClass.PREPOSITION)
        return declined(replace(material, slot=slot), case, lexicon.gender_of, lexicon)
