"""The report's charts, as SVG and PDF whose bytes depend on nothing but what is drawn."""

import base64
import io
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from pipeline.evaluation.results import MEASURES, Analyses, Metrics
from pipeline.report.headlines import verdicts
from pipeline.report.system_tables import estimates, system_label, variant_label
from pipeline.report.table import TEMPLATES, Estimate, capitalized
from pipeline.systems.lineup import TREES

INK, MUTED, LINE = "#1c2433", "#596377", "#d9dee7"
BLUE, GREY = "#2553c7", "#a9b2c3"
# Far apart in lightness, so they are told apart in grey, and with any kind of colour vision.
PALETTE = ("#1f3f9e", "#f5b95f", "#0b0f1a", "#22a07a", "#f3e8f0")

_WIDTH = 6.4
_ROW = 0.34
_LONGEST = 44
_PALE = "#b9cbf5"


@dataclass(frozen=True)
class Plot:
    """`name` is that of its files, and `width` is in CSS pixels."""

    name: str
    title: str
    svg: bytes
    pdf: bytes
    width: int

    @property
    def data_url(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


def plotted(name: str, title: str, simulated: bool, draw: Callable[[Figure], object]) -> Plot:
    """`draw` sizes the figure, and leaves its top 0.4 inches for the title."""
    title += " (simulated corpus)" if simulated else ""
    with matplotlib.rc_context(), warnings.catch_warnings():
        # In the SVG, the viewer's fonts draw a script that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.style.use(TEMPLATES / "plots.mplstyle")
        figure = Figure()
        draw(figure)
        width, height = figure.get_size_inches()
        figure.text(0.05 / width, 1 - 0.2 / height, title, weight="bold")
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None, "Title": title})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Title": title})
    return Plot(name, title, svg.getvalue(), pdf.getvalue(), round(96 * width))


def accuracy_plots(metrics: Metrics) -> Iterator[Plot]:
    for measure, title in MEASURES.items():
        found = estimates(metrics.accuracies(measure))
        if bars := {
            system_label(metrics.title(system, measure)): each for system, each in found.items()
        }:
            name, title = measure.replace("_", "-"), f"{title} in the test dialogs"
            yield plotted(name, title, metrics.simulated, partial(accuracy_bars, bars))


def analysis_plots(analyses: Analyses, absent: Collection[str]) -> Iterator[Plot]:
    simulated = analyses.cross_validation.simulated
    if analyses.ablation:
        bars = {"All features": estimates(analyses.cross_validation.exact_match)[TREES.name]}
        for each in analyses.ablation:
            measured = Estimate(each.accuracy, interval=each.interval)
            bars[variant_label(each)] = Estimate(None) if each.name in absent else measured
        title = f"{capitalized(TREES.title)}' cross-validated exact match"
        yield plotted("ablation", title, simulated, partial(accuracy_bars, bars))
    if analyses.learning_curve:
        yield plotted("learning-curve", "Learning curve", simulated, partial(_curve, analyses))


def _axes(figure: Figure, height: float, left: float = 1.6, right: float = 0.7) -> Axes:
    """Margins are in inches. Fixing them is several times faster than a layout engine."""
    whole = height + 0.95
    figure.set_size_inches(_WIDTH, whole)
    return figure.add_axes(
        (left / _WIDTH, 0.55 / whole, 1 - (left + right) / _WIDTH, height / whole)
    )


def labelled_rows(figure: Figure, labels: Collection[str], right: float = 0.7) -> Axes:
    labels = [label if len(label) <= _LONGEST else f"{label[: _LONGEST - 1]}…" for label in labels]
    left = max(1.6, 0.2 + 0.072 * max(map(len, labels)))
    axes = _axes(figure, _ROW * len(labels), left, right)
    axes.set_yticks(range(len(labels)), list(labels))
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes


def label_below(axes: Axes, text: str) -> None:
    """In the middle of the figure, since the axes may be narrower than the text."""
    axes.set_xlabel(text, x=(0.55 - axes.get_position().x0) / axes.get_position().width)


def points_with_ranges(rows: Sequence[tuple[str, Estimate]], label: str, figure: Figure) -> Axes:
    axes = labelled_rows(figure, [name for name, _ in rows])
    label_below(axes, label)
    axes.grid(axis="x")
    for row, (_, each) in enumerate(rows):
        ends = each.interval or ()
        axes.plot(ends, [row] * len(ends), "|-", color=INK, linewidth=1)
        axes.plot([each.value or 0], [row], "o", color=BLUE)
        beside = axes.get_yaxis_transform()
        axes.text(1.15, row, str(each), ha="right", va="center", transform=beside)
    axes.autoscale(axis="x")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    return axes


def stacked_counts(
    rows: Sequence[tuple[str, Sequence[int]]],
    colours: Mapping[str, str],
    label: str,
    figure: Figure,
) -> None:
    """Each row has a count for each of the `colours`, which go by their name in the legend."""
    axes = labelled_rows(figure, [name for name, _ in rows], right=1.1)
    label_below(axes, label)
    look: dict[str, Any] = {"edgecolor": MUTED, "linewidth": 0.5}
    swatches = [Patch(facecolor=colour, label=what, **look) for what, colour in colours.items()]
    beside: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    axes.legend(
        handles=swatches, handlelength=0.8, ncols=1 + (len(colours) > 4), columnspacing=1, **beside
    )
    for row, (_, counts) in enumerate(rows):
        left = 0.0
        for colour, count in zip(colours.values(), counts, strict=True):
            width, ink = count / sum(counts), "white" if sum(to_rgb(colour)) < 1.5 else INK
            axes.barh(row, width, left=left, height=0.72, color=colour, **look)
            if width > 0.026 * (len(text := str(count)) + 1):
                axes.text(left + width / 2, row, text, ha="center", va="center", color=ink, size=8)
            left += width


def accuracy_bars(bars: Mapping[str, Estimate], figure: Figure) -> None:
    """The first bar is the one that the others are compared with."""
    axes = labelled_rows(figure, bars)
    axes.grid(axis="x")
    ranged = any(each.interval for each in bars.values())
    axes.set_xlabel("Accuracy, with 95% intervals" if ranged else "Accuracy")
    for row, each in enumerate(bars.values()):
        if each.value is None:
            axes.text(0.01, row, "not measured", va="center", color=MUTED, style="italic")
            continue
        axes.barh(row, each.value, height=0.62, color=_PALE if row else "#6f92e8")
        if each.interval:
            axes.plot(each.interval, (row, row), "|-", color=INK, linewidth=1, clip_on=False)
        axes.text(1.15, row, str(each), ha="right", va="center")


def _curve(analyses: Analyses, figure: Figure) -> None:
    axes, points = _axes(figure, 2.2, left=0.8, right=0.2), analyses.learning_curve
    sizes = [point.training_targets for point in points]
    lows, highs = zip(*(point.interval or (point.accuracy,) * 2 for point in points), strict=True)
    axes.fill_between(sizes, lows, highs, color=_PALE, alpha=0.5, linewidth=0, label="95% interval")
    axes.plot(
        sizes,
        [point.accuracy for point in points],
        "o-",
        color=BLUE,
        label=system_label(TREES.title),
    )
    usual = analyses.cross_validation
    for baseline in (test.second for test in verdicts(usual, "exact_match")):
        title = system_label(usual.title(baseline))
        axes.axhline(usual.exact_match.rates[baseline], color=MUTED, linestyle="--", label=title)
    axes.set(xlabel="Training targets", ylabel="Cross-validated exact match")
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")
    axes.legend(loc="lower right", ncols=3)
