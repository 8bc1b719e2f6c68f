"""The systems' results: which can be asked for, their files, and a few lines for a run's end.

Rates are fractions; None is "nothing to count".
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from pipeline.features.values import FAMILIES
from pipeline.systems.lineup import ALWAYS_REPORTED, LEAD, Entrant, Lineup, Standing

Interval = tuple[float, float]

FORMAT = 1
SIGNIFICANCE = 0.05
MEASURES = {"exact_match": "Exact match", "pronouns": "Pronoun or description"}

# The slow analyses, and the variants of cross-validation that each takes.
FOLDS = 5
USUAL, SHUFFLED = "usual", "shuffled"
WITHOUT = {f"without-{family}": features for family, features in FAMILIES.items()}
SHARES = {"one-sixteenth": 1 / 16, "one-eighth": 1 / 8, "one-quarter": 1 / 4, "one-half": 1 / 2}
ANALYSES = {
    "cross-validation": (),
    "ablation": tuple(WITHOUT),
    "learning-curve": tuple(SHARES),
    "shuffled": (SHUFFLED,),
}


def variants_for(analyses: Collection[str]) -> list[str]:
    """Every analysis is measured against the usual cross-validation."""
    extra = [variant for name in ANALYSES if name in analyses for variant in ANALYSES[name]]
    return [USUAL, *extra] if analyses else []


def trained_in(variant: str, lineup: Lineup) -> Lineup:
    """A table has texts for the test dialogs alone, and the other variants vary only the lead."""
    if variant != USUAL:
        return {LEAD.name: LEAD}
    return {n: e for n, e in lineup.items() if not e.is_table and e.standing != Standing.CONTROL}


@dataclass(frozen=True)
class Difference:
    """The accuracy of `first` less that of `second`, on the same targets."""

    first: str
    second: str
    difference: float
    interval: Interval | None
    p: float

    @property
    def is_reliable(self) -> bool:
        return self.p < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if not self.is_reliable:
            return "not reliably better than"
        return "reliably better than" if self.difference > 0 else "reliably worse than"


@dataclass(frozen=True)
class Accuracies:
    """By system, for those that this measure applies to."""

    n: int
    dialogs: int
    rates: Mapping[str, float]
    intervals: Mapping[str, Interval | None]
    differences: tuple[Difference, ...]

    def published(self, systems: Collection[str]) -> dict[str, object]:
        always = {name: self.rates.get(name) for name in ALWAYS_REPORTED}
        tests = {"intervals": self.intervals, "differences": self.differences}
        further = {name: self.rates.get(name) for name in systems}
        return {"n": self.n, "dialogs": self.dialogs, **always, **tests, **further}


@dataclass(frozen=True)
class PronounUse:
    """`over_generated` counts pronouns where the speaker described; `missed`, the reverse."""

    pronouns: int
    over_generated: int
    missed: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class SlotScores:
    """`confusions` counts by the speaker's value, then the system's."""

    accuracy: float
    macro_f1: float
    confusions: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Metrics:
    """`pronouns`, `human_pronouns` and `use` are on anaphoric targets.

    `slots` is by system, then by det, head, mod or the whole frame.
    """

    simulated: bool
    entrants: tuple[Entrant, ...]
    exact_match: Accuracies
    pronouns: Accuracies
    human_pronouns: int
    use: Mapping[str, PronounUse]
    slots: Mapping[str, Mapping[str, SlotScores]]

    @property
    def lineup(self) -> Lineup:
        return {entrant.name: entrant for entrant in self.entrants}

    def accuracies(self, measure: str) -> Accuracies:
        return self.pronouns if measure == "pronouns" else self.exact_match

    def title(self, system: str, measure: str = "exact_match") -> str:
        return self.lineup[system].title_in(measure)

    def verdicts(self, measure: str) -> list[Difference]:
        """The lead system against each baseline."""
        return [test for test in self.accuracies(measure).differences if test.first == LEAD.name]

    def published(self) -> dict[str, object]:
        """metrics.json."""
        use = {"human_pronouns": self.human_pronouns, "use": self.use}
        return {
            "simulated": self.simulated,
            "exact_match": self.exact_match.published(self.slots),
            "pronouns": self.pronouns.published(self.lineup) | use,
            "slots": self.slots,
            "format": FORMAT,
        }

    def headlines(self, heading: str) -> Iterator[str]:
        yield f"{heading}{' (simulated)' * self.simulated}:"
        clauses = []
        for measure, title in MEASURES.items():
            if (found := self.accuracies(measure)).n:
                rates = (
                    f"{self.title(name, measure).removeprefix('the ')} {rate:.1%}"
                    for name, rate in found.rates.items()
                )
                yield f"  {title} (n={found.n:,}): {', '.join(rates)}"
                test = self.verdicts(measure)[0]
                rival = self.title(test.second, measure)
                clauses.append(f"{test.verdict} {rival} ({p_value(test.p)})")
        yield f"  {LEAD.title.capitalize()} are {' and '.join(clauses)}."
        if 2 / 2**self.exact_match.dialogs >= SIGNIFICANCE:  # the smallest p that the test can give
            yield "  So few dialogs cannot show a reliable difference; cross-validation uses all."


@dataclass(frozen=True)
class Variant:
    """The lead system's cross-validated exact match under one change, set against the usual."""

    name: str
    training_targets: int
    accuracy: float
    interval: Interval | None
    change: Difference

    def published(self) -> dict[str, object]:
        return {LEAD.name if name == "accuracy" else name: v for name, v in vars(self).items()}


@dataclass(frozen=True)
class Analyses:
    folds: int
    cross_validation: Metrics
    ablation: tuple[Variant, ...] = ()
    learning_curve: tuple[Variant, ...] = ()
    shuffled: Variant | None = None

    def published(self) -> dict[str, object]:
        """analyses.json."""
        return {
            "folds": self.folds,
            "cross_validation": self.cross_validation.published(),
            "ablation": [variant.published() for variant in self.ablation],
            "learning_curve": [variant.published() for variant in self.learning_curve],
            "shuffled": self.shuffled and self.shuffled.published(),
            "format": FORMAT,
        }


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
