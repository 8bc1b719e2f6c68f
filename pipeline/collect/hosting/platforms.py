"""How crowd platforms send workers, and take them back."""

import re
from urllib.parse import unquote, urlsplit

_PROLIFIC = "PROLIFIC_PID"
# Strict enough to refuse a placeholder that the platform did not fill in.
_PARTICIPANT = re.compile(r"[\w.@-]{1,100}")


def links_to_paste(link: str, parameter: str) -> dict[str, str]:
    """By what each is for."""
    if parameter == _PROLIFIC:
        return {"Open link, for Prolific's study URL": f"{link}?{parameter}={{{{%{parameter}%}}}}"}
    return {
        f"Open link, for a platform that adds the parameter {parameter} itself": link,
        "For any other, put its placeholder for the ID at the end of": f"{link}?{parameter}=",
    }


def parameters(query: bytes) -> list[tuple[str, str]]:
    """A platform may append its own with `?` to a link that has some already."""
    pairs = (pair.partition("=") for pair in re.split("[?&]", query.decode(errors="replace")))
    return [(unquote(name), unquote(value.replace("+", " ")).strip()) for name, _, value in pairs]


def participant_in(query: bytes, parameter: str) -> str:
    """Empty if there is no usable ID."""
    given = (value for name, value in parameters(query) if name == parameter)
    return next(filter(_PARTICIPANT.fullmatch, given), "")


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.netloc) and not re.search(r"\s", text)
