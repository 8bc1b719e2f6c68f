"""Placing the files of an export."""

import os
import shutil
import zipfile
from pathlib import Path

from pipeline.build.files import files_below

# The folders of `out` that go to judges.
SENT = ("bundles", "clips")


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
