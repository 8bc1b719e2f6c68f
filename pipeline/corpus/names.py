"""Comparing, listing and correcting the names that people type."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

_MOST_COMPARED = 500


@lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """One spelling, whatever the spacing and however the system stores accents."""
    return normalize("NFC", " ".join(text.split()))


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Equal for names that differ only in case, spacing or the storing of accents."""
    return tidy(name).casefold()


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_fold = {fold(candidate): candidate for candidate in known}
    if fold(name) in by_fold:
        return by_fold[fold(name)]
    close = get_close_matches(fold(name)[:100], islice(by_fold, _MOST_COMPARED), 1, cutoff)
    return by_fold[close[0]] if close else None


def hint(name: str, known: Iterable[str]) -> str:
    """A remark to append to a cause, or nothing if no known name is near."""
    close = nearest(name, known)
    return f" (did you mean {close!r}?)" if close else ""


def first_few(texts: Sequence[str], most: int) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def listed(names: Iterable[str], most: int = 12) -> str:
    return first_few([repr(name) for name in dict.fromkeys(names)], most) or "none"
