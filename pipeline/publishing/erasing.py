"""Finds all that a study holds of one person, and removes it."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pipeline.build.files import synced_draft
from pipeline.build.journal import take_lease
from pipeline.build.manifest import MANIFEST
from pipeline.build.records import STATE
from pipeline.build.store import STRAYS
from pipeline.bundle.contents import SENT
from pipeline.collect.answers import ANSWERS, BACKUP, Answer, Sheet, candidate_files
from pipeline.collect.database import DATABASE, hosted_sheets
from pipeline.collect.erasures import Erasure, record_erasures
from pipeline.collect.hosting.places import Place, Register
from pipeline.collect.reading import TABLE, layouts_of, read_sheets
from pipeline.design.keys import Key, load_keys
from pipeline.errors import input_error
from pipeline.formats.tables import read_table
from pipeline.formats.text import read_stored_text
from pipeline.score.privacy import PRIVATE
from pipeline.score.verdicts import SETTLED

_RESULTS = ("judgments.json", "answers.csv", PRIVATE, "report.html", "tables", "plots", MANIFEST)
# What a run notes of those, which names the returned files.
_NOTES = (
    *("journal", "notices", "staging", "*.log", "work/ScoreAnswers"),
    *(f"records/{step}.json" for step in ("ScoreAnswers", "WriteReport", "WriteManifest")),
)


@dataclass(frozen=True)
class _Person:
    """`judges` are the keys and judges whose returned files are theirs, which an invited one has.

    `saved` tells their answers on the server from `others` of the same trials.
    """

    places: Sequence[Place]
    judges: set[tuple[str, str]]
    trials: set[str]
    saved: set[tuple[str, str]]
    others: set[tuple[str, str]]
    replies: Sequence[Mapping[str, str]]
    counted: set[str]

    def gave(self, answer: Answer, is_ruling: bool) -> bool:
        trial, when = answer.trial.casefold(), (answer.trial, answer.answered_at)
        is_own = trial in self.trials or (is_ruling and trial in self.counted)
        return when in self.saved or (is_own and when not in self.others)

    def sent(self, sheet: Sheet) -> bool:
        """For a download without answers, which may still hold replies."""
        held = {(place.key, place.judge) for place in self.places}
        is_alike = (sheet.key, sheet.judge) in held and sheet.about in self.replies
        return (sheet.key, sheet.judge) in self.judges or (bool(sheet.about) and is_alike)


@dataclass
class Traces:
    """`rows` has the trials to take out of each table that others share. `answers` go by key."""

    study: Path
    out: Path
    places: Sequence[Place]
    answers: Counter[str] = field(default_factory=Counter)
    files: list[Path] = field(default_factory=list)
    rows: dict[Path, set[str]] = field(default_factory=dict)
    unread: list[Path] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield from (f"{count} answers to key {key}" for key, count in self.answers.items())
        for place in self.places:
            yield (
                f"their place as {place.judge} in {self.study / DATABASE}, with its link, ID, "
                "consent and replies. They also leave the list of whom to pay, so pay them first"
            )
        yield from (f"the {'folder' if path.is_dir() else 'file'} {path}" for path in self.files)
        yield from (f"their rows in {path}" for path in self.rows)
        yield f"the judges' results and the report in {self.out}, which the next run makes again"

    def beyond_reach(self) -> Iterator[str]:
        yield "backups, earlier archives, other folders of results, and lists that you downloaded"
        yield "your mail, the crowd platform, and their own browser"
        yield "what the disk or a synchronised folder keeps of deleted files"
        yield from (f"{path}, which cannot be read; look at it yourself" for path in self.unread)


def find_traces(who: str, study: Path, out: Path) -> Traces:
    """Raises unless `who` is exactly one person. Nothing is changed."""
    keys, hosted, begun = load_keys(study), hosted_sheets(study), _begun_places(study)
    folders = [study / ANSWERS, study / STRAYS, *(out / name for name in SENT)]
    layouts = layouts_of(keys)
    files = {p: read_sheets(p, str(p), layouts) for f in folders for p in candidate_files(f)}
    person = _person(who, keys, begun, hosted, [sheet for each in files.values() for sheet in each])
    traces = Traces(study, out, person.places)
    own = {trial for trial, _ in person.saved}
    for path, sheets in files.items():
        is_ruling = path.as_posix().lower().endswith(SETTLED)
        answers = [answer for sheet in sheets for answer in sheet.answers]
        theirs = {answer.trial.casefold() for answer in answers if person.gave(answer, is_ruling)}
        own |= theirs
        if theirs and not all(person.gave(answer, is_ruling) for answer in answers):
            if [(sheet.file, sheet.route) for sheet in sheets] != [(str(path), TABLE)]:
                remedy = "Unpack or split it, remove the original, and try again."
                raise input_error(path, f"it holds the answers of {who} and of others", remedy)
            traces.rows[path] = theirs | person.trials
        elif theirs or (not answers and any(map(person.sent, sheets))):
            traces.files.append(path)
        elif not answers and any(sheet.problems for sheet in sheets):
            traces.unread.append(path)
    answered = [path for path, sheets in files.items() if any(s.answers or s.about for s in sheets)]
    traces.files = _with_their_folders(traces.files, {*answered, *traces.unread}, study / ANSWERS)
    for key in keys:
        if (count := sum(t.trial in own for t in key.trials)) or key.id in {
            p.key for p in person.places
        }:
            traces.answers[key.id] = count
    if not (traces.answers or traces.files):
        raise input_error(who, "the study holds nothing of theirs", "Check the name, and --study.")
    return traces


def _begun_places(study: Path) -> list[Place]:
    if not (study / DATABASE).exists():
        return []
    with closing(Register(study)) as register:
        return [row.place for row in register.progress("started_at IS NOT NULL")]


def _person(
    who: str,
    keys: Sequence[Key],
    begun: Sequence[Place],
    hosted: Sequence[Sheet],
    returned: Sequence[Sheet],
) -> _Person:
    places = [place for place in begun if who in (place.participant, _name_of(place))]
    named = {(k.id, j) for k in keys for j in k.judges if who in (j, f"{k.id}:{j}") and not places}
    owners = {t.trial: (key.id, t.judge) for key in keys for t in key.trials}
    on_server = {saved for sheet in hosted for saved in sheet.history}
    senders = {(sheet.key, sheet.judge) for sheet in returned if not sheet.answers} | {
        owners.get(answer.trial.casefold())
        for sheet in returned
        for answer in sheet.answers
        if (answer.trial, answer.answered_at) not in on_server
    }
    places = places or [place for place in begun if (place.key, place.judge) in named]
    judges = named & {*senders, *((p.key, p.judge) for p in places if not p.participant)}
    if named:
        # Files and a private link are taken to be one person's, and each participant is another.
        people = {_name_of(place) for place in places}
        people |= {
            ":".join(judge)
            for judge in judges
            if not any((p.key, p.judge) == judge and not p.participant for p in places)
        }
        if who in people:
            places = []
        elif len(people) > 1:
            cause = f"this may be any of {len(people)} people: {', '.join(sorted(people))}"
            raise input_error(who, cause, "Name one of those.")
    own = [sheet for sheet in hosted if sheet.place in {place.id for place in places}]
    saved = {each for sheet in own for each in sheet.history}
    return _Person(
        places=places,
        judges=judges,
        trials={trial for trial, owner in owners.items() if owner in judges},
        saved=saved,
        others=on_server - saved,
        replies=[sheet.about for sheet in own],
        counted={a.trial for sheet in own if not sheet.is_set_aside for a in sheet.answers},
    )


def _name_of(place: Place) -> str:
    return place.participant or f"{place.key}:{place.judge}:{place.id}"


def _with_their_folders(files: Sequence[Path], returned: set[Path], top: Path) -> list[Path]:
    """A folder that holds nobody else's answers may well be named after them."""
    others, found = returned - set(files), list[Path]()
    for path in files:
        folders = [folder for folder in path.parents if top in folder.parents]
        own = [folder for folder in folders if not any(folder in each.parents for each in others)]
        twin = path.with_name(path.name + BACKUP)
        found += own[-1:] or [path, *([twin] if twin.exists() else [])]
    return list(dict.fromkeys(found))


def erase(traces: Traces) -> None:
    """The database comes last, so that a run that was cut off can find the person again."""
    state = traces.out / STATE
    lease = take_lease(state, "erase", lambda: print("Waiting for a run to finish."), lambda: None)
    try:
        notes = [path for pattern in _NOTES for path in state.glob(pattern)]
        for path in (*(traces.out / name for name in _RESULTS), *notes, *traces.files):
            _remove(path)
        for path, trials in traces.rows.items():
            _drop_rows(path, trials)
        if traces.places:
            with closing(Register(traces.study)) as register:
                register.erase(traces.places)
        today = datetime.now(UTC).date().isoformat()
        record_erasures(traces.study, [Erasure(today, *each) for each in traces.answers.items()])
    finally:
        lease.lock.release()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _drop_rows(path: Path, trials: set[str]) -> None:
    """All other lines stay as they are."""
    lines = read_stored_text(path).split("\n")
    rows = read_table(path, ["trial"], read=read_stored_text).rows
    ends = [*(row.line for row in rows[1:]), len(lines) + bool(lines[-1])]
    for row, end in reversed([*zip(rows, ends, strict=True)]):
        if row.text("trial").casefold() in trials:
            del lines[row.line - 1 : end - 1]
    with synced_draft(path.resolve().parent, "\n".join(lines).encode()) as draft:
        draft.replace(path.resolve())
