"""The words of a transcribed utterance, and the mentions that are marked among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pipeline.corpus.settings import MarkupSettings, Settings
from pipeline.formats.intervals import clean_token

LONGEST_UTTERANCE = 10_000
TAG = re.compile(r"<\s*(/?)\s*([^\s<>=/\"]*+)([^<>]*+)>")
ATTRIBUTE = re.compile(
    r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:["“”„]([^"“”]*)["“”]|'([^']*)'|([^\s"']+))"""
)
BRACKET = re.compile(r"\[|\](?:\(([^()\[\]]*)\))?")
_SPOKEN_SYMBOLS = "&%+@°"


class InlineMention(NamedTuple):
    first: int
    last: int
    attributes: Mapping[str, str]


@dataclass
class Marked:
    """`broken` says what is wrong with the markup, and `unnamed` quotes brackets without an ID."""

    words: list[str] = field(default_factory=list)
    mentions: list[InlineMention] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    unnamed: list[str] = field(default_factory=list)


class _Edge(NamedTuple):
    """Characters `start` to `stop` open a mention, or close one if they have no `attributes`."""

    start: int
    stop: int
    attributes: Mapping[str, str] | None


def read_markup(text: str, settings: Settings) -> Marked:
    markup, marked = settings.markup, Marked()
    text = _respelt(text, markup.respelling)
    if markup.mention:
        edges = list(_tag_edges(text, markup.mention))
    else:
        edges = sorted(_bracket_edges(text, settings.attributes.referent), key=lambda e: e.start)
    opened: list[tuple[int, _Edge]] = []
    leading = ""
    for before, edge in pairwise([_Edge(0, 0, None), *edges, _Edge(len(text), len(text), None)]):
        for token in _plain(text[before.stop : edge.start], markup, marked).split():
            # In speech, punctuation takes no time, and so goes with its word.
            if settings.is_typed:
                marked.words.append(token)
            elif not any(letter.isalnum() or letter in _SPOKEN_SYMBOLS for letter in token):
                if marked.words:  # A hyphen would make it a cut-off word.
                    marked.words[-1] += token.replace("-", "–")
                else:
                    leading += token
            elif clean_token(token.rstrip(".,;!?")):
                marked.words.append(leading + token)
                leading = ""
        mark = text[edge.start : edge.stop]
        if edge.attributes is not None:
            opened.append((len(marked.words), edge))
        elif opened and mark:
            first, opening = opened.pop()
            if first < len(marked.words):
                last = len(marked.words) - 1
                marked.mentions.append(InlineMention(first, last, opening.attributes or {}))
            else:
                marked.broken.append(f"{text[opening.start : edge.stop][:60]!r} holds no word")
        elif mark:
            marked.broken.append(f"{mark[:60]!r} closes nothing")
    for first, edge in opened:
        marked.broken.append(f"{text[edge.start : edge.stop + 20][:70]!r} is never closed")
        if edge.attributes and first < len(marked.words):
            marked.mentions.append(InlineMention(first, first, edge.attributes))
    return marked


def _respelt(text: str, tag: str) -> str:
    """`<v="it is">'s</v>` becomes "it is". Mentions may be marked within the quotes."""
    if not tag:
        return text
    name = re.escape(tag)
    value, spoken = r"((?:[^\"<>]|<[^<>]*+>)*+)", rf"(?:(?!<{name}\b).)*?"
    opening = rf"<{name}(?:\s+\w+)?\s*=\s*\"{value}\"\s*>"
    return re.sub(rf"{opening}{spoken}<\s*/\s*{name}\s*>", r"\1", text, flags=re.I | re.S)


def _tag_edges(text: str, name: str) -> Iterator[_Edge]:
    for tag in TAG.finditer(text):
        if tag[2].lower() == name.lower():
            given = {each[1]: each[each.lastindex or 0] for each in ATTRIBUTE.finditer(tag[3])}
            yield _Edge(*tag.span(), None if tag[1] else given)


def _bracket_edges(text: str, referent: str) -> Iterator[_Edge]:
    """A pair of brackets that no ID follows is text."""
    opened = []
    for mark in BRACKET.finditer(text):
        if mark[0] == "[":
            opened.append(mark)
        elif mark[1] is not None:
            if opened:
                yield _Edge(*opened.pop().span(), {referent: mark[1]})
            yield _Edge(*mark.span(), None)
        elif opened:
            opened.pop()
    yield from (_Edge(*mark.span(), {}) for mark in opened)


def _plain(text: str, markup: MarkupSettings, marked: Marked) -> str:
    if markup.no_words:
        text = _pattern(markup.no_words).sub("", text)
    if markup.mention or markup.respelling:
        text = TAG.sub(lambda tag: " " if tag[0].endswith("/>") else "", text)
        if stray := re.search(r"\S{0,20}[<>]\S{0,20}", text):
            marked.broken.append(f"{stray[0]!r} is no whole tag")
            text = re.sub("[<>]", " ", text)
    if not markup.mention:
        marked.unnamed += re.findall(r"\[[^\[\]]*\]?|\S{0,20}\]", text)
    return text


@cache
def _pattern(marks: tuple[str, ...]) -> re.Pattern[str]:
    ordered = sorted(filter(None, marks), key=len, reverse=True)
    return re.compile("|".join(re.escape(mark).replace(r"\*", ".*?", 1) for mark in ordered), re.S)
