"""Tables and charts of the objects that judges picked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from pipeline.questions.identify.audit import Blindness
from pipeline.questions.identify.results import (
    IdentificationFigures,
    IdentificationScores,
    QuestionResults,
)
from pipeline.report.judges import (
    CONTRAST_HEAD,
    checked_judges_table,
    contrast_cells,
    exclusions,
    rate_estimate,
    source_label,
)
from pipeline.report.plots import Plot, accuracy_bars, plotted, points_with_ranges
from pipeline.report.table import Cell, Estimate, Number, ReportTable, Style, capitalized
from pipeline.score.results import Contrast


def tables(name: str, key: QuestionResults) -> Iterator[ReportTable]:
    scope, stem = f"key {name}{exclusions(key)}", f"judges-{name}"
    scores = key.results
    yield from _figure_tables(stem, scope, {"": scores.all_mentions}, key)
    by_mention = {"First": scores.first_mentions, "Later": scores.later_mentions}
    yield from _figure_tables(f"{stem}-mentions", f"{scope}, by mention", by_mention, key)
    if everyone := key.before_exclusions:
        before = f"key {name}, before exclusions"
        yield from _figure_tables(f"{stem}-everyone", before, {"": everyone.all_mentions}, key)
    yield _listener_table(f"{stem}-listener", scope, scores, key)
    yield ReportTable.of(
        f"{stem}-confusions",
        f"The objects most often confused, for {scope}.",
        ("Dialog", "Target", "Chosen", "Times", "Of answers"),
        [tuple(vars(each).values()) for each in scores.confusions],
    )
    yield checked_judges_table(name, "Right", ((j, Number(j.accuracy)) for j in key.judges))


def _figure_tables(
    name: str, scope: str, parts: Mapping[str, IdentificationFigures], key: QuestionResults
) -> Iterator[ReportTable]:
    """`parts` go by the mentions that they are of, or by "" for all."""
    split = () if "" in parts else ("Mention",)
    yield ReportTable.of(
        name,
        f"How often judges found the target, and the median seconds of right answers, for {scope}, "
        "with 95% intervals.",
        (*split, "Source", "n", "Right", "Accuracy", "Chance", "Timed", "Seconds"),
        [
            (
                *filter(None, [part]),
                *(source_label(key, each.source), each.n, each.correct),
                *(rate_estimate(each.accuracy), Number(each.chance), each.timed),
                rate_estimate(each.time, Style.HUNDREDTHS),
            )
            for part, figures in parts.items()
            for each in figures.identification
        ],
        latex_omits=["Right"],
    )
    yield ReportTable.of(
        f"{name}-differences",
        f"Paired differences in accuracy (points) and in median seconds, for {scope}. The 95% "
        "intervals and p allow for the number of comparisons that is given.",
        (*split, "Measure", *CONTRAST_HEAD),
        [(*filter(None, [part]), *row) for part, each in parts.items() for row in _rows(each, key)],
        latex_omits=["Verdict"],
    )


def _rows(figures: IdentificationFigures, key: QuestionResults) -> Iterator[list[Cell]]:
    for each in figures.accuracy_differences:
        yield ["Accuracy", *contrast_cells(key, each, Style.POINTS)]
    for each in figures.time_differences:
        source, _, *rest = contrast_cells(key, each, Style.STRENGTH)
        yield ["Seconds", source, _speed(each), *rest]


def _speed(contrast: Contrast) -> str:
    """Less time is better."""
    saved = replace(
        contrast, difference=replace(contrast.difference, value=-(contrast.difference.value or 0))
    )
    return saved.verdict.replace("better", "faster").replace("worse", "slower")


def _listener_table(
    name: str, scope: str, scores: IdentificationScores, key: QuestionResults
) -> ReportTable:
    return ReportTable.of(
        name,
        f"The model listener beside the judges, on the same trials of {scope}. Unlike them, it "
        "knows what each earlier mention meant, sees no pictures, and chooses among all objects.",
        ("Source", "n", "Judges", "Model listener", "Both right or both wrong"),
        [
            (
                *(source_label(key, each.source), each.n, rate_estimate(each.accuracy)),
                *(Number(each.listener), Number(each.listener_agrees)),
            )
            for each in scores.all_mentions.identification
            if each.listener is not None
        ],
    )


def blindness_table(blindness: Blindness) -> ReportTable:
    return ReportTable.of(
        "blindness",
        f"How often a guesser that never reads the phrase finds the target of the current "
        f"export's {blindness.items:,} items, with 95% intervals.",
        ("It picks", "Found"),
        [
            ("Any object, by chance", Estimate(blindness.chance)),
            *((capitalized(title), rate_estimate(rate)) for title, rate in blindness.rows()),
        ],
    )


def plots(name: str, key: QuestionResults) -> Iterator[Plot]:
    found = {source_label(key, e.source): e for e in key.results.all_mentions.identification}
    if bars := {label: rate_estimate(each.accuracy) for label, each in found.items()}:
        title = f"Targets that judges found{exclusions(key)}"
        yield plotted(f"judges-{name}", title, key.simulated, partial(accuracy_bars, bars))
    if times := [(n, rate_estimate(e.time, Style.HUNDREDTHS)) for n, e in found.items() if e.timed]:
        title = f"Time to find the target{exclusions(key)}"
        draw = partial(points_with_ranges, times, "Median seconds, with 95% intervals")
        yield plotted(f"judges-{name}-times", title, key.simulated, draw)
