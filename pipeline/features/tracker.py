"""Follows a dialog as it happens, and gives the features for a phrase that would start now.

The tracker is only ever told the past, so no feature can depend on the phrase or on what follows.
The pipeline and the live generator both use it.
"""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.corpus.dialog import Word
from pipeline.corpus.frame import Det, Frame, Head, Role
from pipeline.corpus.lexicon import ENGLISH, Lexicon
from pipeline.corpus.scene import SceneObject, Wall
from pipeline.corpus.settings import Settings
from pipeline.discourse.disfluency import restart_length
from pipeline.discourse.roles import REACH, expected_role
from pipeline.discourse.units import SpeechSoFar, UnitCutter
from pipeline.discourse.vocabulary import Token, Vocabulary, WordClass
from pipeline.features.space import Surroundings
from pipeline.features.values import Value, feature_names, object_feature
from pipeline.span import Span, at_or_after, count_by

TURN_START = "<start>"


@dataclass(frozen=True, slots=True)
class PastMention:
    speaker: str
    referent: str
    span: Span
    frame: Frame | None
    role: Role


class History:
    """Who has mentioned what so far, and in which form."""

    def __init__(self) -> None:
        # In order of each referent's last mention.
        self._mentions: dict[str, list[PastMention]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._in_sets: Counter[str] = Counter()
        self._chain = 0
        self._last_frames: dict[str, Frame] = {}
        # In order of each speaker's last description.
        self._last_descriptions: dict[str, Frame] = {}
        self._habits: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, mention: PastMention, members: Sequence[str]) -> None:
        speaker, frame = mention.speaker, mention.frame
        self._chain = self._chain + 1 if self._is_latest(mention.referent) else 1
        self._mentions[mention.referent] = self._mentions.pop(mention.referent, [])
        self._mentions[mention.referent].append(mention)
        self._counts[speaker, mention.referent] += 1
        if len(members) > 1:
            self._in_sets.update(members)
        elif frame:
            self._last_frames[speaker] = frame
            if not frame.is_pronoun:
                self._last_descriptions.pop(speaker, None)
                self._last_descriptions[speaker] = frame
                self._habits[speaker].update(
                    descriptions=1,
                    bare=frame.det is Det.NONE,
                    one=frame.head is Head.ONE,
                    elision=frame.head is Head.NONE,
                )

    def last(self, referent: str) -> PastMention | None:
        return self._mentions[referent][-1] if referent in self._mentions else None

    def features(self, speaker: str, referent: str, turn_start: float) -> dict[str, Value]:
        past = self._mentions.get(referent, [])
        others = [frame for name, frame in self._last_descriptions.items() if name != speaker]
        habits = self._habits[speaker]
        values: dict[str, Value] = {
            "mention_count": len(past),
            "chain_count": self._chain if self._is_latest(referent) else 0,
            "own_mention_count": self._counts[speaker, referent],
            "set_mention_count": self._in_sets[referent],
            "referents_so_far": len(self._mentions),
            "own_last_frame": _written(self._last_frames.get(speaker)),
            "own_last_description": _written(self._last_descriptions.get(speaker)),
            "other_last_description": _written(others[-1] if others else None),
        }
        if habits:
            for habit in ("bare", "one", "elision"):
                values[f"own_{habit}_share"] = round(habits[habit] / habits["descriptions"], 3)
        if past:
            recency = enumerate(reversed(self._mentions))
            values |= {
                "referents_since": next(place for place, name in recency if name == referent),
                "last_said_by": "self" if past[-1].speaker == speaker else "other",
                "introduced_by": "self" if past[0].speaker == speaker else "other",
                "previous_frame": _written(past[-1].frame) or "other",
                "previous_role": str(past[-1].role),
                "mentioned_in_turn": at_or_after(past[-1].span.start, turn_start),
            }
        if len(past) > 1:
            values["second_previous_frame"] = _written(past[-2].frame) or "other"
        return values

    def _is_latest(self, referent: str) -> bool:
        return referent == next(reversed(self._mentions), None)


def _written(frame: Frame | None) -> str | None:
    return str(frame) if frame else None


@dataclass(frozen=True)
class FeatureSettings:
    """The corpus settings that features depend on. A model carries them with it."""

    typed: bool = False
    pause: float = 0.5
    field_of_view: float = 100.0
    object_columns: tuple[str, ...] = ()
    lexicon: Lexicon = ENGLISH

    @classmethod
    def of(cls, settings: Settings) -> "FeatureSettings":
        scene, typed = settings.scene, settings.is_typed
        return cls(
            typed, settings.units.pause, scene.field_of_view, scene.features, settings.lexicon
        )


class Tracker:
    def __init__(
        self,
        settings: FeatureSettings,
        vocabulary: Vocabulary,
        objects: Iterable[SceneObject],
        walls: Iterable[Wall],
    ) -> None:
        self.surroundings = Surroundings(objects, walls, settings.field_of_view)
        self._settings = settings
        self._vocabulary = vocabulary
        self._cutter = UnitCutter(vocabulary, settings.pause, settings.typed)
        self._history = History()
        self._word_ends: list[float] = []
        self._articles: Counter[str] = Counter()
        self._is_timed = not settings.typed

    def hear(self, speaker: str, word: Word, starts_unit: bool | None = None) -> None:
        self._cutter.hear(speaker, word, starts_unit)
        # Estimated times are shares of an utterance, and so tell how many words are yet to come.
        self._is_timed = not (self._settings.typed or word.bounds)
        kind = self._vocabulary.token(word.text).kind
        if kind is not WordClass.PUNCTUATION:
            insort(self._word_ends, word.span.end)
        self._articles[speaker] += kind is WordClass.ARTICLE

    def words_within(self, speaker: str, span: Span) -> range:
        """The indices of the speaker's words whose midpoints lie in `span`."""
        words = self._cutter.speech[speaker].words
        first = bisect_left(words, span.start, key=lambda word: word.span.midpoint)
        return range(first, bisect_right(words, span.end, key=lambda word: word.span.midpoint))

    def last_words(self, speaker: str, time: float) -> list[Word]:
        stop = self.words_within(speaker, Span(time, time)).stop
        return self._cutter.speech[speaker].words[max(0, stop - REACH) : stop]

    def texts_of(self, speaker: str, places: range) -> list[str]:
        words = self._cutter.speech[speaker].words
        return [words[index].text for index in places if index >= 0]

    def mention(
        self,
        speaker: str,
        referents: Sequence[str],
        span: Span,
        frame: Frame | None,
        role: Role | None = None,
    ) -> None:
        """Take a mention whose words have all been heard."""
        if role is None:
            speech, first = self._cutter.speech[speaker], self.words_within(speaker, span).start
            unit_start = speech.cuts[bisect_right(speech.cuts, first) - 1] if speech.cuts else 0
            role = expected_role(lead_in(speech, unit_start, first), self._vocabulary)
        members = sorted(set(referents))
        self._history.add(PastMention(speaker, ",".join(members), span, frame, role), members)

    def features(
        self,
        speaker: str,
        referent: str,
        time: float,
        role: Role | None = None,
        subject: bool | None = None,
        starts_unit: bool | None = None,
        begun: float | None = None,
    ) -> dict[str, Value]:
        """`role`, `subject` and `starts_unit` are annotations, or None where there are none.

        `begun` is the time of a false start, from which on nothing has been heard.
        """
        speech, begun = self._cutter.speech[speaker], time if begun is None else begun
        starts_turn = self._cutter.starts_turn(speaker, begun)
        if starts_unit is None:
            starts_unit = self._cutter.breaks_before(speaker, begun)
        turn_start = begun if starts_turn else speech.words[speech.turn_start].span.start
        values: dict[str, Value] = dict.fromkeys(feature_names(self._settings.object_columns))
        values |= self._history.features(speaker, referent, turn_start)
        values |= self._since_last_mention(referent, begun, starts_unit)
        values |= self.surroundings.features(referent, speaker, time)
        values |= wording_features(speech, starts_turn, starts_unit, self._vocabulary)
        values |= self._referent_features(referent, speaker, time)
        values["speaker_role"] = speaker
        values["role"] = str(role) if role else None
        values["subject"] = bool(subject) if role else subject
        values["after_question"] = any(
            other.words[-1].text.endswith("?")
            for name, other in self._cutter.speech.items()
            if name != speaker and other.words
        )
        if speech.words:
            values["own_article_share"] = round(self._articles[speaker] / len(speech.words), 3)
        return values

    def _since_last_mention(
        self, referent: str, time: float, starts_unit: bool
    ) -> dict[str, Value]:
        last = self._history.last(referent)
        if last is None:
            return {}
        words_before = count_by(self._word_ends, last.span.end)
        seconds = round(max(time - last.span.end, 0.0), 3)
        return {
            "seconds_since": seconds if self._is_timed else None,
            "words_since": len(self._word_ends) - words_before,
            "units_since": self._cutter.units_begun_after(last.span.start) + starts_unit,
        }

    def _referent_features(self, referent: str, speaker: str, time: float) -> dict[str, Value]:
        row = self.surroundings.scene.describe(referent, speaker, time)
        if row is None:
            return {}
        columns = self._settings.object_columns
        declared = {object_feature(name): row.extra.get(name) or None for name in columns}
        name_words = len(row.name.split()) or None
        return {"category": row.category or None, "name_words": name_words, **declared}


def lead_in(speech: SpeechSoFar, start: int, stop: int) -> list[Token]:
    """The last few words of a stretch, without fillers and without a false start at its end.

    The "the uh" before "the door" is as good as the phrase's own first word.
    """
    tokens = speech.tokens[max(start, stop - REACH) : stop]
    tokens = tokens[: len(tokens) - restart_length(tokens, ())]
    return [token for token in tokens if token.kind is not WordClass.DISFLUENCY]


def wording_features(
    speech: SpeechSoFar, starts_turn: bool, starts_unit: bool, vocabulary: Vocabulary
) -> dict[str, Value]:
    said = len(speech.tokens)
    turn_start = said if starts_turn else speech.turn_start
    unit_start = said if starts_unit else speech.unit_start
    turn, unit = lead_in(speech, turn_start, said), lead_in(speech, unit_start, said)
    verb = next((token for token in reversed(unit) if token.is_predicate), None)
    return {
        "word_before": _text(turn[-1:]),
        "second_word_before": _text(turn[-2:-1]),
        "class_before": str(turn[-1].kind) if turn else TURN_START,
        "second_class_before": str(turn[-2].kind) if len(turn) > 1 else TURN_START,
        "verb_before": verb.text if verb else None,
        "expected_role": str(expected_role(unit, vocabulary)),
        "unit_opening": _text(speech.tokens[unit_start : unit_start + 1] if unit else ()),
        "turn_opening": _text(speech.tokens[turn_start : turn_start + 1] if turn else ()),
        "words_in_unit": said - unit_start,
        "words_in_turn": said - turn_start,
    }


def _text(tokens: Sequence[Token]) -> str:
    return tokens[0].unfused if tokens else TURN_START
