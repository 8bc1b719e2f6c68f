"""A key: every trial of one export, with the sources that judges never see.

On disk, `<id>.json` is the record and `<id>.csv` the same trials for people to read. A spreadsheet
that re-saves the table may round times or turn `007` into 7. So the record is what counts, and the
table only has to agree with it about who saw which sources in which order.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from pipeline.build.files import synced_draft
from pipeline.corpus.settings import Scale
from pipeline.design.question import DEFAULT_QUESTION, Facts, form_of, question_names
from pipeline.errors import SiturefError, input_error, legible
from pipeline.formats.tables import Row, Table, format_rows, read_table
from pipeline.formats.text import read_stored, read_stored_text
from pipeline.systems.lineup import TREES

# Version 2 may have several systems, and version 3 has its question and design.
FORMAT = 3
_ID = re.compile(r"k[0-9a-f]{10}")
_PLACE = ("trial", "judge", "item", "dialog", "start", "end")
_RESTORE = "Keys must not be edited: restore this file from a backup."


class Protocol(StrEnum):
    """docs/judging.md says how the two differ."""

    PAPER = "paper"
    STRICT = "strict"


class Source(StrEnum):
    SYSTEM = "system"
    HUMAN = "human"
    RANDOM = "random"
    # Its text tells the judge what to answer. No system can have a name with a space.
    CHECK = "attention check"


def sources_of(systems: Sequence[str]) -> tuple[str, ...]:
    """What trials call the judged systems: each of several by its name."""
    return tuple(systems) if len(systems) > 1 else (Source.SYSTEM,)


@dataclass(frozen=True)
class Trial:
    """One row of a key. `trial` is an ID that belongs to this key alone.

    `texts` are those of the `sources`, in the order shown. `facts` are the question's own columns.
    """

    trial: str
    judge: str
    item: str
    dialog: str
    start: float
    end: float
    sources: tuple[str, ...]
    texts: tuple[str, ...]
    facts: Facts = field(default_factory=dict, hash=False)

    def row(self) -> dict[str, Any]:
        """As it is stored. A key's ID is made from these names, values and their order."""
        values = [*(getattr(self, name) for name in _PLACE), *self.sources, *self.texts]
        return {**dict(zip(_columns(len(self.texts)), values, strict=True)), **self.facts}

    @classmethod
    def of(cls, row: Mapping[str, Any], shown: int) -> "Trial":
        """`shown` is the number of its texts."""
        rest = dict(row)
        values = {name: rest.pop(name, None) for name in _PLACE}
        for name in ("source", "text"):
            values[f"{name}s"] = [rest.pop(column, None) for column in _numbered(name, shown)]
        return msgspec.convert(values | {"facts": rest}, cls)


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{n + 1}" for n in range(count)] if count > 1 else [name]


def _columns(shown: int) -> list[str]:
    return [*_PLACE, *_numbered("source", shown), *_numbered("text", shown)]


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
    instructions: str = ""


@dataclass(frozen=True)
class Key:
    """`system` names the judged systems, with commas between; `simulated` marks the corpus.

    `unsent` counts, by kind, the trials that no judge gets because their answer is known. Keys
    before format 3 have no `design`, and do not count those by dialog too.
    """

    id: str
    trials: tuple[Trial, ...]
    system: str = TREES.name
    simulated: bool = False
    protocol: Protocol = Protocol.PAPER
    unsent: Mapping[str, int] = field(default_factory=dict)
    design: Design | None = field(default=None, compare=False)
    question: str = DEFAULT_QUESTION
    scales: Mapping[str, Scale] = field(default_factory=dict)
    unsent_by_dialog: Mapping[str, Mapping[str, int]] = field(default_factory=dict, compare=False)

    @property
    def systems(self) -> tuple[str, ...]:
        """As the trials call them."""
        return sources_of(self.system.split(","))

    @property
    def items_by_judges(self) -> dict[int, int]:
        """How many items went to so many judges, most judges first. Checks are no items."""
        sent = Counter(trial.item for trial in self.trials if Source.CHECK not in trial.sources)
        return dict(sorted(Counter(sent.values()).items(), reverse=True))

    @property
    def items_by_system(self) -> dict[str, int]:
        shown = Counter(s for s, _ in {(s, t.item) for t in self.trials for s in t.sources})
        return {source: shown[source] for source in self.systems}

    @property
    def judges(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(trial.judge for trial in self.trials))


@dataclass(frozen=True)
class _StoredKey:
    """`sequence` orders the keys of a study, since file times do not survive copying."""

    format: int
    sequence: int
    key: dict[str, Any]


@dataclass(frozen=True)
class _Record:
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
    rows = [trial.row() for trial in key.trials]
    # The record comes first: a run killed between the two leaves a key that can be loaded.
    if not record.exists():
        sequence = 1 + max((old.sequence for old in records), default=0)
        stored = _StoredKey(FORMAT, sequence, vars(key) | {"trials": rows})
        _write_new(record, msgspec.json.encode(stored) + b"\n")
    if not table.exists():
        _write_new(table, format_rows([[*rows[0]], *([*row.values()] for row in rows)]).encode())
    return known is None


def load_keys(study: Path) -> list[Key]:
    """Every key of the study, oldest first."""
    return [record.key for record in _read_records(study)]


def stray_key_files(study: Path) -> list[Path]:
    """The files in study/keys that `load_keys` passes over."""
    ids = {key.id for key in load_keys(study)}
    return [path for path in _files(study) if path.stem not in ids]


def _read_records(study: Path) -> list[_Record]:
    records: dict[str, _Record] = {}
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


def _read_lone_table(path: Path) -> _Record:
    """A table that has lost its record still serves for scoring. Its columns tell what it asks."""
    columns = set(read_table(path, ["trial"], read=read_stored_text).columns)
    forms = {name: form_of(name) for name in question_names()}
    fitting = (n for n, f in forms.items() if columns >= {*_columns(len(f.OPTIONS)), *f.FACTS})
    question = next(fitting, DEFAULT_QUESTION)
    shown = len(forms[question].OPTIONS)
    table = _table(path, _columns(shown))
    trials = tuple(_read_trial(row, table.columns, shown) for row in table.rows)
    named = sorted({source for trial in trials for source in trial.sources} - set(Source))
    system = ",".join(named) if len(named) > 1 else "unknown"
    return _Record(0, _checked(path, Key(legible(path.stem), trials, system, question=question)))


def _checked(path: Path, key: Key) -> Key:
    known = (*key.systems, Source.HUMAN, Source.RANDOM, Source.CHECK)
    for trial in key.trials:
        if odd := set(trial.sources).difference(known):
            cause = (
                f"trial {trial.trial} has the source {min(odd)!r}, not one of {', '.join(known)}"
            )
            raise input_error(path, cause, _RESTORE)
    return key


def _read_record(path: Path) -> _Record:
    stored = read_stored(path, _StoredKey, FORMAT, "key", _RESTORE)
    try:
        key = msgspec.convert(stored.key | {"trials": ()}, Key)
        if key.question not in question_names():
            cause = f"it asks the question {key.question!r}, which this situref does not have"
            raise input_error(path, cause, "Upgrade situref.")
        rows = msgspec.convert(stored.key.get("trials"), list[dict[str, Any]])
        shown = len(form_of(key.question).OPTIONS)
        key = replace(key, trials=tuple(Trial.of(row, shown) for row in rows))
    except msgspec.ValidationError as error:
        raise input_error(path, f"this is no readable key ({error})", _RESTORE) from error
    if key.id != path.stem:
        remedy = f"Name it {key.id}.json, or move it out of this folder if it is a copy."
        raise input_error(path, f"the file holds key {key.id}", remedy)
    return _Record(stored.sequence, _checked(path, key))


def _table(path: Path, columns: Sequence[str]) -> Table:
    table = read_table(path, columns, read=read_stored_text)
    if not table.rows:
        raise input_error(path, "the key has no trials", _RESTORE)
    for trial, count in Counter(row.text("trial") for row in table.rows).items():
        if count > 1:
            raise input_error(path, f"trial {trial} has {count} rows", _RESTORE)
    return table


def _read_trial(row: Row, columns: Sequence[str], shown: int) -> Trial:
    values: dict[str, Any] = {column: row.text(column) for column in columns}
    values |= {edge: row.number(edge) for edge in ("start", "end")}
    values |= {column: _source(row, column) for column in _numbered("source", shown)}
    for column in set(columns) - set(_columns(shown)):
        values[column] = {"true": True, "false": False}.get(values[column].lower(), values[column])
    return Trial.of(values, shown)


def _source(row: Row, column: str) -> str:
    text = row.text(column)
    return text.lower() if text.lower() in list(Source) else text


def _check_table(path: Path, key: Key) -> None:
    sources = _numbered("source", len(form_of(key.question).OPTIONS))
    recorded = {t.trial: (t.judge, *map(str.lower, t.sources)) for t in key.trials}
    found = {
        row.text("trial"): (row.text("judge"), *(row.text(column).lower() for column in sources))
        for row in _table(path, ("trial", "judge", *sources)).rows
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
