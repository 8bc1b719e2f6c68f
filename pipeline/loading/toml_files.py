"""Reads TOML that a person wrote into dataclasses, and names every entry that does not fit."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints
from unicodedata import normalize

from pipeline.corpus.inflection import Inflection
from pipeline.corpus.names import listed, nearest
from pipeline.corpus.settings import Settings
from pipeline.errors import Problem, SiturefError, input_error, raise_errors
from pipeline.formats.text import read_text

MAX_CHARACTERS = 5_000_000
KeyPath = tuple[str, ...]
_EXPECTED = {
    str: 'text in quotes, such as "this"',
    bool: "true or false, without quotes",
    int: "a whole number",
    float: "a number, such as 0.5",
    tuple: 'a list, such as ["one", "two"]',
}


@dataclass(frozen=True)
class Misfit:
    key: KeyPath
    cause: str
    remedy: str


def read_toml(path: Path, file: str) -> str:
    """`file` is what messages call it."""
    try:
        return read_text(path)
    except SiturefError as error:
        raise SiturefError(*(replace(each, file=file) for each in error.problems)) from None


def parse_toml(text: str, file: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        cause = f"it is longer than {MAX_CHARACTERS:,} characters"
        raise input_error(file, cause, "Check that this is the right file.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = (
            'Write name = value, with text in straight quotes ("), a point in decimals, '
            "and each name and [heading] once."
        )
        raise input_error(file, f"this is not valid TOML: {error}", remedy) from None


def raise_misfits(misfits: Iterable[Misfit], text: str, file: str) -> None:
    lines = _key_lines(text) if (misfits := list(misfits)) else {}
    raise_errors(Problem(file, m.cause, m.remedy, _line_of(m.key, lines)) for m in misfits)


def _key_lines(text: str) -> dict[KeyPath, int]:
    """Where headings and keys stand, which tomllib does not tell. Good enough for messages."""
    lines: dict[KeyPath, int] = {}
    section: KeyPath = ()
    for number, line in enumerate(text.split("\n"), 1):
        name = line.partition("=")[0].partition("]")[0].strip()
        key = tuple(part.strip(" \"'[") for part in name.split("."))
        if name.startswith("["):
            section, key = key, ()
        lines.setdefault(section + key, number)
    return lines


def _line_of(key: KeyPath, lines: Mapping[KeyPath, int]) -> str:
    prefixes = (key[:length] for length in range(len(key), 0, -1))
    return next((f"line {lines[prefix]}" for prefix in prefixes if prefix in lines), "")


def fit(value: object, kind: Any, key: KeyPath, misfits: list[Misfit]) -> Any:
    """`value` as a `kind`, with dataclasses left as dicts. None if it does not fit."""
    origin, arguments = get_origin(kind), get_args(kind)
    if is_dataclass(kind) or origin is Mapping:
        if isinstance(value, dict):
            return _fit_table(value, kind, key, misfits)
        expected = f"a table: a line [{'.'.join(key)}] with name = value lines below it"
    elif origin is tuple and isinstance(value, list):
        entries = [fit(entry, arguments[0], key, misfits) for entry in value]
        return tuple(entry for entry in entries if entry is not None)
    elif origin is Literal or isinstance(kind, EnumType):
        choices = arguments if origin is Literal else tuple(kind)
        names = [*map(str, choices)]
        if value in names:
            return choices[names.index(value)]
        close = nearest(str(value), names)
        expected = repr(close) if close else f"one of {listed(names)}"
    elif kind is float and isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) < 1e300:
            return float(value)
        expected = "a finite number"
    elif type(value) is kind:
        return normalize("NFC", value) if isinstance(value, str) else value
    else:
        expected = _EXPECTED[origin or kind]
    misfits.append(Misfit(key, f"{'.'.join(key)} cannot be {value!r:.60}", f"Write {expected}."))
    return None


def _fit_table(table: dict[str, object], kind: Any, key: KeyPath, misfits: list[Misfit]) -> Any:
    if is_dataclass(kind):
        # Inflection has a file of its own.
        kinds = {
            name: hint for name, hint in get_type_hints(kind).items() if hint is not Inflection
        }
    else:
        names, entry = get_args(kind)
        kinds = dict.fromkeys(get_args(names) or table, entry)
    fitted = {}
    for name, value in table.items():
        if name not in kinds:
            cause = f"there is no setting {'.'.join((*key, name))}"
            misfits.append(Misfit((*key, name), cause, _remedy_for_unknown(name, list(kinds))))
        elif (result := fit(value, kinds[name], (*key, name), misfits)) is not None:
            fitted[normalize("NFC", name)] = result
    return fitted


def _remedy_for_unknown(name: str, siblings: list[str]) -> str:
    """TOML puts a line under the heading above it, so a right name is often in the wrong place."""
    homes = dict(_homes())
    close = nearest(name, siblings, 0.8) or nearest(name, homes, 0.8) or nearest(name, siblings)
    if close in siblings:
        return f"Did you mean {close}?"
    if close:
        return f"Did you mean {close}? It belongs {homes[close]}."
    return f"The settings here are {', '.join(siblings)}."


def _homes() -> Iterator[tuple[str, str]]:
    sections = get_type_hints(Settings)
    for section, kind in reversed(sections.items()):
        if is_dataclass(kind):
            yield from ((name, f"under [{section}]") for name in get_type_hints(kind))
    yield from ((name, "at the top, above the first [heading]") for name in sections)
