"""Names for the files of dialogs and items, which any system must take."""

import re

from pipeline.seeding import stable_hash

_UNSAFE = re.compile(r"[^\w .-]|^[ .-]|[ .]$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_LONGEST_BYTES = 120


def safe_name(name: str) -> str:
    """`name` if any system takes it as one file's name; else a likeness that no other name gets."""
    cleaned = _UNSAFE.sub("_", name)
    fits = 0 < len(cleaned.encode()) <= _LONGEST_BYTES
    if cleaned == name and fits and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    stem = cleaned.replace(".", "_").encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return f"{stem}_{stable_hash(name) % 16**8:08x}"


def clip_name(item: str) -> str:
    return f"{safe_name(item)}.wav"
