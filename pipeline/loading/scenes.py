"""Puts each dialog's scene together from its own tables and the shared ones."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pipeline.corpus.scene import Scene, SceneObject
from pipeline.corpus.settings import Settings
from pipeline.loading.discovery import DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.scene_tables import (
    DialogTable,
    TableLine,
    read_objects,
    read_poses,
    read_walls,
)
from pipeline.loading.tiers import Speakers
from pipeline.span import at_or_before

_READERS: dict[FileKind, Callable[[Path, Settings], DialogTable[Any]]] = {
    FileKind.OBJECTS: read_objects,
    FileKind.WALLS: read_walls,
}


class SceneReader:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self._shared: dict[str, tuple[DialogTable[Any] | None, list[TableLine[Any]], Findings]] = {}

    def read(self, files: DialogFiles, speakers: Speakers, findings: Findings) -> Scene:
        offsets = self.settings.offsets
        poses, objects = [], []
        if file := only_file(files, FileKind.POSES, findings):
            poses = read_poses(file, self.settings, offsets.of(files.name, "poses"), findings)
        if file := only_file(files, FileKind.OBJECTS, findings):
            common, own = self._entries(FileKind.OBJECTS, file, files.name, findings)
            overridden = {entry.value.id for entry in own}
            offset = offsets.of(files.name, "objects")
            rows = [
                TableLine(entry.line, _placed(entry, file, speakers, offset, findings))
                for entry in (*(e for e in common if e.value.id not in overridden), *own)
            ]
            objects = _without_repeats(rows, file, findings)
        walls = []
        if file := only_file(files, FileKind.WALLS, findings):
            common, own = self._entries(FileKind.WALLS, file, files.name, findings)
            walls = [entry.value for entry in (*common, *own)]
        return Scene(tuple(objects), tuple(walls), tuple(poses))

    def dialogs_named(self) -> dict[str, dict[str, int]]:
        """For each shared table read so far, the dialogs that it names, and their first line."""
        return {file: table.dialogs() for file, (table, _, _) in self._shared.items() if table}

    def _entries(
        self, kind: FileKind, file: str, dialog: str, findings: Findings
    ) -> tuple[list[TableLine[Any]], list[TableLine[Any]]]:
        """The rows for every dialog, and those for this one."""
        if file in self._shared:
            table, common, found = self._shared[file]
        else:
            table, common, found = None, [], Findings(self.folder)
            with found.reading(file) as path:
                table = _READERS[kind](path, self.settings)
                common = table.entries("", found)
            if table is None or table.dialogs() or Path(file).stem.lower() == kind:
                self._shared[file] = table, common, found
        findings.merge(found)
        own = table.entries(dialog, findings) if table else []
        if table and not table.rows:
            findings.warn(file, "it has a header and no rows", "Fill it in, or remove the file.")
        elif table and dialog and not (common or own or findings.failed):
            cause = f"no row is for the dialog {dialog!r}"
            findings.warn(file, cause, "Check the `dialog` column; leave it empty for all dialogs.")
        return common, own


def only_file(files: DialogFiles, kind: FileKind, findings: Findings) -> str:
    """The dialog's file of this kind, or "". Of two, we cannot know which is the current one."""
    paths = [part.path for part in files.of(kind)]
    for other in paths[1:]:
        findings.error(other, f"{paths[0]} serves the same purpose", "Remove one of the two.")
    return paths[0] if paths else ""


def _placed(
    entry: TableLine[SceneObject], file: str, speakers: Speakers, offset: float, findings: Findings
) -> SceneObject:
    """The row with the dialog's clock, its speakers' names and its picture's real path."""
    thing = entry.value
    if thing.speaker and (speaker := speakers.named(thing.speaker)) != thing.speaker:
        thing = replace(thing, speaker=speaker)
    if offset:
        since, until = (
            t if t is None else round(t + offset, 6) for t in (thing.since, thing.until)
        )
        thing = replace(thing, since=since, until=until)
    if thing.image:
        spellings = (normalize("NFC", thing.image), normalize("NFD", thing.image))
        image = findings.look_for(findings.folder / spelling for spelling in spellings)
        if not image:
            cause = f"there is no picture {thing.image!r}"
            remedy = "Correct its path, or judges will not see it."
            findings.warn(file, cause, remedy, f"line {entry.line}")
        thing = replace(thing, image=image)
    return thing


def _without_repeats(
    rows: list[TableLine[SceneObject]], file: str, findings: Findings
) -> list[SceneObject]:
    """An object may have several rows, but only one at a time in each view."""
    views = defaultdict(list)
    for row in rows:
        views[row.value.id, row.value.speaker].append(row)
    repeats = set()
    for view in views.values():
        view.sort(key=_since)
        for row, later in pairwise(view):
            where = f"line {later.line}"
            if row.value == later.value:
                repeats.add(later.line)
                findings.warn(file, f"it repeats line {row.line}", "Remove the repeat.", where)
            elif row.value.until is None or not at_or_before(row.value.until, _since(later)):
                cause = f"{row.value.id!r} has another row for the same time, on line {row.line}"
                remedy = "Keep one, or part them by `from` and `until`, `speaker` or `dialog`."
                findings.error(file, cause, remedy, where)
    return [row.value for row in rows if row.line not in repeats]


def _since(row: TableLine[SceneObject]) -> float:
    return -math.inf if row.value.since is None else row.value.since
