"""Times and stretches of time, compared with the tolerance that annotation files need."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

# Anvil keeps times as 32-bit floats, so equal times drift apart from save to save.
_TOLERANCE = 0.001


def at_or_before(time: float, other: float) -> bool:
    return time <= other + _TOLERANCE


def at_or_after(time: float, other: float) -> bool:
    return time >= other - _TOLERANCE


def count_by(times: Sequence[float], time: float) -> int:
    """How many of the sorted `times` are at or before `time`."""
    return bisect_right(times, time + _TOLERANCE)


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """Seconds on the recording's clock. Edges within a millisecond count as the same."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def midpoint(self) -> float:
        return (self.start + self.end) / 2

    @property
    def widened(self) -> "Span":
        """With all the times that count as its edges, for searching among sorted ones."""
        return self.padded(_TOLERANCE)

    def overlaps(self, other: "Span") -> bool:
        return not (at_or_after(self.start, other.end) or at_or_after(other.start, self.end))

    def contains(self, other: "Span") -> bool:
        return at_or_before(self.start, other.start) and other.ended_by(self.end)

    def holds(self, time: float) -> bool:
        return at_or_after(time, self.start) and at_or_before(time, self.end)

    def ended_by(self, time: float) -> bool:
        return at_or_before(self.end, time)

    def lasts(self, seconds: float) -> bool:
        """Whether it is at least that long."""
        return at_or_after(self.duration, seconds)

    def joined(self, *others: "Span") -> "Span":
        """The shortest span that holds them all."""
        spans = (self, *others)
        return Span(min(span.start for span in spans), max(span.end for span in spans))

    def padded(self, seconds: float) -> "Span":
        return Span(self.start - seconds, self.end + seconds)

    def shifted(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)

    def gap_to(self, later: "Span") -> "Span":
        """Its duration is negative where the two overlap."""
        return Span(self.end, later.start)

    def __str__(self) -> str:
        return f"{self.start:.2f}-{self.end:.2f} s"
