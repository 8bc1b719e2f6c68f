"""blindness.json: how often the speaker's option can be found without reading the dialog."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from pipeline.proportions import wilson

FORMAT = 1
GUESSERS = {
    "gap_length": "the gap's length",
    "own_words": "unusual words",
    "option_length": "the longer option",
    "echo": "the words after the gap",
}
# The shares that count as chance, and the fewest pairs that can show a share to be one of them.
_CHANCE, _ENOUGH = (0.4, 0.6), 50
_Z = 1.96


class Verdict(StrEnum):
    CHANCE = "near chance"
    UNKNOWN = "too few pairs to tell"
    TELLS = "tells the speaker"


@dataclass(frozen=True)
class Guesses:
    """Of the pairs on which a guesser chose, it `found` the speaker's option in so many.

    In a control, both are means over all the ways to shuffle.
    """

    decided: float
    found: float

    @property
    def share(self) -> float | None:
        return self.found / self.decided if self.decided else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if self.share is None:
            return 0.0, 1.0
        centre, reach = wilson(self.share, self.decided, _Z)
        return centre - reach, centre + reach

    @property
    def verdict(self) -> Verdict:
        """A guesser that is reliably wrong tells as much as one that is right."""
        low, high = self.interval
        if self.decided < _ENOUGH:
            return Verdict.UNKNOWN if low <= 0.5 <= high else Verdict.TELLS
        return Verdict.CHANCE if _CHANCE[0] <= (self.share or 0) <= _CHANCE[1] else Verdict.TELLS

    def __str__(self) -> str:
        pairs = "1 pair" if round(self.decided) <= 1 else f"{self.decided:,.0f} pairs"
        return "no pair" if self.share is None else f"{self.share:.0%} of {pairs}"


@dataclass(frozen=True)
class Guessers:
    gap_length: Guesses
    own_words: Guesses
    option_length: Guesses
    echo: Guesses


@dataclass(frozen=True)
class Check(Guessers):
    """In the `control`, the other options say the speakers' frames, shuffled among the items."""

    control: Guessers


@dataclass(frozen=True)
class Blindness(Check):
    """Its own figures are the sums over the rival `sources`. Those can cancel out, so each verdict
    goes by one source.
    """

    sources: Mapping[str, Check]
    protocol: str
    simulated: bool
    format: int

    def rows(self) -> Iterator[tuple[str, str, Guesses, Guesses]]:
        """A source, what a guesser goes by, and its result on the real pairs and in the control."""
        for source, check in self.sources.items():
            for name, title in GUESSERS.items():
                yield source, title, getattr(check, name), getattr(check.control, name)

    @property
    def is_telling(self) -> bool:
        """Whether the design itself, and not a source's habits, gives the speaker away."""
        return any(control.verdict is Verdict.TELLS for *_, control in self.rows())

    def findings(self) -> Iterator[str]:
        """In sentences: the verdict on the design, and then each cue."""
        verdicts = [control.verdict for *_, control in self.rows()]
        if self.is_telling:
            remedy = " The strict protocol removes such cues." * (self.protocol == "paper")
            yield f"This design gives the speaker away, also with shuffled frames.{remedy}"
        else:
            unknown = verdicts.count(Verdict.UNKNOWN)
            yield (
                f"{len(verdicts) - unknown} of {len(verdicts)} controls are near chance"
                + (f", and {unknown} have too few pairs to tell." if unknown else ".")
            )
        in_control = [
            (s, by, each) for s, by, _, each in self.rows() if each.verdict is Verdict.TELLS
        ]
        in_pairs = [
            (s, by, each) for s, by, each, _ in self.rows() if each.verdict is Verdict.TELLS
        ]
        for where, cues in (
            ("In the control", in_control),
            ("In the real pairs, which also carry each source's habits", in_pairs),
        ):
            if cues:
                found = "; ".join(f"against {s} by {by} in {each}" for s, by, each in cues)
                yield f"{where}, the speaker's option is picked {found}."

    def summary_lines(self) -> list[str]:
        first, *cues = self.findings()
        return [f"  Blindness ({self.protocol} protocol): {first}", *(f"    {cue}" for cue in cues)]
