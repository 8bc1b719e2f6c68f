"""What a listener knows of each object where a phrase begins, before hearing the phrase."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TypeVar

from pipeline.corpus.dialog import Dialog, Hearing, Mention
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import SceneSettings
from pipeline.discourse.phrases import Phrase, noun_for, phrase_of
from pipeline.discourse.vocabulary import UNSPOKEN, Vocabulary
from pipeline.features.space import bearing, is_visible
from pipeline.formats.cells import parse_number
from pipeline.generation.wordstock import attributes_of

T = TypeVar("T")
Cues = dict[str, float]
# Words are compared by so many first letters, which is all the stemming that they get.
_STEM = 4
_LEAD_IN = 3
_FADING, _FORGOTTEN = 0.85, 0.05


@dataclass(frozen=True, slots=True)
class Candidate:
    """`salience` is how it stands in the dialog, and `look` how it stands in the scene.

    `called` weighs the stems of its earlier descriptions, and `named` those of its name.
    Under "", each has the weight of whole descriptions.
    """

    id: str
    salience: Cues
    look: Cues
    called: Mapping[str, float]
    named: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Moment:
    """The objects before a speaker, and the speaker's last word in this turn, if any."""

    dialog: str
    candidates: tuple[Candidate, ...]
    word_before: str


@dataclass(frozen=True, slots=True)
class _Trace:
    """Of one object: its `latest` mention, that one's `number`, and the words heard by then."""

    latest: Mention
    count: int = 0
    number: int = 0
    words_heard: int = 0
    called: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Seen:
    """An object among those in one view. Its `numbers` run from -1 to 1."""

    numbers: Cues
    look: Cues
    named: Mapping[str, float]


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in words)


def described_by(phrase: Phrase) -> list[str]:
    """The stems of a description, and "" for the description itself. A pronoun has none."""
    is_pronoun = phrase.frame and phrase.frame.is_pronoun
    return [] if is_pronoun or not phrase.words else ["", *sorted(stems(phrase.words))]


class Attention:
    """Follows one dialog. Tell it each mention as it ends, with true referents or guessed ones."""

    def __init__(self, dialog: Dialog, scene: SceneSettings, vocabulary: Vocabulary) -> None:
        self.hearing = Hearing(dialog)
        self._dialog, self._settings, self._vocabulary = dialog, scene, vocabulary
        # In order of each object's latest mention.
        self._traces: dict[str, _Trace] = {}
        self._mentions = self._set_number = 0
        self._latest: Sequence[str] = ()
        self._latest_of: dict[str, Sequence[str]] = {}
        self._in_sets: frozenset[str] = frozenset()
        self.sets: list[tuple[str, ...]] = []
        # By speaker: their latest objects, and what those look like together.
        self._views: dict[str, tuple[list[SceneObject], dict[str, _Seen]]] = {}

    @property
    def _latest_set(self) -> Sequence[str]:
        return self.sets[-1] if self.sets else ()

    def hear(self, mention: Mention) -> None:
        self._mentions += 1
        self._latest = self._latest_of[mention.speaker] = members = sorted(set(mention.referents))
        if len(members) > 1:
            self.sets.append(tuple(members))
            self._in_sets, self._set_number = self._in_sets.union(members), self._mentions
            return
        trace = self._traces.pop(members[0], _Trace(mention))
        called = trace.called
        if said := described_by(phrase_of(mention, self._dialog, self._vocabulary, ())):
            faded = {stem: _FADING * w for stem, w in called.items() if w > _FORGOTTEN}
            called = faded | {stem: faded.get(stem, 0) + 1 for stem in said}
        heard = self.hearing.count_words(mention.speaker, mention.last)
        self._traces[members[0]] = _Trace(mention, trace.count + 1, self._mentions, heard, called)

    def fork(self) -> "Attention":
        """One that goes on from here by itself."""
        other = copy(self)
        other._traces, other._latest_of = dict(self._traces), dict(self._latest_of)
        other.sets = list(self.sets)
        return other

    def at(self, speaker: str, index: int, time: float) -> Moment:
        """Where the speaker's word `index` begins, with the scene as it is at `time`."""
        scene = self._dialog.scene
        rows = sorted(scene.objects_at(time, speaker).values(), key=lambda row: row.id)
        if speaker not in self._views or self._views[speaker][0] != rows:
            self._views[speaker] = rows, self._view(rows)
        view, heard = self._views[speaker][1], self.hearing.count_words(speaker, index)
        recent = (name for name in reversed(self._traces) if name in view)
        ranks = {name: rank for rank, name in enumerate(recent)}
        latest, among = _mean(view, self._latest), _mean(view, self._latest_set)
        nearness = self._nearness(view, latest)
        pose, candidates = scene.pose_at(time), []
        for row in rows:
            seen, trace = view[row.id], self._traces.get(row.id)
            salience = dict.fromkeys(self._standing(row, speaker, heard, ranks), 1.0)
            look = dict(seen.look)
            if row.id not in self._latest:
                salience |= nearness.get(row.id, {})
                look |= _compared(seen.numbers, latest, 3, "than the latest")
            if row.id in self._latest_set:
                look |= _compared(seen.numbers, among, 6, "than its set")
            if pose and row.x is not None and row.y is not None:
                angle, field_of_view = bearing(pose, row.x, row.y), self._settings.field_of_view
                look |= {"left": math.sin(math.radians(angle)), "ahead": 1 - abs(angle) / 90}
                salience["visible"] = is_visible(pose, row.x, row.y, scene.walls, field_of_view)
                salience["far"] = math.log1p(math.hypot(row.x - pose.x, row.y - pose.y))
            called = trace.called if trace else {}
            candidates.append(Candidate(row.id, salience, look, called, seen.named))
        turn = self.hearing.turns_before(speaker, index, _LEAD_IN)[-1]
        tokens = self._vocabulary.tokens(word.text for word in turn.words)
        said = (token.unfused for token in reversed(tokens) if token.kind not in UNSPOKEN)
        return Moment(self._dialog.name, tuple(candidates), next(said, ""))

    def _standing(
        self, row: SceneObject, speaker: str, heard: int, ranks: Mapping[str, int]
    ) -> Iterator[str]:
        trace = self._traces.get(row.id)
        if trace is None:
            yield "only in sets" if row.id in self._in_sets else "new"
        else:
            yield f"rank {min(ranks[row.id], 4)}"
            yield f"rank {min(ranks[row.id], 2)}, own: {trace.latest.speaker == speaker}"
            yield f"count {min(trace.count, 4)}"
            yield f"words {min(max(0, heard - trace.words_heard).bit_length(), 9)}"
            if row.since is not None and trace.latest.span.end < row.since:
                yield "not since it came"
        if row.id in self._latest:
            yield "latest" if len(self._latest) == 1 else "among the latest"
        if row.id in self._latest_set:
            is_singled_out = bool(trace and trace.number > self._set_number)
            yield f"in a set {min(self._mentions - self._set_number, 3)} ago, {is_singled_out}"
        for who, members in self._latest_of.items():
            if row.id in members:
                yield f"a speaker's latest, own: {who == speaker}, alone: {len(members) == 1}"

    def _nearness(self, view: Mapping[str, _Seen], latest: Cues) -> dict[str, Cues]:
        """To what was mentioned last."""
        distances = {
            name: math.hypot(own["x"] - latest["x"], own["y"] - latest["y"])
            for name, own in ((name, seen.numbers) for name, seen in view.items())
            if name not in self._latest and all(axis in own and axis in latest for axis in "xy")
        }
        least = sorted(distances.values())[:3]
        return {
            name: {"distance": far, f"nearest {least.index(far) if far in least else 3}": 1}
            for name, far in distances.items()
        }

    def _view(self, rows: Sequence[SceneObject]) -> dict[str, _Seen]:
        settings, view = self._settings, {}
        drawn = [*filter(None, (settings.size_column, settings.shade_column))]
        for row in rows:
            attributes = attributes_of(row, settings)
            look = dict.fromkeys((f"is {each}" for each in (row.category, *attributes)), 1.0)
            words = [row.name, noun_for(row.category, self._vocabulary.lexicon), *attributes]
            view[row.id] = _Seen(
                {},
                look,
                dict.fromkeys(("", *stems(" ".join(words).lower().replace("_", " ").split())), 1.0),
            )
        for name in dict.fromkeys(("x", "y", *drawn, *settings.features)):
            values = {row.id: n for row in rows if (n := _number(row, name)) is not None}
            low, high = min(values.values(), default=0), max(values.values(), default=0)
            for each, value in values.items() if low < high else ():
                scaled = value if name in drawn else (2 * value - low - high) / (high - low)
                view[each].numbers[name] = scaled
                view[each].look.update({name: scaled, f"{name} squared": scaled**2})
                if value in (low, high):
                    view[each].look[f"{name}, most: {value == high}"] = 1
        return view


def _number(row: SceneObject, name: str) -> float | None:
    return row.x if name == "x" else row.y if name == "y" else parse_number(row.extra.get(name, ""))


def _mean(view: Mapping[str, _Seen], members: Sequence[str]) -> Cues:
    known = [view[name].numbers for name in members if name in view]
    names = [name for name in known[0] if all(name in each for each in known)] if known else []
    return {name: sum(each[name] for each in known) / len(known) for name in names}


def _compared(own: Cues, other: Cues, sharpness: float, label: str) -> Cues:
    return {
        f"{name} {label}": math.tanh(sharpness * (own[name] - value))
        for name, value in other.items()
        if name in own
    }


def moments(
    attention: Attention, stops: Iterable[T], onset: Callable[[T], tuple[Mention, int]]
) -> Iterator[tuple[T, Moment]]:
    """With the true history. Each stop has a mention, and the word with which that begins."""
    for stop, ended in attention.hearing.replay(
        stops, lambda s: (onset(s)[0].speaker, onset(s)[1])
    ):
        for past in ended:
            attention.hear(past)
        said, begins = onset(stop)
        yield stop, attention.at(said.speaker, begins, said.span.start)
