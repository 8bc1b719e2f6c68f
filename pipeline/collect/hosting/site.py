"""A study as it is being served: which snapshot it shows, and who may enter it."""

import hashlib
import hmac
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from werkzeug.exceptions import HTTPException, NotFound, TooManyRequests

from pipeline.bundle.contents import read_contents
from pipeline.bundle.texts import Texts
from pipeline.collect.database import DATABASE
from pipeline.collect.hosting.limits import RateLimiter
from pipeline.collect.hosting.places import Place, Register
from pipeline.collect.hosting.platforms import is_web_address, links_to_paste
from pipeline.collect.hosting.snapshot import (
    TERMS,
    Snapshot,
    check_export,
    check_snapshot,
    stored_key,
    take_snapshot,
)
from pipeline.design.keys import Key
from pipeline.errors import input_error
from pipeline.loading.settings_file import load_settings


class Refusal(HTTPException):
    """With a title of its own, and `texts` if its page is not in the language of the others.

    `finished` is a place whose holder is still owed their code.
    """

    def __init__(
        self,
        status: int,
        title: str,
        message: str,
        texts: Texts | None = None,
        finished: Place | None = None,
    ):
        super().__init__(message)
        self.code, self.title, self.texts, self.finished = status, title, texts, finished


@dataclass(frozen=True)
class Site:
    """`id_parameter` names the participant's ID in the open link, which is off without one.

    A participant's place is abandoned after `release_after` minutes, or never if that is 0.
    """

    study: Path
    register: Register
    snapshot: Snapshot
    key: Key
    researcher_token: str
    open_token: str
    id_parameter: str = ""
    public_url: str = ""
    release_after: float = 0
    limiter: RateLimiter = field(default_factory=RateLimiter)

    def judge_path(self, place: Place) -> str:
        return f"judge/{place.token}/"

    @property
    def researcher_path(self) -> str:
        return f"researcher/{self.researcher_token}"

    @property
    def open_path(self) -> str:
        return f"join/{self.open_token}"

    def open_links(self, root: str) -> dict[str, str]:
        return links_to_paste(root + self.open_path, self.id_parameter) if self.id_parameter else {}

    @property
    def consent_digest(self) -> str:
        return hashlib.sha256(self.snapshot.consent.encode()).hexdigest()

    def was_shown(self, digest: str | None) -> bool:
        """Whether the consent text of a form is the one in force."""
        return not self.snapshot.consent or digest == self.consent_digest

    def snapshot_of(self, place: Place) -> Snapshot:
        """An earlier round has its own terms, and may have had another language."""
        return self.register.snapshot(place.key) or self.snapshot

    def admit(self, token: str, expected: str) -> None:
        if not hmac.compare_digest(token.encode(errors="replace"), expected.encode()):
            raise NotFound
        self._limit(token)

    def admit_judge(self, token: str) -> Place:
        place = self.register.by_token(token)
        if place is None:
            raise NotFound
        self._limit(token)
        if place.token != token:
            texts = self.snapshot_of(place).texts
            raise Refusal(404, texts["closed.taken_title"], texts["closed.taken"], texts)
        self.require_open(place)
        return place

    def require_open(self, place: Place) -> None:
        if not place.released_at and place.key == self.snapshot.key:
            return
        texts = self.snapshot_of(place).texts
        kept = f" {texts['closed.kept']}" if place.started_at else ""
        if place.released_at:
            why = texts["closed.timed_out" if place.timed_out else "closed.released"]
            raise Refusal(410, texts["closed.released_title"], why + kept, texts)
        once = f" {texts['closed.only_once']}" if place.participant else ""
        finished = place if self.register.progress_of(place).is_finished else None
        state = f" {texts['closed.finished']}" if finished else kept
        message = texts["closed.round"] + state + once
        raise Refusal(410, texts["closed.round_title"], message, texts, finished)

    def _limit(self, token: str) -> None:
        if not self.limiter.allows(token):
            raise TooManyRequests(retry_after=1)


@dataclass(frozen=True)
class Hosting:
    """What the researcher asked for. One of the `TERMS` that is None was not given."""

    corpus: Path
    out: Path
    study: Path
    switch_to: str = ""
    consent: str | None = None
    completion_code: str | None = None
    return_url: str | None = None
    id_parameter: str = ""
    public_url: str = ""
    release_after: float = 0


@contextmanager
def open_site(hosting: Hosting) -> Iterator[Site]:
    if not (hosting.study / DATABASE).exists():
        # With nothing to host, say so before any file is made.
        check_export(hosting.out, hosting.study)
    with closing(Register(hosting.study)) as register:
        snapshot = _choose_snapshot(hosting, register)
        given = {name: getattr(hosting, name) for name in TERMS}
        snapshot = replace(snapshot, **{n: t.strip() for n, t in given.items() if t is not None})
        if snapshot.return_url and not is_web_address(snapshot.return_url):
            cause = f'the return address "{snapshot.return_url}" is no web address'
            raise input_error("--return-url or corpus.toml", cause, "Begin it with https://.")
        check_snapshot(hosting.study, snapshot)
        key = stored_key(hosting.study, snapshot.key)
        if snapshot != register.snapshot():
            register.serve(snapshot)
        yield Site(
            hosting.study,
            register,
            snapshot,
            key,
            register.link("researcher"),
            register.link("open"),
            hosting.id_parameter,
            hosting.public_url,
            hosting.release_after,
        )


def _choose_snapshot(hosting: Hosting, register: Register) -> Snapshot:
    """The terms in force go along to another key, whichever it had before."""
    current = register.snapshot()
    if current and not hosting.switch_to:
        return current
    terms: dict[str, Any] = {name: getattr(current, name, "") for name in TERMS}
    known = current.configured if current else {}
    if hosting.switch_to and hosting.switch_to != (exported := read_contents(hosting.out).key):
        if earlier := register.snapshot(hosting.switch_to):
            return replace(earlier, **terms, configured=known)
        cause = f"key {hosting.switch_to} is not the one in {hosting.out}, and was never hosted"
        remedy = f"Give {exported}." if exported else "Export it first."
        raise input_error("--switch-to", cause, remedy)
    settings = load_settings(hosting.corpus).study
    configured = {name: getattr(settings, name).strip() for name in TERMS}
    terms |= {name: text for name, text in configured.items() if text and text != known.get(name)}
    return replace(take_snapshot(hosting.out, hosting.study), **terms, configured=configured)
