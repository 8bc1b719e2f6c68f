"""Sorts a transcript's words into the classes of the corpus's lexicon."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from pipeline.corpus.lexicon import Lexicon, is_among

_PUNCTUATION = '.,;:!?…"“”„«»()[]{}*~_/\\<>=-–—'


class WordClass(StrEnum):
    PUNCTUATION = "punctuation"
    DISFLUENCY = "disfluency"
    ARTICLE = "article"
    DEMONSTRATIVE = "demonstrative"
    SPEAKER = "speaker"
    PRONOUN = "pronoun"
    POSSESSIVE = "possessive"
    EXISTENTIAL = "existential"
    COPULA = "copula"
    AUXILIARY = "auxiliary"
    CONJUNCTION = "conjunction"
    RELATIVE = "relative"
    VERB = "verb"
    PREPOSITION = "preposition"
    ADJECTIVE = "adjective"
    ACKNOWLEDGEMENT = "acknowledgement"
    OTHER = "other"
    ADVERB = "adverb"


PREDICATES = frozenset({WordClass.COPULA, WordClass.AUXILIARY, WordClass.VERB})
DETERMINERS = frozenset({WordClass.ARTICLE, WordClass.DEMONSTRATIVE})
UNSPOKEN = frozenset({WordClass.PUNCTUATION, WordClass.DISFLUENCY})


@dataclass(frozen=True, slots=True)
class Token:
    """A word in lower case, without the punctuation around it.

    "it's" has the `clitic` "'s", and "vom" is `fused` from "von" and "dem".
    """

    text: str
    kind: WordClass
    clitic: str = ""
    ends_sentence: bool = False
    fused: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        return self.text.removesuffix(self.clitic)

    @property
    def unfused(self) -> str:
        """Without an article that belongs to the next phrase."""
        return self.fused[0] if self.fused else self.text

    @property
    def is_predicate(self) -> bool:
        return self.kind in PREDICATES or bool(self.clitic)


# Stands where a stretch of speech has no more words.
EDGE = Token("", WordClass.PUNCTUATION)


class Vocabulary:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        inflection = lexicon.inflection
        inflected = (
            inflection.inflected(a, e) for a in lexicon.adjectives for e in inflection.endings
        )
        named = (*lexicon.nouns.values(), *lexicon.common_nouns)
        self.nouns = frozenset((*named, *lexicon.genders, *inflection.nouns))
        forms = [*lexicon.adjectives, *(form for form in inflected if form not in self.nouns)]
        self.adjectives = frozenset((*forms, *lexicon.quantifiers))
        # "-blau" is the end of "hellblau", but "-ig" is only that of an inflected adjective.
        self._adjective_ends = tuple(
            form[1:]
            for form in forms
            if form.startswith("-")
            and (form[1:] in self.adjectives or form not in lexicon.adjectives)
        )
        # A word of several lists takes the first.
        lists = (
            (WordClass.DISFLUENCY, lexicon.fillers),
            (WordClass.ARTICLE, lexicon.definite + lexicon.indefinite),
            (WordClass.DEMONSTRATIVE, lexicon.demonstrative + lexicon.demonstrative_pronouns),
            (WordClass.SPEAKER, lexicon.speakers),
            (WordClass.PRONOUN, lexicon.personal_pronouns),
            (WordClass.POSSESSIVE, lexicon.possessives),
            (WordClass.EXISTENTIAL, lexicon.existentials),
            (WordClass.COPULA, lexicon.copulas),
            (WordClass.AUXILIARY, lexicon.auxiliaries),
            (WordClass.CONJUNCTION, lexicon.conjunctions),
            (WordClass.RELATIVE, lexicon.relatives),
            (WordClass.PREPOSITION, lexicon.prepositions),
            (WordClass.ADVERB, lexicon.adverbs),
            (WordClass.VERB, lexicon.verbs),
            (WordClass.ADJECTIVE, forms),
            (WordClass.ACKNOWLEDGEMENT, lexicon.acknowledgements),
        )
        self._kinds = {word: kind for kind, words in reversed(lists) for word in words}
        self._tokens: dict[str, Token] = {}

    def token(self, written: str) -> Token:
        if written not in self._tokens:
            self._tokens[written] = self._read(written)
        return self._tokens[written]

    def tokens(self, labels: Iterable[str]) -> list[Token]:
        """One timed label may hold several words."""
        return [self.token(word) for label in labels for word in label.split()]

    def is_backchannel(self, token: Token) -> bool:
        return token.kind in UNSPOKEN or token.text in self.lexicon.acknowledgements

    def is_adjective(self, text: str) -> bool:
        """Also true of "med/grey" and "medium-sized"."""
        last = text.replace("/", "-").rsplit("-", 1)[-1]
        return last in self.adjectives or self._ends_like_adjective(last)

    def is_noun(self, text: str) -> bool:
        """Whether the lexicon lists it, or knows its gender."""
        return text in self.nouns or bool(self.lexicon.gender_of(text))

    def is_inflected(self, text: str) -> bool:
        """Whether it is an adjective that has an ending, and so looks for a noun."""
        is_adjective = self.token(text).kind is WordClass.ADJECTIVE
        return is_adjective and bool(self.lexicon.inflection.ending_of(text))

    def is_invariable(self, text: str, precedes_adjective: bool = False) -> bool:
        """Of "lila", "2", the "ganz" of "ganz lange", or an unlisted word such as "Berliner"."""
        inflection = self.lexicon.inflection
        is_listed = text in inflection.invariable + inflection.intensifiers * precedes_adjective
        is_alike = is_among(text, inflection.invariable) and not self.is_adjective(text)
        return is_listed or is_alike or not text[-1].isalpha()

    def _ends_like_adjective(self, text: str) -> bool:
        return text[2:].endswith(self._adjective_ends) and text not in self.nouns

    def _read(self, written: str) -> Token:
        plain = " ".join(unicodedata.normalize("NFC", written).lower().replace("’", "'").split())
        ends_sentence = plain.rstrip("\"”)'").endswith((".", "!", "?", "…"))
        text = plain.strip(_PUNCTUATION)
        if not any(character.isalnum() for character in text):
            return Token(plain, WordClass.PUNCTUATION, ends_sentence=ends_sentence)
        if plain.endswith("-"):
            return Token(plain, WordClass.DISFLUENCY)
        text = self.lexicon.contractions.get(text, text)
        if fused := self.lexicon.fusions.get(text):
            return Token(text, WordClass.PREPOSITION, "", ends_sentence, tuple(fused.split()))
        if text in self._kinds:
            return Token(text, self._kinds[text], ends_sentence=ends_sentence)
        if self._ends_like_adjective(text):
            return Token(text, WordClass.ADJECTIVE, ends_sentence=ends_sentence)
        clitic = next((c for c in self.lexicon.clitics if text.endswith(c) and text != c), "")
        kind = self._kinds.get(text.removesuffix(clitic), WordClass.OTHER)
        return Token(text, kind, clitic, ends_sentence)
