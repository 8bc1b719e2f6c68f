"""What a judge's pages save. Saves come late, twice and out of order, and the last choice counts.

Devices' clocks differ, so a page dates each choice on the server's clock, which every reply tells
it. Such times are in milliseconds.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from werkzeug.exceptions import BadRequest, Conflict

from pipeline.bundle.texts import Texts
from pipeline.collect.hosting.limits import MAX_BODY_BYTES, MAX_CHANGES, MAX_REPLIES
from pipeline.collect.hosting.places import Place, Register


class PageAnswer(msgspec.Struct, frozen=True):
    """An answer as the judges' page sends it."""

    trial: Annotated[str, Meta(max_length=100)]
    choice: Annotated[str, Meta(max_length=200)]
    seconds: Annotated[float, Meta(ge=0, le=1e9)] | None
    plays: Annotated[int, Meta(ge=0, le=1_000_000)]
    answered_at: Annotated[str, Meta(pattern=r"\A[0-9TZ:.+-]{1,40}\Z")]


@dataclass(frozen=True)
class Saves:
    """Those of one place. `at` is when the judge made the change."""

    register: Register
    place: Place
    texts: Texts

    def add_answer(self, answer: PageAnswer, at: int, is_final: bool) -> None:
        row = (answer.choice, answer.seconds, answer.answered_at)
        with self.register.transaction():
            earlier = self.register.run(
                "SELECT choice, seconds, answered_at, chosen_at FROM answers"
                " WHERE place = ? AND trial = ? ORDER BY chosen_at, id",
                self.place.id,
                answer.trial,
            )
            if (is_final and earlier) or row in (tuple(each)[:3] for each in earlier):
                return
            if len(earlier) > MAX_CHANGES:
                raise Conflict(self.texts.say("trouble.changes", count=MAX_CHANGES))
            chosen_at = self._dated(at, earlier[-1]["chosen_at"] if earlier else 0)
            self.register.run(
                "INSERT INTO answers (place, trial, choice, seconds, answered_at, plays,"
                " received_at, chosen_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                self.place.id,
                answer.trial,
                *row,
                answer.plays,
                self.register.now(),
                chosen_at,
            )
            self.register.start(self.place)

    def add_replies(self, replies: Mapping[str, str], at: int) -> None:
        """A question that is not named keeps its reply, and an empty text takes one back."""
        with self.register.transaction():
            about, times = self._replies()
            for question, text in replies.items():
                if (when := self._dated(at, last := times.get(question, 0))) >= last:
                    about[question], times[question] = text, when
            given = {question: text for question, text in about.items() if text.strip()}
            texts = [json.dumps(d, ensure_ascii=False, sort_keys=True) for d in (given, times)]
            if len(times) > MAX_REPLIES or max(map(len, texts)) > MAX_BODY_BYTES:
                raise BadRequest(self.texts["trouble.replies"])
            update = "UPDATE places SET about = ?, about_times = ? WHERE id = ?"
            self.register.run(update, *texts, self.place.id)
            self.register.start(self.place)

    def since(self, revision: int) -> dict[str, Any]:
        """All that a page needs to catch up from an earlier reply's `revision`."""
        columns = ", ".join(PageAnswer.__struct_fields__)
        changed = "FROM answers WHERE place = ?1 AND id > ?2"
        with self.register.transaction():
            rows = self.register.run(
                f"SELECT {columns}, chosen_at FROM latest_answers"
                f" WHERE place = ?1 AND trial IN (SELECT trial {changed})",
                self.place.id,
                revision,
            )
            ((newest,),) = self.register.run(f"SELECT max(id) {changed}", self.place.id, revision)
            about, times = self._replies()
        return {
            "place": self.place.id,
            "revision": newest or revision,
            "answers": {row["trial"]: dict(row) for row in rows},
            "about": about,
            "about_times": times,
            "now": self._now(),
        }

    def _dated(self, at: int, last: int) -> int:
        """No choice is made after it arrives, unless the server's clock was set back."""
        latest = max(self._now(), last + 1)
        return max(1, min(at, latest))

    def _now(self) -> int:
        return round(1000 * self.register.clock())

    def _replies(self) -> tuple[dict[str, str], dict[str, int]]:
        (row,) = self.register.run(
            "SELECT about, about_times FROM places WHERE id = ?", self.place.id
        )
        return json.loads(row[0]), json.loads(row[1])
