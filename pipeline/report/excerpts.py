"""A few of the lead system's commonest errors, each in the dialog that led up to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from pipeline.corpus.dialog import Dialog
from pipeline.design.items import Item
from pipeline.report.data import ReportData
from pipeline.report.system_tables import frame_confusions
from pipeline.seeding import stable_hash
from pipeline.systems.lineup import TREES

CONFUSIONS, EXAMPLES = 4, 2
_WORDS_BEFORE, _WORDS_AFTER = 36, 8
_CUT = ("", "…")

# A speaker, and pieces of text with a kind: "target", "same" for another mention of it, or "".
Line = tuple[str, list[tuple[str, str]]]


@dataclass(frozen=True)
class Excerpt:
    """`predictions` are those for this item, by the systems that can be judged."""

    item: Item
    lines: list[Line]
    predictions: pd.DataFrame


@dataclass(frozen=True)
class Confusion:
    said: str
    chosen: str
    count: int
    excerpts: tuple[Excerpt, ...]


def commonest_errors(data: ReportData) -> Iterator[Confusion]:
    judgeable = [entrant.name for entrant in data.metrics.entrants if entrant.is_judgeable]
    shown = data.predictions[data.predictions["system"].isin(judgeable)].dropna(subset="frame")
    items = shown[shown["system"] == TREES.name].groupby(["human", "frame"])["item"]
    for said, chosen, count in frame_confusions(data.metrics, TREES.name)[:CONFUSIONS]:
        alike = items.get_group((said, chosen))
        drawn = sorted(alike, key=lambda item: stable_hash("error", data.model.seed, item))
        excerpts = (
            Excerpt(
                item, lines_around(item, data.dialogs[item.dialog]), shown[shown["item"] == item.id]
            )
            for item in map(data.items.__getitem__, drawn[:EXAMPLES])
        )
        yield Confusion(said, chosen, count, tuple(excerpts))


def lines_around(item: Item, dialog: Dialog) -> list[Line]:
    kinds = {
        (mention.speaker, index): "same"
        for mention in dialog.mentions
        if mention.referent == item.referent
        for index in range(mention.first, mention.last + 1)
    }
    kinds |= {(item.speaker, index): "target" for index in range(item.first, item.last + 1)}
    order = [(t.speaker, t.first + at) for t in dialog.turns for at in range(len(t.words))]
    start = max(0, order.index((item.speaker, item.first)) - _WORDS_BEFORE)
    end = order.index((item.speaker, item.last)) + 1 + _WORDS_AFTER
    lines = []
    for speaker, places in groupby(order[start:end], key=lambda place: place[0]):
        pieces = [
            (kind, " ".join(dialog.words[speaker][index].text for _, index in run))
            for kind, run in groupby(places, key=lambda place: kinds.get(place, ""))
        ]
        lines.append((speaker, pieces))
    if start and order[start - 1][0] == order[start][0]:
        lines[0][1].insert(0, _CUT)
    if end < len(order) and order[end][0] == order[end - 1][0]:
        lines[-1][1].append(_CUT)
    return lines
