"""An Excel workbook's sheets as tab-separated text, so that they are read like any other table."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import input_error
from pipeline.formats.text import MAX_BYTES, read_bytes

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CELLS = 5_000_000
_PLACE = re.compile(rb"""[\s:](?:r|ref)\s*=\s*["'](?:\w+:)?\$?([A-Za-z]*)\$?(\d{1,12})["']""")
_CELL = re.compile(rb"<(?:\w+:)?(?:c|row|mergeCell)\s[^<>]*(?<!/)>|<(?:\w+:)?mergeCell\s[^<>]*>")
# A program that writes formulas leaves their values for Excel to work out.
_UNWORKED = re.compile(
    rb"""<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*>[^<>]*</f>(<v ?/>|<v></v>)?</c>"""
)
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def is_workbook(path: Path) -> bool:
    """By its content, since people and mail programs rename files."""
    with suppress(*ZIP_ERRORS):
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                return "xl/workbook.xml" in archive.namelist()
    return False


def read_workbook(path: Path) -> dict[str, str]:
    """The visible sheets that hold anything, by name. Each row is the line of its number."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(read_bytes(path))
    try:
        _check_parts(zipfile.ZipFile(content), path)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in shown}
        texts = {name: "\n".join(_lines(sheet)) for name, sheet in sheets.items()}
    except (CalamineError, *ZIP_ERRORS) as error:
        cause = f"the workbook is damaged ({str(error)[:100]})"
        raise input_error(path, cause, "Open it in Excel, and save it anew.") from error
    return {name: text for name, text in texts.items() if text.strip()}


def _check_parts(archive: zipfile.ZipFile, path: Path) -> None:
    """The library makes room for every cell up to the last, however few are filled."""
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        cause = f"unpacked, the workbook is over the limit of {MAX_BYTES >> 20} MB"
        raise input_error(path, cause, "Split it, or save the sheet as CSV.")
    cells = 0
    for member in archive.infolist():
        content, rows, columns = archive.read(member), 0, set()
        for tag in _CELL.finditer(content):
            if place := _PLACE.search(tag[0]):
                rows = max(rows, int(place[2]))
                columns.add(place[1].upper())
        numbers = (reduce(lambda n, letter: n * 26 + letter - 64, name[:9], 0) for name in columns)
        if (cells := cells + rows * max([1, *numbers])) > MAX_CELLS:
            cause = f"its sheets reach over more than the limit of {MAX_CELLS:,} cells"
            raise input_error(path, cause, "Remove the cells that lie far from the table.")
        if formula := _UNWORKED.search(content):
            cause, where = "this formula has no value yet", f"cell {formula[1].decode()}"
            raise input_error(path, cause, "Open the workbook in Excel, and save it.", where)


def _lines(sheet: "CalamineSheet") -> Iterator[str]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_text(value) for value in row] for row in values]
    # A cell that is merged downward holds for each row beside it.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in filter(any, rows[top + 1 : bottom + 1]):
            row[column : column + 1] = rows[top][column : column + 1]
    for row in rows:
        yield "\t".join(f'"{c.replace(chr(34), chr(34) * 2)}"' if '"' in c else c for c in row)


def _text(value: object) -> str:
    """As Excel would save it in a CSV file, but with all its digits."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return " ".join(str(getattr(value, "value", value)).split())  # An error has a `value`.
