"""What the choices came to. Rates are fractions, and what the answers cannot give is None."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.evaluation.results import verdict
from pipeline.score.results import Bounds, JudgeResults, KeyResults, Rate


@dataclass(frozen=True)
class Comparison:
    """How often each source was preferred, in the order of the comparison's name.

    The paper gives `first_or_equal` for system against human, and `second_preferred` for the two
    comparisons with random. Those two estimates take in the `unsent` identical pairs, as ties.
    """

    n: int
    first: int
    second: int
    equal: int
    first_or_equal: Rate
    second_preferred: Rate
    unsent: int


@dataclass(frozen=True)
class Comparisons:
    system_vs_human: Comparison
    system_vs_random: Comparison
    human_vs_random: Comparison


@dataclass(frozen=True)
class Pair:
    """Its `lead` is the first source's wins less its losses, as a share of the trials.

    Those take in the `unsent` ties. The interval and `p` allow for the number of comparisons that
    it is `among`.
    """

    sources: tuple[str, str]
    n: int
    first: int
    second: int
    equal: int
    lead: Rate
    p: float
    among: int
    unsent: int

    @property
    def verdict(self) -> str:
        return verdict(self.first - self.second, self.p)


@dataclass(frozen=True)
class Ranked:
    """A difference of two strengths is the log odds of one source being preferred to the other."""

    source: str
    strength: float
    interval: Bounds | None

    @property
    def rate(self) -> Rate:
        return Rate(self.strength, self.interval)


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


@dataclass(frozen=True, kw_only=True)
class JudgeChoices(JudgeResults):
    option_1: int
    option_2: int
    equal: int
    # The share of option 1 where a side was chosen, and a two-sided binomial test against half.
    option_1_share: float | None
    side_bias_p: float | None
    # The attention check: answered trials with the same text twice, and those called equal.
    identical: int
    identical_called_equal: int


@dataclass(frozen=True, kw_only=True)
class QuestionResults(KeyResults):
    judges: tuple[JudgeChoices, ...]
    # After the declared exclusions.
    results: Scores
    # With every judge; None if no one is excluded.
    before_exclusions: Scores | None
    borrowed_items: tuple[str, ...]

    @property
    def shown(self) -> Figures:
        """For ranking and agreement, which need answers. Strictly, identical pairs have few."""
        return self.counted_in(self.results)

    def counted_in(self, scores: Scores) -> Figures:
        return scores.with_identical if self.protocol == "paper" else scores.without_identical

    @property
    def identical(self) -> int:
        """Answers to pairs in which the system's text is the speaker's."""
        every, differing = self.results.with_identical, self.results.without_identical
        return every.comparisons.system_vs_human.n - differing.comparisons.system_vs_human.n

    def headline(self) -> Mapping[str, Any]:
        every = self.results.with_identical
        figures = {"comparisons": every.comparisons, "agreement": self.shown.agreement}
        return figures | {"pairs": every.pairs, "ranking": self.shown.ranking}

    def with_everyone(self) -> str:
        scores = self.before_exclusions or self.results
        if self.has_several:
            return f"the ranking is {_ranking(self.counted_in(scores))}"
        return f"the system {_outcomes(scores.without_identical.comparisons.system_vs_human)}"

    def lines(self) -> Iterator[str]:
        differing = self.results.without_identical
        yield "  Where the two texts differ:"
        for pair in differing.pairs:
            first, second = pair.sources
            name = first if self.has_several else first.title()
            reliably = " (a reliable difference)" * pair.verdict.startswith("reliably")
            yield f"    {name} against {second}: {_outcomes(pair)}{reliably}"
        if (agreement := differing.agreement).pairs:
            kappa = "kappa " + Rate(agreement.kappa, agreement.kappa_interval).written(".2f")
            yield f"    Judges agreed on {agreement.agreed} of {agreement.pairs} pairs: {kappa}"
        if self.has_several:
            yield f"  Ranking: {_ranking(self.shown)}."
            return
        unsent = (
            f"; {count} more were not sent" if (count := self.unsent.get("system_vs_human")) else ""
        )
        yield f"  The system's text was the speaker's in {self.identical} further trials{unsent}."
        main = self.results.with_identical.comparisons.system_vs_human
        rate = f"{main.first_or_equal.written('.1%')} of {main.n + main.unsent}"
        yield f"  With those, as the paper counts: equal or preferred in {rate}"


def _ranking(figures: Figures) -> str:
    ranked = (f"{r.source} {r.rate.written('+.2f')}" for r in figures.ranking)
    return ", ".join(ranked) or "not yet known"


def _outcomes(comparison: Comparison | Pair) -> str:
    return f"won {comparison.first}, tied {comparison.equal}, lost {comparison.second}"
