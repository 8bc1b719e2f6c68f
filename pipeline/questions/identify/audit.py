"""How often the target is found without reading the phrase."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from pipeline.audit.study import turn_faults
from pipeline.corpus.dialog import Mention
from pipeline.design.items import Item, Stimulus
from pipeline.design.keys import Key, Source
from pipeline.evaluation.jackknife import mean_of
from pipeline.features.space import bearing
from pipeline.score.results import Bounds, Rate

FORMAT = 1
GUESSERS = {
    "central": "the most central object",
    "last_mentioned": "the one last mentioned",
    "first_listed": "the one first in the list",
}
key_faults = turn_faults


@dataclass(frozen=True)
class Blindness:
    """blindness.json. A guesser with several objects in mind, or none, picks evenly."""

    items: int
    chance: float
    guessers: Mapping[str, Rate]
    simulated: bool
    format: int

    def rows(self) -> Iterator[tuple[str, Rate]]:
        return ((title, self.guessers[name]) for name, title in GUESSERS.items())

    def finding(self) -> str:
        found = ", ".join(f"{title} in {rate.value:.1%}" for title, rate in self.rows())
        return f"Without the phrase, the target is {found}; chance is {self.chance:.1%}."

    def summary_lines(self) -> list[str]:
        return [f"  Blindness: {self.finding()}"]


def check_blindness(key: Key, stimuli: Mapping[str, Stimulus], *_: object) -> Blindness:
    """An item counts once, however many judges see it."""
    asked = {trial.item for trial in key.trials if Source.CHECK not in trial.sources}
    rows = []
    for name, stimulus in stimuli.items():
        shown = _shown_mentions(stimulus)
        for item in (item for item in stimulus.items if item.id in asked):
            picks = _central(item, stimulus), _last_mentioned(item, shown), item.choices[:1]
            found = ((item.referent in among) / len(among) for among in picks)
            rows.append((name, 1 / len(item.choices), *found))
    table = pd.DataFrame(rows, columns=["dialog", "chance", *GUESSERS])
    means = mean_of(table[[*GUESSERS]], table["dialog"])
    guessers = {
        name: Rate(round(float(means.values[at]), 6), Bounds.of(means.interval(at, (0, 1))))
        for at, name in enumerate(GUESSERS)
    }
    return Blindness(len(table), round(fmean(table["chance"]), 6), guessers, key.simulated, FORMAT)


def _central(item: Item, stimulus: Stimulus) -> tuple[str, ...]:
    """Nearest to the listener's line of sight, or else to the middle of all."""
    scene, onset = stimulus.dialog.scene, item.phrase.start
    rows = map(scene.objects_at(onset, item.speaker).__getitem__, item.choices)
    places = {row.id: (row.x, row.y) for row in rows if row.x is not None and row.y is not None}
    if not places:
        return item.choices[(len(item.choices) - 1) // 2 : len(item.choices) // 2 + 1]
    pose, middle = scene.pose_at(onset), [*map(fmean, zip(*places.values(), strict=True))]
    offsets = {
        name: round(abs(bearing(pose, *place)) if pose else math.dist(place, middle), 6)
        for name, place in places.items()
    }
    least = min(offsets.values())
    return tuple(name for name, offset in offsets.items() if offset == least)


def _shown_mentions(stimulus: Stimulus) -> dict[str, list[float]]:
    """By object, the times at which its mentions in the transcript end."""
    hidden = {word for item in stimulus.items for word in item.hidden}

    def is_shown(said: Mention) -> bool:
        return hidden.isdisjoint((said.speaker, at) for at in range(said.first, said.last + 1))

    ends = defaultdict(list)
    for said in sorted(filter(is_shown, stimulus.dialog.mentions), key=lambda m: m.span.end):
        for referent in said.referents:
            ends[referent].append(said.span.end)
    return ends


def _last_mentioned(item: Item, ends: Mapping[str, list[float]]) -> tuple[str, ...]:
    def latest(name: str) -> float:
        own = ends.get(name, [])
        return own[at - 1] if (at := bisect_right(own, item.phrase.start)) else -math.inf

    last = max(map(latest, item.choices))
    return tuple(name for name in item.choices if latest(name) == last)
