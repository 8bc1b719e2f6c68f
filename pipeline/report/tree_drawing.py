"""Draws the top levels of a tree, from left to right. All lengths are in inches."""

import textwrap
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from pipeline.generation.cascade import SLOTS, Model, Node, Question
from pipeline.report.plots import GREY, LINE, MUTED, PALETTE, Plot, plotted

LEVELS = 3
_BOX_WIDTH, _COLUMN = 1.85, 2.25
_LINE, _PADDING, _BAR = 0.15, 0.07, 0.07
_ROW, _HEADING = 0.62, 0.7
_CHARACTERS, _MOST_LINES = 27, 3
_NAMED_VALUES = 3
_OUTLINE: dict[str, Any] = {"edgecolor": MUTED, "linewidth": 0.3}


def tree_plots(model: Model) -> list[Plot]:
    return [_tree_plot(slot, model.trees.tree(slot), model.simulated) for slot in SLOTS]


def _tree_plot(slot: str, root: Node, simulated: bool) -> Plot:
    size = "1 leaf" if root.leaves == 1 else f"{root.leaves} leaves"
    title = f"The {slot.title()} tree, {size}"
    return plotted(f"tree-{slot}", title, simulated, lambda figure: _Drawing(figure, root).draw())


@dataclass(frozen=True)
class _Box:
    node: Node
    level: int
    row: float
    branches: tuple["_Box", ...] = ()


class _Drawing:
    def __init__(self, figure: Figure, root: Node) -> None:
        self._figure = figure
        self._colours = dict(zip(root.chances, PALETTE, strict=False))
        self._rows, self._deepest = count(), 0
        self._root = self._placed(root, 0)
        self._height = _HEADING + _ROW * next(self._rows)
        self._inches: dict[str, Any] = {"transform": figure.dpi_scale_trans}

    def draw(self) -> None:
        width = max(_COLUMN * self._deepest + _BOX_WIDTH + 0.1, 4.2)
        self._figure.set_size_inches(width, self._height)
        for place, (value, colour) in enumerate(self._colours.items()):
            x, y = 0.05 + 0.75 * place, self._height - 0.48
            self._rectangle(x, y, 0.11, 0.11, facecolor=colour, **_OUTLINE)
            self._text(x + 0.17, y + 0.01, f'"{value}"')
        self._draw_box(self._root)

    def _placed(self, node: Node, level: int) -> _Box:
        self._deepest = max(self._deepest, level)
        if level == LEVELS or not (node.yes and node.no):
            return _Box(node, level, next(self._rows))
        yes, no = self._placed(node.yes, level + 1), self._placed(node.no, level + 1)
        return _Box(node, level, (yes.row + no.row) / 2, (yes, no))

    def _anchor(self, box: _Box) -> tuple[float, float]:
        return 0.05 + _COLUMN * box.level, self._height - _HEADING - _ROW * (box.row + 0.5)

    def _draw_box(self, box: _Box) -> None:
        node, (x, y) = box.node, self._anchor(box)
        lines, note = _outcome(node)
        if box.branches and node.question:
            lines, note = _asked(node.question), f"{node.examples:,} targets"
        height = _LINE * (len(lines) + 1) + 2 * _PADDING + _BAR
        bottom, fill = y - height / 2, "white" if box.branches else "#f2f4f8"
        self._rectangle(x, bottom, _BOX_WIDTH, height, facecolor=fill, edgecolor=LINE)
        left = x
        for value, chance in node.chances.items():
            width = _BOX_WIDTH * chance
            self._rectangle(left, bottom, width, _BAR, facecolor=self._colours[value], **_OUTLINE)
            left += width
        baseline = bottom + _BAR + _PADDING
        self._text(x + _PADDING, baseline, note, color=MUTED, size=7)
        for above, line in enumerate(reversed(lines), 1):
            weight = "normal" if box.branches else "bold"
            self._text(x + _PADDING, baseline + _LINE * above, line, weight=weight)
        for answer, branch in zip(("yes", "no"), box.branches, strict=False):
            (end, to), fork = self._anchor(branch), x + _BOX_WIDTH + 0.1
            path = ((x + _BOX_WIDTH, fork, fork, end), (y, y, to, to))
            self._figure.add_artist(Line2D(*path, color=GREY, linewidth=1, **self._inches))
            self._text(fork + 0.05, to + 0.04, answer, color=MUTED, size=7)
            self._draw_box(branch)

    def _rectangle(self, x: float, y: float, width: float, height: float, **look: Any) -> None:
        self._figure.add_artist(Rectangle((x, y), width, height, **look, **self._inches))

    def _text(self, x: float, y: float, text: str, size: float = 8, **look: Any) -> None:
        self._figure.text(x, y, text, size=size, **look, **self._inches)


def _outcome(node: Node) -> tuple[list[str], str]:
    more = f", {node.leaves} leaves …" if node.leaves > 1 else ""
    likeliest = f'"{node.likeliest}" ({node.chances[node.likeliest]:.0%})'
    return [likeliest], f"{node.examples:,} targets{more}"


def _asked(question: Question) -> list[str]:
    """The question in a few short lines, naming as many of its values as fit."""
    for named in range(_NAMED_VALUES, 0, -1):
        more = len(question.among) - named
        text = replace(question, among=question.among[:named]).worded(True)
        text += f" or {more} more?" if more > 0 else "?"
        # XML cannot hold control characters.
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        if len(textwrap.wrap(text, _CHARACTERS)) <= _MOST_LINES:
            break
    return textwrap.wrap(text, _CHARACTERS, max_lines=_MOST_LINES, placeholder=" …")
