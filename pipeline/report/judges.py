"""What the report says of judges whatever they were asked, and what it takes from their question.

A question's report.html has the macros that the templates call through `asked`. Its datasheet.txt
answers the lines of ours that depend on it.
"""

from collections.abc import Iterator
from typing import Any, Protocol

from pipeline.design.question import part_of
from pipeline.report.plots import Plot
from pipeline.report.system_tables import system_label
from pipeline.report.table import Estimate, ReportTable, Style
from pipeline.score.results import JudgeResults, KeyResults, Rate
from pipeline.systems.lineup import title_of


class Reporter(Protocol):
    """Its `key` is the question's own `Results`, and `blindness` its own `Blindness`."""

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
        f"judges-{name}-about",
        f"What the judges of key {name} said about themselves.",
        ("Judge", "Question", "Answer"),
        [(judge_label(judge), *reply) for judge in key.judges for reply in judge.about.items()],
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
