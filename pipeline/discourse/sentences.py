"""Tells a noun phrase from a sentence, or from other words, by the lexicon alone."""

import re
from collections.abc import Collection, Sequence

from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.vocabulary import (
    DETERMINERS,
    EDGE,
    PREDICATES,
    UNSPOKEN,
    Token,
    Vocabulary,
    WordClass,
)

MOST_WORDS = 30
_ABBREVIATION = re.compile(r"(\d+|[A-Z][a-z]?)\.")
_REMARK = re.compile(r"\(([^()]*)\)")
_OPENS_A_PHRASE = (*DETERMINERS, WordClass.POSSESSIVE, WordClass.ADJECTIVE, WordClass.OTHER)
_NOMINAL = (WordClass.OTHER, WordClass.ADJECTIVE)
_SUBJECTS = (WordClass.RELATIVE, WordClass.SPEAKER, WordClass.PRONOUN, WordClass.DEMONSTRATIVE)
_FOLLOWS_A_VERB = (*DETERMINERS, *_SUBJECTS, WordClass.POSSESSIVE, *PREDICATES)


def is_noun_phrase(text: str, vocabulary: Vocabulary, nouns: Collection[str]) -> bool:
    """`text` has at least one word."""
    lexicon, words = vocabulary.lexicon, text.split()
    inner = (word for word in words[:-1] if not _ABBREVIATION.fullmatch(word))
    if len(words) > MOST_WORDS or any(vocabulary.token(word).ends_sentence for word in inner):
        return False
    phrase, tokens = read_phrase(words, vocabulary, nouns), _spoken(text, vocabulary)
    # "my door" has no frame.
    opens = phrase.frame or (tokens[1:] and tokens[0].kind in _OPENS_A_PHRASE)
    if phrase.clitic or not opens or tokens[0].text in lexicon.discourse_markers:
        return False
    # "the dog sits there", where the verb is in no list
    following = vocabulary.token(phrase.after[0]) if phrase.after[1:] else EDGE
    is_verb = following.kind is WordClass.OTHER and lexicon.is_plural(following.text)
    if is_verb and " ".join(phrase.head) in (*nouns, *lexicon.one):
        return False
    parts = (_spoken(part, vocabulary) for part in (text, *_REMARK.findall(text)))
    return not any(_has_main_verb(part, vocabulary, nouns) for part in parts if part)


def _spoken(text: str, vocabulary: Vocabulary) -> list[Token]:
    return [token for token in vocabulary.tokens(text.split()) if token.kind not in UNSPOKEN]


def _has_main_verb(tokens: Sequence[Token], vocabulary: Vocabulary, nouns: Collection[str]) -> bool:
    """One that no relative clause accounts for."""
    clauses, lexicon, inflects = 0, vocabulary.lexicon, bool(vocabulary.lexicon.inflection.cases)
    is_determined = tokens[0].kind in DETERMINERS or tokens[0].text in lexicon.quantifiers
    # After a noun, these open a clause: "the one you chose", "der Stein, der leuchtet".
    subjects = (*_SUBJECTS, WordClass.ARTICLE) if inflects else _SUBJECTS
    nominal = (*_NOMINAL, WordClass.ARTICLE) if inflects else _NOMINAL  # "von dem wir"
    padded = [EDGE, *tokens, EDGE]
    for at, token in enumerate(tokens):
        previous, following = padded[at], padded[at + 2]
        if previous.is_predicate or previous.text in lexicon.verb_links or token.text in nouns:
            continue
        follows_noun = is_determined and at > 1 and previous.kind in nominal
        is_joined = token.kind is WordClass.CONJUNCTION and following.is_predicate
        if at and (token.text in lexicon.relatives or is_joined):
            clauses += 1
        else:
            clauses += follows_noun and token.kind in subjects
        clauses -= _is_finite(previous, token, following, inflects)
        if clauses < 0:
            return True
    return False


def _is_finite(previous: Token, token: Token, following: Token, inflects: bool) -> bool:
    """ "The blue can", "the angry face" and "the dog's ears" have no verb."""
    if token.clitic:
        return token.kind is not WordClass.OTHER
    if token.kind is WordClass.COPULA or (inflects and token.kind is WordClass.AUXILIARY):
        return True
    if inflects and token.kind is WordClass.VERB and previous.kind is WordClass.OTHER:
        return following is EDGE or following.kind in _FOLLOWS_A_VERB
    may_be_noun = previous.kind is WordClass.ARTICLE and not inflects
    return token.is_predicate and following.kind in _FOLLOWS_A_VERB and not may_be_noun
