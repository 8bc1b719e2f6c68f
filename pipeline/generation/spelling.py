"""The one way in which every source's words are written, so that spelling reveals none."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pipeline.discourse.phrases import with_capitals
from pipeline.discourse.vocabulary import DETERMINERS, Vocabulary, WordClass

# English spelling misleads about the first sound of these.
_CONSONANT_SOUNDS = ("one", "uni", "use", "usu", "eu", "u-")
_VOWEL_SOUNDS = ("hour", "honest", "8", "suv")
_BEFORE_A_NOUN = (*DETERMINERS, WordClass.PREPOSITION, WordClass.POSSESSIVE)
_NOMINAL = (WordClass.ADJECTIVE, WordClass.OTHER)


def spelled(words: Sequence[str], vocabulary: Vocabulary) -> str:
    """Joins fluent words in lower case. One rule chooses "a" or "an", and one gives capitals."""
    lexicon = vocabulary.lexicon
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
