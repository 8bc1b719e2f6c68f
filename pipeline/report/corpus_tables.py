"""Tables of what the corpus holds, what was left out, and what was found automatically."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import pandas as pd

from pipeline.errors import Problem
from pipeline.features.census import Census, total
from pipeline.report.data import ReportData
from pipeline.report.table import Cell, Number, ReportTable, Style, share

_ORIGINS = {"annotated": "Annotated", "rules": "By rules", "learned": "By the learned segmenter"}


def corpus_tables(data: ReportData) -> Iterator[ReportTable]:
    whole = total(data.census.values())
    parts = {"Training": data.census["train"], "Test": data.census["test"], "All": whole}
    splits: tuple[tuple[str, str, str, Callable[[Census], Mapping[str, int]]], ...] = (
        ("corpus", "The corpus and its split.", "Count of", _sizes),
        ("left-out", "Mentions that are not predicted, by reason.", "Reason", lambda c: c.left_out),
        ("frames", "Targets by the speaker's frame.", "Frame", lambda c: c.frames),
    )
    for name, caption, label, counts in splits:
        cells = pd.DataFrame(
            {part: counts(each) for part, each in parts.items()}, list(counts(whole))
        )
        yield ReportTable(name, caption, cells.fillna(0).astype(int).reset_index(names=label))
    origins = _ORIGINS | ({"parser": "By the parser"} if data.parser else {})
    rows = {"Utterance units": whole.units, "Roles": whole.roles}
    yield ReportTable.of(
        "origins",
        "Where utterance units and the roles of mentions come from.",
        ("Count of", *origins.values(), "Share annotated"),
        [_origins(label, counts, origins) for label, counts in rows.items()],
    )
    yield ReportTable.of(
        "boundaries",
        "Finding the annotated boundaries between one speaker's units.",
        ("Dialogs", "Segmenter", "Precision", "Recall", "F1"),
        _boundary_rows(data),
    )
    selection = data.selection
    yield ReportTable.of(
        "selection",
        "Test targets in the current judging study.",
        ("Targets", "Count"),
        [
            ("Given to judges", len(selection.items)),
            *((f"Left out: {reason}", count) for reason, count in selection.left_out.items()),
        ],
    )
    yield problem_table("warnings", "Warnings of this run.", data.warnings)


def problem_table(name: str, caption: str, problems: Sequence[Problem]) -> ReportTable:
    rows = [(each.file, each.where, each.cause, each.remedy) for each in problems]
    return ReportTable.of(name, caption, ("File", "Where", "Cause", "Remedy"), rows)


def _sizes(census: Census) -> dict[str, int]:
    left_out = sum(census.left_out.values())
    return {
        "Dialogs": census.dialogs,
        "Dialogs with targets": census.dialogs_with_targets,
        "Words": census.words,
        "Mentions": census.targets + left_out,
        "Mentions left out": left_out,
        "Targets": census.targets,
    }


def _origins(label: str, counts: Mapping[str, int], origins: Iterable[str]) -> list[Cell]:
    annotated = share(counts.get("annotated", 0), sum(counts.values()))
    return [label, *(counts.get(origin, 0) for origin in origins), annotated]


def _boundary_rows(data: ReportData) -> Iterator[list[Cell]]:
    if not (scores := data.boundaries):
        return
    parts = {"Training": (scores.rules, scores.learned), "Test": scores.test or (None, None)}
    for part, pair in parts.items():
        for name, score in zip(("Rules", "Learned"), pair, strict=True):
            if score:
                figures = (score.precision, score.recall, score.f1)
                yield [part, name, *(Number(figure, Style.SCORE) for figure in figures)]
