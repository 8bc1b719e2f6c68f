"""A study as it is being served: which snapshot it shows, and who may enter it."""

import hashlib
import hmac
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from werkzeug.exceptions import HTTPException, NotFound, TooManyRequests

from pipeline.bundle.contents import TERMS, read_contents
from pipeline.bundle.texts import Texts
from pipeline.collect.database import DATABASE
from pipeline.collect.hosting.limits import RateLimiter
from pipeline.collect.hosting.places import Place, Register
from pipeline.collect.hosting.platforms import is_web_address, links_to_paste
from pipeline.collect.hosting.snapshot import (
    Snapshot,
    check_export,
    check_snapshot,
    stored_key,
    take_snapshot,
)
from pipeline.design.keys import Key
from pipeline.errors import input_error
from pipeline.loading.settings_file import load_settings

_OF_A_ROUND = ("completion_code", "return_url")
_CARRIED = (*TERMS, "public_url", "id_parameter", "is_open", "release_after")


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
    study: Path
    register: Register
    snapshot: Snapshot
    key: Key
    researcher_token: str
    open_token: str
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
        links = links_to_paste(root + self.open_path, self.snapshot.id_parameter)
        return links if self.snapshot.is_open else {}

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
    """What the researcher asked for. What is None was not given, and stays as it was.

    `corpus` may have been edited since the export. An `id_parameter` opens the open link, as does
    True, with the one that it had. False closes it.
    """

    corpus: Path | None
    out: Path
    study: Path
    switch_to: str = ""
    consent: str | None = None
    completion_code: str | None = None
    return_url: str | None = None
    id_parameter: str | bool | None = None
    public_url: str | None = None
    release_after: float | None = None

    def given(self) -> dict[str, Any]:
        """By the fields of a snapshot."""
        named = {name: getattr(self, name) for name in (*TERMS, "public_url", "release_after")}
        if self.id_parameter is not None:
            named["is_open"] = bool(self.id_parameter)
        if isinstance(self.id_parameter, str):
            named["id_parameter"] = self.id_parameter
        return {
            n: v.strip() if isinstance(v, str) else v for n, v in named.items() if v is not None
        }


@contextmanager
def open_site(hosting: Hosting) -> Iterator[Site]:
    if not (hosting.study / DATABASE).exists():
        # With nothing to host, say so before any file is made.
        check_export(hosting.out, hosting.study)
    with _alone(hosting.study), closing(Register(hosting.study)) as register:
        snapshot = replace(_choose_snapshot(hosting, register), **hosting.given())
        if snapshot.return_url and not is_web_address(snapshot.return_url):
            cause = f'the return address "{snapshot.return_url}" is no web address'
            raise input_error("--return-url or corpus.toml", cause, "Begin it with https://.")
        check_snapshot(hosting.study, snapshot)
        key = stored_key(hosting.study, snapshot.key)
        if snapshot != register.snapshot():
            register.serve(snapshot)
        links = register.link("researcher"), register.link("open")
        yield Site(hosting.study, register, snapshot, key, *links)


def _alone(study: Path) -> AbstractContextManager[object]:
    """Two servers could show different rounds. The system frees the lock if its holder dies."""
    try:
        return FileLock(study / ".serving.lock", timeout=0).acquire()
    except Timeout:
        cause = "another server is hosting this study"
        raise input_error(study, cause, "Stop that one first, with Ctrl+C.") from None


def _choose_snapshot(hosting: Hosting, register: Register) -> Snapshot:
    """A round that was hosted before has its own code and return address. All else goes along."""
    current = register.snapshot()
    if current and not hosting.switch_to:
        return current
    earlier = register.snapshot(hosting.switch_to) if hosting.switch_to else None
    kept: dict[str, Any] = {name: getattr(current, name) for name in _CARRIED} if current else {}
    kept |= {name: getattr(earlier, name) for name in _OF_A_ROUND} if earlier else {}
    known = current.configured if current else {}
    if hosting.switch_to and hosting.switch_to != (exported := read_contents(hosting.out).key):
        if earlier:
            return replace(earlier, **kept, configured=known)
        cause = f"key {hosting.switch_to} is not the one in {hosting.out}, and was never hosted"
        remedy = f"Give {exported}." if exported else "Export it first."
        raise input_error("--switch-to", cause, remedy)
    snapshot = take_snapshot(hosting.out, hosting.study)
    edited = vars(load_settings(hosting.corpus).study) if hosting.corpus else {}
    configured = {name: edited.get(name, "").strip() or snapshot.configured[name] for name in TERMS}
    kept |= {name: text for name, text in configured.items() if text and text != known.get(name)}
    return replace(snapshot, **kept, configured=configured)
