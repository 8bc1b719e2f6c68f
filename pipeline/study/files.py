"""Naming and placing the files of an export."""

import os
import re
import shutil
import zipfile
from pathlib import Path

from pipeline.build.files import files_below
from pipeline.seeding import stable_hash

# The folders of `out` that go to judges.
SENT = ("bundles", "clips")
CLIP_COLUMNS = tuple(
    "trial judge dialog clip gap_start gap_end target option_1 option_2 context".split()
)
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


def link(source: Path, target: Path) -> None:
    """A hard link, or a copy on file systems that have none."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def pack(folder: Path, archive: Path) -> None:
    """Zip `folder` under its own name. The same files give the same bytes."""
    with zipfile.ZipFile(archive, "w") as packed:
        for name in files_below(folder):
            entry = zipfile.ZipInfo(f"{folder.name}/{name}")
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            # The size decides whether the entry needs 64-bit fields.
            entry.file_size = (folder / name).stat().st_size
            # Recordings and pictures hardly shrink, and trying takes long.
            entry.compress_type = zipfile.ZIP_STORED if "/" in name else zipfile.ZIP_DEFLATED
            with (folder / name).open("rb") as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
