"""Copies answers that were saved into an export to where they count, before it is replaced."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import synced_draft, unused
from pipeline.bundle.contents import SENT
from pipeline.collect.answers import ANSWERS, BACKUP, answer_files, candidate_files
from pipeline.collect.reading import Layouts, layouts_of, read_sheets
from pipeline.design.keys import load_keys
from pipeline.errors import input_error

_ANSWER_SUFFIXES = (".anvil", BACKUP, ".json", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".zip")


def rescue_answers(out: Path, study: Path) -> list[Path]:
    """Copy each file with answers to study/answers/rescued/, and return the copies that are new."""
    layouts = layouts_of(load_keys(study))
    endangered = [path for name in SENT for path in _with_answers(out / name, layouts)]
    if not endangered:
        return []
    if (study / ANSWERS).is_symlink() and not (study / ANSWERS).exists():
        cause = f"this link is broken, so the answers in {endangered[0]} cannot be kept"
        raise input_error(study / ANSWERS, cause, "Mend or remove it.")
    # A link to a file that is about to be replaced is no copy of it.
    doomed = [(out / name).resolve() for name in SENT]
    kept = set()
    for path in answer_files(study):
        with suppress(OSError):
            if path.is_file() and not any(map(path.resolve().is_relative_to, doomed)):
                kept.add(read_digest(path))
    copies = []
    for path in endangered:
        if (digest := read_digest(path)) not in kept:
            kept.add(digest)
            # Without "bundles": a judge's folder says enough.
            folder = study / ANSWERS / "rescued" / Path(*path.relative_to(out).parent.parts[1:])
            with path.open("rb") as content, synced_draft(folder, content) as draft:
                # An earlier copy of this name may since have been edited by the researcher.
                copies.append(draft.replace(unused(folder / f"{digest[:8]}-{path.name}")))
    return copies


def _with_answers(folder: Path, layouts: Layouts) -> Iterator[Path]:
    for path in filter(Path.is_file, candidate_files(folder)):
        sheets = read_sheets(path, path.name, layouts)
        if any(sheet.answers for sheet in sheets):
            yield path
        elif any(sheet.problems for sheet in sheets) and path.suffix.lower() in _ANSWER_SUFFIXES:
            yield path
            # The save before the last one matters if the last one is damaged.
            if (backup := path.with_name(path.name + BACKUP)).is_file():
                yield backup
