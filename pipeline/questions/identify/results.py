"""How often and how fast the targets were found. What the answers cannot give is None."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.score.results import Bounds, CheckedJudge, Contrast, KeyResults, Rate


@dataclass(frozen=True)
class Identified:
    """Of one source's `n` answers, so many are `correct`, and so many of those are `timed`.

    `listener` is the model listener's share on the same trials, if it has had them all, and
    `listener_agrees` the share of those on which it and the judge were both right or both wrong.
    """

    source: str
    n: int
    correct: int
    accuracy: Rate
    chance: float
    timed: int
    median_seconds: float | None
    median_interval: Bounds | None
    listener: float | None
    listener_agrees: float | None

    @property
    def time(self) -> Rate:
        return Rate(self.median_seconds, self.median_interval)


@dataclass(frozen=True)
class IdentificationFigures:
    identification: tuple[Identified, ...]
    accuracy_differences: tuple[Contrast, ...]
    time_differences: tuple[Contrast, ...]


@dataclass(frozen=True)
class MixUp:
    """In one dialog, `count` of the `n` answers for `target` were `chosen` instead."""

    dialog: str
    target: str
    chosen: str
    count: int
    n: int


@dataclass(frozen=True)
class IdentificationScores:
    all_mentions: IdentificationFigures
    first_mentions: IdentificationFigures
    later_mentions: IdentificationFigures
    confusions: tuple[MixUp, ...]


@dataclass(frozen=True, kw_only=True)
class Identifier(CheckedJudge):
    accuracy: float | None


@dataclass(frozen=True, kw_only=True)
class QuestionResults(KeyResults):
    judges: tuple[Identifier, ...]
    # After the declared exclusions.
    results: IdentificationScores
    # With every judge; None if no one is excluded.
    before_exclusions: IdentificationScores | None

    def headline(self) -> Mapping[str, Any]:
        return vars(self.results.all_mentions)

    def with_everyone(self) -> str:
        found = (self.before_exclusions or self.results).all_mentions.identification
        shares = (f"{each.source} {each.correct / each.n:.1%}" for each in found)
        return f"the targets found are: {', '.join(shares) or 'not yet known'}"

    def lines(self) -> Iterator[str]:
        figures = self.results.all_mentions
        for each in figures.identification:
            time = f"; median {each.median_seconds:.2f} s" if each.median_seconds else ""
            found = f"{each.correct} of {each.n} right, {each.accuracy.written('.1%')}"
            yield f"  {each.source}: {found}; chance {each.chance:.1%}{time}"
        for each_pair in figures.accuracy_differences:
            first, second = each_pair.sources
            difference = each_pair.difference.written("+.1%")
            yield f"  In accuracy, {first} is {each_pair.verdict} {second}: {difference}"
