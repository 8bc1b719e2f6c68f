"""Sorts a transcript's words into the classes of the corpus's lexicon."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from pipeline.corpus.lexicon import Lexicon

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


PREDICATES = frozenset({WordClass.COPULA, WordClass.AUXILIARY, WordClass.VERB})
DETERMINERS = frozenset({WordClass.ARTICLE, WordClass.DEMONSTRATIVE})
UNSPOKEN = frozenset({WordClass.PUNCTUATION, WordClass.DISFLUENCY})


@dataclass(frozen=True, slots=True)
class Token:
    """A word in lower case, without the punctuation around it. "it's" has the clitic "'s"."""

    text: str
    kind: WordClass
    clitic: str = ""
    ends_sentence: bool = False

    @property
    def host(self) -> str:
        return self.text.removesuffix(self.clitic)

    @property
    def is_predicate(self) -> bool:
        return self.kind in PREDICATES or bool(self.clitic)


class Vocabulary:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.adjectives = frozenset(lexicon.adjectives + lexicon.quantifiers)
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
            (WordClass.VERB, lexicon.verbs),
            (WordClass.ADJECTIVE, lexicon.adjectives),
            (WordClass.ACKNOWLEDGEMENT, lexicon.acknowledgements),
        )
        self._kinds = {word: kind for kind, words in reversed(lists) for word in words}
        self._tokens: dict[str, Token] = {}

    def token(self, written: str) -> Token:
        if written not in self._tokens:
            self._tokens[written] = self._read(written)
        return self._tokens[written]

    def is_backchannel(self, token: Token) -> bool:
        return token.kind in UNSPOKEN or token.text in self.lexicon.acknowledgements

    def is_adjective(self, text: str) -> bool:
        """Also true of "med/grey" and "medium-sized"."""
        return text.replace("/", "-").rsplit("-", 1)[-1] in self.adjectives

    def _read(self, written: str) -> Token:
        plain = " ".join(unicodedata.normalize("NFC", written).lower().replace("’", "'").split())
        ends_sentence = plain.rstrip("\"”)'").endswith((".", "!", "?", "…"))
        text = plain.strip(_PUNCTUATION)
        if not any(character.isalnum() for character in text):
            return Token(plain, WordClass.PUNCTUATION, ends_sentence=ends_sentence)
        if plain.endswith("-"):
            return Token(plain, WordClass.DISFLUENCY)
        text = self.lexicon.contractions.get(text, text)
        if text in self._kinds:
            return Token(text, self._kinds[text], ends_sentence=ends_sentence)
        clitic = next((c for c in self.lexicon.clitics if text.endswith(c) and text != c), "")
        kind = self._kinds.get(text.removesuffix(clitic), WordClass.OTHER)
        return Token(text, kind, clitic, ends_sentence)
