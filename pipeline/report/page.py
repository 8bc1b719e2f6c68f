"""Writes report.html, with its tables and plots as files of their own beside it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import jinja2

from pipeline.design.casting import ANTECEDENT
from pipeline.design.question import QUESTIONS
from pipeline.design.trials import MISSED, SET_ASIDE
from pipeline.evaluation.results import MEASURES, SIGNIFICANCE, SUMMED
from pipeline.features.census import total
from pipeline.formats.tables import write_frame
from pipeline.generation.cascade import SLOTS
from pipeline.report import paper, plots, system_tables, word_tables
from pipeline.report.corpus_tables import corpus_tables, problem_table
from pipeline.report.data import ReportData
from pipeline.report.excerpts import commonest_errors
from pipeline.report.headlines import FEW_GROUPS, p_value, verdicts
from pipeline.report.judges import judge_tables, rate_estimate, reporter_of, titles
from pipeline.report.latex import as_latex
from pipeline.report.plots import Plot
from pipeline.report.table import (
    OPEN,
    TEMPLATES,
    Estimate,
    ReportTable,
    Style,
    capitalized,
    cell_text,
)
from pipeline.report.tree_drawing import LEVELS
from pipeline.score.privacy import PRIVATE
from pipeline.systems.lineup import TREES, lineup_with, title_of


def write_report(data: ReportData, folder: Path) -> None:
    environment = _environment(data)
    found = (*_tables(data), _datasheet(environment, data))
    tables = {table.name: table for table in found if len(table.cells)}
    drawn = {plot.name: plot for plot in _plots(data)}
    for name in ("tables", "plots"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_frame(folder / "tables" / f"{name}.csv", table.figures)
        (folder / "tables" / f"{name}.tex").write_bytes(as_latex(table).encode())
    for name, plot in drawn.items():
        (folder / "plots" / f"{name}.svg").write_bytes(plot.svg)
        (folder / "plots" / f"{name}.pdf").write_bytes(plot.pdf)
    environment.globals |= {"tables": tables, "plots": drawn}
    page = environment.get_template("report.html").render(errors=list(commonest_errors(data)))
    (folder / "report.html").write_bytes(page.encode())


def _datasheet(environment: jinja2.Environment, data: ReportData) -> ReportTable:
    def rows_of(template: str, cells: int) -> list[list[str]]:
        lines = environment.get_template(template).render().splitlines()
        return [[cell.strip() for cell in line.split("|", cells - 1)] for line in lines if line]

    own = dict(rows_of(f"{(data.headline or data.key).question}/datasheet.txt", 2))
    rows = [
        (number, topic, own.get(number) or answer or OPEN)
        for number, topic, answer in rows_of("datasheet.txt", 3)
    ]
    caption = "Answers to the Human Evaluation Datasheet, HEDS 3.0."
    table = ReportTable.of("datasheet", caption, ("Question", "Topic", "Answer"), rows)
    return replace(table, simulated=data.settings.simulated)


def _tables(data: ReportData) -> Iterator[ReportTable]:
    tables = [
        *corpus_tables(data),
        *system_tables.metric_tables(data.metrics, "", "in the test dialogs"),
        *system_tables.confusion_tables(data.metrics),
        word_tables.text_table(data.metrics),
        *word_tables.listener_tables(data.metrics),
        word_tables.miss_table(data.metrics),
        word_tables.chat_table(data.chats),
        system_tables.feature_table(data.model),
        system_tables.borrowing_table(data.predictions, data.lineup),
        reporter_of(data.key.question).blindness_table(data.blindness),
    ]
    if data.analyses:
        tables += system_tables.analysis_tables(data.analyses, data.dialogs.values())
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
    for name, key in data.judgments.keys.items() if data.judgments else ():
        yield from reporter_of(key.question).plots(name, key)


def _environment(data: ReportData) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, QUESTIONS]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "capitalized": capitalized,
        "cell": cell_text,
        "counted": _counted,
        "estimates": system_tables.estimates,
        "p_value": p_value,
        "verdicts": verdicts,
        "rate": rate_estimate,
        "system_label": system_tables.system_label,
        "title_of": title_of,
        "titles": titles,
    }
    headline = data.headline
    environment.globals |= {
        **vars(data),
        "asked": lambda key: environment.get_template(f"{key.question}/report.html").module,
        "whole": total(data.census.values()),
        "headline": headline,
        # The method describes the key that has answers, which may be an earlier one.
        "judged": headline or data.key,
        "design": headline.design if headline and not headline.current else data.key.design,
        "paper": paper,
        "absent_families": system_tables.absent_families,
        "points": lambda test: Estimate(test.difference, Style.POINTS, test.interval),
        "ANTECEDENT": ANTECEDENT,
        "FEW_GROUPS": FEW_GROUPS,
        "MISSED": MISSED,
        "PRIVATE": PRIVATE,
        "BUILT_IN": lineup_with({}),
        "SET_ASIDE": SET_ASIDE,
        "SUMMED": SUMMED,
        "TREES": TREES,
        "MEASURES": MEASURES,
        "LEVELS": LEVELS,
        "SIGNIFICANCE": SIGNIFICANCE,
        "SLOTS": SLOTS,
        "Style": Style,
    }
    return environment


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
