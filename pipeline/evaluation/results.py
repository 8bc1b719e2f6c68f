"""The systems' results: which can be asked for, and their files.

Rates are fractions; None is "nothing to count".
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from pipeline.features.values import FAMILIES
from pipeline.systems.lineup import TREES, Entrant, Lineup, Standing

Interval = tuple[float, float]

FORMAT = 1
SIGNIFICANCE = 0.05
MEASURES = {"exact_match": "Exact match", "pronouns": "Pronoun or description"}
# The same question as "pronouns", answered by the summed chances of a system that has chances.
SUMMED = "pronouns_summed"
# A table is suspected of having seen its answers below this p, and is then marked so.
SUSPICION = 0.01
SUSPECT = " (may have seen answers)"

# What the model listener gets beside the systems' words. No system can have these names.
HUMAN, NO_PHRASE, BY_CHANCE = "human", "no phrase", "by chance"

# The documented files single out the trees, and nothing else in this package does: analyses.json
# varies them alone, and predictions.csv has another name for them.
VARIED = TREES.name
COLUMN_NAMES = {TREES.name: "system"}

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
    """A table or a chat model has texts for the test dialogs alone, so it takes no part."""
    if variant != USUAL:
        return {VARIED: lineup[VARIED]}
    return {n: e for n, e in lineup.items() if not e.is_file and e.standing != Standing.CONTROL}


@dataclass(frozen=True)
class Difference:
    """The accuracy of `first` less that of `second`, on the same targets.

    The interval and `p` allow for the number of comparisons that it is `among`. That is 0 for one
    that the study was not run to make, which is not corrected.
    """

    first: str
    second: str
    difference: float
    interval: Interval | None
    p: float
    among: int

    @property
    def is_reliable(self) -> bool:
        return self.p < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        return verdict(self.difference, self.p)


def verdict(lead: float, p: float) -> str:
    if not lead:
        return "level with"
    reliably = f"reliably {'better' if lead > 0 else 'worse'} than"
    standing = "ahead of" if lead > 0 else "behind"
    return reliably if p < SIGNIFICANCE else f"{standing} but not {reliably}"


@dataclass(frozen=True)
class Accuracies:
    """By system, for those that this measure applies to."""

    n: int
    dialogs: int
    groups: int
    rates: Mapping[str, float]
    intervals: Mapping[str, Interval | None]
    differences: tuple[Difference, ...]

    def published(self, systems: Collection[str]) -> dict[str, object]:
        sizes = {"n": self.n, "dialogs": self.dialogs, "groups": self.groups}
        rates = {name: self.rates.get(name) for name in systems}
        return {**sizes, **rates, "intervals": self.intervals, "differences": self.differences}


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
class TextScores:
    """Means over the targets, against the speaker's text. `intervals` goes by these names."""

    exact: float
    word_edits: float
    character_edits: float
    chrf: float
    intervals: Mapping[str, Interval | None]


@dataclass(frozen=True)
class Peeking:
    """A table's exact match on the items that a later line of contexts.jsonl shows, and the rest.

    `reference` is the best built-in system. `p_drop` is for the table's fall from the shown items
    to the hidden ones, and `p_lead` for its lead over the reference on the shown ones.
    """

    shown: int
    hidden: int
    on_shown: float | None
    on_hidden: float
    reference: str
    reference_on_shown: float | None
    reference_on_hidden: float
    p_drop: float
    p_lead: float

    @property
    def is_suspect(self) -> bool:
        return min(self.p_drop, self.p_lead) < SUSPICION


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
    pronouns_summed: Accuracies
    # The systems that have chances. In `pronouns_summed`, the others answer as ever.
    summing: tuple[str, ...]
    texts: Mapping[str, TextScores]
    # For each system that is a table.
    peeking: Mapping[str, Peeking]
    # The replies that were no phrase, by system and cause.
    misses: Mapping[str, Mapping[str, int]]
    # How often the model listener finds the target. Cross-validation has none.
    listener: Accuracies | None = None

    @property
    def suspected(self) -> tuple[str, ...]:
        """The names of the systems that seem to have seen their answers."""
        return tuple(name for name, test in self.peeking.items() if test.is_suspect)

    @property
    def lineup(self) -> Lineup:
        return {entrant.name: entrant for entrant in self.entrants}

    def accuracies(self, measure: str) -> Accuracies:
        found: Accuracies = getattr(self, measure)
        return found

    def title(self, system: str, measure: str = "exact_match") -> str:
        """With the mark of suspicion, which thus stands wherever a score does."""
        return self.lineup[system].title_in(measure) + SUSPECT * (system in self.suspected)

    def suspicions(self) -> Iterator[str]:
        for name in self.suspected:
            test = self.peeking[name]
            yield (
                f"Do not quote the results of {self.lineup[name].title}: it may have seen the "
                f"answers. It matches {test.on_shown:.1%} of the {test.shown:,} phrases that a "
                f"later line of contexts.jsonl shows, and {test.on_hidden:.1%} of the other "
                f"{test.hidden:,}, against {test.reference_on_shown:.1%} and "
                f"{test.reference_on_hidden:.1%} for {self.title(test.reference)}. "
                "Generate each answer from its own line alone."
            )

    def published(self) -> dict[str, object]:
        """metrics.json."""
        use = {"human_pronouns": self.human_pronouns, "use": self.use}
        return {
            "simulated": self.simulated,
            "exact_match": self.exact_match.published(self.slots),
            "pronouns": self.pronouns.published(self.lineup) | use,
            "slots": self.slots,
            SUMMED: self.pronouns_summed.published(self.lineup),
            "texts": self.texts,
            "listener": self.listener and self.listener.published(self.listener.rates),
            "misses": self.misses,
            "suspected": self.suspected,
            "peeking": self.peeking,
            "format": FORMAT,
        }


@dataclass(frozen=True)
class Variant:
    """The varied system's cross-validated exact match under one change, set against the usual."""

    name: str
    training_targets: int
    accuracy: float
    interval: Interval | None
    change: Difference

    def published(self) -> dict[str, object]:
        return {VARIED if name == "accuracy" else name: v for name, v in vars(self).items()}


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
