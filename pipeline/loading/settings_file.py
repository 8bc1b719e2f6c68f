"""Reads corpus.toml into the settings."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import Any, get_args

from pipeline.corpus.settings import (
    FORMAT,
    SETTINGS_FILE,
    TICKS_A_SECOND,
    Clock,
    OffsetSettings,
    Scale,
    Settings,
)
from pipeline.errors import SiturefError, input_error
from pipeline.formats.tables import column_name
from pipeline.formats.text import read_stored_text
from pipeline.loading.discovery import usual_times
from pipeline.loading.lexicons import lexicon_misfits, load_lexicon, with_entries
from pipeline.loading.toml_files import KeyPath, Misfit, fit, parse_toml, raise_misfits, read_toml

# Seconds. Clocks count from 1970 at the earliest, or from 1601 on Windows.
_LONGEST_OFFSET = 1e11
# Other signs of Windows-1252 may as well be Polish or Czech letters, or those of a Mac.
_IN_DOUBT = re.compile(r"[^\0-\x7fÄÖÜäöüßÉáéíóú„“”‘’–—…€°]")
_MOST_SCALES = 5
# A scale becomes a column beside these.
_NO_SCALE = frozenset(
    "key trial judge item dialog group start end source text target phrase context clip gap_start "
    "gap_end choice seconds scales instructed excluded disputed listener".split()
)


def find_settings(folder: Path) -> Path | None:
    """The settings file, in whatever case its name was saved."""
    if (folder / SETTINGS_FILE).exists():
        return folder / SETTINGS_FILE
    return min(folder.glob("[Cc][Oo][Rr][Pp][Uu][Ss].[Tt][Oo][Mm][Ll]"), default=None)


def load_settings(folder: Path) -> Settings:
    """The corpus's settings, or the defaults if it has none. Raises with every fault at once."""
    path = find_settings(folder)
    return read_settings(path) if path else Settings(times=usual_times(folder))


def read_settings(path: Path) -> Settings:
    try:
        text = read_toml(path, path.name)
    except SiturefError:
        # Settings that were stored in another encoding still open, unless that risks a misreading.
        text = read_stored_text(path)
        if _IN_DOUBT.search(str(parse_toml(text, path.name))):
            raise
    return parse_settings(text, path.name, path.parent)


def parse_settings(text: str, file: str = SETTINGS_FILE, corpus: Path | None = None) -> Settings:
    table = parse_toml(text, file)
    version = table.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        cause = f"its format is {version}, and this situref reads format {FORMAT}"
        raise input_error(file, cause, "Upgrade situref.")
    if corpus and not any(key.lower() == "times" for key in table):
        table["times"] = usual_times(corpus)
    misfits: list[Misfit] = []
    settings = _build(fit(table, Settings, (), misfits), corpus)
    misfits += [*_check_values(settings), *lexicon_misfits(settings.lexicon, ("lexicon",))]
    raise_misfits(misfits, text, file)
    return settings


def _build(table: dict[str, Any], corpus: Path | None) -> Settings:
    defaults = Settings()
    of_language = load_lexicon(table.get("language", defaults.language), corpus)
    lexicon = with_entries(of_language, table.pop("lexicon", {}))
    scene = table.get("scene", {})
    for name in {"size_column", "shade_column"} & scene.keys():
        scene[name] = column_name(scene[name])
    for name in {"features", "label_columns"} & scene.keys():
        scene[name] = tuple(dict.fromkeys(map(column_name, scene[name])))
    if scales := table.get("study", {}).get("scales"):
        table["study"]["scales"] = {
            name: Scale(**{part: " ".join(text.split()) for part, text in texts.items()})
            for name, texts in scales.items()
        }
    for name, value in table.items():
        section: Any = getattr(defaults, name)
        if is_dataclass(type(section)):
            table[name] = replace(section, **value)
    return Settings(**table, lexicon=lexicon)


def _check_offsets(offsets: OffsetSettings) -> Iterator[Misfit]:
    given: dict[KeyPath, float] = {
        ("offsets", clock): getattr(offsets, clock) for clock in get_args(Clock)
    }
    for dialog, own in offsets.dialogs.items():
        given |= {("offsets", "dialogs", dialog, clock): own[clock] for clock in own}
    for key, offset in given.items():
        if abs(offset) > _LONGEST_OFFSET:
            fitting = (u for u, n in TICKS_A_SECOND.items() if abs(offset) / n <= _LONGEST_OFFSET)
            unit = next(fitting, "nanoseconds")
            cause = f"an offset cannot be {offset:g} seconds; these look like {unit}"
            remedy = f"Give it in seconds, as {offset / TICKS_A_SECOND[unit]:.3f}."
            remedy += f' For poses in that unit, set time_unit = "{unit}" under [poses].'
            yield Misfit(key, cause, remedy)


def _check_scales(scales: Mapping[str, Scale]) -> Iterator[Misfit]:
    if len(scales) > _MOST_SCALES:
        cause = f"{len(scales)} scales do not fit on a judge's screen"
        yield Misfit(("study", "scales", [*scales][-1]), cause, f"Keep at most {_MOST_SCALES}.")
    for name, scale in scales.items():
        key, column = ("study", "scales", name), column_name(name)
        if column in _NO_SCALE or column in map(column_name, scales.keys() - {name}):
            yield Misfit(key, f"the answers already have a column {column}", "Rename the scale.")
        elif not re.fullmatch(r"[^\W\d_]\w{0,39}", column):
            remedy = "Name it with a word of letters, digits and _."
            yield Misfit(key, f"a scale cannot be called {name!r}", remedy)
        if missing := [part for part, text in vars(scale).items() if not text]:
            remedy = "Give each scale its question, and the labels low and high for 1 and 7."
            yield Misfit(key, f"the scale {name} lacks {' and '.join(missing)}", remedy)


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
    yield from _check_offsets(settings.offsets)
    yield from _check_scales(settings.study.scales)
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
