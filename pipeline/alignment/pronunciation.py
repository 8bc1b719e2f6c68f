"""How an English word sounds, in the phones of CMUdict, also where that lacks the word."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

Lookup = Callable[[str], str | None]

_PHONES = {
    # Clitics stand alone where a mention ends before them. The dictionary would spell them out.
    **{"'s": "Z", "'ll": "AH L", "'re": "ER", "'ve": "V", "'d": "D", "'m": "M", "n't": "N T"},
    **{"mm": "M", "mmm": "M", "mhm": "M HH M", "hm": "HH M", "erm": "AH M", "%hesitation": "AH"},
}
_SYMBOLS = {"&": " and ", "%": " percent ", "+": " plus ", "@": " at ", "°": " degrees "}
_SPELLINGS = dict(
    entry.split(":")
    for entry in """tion:SH_AH_N sion:ZH_AH_N ture:CH_ER ough:OW igh:AY ous:AH_S ing:IH_NG tch:CH
    dge:JH sch:S_K ch:CH sh:SH th:TH ph:F wh:W ck:K ng:NG qu:K_W kn:N wr:R gh:G ee:IY ea:IY ie:IY
    oo:UW ou:AW ow:OW oa:OW oi:OY oy:OY ai:EY ay:EY ei:EY ey:IY au:AO aw:AO ew:UW ue:UW er:ER ir:ER
    ur:ER ar:AA_R or:AO_R ce:S_EH ci:S_IH cy:S_IY a:AE b:B c:K d:D e:EH f:F g:G h:HH i:IH j:JH k:K
    l:L m:M n:N o:AA p:P q:K r:R s:S t:T u:AH v:V w:W x:K_S y:IY z:Z""".split()
)
_MARKS = '.,;:!?"“”…()[]{}<>*_-–—'
_SHORTEST_PART, _LONGEST_WORD = 4, 60
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th)?")


def pronunciations(written: str, lookup: Lookup) -> list[str]:
    """The likeliest first. None for punctuation, or a word in another script."""
    plain = _in_ascii(written)
    word = plain.strip(_MARKS)[:_LONGEST_WORD]
    if word in _PHONES:
        return [_PHONES[word]]
    if plain.endswith("-") and word.isalpha():
        # A cut-off word: the dictionary would take "b-" for "bee".
        return list(dict.fromkeys([_by_letters(word), *_listed(word, lookup)]))
    if found := list(_listed(word, lookup)):
        return found
    for symbol, name in _SYMBOLS.items():
        word = word.replace(symbol, name)
    readings = (_NUMBER.sub(lambda n, at=at: _in_words(n[0])[at], word) for at in range(3))  # type: ignore[misc]
    parts = (re.findall(r"[a-z]+(?:'[a-z]+)?", reading) for reading in readings)
    guesses = (" ".join(_guess(part, lookup) for part in each) for each in parts)
    return list(dict.fromkeys(filter(None, guesses)))


def is_unreadable(written: str) -> bool:
    """Of a symbol or an abbreviation, such as "€5", "km/h" or "GmbH", whose sound is a guess."""
    word = written.replace("’", "'").strip(_MARKS)
    if word.lower() in _PHONES or word in _SYMBOLS or _NUMBER.fullmatch(word) or not word:
        return False
    if not re.fullmatch(r"[^\W\d_]+([' -][^\W\d_]+)*'?", word):
        return True
    is_cut_off, has_vowel = written.endswith("-"), re.search("[aeiouy]", _in_ascii(word))
    is_short = word.isupper() and 1 < len(word) < 6
    return (is_short or not (has_vowel or is_cut_off)) and word.lower() not in english_words()


def _in_ascii(written: str) -> str:
    return normalize("NFKD", written.lower().replace("’", "'")).encode("ascii", "ignore").decode()


@cache
def english_words() -> frozenset[str]:
    """All that the aligner's dictionary lists."""
    from pocketsphinx import get_model_path

    lines = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines()
    return frozenset(line.partition(" ")[0] for line in lines)


def _listed(word: str, lookup: Lookup) -> Iterator[str]:
    for variant in ("", "(2)", "(3)", "(4)"):
        if word and (phones := lookup(word + variant)):
            yield phones


def _in_words(number: str) -> list[str]:
    """As a quantity, in pairs as for a year or a room, and digit by digit."""
    digits = number.rstrip("stndrh").replace(",", "")
    spell = _speller().number_to_words
    if len(digits) > 15:
        return [f" {spell(digits, group=1)} "] * 3
    if not number[-1].isdigit() or "," in number:
        return [f" {spell(number.replace(',', ''))} "] * 3
    head, tail = (digits[0], digits[1:]) if len(digits) == 3 else ("", digits)
    in_pairs = f"{spell(head) if head else ''} {spell(tail, group=2, zero='oh')}"
    return [f" {each} " for each in (spell(digits), in_pairs, spell(digits, group=1))]


@cache
def _speller() -> Any:
    import inflect  # slow to import, and most transcripts have no digits

    return inflect.engine()


def _guess(word: str, lookup: Lookup) -> str:
    """The longest known word within it, and what is left of it on either side likewise."""
    if phones := lookup(word) if word else "":
        return phones
    for length in range(len(word) - 1, _SHORTEST_PART - 1, -1):
        for at in range(len(word) - length + 1):
            if phones := lookup(word[at : at + length]):
                before, after = (
                    _guess(rest, lookup) if len(rest) >= _SHORTEST_PART else _by_letters(rest)
                    for rest in (word[:at], word[at + length :])
                )
                return " ".join(filter(None, (before, phones, after)))
    return _by_letters(word)


def _by_letters(letters: str) -> str:
    single = re.sub(r"([^aeiou])\1", r"\1", re.sub(r"(?<=..[^aeiou])e$", "", letters))
    found = re.findall("|".join(_SPELLINGS), single)
    return " ".join(_SPELLINGS[each] for each in found).replace("_", " ")
