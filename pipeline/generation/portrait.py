"""How an object is likely to be described, and the modifier that does so best."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pipeline.discourse.phrases import noun_for
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.generation.modifiers import Modifier
from pipeline.generation.wordstock import Naming

# These were chosen on the training dialogs of four corpora. The latest description weighs 1.
_SCENE_WEIGHT = 0.2
# A word that is left out costs this many times as much as one that is needless.
_RECALL = 4
# The letters of a determiner and a head, and those of them that are likely to be the speaker's.
_FRAME_LETTERS, _FRAME_SHARED = 7, 3
# How far it counts that a modifier fits no neighbour as well.
_TELLING = 0.1
_UNHEARD = 0.02
# The log odds from which on a modifier tells its object from a neighbour.
_CLEAR = 1.0
# "The dotted one with dots" repeats itself in so many letters.
_ALIKE = 3
_MOST_WORDS, _MOST_BEFORE, _MOST_IN_COMPOUND = 6, 3, 2


class Portrait:
    """What speakers have `said` of an object, each with its weight, and what the scene shows.

    Its `own` modifiers always hold, and its `place` from where the listener now stands.
    """

    def __init__(
        self, said: Sequence[tuple[float, Naming]], own: Sequence[Modifier], place: Modifier | None
    ) -> None:
        self.namings, self.place = [naming for _, naming in said], place
        self.true = (place, *own) if place else own
        parts = [(weight, naming.shares) for weight, naming in said if naming.shares]
        if shown := {word: 1.0 for each in self.true for word in _words_of(each)}:
            parts.append((_SCENE_WEIGHT, shown))
        total = sum(weight for weight, _ in parts)
        self._parts = [(weight / total, shares) for weight, shares in parts]

    def chance(self, word: str) -> float:
        """That a description of the object holds this word."""
        return sum(weight * shares.get(word, 0.0) for weight, shares in self._parts)

    def letters(self) -> float:
        """Those that a description is expected to have."""
        parts = ((weight, *each) for weight, shares in self._parts for each in shares.items())
        return math.fsum(weight * share * len(word) for weight, word, share in parts)


def best_modifier(
    target: Portrait, neighbours: Iterable[Portrait], category: str, vocabulary: Vocabulary
) -> Modifier | None:
    """The one that is most like a speaker's description, and that best rules out the neighbours.

    If some neighbour fits it as well, it gains the object's place where that settles it.
    """
    lent = dict.fromkeys(each for naming in target.namings for each in naming.modifiers)
    tidy = [each for each in lent if _is_tidy(each, category, vocabulary)]
    known = dict.fromkeys((*tidy, *_recombined(tidy), *target.true))
    if len(known) < 2:
        return next(iter(known), None)
    chances = {word: target.chance(word) for each in known for word in _words_of(each)}
    odds = [
        {w: math.log((p + _UNHEARD) / (other.chance(w) + _UNHEARD)) for w, p in chances.items()}
        for other in neighbours
    ]
    expected = target.letters()

    def lead(modifier: Modifier) -> float:
        """In log odds, over the neighbour that it fits best."""
        return min((sum(map(each.__getitem__, _words_of(modifier))) for each in odds), default=9)

    def merit(modifier: Modifier) -> float:
        words = _words_of(modifier)
        shared = _FRAME_SHARED + sum(len(word) * chances[word] for word in dict.fromkeys(words))
        likeness = shared / (_RECALL * expected + _FRAME_LETTERS + sum(map(len, words)))
        return round(likeness * (1 + _TELLING * math.tanh(lead(modifier) / 2)), 9)

    best = max(known, key=merit)
    placed = replace(best, after=target.place.after) if target.place else best
    return placed if lead(best) < _CLEAR <= lead(placed) else best


def _is_tidy(modifier: Modifier, category: str, vocabulary: Vocabulary) -> bool:
    """No run-on note ("a dot darker"), slip ("w the ears", "on the with table") or plural head."""
    lexicon, token = vocabulary.lexicon, vocabulary.token
    short = (word for word in _words_of(modifier) if len(word) < 3 and word.isalpha())
    after = [token(word).kind for word in modifier.after]
    return (
        len(modifier.words) <= _MOST_WORDS
        and len(modifier.before) <= (_MOST_IN_COMPOUND if modifier.noun else _MOST_BEFORE)
        and lexicon.is_plural(modifier.noun) <= lexicon.is_plural(noun_for(category, lexicon))
        and after[:1] != [WordClass.ADJECTIVE]
        and (WordClass.ARTICLE, WordClass.PREPOSITION) not in pairwise(after)
        and all(token(word).kind is not WordClass.OTHER for word in short)
    )


def _recombined(said: Sequence[Modifier]) -> Iterator[Modifier]:
    """ "The round one" and "the one with nuts" give "the round one with nuts"."""
    free = [each for each in said if not each.noun]
    for after in dict.fromkeys(each.after for each in free if each.after):
        for before in dict.fromkeys(((), *(each.before for each in free))):
            repeats = any(one[:_ALIKE] == other[:_ALIKE] for one in before for other in after)
            if not repeats and len(before + after) <= _MOST_WORDS:
                yield Modifier(before, after)


def _words_of(modifier: Modifier) -> tuple[str, ...]:
    return *modifier.words, *modifier.noun.split()
