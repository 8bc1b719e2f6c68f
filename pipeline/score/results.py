"""What the judges' answers came to: out/judgments.json, and a few lines for the end of a run.

Rates are fractions. A figure that the answers cannot give is None.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from pipeline.corpus.names import first_few
from pipeline.design.keys import Design
from pipeline.design.question import part_of
from pipeline.errors import Problem
from pipeline.evaluation.results import verdict
from pipeline.score.privacy import PRIVATE, published
from pipeline.systems.lineup import title_of

FORMAT = 1
_LISTED_AT_MOST = 10


@dataclass(frozen=True)
class Bounds:
    """The ends of a 95% interval that treats both the judges and the dialogs as samples."""

    low: float
    high: float

    @classmethod
    def of(cls, ends: tuple[float, float] | None) -> "Bounds | None":
        return cls(*ends) if ends else None


@dataclass(frozen=True)
class Rate:
    value: float | None
    interval: Bounds | None

    def written(self, style: str) -> str:
        """For the end of a run. `style` is a format specification."""
        if self.value is None:
            return "unknown"
        ends = self.interval
        reach = f" (95% CI {ends.low:{style}} to {ends.high:{style}})" if ends else ""
        return f"{self.value:{style}}{reach}"


@dataclass(frozen=True)
class Contrast:
    """The first source's figure less the second's.

    Its interval and `p` allow for the number of comparisons that it is `among`.
    """

    sources: tuple[str, str]
    difference: Rate
    p: float
    among: int

    @property
    def verdict(self) -> str:
        tested = self.difference.interval
        return verdict(self.difference.value or 0, self.p) if tested else "not yet testable against"


@dataclass(frozen=True, kw_only=True)
class JudgeResults:
    """Of a judge's `trials`, each is `answered`, `disputed` or `owed` (counted by dialog)."""

    judge: str
    excluded: bool
    trials: int
    answered: int
    # Trials with conflicting answers or edited options: named in the problems, and not counted.
    disputed: int
    owed: Mapping[str, int]
    median_seconds: float | None
    # Hosted answers of others who held this place, or a copy of it: kept, and not counted.
    released_answers: int
    # Signs of carelessness, in words.
    flags: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CheckedJudge(JudgeResults):
    """One who answered `checks` trials that said what to answer."""

    checks: int
    checks_passed: int


@dataclass(frozen=True, kw_only=True)
class KeyResults(ABC):
    """What holds for every question, whose subclass adds its figures.

    `current` is false for a key whose bundles this run no longer exports.
    """

    question: str
    current: bool
    system: str
    simulated: bool
    trials: int
    # Of all judges, the excluded ones too.
    answered: int
    judges: tuple[JudgeResults, ...]
    # Trials whose choice is the researcher's ruling in settled.csv.
    settled: tuple[str, ...]
    items: int
    protocol: str
    # As in the key. These trials are in no figure.
    unsent: Mapping[str, int]
    # How many dialogs, or groups of them, the answers are on.
    groups: int
    # The ways by which answers came, in words.
    routes: tuple[str, ...]
    design: Design | None
    # What the jackknife leaves out besides judges: dialogs, groups of dialogs, or items.
    unit: str
    # As in the key.
    items_by_judges: Mapping[int, int]
    items_by_system: Mapping[str, int]
    # By the researcher's question, how many judges replied.
    replies: Mapping[str, int]
    # Those whose hosted answers are set aside, by reason: "released", "timed out" or "copy".
    uncounted_people: Mapping[str, int]
    # How often someone withdrew.
    erased: int

    @abstractmethod
    def headline(self) -> Mapping[str, Any]:
        """The figures for the top of judgments.json."""

    @abstractmethod
    def lines(self) -> Iterator[str]:
        """The figures for the end of a run."""

    @abstractmethod
    def with_everyone(self) -> str:
        """The main result before exclusions, as a clause."""

    @property
    def has_several(self) -> bool:
        return "," in self.system

    @property
    def flagged(self) -> list[JudgeResults]:
        """Those that the researcher has yet to decide about."""
        return [judge for judge in self.judges if judge.flags and not judge.excluded]

    def title(self, source: str) -> str:
        others = {"human": "the speaker", "system": title_of(self.system)}
        return others.get(source, title_of(source))


@dataclass(frozen=True)
class Judgments:
    """`key` is the headline's. It is None, and `keys` empty, when there are only problems."""

    key: str | None
    # The keys that have answers, oldest first.
    keys: Mapping[str, KeyResults]
    # Everything that was not counted, and why. Files are named relative to the study folder.
    problems: tuple[Problem, ...]
    headline: Mapping[str, Any]

    def stored(self) -> dict[str, Any]:
        """The headline's figures stand at the top. It names no returned file."""
        rest = {"keys": self.keys, "problems": [*published(self.problems)]}
        return {"format": FORMAT, "key": self.key, **self.headline, **rest}

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Judgments":
        keys: dict[str, KeyResults] = {
            name: msgspec.convert(
                each, part_of(each["question"], "results").QuestionResults, str_keys=True
            )
            for name, each in stored["keys"].items()
        }
        problems = msgspec.convert(stored["problems"], tuple[Problem, ...])
        return cls(stored["key"], keys, problems, keys[stored["key"]].headline() if keys else {})


def summary_lines(judgments: Judgments) -> list[str]:
    lines: list[str] = []
    if judgments.key is not None:
        lines += _key_lines(judgments.key, judgments.keys[judgments.key])
    lines += (
        f"Key {name} has {results.answered} of {results.trials} answers, reported apart."
        for name, results in judgments.keys.items()
        if name != judgments.key
    )
    if problems := judgments.problems:
        lines.append(f"NOT ALL THAT WAS RETURNED IS COUNTED. Problems ({len(problems)}):")
        lines += (f"  {problem}" for problem in problems[:_LISTED_AT_MOST])
        if len(problems) > _LISTED_AT_MOST:
            lines.append(f"  and {len(problems) - _LISTED_AT_MOST} more, in {PRIVATE}")
    return lines


def _key_lines(name: str, key: KeyResults) -> Iterator[str]:
    notes = [] if key.current else ["an earlier export, NOT the current one"]
    notes += ["simulated corpus"] if key.simulated else []
    label = f"key {name} ({'; '.join(notes)})" if notes else f"key {name}"
    yield f"Judgments for {label}: {key.answered} of {key.trials} trials answered."
    yield from key.lines()
    if excluded := [judge.judge for judge in key.judges if judge.excluded]:
        names = first_few(excluded, _LISTED_AT_MOST)
        yield f"  Excluded above: {names}. With every judge, {key.with_everyone()}."
    if flagged := [f"{judge.judge} ({'; '.join(judge.flags)})" for judge in key.flagged]:
        yield f"  CHECK THESE JUDGES, who are counted: {first_few(flagged, _LISTED_AT_MOST)}."
    if owing := [f"{each.judge} ({sum(each.owed.values())})" for each in key.judges if each.owed]:
        yield f"  Answers still owed: {first_few(owing, _LISTED_AT_MOST)}."
    if key.settled:
        yield f"  Choices taken from settled.csv: {len(key.settled)}."
    if released := sum(judge.released_answers for judge in key.judges):
        yield f"  Answers of released places and further copies, kept but not counted: {released}."
