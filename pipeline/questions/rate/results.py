"""What the ratings came to. What the answers cannot give is None."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.corpus.settings import Scale
from pipeline.score.results import CheckedJudge, Contrast, KeyResults, Rate


@dataclass(frozen=True)
class Rated:
    """One source on one scale. `counts` and `shares` are those of each rating, from 1 to 7."""

    source: str
    scale: str
    n: int
    mean: Rate
    counts: tuple[int, ...]
    shares: tuple[Rate, ...]


@dataclass(frozen=True)
class RaterAgreement:
    """Krippendorff's ordinal `alpha`, on the `phrases` that several judges rated in one gap."""

    phrases: int
    alpha: Rate


@dataclass(frozen=True)
class RatingFigures:
    """`differences` and `agreement` go by scale."""

    ratings: tuple[Rated, ...]
    differences: Mapping[str, tuple[Contrast, ...]]
    agreement: Mapping[str, RaterAgreement]


@dataclass(frozen=True, kw_only=True)
class Rater(CheckedJudge):
    # Over all scales.
    mean: float | None


@dataclass(frozen=True, kw_only=True)
class QuestionResults(KeyResults):
    judges: tuple[Rater, ...]
    scales: Mapping[str, Scale]
    # After the declared exclusions.
    results: RatingFigures
    # With every judge; None if no one is excluded.
    before_exclusions: RatingFigures | None

    def headline(self) -> Mapping[str, Any]:
        return vars(self.results)

    def with_everyone(self) -> str:
        rated = (self.before_exclusions or self.results).ratings
        means = (f"{each.source} {each.mean.value:.2f} for {each.scale}" for each in rated)
        return f"the means are: {', '.join(means) or 'not yet known'}"

    def lines(self) -> Iterator[str]:
        for scale, agreement in self.results.agreement.items():
            yield f"  For {scale}, from 1 to 7; ordinal alpha {agreement.alpha.written('.2f')}:"
            for each in (each for each in self.results.ratings if each.scale == scale):
                yield f"    {each.source}: {each.mean.written('.2f')}, from {each.n} ratings"
            for pair in self.results.differences[scale]:
                first, second = pair.sources
                yield f"    {first} is {pair.verdict} {second}: {pair.difference.written('+.2f')}"
