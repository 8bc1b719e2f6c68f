"""A server's reply, and the phrase in it or the reason why it is a miss."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import msgspec

from pipeline.corpus.lexicon import ENGLISH
from pipeline.discourse.phrases import Phrase, read_phrase
from pipeline.discourse.vocabulary import DETERMINERS, EDGE, UNSPOKEN, Token, Vocabulary, WordClass
from pipeline.systems.debris import IncompleteError, without_debris

MOST_WORDS = 30
# The prompt's label of an object, which a model may copy.
_LABEL = re.compile(r"\(?#\d+(, ?#\d+)*\)?")
_OPENS_A_PHRASE = (*DETERMINERS, WordClass.POSSESSIVE, WordClass.ADJECTIVE, WordClass.OTHER)
_OPENS_A_CLAUSE = (
    WordClass.RELATIVE,
    WordClass.SPEAKER,
    WordClass.PRONOUN,
    WordClass.DEMONSTRATIVE,
)
_FOLLOWS_A_VERB = (
    *DETERMINERS,
    WordClass.PRONOUN,
    WordClass.POSSESSIVE,
    WordClass.VERB,
    WordClass.COPULA,
)


class Miss(StrEnum):
    EMPTY = "empty"
    CUT_OFF = "cut off"
    REFUSAL = "refusal"
    SENTENCE = "sentence"


@dataclass(frozen=True)
class _Part:
    text: str = ""


@dataclass(frozen=True)
class _Message:
    content: str | list[_Part] | None = None
    refusal: str | None = None


@dataclass(frozen=True)
class _Choice:
    message: _Message
    finish_reason: str | None = None


@dataclass(frozen=True)
class _Usage:
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


@dataclass(frozen=True)
class Completion:
    """As much of a reply as is used."""

    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None


def phrase_in(
    reply: Completion, most_tokens: object, vocabulary: Vocabulary, nouns: Collection[str]
) -> str | Miss:
    choice, used = reply.choices[0], reply.usage and reply.usage.completion_tokens
    content = choice.message.content or ""
    written = content if isinstance(content, str) else "".join(part.text for part in content)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Miss.REFUSAL
    # Some servers say "stop" at the limit too.
    if choice.finish_reason in ("length", "abort", "error") or (used and used == most_tokens):
        return Miss.CUT_OFF
    try:
        text = without_debris(_LABEL.sub("", written))
    except IncompleteError:
        return Miss.CUT_OFF
    except ValueError:
        return Miss.REFUSAL if _refuses(written, vocabulary) else Miss.SENTENCE
    if _refuses(text, vocabulary):
        return Miss.REFUSAL
    phrase = read_phrase(text.split(), vocabulary, nouns)
    if not phrase.words:
        return Miss.EMPTY
    return text if _is_noun_phrase(text, phrase, vocabulary, nouns) else Miss.SENTENCE


def _refuses(text: str, vocabulary: Vocabulary) -> bool:
    """A model may do so in English, whatever the dialog's language."""
    opening = " ".join(token.text for token in vocabulary.tokens(text.split()[:8])) + " "
    return opening.startswith(
        tuple(f"{r} " for r in (*vocabulary.lexicon.refusals, *ENGLISH.refusals))
    )


def _is_noun_phrase(
    text: str, phrase: Phrase, vocabulary: Vocabulary, nouns: Collection[str]
) -> bool:
    written = vocabulary.tokens(text.split())
    if len(written) > MOST_WORDS or any(token.ends_sentence for token in written[:-1]):
        return False
    tokens = [token for token in written if token.kind not in UNSPOKEN]
    if phrase.clitic or not (phrase.frame or tokens[0].kind in _OPENS_A_PHRASE):
        return False
    # "the dog sits", where the verb is in no list
    is_headed = " ".join(phrase.head) in (*nouns, *vocabulary.lexicon.one)
    following = vocabulary.token(phrase.after[0]) if phrase.after else EDGE
    if (
        is_headed
        and following.kind is WordClass.OTHER
        and vocabulary.lexicon.is_plural(following.text)
    ):
        return False
    return not _has_main_verb(tokens, vocabulary, nouns)


def _has_main_verb(tokens: Sequence[Token], vocabulary: Vocabulary, nouns: Collection[str]) -> bool:
    """One that no relative clause accounts for. "The can" and "the angry face" have none."""
    clauses, inflects = 0, bool(vocabulary.lexicon.inflection.cases)
    for at, (previous, token, following) in enumerate(
        zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False)
    ):
        is_relative = (
            inflects and token.kind is WordClass.ARTICLE and previous.kind is WordClass.OTHER
        )
        if at and (token.kind in _OPENS_A_CLAUSE or is_relative) and not previous.is_predicate:
            clauses += 1
        if token.text in nouns or previous.kind is WordClass.ARTICLE or not token.is_predicate:
            continue
        if previous.is_predicate or previous.text in vocabulary.lexicon.verb_links:
            continue
        if token.clitic and token.kind is WordClass.OTHER:  # "the dog's ears"
            continue
        if token.kind is WordClass.COPULA or token.clitic or following.kind in _FOLLOWS_A_VERB:
            clauses -= 1
        if clauses < 0:
            return True
    return False
