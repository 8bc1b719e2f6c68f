"""chat.toml."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from pipeline.corpus.names import nearest
from pipeline.formats.text import read_text
from pipeline.loading.toml_files import Misfit, fit, parse_toml, raise_misfits

MOST_AT_ONCE, MOST_EXAMPLES = 64, 100
_ENDPOINT = "/chat/completions"
# These shape the request or its reply, and are situref's to set.
_RESERVED = ("model", "messages", "stream", "n", "tools")
_SECRET = re.compile(r"(?i)(key|secret|password|authorization|headers|token)$")
_KEY_REMEDY = 'Put the key in an environment variable, and name that: api_key_env = "MY_API_KEY"'


@dataclass(frozen=True)
class ChatSettings:
    """`prompt` is a path from the file's folder. `sampling` goes to the server as it is."""

    url: str = ""
    model: str = ""
    api_key_env: str = ""
    prompt: str = ""
    examples: int = 0
    pictures: bool = False
    at_once: int = 4
    sampling: Mapping[str, Any] = field(
        default_factory=lambda: {"temperature": 0, "max_tokens": 1000}
    )


def read_chat_settings(file: Path) -> ChatSettings:
    """No message repeats an entry that may be a key."""
    table = parse_toml(text := read_text(file), str(file))
    known = [each.name for each in fields(ChatSettings)]
    misfits = [_unknown(name, known) for name in table if name not in known]
    stated = {name: value for name, value in table.items() if name in known}
    sampling = (
        {"sampling": stated.pop("sampling")} if isinstance(table.get("sampling"), dict) else {}
    )
    values = fit(stated, ChatSettings, (), misfits)
    raise_misfits(misfits, text, str(file))
    url = values.get("url", "").strip().rstrip("/").removesuffix(_ENDPOINT)
    settings = ChatSettings(**{**values, **msgspec.to_builtins(sampling), "url": url})
    raise_misfits(_faults(settings, file.parent), text, str(file))
    return settings


def _unknown(name: str, known: list[str]) -> Misfit:
    if "key" in name.lower():
        remedy = _KEY_REMEDY
    elif close := nearest(name, known, 0.7):
        remedy = f"Did you mean {close}?"
    else:
        remedy = f"A setting of the model goes under [sampling]. Ours are {', '.join(known[:-1])}."
    return Misfit((name,), f"there is no setting {name}", remedy)


def _faults(settings: ChatSettings, folder: Path) -> Iterator[Misfit]:
    if not _is_address(settings.url):
        remedy = 'Write one such as url = "http://127.0.0.1:8080/v1", without a password or a "?".'
        yield Misfit(("url",), "url is no address of a server", remedy)
    if not settings.model.strip():
        yield Misfit(
            ("model",), "it names no model", 'Add model = "the name that the server knows".'
        )
    if not re.fullmatch(r"([A-Z_][A-Z\d_]*|[a-z_]+\d?)?", settings.api_key_env):
        yield Misfit(("api_key_env",), "api_key_env is no variable's name", _KEY_REMEDY)
    if settings.prompt and not (folder / settings.prompt).is_file():
        remedy = "Save the template in a file, and give its path from this file's folder."
        yield Misfit(("prompt",), f"there is no file {settings.prompt!r:.60}", remedy)
    for name, least, most in (("examples", 0, MOST_EXAMPLES), ("at_once", 1, MOST_AT_ONCE)):
        if not least <= getattr(settings, name) <= most:
            yield Misfit((name,), f"{name} is out of range", f"Give {least} to {most}.")
    for name, value in settings.sampling.items():
        if isinstance(value, float) and not math.isfinite(value):
            yield Misfit(("sampling", name), f"{name} cannot be {value}", "Write a finite number.")
        if name not in vars(settings) and _SECRET.search(name):
            cause = f"{name} cannot stand under [sampling], which the report shows"
            yield Misfit(("sampling", name), cause, _KEY_REMEDY)
        elif name in _RESERVED or name in vars(settings):
            remedy = "Move it above that heading." if name in vars(settings) else "Delete it."
            yield Misfit(("sampling", name), f"{name} cannot stand under [sampling]", remedy)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_whole) and not re.search(r"[@?#\s]", url)
