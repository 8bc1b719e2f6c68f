"""The entries of a language's texts.toml, each named like `trial.question`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from pipeline.corpus.language import SHIPPED
from pipeline.corpus.names import nearest
from pipeline.errors import Problem, legible, raise_errors
from pipeline.formats.text import read_text
from pipeline.loading.toml_files import parse_toml

TEXTS = "texts.toml"
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
# The sections that the server shows. The others are in the bundles.
_HOSTED = ("consent.", "receipt.", "closed.", "trouble.")
# Users' translations may still have these, which nothing shows.
RETIRED = ("consent.preview", "receipt.submit")


@dataclass(frozen=True)
class Texts:
    """What `entries` lacks is said in English, so stored texts outlast a release that adds some."""

    language: str = "en"
    entries: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.entries.get(name) or english_entries()[name]

    def say(self, name: str, **values: object) -> str:
        if str(values.get("count")) == "1" and f"{name}_one" in english_entries():
            name += "_one"
        return fill_in(self[name], values)

    def for_page(self) -> dict[str, str]:
        names = {**english_entries(), **self.entries}
        return {name: self[name] for name in names if not name.startswith(_HOSTED)}

    def for_server(self) -> "Texts":
        names = (name for name in english_entries() if name.startswith((*_HOSTED, "header.title")))
        return replace(self, entries={name: self[name] for name in names})


def fill_in(text: str, values: Mapping[str, object]) -> str:
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


@cache
def english_entries() -> Mapping[str, str]:
    return shipped_entries(SHIPPED / "en" / TEXTS)


def shipped_entries(path: Path) -> dict[str, str]:
    return {name: str(text) for name, text in _parse(path).items()}


def read_entries(path: Path, original: Path = SHIPPED / "en" / TEXTS) -> dict[str, str]:
    """Raises with every entry that cannot stand for the English one in `original`."""
    english = shipped_entries(original)
    entries = {name: text for name, text in _parse(path).items() if name not in RETIRED}
    raise_errors(
        Problem(legible(path), cause, remedy, f"entry {name}")
        for name, text in entries.items()
        for cause, remedy in _faults(name, text, english, original)
    )
    return {name: str(text).strip() for name, text in entries.items()}


def _parse(path: Path) -> dict[str, object]:
    table = parse_toml(read_text(path), legible(path))
    entries: dict[str, object] = {}
    for heading, section in table.items():
        if isinstance(section, dict):
            entries |= {f"{heading}.{name}": text for name, text in section.items()}
        else:
            entries[heading] = section
    return entries


def _faults(
    name: str, text: object, english: Mapping[str, str], original: Path
) -> Iterator[tuple[str, str]]:
    if name not in english:
        heading, _, close = (nearest(name, english) or "").partition(".")
        guess = f"Did you mean {close}, under [{heading}]? " if close else ""
        yield "there is no such text", f"{guess}The names are those of {original}."
    elif not (isinstance(text, str) and text.strip()):
        yield f"it cannot be {text!r:.60}", "Write a text in quotes, or leave the line out."
    elif (found := _placeholders(text)) != (due := _placeholders(english[name])):
        cause = f"it has {found}, where it needs {due}"
        yield cause, f'Leave what is in braces as the English has it: "{english[name]}"'


def _placeholders(text: str) -> str:
    names = sorted({found[0] for found in _PLACEHOLDER.finditer(text)})
    return " and ".join(names) or "no placeholder"
