"""What the judges' answers came to: out/judgments.json, and a few lines for the end of a run.

Rates are fractions. A figure that the answers cannot give is None.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pipeline.corpus.names import first_few
from pipeline.errors import Problem
from pipeline.evaluation.results import verdict
from pipeline.study.keys import Design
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


@dataclass(frozen=True)
class Comparison:
    """How often each source was preferred, in the order of the comparison's name.

    The paper gives `first_or_equal` for system against human, and `second_preferred` for the two
    comparisons with random.
    """

    n: int
    first: int
    second: int
    equal: int
    first_or_equal: Rate
    second_preferred: Rate


@dataclass(frozen=True)
class Comparisons:
    system_vs_human: Comparison
    system_vs_random: Comparison
    human_vs_random: Comparison


@dataclass(frozen=True)
class Pair:
    """Its `lead` is the first source's wins less its losses, as a share of the trials.

    That interval and `p` allow for the number of pairs.
    """

    sources: tuple[str, str]
    n: int
    first: int
    second: int
    equal: int
    lead: Rate
    p: float

    @property
    def verdict(self) -> str:
        return verdict(self.first - self.second, self.p)


@dataclass(frozen=True)
class Ranked:
    """A difference of two strengths is the log odds of one source being preferred to the other."""

    source: str
    strength: float
    interval: Bounds | None


@dataclass(frozen=True)
class Agreement:
    """Whether the judges who compared the same two sources on an item preferred the same."""

    pairs: int
    agreed: int
    raw: float | None
    expected: float | None
    kappa: float | None
    raw_interval: Bounds | None
    kappa_interval: Bounds | None
    alpha: float | None = None
    alpha_interval: Bounds | None = None


@dataclass(frozen=True)
class Figures:
    """Every result for one set of answers."""

    comparisons: Comparisons
    agreement: Agreement
    # Parts of system against human. Only the items that both of their judges answered.
    doubly_judged: Comparison
    # Only the items whose system text has the speaker's own modifier, and only the others.
    borrowed: Comparison
    not_borrowed: Comparison
    pairs: tuple[Pair, ...] = ()
    ranking: tuple[Ranked, ...] = ()


@dataclass(frozen=True)
class Scores:
    with_identical: Figures
    without_identical: Figures


@dataclass(frozen=True)
class JudgeResults:
    """Of a judge's `trials`, each is `answered`, `disputed` or `owed` (counted by dialog)."""

    judge: str
    excluded: bool
    trials: int
    answered: int
    # Trials with conflicting answers or edited options: named in the problems, and not counted.
    disputed: int
    owed: Mapping[str, int]
    option_1: int
    option_2: int
    equal: int
    # The share of option 1 where a side was chosen, and a two-sided binomial test against half.
    option_1_share: float | None
    side_bias_p: float | None
    median_seconds: float | None
    # The attention check: answered trials with the same text twice, and those called equal.
    identical: int
    identical_called_equal: int
    # Hosted answers of earlier holders of this place, which was released: kept, and not counted.
    released_answers: int
    about: Mapping[str, str]
    # Signs of carelessness, in words.
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeyResults:
    """`current` is false for a key whose bundles this run no longer exports."""

    current: bool
    system: str
    simulated: bool
    trials: int
    # Of all judges, the excluded ones too.
    answered: int
    # After the declared exclusions.
    results: Scores
    # With every judge; None if no one is excluded.
    before_exclusions: Scores | None
    judges: tuple[JudgeResults, ...]
    borrowed_items: tuple[str, ...]
    # Trials whose choice is the researcher's ruling in settled.csv.
    settled: tuple[str, ...]
    items: int = 0
    protocol: str = "paper"
    # By comparison: pairs of identical texts that no judge got. They are in no figure here.
    unsent: Mapping[str, int] = field(default_factory=dict)
    # How many dialogs, or groups of them, the answers are on.
    groups: int = 0
    # The ways by which answers came, in words.
    routes: tuple[str, ...] = ()
    # By comparison: the share of the design's pairs, sent or not, whose two texts are the same.
    identical_share: Mapping[str, float] = field(default_factory=dict)
    design: Design | None = None

    def with_all_ties(self, scores: Scores, comparison: str, rate: str) -> Rate:
        """A rate as the paper counts it: with every identical pair, sent or not, as a tie."""
        found: Rate = getattr(getattr(scores.without_identical.comparisons, comparison), rate)
        share = self.identical_share.get(comparison, 0.0)

        def mixed(value: float) -> float:
            return round((1 - share) * value + share * (rate == "first_or_equal"), 6)

        ends = found.interval and Bounds(mixed(found.interval.low), mixed(found.interval.high))
        return Rate(None if found.value is None else mixed(found.value), ends)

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

    @property
    def identical(self) -> int:
        """Answers to pairs in which the system's text is the speaker's."""
        every, differing = self.results.with_identical, self.results.without_identical
        return every.comparisons.system_vs_human.n - differing.comparisons.system_vs_human.n


@dataclass(frozen=True)
class Judgments:
    """`comparisons`, `agreement`, `pairs` and `ranking` repeat `keys[key].results.with_identical`.

    `key` is None, and `keys` empty, when there are only problems to report.
    """

    format: int
    key: str | None
    comparisons: Comparisons
    agreement: Agreement
    # The keys that have answers, oldest first.
    keys: Mapping[str, KeyResults]
    # Everything that was not counted, and why. Files are named relative to the study folder.
    problems: tuple[Problem, ...]
    pairs: tuple[Pair, ...] = ()
    ranking: tuple[Ranked, ...] = ()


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
            lines.append(f"  and {len(problems) - _LISTED_AT_MOST} more, in judgments.json")
    return lines


def _key_lines(name: str, key: KeyResults) -> Iterator[str]:
    notes = [] if key.current else ["an earlier export, NOT the current one"]
    notes += ["simulated corpus"] if key.simulated else []
    label = f"key {name} ({'; '.join(notes)})" if notes else f"key {name}"
    yield f"Judgments for {label}: {key.answered} of {key.trials} trials answered."
    yield from _figure_lines(key)
    if key.before_exclusions:
        excluded = first_few(
            [judge.judge for judge in key.judges if judge.excluded], _LISTED_AT_MOST
        )
        main = key.before_exclusions.without_identical.comparisons.system_vs_human
        everyone = f"system {_outcomes(main)}"
        if key.has_several:
            everyone = f"ranking is {_ranking(key.before_exclusions.with_identical)}"
        yield f"  Excluded above: {excluded}. With every judge, the {everyone}."
    if flagged := [f"{judge.judge} ({'; '.join(judge.flags)})" for judge in key.flagged]:
        yield f"  CHECK THESE JUDGES, who are counted: {first_few(flagged, _LISTED_AT_MOST)}."
    if owing := [f"{each.judge} ({sum(each.owed.values())})" for each in key.judges if each.owed]:
        yield f"  Answers still owed: {first_few(owing, _LISTED_AT_MOST)}."
    if key.settled:
        yield f"  Choices taken from settled.csv: {len(key.settled)}."
    if released := sum(judge.released_answers for judge in key.judges):
        yield f"  Answers of released places, kept but not counted: {released}."


def _figure_lines(key: KeyResults) -> Iterator[str]:
    differing = key.results.without_identical
    yield "  Where the two texts differ:"
    for pair in differing.pairs:
        first, second = pair.sources
        name = first if key.has_several else first.title()
        reliably = " (a reliable difference)" * pair.verdict.startswith("reliably")
        yield f"    {name} against {second}: {_outcomes(pair)}{reliably}"
    if (agreement := differing.agreement).pairs:
        kappa = _kappa(agreement.kappa) + _range(agreement.kappa_interval, ".2f")
        yield f"    Judges agreed on {agreement.agreed} of {agreement.pairs} pairs: {kappa}"
    if key.has_several:
        yield f"  Ranking, by all answers: {_ranking(key.results.with_identical)}."
        return
    unsent = f"; {count} more were not sent" if (count := key.unsent.get("system_vs_human")) else ""
    yield f"  The system's text was the speaker's in {key.identical} further trials{unsent}."
    if key.protocol == "paper":
        main = key.results.with_identical.comparisons.system_vs_human
        rate = _rate(main.first_or_equal, main.n)
        yield f"  With those, as in the paper: equal or preferred in {rate}"
    elif (tied := key.with_all_ties(key.results, "system_vs_human", "first_or_equal")).value:
        rate = f"{tied.value:.1%}{_range(tied.interval, '.1%')}"
        yield f"  With all those as ties, as the paper counts: equal or preferred in {rate}"


def _ranking(figures: Figures) -> str:
    ranked = (f"{r.source} {r.strength:+.2f}{_range(r.interval, '+.2f')}" for r in figures.ranking)
    return ", ".join(ranked) or "not yet known"


def _outcomes(comparison: Comparison | Pair) -> str:
    return f"won {comparison.first}, tied {comparison.equal}, lost {comparison.second}"


def _rate(rate: Rate, count: int) -> str:
    if rate.value is None:
        return "unknown (no answers)"
    return f"{rate.value:.1%} of {count}{_range(rate.interval, '.1%')}"


def _kappa(kappa: float | None) -> str:
    return "kappa undefined" if kappa is None else f"kappa {kappa:.2f}"


def _range(interval: Bounds | None, style: str) -> str:
    return f" (95% CI {interval.low:{style}} to {interval.high:{style}})" if interval else ""
