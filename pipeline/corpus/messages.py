"""The clock of a typed dialog whose messages have times, and whose words have none."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Mention, Stretch, Word, in_order
from pipeline.span import Span

# Seconds. So short that a message seldom has to wait for the one before.
TYPED_WORD = 0.01


class Message(NamedTuple):
    time: float
    speaker: str
    words: range


def messages_in(speaker: str, words: Sequence[Word]) -> Iterator[Message]:
    """Each has the time of its first word."""
    gaps = (before.span.gap_to(after.span) for before, after in pairwise(words))
    cuts = [at for at, gap in enumerate(gaps, 1) if gap.lasts(MESSAGE_GAP)]
    for first, stop in pairwise([0, *cuts, len(words)]):
        yield Message(words[first].span.start, speaker, range(first, stop))


def in_turn(dialog: Dialog, messages: Sequence[Message]) -> tuple[Dialog, dict[Mention, Mention]]:
    """Each message begins at its time, or as soon after the last as a typed dialog allows.

    What happened in the scene after a message was sent waits until its words are over.
    Also gives what became of each mention.
    """
    words = {speaker: list(own) for speaker, own in dialog.words.items()}
    ordered = sorted(messages, key=lambda message: message.time)
    ends: list[float] = []
    for time, speaker, places in ordered:
        start = max(time, ends[-1] + MESSAGE_GAP) if ends else time
        for at in places:
            span = Span(start, start := round(start + TYPED_WORD, 5))
            words[speaker][at] = Word(span, words[speaker][at].text)
        ends.append(start)

    def waited(time: float) -> float:
        sent = bisect_left(ordered, Span(time, time).widened.start, key=lambda each: each.time)
        return max(time, round(ends[sent - 1] + TYPED_WORD, 5)) if sent else time

    def moved(part: Stretch) -> Stretch:
        own = words[part.speaker]
        return replace(part, span=own[part.first].span.joined(own[part.last].span))

    mentions = {mention: moved(mention) for mention in dialog.mentions}
    objects = tuple(
        replace(
            row,
            since=None if row.since is None else waited(row.since),
            until=None if row.until is None else waited(row.until),
        )
        for row in dialog.scene.objects
    )
    poses = tuple(replace(pose, time=waited(pose.time)) for pose in dialog.scene.poses)
    lost = tuple(Span(waited(each.start), waited(each.end)) for each in dialog.scene.lost)
    retimed = replace(
        dialog,
        words={speaker: tuple(own) for speaker, own in words.items()},
        mentions=in_order(mentions.values()),
        units=in_order(map(moved, dialog.units)),
        scene=replace(dialog.scene, objects=objects, poses=poses, lost=lost),
    )
    return retimed, mentions
