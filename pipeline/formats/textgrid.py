"""Praat's TextGrid, in its long and short text forms."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from pipeline.errors import SiturefError, input_error
from pipeline.formats.cells import format_seconds, parse_number
from pipeline.formats.intervals import LabelledInterval, build_track, check_count
from pipeline.formats.model import TOKEN, Annotation, Track, TrackType
from pipeline.formats.text import read_text

# Both forms are the same series of strings and numbers. The long one only adds labels around them.
_PIECE = re.compile(r'"((?:[^"]++|"")*+)"|![^\n]*|\[[ \d]*\]|([^\s"=\[]+)|(")')
_RESAVE = "Mend it in a text editor, or save it from Praat as a text file."

# Praat has an ASCII spelling of letters, its trigraphs: T\u"r is Tür.
# Its sign for each accent, the combining character, and the letters that take it.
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


class _Values:
    def __init__(self, text: str, path: Path) -> None:
        self.path, self.line = path, 1
        self._values = self._scan(text)

    def _scan(self, text: str) -> Iterator[str | float]:
        seen = 0
        for piece in _PIECE.finditer(text):
            string, word, stray = piece.groups()
            number = parse_number(word) if word and not word[0].isalpha() else None
            if string is None and number is None and not stray:
                continue
            self.line += text.count("\n", seen, piece.start())
            seen = piece.start()
            if stray:
                raise self.error("a label's quotes are not closed")
            yield string.replace('""', '"') if number is None else number

    def next(self) -> str | float | None:
        return next(self._values, None)

    def string(self, what: str) -> str:
        if not isinstance(value := self.next(), str):
            raise self._unexpected(what, value)
        return _from_trigraphs(value)

    def number(self, what: str) -> float:
        if not isinstance(value := self.next(), float):
            raise self._unexpected(what, value)
        return value

    def error(self, cause: str) -> SiturefError:
        return input_error(self.path, cause, _RESAVE, f"line {self.line}")

    def _unexpected(self, what: str, value: str | float | None) -> SiturefError:
        found = "the file ends" if value is None else f"there is {value!r:.40}"
        return self.error(f"{what} was expected, but {found}; a size or a quote may be wrong")


def read_textgrid(path: Path) -> Annotation:
    """A track per tier. An interval without a label is a gap, not an element."""
    values = _Values(read_text(path), path)
    if not str(values.next()).startswith("ooTextFile") or values.next() != "TextGrid":
        raise values.error("this is not a TextGrid in Praat's long or short text form")
    values.number("the start time")
    values.number("the end time")
    tracks: dict[str, Track] = {}
    uses: Counter[str] = Counter()
    size = values.next() or 0.0
    if not isinstance(size, float):
        raise values.error("the number of tiers is missing")
    for _ in range(int(size)):
        kind, name = values.string("a tier's class"), values.string("a tier's name")
        if kind not in ("IntervalTier", "TextTier"):
            raise values.error(f"{kind[:40]!r} is not a class of tier")
        name = given = name.strip() or f"tier {len(tracks) + 1}"
        while name in tracks:  # Praat lets tiers share a name.
            uses[given] += 1
            name = f"{given} ({uses[given] + 1})"
        tracks[name] = _read_tier(values, name, kind == "TextTier")
    if values.next() is not None:
        raise values.error("the file goes on past its last tier; a size may be wrong")
    return Annotation(tracks)


def _read_tier(values: _Values, name: str, has_points: bool) -> Track:
    values.number("the tier's start")
    values.number("the tier's end")
    intervals: list[LabelledInterval] = []
    for _ in range(int(values.number("the tier's size"))):
        check_count(len(intervals), values.path)
        start, line = values.number("a time"), values.line
        end = start if has_points else values.number("an end time")
        label = values.string("a label").strip()
        if label or has_points:
            intervals.append(LabelledInterval(start, end, {TOKEN: label} if label else {}, line))
    track = build_track(name, intervals)
    return Track(name, TrackType.POINT, track.elements) if has_points else track


def write_textgrid(tiers: Sequence[Track], path: Path) -> None:
    """The long form. Each tier's elements must be in order and apart, as `to_tiers` makes them."""
    elements = [element for tier in tiers for element in tier.elements]
    start = min([0.0, *(element.start for element in elements)])
    end = max((element.end for element in elements), default=0.0)
    end = end if end > start else start + 1
    extent = [f"xmin = {format_seconds(start)}", f"xmax = {format_seconds(end)}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        has_points = tier.type is TrackType.POINT
        kind, noun = ("TextTier", "points") if has_points else ("IntervalTier", "intervals")
        entries = list(_points(tier) if has_points else _intervals(tier, start, end))
        body = [f'class = "{kind}"', f"name = {_quoted(tier.name)}", *extent]
        body.append(f"{noun}: size = {len(entries)}")
        for at, entry in enumerate(entries, 1):
            body += [f"{noun} [{at}]:", *(f"    {line}" for line in entry)]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in body)]
    # Praat ends its lines with a space, and some readers count on that.
    text = "".join(f"{line} \n" if at > 2 else f"{line}\n" for at, line in enumerate(lines))
    path.write_bytes(text.encode("utf-8"))


def _points(tier: Track) -> Iterator[list[str]]:
    for point in tier.elements:
        label = _quoted(point.attributes[TOKEN])
        yield [f"number = {format_seconds(point.start)}", f"mark = {label}"]


def _intervals(tier: Track, time: float, end: float) -> Iterator[list[str]]:
    edges = []
    for element in tier.elements:
        edges += [(element.start, ""), (element.end, element.attributes[TOKEN])]
    for edge, label in [*edges, (end, "")]:
        if edge > time:
            times = [f"xmin = {format_seconds(time)}", f"xmax = {format_seconds(edge)}"]
            yield [*times, f"text = {_quoted(label)}"]
            time = edge


def _quoted(text: str) -> str:
    return '"' + _protect_backslashes(text).replace('"', '""') + '"'


def _from_trigraphs(text: str) -> str:
    """Those of phonetic and mathematical symbols, Greek and Hebrew stay as they are."""
    return _TRIGRAPH.sub(lambda found: _CHARACTERS[found[1]], text)


def _protect_backslashes(text: str) -> str:
    """So that `_from_trigraphs` gives `text` back."""
    return _TRIGRAPH.sub(r"\\bs\1", text)
