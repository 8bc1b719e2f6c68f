"""Reads one returned file: Anvil's XML, the page's JSON, a table, or a ZIP archive of such.

The kind is told from the content, because judges and mail programs rename files.
"""

import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec

from pipeline.errors import SiturefError, input_error, legible, warning
from pipeline.formats.anvil.reader import annotation_of
from pipeline.formats.safe_xml import parse_xml, read_xml
from pipeline.formats.tables import Row, read_table
from pipeline.formats.text import MAX_BYTES, read_stored_text
from pipeline.scoring.answers import BACKUP, Answer, Choice, Sheet, candidates_among
from pipeline.study.files import CLIP_COLUMNS

PAGE_FORMAT = 1
MAX_MEMBERS = 20_000
MAX_GROWTH = 200

_CHOICES = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00"), Choice.OPTION_1),
    **dict.fromkeys(("2", "2.0", "2,0", "2.00", "2,00"), Choice.OPTION_2),
    "equal": Choice.EQUAL,
}
# Anvil shows an unset value as "none".
_UNANSWERED = ("", "none")
_ROOT_ELEMENT = re.compile(r"<([A-Za-z][\w-]*)")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_UNPACK = "Unpack it here with another program, and move the archive away."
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


def read_sheets(path: Path, name: str, nesting: int = 0) -> list[Sheet]:
    """A sheet for the file, or one for each file in it if it is an archive.

    Never raises on a bad file: a sheet's problems then say why, calling the file `name`.
    """
    name = legible(name)
    try:
        if path.is_dir():
            raise input_error(name, "this folder cannot be listed", "Check its permissions.")
        if not path.is_file():
            remedy = "Mend the link, or connect the drive that it leads to."
            raise input_error(name, "it is a broken link, or no ordinary file", remedy)
        opening = _opening(path)
        if opening.startswith(("PK\x03\x04", "PK\x05\x06")):
            return _read_archive(path, name, nesting)
        return [_read(path, name, opening)]
    except SiturefError as error:
        return [_unread(name, error)]
    except OSError as error:
        cause = error.strerror or "no access"
        return [_unread(name, input_error(name, cause, "Check its permissions."))]


def _unread(name: str, error: SiturefError) -> Sheet:
    problems = (
        warning(name, f"NOTHING in it is counted: {each.cause}", each.remedy, each.where)
        for each in error.problems
    )
    return Sheet(name, problems=tuple(problems))


def _read_archive(path: Path, name: str, nesting: int) -> list[Sheet]:
    try:
        archive = zipfile.ZipFile(path)
    except _ZIP_ERRORS as error:
        raise input_error(name, f"the archive is damaged ({error})", _ASK_AGAIN) from error
    with archive, tempfile.TemporaryDirectory() as folder:
        names = archive.namelist()
        if {"[Content_Types].xml", "mimetype"} & set(names):
            remedy = "Save a spreadsheet as CSV, and move this file away."
            raise input_error(name, "it is an office document", remedy)
        wanted = set(candidates_among(names))
        members = [m for m in archive.infolist() if m.filename in wanted and not m.is_dir()]
        # Archives within it hold recordings, which are large, and hardly shrink.
        most = 2 * path.stat().st_size + min(MAX_BYTES, MAX_GROWTH * path.stat().st_size)
        size = sum(member.file_size for member in members)
        if len(members) > MAX_MEMBERS or size > most or nesting > 1:
            raise input_error(name, "the archive holds too much, or is nested too deeply", _UNPACK)
        sheets = []
        for member in members:
            # The names in an archive never become paths.
            copy, inside = Path(folder, "member"), f"{name}/{member.filename}"
            try:
                with archive.open(member) as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
            except _ZIP_ERRORS as error:
                cause = (
                    "it needs a password"
                    if member.flag_bits & 1
                    else f"it cannot be unpacked ({error})"
                )
                sheets.append(_unread(inside, input_error(inside, cause, _UNPACK)))
            else:
                sheets += read_sheets(copy, inside, nesting + 1)
        return sheets or [Sheet(name)]


def _read(path: Path, name: str, opening: str) -> Sheet:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == BACKUP:
        cause = "it is Anvil's backup of an earlier save, and the file itself is missing"
        raise input_error(name, cause, f"Ask for that file, or take {BACKUP} off this one's name.")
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
    try:
        root = read_xml(path, "annotation")
    except SiturefError:
        # A judge's editor may have changed the encoding and left the declaration.
        text = _DECLARATION.sub("", read_stored_text(path))
        root = parse_xml(text.encode(), path, "annotation")
    track = annotation_of(root, path).tracks.get("trials")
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
    return _sheet(name, entries, "files edited in Anvil")


def _read_download(path: Path, name: str) -> Sheet:
    text = read_stored_text(path)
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
    return replace(
        _sheet(name, entries, "a web page opened from disk"), key=download.key, about=about
    )


def _read_table(path: Path, name: str) -> Sheet:
    try:
        table = read_table(path, required=("trial", "choice"), read=read_stored_text)
    except SiturefError:
        with suppress(SiturefError):
            if read_table(path, read=read_stored_text).columns == CLIP_COLUMNS:
                return Sheet(name)
        raise
    return _sheet(name, ((f"line {row.line}", _table_entry(row)) for row in table.rows), "a table")


def _table_entry(row: Row) -> _Entry:
    option_1, option_2 = (row.text(column) or None for column in ("option_1", "option_2"))
    return _Entry(row.text("trial"), row.text("choice"), option_1, option_2)


def _sheet(name: str, entries: Iterable[tuple[str, _Entry]], route: str) -> Sheet:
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
    return Sheet(name, tuple(answers), problems=tuple(problems), route=route)
