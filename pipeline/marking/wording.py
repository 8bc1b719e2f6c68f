"""What a dialog's words show of its mentions before anything is learned: cues, and a rule."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import FeatureHasher

from pipeline.corpus.dialog import Dialog, Edges
from pipeline.corpus.settings import SceneSettings
from pipeline.discourse.phrases import noun_for
from pipeline.discourse.vocabulary import DETERMINERS, EDGE, Token, Vocabulary, WordClass
from pipeline.generation.wordstock import attributes_of

# The rows of a first and a last word.
Rows = tuple[int, int]
# From a dialog to a vector for each word, speaker by speaker.
Encoder = Callable[[Dialog], NDArray[np.float32]]
_MARGIN, _LONGEST_RULED = 3, 8
# How a word names an object.
_ATTRIBUTE, _NOUN = 1, 2
_NOMINAL = (WordClass.ADJECTIVE, WordClass.OTHER, WordClass.DISFLUENCY)
# Seconds. No mention goes on after a longer pause.
_SILENCE = 3.0


@dataclass(frozen=True)
class WordTable:
    """Each speaker's words, one after the other. All arrays have a row for each word.

    `turn` numbers the turns as they are said, and `stretch` the runs that a mention can span.
    `naming` tells an object's noun from its name's or attributes' other words, and from the rest.
    `name_at` leads from each word of an object's whole name to the name's rows.
    """

    places: Sequence[tuple[str, int]]
    texts: Sequence[str]
    kinds: NDArray[np.intp]
    naming: NDArray[np.intp]
    name_at: Mapping[int, Rows]
    turn: NDArray[np.intp]
    stretch: NDArray[np.intp]
    cues: Any
    by_rule: frozenset[Rows]
    vectors: NDArray[np.float32] | None

    def edges(self, first: int, last: int) -> Edges:
        return *self.places[first], self.places[last][1]

    def phrase(self, first: int, last: int) -> str:
        return " ".join(self.texts[first : last + 1])

    @cached_property
    def _rows_of(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row, text in enumerate(self.texts):
            found[text].append(row)
        return found

    def occurrences(self, phrases: AbstractSet[str]) -> Iterator[Rows]:
        lengths = defaultdict(set)
        for phrase in phrases:
            lengths[phrase.partition(" ")[0]].add(phrase.count(" ") + 1)
        for first in sorted(row for text in lengths for row in self._rows_of.get(text, ())):
            for last in (first + length - 1 for length in sorted(lengths[self.texts[first]])):
                is_unbroken = last < len(self.texts) and self.stretch[last] == self.stretch[first]
                if is_unbroken and self.phrase(first, last) in phrases:
                    yield first, last

    def rows(self, edges: Edges) -> Rows:
        speaker, first, last = edges
        start = bisect_left(self.places, (speaker, 0))
        return start + first, start + last


def wording_of(
    dialog: Dialog,
    scene: SceneSettings,
    vocabulary: Vocabulary,
    encoder: Encoder | None = None,
) -> WordTable:
    places = [
        (speaker, at)
        for speaker in sorted(dialog.words)
        for at in range(len(dialog.words[speaker]))
    ]
    words = [dialog.words[speaker][at] for speaker, at in places]
    tokens = [vocabulary.token(word.text) for word in words]
    numbers = {
        (turn.speaker, at): number
        for number, turn in enumerate(dialog.turns)
        for at in range(turn.first, turn.first + len(turn.words))
    }
    turn = np.array([numbers[place] for place in places], np.intp)
    breaks = [
        not at
        or (turn[row] != turn[row - 1] and dialog.typed)
        or words[row - 1].span.gap_to(words[row].span).lasts(_SILENCE)
        for row, (_, at) in enumerate(places)
    ]
    stretch = np.cumsum(breaks)
    named = _naming_words(dialog, scene, vocabulary)
    naming = np.array([_naming(token, named, vocabulary) for token in tokens], np.intp)
    habits = _habits(tokens)
    by_rule: set[Rows] = set()
    rows: list[list[str]] = []
    for part in np.split(np.arange(len(words)), np.flatnonzero(breaks)[1:]):
        own = slice(start := int(part[0]), int(part[-1]) + 1)
        found = list(_rule(tokens[own], naming[own].tolist(), bool(named), vocabulary))
        by_rule.update((start + first, start + last) for first, last in found)
        ruled = ["O"] * len(part)
        for first, last in found:
            ruled[first : last + 1] = ["S"] if first == last else f"B{'I' * (last - first - 1)}E"
        written = [word.text for word in words[own]]
        rows += _cues(tokens[own], written, naming[own], turn[own], ruled, habits)
    order = {kind: number for number, kind in enumerate(WordClass)}
    return WordTable(
        places=places,
        texts=[token.text for token in tokens],
        kinds=np.array([order[token.kind] for token in tokens], np.intp),
        naming=naming,
        name_at={
            row: (first, last)
            for first, last in _whole_names(tokens, dialog, vocabulary)
            if stretch[first] == stretch[last]
            for row in range(first, last + 1)
        },
        turn=turn,
        stretch=stretch,
        cues=FeatureHasher(2**20, input_type="string", alternate_sign=False).transform(rows),
        by_rule=frozenset(by_rule),
        vectors=encoder(dialog) if encoder else None,
    )


def _habits(tokens: Sequence[Token]) -> dict[str, tuple[str, ...]]:
    """How this dialog uses each word, which says something even of one that training lacked."""
    said = Counter(token.text for token in tokens)
    opened: Counter[str] = Counter()
    closed: Counter[str] = Counter()
    is_open = False
    for token, following in pairwise([*tokens, EDGE]):
        is_open = token.kind in DETERMINERS or (is_open and token.kind in _NOMINAL)
        opened[token.text] += is_open
        closed[token.text] += is_open and following.kind not in _NOMINAL
    return {
        token.text: (
            f"{token.kind} {min(n, 4)} {round(2 * opened[token.text] / n)}",
            f"{token.kind} {min(n, 2)} ends {round(2 * closed[token.text] / n)}",
        )
        for token in tokens
        if (n := said[token.text])
    }


def _naming_words(dialog: Dialog, scene: SceneSettings, vocabulary: Vocabulary) -> dict[str, int]:
    named: dict[str, int] = {}
    for row in dialog.scene.objects:
        described = " ".join((row.name, *attributes_of(row, scene))).replace("_", " ")
        for token in vocabulary.tokens([described]):
            if token.kind in (WordClass.OTHER, WordClass.ADJECTIVE):
                named.setdefault(token.text, _ATTRIBUTE)
        for noun in (noun_for(row.category, vocabulary.lexicon), row.name):
            named |= {token.text: _NOUN for token in vocabulary.tokens([noun])[-1:]}
    return named


def _naming(token: Token, named: Mapping[str, int], vocabulary: Vocabulary) -> int:
    host = token.host
    singular = host[:-1] if vocabulary.lexicon.is_plural(host) else host
    return named.get(host) or named.get(singular, 0)


def _whole_names(tokens: Sequence[Token], dialog: Dialog, vocabulary: Vocabulary) -> list[Rows]:
    """Where an object's name is said, with or without its articles. The longest come last."""

    def telling(some: Sequence[Token]) -> list[int]:
        return [at for at, token in enumerate(some) if token.kind is not WordClass.ARTICLE]

    names = defaultdict(list)
    for name in {row.name for row in dialog.scene.objects}:
        own = vocabulary.tokens([name.replace("_", " ")])
        if words := [own[at].text for at in telling(own)]:
            names[words[0]].append(words)
    rows = telling(tokens)
    said = [tokens[row].text for row in rows]
    found = (
        (rows[at], rows[at + len(words) - 1])
        for at, word in enumerate(said)
        for words in names.get(word, ())
        if said[at : at + len(words)] == words
    )
    return sorted(found, key=lambda each: (each[1] - each[0], each))


def _rule(
    tokens: Sequence[Token], naming: Sequence[int], has_objects: bool, vocabulary: Vocabulary
) -> Iterator[Rows]:
    """Pronouns, and a determiner and modifiers up to a noun that may be an object's."""
    lexicon, at = vocabulary.lexicon, 0

    def is_head(row: int, has_determiner: bool) -> bool:
        word = tokens[row]
        is_noun = vocabulary.is_noun(word.text) or vocabulary.is_inflected(word.text)
        is_any = not has_objects and word.kind is WordClass.OTHER
        is_one = word.host in lexicon.one
        return naming[row] == _NOUN or is_one or (has_determiner and (is_noun or is_any))

    def goes_on(row: int) -> bool:
        """To this word. A name may hold small words: "the site of the plane crash"."""
        if row >= min(len(tokens), at + _LONGEST_RULED) or tokens[row - 1].ends_sentence:
            return False
        if naming[row - 1] == _NOUN or (row > at + 1 and tokens[row - 1].host in lexicon.one):
            return bool(naming[row])
        if tokens[row].text in lexicon.partitives and naming[row - 1]:
            return any(naming[row + 1 : row + 3])
        is_linked = tokens[row - 1].text in lexicon.partitives
        return tokens[row].kind in _NOMINAL or bool(naming[row]) or is_linked

    while at < len(tokens):
        token, stop = tokens[at], at + 1
        is_article = token.kind in (*DETERMINERS, WordClass.POSSESSIVE) and not token.clitic
        has_determiner = is_article or bool(token.fused) or token.text in lexicon.quantifiers
        if has_determiner or naming[at] or token.kind is WordClass.ADJECTIVE:
            while goes_on(stop):
                stop += 1
        heads = [row for row in range(at + 1, stop) if is_head(row, has_determiner)]
        if heads or naming[at] == _NOUN:
            yield at, (at := _with_attached(tokens, max([at, *heads]), vocabulary))
        elif token.kind is WordClass.PRONOUN:
            yield at, at
        at += 1


def _with_attached(tokens: Sequence[Token], head: int, vocabulary: Vocabulary) -> int:
    """The last word of "the one with a red roof", which would say nothing without it."""
    following = tokens[head + 1 : head + _LONGEST_RULED]
    lexicon = vocabulary.lexicon
    if (
        tokens[head].text not in lexicon.one
        or not following
        or following[0].text not in lexicon.attaching
    ):
        return head
    kinds = (*_NOMINAL, WordClass.ARTICLE, WordClass.PREPOSITION)
    attached = list(takewhile(lambda token: token.kind in kinds, following))
    stop = next((at for at, token in enumerate(attached, 1) if token.ends_sentence), len(attached))
    return head + max(
        (at for at in range(1, stop + 1) if attached[at - 1].kind in _NOMINAL), default=0
    )


def _cues(
    tokens: Sequence[Token],
    written: Sequence[str],
    naming: NDArray[np.intp],
    turn: NDArray[np.intp],
    ruled: Sequence[str],
    habits: Mapping[str, Sequence[str]],
) -> Iterator[list[str]]:
    def padded(values: Sequence[str]) -> list[str]:
        return [*"^" * _MARGIN, *values, *"$" * _MARGIN]

    text = padded([token.text for token in tokens])
    kind = padded([f"{t.kind[:4]}{n}{t.clitic}" for t, n in zip(tokens, naming, strict=True)])
    # Function words stand for themselves, and all others for their class.
    is_open = (WordClass.OTHER, WordClass.ADJECTIVE, WordClass.VERB)
    outline = padded(
        [k if t.kind in is_open else t.text for t, k in zip(tokens, kind[_MARGIN:], strict=False)]
    )
    shape = padded([f"{w[0].isupper()}{'a' if w[-1].isalpha() else w[-1]}" for w in written])
    rule, opens = padded(ruled), [True, *(np.diff(turn) != 0), True]
    for row in range(len(tokens)):
        at = row + _MARGIN
        cues = [f"{n}w{text[at + n]}" for n in range(-2, 3)]
        cues += (f"{n}k{kind[at + n]}" for n in range(-3, 4))
        for n in (-1, 0, 1):
            word = text[at + n]
            cues += (f"{n}p{word[:4]}", f"{n}e{word[-2:]}", f"{n}s{shape[at + n]}")
            cues += (f"{n}r{rule[at + n]}", f"{n}o{' '.join(outline[at + n - 1 : at + n + 2])}")
            cues += (f"{n}t{tag}" for tag in habits.get(word, ()))
        for n in (-2, -1, 0, 1):
            cues.append(f"{n}b{text[at + n]} {text[at + n + 1]}")
            cues.append(f"{n}c{outline[at + n]} {outline[at + n + 1]}")
        for n in (-1, 1):
            cues += (f"{n}x{text[at]} {kind[at + n]}", f"{n}y{kind[at]} {text[at + n]}")
        edges = f"{opens[row]}{opens[row + 1]}"
        yield [*cues, edges, f"{edges}{outline[at]}", f"z{text[at][-3:]}"]
