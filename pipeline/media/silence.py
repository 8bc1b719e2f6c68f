"""Replacing stretches of sound with silence.

speech  ~~~~~~~~\\________|____ gap ____|________/~~~~~~~~
               fade margin               margin fade
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pipeline.errors import Problem, SiturefError
from pipeline.media.cuts import Cuts, Splice
from pipeline.media.sound import Block, Sound, to_samples, unreadable
from pipeline.span import Span

FADE = 0.015
# Anvil snaps times to video frames, so a last word can end this far past the sound.
_OVERRUN = 0.040


def silenced(sound: Sound, cuts: Cuts, name: str, fade: float = FADE) -> Sound:
    """Reading the result to its end raises if a gap lies beyond that.

    Gaps are zeroed before they are cut out, so that no slip in cutting can let a phrase through.
    """
    blocks = _silenced_blocks(sound, cuts.spans, name, cuts.margin, fade)
    return replace(sound, blocks=_spliced(blocks, cuts.splices, sound.rate))


def _spliced(blocks: Iterator[Block], splices: Sequence[Splice], rate: int) -> Iterator[Block]:
    """Each cut begins where its silence is due, so that rounding cannot add up."""
    ahead = deque(splices)
    position = resume = written = 0
    for block in blocks:
        while True:
            kept = block[max(resume - position, 0) :]
            room = to_samples(ahead[0].silence.start, rate) - written if ahead else len(kept) + 1
            if len(kept := kept[:room]):
                written += len(kept)
                yield kept
            if len(kept) < room:
                break
            splice = ahead.popleft()
            resume, due = (to_samples(each.end, rate) for each in (splice.removed, splice.silence))
            yield np.zeros((due - written, block.shape[1]), block.dtype)
            written = due
        position += len(block)


def _silenced_blocks(
    sound: Sound, gaps: Sequence[Span], name: str, margin: float, fade_seconds: float
) -> Iterator[Block]:
    fade = max(1, to_samples(fade_seconds, sound.rate))
    ahead = deque(_zero_runs(gaps, margin, sound.rate))
    position = 0
    for block in sound.blocks:
        while ahead and ahead[0][1] + fade <= position:
            ahead.popleft()
        for start, end in ahead:
            if start - fade >= position + len(block):
                break
            _mute(block, start - position, end - position, fade)
        position += len(block)
        yield block
    if not position:
        raise unreadable(name, "it holds no sound")
    _check_within(gaps, position / sound.rate, name)


def _zero_runs(gaps: Sequence[Span], margin: float, rate: int) -> list[tuple[int, int]]:
    """Sorted and disjoint. A sample more on each side covers any other way of rounding."""
    runs: list[tuple[int, int]] = []
    for gap in sorted(gaps):
        start = to_samples(gap.start - margin, rate) - 1
        end = to_samples(gap.end + margin, rate) + 1
        if runs and start <= runs[-1][1]:
            start, earlier_end = runs.pop()
            end = max(end, earlier_end)
        runs.append((start, end))
    return runs


def _mute(block: Block, start: int, end: int, fade: int) -> None:
    """`start` and `end` count from the block's first frame, and may lie outside it."""
    block[max(start, 0) : max(end, 0)] = 0
    for first, last, edge in ((start - fade, start, start), (end, end + fade, end - 1)):
        frames = np.arange(max(first, 0), min(last, len(block)))
        gain = np.sin(np.abs(frames - edge) / (fade + 1) * np.pi / 2) ** 2
        block[frames] = block[frames] * gain[:, np.newaxis]


def _check_within(gaps: Sequence[Span], duration: float, name: str) -> None:
    late = sorted(gap for gap in gaps if gap.end > duration + _OVERRUN or gap.start >= duration)
    if late:
        others = f", as do {len(late) - 1} more" if len(late) > 1 else ""
        cause = f"this phrase lies past the end of the audio ({duration:.2f} s){others}"
        remedy = "Check that the recording is whole, and that the word times belong to it."
        raise SiturefError(Problem(name, cause, remedy, str(late[0])))
