"""Finds the phrase in what a model wrote: without its special tokens, reasoning and markup.

What can only be debris is removed. Where the phrase would be a guess, the text is refused.
"""

import html
import re
import unicodedata

REMEDY = "Keep only the phrase."

_ENTITY = re.compile(r"& ?(#?\w{2,8}) ?;")
_THOUGHT = "think|thinking|thought|reasoning"
# From the start, since a chat template may have opened it in the prompt.
_REASONING = re.compile(
    rf"(?is)\A.*([<\[◁]/(?:{_THOUGHT})[>\]▷]|<\|channel\|>final<\|message\|>|assistantfinal)"
)
# The model was cut off while it reasoned, or had no word for something.
_LACKING = re.compile(
    rf"(?i)(<\|?|[\[◁]|__)({_THOUGHT}|unk|oov|mask)(\|?>|[\]▷]|__)|\b_UNK\b|\ufffd"
    r"|<\|channel\|>analysis"
)
_MARKUP = re.compile(
    r"""(?x)
    \x1b\[[\d;?]*[A-Za-z]                          # a terminal's colours
    | (?i:</?(b|i|u|em|strong|code)>)
    | ```\w*(?=\r?\n) | (?<!\w)[*`] | [*`](?!\w)
    | (?<=\])\([^()]*\)                            # where a link leads
    | (?m:^\ *(\#+|>+|[-+•])\ )                    # a heading, a quotation or a bullet
    | [\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]
    """
)
_NAMED = "s|[bes]os|eo[dmtu]|pad|sep|cls|inst|sys|start|end|end[ _]?of[ _]?text|br|p"
# The phrase lies between two of these. Any other "<door>" may be a word of it.
_BORDER = re.compile(
    rf"""(?x)
    (?:<\|im_start\|>|<start_of_turn>|<\|start_header_id\|>)\s*(?:assistant|model)\b
    | <[|｜][^\s<>]+[|｜]>
    | (?i:<<?/?(?:{_NAMED}|\w+_(?:of|id|token)\w*)\ ?/?>>?)
    | <(?P<tag>\w+)>(?=(?s:.)*</(?P=tag)>) | </\w+>
    | \[/?(?:{_NAMED.upper()})\] | \[(?:[bes]os|end\ of\ text)\]
    | \b_(?:[BES]OS|PAD)\b | __(?:[bes]os|start|end|null)__
    | \\[nr] | [\r\n]
    """
)
_QUOTED = re.compile(r"(?<!\w)['‘‚‹›](?!s\b)(\w.*?)['‘’‹›](?!\w)")
_WRAPPING = " \t\"'‘’‚“”„«»‹›「」『』\\.,"
# A word of code or of JSON, half a token, an unknown one, or a piece of a word.
_ODD_WORD = re.compile(r"[<>|｜{}\\▁]|^Ġ|@@|##|\[/?[A-Z_\d]{3,}\]|[\x00-\x1f\x7f]")
# "Answer: ", or a number in a list.
_LABEL = re.compile(r"\A(\d+[.)]|.*?\w ?:)(?= .*\w)")


class IncompleteError(ValueError):
    pass


def without_debris(written: str) -> str:
    """Empty if it has no word. A `ValueError` says why no phrase can be told in it."""
    text = written
    # Each pass through a web service may have escaped it once more.
    for _ in range(3):
        text = _ENTITY.sub(_unescaped, text)
    text = _REASONING.sub("", text)
    if lacking := _LACKING.search(text):
        raise IncompleteError(f"is incomplete, as {lacking[0]!r} shows")
    lines = _BORDER.sub("\n", _MARKUP.sub("", text)).split("\n")
    parts = [line.strip() for line in lines if _has_word(line)]
    if len(parts) > 1:
        raise ValueError(f"has several parts, such as {parts[0][:40]!r} and {parts[1][:40]!r}")
    phrase = _QUOTED.sub(r"\1", "".join(parts)).strip(_WRAPPING)
    odd = [word for word in phrase.split() if _has_word(word) and _ODD_WORD.search(word)]
    if odd := odd or _LABEL.findall(phrase):
        raise ValueError(f"holds {odd[0][:40]!r}, which is no part of a phrase")
    phrase = "".join(" " if _is_picture(mark) else mark for mark in phrase)
    # Brackets around all of it are no transcriber's remark.
    phrase = re.sub(r"\A[(\[]+([^()\[\]]*)[)\]]+\Z", r"\1", phrase)
    return " ".join(phrase.strip(_WRAPPING).split())


def _unescaped(entity: re.Match[str]) -> str:
    found = html.unescape(f"&{entity[1]};")
    return found if len(found) == 1 else entity[0]


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_picture(mark: str) -> bool:
    return mark != "°" and unicodedata.category(mark) == "So"
