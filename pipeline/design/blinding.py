"""A dialog as judges get it: its turns, with a blank for each item."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pipeline.corpus.dialog import Dialog, Turn, Word
from pipeline.design.items import Stimulus
from pipeline.discourse.vocabulary import DETERMINERS, Vocabulary
from pipeline.span import Span

# Nominal seconds in a dialog that judges only read.
_WORD, _BLANK, _BETWEEN_TURNS = 0.4, 1.2, 1.0
# Seconds. A turn's last word may fade out after its time, and a reply begin before its own.
_FADING, _EARLY = 0.2, 0.05
_WORDS_AFTER = 15


@dataclass(frozen=True, slots=True)
class Blank(Word):
    """Stands for the gap of `item`. Its `text` is that item's label."""

    item: str


def written(word: Word) -> str:
    return f"[{word.text}]" if isinstance(word, Blank) else word.text


@dataclass(frozen=True)
class Transcript:
    """`places` gives each item's blank as (turn, word within it)."""

    turns: tuple[Turn, ...]
    places: Mapping[str, tuple[int, int]]
    hides_replies: bool
    hides_targets: bool

    def blank_of(self, item: str) -> Word:
        turn, word = self.places[item]
        return self.turns[turn].words[word]

    def sent_for(self, last: str) -> tuple[Turn, ...]:
        """The turns of a judge with this `last` item. What follows a gap may tell its target."""
        if not self.hides_targets:
            return self.turns
        number, place = self.places[last]
        own = self.turns[number]
        return (*self.turns[:number], replace(own, words=own.words[: place + 1]))

    def words_after(self, item: str) -> list[Word]:
        """The first few that its trial shows after its blank."""
        if self.hides_targets:
            return []
        number, place = self.places[item]
        later = self.turns[number + 1 : number + 1 + _WORDS_AFTER * (not self.hides_replies)]
        words = [*self.turns[number].words[place + 1 :], *(w for t in later for w in t.words)]
        return words[:_WORDS_AFTER]

    def echoes_after(self, item: str, vocabulary: Vocabulary) -> set[str]:
        """Those words that could repeat its phrase. Nearly any sentence has an article."""
        words = (word for word in self.words_after(item) if not isinstance(word, Blank))
        tokens = (vocabulary.token(part) for word in words for part in word.text.split())
        return {token.host for token in tokens if token.kind not in DETERMINERS}

    def played_until(self, item: str) -> float | None:
        """Where its trial's sound stops, if it does: as its turn ends, or anyone else speaks."""
        if self.hides_targets:
            return round(self.blank_of(item).span.end, 3)
        if not self.hides_replies:
            return None
        (number, _), blank = self.places[item], self.blank_of(item).span
        end = self.turns[number].words[-1].span.end + _FADING
        for turn in self.turns[number + 1 :]:
            if turn.words[0].span.start - _EARLY > end:
                break
            heard = (word.span.start for word in turn.words if not word.span.ended_by(blank.end))
            end = min(end, next(heard, math.inf) - _EARLY)
        return round(max(end, blank.end), 3)


def blanked_transcript(stimulus: Stimulus) -> Transcript:
    said = {speaker: tuple(_blanked(stimulus, speaker)) for speaker in stimulus.dialog.words}
    turns = _parted_at_blanks(Dialog(stimulus.dialog.name, said).turns)
    if not stimulus.is_played:
        turns = list(_retimed(turns))
    places = {
        word.item: (number, place)
        for number, turn in enumerate(turns)
        for place, word in enumerate(turn.words)
        if isinstance(word, Blank)
    }
    return Transcript(tuple(turns), places, stimulus.hides_replies, stimulus.hides_targets)


def without_overlaps(spans: Sequence[Span]) -> Iterator[Span]:
    """Spans in order, in whole milliseconds, each ending by the next one's start and not empty."""
    edges = [(round(span.start * 1000), round(span.end * 1000)) for span in spans]
    reached = 0
    for index, (start, end) in enumerate(edges):
        start = max(start, reached)
        following = edges[index + 1][0] if index + 1 < len(edges) else end
        reached = max(min(end, following), start + 1)
        yield Span(start / 1000, reached / 1000)


def _blanked(stimulus: Stimulus, speaker: str) -> Iterator[Word]:
    """On the judges' clock. A gap's verb is written out, and takes no time."""
    gaps = {item.first: item for item in stimulus.items if item.speaker == speaker}
    hidden = {at for item in stimulus.items for who, at in item.hidden if who == speaker}
    words, cuts, silent_to = stimulus.dialog.words[speaker], stimulus.cuts, 0.0
    for index, word in enumerate(words):
        if item := gaps.get(index):
            span = word.span.joined(*(each.span for each in words[index : item.last + 1]))
            if cuts.length:
                span = cuts.silence_of(item.gap)
                silent_to = span.end
            yield Blank(span, item.label, item.id)
            if item.verb:
                yield Word(Span(span.end, span.end), item.verb)
        elif index not in hidden:
            start, end = (max(cuts.moved(t), silent_to) for t in (word.span.start, word.span.end))
            yield Word(Span(start, end), " ".join(word.text.split()))


def _parted_at_blanks(turns: Sequence[Turn]) -> list[Turn]:
    """So that, where turns overlap, others' words stand above a blank only if they came first."""
    blanks = {(w.span.start, t.speaker) for t in turns for w in t.words if isinstance(w, Blank)}

    def rank(turn: Turn, at: int = 0) -> tuple[float, bool]:
        """The words that a cut has swallowed all begin with its silence, its speaker's first."""
        start = turn.words[at].span.start
        return start, (start, turn.speaker) not in blanks

    def parted(turn: Turn, cuts: Sequence[int]) -> Iterator[Turn]:
        for first, stop in pairwise([0, *cuts, len(turn.words)]):
            yield Turn(turn.speaker, turn.first + first, turn.words[first:stop])

    # First a turn ends at each blank of another's, and then at its own, if another has cut in.
    speakers = {turn.speaker for turn in turns}
    others = {who: sorted((time, False) for time, own in blanks if own != who) for who in speakers}
    pieces: list[Turn] = []
    for turn in turns:
        passed = [
            bisect_right(others[turn.speaker], rank(turn, at)) for at in range(len(turn.words))
        ]
        pieces += parted(turn, [at for at, (a, b) in enumerate(pairwise(passed), 1) if a != b])
    pieces.sort(key=rank)
    whole: list[Turn] = []
    for number, turn in enumerate(pieces, 1):
        cuts: list[int] = []
        begun = number
        for at, word in enumerate(turn.words):
            if (
                isinstance(word, Blank)
                and (now := bisect_left(pieces, rank(turn, at), key=rank)) > begun
            ):
                cuts, begun = [*cuts, at], now
        whole += parted(turn, cuts)
    return sorted(whole, key=rank)


def _retimed(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Times made from what is shown alone. The corpus's own would count the hidden words."""
    time = 0.0
    for turn in turns:
        words = []
        for word in turn.words:
            span = Span(time, round(time + (_BLANK if isinstance(word, Blank) else _WORD), 3))
            words.append(replace(word, span=span))
            time = span.end
        yield replace(turn, words=tuple(words))
        time = round(time + _BETWEEN_TURNS, 3)
