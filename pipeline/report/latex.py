"""A table as LaTeX for a two-column paper. Its type is never scaled down.

It takes one column if it fits, else the page's width; its cells wrap, and beyond that it is cut
into parts. Widths are estimates in ems of \\footnotesize, which is 9 pt in an 11 pt paper.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from string import Template

from pipeline.report.table import TEMPLATES, Estimate, ReportTable, cell_text

# The ACL's column and page, which are as narrow as any in use.
COLUMN, PAGE = 23.5, 49.2
MOST_LINES = 44
_PADDING = 0.9
# Letters in a line, tried in turn. From the second on, an interval goes below its figure.
_WRAPS = (70, 45, 32, 24, 16)
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#%&_{}"},
        # At the start of a row, these would be read as options of the line break before it.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        **{mark: f"${mark}$" for mark in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # Their usual commands need a font that many installations have only as a bitmap.
        "`": r"\`{}",
        "$": r"\texttt{\char36}",
        '"': r"\texttt{\char34}",
        # LaTeX's default fonts have none of these quotation marks.
        **{"„": ",{},", "‚": ",", "«": r"$\ll$", "»": r"$\gg$", "‹": "$<$", "›": "$>$"},
        "-": "-{}",
        "–": "--",
        "−": "$-$",
    }
)
# A column's cells, its head first, each as its lines.
_Column = list[list[str]]


def as_latex(table: ReportTable) -> str:
    if _width(_columns(table, _WRAPS[0])) > COLUMN:
        table = _condensed(table)
    layouts = [_columns(table, wrap) for wrap in _WRAPS]
    narrow = (columns for columns in layouts[:2] if _width(columns) <= COLUMN)
    wide = (columns for columns in layouts if _width(columns) <= PAGE)
    columns = next(chain(narrow, wide), layouts[-1])
    sides = ["l" if kind == "text" else "r" for kind in table.kinds]
    parts = [(across, down) for across in _across(columns) for down in _down(columns)]
    template, floats = Template((TEMPLATES / "table.tex").read_text("utf-8")), []
    for number, (across, down) in enumerate(parts):

        def row(at: int, across: Sequence[int] = across) -> str:
            anchor = "t" if at else "b"
            return " & ".join(_cell(columns[c][at], sides[c], anchor) for c in across) + r" \\"

        continued = f" Part {number + 1} of {len(parts)}." if len(parts) > 1 else ""
        floats.append(
            template.substitute(
                float="table" if _width([columns[c] for c in across]) <= COLUMN else "table*",
                name=f"{table.name}-{number + 1}" if number else table.name,
                caption=_escaped(_one_line(f"{table.title} {table.omission}{continued}")),
                alignment="".join(sides[c] for c in across),
                head=row(0),
                rows="\n".join(map(row, down)),
            )
        )
    return "% Needs the package booktabs; text in other scripts needs LuaLaTeX.\n" + "".join(floats)


def _condensed(table: ReportTable) -> ReportTable:
    """A count that is the same in every row moves into the caption."""
    same = {
        str(name): cell_text(column.iloc[0])
        for name, column in table.cells.items()
        if isinstance(column.iloc[0], int) and len(column) > 1 and len(set(column)) == 1
    }
    told = "".join(f" {name}: {count}." for name, count in same.items())
    return replace(table, caption=table.caption + told, cells=table.cells.drop(columns=list(same)))


def _columns(table: ReportTable, wrap: int) -> list[_Column]:
    columns = []
    for name, cells in zip(table.cells.columns, zip(*table.shown_rows, strict=True), strict=True):
        body = []
        for cell in cells:
            lines = textwrap.wrap(_one_line(cell_text(cell)), wrap, break_on_hyphens=False)
            lines += [cell.range] if isinstance(cell, Estimate) and cell.range else []
            is_whole = isinstance(cell, Estimate) and wrap == _WRAPS[0]
            body.append([" ".join(lines)] if is_whole else lines)
        # A head is no wider than its cells, unless one of its words is.
        longest = max((len(line) for lines in body for line in lines), default=0)
        room = max(longest, 9, *map(len, re.split("[ -]", name)))
        columns.append([textwrap.wrap(_one_line(name), min(room, wrap)), *body])
    return columns


def _across(columns: Sequence[_Column]) -> Iterator[list[int]]:
    """As many columns as fit, each time with the first."""
    part = [0]
    for at in range(1, len(columns)):
        if len(part) > 1 and _width([columns[c] for c in (*part, at)]) > PAGE:
            yield part
            part = [0]
        part.append(at)
    yield part


def _down(columns: Sequence[_Column]) -> Iterator[range]:
    heights = [max(1, *map(len, cells)) for cells in zip(*columns, strict=True)]
    first = 1
    for at in range(2, len(heights)):
        if heights[0] + sum(heights[first : at + 1]) > MOST_LINES:
            yield range(first, at)
            first = at
    yield range(first, len(heights))


def _width(columns: Sequence[_Column]) -> float:
    widest = (
        max((_ems(line) for lines in column for line in lines), default=0) for column in columns
    )
    return sum(widest) + _PADDING * (len(columns) - 1)


def _ems(text: str) -> float:
    """In Computer Modern, which is wider than Times."""
    widths = {" fijlt.,:;'[]()-": 0.35, "mw%+−=<>&#@": 0.86, "MW": 1.06}
    return sum(
        next((w for marks, w in widths.items() if mark in marks), 0.78 if mark.isupper() else 0.53)
        for mark in text
    )


def _cell(lines: Sequence[str], side: str, anchor: str) -> str:
    text = r"\\".join(map(_escaped, lines))
    stacked = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return stacked if len(lines) > 1 else text


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def _escaped(text: str) -> str:
    # Only a hyphen before another needs parting from it.
    return re.sub(r"-\{\}(?!-)", "-", text.translate(_ESCAPES))
