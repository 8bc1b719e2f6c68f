"""Reads corpus.toml into the settings, and names every entry that does not fit them."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints
from unicodedata import normalize

from pipeline.corpus.lexicon import ENGLISH, Lexicon
from pipeline.corpus.names import hint, listed, nearest
from pipeline.corpus.settings import FORMAT, SETTINGS_FILE, Settings
from pipeline.errors import Problem, SiturefError, input_error, raise_errors
from pipeline.formats.tables import column_name
from pipeline.formats.text import read_text

MAX_CHARACTERS = 5_000_000
_SLOT_LISTS = (
    "definite indefinite demonstrative personal_pronouns demonstrative_pronouns one".split()
)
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


def find_settings(folder: Path) -> Path | None:
    """The settings file, in whatever case its name was saved."""
    if (folder / SETTINGS_FILE).exists():
        return folder / SETTINGS_FILE
    return min(folder.glob("[Cc][Oo][Rr][Pp][Uu][Ss].[Tt][Oo][Mm][Ll]"), default=None)


def load_settings(folder: Path) -> Settings:
    """The corpus's settings, or the defaults if it has none. Raises with every fault at once."""
    path = find_settings(folder)
    return read_settings(path) if path else Settings()


def read_settings(path: Path) -> Settings:
    try:
        text = read_text(path)
    except SiturefError as error:
        raise SiturefError(*(replace(each, file=path.name) for each in error.problems)) from None
    return parse_settings(text, path.name)


def parse_settings(text: str, file: str = SETTINGS_FILE) -> Settings:
    misfits: list[Misfit] = []
    settings = _build(fit(_parse_toml(text, file), Settings, (), misfits))
    misfits += [*_check_values(settings), *_check_lexicon(settings.lexicon)]
    lines = _key_lines(text) if misfits else {}
    raise_errors(Problem(file, m.cause, m.remedy, _line_of(m.key, lines)) for m in misfits)
    return settings


def _parse_toml(text: str, file: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        cause = f"it is longer than {MAX_CHARACTERS:,} characters"
        raise input_error(file, cause, "Check that this is the settings file.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = (
            'Write name = value, with text in straight quotes ("), a point in decimals, '
            "and each name and [heading] once."
        )
        raise input_error(file, f"this is not valid TOML: {error}", remedy) from None
    version = table.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        cause = f"its format is {version}, and this situref reads format {FORMAT}"
        raise input_error(file, cause, "Upgrade situref.")
    return table


def _build(table: dict[str, Any]) -> Settings:
    defaults = Settings()
    english = Settings(language=table.get("language", defaults.language)).is_english
    lexicon = _build_lexicon(table.pop("lexicon", {}), english)
    scene = table.get("scene", {})
    for name in {"size_column", "shade_column"} & scene.keys():
        scene[name] = column_name(scene[name])
    if "features" in scene:
        scene["features"] = tuple(dict.fromkeys(map(column_name, scene["features"])))
    for name, value in table.items():
        section: Any = getattr(defaults, name)
        if is_dataclass(type(section)):
            table[name] = replace(section, **value)
    return Settings(**table, lexicon=lexicon)


def _build_lexicon(entries: dict[str, Any], english: bool) -> Lexicon:
    # The keys of these two are categories, which keep the case that the objects table has.
    lowered: dict[str, Any] = {
        name: {category: _lower(each) for category, each in value.items()}
        if name in ("nouns", "forms")
        else _lower(value)
        for name, value in entries.items()
    }
    base = ENGLISH if english else Lexicon(bare_places=lowered.get("places", {}))
    return replace(base, **lowered)


def _lower(value: Any) -> Any:
    if isinstance(value, dict):
        return {_lower(name): _lower(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_lower(each) for each in value)
    return value.strip().lower() if isinstance(value, str) else value


def _check_values(settings: Settings) -> Iterator[Misfit]:
    if settings.format < 1:
        yield Misfit(("format",), f"there is no format {settings.format}", f"Write {FORMAT}.")
    # No view is as narrow as a full turn in radians, so this also catches the wrong unit.
    if not 7 <= settings.scene.field_of_view <= 360:
        cause = f"a field of view cannot be {settings.scene.field_of_view:g} degrees"
        yield Misfit(("scene", "field_of_view"), cause, "Give degrees, from 7 to 360.")
    if not 0 < settings.units.pause <= 60:
        cause = f"a pause cannot be {settings.units.pause:g} seconds"
        yield Misfit(("units", "pause"), cause, "Give seconds, above 0 and up to 60.")
    for name, least, most in (("margin", 0, 1), ("length", 0.3, 10)):
        if not least <= (seconds := getattr(settings.silence, name)) <= most:
            cause = f"the {name} of a silence cannot be {seconds:g} seconds"
            yield Misfit(("silence", name), cause, f"Give seconds, from {least} to {most}.")
    for kind in ("words", "mentions", "units", "utterances", "who_directs"):
        pattern = getattr(settings.tracks, kind)
        if {"{", "}"} & set(pattern.replace("{speaker}", "", 1)) or pattern.count("*") > 2:
            remedy = "Write the track's name, with at most one {speaker} and two * in it."
            yield Misfit(("tracks", kind), f"{pattern!r} is no pattern of track names", remedy)
    if len({settings.tracks.words, settings.tracks.mentions} - {""}) < 2:
        cause = "words and mentions need a pattern each"
        yield Misfit(("tracks",), cause, "Name two different tracks.")
    group_of: dict[str, str] = {}
    for group, dialogs in settings.groups.items():
        for dialog in dialogs:
            if group_of.setdefault(dialog, group) != group:
                cause = f"{dialog!r} is in the groups {group_of[dialog]!r} and {group!r}"
                yield Misfit(("groups", group), cause, "Merge groups that share a dialog.")


def _check_lexicon(lexicon: Lexicon) -> Iterator[Misfit]:
    """Whatever is generated needs a word."""
    needed = ("default_noun", "called", "places")
    if empty := [name for name in needed if not getattr(lexicon, name)]:
        cause = f"the lexicon has no words for {', '.join(empty)}"
        remedy = "Give them under [lexicon], with the language's word lists."
        yield Misfit(("lexicon",), cause, remedy)
    directions = list(ENGLISH.places)
    for name in ("places", "bare_places"):
        given = getattr(lexicon, name)
        if given and set(given) != set(directions):
            cause = f"lexicon.{name} has {listed(given)}"
            yield Misfit(("lexicon", name), cause, f"Give exactly {listed(directions)}.")
    for category, forms in lexicon.forms.items():
        for slot in sorted(set(forms) - set(_SLOT_LISTS)):
            cause = f"{category!r} has a form for {slot!r}{hint(slot, _SLOT_LISTS)}"
            yield Misfit(("lexicon", "forms", category), cause, f"Use {listed(_SLOT_LISTS)}.")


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
    elif origin is Literal:
        if value in arguments:
            return value
        close = nearest(str(value), arguments)
        expected = repr(close) if close else f"one of {listed(arguments)}"
    elif kind is float and isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) < 1e15 and math.isfinite(value):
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
        kinds = get_type_hints(kind)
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
