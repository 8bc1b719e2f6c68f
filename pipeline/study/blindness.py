"""blindness.json: how often the speaker's option can be found without reading the dialog."""

from dataclasses import dataclass

from pipeline.proportions import wilson

FORMAT = 1
# A guesser does well if it finds more than this share, and chance lies outside its interval.
_TOO_MANY = 0.6
_Z = 1.96
_GUESSERS = {"gap_length": "the gap's length", "own_words": "unusual words"}


@dataclass(frozen=True)
class Guesses:
    """Of the pairs on which a guesser chose, it `found` the speaker's option in so many."""

    decided: int
    found: int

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
    def does_well(self) -> bool:
        return (self.share or 0) > _TOO_MANY and self.interval[0] > 0.5

    def __str__(self) -> str:
        pairs = "1 pair" if self.decided == 1 else f"{self.decided:,} pairs"
        return "no pair" if self.share is None else f"{self.share:.0%} of {pairs}"


@dataclass(frozen=True)
class Guessers:
    gap_length: Guesses
    own_words: Guesses

    @property
    def by_title(self) -> dict[str, Guesses]:
        return {title: getattr(self, name) for name, title in _GUESSERS.items()}

    @property
    def do_well(self) -> bool:
        return self.gap_length.does_well or self.own_words.does_well


@dataclass(frozen=True)
class Blindness(Guessers):
    """In the `control`, the other options say the speakers' frames, shuffled among items."""

    control: Guessers
    protocol: str
    simulated: bool
    format: int = FORMAT

    @property
    def advice(self) -> str:
        if not (self.do_well or self.control.do_well):
            return ""
        if self.protocol == "paper":
            return "Judges could tell the speaker's option in the same way. Use --protocol strict."
        if self.control.do_well:
            return (
                "Even under the strict protocol, the options of this corpus give the speaker away."
            )
        return "The control is not clearly above chance, so the sources' habits may explain this."

    def summary_lines(self) -> list[str]:
        found = " and ".join(f"by {title} in {each}" for title, each in self.by_title.items())
        control = " and ".join(map(str, self.control.by_title.values()))
        line = f"  Blindness ({self.protocol} protocol): the speaker's option is found {found}"
        advice = [f"    {self.advice}"] if self.advice else []
        return [f"{line}; in the control, {control}", *advice]
