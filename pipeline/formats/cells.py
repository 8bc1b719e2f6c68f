"""One value as text: numbers as people type them, and cells that a spreadsheet cannot run."""

import math
import re
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-5]?[0-9]):([0-5][0-9](?:[.,][0-9]+)?)")
_GUARD = "'"


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma, or None."""
    plain = text.strip().replace(",", ".").replace("−", "-")
    if not _NUMBER.fullmatch(plain):
        return None
    number = float(plain)
    return number if math.isfinite(number) else None


def parse_clock(text: str) -> float | None:
    """The seconds of 1:02:03.5, 1:02:03 or 02:03.5. 02:03 could be hours or minutes."""
    found = _CLOCK.fullmatch(text)
    if not found or (not found[1] and found[3].isdigit()):
        return None
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(hours * 3600 + minutes * 60 + seconds, 9)


def parse_time(text: str) -> float | None:
    return parse_clock(text) if ":" in text else parse_number(text)


def format_seconds(seconds: float) -> str:
    """The shortest text that reads back as the same number, without an exponent."""
    text = repr(float(seconds))
    return format(Decimal(text), "f") if "e" in text else text.removesuffix(".0")


def guard(text: str) -> str:
    return _GUARD + text if _is_formula(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith(_GUARD) and _is_formula(text) else text


def _is_formula(text: str) -> bool:
    # Looking past apostrophes gives text that starts with one a second, so guarding can be undone.
    bare = text.lstrip(_GUARD + " \t\r\n").rstrip()
    return (
        bare.startswith(("=", "+", "-", "@"))
        and bare not in ("+", "-")
        and not _NUMBER.fullmatch(bare)
    )
