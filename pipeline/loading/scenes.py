"""Each dialog's scene, from its own tables and the shared ones, in our units and axes."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar, get_args
from unicodedata import normalize

from pipeline.corpus.names import fold, hint, listed, nearest, tidy
from pipeline.corpus.scene import PICTURE_ENDINGS, Pose, Scene, SceneObject, Wall
from pipeline.corpus.settings import TICKS_A_SECOND, ObjectColumn, PoseColumn, Settings, WallColumn
from pipeline.errors import Problem, SiturefError, input_error
from pipeline.formats.intervals import OPEN_END
from pipeline.formats.tables import Row, Table, column_name, read_table, stream_table
from pipeline.loading.discovery import ADDED_OBJECTS, DESCRIBED_IN, DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.plausibility import PoseLog, height_fault, pose_faults, quaternion_fault
from pipeline.loading.tiers import Speakers
from pipeline.span import Span, at_or_before

T = TypeVar("T")

_ZERO_HEADING = {"+x": 0.0, "+y": 90.0, "-x": 180.0, "-y": 270.0}
# Of a long log, the further columns are looked at in every so many rows.
_SAMPLED = 200
_SHARED_STEMS = (FileKind.OBJECTS, FileKind.WALLS, Path(ADDED_OBJECTS).stem)
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")


@dataclass(frozen=True)
class TableLine(Generic[T]):
    line: int
    value: T


class DialogTable(Generic[T]):
    """A table whose `dialog` column may give a row to one dialog. Rows are parsed on demand."""

    def __init__(self, file: str, table: Table, column: str, parse: Callable[[Row], T]) -> None:
        self.file, self.column, self.parse = file, column, parse
        self.rows: dict[str, list[Row]] = defaultdict(list)
        for row in table.rows:
            self.rows[fold(row.text(column))].append(row)

    def dialogs(self) -> dict[str, int]:
        """The dialogs that the table names, each with its first line."""
        return {rows[0].text(self.column): rows[0].line for key, rows in self.rows.items() if key}

    def entries(self, dialog: str, findings: Findings) -> list[TableLine[T]]:
        """The rows that name `dialog`; for "", those that name none."""
        return list(_parse_rows(self.rows.get(fold(dialog), ()), self.parse, self.file, findings))


def _parse_rows(
    rows: Iterable[Row], parse: Callable[[Row], T], file: str, findings: Findings
) -> Iterator[TableLine[T]]:
    for row in rows:
        try:
            yield TableLine(row.line, parse(row))
        except SiturefError as error:
            findings.adopt(file, error.problems)


def _open(
    path: Path, ours: Sequence[str], required: int, headers: Mapping[Any, str], kind: str
) -> tuple[Table, dict[str, str], Iterable[Row]]:
    """The table, its column for each of `ours` (the first `required` must be there), its rows.

    The reader's aliases would not do: a game's log has x, y and z, and its z may be our y.
    """
    columns = {name: column_name(headers.get(name, name)) for name in ours}
    needed = dict.fromkeys(columns[name] for name in (*ours[:required], *headers))
    columns.pop("z", None)
    try:
        if kind == "poses":
            table, rows = stream_table(path, list(needed))
        else:
            table = read_table(path, list(needed))
            rows = iter(table.rows)
    except SiturefError as error:
        advice = f" Other headers can be named under [columns.{kind}] in corpus.toml."
        problems = (
            replace(each, remedy=each.remedy + advice) if "no column" in each.cause else each
            for each in error.problems
        )
        raise SiturefError(*problems) from None
    # Without one of these, a row would hold everywhere, for everyone or for ever.
    for name in ("dialog", "speaker", "until"):
        if name in columns and columns[name] not in table.columns:
            others = (column for column in table.columns if column not in columns.values())
            if close := nearest(name, others, 0.8):
                cause = f"the column {close!r} is not read (did you mean {name!r}?)"
                raise input_error(path, cause, f"Rename it, or name it under [columns.{kind}].")
    return table, columns, rows


def _upwards(y: float, settings: Settings) -> float:
    return y if settings.scene.y_axis == "up" else 0.0 - y


def read_poses(file: str, settings: Settings, offset: float, findings: Findings) -> Scene:
    with findings.reading(file) as path:
        log = _pose_log(path, file, settings, findings)
        if not log.times:
            raise input_error(file, "it holds no usable pose", "Fill it in, or remove the file.")
        if faults := list(pose_faults(log, settings.poses)):
            raise SiturefError(*(Problem(file, *fault) for fault in faults))
        ticks = TICKS_A_SECOND[settings.poses.time_unit or "seconds"]

        def seconds(time: float) -> float:
            return round(time / ticks + offset, 6)

        rows = zip(map(seconds, log.times), log.xs, log.ys, log.turns, strict=True)
        poses = sorted((_pose(*row, settings) for row in rows), key=lambda pose: pose.time)
        return Scene(poses=tuple(poses), lost=_lost(sorted(map(seconds, log.lost)), poses))
    return Scene()


def _pose_log(path: Path, file: str, settings: Settings, findings: Findings) -> PoseLog:
    named = settings.columns.poses
    table, columns, rows = _open(path, get_args(PoseColumn), 4, named, "poses")
    owners = {name: {""} for name in ("speaker", "dialog") if name in table.columns}
    log, sample, skips_zeros = PoseLog(), [], settings.poses.zeros == "lost"
    skipped = []

    def parse(row: Row) -> list[float | None]:
        for column, seen in owners.items():
            seen.add(row.text(column))
        if row.line < _SAMPLED or not row.line % _SAMPLED:
            sample.append(row)
        return list(map(row.optional_number, columns.values()))

    for entry in _parse_rows(rows, parse, file, findings):
        time, x, y, turn = entry.value
        if time is None or x is None or y is None or turn is None or (skips_zeros and x == y == 0):
            skipped.append(entry.line)
            # A row of zeros may have lost its time too.
            log.lost.extend([time] if time else log.times[-1:])
        else:
            log.add(entry.line, time, x, y, turn)
    for column, seen in owners.items():
        if len(values := sorted(seen - {""})) > 1:
            cause = f"it holds the poses of more than one {column}: {listed(values)}"
            raise input_error(file, cause, "Keep only this dialog's listener in it.")
    if fault := quaternion_fault(sample, columns["heading"]) or height_fault(
        sample, named, "poses"
    ):
        raise input_error(file, *fault)
    if skipped:
        cause = f"{len(skipped)} of {len(skipped) + len(log.times)} poses are lost, and are skipped"
        remedy = "A mention that begins when the pose has been lost for a second is no target."
        findings.warn(file, cause, remedy, f"line {skipped[0]}")
    return log


def _lost(times: Sequence[float], poses: Sequence[Pose]) -> tuple[Span, ...]:
    """From each row that lacks its pose to the next pose."""
    starts: dict[int, float] = {}
    for time in times:
        starts.setdefault(bisect_right(poses, time, key=lambda pose: pose.time), time)
    return tuple(
        Span(start, poses[at].time if at < len(poses) else OPEN_END) for at, start in starts.items()
    )


def _pose(time: float, x: float, y: float, turn: float, settings: Settings) -> Pose:
    convention = settings.poses
    if convention.angle_unit == "radians":
        turn = math.degrees(turn % math.tau)
    zero = _upwards(_ZERO_HEADING[convention.zero], settings)
    heading = zero - turn if convention.clockwise else zero + turn
    return Pose(time, x, _upwards(y, settings), round(heading % 360, 6) % 360)


def read_walls(path: Path, settings: Settings) -> DialogTable[Wall]:
    table, columns, _ = _open(path, get_args(WallColumn), 4, settings.columns.walls, "walls")

    def parse(row: Row) -> Wall:
        x1, y1, x2, y2 = (row.number(columns[name]) for name in ("x1", "y1", "x2", "y2"))
        return Wall(x1, _upwards(y1, settings), x2, _upwards(y2, settings))

    return DialogTable(path.name, table, columns["dialog"], parse)


def read_objects(path: Path, settings: Settings) -> DialogTable[SceneObject]:
    table, columns, _ = _open(path, get_args(ObjectColumn), 2, settings.columns.objects, "objects")
    scene = settings.scene
    further = sorted(set(table.columns) - set(columns.values()))
    named = (*scene.features, *scene.label_columns, scene.size_column, scene.shade_column)
    for column in filter(None, named):
        if column not in further:
            cause = f"it has no further column {column!r}{hint(column, further)}"
            raise input_error(path, cause, "Add the column, or correct [scene] in corpus.toml.")

    if fault := height_fault(table.rows, settings.columns.objects, "objects"):
        raise input_error(path, *fault)

    def parse(row: Row) -> SceneObject:
        x, y, since, until = (row.optional_number(columns[c]) for c in ("x", "y", "from", "until"))
        for column in filter(None, (scene.size_column, scene.shade_column)):
            row.optional_number(column)
        thing = SceneObject(
            id=tidy(row.text(columns["id"])),
            category=tidy(row.text(columns["category"])),
            x=x,
            y=None if y is None else _upwards(y, settings),
            name=tidy(row.text(columns["name"])),
            speaker=tidy(row.text(columns["speaker"])),
            since=since,
            until=until,
            image=row.text(columns["image"]).replace("\\", "/"),
            extra={column: _plain(row.text(column)) for column in further},
        )
        if fault := _fault_of(thing):
            raise input_error(path, *fault, f"line {row.line}")
        return thing

    return DialogTable(path.name, table, columns["dialog"], parse)


def _plain(cell: str) -> str:
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else normalize("NFC", cell)


def _fault_of(thing: SceneObject) -> tuple[str, str] | None:
    if not thing.id or "," in thing.id:
        return f"{thing.id!r} is no ID", "Give each row an ID with no comma, which marks a set."
    if (thing.x is None) != (thing.y is None):
        return f"{thing.id!r} has only one of x and y", "Give both, or neither."
    # On a coarse clock, a thing may come and go at one time.
    if thing.since is not None and thing.until is not None and thing.until < thing.since:
        cause = f"{thing.id!r} is there from {thing.since:g} until {thing.until:g}"
        return cause, "Make `until` later than `from`."
    if thing.image:
        image = PurePosixPath(thing.image)
        outside = image.is_absolute() or ".." in image.parts or ":" in thing.image
        if outside or image.suffix.lower() not in PICTURE_ENDINGS:
            remedy = f"Name a file ({', '.join(PICTURE_ENDINGS)}) by its path within the corpus."
            return f"{thing.image!r} is not a picture in the corpus folder", remedy
    return None


def read_added(path: Path, _: Settings) -> DialogTable[SceneObject]:
    """It is situref's own table, so the corpus's headers and further columns do not apply."""
    return read_objects(path, Settings())


def _added_to(dialog: str, thing: SceneObject) -> SceneObject:
    extra = dict(thing.extra)
    is_here = fold(extra.pop(DESCRIBED_IN, "")) == fold(dialog)
    return replace(thing, extra=extra, is_described_here=is_here)


_READERS: dict[FileKind, Callable[[Path, Settings], DialogTable[Any]]] = {
    FileKind.OBJECTS: read_objects,
    FileKind.ADDED: read_added,
    FileKind.WALLS: read_walls,
}


class SceneReader:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self._shared: dict[str, tuple[DialogTable[Any] | None, list[TableLine[Any]], Findings]] = {}

    def read(self, files: DialogFiles, speakers: Speakers, findings: Findings) -> Scene:
        offsets = self.settings.offsets
        path, objects = Scene(), []
        if file := only_file(files, FileKind.POSES, findings):
            path = read_poses(file, self.settings, offsets.of(files.name, "poses"), findings)
        if file := only_file(files, FileKind.OBJECTS, findings):
            common, own = self._entries(FileKind.OBJECTS, file, files.name, findings)
            overridden = {entry.value.id for entry in own}
            offset = offsets.of(files.name, "objects")
            rows = [
                TableLine(entry.line, _placed(entry, file, speakers, offset, findings))
                for entry in (*(e for e in common if e.value.id not in overridden), *own)
            ]
            objects = _without_repeats(rows, file, findings)
        if file := only_file(files, FileKind.ADDED, findings):
            common, own = self._entries(FileKind.ADDED, file, files.name, findings)
            known = {thing.id for thing in objects}
            added = [entry for entry in (*common, *own) if entry.value.id not in known]
            # Judges see numbers that follow this order, which must not be that of the mentions.
            ordered = sorted(_without_repeats(added, file, findings), key=lambda thing: thing.id)
            objects += (_added_to(files.name, thing) for thing in ordered)
        walls = []
        if file := only_file(files, FileKind.WALLS, findings):
            common, own = self._entries(FileKind.WALLS, file, files.name, findings)
            walls = [entry.value for entry in (*common, *own)]
        return replace(path, objects=tuple(objects), walls=tuple(walls))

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
            if table is None or table.dialogs() or Path(file).stem.lower() in _SHARED_STEMS:
                self._shared[file] = table, common, found
        findings.merge(found)
        own = table.entries(dialog, findings) if table else []
        if kind is FileKind.ADDED:
            return common, own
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
