"""A table as LaTeX for a paper of one or two columns. LaTeX measures it, and never scales it."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from string import Template

from pipeline.report.table import OPEN, TEMPLATES, Cell, Estimate, ReportTable, cell_text

# A float cannot run over the end of a page, so more rows than these make a longtable.
MOST_FLOATING_ROWS = 56
_MOST_FLOATING_LETTERS = 1500
_LETTERS_IN_A_HEAD = 10
_SHORTEST_LINE, _LONGEST_LINE = 16, 70
_RAGGED = r">{\raggedright\arraybackslash}"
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
        "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
    }
)


def as_latex(table: ReportTable) -> str:
    table = _narrowed(table)
    is_text = [kind == "text" for kind in table.kinds]
    # A row of prose may have any height.
    letters = sum(len(_text(cell)) for row in table.shown_rows for cell in row)
    is_long = len(table.cells) > MOST_FLOATING_ROWS or (
        all(is_text) and letters > _MOST_FLOATING_LETTERS
    )
    wrapped = (
        _RAGGED + (rf"p{{\dimexpr{share:.3f}\textwidth-2\tabcolsep}}" if is_long else "X")
        for share in _shares(table)
    )
    heads = (
        _escaped(name) if text else _stacked(name, table.cells[name])
        for name, text in zip(table.cells.columns, is_text, strict=True)
    )
    template = TEMPLATES / ("longtable.tex" if is_long else "table.tex")
    return Template(template.read_text("utf-8")).substitute(
        name=table.name,
        caption=_escaped(f"{table.title} {table.omission}"),
        natural="".join("l" if text else "r" for text in is_text),
        wrapping="".join(own if text else "r" for own, text in zip(wrapped, is_text, strict=True)),
        head=_row(heads),
        rows="\n".join(_row(_escaped(_text(cell)) for cell in row) for row in table.shown_rows),
    )


def _shares(table: ReportTable) -> list[float]:
    """Of the page's width. Columns of text divide their part by the length of their cells."""
    lengths = [
        min(_LONGEST_LINE, max(_SHORTEST_LINE, *(len(_text(cell)) for cell in column)))
        for _, column in table.cells.items()
    ]
    is_text = [kind == "text" for kind in table.kinds]
    letters = sum(compress(lengths, is_text)) or 1
    return [sum(is_text) / len(is_text) * length / letters for length in lengths]


def _narrowed(table: ReportTable) -> ReportTable:
    """A count that is left out, and is the same in every row, moves into the caption."""
    omitted = table.cells[list(table.latex_omits)]
    told = "".join(
        f" {name}: {cell_text(column.iloc[0])}."
        for name, column in omitted.items()
        if isinstance(column.iloc[0], int) and len(set(column)) == 1
    )
    is_open = table.cells.iloc[:, -1] == OPEN
    if is_open.any():
        told += f" Open: {', '.join(table.cells[is_open].iloc[:, 0])}."
    cells = table.cells[~is_open].drop(columns=omitted.columns)
    return replace(table, caption=table.caption + told, cells=cells)


def _stacked(head: str, cells: Iterable[Cell]) -> str:
    """A long head over short figures takes several lines."""
    letters = max(_LETTERS_IN_A_HEAD, *(len(_text(cell)) for cell in cells))
    lines = textwrap.wrap(head, letters, break_long_words=False)
    text = r"\\".join(map(_escaped, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(cell: Cell) -> str:
    return f"{cell} {cell.range}" if isinstance(cell, Estimate) else cell_text(cell)


def _escaped(text: str) -> str:
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    # LaTeX would not break a long path or name, and would let it run into the next column.
    line = re.sub(r"\S{20}(?=\S{3})", "\\g<0>\N{ZERO WIDTH SPACE}", line)
    # Only a hyphen before another needs parting from it.
    return re.sub(r"-\{\}(?!-)", "-", line.translate(_ESCAPES))
