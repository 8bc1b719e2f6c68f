"""The judges' choices and their ranking, as charts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import ScalarFormatter

from pipeline.questions.prefer.results import Results
from pipeline.report.judges import exclusions, rate_estimate, source_label
from pipeline.report.plots import BLUE, INK, MUTED, PALETTE, Plot, labelled_rows, plotted
from pipeline.report.table import Style


def plots(name: str, key: Results) -> Iterator[Plot]:
    figures = key.results.with_identical
    if figures.pairs:
        title = f"The judges' choices, key {name}"
        yield plotted(f"judges-{name}", title, key.simulated, partial(_choices, key))
    if figures.ranking:
        title = f"The judges' ranking, key {name}"
        yield plotted(f"judges-{name}-ranking", title, key.simulated, partial(_ranking, key))


def _choices(key: Results, figure: Figure) -> None:
    pairs = key.results.with_identical.pairs
    labels = [" vs ".join(source_label(key, source) for source in pair.sources) for pair in pairs]
    axes = labelled_rows(figure, labels, right=1.1)
    _label_below(axes, f"All answers{exclusions(key)}")
    colours = {"first won": PALETTE[0], "equal": PALETTE[4], "second won": PALETTE[1]}
    look: dict[str, Any] = {"edgecolor": MUTED, "linewidth": 0.5}
    swatches = [Patch(facecolor=colour, label=what, **look) for what, colour in colours.items()]
    axes.legend(handles=swatches, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=0.8)
    for row, pair in enumerate(pairs):
        left = 0.0
        for colour, count in zip(
            colours.values(), (pair.first, pair.equal, pair.second), strict=True
        ):
            width, ink = count / pair.n, "white" if colour == PALETTE[0] else INK
            axes.barh(row, width, left=left, height=0.72, color=colour, **look)
            if width > 0.026 * (len(text := str(count)) + 1):
                axes.text(left + width / 2, row, text, ha="center", va="center", color=ink, size=8)
            left += width


def _ranking(key: Results, figure: Figure) -> None:
    ranking = key.results.with_identical.ranking
    axes = labelled_rows(figure, [source_label(key, each.source) for each in ranking])
    _label_below(axes, f"Strength, with 95% intervals{exclusions(key)}")
    axes.grid(axis="x")
    for row, each in enumerate(rate_estimate(each.rate, Style.STRENGTH) for each in ranking):
        axes.plot(
            each.interval or (), [row] * len(each.interval or ()), "|-", color=INK, linewidth=1
        )
        axes.plot([each.value or 0], [row], "o", color=BLUE)
        axes.text(
            1.15, row, str(each), ha="right", va="center", transform=axes.get_yaxis_transform()
        )
    axes.autoscale(axis="x")
    axes.xaxis.set_major_formatter(ScalarFormatter())


def _label_below(axes: Axes, text: str) -> None:
    """In the middle of the figure, since the axes may be narrower than the text."""
    axes.set_xlabel(text, x=(0.55 - axes.get_position().x0) / axes.get_position().width)
