"""What is to be silenced in the recordings of each dialog, and which items that leaves."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.settings import Settings
from pipeline.design.blinding import blanked_transcript
from pipeline.design.items import Item, Stimulus
from pipeline.design.keys import Protocol
from pipeline.media.cuts import Clip, Cuts, Gap
from pipeline.span import Span

if TYPE_CHECKING:  # a run with nothing to do imports this module
    from pipeline.media.copies import SharedStretch

COPIED = "another judged dialog has the same speech"
# Seconds: the least margin of the strict protocol, and how exactly a copy is placed.
STRICT_MARGIN, _COPY_MARGIN = 0.05, 0.02


@dataclass(frozen=True)
class Silencing:
    """All that a dialog's media depends on, besides the recordings' content.

    `gaps` go by item, and `clips` by the name of their file.
    """

    recordings: Recordings
    cuts: Cuts
    gaps: Mapping[str, Span]
    clips: Mapping[str, Clip]

    @classmethod
    def of(cls, stimulus: Stimulus) -> "Silencing":
        transcript, cuts = blanked_transcript(stimulus), stimulus.cuts
        clips = {
            stimulus.clip_of(item): Clip(
                cuts.silence_of(item.gap), transcript.played_until(item.id)
            )
            for item in stimulus.items
        }
        return cls(stimulus.recordings, cuts, {i.id: i.gap for i in stimulus.items}, clips)


def with_cuts(
    stimuli: Mapping[str, Stimulus], corpus: Path, settings: Settings, protocol: Protocol
) -> tuple[dict[str, Stimulus], Counter[str]]:
    """Without the items that could be heard or read all the same, which are counted by reason."""
    is_strict, silence = protocol is Protocol.STRICT, settings.silence
    margin = max(silence.margin, STRICT_MARGIN) if is_strict else silence.margin
    planned = {name: replace(each, hides_replies=is_strict) for name, each in stimuli.items()}
    left_out: Counter[str] = Counter()
    if not (played := {name: each for name, each in planned.items() if each.is_played}):
        return planned, left_out
    from pipeline.design.hearing import checked_items
    from pipeline.media.copies import shared_stretches

    kept = {}
    for name, stimulus in played.items():
        checked = checked_items(stimulus, corpus, margin, settings.is_english)
        left_out.update(item.left_out for item in checked if item.left_out)
        kept[name] = [item for item in checked if not item.left_out]
    shared = shared_stretches(corpus, {n: played[n].recordings.sound for n in kept if kept[n]})

    def unread(name: str) -> list[Item]:
        """Its items that no transcript of another dialog with items shows."""
        items = kept[name]
        for stretch in shared[name]:
            if kept[stretch.other]:
                items = list(_untranscribed(items, stretch, played[stretch.other]))
        return items

    # A copy or an excerpt goes first, so that the dialog which holds it loses nothing.
    for name in sorted(shared, key=lambda n: (len(unread(n)) / len(kept[n]), len(kept[n]), n)):
        left_out[COPIED] += len(kept[name]) - len(items := unread(name))
        kept[name] = items
    for name, items in kept.items():
        own = tuple(_apart(items))
        gaps = [Gap(item.gap, item.phrase.start) for item in own]
        for stretch in shared.get(name, ()):
            gaps += _within(stretch, kept[stretch.other])
        cuts = Cuts.of(gaps, margin, silence.length if is_strict else 0.0)
        planned[name] = replace(played[name], items=own, cuts=cuts)
    return {name: each for name, each in planned.items() if each.items}, +left_out


def _untranscribed(
    items: Sequence[Item], stretch: "SharedStretch", other: Stimulus
) -> Iterator[Item]:
    words = sorted(word.span for said in other.dialog.words.values() for word in said)
    reached = list(accumulate((span.end for span in words), max))
    for item in items:
        there = item.gap.shifted(stretch.shift)
        begun = bisect_left(words, there.end, key=lambda span: span.start)
        if not (item.gap.overlaps(stretch.span) and begun and reached[begun - 1] > there.start):
            yield item


def _within(stretch: "SharedStretch", others: Sequence[Item]) -> Iterator[Gap]:
    """The gaps of the other dialog that this one's recording holds, on this one's clock."""
    for item in others:
        gap = item.gap.shifted(-stretch.shift).padded(_COPY_MARGIN)
        if gap.overlaps(stretch.span):
            held = Span(max(gap.start, stretch.span.start), min(gap.end, stretch.span.end))
            yield Gap(held, held.start)


def _apart(items: Sequence[Item]) -> Iterator[Item]:
    """Gaps that have grown into each other share their time, so that each keeps a silence."""
    ends = list(accumulate((item.gap.end for item in items), max))
    starts = list(accumulate((item.gap.start for item in reversed(items)), min))[::-1]
    for at, (one, other) in enumerate(pairwise(items)):
        if ends[at] > starts[at + 1]:
            middle = round((ends[at] + starts[at + 1]) / 2, 3)
            ends[at] = starts[at + 1] = min(max(middle, one.phrase.end), other.phrase.start)
    for item, start, end in zip(items, starts, ends, strict=True):
        yield replace(item, gap=Span(start, end))
