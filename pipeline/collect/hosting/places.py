"""Who holds which place, in this round and in earlier ones."""

import secrets
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

import msgspec

from pipeline.collect.database import open_database
from pipeline.collect.hosting.snapshot import Snapshot


@dataclass(frozen=True)
class Place:
    """One person's hold on one judge's trials: a row of the table `places`. Others may too."""

    id: int
    key: str
    judge: str
    token: str
    participant: str | None
    started_at: str | None
    active_at: str | None
    consent: str | None
    released_at: str | None
    timed_out: bool
    code: str | None


@dataclass(frozen=True)
class Progress:
    """`saves` counts every version of every answer, and `seconds` is the time spent on them."""

    place: Place
    trials: int
    answered: int
    saves: int
    seconds: float
    is_counted: bool

    @property
    def is_finished(self) -> bool:
        return self.answered == self.trials

    @property
    def version(self) -> str:
        """Changes when the place is begun, taken or worked on."""
        return f"{self.place.id}.{self.saves}.{self.place.started_at}"


PLACE_COLUMNS = ", ".join(field.name for field in fields(Place))
_UNUSED = "released_at IS NULL AND participant IS NULL AND started_at IS NULL"
# Seconds. A page that is on a screen asks for news several times in this span.
GONE_AFTER = 15


class Register:
    """Safe to share between threads. When a method returns, its change is on disk."""

    def __init__(self, study: Path, clock: Callable[[], float] = time.time) -> None:
        self.clock = clock
        self._connection = open_database(study)
        self._lock = threading.RLock()
        self._snapshots = [
            msgspec.json.decode(row[0], type=Snapshot)
            for row in self.run("SELECT snapshot FROM snapshots ORDER BY id")
        ]
        self._opened = clock()
        self._seen: dict[int, str] = {}

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is read within it still holds when it ends. One inside another joins that."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self.run("BEGIN IMMEDIATE")
                yield

    def now(self) -> str:
        return _stamp(self.clock())

    @property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """All that were ever in force, oldest first."""
        return tuple(self._snapshots)

    def snapshot(self, key: str | None = None) -> Snapshot | None:
        """The snapshot in force, or the last one that `key` had."""
        return next((each for each in reversed(self._snapshots) if key in (None, each.key)), None)

    def serve(self, snapshot: Snapshot) -> None:
        """Put a snapshot in force. Places that its key already has keep their links."""
        with self.transaction():
            text = msgspec.json.encode(snapshot).decode()
            self.run("INSERT INTO snapshots (key, snapshot) VALUES (?, ?)", snapshot.key, text)
            for judge in snapshot.bundles:
                self._keep_open(snapshot.key, judge)
        self._snapshots.append(snapshot)

    def link(self, name: str) -> str:
        """The token of the link called `name`, made when it is first asked for."""
        self.run("INSERT OR IGNORE INTO links VALUES (?, ?)", name, _new_token())
        return str(self.run("SELECT token FROM links WHERE name = ?", name)[0][0])

    def by_token(self, token: str) -> Place | None:
        """Also the place that had this token before it was taken."""
        return self._place("token = ? OR former_token = ?", token, token)

    def by_participant(self, key: str, participant: str) -> Place | None:
        """Their place under `key`, or else in another round."""
        here = self._place("key = ? AND participant = ?", key, participant)
        return here or self._place("participant = ?", participant)

    def progress(self, condition: str = "1", *values: object) -> list[Progress]:
        """Of the places that meet `condition`, by judge."""
        rows = self.run(
            f"SELECT {PLACE_COLUMNS},"
            " (SELECT count(DISTINCT trial) FROM answers WHERE place = places.id),"
            " (SELECT count(*) FROM answers WHERE place = places.id),"
            " (SELECT total(seconds) FROM latest_answers WHERE place = places.id),"
            " id IN counted_places"
            f" FROM places WHERE {condition} ORDER BY judge, id",
            *values,
        )
        bundles = {snapshot.key: snapshot.bundles for snapshot in self._snapshots}
        return [
            Progress(Place(*row[:-4]), len(bundles[row["key"]][row["judge"]].trials), *row[-4:])
            for row in rows
        ]

    def progress_of(self, place: Place) -> Progress:
        return self.progress("id = ?", place.id)[0]

    def abandoned(self, key: str, minutes: float) -> list[Place]:
        """Participants' unfinished places, the longest idle first. 0 minutes means never.

        Nobody could work while the server was down, so only its own time counts.
        """
        since = self.clock() - 60 * minutes
        if not minutes or since < self._opened:
            return []
        idle = "key = ? AND participant IS NOT NULL AND released_at IS NULL AND active_at <= ?"
        found = [
            row.place for row in self.progress(idle, key, _stamp(since)) if not row.is_finished
        ]
        return sorted(found, key=lambda place: place.active_at or "")

    def vacancy(self, key: str, minutes: float) -> Place | None:
        """A place that no one has begun, or one that was abandoned, or else the one to copy.

        None only once every judge's trials are finished.
        """
        holders = defaultdict(list)
        for row in self.progress("key = ? AND released_at IS NULL", key):
            holders[row.place.judge].append(row)
        owed = [rows for rows in holders.values() if not any(row.is_finished for row in rows)]
        free = (rows[0].place for rows in owed if not any(row.place.started_at for row in rows))
        abandoned = self.abandoned(key, minutes)
        left = {rows[0].place.judge for rows in owed if all(r.place in abandoned for r in rows)}
        idle = (place for place in abandoned if place.judge in left)
        copied = (rows[0].place for rows in sorted(owed, key=self._least_promising))
        return next(chain(free, idle, copied), None)

    def _least_promising(self, holders: list[Progress]) -> tuple[bool, str, int, int]:
        """Invited judges take their time. Of the others, those whose pages have gone come first."""
        seen = max(max(self._seen.get(r.place.id, ""), r.place.active_at or "") for r in holders)
        is_invited = any(not row.place.participant for row in holders)
        lately = min(seen, _stamp(self.clock() - GONE_AFTER))
        return is_invited, lately, len(holders), max(row.answered for row in holders)

    def join(self, key: str, participant: str, consent: str, minutes: float = 0) -> Place | None:
        """The participant's place, or else a new one. None if no trial is owed."""
        with self.transaction():
            if not self.by_participant(key, participant) and (free := self.vacancy(key, minutes)):
                if free in self.abandoned(key, minutes):
                    self.release(free, timed_out=True)
                self._open_place(key, free.judge)
                taken = self._place(f"key = ? AND judge = ? AND {_UNUSED}", key, free.judge)
                # A new token: whoever was sent the old one must not share this person's place.
                self.run(
                    "UPDATE places SET participant = ?1, former_token = token, token = ?2,"
                    " started_at = ?3, active_at = ?3, consent = ?4 WHERE id = ?5",
                    *(participant, _new_token(), self.now(), consent or None, taken and taken.id),
                )
            return self.by_participant(key, participant)

    def note_presence(self, place: Place) -> None:
        """Its page is open, which is no sign that anyone works on it."""
        self._seen[place.id] = self.now()

    def start(self, place: Place, consent: str = "") -> None:
        """Note a sign of life. The first is when the place began."""
        self.run(
            "UPDATE places SET started_at = coalesce(started_at, ?), active_at = ?,"
            " consent = coalesce(consent, ?) WHERE id = ?",
            self.now(),
            self.now(),
            consent or None,
            place.id,
        )

    def note_code(self, place: Place, code: str) -> None:
        self.run("UPDATE places SET code = ? WHERE id = ? AND code IS NULL", code, place.id)

    def release(self, place: Place, timed_out: bool = False) -> None:
        """Close a place. If nobody else has its trials, a fresh one opens."""
        with self.transaction():
            closing = "UPDATE places SET released_at = ?, timed_out = ? WHERE id = ?"
            self.run(closing, self.now(), timed_out, place.id)
            self._keep_open(place.key, place.judge)

    def restore(self, place: Place) -> None:
        """Undo a release. Anyone who has begun its trials since then keeps their own copy."""
        with self.transaction():
            closing = f"UPDATE places SET released_at = ? WHERE key = ? AND judge = ? AND {_UNUSED}"
            self.run(closing, self.now(), place.key, place.judge)
            self.run(
                "UPDATE places SET released_at = NULL, timed_out = 0,"
                " active_at = CASE WHEN started_at IS NOT NULL THEN ? END WHERE id = ?",
                self.now(),
                place.id,
            )

    def erase(self, places: Collection[Place]) -> None:
        """Leaves nothing of them in the file, in its free pages or in a log beside it."""
        self.run("PRAGMA secure_delete = ON")
        with self.transaction():
            for place in places:
                self.run("DELETE FROM answers WHERE place = ?", place.id)
                self.run("DELETE FROM places WHERE id = ?", place.id)
                self._keep_open(place.key, place.judge)
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def _keep_open(self, key: str, judge: str) -> None:
        if not self._place("key = ? AND judge = ? AND released_at IS NULL", key, judge):
            self._open_place(key, judge)

    def _open_place(self, key: str, judge: str) -> None:
        insert = "INSERT OR IGNORE INTO places (key, judge, token) VALUES (?, ?, ?)"
        self.run(insert, key, judge, _new_token())

    def _place(self, condition: str, *values: object) -> Place | None:
        query = f"SELECT {PLACE_COLUMNS} FROM places WHERE {condition} ORDER BY judge LIMIT 1"
        return next((Place(*row) for row in self.run(query, *values)), None)


def _stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def _new_token() -> str:
    return secrets.token_hex(16)
