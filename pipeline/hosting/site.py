"""A study as it is being served: which snapshot it shows, and who may enter it."""

import hmac
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from werkzeug.exceptions import Gone, NotFound, TooManyRequests

from pipeline.errors import input_error
from pipeline.hosting.limits import RateLimiter
from pipeline.hosting.places import Place, Register
from pipeline.hosting.snapshot import Snapshot, check_export, check_snapshot, take_snapshot
from pipeline.loading.settings_file import load_settings
from pipeline.scoring.database import DATABASE
from pipeline.study.contents import read_contents

WRONG_LINK = (
    "This link is incomplete or no longer valid. Check that you have all of it, "
    "or ask the researcher for a new one."
)


@dataclass(frozen=True)
class Site:
    """`id_parameter` names the participant's ID in the open link, which is off without one."""

    study: Path
    register: Register
    snapshot: Snapshot
    researcher_token: str
    open_token: str
    id_parameter: str = ""
    public_url: str = ""
    limiter: RateLimiter = field(default_factory=RateLimiter)

    def judge_path(self, place: Place) -> str:
        return f"judge/{place.token}/"

    @property
    def researcher_path(self) -> str:
        return f"researcher/{self.researcher_token}"

    @property
    def open_path(self) -> str:
        return f"join/{self.open_token}?{self.id_parameter}="

    def admit(self, token: str, expected: str) -> None:
        if not hmac.compare_digest(token.encode(errors="replace"), expected.encode()):
            raise NotFound(WRONG_LINK)
        self._limit(token)

    def admit_judge(self, token: str) -> Place:
        place = self.register.by_token(token)
        if place is None:
            raise NotFound(WRONG_LINK)
        self._limit(token)
        if place.released_at:
            raise Gone("The researcher has released this place. Your answers so far are kept.")
        if place.key != self.snapshot.key:
            raise Gone("This round of the study has closed. Your answers so far are kept.")
        return place

    def _limit(self, token: str) -> None:
        if not self.limiter.allows(token):
            raise TooManyRequests("Too many requests at once. Please try again.", retry_after=1)


@dataclass(frozen=True)
class Hosting:
    """What the researcher asked for. A consent text or code that is None was not given."""

    corpus: Path
    out: Path
    study: Path
    switch_to: str = ""
    consent: str | None = None
    completion_code: str | None = None
    id_parameter: str = ""
    public_url: str = ""


@contextmanager
def open_site(hosting: Hosting) -> Iterator[Site]:
    if not (hosting.study / DATABASE).exists():
        # With nothing to host, say so before any file is made.
        check_export(hosting.out, hosting.study)
    with closing(Register(hosting.study)) as register:
        snapshot = _choose_snapshot(hosting, register)
        if hosting.consent is not None:
            snapshot = replace(snapshot, consent=hosting.consent.strip())
        if hosting.completion_code is not None:
            snapshot = replace(snapshot, completion_code=hosting.completion_code.strip())
        check_snapshot(hosting.study, snapshot)
        if snapshot != register.snapshot():
            register.serve(snapshot)
        tokens = register.link("researcher"), register.link("open")
        yield Site(
            hosting.study, register, snapshot, *tokens, hosting.id_parameter, hosting.public_url
        )


def _choose_snapshot(hosting: Hosting, register: Register) -> Snapshot:
    current = register.snapshot()
    if current and not hosting.switch_to:
        return current
    if hosting.switch_to and hosting.switch_to != (exported := read_contents(hosting.out).key):
        if earlier := register.snapshot(hosting.switch_to):
            return earlier
        cause = f"key {hosting.switch_to} is not the one in {hosting.out}, and was never hosted"
        remedy = f"Give {exported}." if exported else "Export it first."
        raise input_error("--switch-to", cause, remedy)
    settings = load_settings(hosting.corpus).study
    # A consent text once given is not lost by moving on to a new export.
    consent, code = (current.consent, current.completion_code) if current else ("", "")
    return replace(
        take_snapshot(hosting.out, hosting.study),
        consent=settings.consent.strip() or consent,
        completion_code=settings.completion_code.strip() or code,
    )
