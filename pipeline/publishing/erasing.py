"""Finds all that a study holds of one person, and removes it."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pipeline.build.files import files_below, synced_draft
from pipeline.build.journal import take_lease
from pipeline.build.manifest import MANIFEST
from pipeline.build.records import STATE
from pipeline.build.store import STRAYS
from pipeline.bundle.contents import SENT
from pipeline.collect.answers import ANSWERS, BACKUP, candidate_files
from pipeline.collect.database import DATABASE
from pipeline.collect.erasures import Erasure, record_erasures
from pipeline.collect.hosting.places import Place, Register
from pipeline.collect.reading import TABLE, layouts_of, read_sheets
from pipeline.design.keys import load_keys
from pipeline.errors import input_error
from pipeline.formats.tables import Row, read_table
from pipeline.formats.text import read_stored_text
from pipeline.formats.workbook import is_workbook
from pipeline.publishing.people import People
from pipeline.score.privacy import PRIVATE
from pipeline.score.verdicts import RULINGS

# All in `out` that is made from answers, or names the returned files.
_RESULTS = (
    *("judgments.json", "answers.csv", PRIVATE, "report.html", MANIFEST, "plots/judges-k*"),
    *(f"tables/{name}" for name in ("judges-k*", "answer-problems.*", "datasheet.*")),
    *(
        f"{STATE}/{name}"
        for name in ("journal", "notices", "staging", "*.log", "work/ScoreAnswers")
    ),
    *(f"{STATE}/records/{step}.json" for step in ("ScoreAnswers", "WriteReport", "WriteManifest")),
)
# What comes along when a judge returns their whole bundle.
_OF_A_BUNDLE = re.compile(
    r"(.*/)?((media|anvil)/.*|index\.html|instructions\.txt|judging\.xml|silent\.mp4|\.DS_Store)"
)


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
        top = self.study / ANSWERS
        shared = {path.parent for path in self.files if top in path.parent.parents}
        yield from (f"whatever else of theirs is in the folder {path}" for path in sorted(shared))
        yield from (f"{path}, which cannot be read; look at it yourself" for path in self.unread)


def find_traces(who: str, study: Path, out: Path) -> Traces:
    """Raises unless `who` is exactly one person. Nothing is changed."""
    keys, folders = load_keys(study), [study / ANSWERS, study / STRAYS, *(out / n for n in SENT)]
    layouts = layouts_of(keys)
    files = {p: read_sheets(p, str(p), layouts) for f in folders for p in candidate_files(f)}
    # Rulings and copies of results repeat answers, and nobody sent them.
    copies = {
        p for p in files if p.as_posix().lower().endswith(RULINGS) or study / STRAYS in p.parents
    }
    people = People(study, keys, {path: files[path] for path in files if path not in copies})
    person = people.named(who)
    traces = Traces(study, out, person.places)
    given = {
        path: {
            a.trial.casefold() for s in sheets for a in s.answers if people.gave(person, a, path)
        }
        for path, sheets in files.items()
    }
    own = people.answered(person).union(*given.values())
    repeated = people.answered(person, is_counted=True).union(*given.values())
    blank = {trial for trial, owner in people.owners.items() if owner == person.judge}
    for path, sheets in files.items():
        answered = [answer.trial.casefold() for sheet in sheets for answer in sheet.answers]
        theirs = given[path] | (repeated.intersection(answered) if path in copies else set())
        is_unread = any(sheet.problems and not sheet.route for sheet in sheets)
        is_table = [(sheet.file, sheet.route) for sheet in sheets] == [(str(path), TABLE)]
        if not (theirs or (not answered and any(people.sent(person, s, path) for s in sheets))):
            traces.unread += [path] * is_unread
            continue
        listed = (row.text("trial").casefold() for row in _rows(path)) if is_table else answered
        others = (people.owners.keys() & listed) - theirs - blank
        if path == person.file or not (others or is_unread):
            traces.files.append(path)
        elif is_table and not is_workbook(path):
            traces.rows[path] = theirs | blank
        else:
            remedy = (
                "Unpack or split it, or save it as CSV. Then remove the original, and try again."
            )
            raise input_error(path, f"it holds the answers of {who}, and more besides", remedy)
    blanks = [
        p
        for p, sheets in files.items()
        if p.suffix == ".anvil" and not any(s.answers or s.problems for s in sheets)
    ]
    traces.files = _with_their_folders(traces.files, blanks, study / ANSWERS)
    for key in keys:
        count = sum(trial.trial in own for trial in key.trials)
        if count or key.id in {place.key for place in person.places}:
            traces.answers[key.id] = count
    if not (traces.answers or traces.files):
        unread = f" These cannot be read: {', '.join(map(str, traces.unread))}." * bool(
            traces.unread
        )
        remedy = f"Check the name and --study, or give the path of their file.{unread}"
        raise input_error(who, "nothing of theirs was found", remedy)
    return traces


def _with_their_folders(files: Sequence[Path], blanks: Sequence[Path], top: Path) -> list[Path]:
    """A folder with nothing else in it may well be named after them. A link's file goes too."""
    twins = [twin for path in files if (twin := path.with_name(path.name + BACKUP)).exists()]
    known = {*files, *twins, *blanks}

    def is_theirs(folder: Path) -> bool:
        names = files_below(folder)
        is_bundle = all(folder / name in known or _OF_A_BUNDLE.fullmatch(name) for name in names)
        return is_bundle and not any(path.is_symlink() for path in (folder, *folder.rglob("*")))

    found: list[Path] = []
    for path in (*files, *twins):
        folders = [folder for folder in path.parents if top in folder.parents and is_theirs(folder)]
        found += folders[-1:] or [path, *([path.resolve()] if path.is_symlink() else [])]
    return list(dict.fromkeys(found))


def _rows(path: Path) -> Sequence[Row]:
    return read_table(path, ["trial"], read=read_stored_text).rows


def erase(traces: Traces) -> None:
    """The database comes last, so that a run that was cut off can find the person again."""
    state = traces.out / STATE
    lease = take_lease(state, "erase", lambda: print("Waiting for a run to finish."), lambda: None)
    try:
        results = [path for pattern in _RESULTS for path in traces.out.glob(pattern)]
        for path in (*results, *traces.files):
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
    rows = _rows(path)
    ends = [*(row.line for row in rows[1:]), len(lines) + bool(lines[-1])]
    for row, end in reversed([*zip(rows, ends, strict=True)]):
        if row.text("trial").casefold() in trials:
            del lines[row.line - 1 : end - 1]
    with synced_draft(path.resolve().parent, "\n".join(lines).encode()) as draft:
        draft.replace(path.resolve())
