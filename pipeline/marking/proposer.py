"""Proposes mentions and their referents, from the dialogs that are marked."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from pipeline.corpus.dialog import Dialog, Edges, Status
from pipeline.corpus.settings import Settings
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.listener.attention import Attention
from pipeline.loading.mentions import Referents
from pipeline.marking.marks import Mark, Marks
from pipeline.marking.referents import ReferentRanker, attention_to, query_for
from pipeline.marking.spans import Lesson, SpanFinder
from pipeline.marking.wording import Encoder, WordTable, wording_of
from pipeline.marking.worksheet import Adviser, lies_within, overlap

# A missed mention costs more than a false one. One inside another must be surer.
_LIKELY, _LIKELY_INSIDE, _POSSIBLE = 0.33, 0.5, 0.02
# Mentions are proposed inside others if so many of the marked ones are.
_NESTED = 0.03
# More words would gain a fraction of a point, and keep a person waiting.
_MOST_WORDS = 70_000
# The model's opinion of a phrase weighs as much as so many uses of it in this dialog.
_USES = 2
_SAYS_LITTLE = (WordClass.PRONOUN, WordClass.DEMONSTRATIVE, WordClass.ARTICLE)


class Proposer:
    """Learns from the first of the `marked` dialogs, until it has enough. There may be none."""

    def __init__(self, marked: Sequence[Dialog], settings: Settings, encoder: str = "") -> None:
        self._scene, self._encoder = settings.scene, encoder
        self.vocabulary = Vocabulary(settings.lexicon)
        self.dialogs = len(marked := list(enough_of(marked)))
        wordings = [self.wording(dialog) for dialog in marked]
        lessons = [
            Lesson(wording, {wording.rows(mention.edges) for mention in dialog.mentions})
            for dialog, wording in zip(marked, wordings, strict=True)
        ]
        nested = [is_inside for each in lessons for is_inside in _insides(each)]
        self.nests = sum(nested) > _NESTED * len(nested)
        with threadpool_limits(1):
            self._finder = SpanFinder(lessons)
            self.ranker = ReferentRanker(marked, settings.scene, self.vocabulary)

    def wording(self, dialog: Dialog) -> WordTable:
        encoder = _encoder(self._encoder) if self._encoder else None
        return wording_of(dialog, self._scene, self.vocabulary, encoder)

    def chances(self, wording: WordTable) -> dict[Edges, float]:
        return self._finder.chances(wording)

    def attention(self, dialog: Dialog) -> Attention:
        return attention_to(dialog, self._scene, self.vocabulary)


def enough_of(dialogs: Iterable[Dialog]) -> Iterator[Dialog]:
    words = 0
    for dialog in dialogs:
        yield dialog
        if (words := words + sum(map(len, dialog.words.values()))) >= _MOST_WORDS:
            return


def _insides(lesson: Lesson) -> Iterator[bool]:
    reached = -1
    for _, last in sorted(lesson.mentions, key=lambda rows: (rows[0], -rows[1])):
        yield last <= reached
        reached = max(reached, last)


@cache
def _encoder(source: str) -> Encoder:
    """It encodes each dialog once, however often its process learns anew."""
    from pipeline.marking.encoder import encode

    known: dict[object, NDArray[np.float32]] = {}

    def remembering(dialog: Dialog) -> NDArray[np.float32]:
        if (key := tuple(dialog.words.items())) not in known:
            known[key] = encode(source, dialog)
        return known[key]

    return remembering


class ModelAdviser(Adviser):
    """Takes in what the person has decided so far in this dialog."""

    def __init__(self, dialog: Dialog, proposer: Proposer) -> None:
        super().__init__(dialog)
        self._wording = proposer.wording(dialog)
        self._phrases: dict[Edges, str] = {}
        self._uses: dict[str, list[Edges]] = {}
        # Each mark that was heard, and the attention before it and after the last.
        self._heard: list[tuple[Edges, Referents]] = []
        self._attentions = [proposer.attention(dialog)]
        self._listen_to(proposer)

    def taught(self, proposer: Proposer) -> "ModelAdviser":
        """One to take its place, which keeps all that does not depend on what was learned."""
        successor = copy(self)
        successor._listen_to(proposer)
        return successor

    def _listen_to(self, proposer: Proposer) -> None:
        self._proposer = proposer
        chances = proposer.chances(self._wording)
        self._chances = {edges: chance for edges, chance in chances.items() if chance > _POSSIBLE}
        self._likely = {edges: chance for edges, chance in chances.items() if chance >= _LIKELY}

    def proposals(self, marks: Marks) -> Marks:
        """For the whole dialog, each with the guesses before it as its history."""
        return self.guessed(self.spans({e: m for e, m in marks.items() if not m.is_guess}, None))

    def guessed(self, marks: Marks) -> Marks:
        lacking = [e for e, mark in marks.items() if mark.is_guess and mark.referents is None]
        return self._ranked(marks, lacking)[0]

    def spans(self, marks: Marks, after: Edges | None) -> Marks:
        since = self.place(after) if after else (-1, 0, 0)
        kept = {e: mark for e, mark in marks.items() if not mark.is_guess or self.place(e) <= since}
        chances = self._likely | self._by_use(kept, since)
        on_word: dict[tuple[str, int], list[Edges]] = defaultdict(list)

        def take(edges: Edges) -> None:
            for at in range(edges[1], edges[2] + 1):
                on_word[edges[0], at].append(edges)

        for edges in kept:
            take(edges)
        for edges in sorted(chances, key=lambda each: -chances[each]):
            if chances[edges] < _LIKELY or self.place(edges) <= since:
                continue
            met = [
                e for at in range(edges[1], edges[2] + 1) for e in on_word.get((edges[0], at), ())
            ]
            may_nest = self._proposer.nests and chances[edges] >= _LIKELY_INSIDE
            if all(may_nest and _nest(edges, other) for other in met):
                kept[edges] = marks.get(edges) or Mark()
                take(edges)
        return kept

    def _by_use(self, marks: Marks, since: tuple[int, int, int]) -> dict[Edges, float]:
        """A phrase that was marked, or rejected, is likely to be so again."""
        decided = (edges for edges, mark in marks.items() if mark.status is not Status.PROPOSED)
        marked = Counter(self._phrase(e) for e, mark in marks.items() if mark.status.counts)
        chances = {}
        for phrase in sorted(set(map(self._phrase, decided)) - {""}):
            if phrase not in self._uses:
                found = (self._wording.edges(*rows) for rows in self._wording.occurrences({phrase}))
                self._uses[phrase] = sorted(found, key=self.place)
            uses = self._uses[phrase]
            passed = max(marked[phrase], bisect_right(uses, since, key=self.place))
            for edges in uses[passed:]:
                chances[edges] = (_USES * self._chances.get(edges, 0) + marked[phrase]) / (
                    _USES + passed
                )
        return chances

    def _phrase(self, edges: Edges) -> str:
        """Empty for a word such as "it", of which each use is another matter."""
        if edges not in self._phrases:
            phrase = self._wording.phrase(*self._wording.rows(edges))
            kind = self._proposer.vocabulary.token(phrase).kind
            self._phrases[edges] = "" if edges[1] == edges[2] and kind in _SAYS_LITTLE else phrase
        return self._phrases[edges]

    def referents(self, marks: Marks, current: Edges) -> tuple[Marks, Sequence[Referents]]:
        guessed, rankings = self._ranked(marks, [current])
        return guessed, rankings[current]

    def _ranked(
        self, marks: Marks, asked: Sequence[Edges]
    ) -> tuple[Marks, Mapping[Edges, Sequence[Referents]]]:
        """Those of the `asked` that are only proposed get their likeliest referents."""
        guessed, proposer = dict(marks), self._proposer
        rankings: dict[Edges, Sequence[Referents]] = {}
        wanted, step = set(asked), 0
        for edges in sorted(marks, key=self.place):
            if len(rankings) == len(asked):
                break
            if edges in wanted:
                attention, mention = self._attentions[step], self.dialog.mention_at(edges)
                query = query_for(mention, self.dialog, attention, proposer.vocabulary)
                rankings[edges] = ranking = proposer.ranker.rank(query)
                if marks[edges].status is Status.PROPOSED and ranking:
                    guessed[edges] = replace(marks[edges], referents=ranking[0])
            mark = guessed[edges]
            if mark.referents and mark.status is not Status.REJECTED:
                self._hear(step, edges, mark.referents)
                step += 1
        return guessed, rankings

    def _hear(self, step: int, edges: Edges, referents: Referents) -> None:
        """Only what follows a changed mark is heard again."""
        if self._heard[step : step + 1] != [(edges, referents)]:
            attention = self._attentions[step].fork()
            attention.hear(self.dialog.mention_at(edges, referents))
            self._heard[step:], self._attentions[step + 1 :] = [(edges, referents)], [attention]

    def around(self, word: Edges) -> Edges:
        holding = (edges for edges in self._chances if overlap(edges, word))
        return max(holding, key=self._chances.__getitem__, default=word)


def _nest(one: Edges, other: Edges) -> bool:
    """Two that begin together are two readings of one mention."""
    return one[1] != other[1] and (lies_within(one, other) or lies_within(other, one))
