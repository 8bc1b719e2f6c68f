"""Writes report.html, with its tables and plots as files of their own beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import jinja2

from pipeline.evaluation.results import MEASURES, SIGNIFICANCE, p_value
from pipeline.features.census import total
from pipeline.report import paper, plots, system_tables
from pipeline.report.corpus_tables import corpus_tables, problem_table
from pipeline.report.data import ReportData
from pipeline.report.excerpts import commonest_errors
from pipeline.report.judge_tables import blindness_table, judge_tables, rate_estimate
from pipeline.report.plots import Plot
from pipeline.report.table import (
    TEMPLATES,
    Estimate,
    ReportTable,
    Style,
    cell_text,
    write_table_files,
)
from pipeline.report.tree_drawing import LEVELS
from pipeline.systems.cascade import SLOTS
from pipeline.systems.lineup import LEAD, title_of


def write_report(data: ReportData, folder: Path) -> None:
    tables = {table.name: table for table in _tables(data) if len(table.cells)}
    drawn = {plot.name: plot for plot in _plots(data)}
    for name in ("tables", "plots"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for table in tables.values():
        write_table_files(table, folder / "tables")
    for plot in drawn.values():
        (folder / "plots" / f"{plot.name}.svg").write_bytes(plot.svg)
    (folder / "report.html").write_bytes(_page(data, tables, drawn).encode("utf-8"))


def _tables(data: ReportData) -> Iterator[ReportTable]:
    tables = [
        *corpus_tables(data),
        *system_tables.metric_tables(data.metrics, "", "in the test dialogs"),
        *system_tables.confusion_tables(data.metrics),
        system_tables.borrowing_table(data.predictions, data.lineup),
        blindness_table(data.blindness),
        *(
            system_tables.analysis_tables(data.analyses, data.dialogs.values())
            if data.analyses
            else ()
        ),
    ]
    if judgments := data.judgments:
        caption = "What was returned and is not counted."
        tables.append(problem_table("answer-problems", caption, judgments.problems))
        for name, key in judgments.keys.items():
            yield from (replace(t, simulated=key.simulated) for t in judge_tables(name, key))
    yield from (replace(table, simulated=data.settings.simulated) for table in tables)


def _plots(data: ReportData) -> Iterator[Plot]:
    yield from plots.accuracy_plots(data.metrics)
    yield from data.drawings
    if analyses := data.analyses:
        absent = system_tables.absent_families(analyses, data.dialogs.values())
        yield from plots.analysis_plots(analyses, absent)
    if data.judgments:
        yield from (plots.judges_plot(name, key) for name, key in data.judgments.keys.items())


def _page(data: ReportData, tables: Mapping[str, ReportTable], drawn: Mapping[str, Plot]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "cell": cell_text,
        "counted": _counted,
        "estimates": system_tables.estimates,
        "p_value": p_value,
        "rate": rate_estimate,
        "system_label": system_tables.system_label,
        "title_of": title_of,
    }
    environment.globals |= {
        "tables": tables,
        "plots": drawn,
        "paper": paper,
        "absent_families": system_tables.absent_families,
        "points": lambda test: Estimate(test.difference, Style.POINTS, test.interval),
        "LEAD": LEAD,
        "MEASURES": MEASURES,
        "LEVELS": LEVELS,
        "SIGNIFICANCE": SIGNIFICANCE,
        "SLOTS": SLOTS,
    }
    return environment.get_template("report.html").render(
        vars(data), whole=total(data.census.values()), errors=list(commonest_errors(data))
    )


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
