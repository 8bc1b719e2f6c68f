"""What is taken out of a dialog's recordings, and the clock that judges then get.

corpus   ~~~~~|margin|__ phrase __|margin|~~~~~|margin|_ it _|margin|~~~~~
judges   ~~~~~|____ length ____|~~~~~|____ length ____|~~~~~
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pipeline.corpus.settings import SilenceSettings
from pipeline.span import Span, at_or_after


@dataclass(frozen=True, order=True)
class Gap:
    """`onset` is where its phrase begins, after any restart."""

    span: Span
    onset: float


@dataclass(frozen=True)
class Splice:
    """`removed`, on the corpus's clock, makes way for `silence`, on the judges'."""

    gap: Gap
    removed: Span
    silence: Span


@dataclass(frozen=True)
class Clip:
    """The sound around one `gap`, on the judges' clock. It must be over by `until`, if given."""

    gap: Span
    until: float | None = None


@dataclass(frozen=True)
class Cuts:
    """With a `length`, each gap and its margins become a silence that long. Else times stay."""

    gaps: tuple[Gap, ...] = ()
    margin: float = SilenceSettings.margin
    length: float = 0.0

    @classmethod
    def of(cls, gaps: Iterable[Gap], margin: float, length: float) -> "Cuts":
        """Puts the gaps in order, and joins those that overlap."""
        apart: list[Gap] = []
        for gap in sorted(gaps):
            if apart and not apart[-1].span.ended_by(gap.span.start):
                apart[-1] = Gap(apart[-1].span.joined(gap.span), apart[-1].onset)
            else:
                apart.append(gap)
        return cls(tuple(apart), margin, length)

    @property
    def spans(self) -> list[Span]:
        return [gap.span for gap in self.gaps]

    @cached_property
    def splices(self) -> list[Splice]:
        """In whole milliseconds. Two gaps whose margins meet share the time between them."""
        if not (self.length and self.gaps):
            return []
        limits = [0.0, *(a.gap_to(b).midpoint for a, b in pairwise(self.spans)), float("inf")]
        splices, shift = [], 0.0
        for gap, (low, high) in zip(self.gaps, pairwise(limits), strict=True):
            wide = gap.span.padded(self.margin)
            removed = Span(round(max(wide.start, low), 3), round(min(wide.end, high), 3))
            start = round(removed.start + shift, 3)
            splices.append(Splice(gap, removed, Span(start, round(start + self.length, 3))))
            shift = splices[-1].silence.end - removed.end
        return splices

    @property
    def silences(self) -> list[Span]:
        """Where judges find the gaps."""
        return [splice.silence for splice in self.splices] or self.spans

    def silence_of(self, gap: Span) -> Span:
        """Where judges find one of the gaps."""
        if not self.splices:
            return gap
        at = bisect_right(self.splices, gap.start, key=lambda splice: splice.gap.span.start)
        return self.splices[at - 1].silence

    def moved(self, time: float) -> float:
        """On the judges' clock. A time within a cut goes to one of its ends."""
        at = bisect_right(self.splices, time, key=lambda splice: splice.removed.start)
        if not at:
            return time
        last = self.splices[at - 1]
        if not at_or_after(time, last.gap.span.end):
            return last.silence.start
        return round(last.silence.end + max(time - last.removed.end, 0), 3)

    def pictured(self, time: float) -> float:
        """The moment of the corpus that judges see at a time of theirs."""
        at = bisect_right(self.splices, time, key=lambda splice: splice.silence.start)
        if not at:
            return time
        last = self.splices[at - 1]
        since = time - last.silence.end
        return last.gap.onset if since < 0 else last.removed.end + since
