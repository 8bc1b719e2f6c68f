"""The one way in which every source's words are written, so that spelling reveals none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from rapidfuzz.distance import DamerauLevenshtein

from pipeline.alignment.pronunciation import english_words
from pipeline.corpus.dialog import Dialog
from pipeline.corpus.scene import Scene
from pipeline.discourse.phrases import Phrase, known_nouns, read_phrase, with_capitals
from pipeline.discourse.vocabulary import DETERMINERS, Vocabulary, WordClass

# Typists join alternatives with these, as in "dark/black", and no generator does.
_SYMBOLS = re.compile(r"(?<!\d)/|/(?!\d)|[\\*|~+]")
# Among this many typed words, one that only a single person uses is likely to be a slip.
_ENOUGH_WORDS = 3000
# A slip is taken for a word that stands in this many mentions.
_COMMON = 5
# English spelling misleads about the first sound of these.
_CONSONANT_SOUNDS = ("one", "uni", "use", "usu", "eu", "u-")
_VOWEL_SOUNDS = ("hour", "honest", "8", "suv")
_BEFORE_A_NOUN = (*DETERMINERS, WordClass.PREPOSITION, WordClass.POSSESSIVE)
_NOMINAL = (WordClass.ADJECTIVE, WordClass.OTHER)


@dataclass(frozen=True)
class Spellings:
    """The words that several people use, and those of them that a slip may be taken for.

    `is_large` says that there is enough typed text for any other word to be in doubt.
    """

    shared: tuple[str, ...] = ()
    common: tuple[str, ...] = ()
    is_large: bool = False
    is_english: bool = False

    @classmethod
    def of(cls, dialogs: Sequence[Dialog], vocabulary: Vocabulary, is_english: bool) -> "Spellings":
        users: Counter[str] = Counter()
        mentioned: Counter[str] = Counter()
        typed = 0
        for dialog in dialogs:
            for words in dialog.words.values():
                users.update({vocabulary.token(word.text).text for word in words})
                typed += len(words) * dialog.typed
            said = (word for mention in dialog.mentions for word in dialog.words_of(mention))
            mentioned.update(vocabulary.token(word.text).text for word in said)
        # Without a dictionary, an unlisted word near a common noun may well be another noun.
        common = tuple(
            word
            for word, count in mentioned.most_common()
            if count >= _COMMON and users[word] > 1 and word.isalpha()
            if is_english or vocabulary.token(word).kind is not WordClass.OTHER
        )
        shared = tuple(sorted(word for word, count in users.items() if count > 1))
        return cls(shared, common, typed >= _ENOUGH_WORDS, is_english)


class Slips:
    """Misspelt words. Only people make them, so they would mark an option as the speaker's.

    In a dialog that `is_new` to the spellings, a word may be missing there just by chance.
    """

    def __init__(self, spellings: Spellings, vocabulary: Vocabulary, is_new: bool) -> None:
        self._vocabulary, self._is_english = vocabulary, spellings.is_english
        self._shared, self._common = frozenset(spellings.shared), spellings.common
        self._is_large, self._is_new = spellings.is_large, is_new
        self._meant = cache(self._nearest)

    def is_doubtful(self, word: str) -> bool:
        """Whether it is too likely a slip to be lent to another phrase."""
        if not (self._is_large and self._is_rare(word)):
            return False
        return not (self._is_new and self._is_real(word)) or self._is_near_common(word)

    def mended(self, phrase: Phrase, scene: Scene) -> Phrase:
        """With each slip that is one letter off a common word put right."""
        words = tuple(map(self._meant, phrase.words))
        if words == phrase.words or not phrase.frame:
            return phrase
        nouns = known_nouns(scene.objects, self._vocabulary.lexicon)
        names = " ".join([*nouns, *(row.name.lower() for row in scene.objects)]).split()
        words = tuple(
            old if old in names else new for old, new in zip(phrase.words, words, strict=True)
        )
        found = read_phrase(words, self._vocabulary, nouns)
        if words == phrase.words or not found.frame:
            return phrase
        return replace(found, clitic=phrase.clitic, preposition=phrase.preposition)

    def _is_rare(self, word: str) -> bool:
        return word not in self._shared and self._vocabulary.token(word).kind is WordClass.OTHER

    def _is_real(self, word: str) -> bool:
        return word in english_words() if self._is_english else self._vocabulary.is_noun(word)

    def _near(self, word: str) -> list[str]:
        return [
            w for w in self._common if DamerauLevenshtein.distance(w, word, score_cutoff=1) == 1
        ]

    def _is_near_common(self, word: str) -> bool:
        """ "sliver" and "whit" are words, but here they are "silver" and "white"."""
        return any(
            Counter(word) <= Counter(each) for each in self._near(word) if each != word + "s"
        )

    def _nearest(self, word: str) -> str:
        """A letter is dropped or swapped more often than one is added, and seldom replaced."""
        shortest = 3 if self._is_english else 5
        if len(word) < shortest or not (word.isalpha() and self._is_rare(word)):
            return word
        near = self._near(word)
        if (
            not near
            or self._is_real(word)
            or (self._vocabulary.lexicon.is_plural(word) and word[:-1] in near)
        ):
            return word
        whole = [w for w in near if Counter(word) <= Counter(w)]
        likeliest = whole or [w for w in near if len(w) < len(word) or len(w) > 4]
        return likeliest[0] if len(likeliest) == 1 else word


def spelled(words: Sequence[str], vocabulary: Vocabulary) -> str:
    """Joins fluent words in lower case. One rule chooses "a" or "an", and one gives capitals."""
    lexicon = vocabulary.lexicon
    words = _SYMBOLS.sub(" ", " ".join(words)).split()
    words = [lexicon.one[0] if w.isdigit() and w in lexicon.one else w for w in words]
    before_vowel, result = lexicon.indefinite_before_vowel, list(words)
    if before_vowel in lexicon.indefinite:
        for index, following in enumerate(words[1:]):
            if words[index] in (lexicon.indefinite[0], before_vowel):
                is_vowel = following.startswith((*"aeiou", *_VOWEL_SOUNDS))
                is_vowel = is_vowel and not following.startswith(_CONSONANT_SOUNDS)
                result[index] = before_vowel if is_vowel else lexicon.indefinite[0]
    return " ".join(_capitalised(result, vocabulary) if lexicon.capital_nouns else result)


def _capitalised(words: Sequence[str], vocabulary: Vocabulary) -> Iterator[str]:
    """A noun is a known one, or the word at which a determiner's or preposition's phrase ends."""
    inflection = vocabulary.lexicon.inflection
    is_open, has_closed = True, False
    for token, following in pairwise(map(vocabulary.token, (*words, ""))):
        word = token.text
        # "die Stelle" is no verb, but in "der Knopf, der leuchtet" the article was a pronoun.
        may_name = token.kind is WordClass.OTHER or (
            token.kind is WordClass.VERB and not has_closed
        )
        is_known = word in vocabulary.nouns
        may_lead = (inflection.ending_of(word) or word.isdigit()) and not is_known
        is_leading = may_lead and following.kind in _NOMINAL
        modifies = (
            is_leading or token.kind is WordClass.ADJECTIVE or word in inflection.intensifiers
        )
        is_noun = may_name and not modifies and bool(is_open or is_known)
        yield with_capitals(word) if is_noun else word
        has_closed = has_closed or is_noun
        is_open = token.kind in _BEFORE_A_NOUN or (is_open and bool(modifies))
