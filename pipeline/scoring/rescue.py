"""Keeps what people saved into an export where it lies, before that is replaced."""

import hashlib
import shutil
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import files_below, synced_draft
from pipeline.scoring.answers import ANSWERS, answer_files, candidate_files
from pipeline.scoring.reading import BACKUP, read_sheet

STRAYS = "strays"
_ANSWER_SUFFIXES = (".anvil", BACKUP, ".json", ".csv", ".tsv", ".xlsx", ".xls", ".ods")


def rescue_answers(bundles: Path, study: Path) -> list[Path]:
    """Copy each file with answers to study/answers/rescued/, and return the copies that are new."""
    endangered = [path for path in candidate_files(bundles) if _may_hold_answers(path)]
    if not endangered:
        return []
    kept = {read_digest(path) for path in answer_files(study) if path.is_file()}
    copies = []
    for path in endangered:
        content = path.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if digest not in kept:
            kept.add(digest)
            folder = study / ANSWERS / "rescued" / path.relative_to(bundles).parent
            copies.append(_write_new(folder, f"{digest[:8]}-{path.name}", content))
    return copies


def move_strays(out: Path, ours: Container[str], study: Path) -> list[str]:
    """Move to study/strays/ all that would go to judges and is not `ours`, and name it."""
    sent = (
        f"{folder}/{name}" for folder in ("bundles", "clips") for name in _entries(out / folder)
    )
    strays = [name for name in sent if name not in ours]
    for name in strays:
        target = _unused(study / STRAYS / name)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(out / name, target)
        for emptied in Path(name).parents[:-1]:
            with suppress(OSError):
                (out / emptied).rmdir()
    return strays


def _entries(folder: Path) -> list[str]:
    """Its files, and its links to folders."""
    links = (path for path in folder.rglob("*") if path.is_symlink() and path.is_dir())
    return [*files_below(folder), *(link.relative_to(folder).as_posix() for link in links)]


def _unused(path: Path) -> Path:
    while path.exists() or path.is_symlink():
        path = path.with_name(f"_{path.name}")
    return path


def _may_hold_answers(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() == BACKUP and (saved := path.with_suffix("")).is_file():
        # The save before the last one matters only if the last one is damaged.
        sheet = read_sheet(saved, saved.name)
        return bool(sheet.problems) and not sheet.answers
    sheet = read_sheet(path, path.name)
    return bool(sheet.answers or (sheet.problems and path.suffix.lower() in _ANSWER_SUFFIXES))


def _write_new(folder: Path, name: str, content: bytes) -> Path:
    with synced_draft(folder, content) as draft:
        # An earlier copy of this name may since have been edited by the researcher.
        return draft.replace(_unused(folder / name))
