"""Finds a language's files: in the corpus's own folder of languages, else among those that ship."""

import re
from pathlib import Path

LANGUAGES = "languages"
SHIPPED = Path(__file__).parent / LANGUAGES
_CODES = {"eng": "en", "english": "en", "deu": "de", "ger": "de", "german": "de", "deutsch": "de"}


def language_code(language: str) -> str:
    """Of "de", "de-AT" or "German", it is "de"."""
    name = re.split("[-_]", language.strip().lower())[0]
    return _CODES.get(name, name)


def language_file(corpus: Path | None, language: str, name: str) -> Path | None:
    """Each file is looked up by itself, so a corpus can replace one of a language that ships."""
    codes = (language.strip().lower(), language_code(language))
    for root in _roots(corpus):
        # Listed rather than joined: the language is a text of the user, and may be in any case.
        files = {(path.parent.name.lower(), path.name.lower()): path for path in root.glob("*/*")}
        if found := next((files[code, name] for code in codes if (code, name) in files), None):
            return found
    return None


def languages_with(name: str, corpus: Path | None) -> list[str]:
    return sorted({path.parent.name for root in _roots(corpus) for path in root.glob(f"*/{name}")})


def own_language_files(corpus: Path) -> list[str]:
    """Relative to the corpus folder."""
    found = (path for path in (corpus / LANGUAGES).glob("*/*") if path.is_file())
    return sorted(path.relative_to(corpus).as_posix() for path in found)


def _roots(corpus: Path | None) -> list[Path]:
    return [corpus / LANGUAGES, SHIPPED] if corpus else [SHIPPED]
