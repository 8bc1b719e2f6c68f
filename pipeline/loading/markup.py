"""The words of a transcribed utterance, and the mentions that are marked among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.settings import Settings
from pipeline.formats.intervals import clean_token
from pipeline.loading.conventions import SEAM, UNKNOWN_WORD, plainly_spelt, seamed, without_comments

LONGEST_UTTERANCE = 10_000
TAG = re.compile(r"<\s*(/?)\s*([^\s<>=/\"]*+)([^<>]*+)>")
ATTRIBUTE = re.compile(
    r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:["“”„]([^"“”]*)["“”]|'([^']*)'|([^\s"']+))"""
)
# A pause may follow an overlap's bracket, and is no ID.
_BRACKET = re.compile(r"\[|\](?:\((?![.-]+\)|0?\.\d+\))([^()\[\]]*)\))?")
_WITHIN_A_WORD = re.compile(r"(?<=[a-zß-ÿ:])[\[\]](?=[a-zß-ÿ:])", re.IGNORECASE)
_FIRST_WORD = re.compile(r"\[ ?([\w'’]+)")
_SPOKEN_SYMBOLS = "&%+@"


class InlineMention(NamedTuple):
    first: int
    last: int
    attributes: Mapping[str, str]


@dataclass
class Marked:
    """`broken` says what is wrong with the markup, and `unnamed` quotes phrases without an ID."""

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
        edges = sorted(_bracket_edges(text, settings, marked), key=lambda edge: edge.start)
    edges = [_Edge(0, 0, None), *edges, _Edge(len(text), len(text), None)]
    pieces = seamed(text[before.stop : edge.start] for before, edge in pairwise(edges))
    opened: list[tuple[int, _Edge]] = []
    leading = ""
    for piece, edge in zip(_plain(pieces, settings, marked).split(SEAM), edges[1:], strict=True):
        for token in piece.split():
            # In speech, punctuation takes no time, and so goes with its word.
            if settings.is_typed or UNKNOWN_WORD in token:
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


def _bracket_edges(text: str, settings: Settings, marked: Marked) -> list[_Edge]:
    """Brackets that no ID follows mark overlaps, which may cross a mention or never close."""
    brackets = list(_BRACKET.finditer(text))
    spare = sum(mark[0] == "[" for mark in brackets) - sum(m[1] is not None for m in brackets)
    opened: list[int] = []
    overlaps: list[range] = []
    edges: list[_Edge] = []
    mentions: list[range] = []
    within_words = 0
    for mark in brackets:
        if mark[0] == "[" and spare > 0 and _WITHIN_A_WORD.match(text, mark.start()):
            spare, within_words = spare - 1, within_words + 1
        elif mark[0] == "[":
            opened.append(mark.start())
        elif mark[1] is not None:
            if opened:
                start = opened.pop()
                mentions.append(range(start, mark.end()))
                edges.append(_Edge(start, start + 1, {settings.attributes.referent: mark[1]}))
            edges.append(_Edge(*mark.span(), None))
        elif within_words:
            within_words -= 1
        elif opened and spare > 0:
            spare -= 1
            overlaps.append(range(opened.pop(), mark.end()))
    overlaps += (range(start, len(text)) for start in opened)
    _doubt_overlaps(text, overlaps, mentions, settings.lexicon, marked)
    return edges


def _doubt_overlaps(
    text: str, overlaps: list[range], mentions: list[range], lexicon: Lexicon, marked: Marked
) -> None:
    """One that opens like a noun phrase may be a mention whose end or ID is missing."""
    determiners = (*lexicon.definite, *lexicon.indefinite, *lexicon.demonstrative)
    for overlap in overlaps:
        first = _FIRST_WORD.match(text, overlap.start)
        if not first or first[1].lower() not in determiners:
            continue
        quote = text[overlap.start : overlap.stop][:60]
        rivals = [m.start for m in mentions if m.start < overlap.stop and overlap.start < m.stop]
        if not rivals:
            marked.unnamed.append(quote)
        elif any(abs(start - overlap.start) > 1 for start in rivals):
            marked.broken.append(f"{quote!r} is never closed with an ID, and may begin a mention")


def _plain(text: str, settings: Settings, marked: Marked) -> str:
    text = without_comments(text, settings)
    if settings.markup.mention or settings.markup.respelling:
        pieces = text.split(SEAM)
        text = SEAM.join(TAG.sub(lambda tag: " " * tag[0].endswith("/>"), p) for p in pieces)
        if stray := re.search(r"\S{0,20}[<>]\S{0,20}", text):
            marked.broken.append(f"{stray[0]!r} is no whole tag")
            text = re.sub("[<>]", " ", text)
    return plainly_spelt(text, settings)
