"""Tables as people save them, and as situref writes them. Every cell stays text until asked."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from types import MappingProxyType, SimpleNamespace
from typing import TYPE_CHECKING

from pipeline.errors import SiturefError, input_error
from pipeline.formats.cells import guard, parse_clock, parse_number, unguard
from pipeline.formats.text import read_text
from pipeline.formats.workbook import is_workbook, read_workbook

if TYPE_CHECKING:
    import pandas as pd

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
MAX_COLUMNS = 2000
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
_NO_NUMBER = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a"})
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_SPELLED = {"None": "", "nan": "", "<NA>": "", "True": "true", "False": "false"}
_FENCE = ["```"]  # Of a table copied from Markdown.
_LINE = re.compile(r".*\n|.+")
_Record = tuple[int, list[str]]


@dataclass
class _Sheet:
    """What the rows of one table share."""

    path: Path
    separator: str
    positions: Mapping[str, int]
    records: Callable[[], Iterable[_Record]]
    _marks: dict[str, set[str]] = field(default_factory=dict)

    def separates_thousands(self, mark: str, column: str) -> bool:
        """Whether `mark`, in a number such as 1,234, may be something other than a decimal mark."""
        if column not in self._marks:
            at = self.positions[column]
            marks = self._marks[column] = set()
            for text in (cells[at] for _, cells in self.records() if at < len(cells)):
                new = {each for each in ".," if each in text} - marks
                if new and not _MAYBE_THOUSANDS.fullmatch(text) and parse_number(text) is not None:
                    marks |= new
        if decimal_marks := self._marks[column]:
            return mark not in decimal_marks
        return mark == self.separator


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    _cells: Sequence[str]
    _sheet: _Sheet = field(repr=False, compare=False)

    def text(self, column: str) -> str:
        """The cell without surrounding space; empty if the table has no such column."""
        at = self._sheet.positions.get(column)
        return "" if at is None or at >= len(self._cells) else unguard(self._cells[at])

    def number(self, column: str) -> float:
        text = self.text(column)
        number = parse_number(text)
        if number is None:
            cause = f"{text[:40]!r} is not a number" if text else "the number is missing"
            raise self._error(column, cause, "Write a plain number, such as 12.5.")
        unsure = _MAYBE_THOUSANDS.fullmatch(text)
        if unsure and self._sheet.separates_thousands(unsure[1], column):
            cause = f"{text!r} may be {number:g} or {number * 1000:.0f}"
            raise self._error(column, cause, "Use decimal points, and no thousands separators.")
        return number

    def optional_number(self, column: str) -> float | None:
        return None if self.text(column).lower() in _NO_NUMBER else self.number(column)

    def optional_time(self, column: str) -> float | None:
        clock = parse_clock(self.text(column))
        return self.optional_number(column) if clock is None else clock

    def _error(self, column: str, cause: str, remedy: str) -> SiturefError:
        return input_error(self._sheet.path, cause, remedy, f"line {self.line}, column {column}")


@dataclass(frozen=True)
class Table:
    """`columns` are normalised by `column_name`; `headers` are the same columns as typed."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    headers: tuple[str, ...]


def column_name(header: str) -> str:
    return "_".join(header.lower().split())


def read_table(
    path: Path,
    required: Sequence[str] = (),
    aliases: Mapping[str, str] = MappingProxyType({}),
    *,
    case_twins: bool = False,
    read: Callable[[Path], str] = read_text,
) -> Table:
    """Read a table, finding its separator and its header.

    `aliases` maps another name to its column, and applies where that column itself is absent.
    `case_twins` allows further columns that differ only in case, such as `Type` beside `type`.
    """
    table, sheet = _open_sheet(read, path, required, aliases, case_twins)
    body = list(sheet.records())
    sheet.records = lambda: body
    return replace(table, rows=tuple(Row(line, cells, sheet) for line, cells in body))


def stream_table(
    path: Path,
    required: Sequence[str] = (),
    aliases: Mapping[str, str] = MappingProxyType({}),
    *,
    case_twins: bool = False,
) -> tuple[Table, Iterator[Row]]:
    """For a table too long to hold: its rows come apart from it, parsed as they are read."""
    table, sheet = _open_sheet(read_text, path, required, aliases, case_twins)
    return table, (Row(line, cells, sheet) for line, cells in sheet.records())


def _text_of(
    read: Callable[[Path], str], path: Path, required: Sequence[str], aliases: Mapping[str, str]
) -> str:
    """Of a workbook's sheets, the one that has the required columns."""
    if not is_workbook(path):
        return read(path)

    def fits(text: str) -> bool:
        top = islice(_records(text, "\t", path), _HEADER_WITHIN)
        return any(set(required).issubset(_columns(cells, aliases)) for _, cells in top)

    sheets = read_workbook(path)
    fitting = [name for name, text in sheets.items() if fits(text)]
    if len(fitting) > 1:
        cause = f"the sheets {fitting[0]!r} and {fitting[1]!r} could both be meant"
        raise input_error(path, cause, "Put all rows on one sheet, or hide the other.")
    return next(map(sheets.__getitem__, fitting or sheets), "")


def _open_sheet(
    read: Callable[[Path], str],
    path: Path,
    required: Sequence[str],
    aliases: Mapping[str, str],
    case_twins: bool,
) -> tuple[Table, _Sheet]:
    required = [column_name(name) for name in required]
    aliases = {column_name(alias): column_name(name) for alias, name in aliases.items()}
    text = _text_of(read, path, required, aliases)
    separator, header_line = _find_header(text, required, aliases, path)
    records = _records(text, separator, path)
    header = next(cells for line, cells in records if line == header_line)
    where = f"line {header_line}"
    if len(header) > MAX_COLUMNS:
        cause = f"the table has more than the limit of {MAX_COLUMNS} columns"
        raise input_error(path, cause, "Remove the columns that are not needed.", where)
    columns = _columns(header, aliases)
    if missing := [name for name in required if name not in columns]:
        cause = f"no column {', '.join(missing)}; the header has {', '.join(header)[:200]}"
        remedy = f"Give the table a header row that names its columns: {', '.join(required)}"
        raise input_error(path, cause, f"{remedy} and any others.", where)
    positions: dict[str, int] = {}
    for at, name in enumerate(columns):
        if name in positions:
            if not case_twins or name in required or header[at] in header[:at]:
                cause = f"two columns are called {name}"
                raise input_error(path, cause, "Rename or remove one of them.", where)
            name = f"{name} {at + 1}"
        positions[name] = at

    def below_header() -> Iterator[_Record]:
        for line, cells in _records(text, separator, path):
            # Tables that were joined end to end repeat their header.
            if line > header_line and (cells != header or len(header) == 1):
                yield line, cells

    def body() -> Iterator[_Record]:
        cells = [""]
        for line, cells in below_header():
            if len(cells) > len(header):
                cause = f"the row has {len(cells)} cells, but the header has {len(header)}"
                remedy = f"Put quotes around a cell that holds {separator!r}, or name every column."
                raise input_error(path, cause, remedy, f"line {line}")
            yield line, cells
        if _is_total(cells[0]):
            _refuse_totals(list(below_header()), path)

    table = Table(tuple(positions), (), tuple(map(unguard, header)))
    return table, _Sheet(path, separator, positions, body)


def read_rows(path: Path) -> list[_Record]:
    """The line and cells of each row of a table that may have no header."""
    text = _text_of(read_text, path, (), {})
    if "\t" in text:
        # Programs that write tabs quote nothing, so a label's lone quote must not swallow rows.
        lines = (line.rstrip().split("\t") for line in text.split("\n"))
        rows = ([_unquoted(cell.strip()) for cell in cells] for cells in lines)
        records = [(at, row) for at, row in enumerate(rows, 1) if any(row) and row != _FENCE]
    else:
        records = list(_records(text, _find_header(text, (), {}, path)[0], path))
    _refuse_totals(records, path)
    return records


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell[1:] and cell[0] == cell[-1] == '"' else cell


def _is_total(label: str) -> bool:
    return label.lower().rstrip(":") in ("total", "totals", "sum")


def _refuse_totals(body: Sequence[_Record], path: Path) -> None:
    """Goes by the sums as well as the label, since "total" may be a word or an ID."""
    if len(body) < 3 or not _is_total(body[-1][1][0]):
        return
    *above, (line, last) = body
    for at, cell in enumerate(last):
        column = (parse_number(cells[at]) or 0 for _, cells in above if at < len(cells))
        if (number := parse_number(cell)) and math.isclose(number, sum(column)):
            raise input_error(path, "this row adds up the others", "Remove it.", f"line {line}")


def _columns(header: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = [column_name(unguard(cell)) or f"column_{at + 1}" for at, cell in enumerate(header)]
    for alias, name in aliases.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def _records(text: str, separator: str, path: Path, strict: bool = True) -> Iterator[_Record]:
    """Each row that is not empty, with its first line, and without empty cells at its end."""
    lines = (found[0] for found in _LINE.finditer(text))  # StringIO takes four bytes a letter
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and cells != _FENCE:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            cause = f"a cell's quotes do not match, or it is too long ({error})"
            remedy = 'Put quotes around the whole cell, and double each " inside it.'
            raise input_error(path, cause, remedy, f"line {line}") from error


def _find_header(
    text: str, required: Sequence[str], aliases: Mapping[str, str], path: Path
) -> tuple[str, int]:
    """The separator and line of the first row that has most of the required names.

    With no name to go by, it is the first row that is as wide as most of the rows.
    """
    candidates = []
    for separator in _SEPARATORS:
        top = list(islice(_records(text[: 2**20], separator, path, strict=False), _HEADER_WITHIN))
        widths = Counter(len(cells) for _, cells in top if len(cells) > 1)
        usual = max(widths, key=lambda width: (widths[width], width), default=1)
        for line, cells in top:
            if line == 1 and cells[0].lower().startswith("sep="):
                continue
            found = len(set(required).intersection(_columns(cells, aliases)))
            rank = (found, len(cells) >= usual, widths.total(), -line, len(cells))
            candidates.append((rank, separator, line))
    if not candidates:
        names = f" that names {', '.join(required)}" if required else ""
        raise input_error(path, "the table is empty", f"Give it a header row{names}.")
    _, separator, line = max(candidates, key=lambda candidate: candidate[0])
    return separator, line


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.write_bytes((format_rows([columns]) + format_rows(rows)).encode("utf-8"))


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """pandas' own writer would leave formulas unguarded."""
    write_table(path, list(frame.columns), frame.itertuples(index=False, name=None))


def format_rows(rows: Iterable[Sequence[object]]) -> str:
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(_cell, row) for row in rows)
    # Told to end rows in LF, some Pythons would leave a cell with a CR unquoted.
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def _cell(value: object) -> str:
    text = str(value)
    # Going by the text also serves NumPy's and pandas' scalars, without importing them.
    return guard(text) if isinstance(value, str) else _SPELLED.get(text, guard(text))
