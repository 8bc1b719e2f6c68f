"""A dialog as annotated, whatever files it came from."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import TypeVar

from pipeline.corpus.frame import Det, Head, Mod, Role
from pipeline.corpus.scene import Scene
from pipeline.span import Span

# A pause of this many seconds parts two typed messages, or two turns of one speaker.
MESSAGE_GAP = 0.5
T = TypeVar("T")
# A speaker, and a first and last word of theirs.
Edges = tuple[str, int, int]


@dataclass(frozen=True, slots=True)
class Word:
    """If its time is only an estimate, `bounds` is all the time that could hold it."""

    span: Span
    text: str
    bounds: Span | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Parsed:
    """What a parser made of a mention. It saw the whole unit, so none of this may feed a feature.

    `head` is empty if the mention is no one phrase to it. `gender` and `case` are the first
    letters of their names, or empty.
    """

    role: Role
    subject: bool
    head: str = ""
    is_noun: bool = False
    gender: str = ""
    case: str = ""


class Status(StrEnum):
    """How a mark came about. A loaded dialog holds none that is proposed or rejected."""

    ANNOTATED = "annotated"
    BY_HAND = "by hand"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    PROPOSED = "proposed"
    REJECTED = "rejected"

    @property
    def counts(self) -> bool:
        return self not in (Status.PROPOSED, Status.REJECTED)


@dataclass(frozen=True, slots=True)
class Mention:
    """Words `first` to `last` (inclusive) of its speaker, and what the annotator said of them.

    `span` is the extent of those words. Several `referents` are a set; None is "not annotated".
    `is_guess` says that it was placed among estimated times, or that its words' are in doubt.
    `is_exported` says that its role is known only from a file of `situref tracks`.
    `is_directing` is false where a tier says that its speaker does not direct at that time.
    """

    speaker: str
    span: Span
    first: int
    last: int
    referents: tuple[str, ...] = ()
    det: Det | None = None
    head: Head | None = None
    mod: Mod | None = None
    role: Role | None = None
    subject: bool | None = None
    exclude: str = ""
    is_guess: bool = False
    is_exported: bool = False
    is_directing: bool = True
    parsed: Parsed | None = None
    status: Status = Status.ANNOTATED

    @property
    def edges(self) -> Edges:
        return self.speaker, self.first, self.last

    @property
    def referent(self) -> str:
        """One ID for the object or the set, whatever the order of its members."""
        return ",".join(sorted(set(self.referents)))


class Origin(StrEnum):
    ANNOTATED = "annotated"
    RULES = "rules"
    LEARNED = "learned"


@dataclass(frozen=True, slots=True)
class Unit:
    """An utterance unit: words `first` to `last` (inclusive) of its speaker.

    It `is_exported` if it is known only from a file of `situref tracks`.
    """

    speaker: str
    span: Span
    first: int
    last: int
    origin: Origin = Origin.ANNOTATED
    is_exported: bool = False


Stretch = TypeVar("Stretch", Mention, Unit)


def in_order(parts: Iterable[Stretch]) -> tuple[Stretch, ...]:
    return tuple(sorted(parts, key=lambda part: (part.span.start, -part.span.end)))


@dataclass(frozen=True)
class Turn:
    """Words that one speaker says in one go. `first` is the index of the first among all theirs."""

    speaker: str
    first: int
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class WordTimes(StrEnum):
    """Whether files gave the words' times, or what situref made of a transcript by utterance."""

    GIVEN = "given"
    ALIGNED = "aligned"
    NOMINAL = "nominal"


@dataclass(frozen=True)
class Dialog:
    """Each speaker's words are in time order; mentions and units by start, the longer first.

    A `typed` dialog has nominal times. They give the order of the words, and a gap of
    `MESSAGE_GAP` or more between two words starts a new message. They mean nothing else.
    `recognised_in` names the file of the words' times if a recogniser or an unknown program may
    have made them: any but an Anvil or ELAN file, or a TextGrid with an annotator's own tiers.
    `unaccepted` counts the proposed mentions that nobody has decided on.
    """

    name: str
    words: Mapping[str, tuple[Word, ...]]
    mentions: tuple[Mention, ...] = ()
    units: tuple[Unit, ...] = ()
    scene: Scene = field(default_factory=Scene)
    typed: bool = False
    recognised_in: str = ""
    word_times: WordTimes = WordTimes.GIVEN
    unaccepted: int = 0

    def mention_at(self, edges: Edges, referents: tuple[str, ...] = ()) -> Mention:
        speaker, first, last = edges
        own = self.words[speaker]
        return Mention(speaker, own[first].span.joined(own[last].span), first, last, referents)

    def words_of(self, part: Mention | Unit) -> tuple[Word, ...]:
        return self.words[part.speaker][part.first : part.last + 1]

    def text_of(self, part: Mention | Unit) -> str:
        return " ".join(word.text for word in self.words_of(part))

    @property
    def turns(self) -> list[Turn]:
        """As a transcript shows them: by their start, and each kept whole where they overlap.

        A turn ends at a pause, or at a shorter one in which someone else says a whole word.
        """
        turns = (turn for speaker in sorted(self.words) for turn in self._turns_of(speaker))
        return sorted(turns, key=lambda turn: turn.words[0].span.start)

    def _turns_of(self, speaker: str) -> Iterator[Turn]:
        own = self.words[speaker]
        others = sorted(
            w.span for name, said in self.words.items() if name != speaker for w in said
        )

        def ends_turn(pause: Span) -> bool:
            at = bisect_left(others, pause.widened.start, key=lambda span: span.start)
            return pause.lasts(MESSAGE_GAP) or (at < len(others) and pause.contains(others[at]))

        pauses = (before.span.gap_to(after.span) for before, after in pairwise(own))
        cuts = [index for index, pause in enumerate(pauses, 1) if ends_turn(pause)]
        for first, stop in pairwise([0, *cuts, len(own)] if own else []):
            yield Turn(speaker, first, own[first:stop])


def words_as_heard(dialog: Dialog) -> list[tuple[str, int, Word]]:
    """Speaker, index and word, in the order in which the words end."""
    timed = []
    for speaker, words in dialog.words.items():
        end = float("-inf")
        for index, word in enumerate(words):
            end = max(end, word.span.end)  # keeps a speaker's order where words overlap
            timed.append((end, speaker, index, word))
    return [entry[1:] for entry in sorted(timed, key=lambda entry: entry[:3])]


class Hearing:
    """A dialog as it stands at some word. `Dialog.turns` would draw on later words.

    `mentions` are those with a referent, as they end; of two that end together, the inner first.
    """

    def __init__(self, dialog: Dialog) -> None:
        self._heard, self._typed = words_as_heard(dialog), dialog.typed
        self._places = {(speaker, index): at for at, (speaker, index, _) in enumerate(self._heard)}
        marked = (mention for mention in dialog.mentions if mention.referents)
        self.mentions = sorted(marked, key=lambda each: (self._end_of(each), -each.first))

    def count_words(self, speaker: str, index: int) -> int:
        """How many have been heard when the speaker's word `index` begins."""
        heard, stop = self._heard, self._places[speaker, index]
        start = heard[stop][2].span.start
        # Others' words during that word must not count, or the reach would tell its length.
        while (
            stop and heard[stop - 1][0] != speaker and not heard[stop - 1][2].span.ended_by(start)
        ):
            stop -= 1
        return stop

    def count_mentions(self, words: int) -> int:
        """How many have ended within the first so many words."""
        return bisect_left(self.mentions, words, key=self._end_of)

    def replay(
        self, stops: Iterable[T], onset: Callable[[T], tuple[str, int]]
    ) -> Iterator[tuple[T, Sequence[Mention]]]:
        """In the order of their onsets, each with the mentions that have ended meanwhile."""
        told = 0
        reached = ((self.count_words(*onset(stop)), stop) for stop in stops)
        for words, stop in sorted(reached, key=lambda pair: pair[0]):
            yield stop, self.mentions[told : (told := self.count_mentions(words))]

    def _end_of(self, mention: Mention) -> int:
        return self._places[mention.speaker, mention.last]

    def turns_before(self, speaker: str, index: int, most_words: int) -> tuple[Turn, ...]:
        """The last turn is `speaker`'s, so far. It is empty if their word `index` opens it."""
        heard, stop = self._heard, self.count_words(speaker, index)
        coming = heard[self._places[speaker, index]]
        runs: list[tuple[str, int, list[Word]]] = []
        for who, first, word in (*heard[max(0, stop - most_words) : stop], coming):
            if not runs or runs[-1][0] != who or self._opens_message(runs[-1][2][-1], word):
                runs.append((who, first, []))
            runs[-1][2].append(word)
        runs[-1][2].pop()
        return tuple(Turn(who, first, tuple(words)) for who, first, words in runs)

    def _opens_message(self, before: Word, word: Word) -> bool:
        return self._typed and before.span.gap_to(word.span).lasts(MESSAGE_GAP)


@dataclass(frozen=True)
class Recordings:
    """A dialog's media, as POSIX paths relative to the corpus folder; empty where there is none."""

    audio: str = ""
    speaker_audio: Mapping[str, str] = field(default_factory=dict)
    video: str = ""
    picture: str = ""

    @property
    def sound(self) -> tuple[str, ...]:
        """Where judges' sound comes from: the audio, else the speakers' files, else the video."""
        own = [self.audio] if self.audio else sorted(self.speaker_audio.values())
        return tuple(filter(None, own or [self.video]))

    @property
    def playable(self) -> tuple[str, ...]:
        paths = (self.audio, *self.speaker_audio.values(), self.video)
        return tuple(path for path in paths if path)
