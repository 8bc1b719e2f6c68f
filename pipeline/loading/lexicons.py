"""Makes a corpus's lexicon of its language's files and of `[lexicon]` in corpus.toml."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pipeline.corpus.frame import Det
from pipeline.corpus.inflection import Inflection
from pipeline.corpus.language import LANGUAGES, SHIPPED, language_file, languages_with
from pipeline.corpus.lexicon import ENGLISH, Lexicon
from pipeline.corpus.names import hint, listed
from pipeline.loading.toml_files import KeyPath, Misfit, fit, parse_toml, raise_misfits, read_toml

T = TypeVar("T", Lexicon, Inflection)
# In a list, it stands for the entries that the list had before.
_INHERITED = "..."
_SLOT_LISTS = (
    "definite indefinite demonstrative personal_pronouns demonstrative_pronouns one".split()
)


def load_lexicon(language: str, corpus: Path | None = None) -> Lexicon:
    """Empty if the language has no folder. A corpus's own file adds to the one that ships."""
    lexicon = _shipped(language)
    if path := _own_file(corpus, language, "inflection.toml"):
        lexicon = replace(lexicon, inflection=_read_inflection(path, lexicon.inflection))
    path = _own_file(corpus, language, "lexicon.toml")
    return _read_lexicon(path, lexicon) if path else lexicon


def with_entries(lexicon: Lexicon, entries: Mapping[str, Any]) -> Lexicon:
    lexicon = _updated(lexicon, entries)
    inflection, genders = lexicon.inflection, dict(lexicon.genders)
    # Where there are tables, a category's own forms only say which gender its noun has.
    for category, forms in lexicon.forms.items():
        cells = [set(inflection.cells_of(word)) for word in forms.values()] or [set()]
        shown = {c.gender for c in set.intersection(*cells) if c.case in inflection.plain_cases}
        if len(shown) == 1:
            genders.setdefault(lexicon.nouns.get(category, category.lower()), *shown)
    return replace(lexicon, genders=genders, bare_places=lexicon.bare_places or lexicon.places)


def lexicon_misfits(lexicon: Lexicon, section: KeyPath = ()) -> Iterator[Misfit]:
    """Whatever is generated needs a word. corpus.toml, in its `section`, may still supply it."""
    needed = ("default_noun", "called", "places") if section else ()
    if empty := [name for name in needed if not getattr(lexicon, name)]:
        cause = f"the lexicon has no words for {', '.join(empty)}"
        remedy = (
            f"Set `language` to one of {listed(languages_with('lexicon.toml', None))}, "
            f"or give its word lists in {LANGUAGES}/<language>/lexicon.toml or under [lexicon]."
        )
        yield Misfit(section, cause, remedy)
    directions, genders = list(ENGLISH.places), list(lexicon.inflection.genders)
    for name in ("places", "bare_places"):
        given = getattr(lexicon, name)
        if given and set(given) != set(directions):
            cause = f"{'.'.join((*section, name))} has {listed(given)}"
            yield Misfit((*section, name), cause, f"Give exactly {listed(directions)}.")
            break
    for category, forms in lexicon.forms.items():
        for slot in sorted(set(forms) - set(_SLOT_LISTS)):
            cause = f"{category!r} has a form for {slot!r}{hint(slot, _SLOT_LISTS)}"
            yield Misfit((*section, "forms", category), cause, f"Use {listed(_SLOT_LISTS)}.")
    for noun, gender in lexicon.genders.items():
        if gender not in genders:
            remedy = f"Use {listed(genders)}." if genders else "Add an inflection.toml."
            yield Misfit((*section, "genders"), f"{noun!r} cannot be {gender!r}", remedy)
    for word, parts in lexicon.fusions.items():
        if len(parts.split()) != 2:
            remedy = "Give a preposition and an article, with a space between."
            yield Misfit((*section, "fusions", word), f"{word!r} cannot be {parts!r}", remedy)


@cache
def _shipped(language: str) -> Lexicon:
    tables, words = (language_file(None, language, f"{n}.toml") for n in ("inflection", "lexicon"))
    if words and words.parent.name == "en":
        return ENGLISH
    lexicon = Lexicon(inflection=_read_inflection(tables, Inflection())) if tables else Lexicon()
    return _read_lexicon(words, lexicon) if words else lexicon


def _own_file(corpus: Path | None, language: str, name: str) -> Path | None:
    path = language_file(corpus, language, name)
    return None if path is None or path.is_relative_to(SHIPPED) else path


def _read_lexicon(path: Path, base: Lexicon) -> Lexicon:
    return _read(path, base, lexicon_misfits)


def _read_inflection(path: Path, base: Inflection) -> Inflection:
    return _read(path, base, _inflection_misfits)


def _read(path: Path, base: T, check: Callable[[T], Iterable[Misfit]]) -> T:
    file = "/".join(path.parts[-3:])
    text = read_toml(path, file)
    misfits: list[Misfit] = []
    result = _updated(base, fit(parse_toml(text, file), type(base), (), misfits))
    raise_misfits(misfits or check(result), text, file)
    return result


def _updated(base: T, entries: Mapping[str, Any]) -> T:
    changes: dict[str, Any] = {}
    for name, value in entries.items():
        # The keys of these two are categories, which keep the case that the objects table has.
        keeps_keys = name in ("nouns", "forms")
        value = {key: _lower(each) for key, each in value.items()} if keeps_keys else _lower(value)
        changes[name] = _extended(value, getattr(base, name))
    return replace(base, **changes)


def _extended(value: Any, inherited: Any) -> Any:
    if not isinstance(value, tuple) or _INHERITED not in value:
        return value
    at = value.index(_INHERITED)
    return *value[:at], *inherited, *value[at + 1 :]


def _lower(value: Any) -> Any:
    if isinstance(value, dict):
        return {_lower(name): _lower(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_lower(each) for each in value)
    return value.strip().lower() if isinstance(value, str) else value


def _inflection_misfits(inflection: Inflection) -> Iterator[Misfit]:
    cases, genders = inflection.cases, list(inflection.genders)
    if not (cases and genders):
        remedy = "Give at least one of each, if need be a gender with an empty list of nouns."
        yield Misfit(("cases",), "it has no `cases`, or no [genders]", remedy)
        return
    for table, given, known in (
        ("words", inflection.words, _SLOT_LISTS),
        ("noun_endings", inflection.noun_endings, genders),
        ("governed", inflection.governed, cases),
        ("plain_cases", inflection.plain_cases, cases),
    ):
        for name in sorted(set(given) - set(known)):
            cause = f"{table} has {name!r}{hint(name, known)}"
            yield Misfit((table, name), cause, f"Use {listed(known)}.")
    if set(inflection.adjective_endings) != set(Det):
        remedy = f"Give a table for each of {listed(map(str, Det))}."
        yield Misfit(("adjective_endings",), "adjective_endings has other tables", remedy)
    for table in ("words", "adjective_endings", "noun_endings"):
        for name, rows in getattr(inflection, table).items():
            if table != "noun_endings" and set(rows) != set(genders):
                cause = f"{table}.{name} has {listed(rows)}"
                yield Misfit((table, name), cause, f"Give exactly {listed(genders)}.")
            for key in (key for key, row in rows.items() if len(row) != len(cases)):
                cause = f"{table}.{name} has {len(rows[key])} entries for {key!r}"
                yield Misfit((table, name, key), cause, f"Give one for each of {listed(cases)}.")
