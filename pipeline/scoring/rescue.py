"""Keeps answers that a judge saved into a bundle where it lies, before it is replaced."""

import hashlib
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import synced_draft
from pipeline.scoring.answers import ANSWERS, answer_files, candidate_files
from pipeline.scoring.reading import BACKUP, read_sheet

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
    # An earlier copy of this name has since been edited by the researcher.
    while (folder / name).exists():
        name = f"_{name}"
    with synced_draft(folder, content) as draft:
        return draft.replace(folder / name)
