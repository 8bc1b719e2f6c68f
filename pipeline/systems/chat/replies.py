"""A server's reply, and the phrase in it or the reason why it is a miss."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import msgspec

from pipeline.corpus.lexicon import ENGLISH
from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.sentences import is_noun_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.systems.debris import IncompleteError, without_debris

# A model may copy the prompt's marks. Only a label in brackets can come off without loss.
_LABEL = re.compile(r"(?<=\])\(#[\d#, ]+\)|\(#[\d#, ]+\)(?=\W*\Z)")
_COPIED = re.compile(r"#\d|___")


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
    if not read_phrase(text.split(), vocabulary, nouns).words:
        return Miss.EMPTY
    is_phrase = not _COPIED.search(text) and is_noun_phrase(text, vocabulary, nouns)
    return text if is_phrase else Miss.SENTENCE


def _refuses(text: str, vocabulary: Vocabulary) -> bool:
    """A model may do so in English, whatever the dialog's language."""
    opening = " ".join(token.text for token in vocabulary.tokens(text.split()[:8])) + " "
    return opening.startswith(
        tuple(f"{r} " for r in (*vocabulary.lexicon.refusals, *ENGLISH.refusals))
    )
