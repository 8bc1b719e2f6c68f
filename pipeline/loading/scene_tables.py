"""Reads the tables of poses, walls and objects into our units and axes."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar, get_args
from unicodedata import normalize

from pipeline.corpus.names import fold, hint, listed, nearest, tidy
from pipeline.corpus.scene import Pose, SceneObject, Wall
from pipeline.corpus.settings import ObjectColumn, PoseColumn, Settings, WallColumn
from pipeline.errors import SiturefError, input_error
from pipeline.formats.tables import Row, Table, column_name, read_table
from pipeline.loading.discovery import PICTURE_ENDINGS
from pipeline.loading.findings import Findings

T = TypeVar("T")

_ZERO_HEADING = {"+x": 0.0, "+y": 90.0, "-x": 180.0, "-y": 270.0}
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
        return _parse_rows(self.rows.get(fold(dialog), ()), self.parse, self.file, findings)


def _parse_rows(
    rows: Sequence[Row], parse: Callable[[Row], T], file: str, findings: Findings
) -> list[TableLine[T]]:
    entries = []
    for row in rows:
        try:
            entries.append(TableLine(row.line, parse(row)))
        except SiturefError as error:
            findings.adopt(file, error.problems)
    return entries


def _open(
    path: Path, ours: Sequence[str], required: int, headers: Mapping[Any, str], kind: str
) -> tuple[Table, dict[str, str]]:
    """The table, and its column for each of `ours`, of which the first `required` must be there.

    The reader's aliases would not do: a game's log has x, y and z, and its z may be our y.
    """
    columns = {name: column_name(headers.get(name, name)) for name in ours}
    needed = dict.fromkeys(columns[name] for name in (*ours[:required], *headers))
    try:
        table = read_table(path, list(needed))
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
    return table, columns


def _upwards(y: float, settings: Settings) -> float:
    return y if settings.scene.y_axis == "up" else 0.0 - y


def read_poses(file: str, settings: Settings, offset: float, findings: Findings) -> list[Pose]:
    with findings.reading(file) as path:
        table, columns = _open(path, get_args(PoseColumn), 4, settings.columns.poses, "poses")
        for column in ("speaker", "dialog"):
            if len(values := sorted({row.text(column) for row in table.rows} - {""})) > 1:
                cause = f"it holds the poses of more than one {column}: {listed(values)}"
                raise input_error(file, cause, "Keep only this dialog's listener in it.")

        def parse(row: Row) -> list[float]:
            numbers = map(row.optional_number, columns.values())
            return [number for number in numbers if number is not None]

        entries = _parse_rows(table.rows, parse, file, findings)
        samples = [entry.value for entry in entries if len(entry.value) == len(columns)]
        if lost := [entry.line for entry in entries if len(entry.value) < len(columns)]:
            cause = f"{len(lost)} of {len(entries)} poses lack a number and are skipped"
            remedy = "The pose before each stays in force; fill them in if that is wrong."
            findings.warn(file, cause, remedy, f"line {lost[0]}")
        if not samples:
            raise input_error(file, "it holds no usable pose", "Fill it in, or remove the file.")
        _check_angle_unit({abs(sample[3]) for sample in samples}, settings, file, findings)
        poses = (_pose(sample, settings, offset) for sample in samples)
        return sorted(poses, key=lambda pose: pose.time)
    return []


def _pose(sample: Sequence[float], settings: Settings, offset: float) -> Pose:
    time, x, y, turn = sample
    convention = settings.poses
    if convention.time_unit == "milliseconds":
        time /= 1000
    if convention.angle_unit == "radians":
        turn = math.degrees(turn % math.tau)
    zero = _upwards(_ZERO_HEADING[convention.zero], settings)
    heading = zero - turn if convention.clockwise else zero + turn
    return Pose(round(time + offset, 6), x, _upwards(y, settings), round(heading % 360, 6) % 360)


def _check_angle_unit(turns: set[float], settings: Settings, file: str, findings: Findings) -> None:
    unit, largest = settings.poses.angle_unit, max(turns)
    if unit == "degrees" and 1 < largest < math.tau + 0.01 and any(turn % 1 for turn in turns):
        likely = "radians"
    elif unit == "radians" and 45 <= largest <= 360:
        likely = "degrees"
    else:
        return
    cause = f"the largest heading is {largest:g}, so the headings look like {likely}"
    findings.warn(file, cause, f'If they are, set angle_unit = "{likely}" under [poses].')


def read_walls(path: Path, settings: Settings) -> DialogTable[Wall]:
    table, columns = _open(path, get_args(WallColumn), 4, settings.columns.walls, "walls")

    def parse(row: Row) -> Wall:
        x1, y1, x2, y2 = (row.number(columns[name]) for name in ("x1", "y1", "x2", "y2"))
        return Wall(x1, _upwards(y1, settings), x2, _upwards(y2, settings))

    return DialogTable(path.name, table, columns["dialog"], parse)


def read_objects(path: Path, settings: Settings) -> DialogTable[SceneObject]:
    table, columns = _open(path, get_args(ObjectColumn), 2, settings.columns.objects, "objects")
    scene = settings.scene
    further = sorted(set(table.columns) - set(columns.values()))
    for column in filter(None, (*scene.features, scene.size_column, scene.shade_column)):
        if column not in further:
            cause = f"it has no further column {column!r}{hint(column, further)}"
            raise input_error(path, cause, "Add the column, or correct [scene] in corpus.toml.")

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
    if thing.since is not None and thing.until is not None and thing.until <= thing.since:
        cause = f"{thing.id!r} is there from {thing.since:g} until {thing.until:g}"
        return cause, "Make `until` later than `from`."
    if thing.image:
        image = PurePosixPath(thing.image)
        outside = image.is_absolute() or ".." in image.parts or ":" in thing.image
        if outside or image.suffix.lower() not in PICTURE_ENDINGS:
            remedy = f"Name a file ({', '.join(PICTURE_ENDINGS)}) by its path within the corpus."
            return f"{thing.image!r} is not a picture in the corpus folder", remedy
    return None
