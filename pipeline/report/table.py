"""A table of the report, as it is shown and as plain figures, in which rates are fractions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

import pandas as pd

from pipeline.evaluation.results import Interval

TEMPLATES = Path(__file__).with_name("templates")
MISSING = "–"
OPEN = "(open)"
# The page and LaTeX stop here, and say so; the CSV file has every row.
MOST_ROWS = 100


class Style(StrEnum):
    """Each value is a format specification."""

    RATE = ".1%"
    WHOLE_RATE = ".0%"
    POINTS = "+z.1%"
    SCORE = ".3f"
    P = "z.3f"
    TENTHS = ".1f"
    HUNDREDTHS = "z.2f"
    STRENGTH = "+z.2f"


@dataclass(frozen=True)
class Number:
    """Rates and differences of rates are fractions, and are shown as percentages."""

    value: float | None
    style: Style = Style.RATE

    def __str__(self) -> str:
        if self.value is None:
            return MISSING
        if self.style is Style.P and self.value < 0.001:
            return "< 0.001"
        is_rate = self.style in (Style.RATE, Style.WHOLE_RATE)
        return self._shown(self.value) + ("%" if is_rate else "")

    def _shown(self, value: float) -> str:
        return format(value, self.style).removesuffix("%").replace("-", "−")


@dataclass(frozen=True)
class Estimate(Number):
    """A number with its 95% interval, where there is one."""

    interval: Interval | None = None

    @property
    def range(self) -> str:
        return f"[{', '.join(map(self._shown, self.interval))}]" if self.interval else ""


Cell = str | int | Number | None


@dataclass(frozen=True)
class ReportTable:
    """`name` is that of its files. A cell of None stays blank: it does not apply.

    `latex_omits` names the columns that a printed page has no room for. Nor has it any for rows
    whose last cell is `OPEN`.
    """

    name: str
    caption: str
    cells: pd.DataFrame
    simulated: bool = False
    latex_omits: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        name: str,
        caption: str,
        head: Sequence[str],
        rows: Iterable[Sequence[Cell]],
        *,
        latex_omits: Sequence[str] = (),
    ) -> Self:
        cells = pd.DataFrame(list(rows), columns=list(head), dtype=object)
        return cls(name, caption, cells, latex_omits=latex_omits)

    @property
    def title(self) -> str:
        return ("Simulated corpus. " if self.simulated else "") + self.caption

    @property
    def shown_rows(self) -> list[list[Cell]]:
        return list(map(list, self.cells[:MOST_ROWS].itertuples(index=False)))

    @property
    def omission(self) -> str:
        more = len(self.cells) - MOST_ROWS
        return f"The CSV file has {more:,} more." if more > 0 else ""

    @property
    def kinds(self) -> list[str]:
        """For each column, "text" or "number"."""
        return ["text" if _holds(column, str) else "number" for _, column in self.cells.items()]

    @property
    def figures(self) -> pd.DataFrame:
        """Plain values, with a column for each end of an interval."""
        columns: dict[object, list[object]] = {}
        for name, column in self.cells.items():
            columns[name] = [_plain(c.value if isinstance(c, Number) else c) for c in column]
            if _holds(column, Estimate):
                ends = [getattr(cell, "interval", None) or (None, None) for cell in column]
                columns[f"{name} low"] = [_plain(low) for low, _ in ends]
                columns[f"{name} high"] = [_plain(high) for _, high in ends]
        frame = pd.DataFrame(columns, dtype=object)
        return frame.assign(Corpus="simulated") if self.simulated else frame


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def share(part: int, whole: int) -> Number:
    return Number(part / whole if whole else None)


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _holds(column: Iterable[Cell], kind: type) -> bool:
    return any(isinstance(cell, kind) for cell in column)


def _plain(value: object) -> object:
    return round(value, 6) if isinstance(value, float) else value
