"""Reads one returned file: Anvil's XML, the page's JSON, a table, or a ZIP archive of such.

The kind is told from the content, because judges and mail programs rename files.
"""

import re
import shutil
import statistics
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath

import msgspec

from pipeline.bundle.other_tools import clip_columns
from pipeline.collect.answers import BACKUP, Answer, Sheet, answer_files, candidates_among
from pipeline.design.keys import Key
from pipeline.design.question import form_of, question_names
from pipeline.errors import Problem, SiturefError, input_error, legible, warning
from pipeline.formats.anvil.reader import annotation_of
from pipeline.formats.safe_xml import parse_xml, read_xml
from pipeline.formats.tables import Row, read_table
from pipeline.formats.text import MAX_BYTES, read_stored_text
from pipeline.formats.workbook import ZIP_ERRORS, is_workbook

PAGE_FORMAT = 1
MAX_MEMBERS = 20_000
MAX_GROWTH = 200
TABLE = "a table"
# The fields of each kind of answer that a study takes. A file does not say which it holds.
Layouts = Sequence[tuple[str, ...]]
_CHOICE = ("choice",)
# Seconds. No table's usual trial takes this long.
_LONGEST_MEDIAN = 300

_ROOT_ELEMENT = re.compile(r"<([A-Za-z][\w-]*)")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_UNPACK = "Unpack it here with another program, and move the archive away."
_ASK_AGAIN = "Ask the judge for the file again, or move it away if it holds no answers."


class _Header(msgspec.Struct):
    format: int
    kind: str


class _Download(msgspec.Struct):
    key: str
    answers: list[msgspec.Raw]
    about: dict[str, str] = {}
    judge: str = ""


class _Entry(msgspec.Struct):
    """An answer of the page, which also has the trial's options."""

    trial: str
    choice: str | float | None
    seconds: float | None = None
    answered_at: str = ""


def layouts_of(keys: Sequence[Key]) -> Layouts:
    """The newest key's come first. Any answer may also be written as one `choice`."""
    own = (tuple(form_of(key.question).fields_of(key.trials[0].facts)) for key in reversed(keys))
    return list(dict.fromkeys([*own, _CHOICE]))


def returned_sheets(study: Path, keys: Sequence[Key]) -> list[Sheet]:
    layouts = layouts_of(keys)
    return [
        sheet
        for path in answer_files(study)
        for sheet in read_sheets(path, path.relative_to(study).as_posix(), layouts)
    ]


def read_sheets(
    path: Path, name: str, layouts: Layouts = (_CHOICE,), nesting: int = 0
) -> list[Sheet]:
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
        if is_workbook(path):
            return [_read_table(path, name, layouts)]
        opening = _opening(path)
        if opening.startswith(("PK\x03\x04", "PK\x05\x06")):
            return _read_archive(path, name, layouts, nesting)
        return [_read(path, name, layouts, opening)]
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


def _read_archive(path: Path, name: str, layouts: Layouts, nesting: int) -> list[Sheet]:
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_ERRORS as error:
        raise input_error(name, f"the archive is damaged ({error})", _ASK_AGAIN) from error
    with archive, tempfile.TemporaryDirectory() as folder:
        names = archive.namelist()
        if {"[Content_Types].xml", "mimetype"} & set(names):
            remedy = "Save a spreadsheet as .xlsx or CSV, and move this file away."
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
            except ZIP_ERRORS as error:
                cause = (
                    "it needs a password"
                    if member.flag_bits & 1
                    else f"it cannot be unpacked ({error})"
                )
                sheets.append(_unread(inside, input_error(inside, cause, _UNPACK)))
            else:
                sheets += read_sheets(copy, inside, layouts, nesting + 1)
        return sheets or [Sheet(name)]


def _read(path: Path, name: str, layouts: Layouts, opening: str) -> Sheet:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == BACKUP:
        cause = "it is Anvil's backup of an earlier save, and the file itself is missing"
        raise input_error(name, cause, f"Ask for that file, or take {BACKUP} off this one's name.")
    if opening.startswith("<") or suffix == ".anvil":
        root = _ROOT_ELEMENT.search(opening)
        is_spec = root and root[1] == "annotation-spec"
        return Sheet(name) if is_spec else _read_anvil(path, name, layouts)
    if opening.startswith("{") or suffix == ".json":
        return _read_download(path, name)
    return _read_table(path, name, layouts)


def _opening(path: Path) -> str:
    """The first ASCII characters, whichever of UTF-8 and UTF-16 they are in."""
    with path.open("rb") as file:
        return file.read(4096).replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _read_anvil(path: Path, name: str, layouts: Layouts) -> Sheet:
    try:
        root = read_xml(path, "annotation")
    except SiturefError:
        # A judge's editor may have changed the encoding and left the declaration.
        text = _DECLARATION.sub("", read_stored_text(path))
        root = parse_xml(text.encode(), path, "annotation")
    track = annotation_of(root, path).tracks.get("trials")
    if track is None:
        raise input_error(name, 'it has no track "trials", so it is no judge\'s file', _ASK_AGAIN)
    answers = (
        replace(
            _filled_in(element.attributes.get, layouts),
            # An option that was emptied is absent, and that too is an edit.
            options={option: element.attributes.get(option, "") for option in _options()},
            where=f"element {element.index}",
        )
        for element in track.elements
    )
    return _sheet(name, answers, "files edited in Anvil")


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
    answers = []
    for number, raw in enumerate(download.answers, start=1):
        try:
            entry = msgspec.json.decode(raw, type=_Entry)
            shown = {
                key: text for key, text in msgspec.json.decode(raw).items() if text is not None
            }
            options = {option: shown[option] for option in _options() if option in shown}
            options = msgspec.convert(options, dict[str, str])
        except (msgspec.DecodeError, RecursionError) as error:
            raise input_error(name, str(error), _ASK_AGAIN, f"answer {number}") from error
        answers.append(
            Answer(
                trial=entry.trial,
                choice="" if entry.choice is None else str(entry.choice).strip(),
                options=options,
                seconds=entry.seconds if (entry.seconds or 0) >= 0 else None,
                answered_at=entry.answered_at,
                where=f"answer {number}",
            )
        )
    about = {question: text for question, text in download.about.items() if text.strip()}
    sheet = _sheet(name, answers, "a web page opened from disk")
    return replace(sheet, key=download.key, judge=download.judge, about=about)


def _read_table(path: Path, name: str, layouts: Layouts) -> Sheet:
    errors = []
    for fields in layouts:
        try:
            table = read_table(path, required=("trial", *fields), read=read_stored_text)
        except SiturefError as error:
            errors.append(error)
            continue
        ours = {"seconds", *chain(*layouts, *map(clip_columns, question_names()))}
        rows, further = table.rows, [column for column in table.columns if column not in ours]
        times, problems = _times(rows, name)
        answers = (
            replace(
                _filled_in(row.text, layouts),
                options={option: row.text(option) for option in _options() if row.text(option)},
                seconds=times.get(row.line),
                where=f"line {row.line}",
                extra={column: row.text(column) for column in further if row.text(column)},
            )
            for row in rows
        )
        sheet = _sheet(name, answers, TABLE)
        return replace(sheet, problems=(*sheet.problems, *problems))
    with suppress(SiturefError):
        if read_table(path, read=read_stored_text).columns in map(clip_columns, question_names()):
            return Sheet(name)
    raise errors[0]


def _times(rows: Sequence[Row], name: str) -> tuple[dict[int, float], list[Problem]]:
    """By line. A time that cannot be right is lost, and its answer is not."""
    times, problems = {}, []
    for row in rows:
        with suppress(SiturefError):
            if (seconds := row.optional_time("seconds")) is None:
                continue
            if seconds > 0:
                times[row.line] = seconds
                continue
        cause = f'the time "{row.text("seconds")}" is not counted'
        remedy = "Give seconds above 0, such as 2.35, or leave the cell empty."
        problems.append(warning(name, cause, remedy, f"line {row.line}"))
    if times and (median := statistics.median(times.values())) > _LONGEST_MEDIAN:
        cause = f"its times are not counted: a median of {median:,.0f} looks like milliseconds"
        return {}, [*problems, warning(name, cause, "Divide the column seconds by 1,000.")]
    return times, problems


def _filled_in(cell: Callable[[str], str | None], layouts: Layouts) -> Answer:
    cells = {field: (cell(field) or "").strip() for fields in layouts for field in fields}
    given = {field: text for field, text in cells.items() if text}
    return Answer(cell("trial") or "", " ".join(given.values()), fields=given)


@cache
def _options() -> set[str]:
    return {option for name in question_names() for option in form_of(name).OPTIONS}


def _sheet(name: str, found: Iterable[Answer], route: str) -> Sheet:
    answers, problems = [], []
    for answer in (each for each in found if each.choice):
        if trial := answer.trial.strip():
            answers.append(replace(answer, trial=trial))
        else:
            cause = f'the choice "{answer.choice}" has no trial ID, so it is not counted'
            problems.append(warning(name, cause, "Ask the judge which trial it is.", answer.where))
    return Sheet(name, tuple(answers), problems=tuple(problems), route=route)
