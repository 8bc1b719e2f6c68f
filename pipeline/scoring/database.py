"""The SQLite file of a hosted study: opening it, and reading its answers for scoring."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from pipeline.errors import input_error
from pipeline.scoring.answers import Answer, Choice, Sheet

DATABASE = "hosted.sqlite"
SCHEMA_VERSION = 1
_WAIT_FOR_LOCK = 30.0


def open_database(study: Path) -> sqlite3.Connection:
    """Open the study's database for writing, and make it if there is none."""
    path = study / DATABASE
    # It holds the links, so other users of the machine may not read it.
    if not path.exists():
        path.touch(mode=0o600)
    with _explained(path):
        connection = _connect(path)
        try:
            if not _has_schema(connection, path):
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                connection.executescript(
                    f"BEGIN; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
                )
            # With no write-ahead log, the one file holds every answer that was acknowledged.
            connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON;")
        except BaseException:
            connection.close()
            raise
    return connection


def hosted_sheets(study: Path) -> list[Sheet]:
    """A sheet for each place that has answers, as of one moment, also while the server runs."""
    path = study / DATABASE
    if not path.exists():
        return []
    with _explained(path), closing(_connect(path)) as connection:
        if not _has_schema(connection, path):
            return []
        rows = connection.execute(
            "SELECT * FROM latest_answers JOIN places ON places.id = place ORDER BY place, trial"
        ).fetchall()
    return [_sheet(list(group)) for _, group in groupby(rows, lambda row: row["place"])]


def hosted_fingerprint(study: Path) -> str:
    """Changes when hosted answers or their marks do. Empty while there are none."""
    sheets = hosted_sheets(study)
    return hashlib.sha256(ascii(sheets).encode()).hexdigest() if sheets else ""


def _sheet(rows: list[sqlite3.Row]) -> Sheet:
    place = rows[0]
    answers = tuple(
        Answer(
            row["trial"],
            Choice(row["choice"]),
            seconds=row["seconds"],
            answered_at=row["answered_at"],
        )
        for row in rows
    )
    released = place["released_at"] is not None
    return Sheet(DATABASE, answers, place["key"], json.loads(place["about"]), released)


def _connect(path: Path) -> sqlite3.Connection:
    # Readers open it for writing too: after a crash, the first to come rolls the journal back.
    connection = sqlite3.connect(
        path, timeout=_WAIT_FOR_LOCK, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    return connection


def _has_schema(connection: sqlite3.Connection, path: Path) -> bool:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        cause = f"its schema is version {version}, and this situref reads up to {SCHEMA_VERSION}"
        raise input_error(path, cause, "Upgrade situref.")
    return version > 0


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        remedy = "Close other programs that use it, check its permissions, or restore a backup."
        raise input_error(path, f"the hosted answers cannot be read ({error})", remedy) from error
