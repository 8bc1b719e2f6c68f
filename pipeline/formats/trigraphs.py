r"""Praat's ASCII spelling of letters: `T\u"r` is Tür."""

import re
from unicodedata import normalize

# Praat's sign for each accent, the combining character, and the letters that take it.
_ACCENTS = (
    ("`", "\u0300", "aeiou"),
    ("'", "\u0301", "aceinosuyz"),
    ("^", "\u0302", "aeiou"),
    ("~", "\u0303", "ano"),
    ("!", "\u0307", "z"),
    ('"', "\u0308", "aeiouy"),
    ("o", "\u030a", "au"),
    (":", "\u030b", "ou"),
    ("<", "\u030c", "cdegnrstz"),
    (",", "\u0327", "cst"),
    (";", "\u0328", "ae"),
)
_LETTERS = {
    letter + sign: normalize("NFC", letter + accent)
    for sign, accent, letters in _ACCENTS
    for letter in letters
} | {"ae": "æ", "o/": "ø", "l/": "ł", "d-": "đ", "th": "þ"}
_CHARACTERS = {
    **{code[0].upper() + code[1]: letter.upper() for code, letter in _LETTERS.items()},
    **_LETTERS,
    **{"ss": "ß", "!d": "¡", "?d": "¿", "'a": "'", '"l': "“", '"r': "”", "<<": "«", ">>": "»"},
    **{"--": "–", "bs": "\\"},
    # Bare, these signs change the style of the text.
    **{f"{sign} ": sign for sign in "%#^_"},
}
_TRIGRAPH = re.compile(rf"\\({'|'.join(map(re.escape, _CHARACTERS))})")


def from_trigraphs(text: str) -> str:
    """Those of phonetic and mathematical symbols, Greek and Hebrew stay as they are."""
    return _TRIGRAPH.sub(lambda found: _CHARACTERS[found[1]], text)


def protect_backslashes(text: str) -> str:
    """So that `from_trigraphs` gives `text` back."""
    return _TRIGRAPH.sub(r"\\bs\1", text)
