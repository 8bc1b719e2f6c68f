"""The SQLite file of a hosted study: opening it, and reading its answers for scoring."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pipeline.collect.answers import Answer, Sheet
from pipeline.errors import Problem, input_error, warning

DATABASE = "hosted.sqlite"
SNAPSHOT_FILES = "hosted"
SCHEMA_VERSION = 3
_WAIT_FOR_LOCK = 30.0
# Version 1 let a save that came late overrule a later choice. The judges' clocks may show that.
_DOUBTFUL = """
SELECT DISTINCT last.place, last.trial FROM latest_answers AS last JOIN answers AS other
ON (other.place, other.trial) = (last.place, last.trial)
WHERE last.chosen_at = 0 AND other.choice != last.choice AND other.answered_at > last.answered_at
"""


def open_database(study: Path) -> sqlite3.Connection:
    """Open the study's database for writing. It is made, or brought up to date, if need be."""
    path = study / DATABASE
    # It holds the links, so other users of the machine may not read it.
    if not path.exists():
        path.touch(mode=0o600)
    with _explained(path):
        connection = _connect(path)
        try:
            # With no write-ahead log, the one file holds every answer that was acknowledged.
            connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON;")
            _migrate(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


def lost_database(study: Path) -> Problem | None:
    path = study / DATABASE
    if (path.exists() and path.stat().st_size) or not any((study / SNAPSHOT_FILES).glob("*")):
        return None
    return warning(
        DATABASE,
        "a study was hosted here, but this file, with its links and answers, is gone or empty",
        f"Restore it from a backup. If you removed it on purpose, remove {SNAPSHOT_FILES}/ too.",
    )


@contextmanager
def database_copy(study: Path) -> Iterator[sqlite3.Connection]:
    """Only this is brought up to date: a server of an earlier release may be running."""
    path = study / DATABASE
    with _explained(path), closing(_connect(":memory:")) as copy:
        with closing(_connect(path)) as stored:
            # `backup` would wait for a lock without end.
            stored.executescript("BEGIN; SELECT * FROM sqlite_master;")
            stored.backup(copy)
        _migrate(copy, path)
        yield copy


def hosted_sheets(study: Path) -> list[Sheet]:
    """A sheet for each place that has answers, as of one moment, also while the server runs."""
    path = study / DATABASE
    if lost := lost_database(study):
        return [Sheet(DATABASE, problems=(lost,))]
    if not path.exists():
        return []
    with database_copy(study) as copy:
        doubtful = set(map(tuple, copy.execute(_DOUBTFUL)))
        history = defaultdict(list)
        for place, *saved in copy.execute("SELECT place, trial, answered_at FROM answers"):
            history[place].append(tuple(saved))
        rows = copy.execute(
            "SELECT *, place IN counted_places AS is_counted"
            " FROM latest_answers JOIN places ON places.id = place ORDER BY place, trial"
        ).fetchall()
    return [
        replace(_sheet(list(own), doubtful), history=tuple(sorted(history[place])))
        for place, own in groupby(rows, lambda row: row["place"])
    ]


def hosted_fingerprint(study: Path) -> str:
    """Changes when hosted answers or their marks do. Empty while there are none."""
    sheets = hosted_sheets(study)
    return hashlib.sha256(ascii(sheets).encode()).hexdigest() if sheets else ""


def _sheet(rows: list[sqlite3.Row], doubtful: set[tuple[int, str]]) -> Sheet:
    place = rows[0]
    answers = tuple(
        Answer(
            row["trial"],
            row["choice"],
            seconds=row["seconds"],
            answered_at=row["answered_at"],
            is_doubtful=(row["place"], row["trial"]) in doubtful,
        )
        for row in rows
    )
    why = "timed out" if place["timed_out"] else "released" if place["released_at"] else "copy"
    return Sheet(
        DATABASE,
        answers,
        place["key"],
        json.loads(place["about"]),
        set_aside="" if place["is_counted"] else why,
        route="a hosted web page",
        judge=place["judge"],
        place=place["place"],
    )


def _connect(path: Path | str) -> sqlite3.Connection:
    # Readers open it for writing too: after a crash, the first to come rolls the journal back.
    connection = sqlite3.connect(
        path, timeout=_WAIT_FOR_LOCK, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    return connection


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Each file of schema/ leads to its version from the one before. All happen, or none."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        cause = f"its schema is version {version}, and this situref reads up to {SCHEMA_VERSION}"
        raise input_error(path, cause, "Upgrade situref.")
    files = (Path(__file__).parent / f"schema/{n + 1}.sql" for n in range(version, SCHEMA_VERSION))
    if steps := "".join(file.read_text(encoding="utf-8") for file in files):
        connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        remedy = "Close other programs that use it, check its permissions, or restore a backup."
        raise input_error(path, f"the hosted answers cannot be read ({error})", remedy) from error
