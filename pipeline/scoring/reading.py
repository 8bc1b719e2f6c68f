"""Reads one returned file: Anvil's XML, the page's JSON or a table.

The kind is told from the content, because judges and mail programs rename files.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from pipeline.errors import SiturefError, input_error, warning
from pipeline.formats.anvil import read_anvil
from pipeline.formats.tables import Row, read_table
from pipeline.formats.text import read_text
from pipeline.scoring.answers import Answer, Choice, Sheet

PAGE_FORMAT = 1
BACKUP = ".backup"

_CHOICES = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00"), Choice.OPTION_1),
    **dict.fromkeys(("2", "2.0", "2,0", "2.00", "2,00"), Choice.OPTION_2),
    "equal": Choice.EQUAL,
}
# Anvil shows an unset value as "none".
_UNANSWERED = ("", "none")
_ROOT_ELEMENT = re.compile(r"<([A-Za-z][\w-]*)")
_ASK_AGAIN = "Ask the judge for the file again, or move it away if it holds no answers."


class _Header(msgspec.Struct):
    format: int
    kind: str


class _Download(msgspec.Struct):
    key: str
    answers: list[msgspec.Raw]
    about: dict[str, str] = {}


class _Entry(msgspec.Struct):
    """An answer as it is written, not yet checked."""

    trial: str
    choice: str | float | None
    option_1: str | None = None
    option_2: str | None = None
    seconds: float | None = None
    answered_at: str = ""


def read_sheet(path: Path, name: str) -> Sheet:
    """Never raises on a bad file: the sheet's problems then say why, calling the file `name`."""
    try:
        return _read(path, name)
    except SiturefError as error:
        causes = error.problems
    except OSError as error:
        causes = input_error(name, error.strerror or "no access", "Check its permissions.").problems
    problems = (
        warning(name, f"NOTHING in it is counted: {each.cause}", each.remedy, each.where)
        for each in causes
    )
    return Sheet(name, problems=tuple(problems))


def _read(path: Path, name: str) -> Sheet:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise input_error(name, "it is a broken link, or no ordinary file", _ASK_AGAIN)
    if suffix == BACKUP:
        if path.with_suffix("").exists():
            return Sheet(name)
        cause = "it is Anvil's backup of an earlier save, and the file itself is missing"
        raise input_error(name, cause, f"Ask for that file, or take {BACKUP} off this one's name.")
    opening = _opening(path)
    if opening.startswith("PK\x03\x04"):
        remedy = "Unpack an archive here, or save a spreadsheet as CSV; then move this file away."
        raise input_error(name, "it is an archive or an office document", remedy)
    if opening.startswith("<") or suffix == ".anvil":
        root = _ROOT_ELEMENT.search(opening)
        return Sheet(name) if root and root[1] == "annotation-spec" else _read_anvil(path, name)
    if opening.startswith("{") or suffix == ".json":
        return _read_download(path, name)
    return _read_table(path, name)


def _opening(path: Path) -> str:
    """The first ASCII characters, whichever of UTF-8 and UTF-16 they are in."""
    with path.open("rb") as file:
        return file.read(4096).replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _read_anvil(path: Path, name: str) -> Sheet:
    track = read_anvil(path).tracks.get("trials")
    if track is None:
        raise input_error(name, 'it has no track "trials", so it is no judge\'s file', _ASK_AGAIN)
    entries = []
    for element in track.elements:
        # An option that was emptied is absent, and that too is an edit.
        trial, choice, option_1, option_2 = (
            element.attributes.get(attribute, "")
            for attribute in ("trial", "choice", "option_1", "option_2")
        )
        entries.append((f"element {element.index}", _Entry(trial, choice, option_1, option_2)))
    return _sheet(name, entries)


def _read_download(path: Path, name: str) -> Sheet:
    text = read_text(path)
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.kind != "situref-answers":
            raise input_error(name, "it is not a download of the judges' page", _ASK_AGAIN)
        if header.format > PAGE_FORMAT:
            cause = f"it has format {header.format}, and this situref reads up to {PAGE_FORMAT}"
            raise input_error(name, cause, "Upgrade situref.")
        download = msgspec.json.decode(text, type=_Download)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = f"it is not a whole download of the judges' page ({error})"
        raise input_error(name, cause, _ASK_AGAIN) from error
    entries = []
    for number, raw in enumerate(download.answers, start=1):
        try:
            entries.append((f"answer {number}", msgspec.json.decode(raw, type=_Entry)))
        except msgspec.DecodeError as error:
            raise input_error(name, str(error), _ASK_AGAIN, f"answer {number}") from error
    about = {question: text for question, text in download.about.items() if text.strip()}
    return replace(_sheet(name, entries), key=download.key, about=about)


def _read_table(path: Path, name: str) -> Sheet:
    table = read_table(path, required=("trial", "choice"))
    return _sheet(name, ((f"line {row.line}", _table_entry(row)) for row in table.rows))


def _table_entry(row: Row) -> _Entry:
    option_1, option_2 = (row.text(column) or None for column in ("option_1", "option_2"))
    return _Entry(row.text("trial"), row.text("choice"), option_1, option_2)


def _sheet(name: str, entries: Iterable[tuple[str, _Entry]]) -> Sheet:
    answers, problems = [], []
    for where, entry in entries:
        trial = entry.trial.strip()
        written = "" if entry.choice is None else str(entry.choice).strip()
        if written.lower() in _UNANSWERED:
            continue
        choice = _CHOICES.get(written.lower())
        if not trial:
            cause = f'the choice "{written}" has no trial ID, so it is not counted'
            problems.append(warning(name, cause, "Ask the judge which trial it is.", where))
        elif choice is None:
            cause = f'trial {trial} has the choice "{written}", which is not counted'
            problems.append(warning(name, cause, "A choice is 1, 2 or equal.", where))
        else:
            timed = entry.seconds is not None and entry.seconds >= 0
            seconds = entry.seconds if timed else None
            options = entry.option_1, entry.option_2
            answers.append(Answer(trial, choice, *options, seconds, entry.answered_at, where))
    return Sheet(name, tuple(answers), problems=tuple(problems))
