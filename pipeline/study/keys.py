"""A key: every trial of one export, with the sources that judges never see.

On disk, `<id>.json` is the record and `<id>.csv` the same trials for people to read. A spreadsheet
that re-saves the table may round times or turn `007` into 7. So the record is what counts, and the
table only has to agree with it about who saw which source on which side.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from pipeline.build.files import synced_draft
from pipeline.errors import SiturefError, input_error, legible
from pipeline.formats.tables import Row, format_rows, read_table
from pipeline.formats.text import read_stored
from pipeline.systems.lineup import TREES

# Version 2 may have several systems, and version 3 has its design.
FORMAT = 3
_ID = re.compile(r"k[0-9a-f]{10}")
_SIDES = ("source_1", "source_2")
_RESTORE = "Keys must not be edited: restore this file from a backup."


class Protocol(StrEnum):
    """docs/judging.md says how the two differ."""

    PAPER = "paper"
    STRICT = "strict"


class Source(StrEnum):
    SYSTEM = "system"
    HUMAN = "human"
    RANDOM = "random"


def sources_of(systems: Sequence[str]) -> tuple[str, ...]:
    """What trials call the judged systems: each of several by its name."""
    return tuple(systems) if len(systems) > 1 else (Source.SYSTEM,)


@dataclass(frozen=True)
class Trial:
    """One row of a key. `trial` is an ID that belongs to this key alone."""

    trial: str
    judge: str
    item: str
    dialog: str
    start: float
    end: float
    source_1: str
    source_2: str
    text_1: str
    text_2: str
    borrowed: bool = False


@dataclass(frozen=True)
class Design:
    """How a key's trials came about, so that its answers can be reported after any later export.

    `flags` are the options, and `left_out` counts the other test targets by reason. With
    `own_words`, no source borrowed the speaker's.
    """

    flags: Mapping[str, str]
    items: int
    left_out: Mapping[str, int]
    own_words: bool
    is_recorded: bool


@dataclass(frozen=True)
class Key:
    """`system` names the judged systems, with commas between; `simulated` marks the corpus.

    `unsent` counts, by comparison, the pairs of identical texts that no judge gets. Keys before
    format 3 have no `design`.
    """

    id: str
    trials: tuple[Trial, ...]
    system: str = TREES.name
    simulated: bool = False
    protocol: Protocol = Protocol.PAPER
    unsent: Mapping[str, int] = field(default_factory=dict)
    design: Design | None = field(default=None, compare=False)

    @property
    def systems(self) -> tuple[str, ...]:
        """As the trials call them."""
        return sources_of(self.system.split(","))

    @property
    def judges(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(trial.judge for trial in self.trials))


_COLUMNS = tuple(each.name for each in fields(Trial))
_REQUIRED = tuple(column for column in _COLUMNS if column != "borrowed")


@dataclass(frozen=True)
class _StoredKey:
    """`sequence` orders the keys of a study, since file times do not survive copying."""

    format: int
    sequence: int
    key: Key


def save_key(study: Path, key: Key) -> bool:
    """Add `key` to the study and say whether it is new. No file is ever overwritten."""
    table = study / "keys" / f"{key.id}.csv"
    record = table.with_suffix(".json")
    records = _read_records(study)
    known = next((old.key for old in records if old.key.id == key.id), None)
    if known and record.exists() and known != key:
        raise input_error(record, "this key differs from the one that has its ID", _RESTORE)
    if table.exists():
        _check_table(table, key)
    # The record comes first: a run killed between the two leaves a key that can be loaded.
    if not record.exists():
        sequence = 1 + max((old.sequence for old in records), default=0)
        stored = _StoredKey(FORMAT, sequence, key)
        _write_new(record, msgspec.json.encode(stored) + b"\n")
    if not table.exists():
        _write_new(table, format_rows([_COLUMNS, *map(astuple, key.trials)]).encode())
    return known is None


def load_keys(study: Path) -> list[Key]:
    """Every key of the study, oldest first."""
    return [record.key for record in _read_records(study)]


def stray_key_files(study: Path) -> list[Path]:
    """The files in study/keys that `load_keys` passes over."""
    ids = {key.id for key in load_keys(study)}
    return [path for path in _files(study) if path.stem not in ids]


def _read_records(study: Path) -> list[_StoredKey]:
    records: dict[str, _StoredKey] = {}
    owners: dict[str, str] = {}

    def add(path: Path) -> None:
        if path.stem in records:
            _check_table(path, records[path.stem].key)
            return
        record = _read_record(path) if path.suffix.lower() == ".json" else _read_lone_table(path)
        if twin := next((t.trial for t in record.key.trials if t.trial in owners), None):
            cause = f"trial {twin} is in both {owners[twin]} and {path.stem}"
            raise input_error(path.parent, cause, "Move the copy out of this folder.")
        owners.update({trial.trial: path.stem for trial in record.key.trials})
        records[path.stem] = record

    files = [path for path in _files(study) if path.suffix.lower() in (".json", ".csv")]
    for path in sorted(
        files, key=lambda p: (not _ID.fullmatch(p.stem), p.suffix.lower() == ".csv")
    ):
        # Under another name than an ID, a file counts only if it is a whole key, and no copy.
        with suppress(*() if _ID.fullmatch(path.stem) else (SiturefError,)):
            add(path)
    return sorted(records.values(), key=lambda record: (record.sequence, record.key.id))


def _files(study: Path) -> list[Path]:
    # Spreadsheets and file managers leave lock files and hidden twins.
    found = (path for path in (study / "keys").glob("*") if path.is_file())
    return sorted(path for path in found if not path.name.startswith((".", "~")))


def _read_lone_table(path: Path) -> _StoredKey:
    """A table whose record was lost is still all that scoring needs."""
    trials = tuple(_read_trial(row) for row in _rows(path, _REQUIRED))
    named = sorted({getattr(trial, side) for trial in trials for side in _SIDES} - set(Source))
    system = ",".join(named) if len(named) > 1 else "unknown"
    return _checked(path, _StoredKey(FORMAT, 0, Key(legible(path.stem), trials, system)))


def _checked(path: Path, record: _StoredKey) -> _StoredKey:
    known = (*record.key.systems, Source.HUMAN, Source.RANDOM)
    for trial in record.key.trials:
        if odd := {trial.source_1, trial.source_2}.difference(known):
            cause = (
                f"trial {trial.trial} has the source {min(odd)!r}, not one of {', '.join(known)}"
            )
            raise input_error(path, cause, _RESTORE)
    return record


def _read_record(path: Path) -> _StoredKey:
    record = read_stored(path, _StoredKey, FORMAT, "key", _RESTORE)
    if record.key.id != path.stem:
        remedy = f"Name it {record.key.id}.json, or move it out of this folder if it is a copy."
        raise input_error(path, f"the file holds key {record.key.id}", remedy)
    return _checked(path, record)


def _rows(path: Path, columns: Sequence[str]) -> tuple[Row, ...]:
    rows = read_table(path, columns).rows
    if not rows:
        raise input_error(path, "the key has no trials", _RESTORE)
    for trial, count in Counter(row.text("trial") for row in rows).items():
        if count > 1:
            raise input_error(path, f"trial {trial} has {count} rows", _RESTORE)
    return rows


def _read_trial(row: Row) -> Trial:
    values: dict[str, Any] = {column: row.text(column) for column in _COLUMNS}
    values |= {edge: row.number(edge) for edge in ("start", "end")}
    values |= {side: _source(row, side) for side in _SIDES}
    return Trial(**values | {"borrowed": values["borrowed"].lower() == "true"})


def _source(row: Row, column: str) -> str:
    text = row.text(column)
    return text.lower() if text.lower() in list(Source) else text


def _check_table(path: Path, key: Key) -> None:
    recorded = {t.trial: (t.judge, t.source_1.lower(), t.source_2.lower()) for t in key.trials}
    found = {
        row.text("trial"): (row.text("judge"), *(row.text(side).lower() for side in _SIDES))
        for row in _rows(path, ("trial", "judge", *_SIDES))
    }
    for trial in recorded | found:
        if recorded.get(trial) != found.get(trial):
            raise input_error(
                path,
                f"trial {trial} was added, removed or changed since the key was written",
                f"Restore this file, or move it away: {path.stem}.json holds the whole key.",
            )


def _write_new(path: Path, content: bytes) -> None:
    with synced_draft(path.parent, content) as draft:
        if not path.exists():
            draft.replace(path)
