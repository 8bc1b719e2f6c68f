"""Tables and charts of the judges' ratings."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from pipeline.questions.rate.audit import Blindness
from pipeline.questions.rate.form import POINTS
from pipeline.questions.rate.results import QuestionResults, Rated, RatingFigures
from pipeline.report.judges import (
    CONTRAST_HEAD,
    checked_judges_table,
    contrast_cells,
    exclusions,
    rate_estimate,
    source_label,
)
from pipeline.report.plots import Plot, plotted, points_with_ranges, stacked_counts
from pipeline.report.table import Estimate, Number, ReportTable, Style

_COLOURS = ("#8a4500", "#e09a3a", "#f8dcae", "#f3f3f3", "#b9cbf5", "#6f92e8", "#1f3f9e")


def tables(name: str, key: QuestionResults) -> Iterator[ReportTable]:
    scope, stem = f"key {name}{exclusions(key)}", f"judges-{name}"
    yield from _figure_tables(stem, scope, key.results, key)
    if everyone := key.before_exclusions:
        yield from _figure_tables(
            f"{stem}-everyone", f"key {name}, before exclusions", everyone, key
        )
    for number, scale in enumerate(key.results.agreement, 1):
        rated = [each for each in key.results.ratings if each.scale == scale]
        yield ReportTable.of(
            f"{stem}-distribution-{number}",
            f"The share of each rating of {scale}, for {scope}, with 95% intervals.",
            ("Source", "Rating", "Count", "Share"),
            [
                (source_label(key, each.source), point, count, rate_estimate(share))
                for each in rated
                for point, count, share in zip(POINTS, each.counts, each.shares, strict=True)
            ],
        )
    means = ((judge, Number(judge.mean, Style.HUNDREDTHS)) for judge in key.judges)
    yield checked_judges_table(name, "Mean rating", means)


def _figure_tables(
    name: str, scope: str, figures: RatingFigures, key: QuestionResults
) -> Iterator[ReportTable]:
    yield ReportTable.of(
        name,
        f"The judges' mean ratings from 1 to 7, for {scope}, with 95% intervals.",
        ("Scale", "Source", "n", "Mean"),
        [(e.scale, source_label(key, e.source), e.n, _mean(e)) for e in figures.ratings],
    )
    yield ReportTable.of(
        f"{name}-differences",
        f"Paired differences in mean rating, for {scope}. The 95% intervals and p allow for the "
        "number of comparisons that is given.",
        ("Scale", *CONTRAST_HEAD),
        [
            (scale, *contrast_cells(key, each, Style.STRENGTH))
            for scale, contrasts in figures.differences.items()
            for each in contrasts
        ],
        latex_omits=["Verdict"],
    )
    yield ReportTable.of(
        f"{name}-agreement",
        f"Krippendorff's ordinal alpha for {scope}, with 95% intervals, on the phrases that "
        "several judges rated in the same gap.",
        ("Scale", "Phrases", "Alpha"),
        [
            (scale, each.phrases, rate_estimate(each.alpha, Style.HUNDREDTHS))
            for scale, each in figures.agreement.items()
        ],
    )


def _mean(rated: Rated) -> Estimate:
    return rate_estimate(rated.mean, Style.HUNDREDTHS)


def blindness_table(blindness: Blindness) -> ReportTable:
    return ReportTable.of(
        "blindness",
        "What could show a judge the source of a phrase: its length, and whether the words shown "
        "after the gap repeat any of it.",
        ("Source", "Phrases", "Mean words", "Repeated"),
        [
            (source, cues.phrases, Number(cues.words, Style.TENTHS), Number(cues.echo))
            for source, cues in blindness.sources.items()
        ],
    )


def plots(name: str, key: QuestionResults) -> Iterator[Plot]:
    rated = [(f"{e.scale}: {key.title(e.source)}", e) for e in key.results.ratings]

    def means(figure: Figure) -> None:
        rows, label = [(n, _mean(each)) for n, each in rated], "Mean, with 95% intervals"
        points_with_ranges(rows, label + exclusions(key), figure).set_xlim(POINTS[0], POINTS[-1])

    if rated:
        yield plotted(f"judges-{name}", "The judges' ratings", key.simulated, means)
        colours = dict(zip(map(str, POINTS), _COLOURS, strict=True))
        counts = [(label, each.counts) for label, each in rated]
        draw = partial(stacked_counts, counts, colours, f"All ratings{exclusions(key)}")
        title = "How often each rating was given"
        yield plotted(f"judges-{name}-distribution", title, key.simulated, draw)
