"""What the report says of judges whatever they were asked, and what it takes from their question.

A question's report.html has the macros that the templates call through `asked`. Its datasheet.txt
answers the lines of ours that depend on it.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from pipeline.design.question import part_of
from pipeline.report.plots import Plot
from pipeline.report.system_tables import system_label
from pipeline.report.table import Cell, Estimate, Number, ReportTable, Style
from pipeline.score.results import CheckedJudge, Contrast, JudgeResults, KeyResults, Rate
from pipeline.systems.lineup import title_of

CONTRAST_HEAD = ("Source", "Verdict", "Against", "Difference", "p", "Corrected for")


class Reporter(Protocol):
    """Its `key` is the question's own `QuestionResults`, and `blindness` its own `Blindness`."""

    def tables(self, name: str, key: Any) -> Iterator[ReportTable]: ...

    def plots(self, name: str, key: Any) -> Iterator[Plot]: ...

    def blindness_table(self, blindness: Any) -> ReportTable: ...


def reporter_of(question: str) -> Reporter:
    reporter: Reporter = part_of(question, "report")
    return reporter


def judge_tables(name: str, key: KeyResults) -> Iterator[ReportTable]:
    yield from reporter_of(key.question).tables(name, key)
    yield ReportTable.of(
        f"judges-{name}-flags",
        f"Judges of key {name} who may have been careless.",
        ("Judge", "Sign"),
        [(judge_label(judge), flag) for judge in key.judges for flag in judge.flags],
    )
    yield ReportTable.of(
        f"judges-{name}-replies",
        f"How many judges of key {name} replied to each question about themselves.",
        ("Question", "Replies"),
        key.replies.items(),
    )


def contrast_cells(key: KeyResults, contrast: Contrast, style: Style) -> list[Cell]:
    """Under `CONTRAST_HEAD`."""
    first, second = contrast.sources
    named = source_label(key, first), contrast.verdict, key.title(second)
    tested = rate_estimate(contrast.difference, style), Number(contrast.p, Style.P)
    return [*named, *tested, contrast.among]


def checked_judges_table(
    name: str, heading: str, judges: Iterable[tuple[CheckedJudge, Cell]]
) -> ReportTable:
    """Each judge comes with the cell for the column `heading`."""
    return ReportTable.of(
        f"judges-{name}-each",
        f"Each judge of key {name}.",
        (
            *("Judge", "Trials", "Answered", "Disputed", "Owed", heading),
            *("Median seconds", "Attention checks", "Passed"),
        ),
        [
            (
                *(judge_label(judge), judge.trials, judge.answered, judge.disputed),
                *(sum(judge.owed.values()), cell, Number(judge.median_seconds, Style.TENTHS)),
                *(judge.checks, judge.checks_passed),
            )
            for judge, cell in judges
        ],
        latex_omits=["Trials", "Disputed", "Owed"],
    )


def titles(systems: str) -> str:
    """A key's systems, in words."""
    *others, last = map(title_of, systems.split(","))
    return f"{', '.join(others)} and {last}" if others else last


def exclusions(key: KeyResults) -> str:
    names = [judge.judge for judge in key.judges if judge.excluded]
    which = ", ".join(names) if len(names) < 3 else f"{len(names)} judges"
    return f", without {which} (excluded)" if names else ""


def source_label(key: KeyResults, source: str) -> str:
    return system_label(key.title(source))


def judge_label(judge: JudgeResults) -> str:
    return f"{judge.judge} (excluded)" if judge.excluded else judge.judge


def rate_estimate(rate: Rate, style: Style = Style.RATE) -> Estimate:
    bounds = rate.interval
    return Estimate(rate.value, style, (bounds.low, bounds.high) if bounds else None)
