"""Finds where dialogs have the same sound: one file, a copy, an excerpt, or a voice of a mix.

A recording is summed up by the peaks of its spectrogram, which outlast encoding, levelling and
mixing. Equal triples of peaks propose a shift between two recordings. At that shift, a stretch is
shared if the loud peaks of either are found in the other.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pipeline.media.sound import resampled_frames
from pipeline.media.sources import open_sound
from pipeline.span import Span

# Every telephone line and codec keeps the voice's harmonics below 2 kHz.
_RATE, _WINDOW, _HOP = 4000, 256, 40
_STEP = _HOP / _RATE
_BINS = 128
_CHUNK = 4 * _RATE
# A peak is the highest point within so many steps and bins, and more than the dust of rounding.
_STEPS_AROUND, _BINS_AROUND, _FAINTEST = 10, 6, 2e-4
# Loud is within 20 dB of what a hundredth of a recording's peaks reach, or among its highest few.
_TOP, _LOUD, _FEWEST_LOUD = 0.99, 0.1, 60
# A triple is a peak and two of the next few. One that is common, as of a hum, proves nothing.
_NEXT, _LONGEST_TRIPLE, _MOST_REPEATS = 5, 128, 24
# So many peaks must begin a triple that proposes a shift: for a short overlap, and for any.
_FEWEST_VOTES, _ENOUGH_VOTES = 2, 12
# In steps, the nearest last: how far encoding may move a peak. It may also move it by a bin.
_MOVES = (2, -2, 1, -1, 0)
# A loud peak that is found scores 1, and one that is not loses this.
_MISS, _LEAST_SCORE = 0.5, 12
# So many loud peaks at a stretch's end may be lost to the cut.
_FRAYED = 12
# Seconds. Amid other sound, less than the second may be a sentence that a machine says twice.
_SHORTEST, _SHORTEST_AMID = 3.0, 10.0
_SAME_SHIFT = 0.015

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class SharedStretch:
    """`span` is on this dialog's clock. Adding `shift` to a time puts it on that of `other`."""

    other: str
    span: Span
    shift: float


@dataclass(frozen=True)
class _Summary:
    """`peaks` is sorted, and each is its step times `_BINS` plus its bin."""

    digest: bytes
    seconds: float
    peaks: Integers
    is_loud: NDArray[np.bool_]


@dataclass(frozen=True)
class _Match:
    """One that is not sure counts only as a further piece of an edited copy."""

    span: Span
    shift: float
    is_sure: bool

    def reversed(self) -> "_Match":
        start, end = (round(time + self.shift, 3) for time in (self.span.start, self.span.end))
        return _Match(Span(start, end), 0.0 - self.shift, self.is_sure)


def shared_stretches(
    corpus: Path, sounds: Mapping[str, Sequence[str]]
) -> dict[str, list[SharedStretch]]:
    """For each dialog, given its sound files. Both dialogs of a pair list what they share."""
    found: dict[str, list[SharedStretch]] = {name: [] for name in sounds}
    if sum(map(bool, sounds.values())) < 2:
        return found
    pairs = defaultdict(list)
    for ones, others, match in _shared(corpus, sounds):
        for one, other in product(ones, others):
            if one != other:
                pairs[min(one, other), max(one, other)].append(
                    match if one < other else match.reversed()
                )
    for (one, other), matches in sorted(pairs.items()):
        for match in _merged(matches):
            back = match.reversed()
            found[one].append(SharedStretch(other, match.span, match.shift))
            found[other].append(SharedStretch(one, back.span, back.shift))
    return found


def _shared(
    corpus: Path, sounds: Mapping[str, Sequence[str]]
) -> Iterator[tuple[set[str], set[str], _Match]]:
    """The dialogs that have one sound, those that have another, and what the two share."""
    users = defaultdict(set)
    for name, files in sounds.items():
        for file in files:
            users[file].add(name)
    summaries: dict[bytes, _Summary] = {}
    owners: dict[bytes, set[str]] = defaultdict(set)
    for file in sorted(users):
        if summary := _summary(corpus / file, file):
            summaries[summary.digest] = summary
            owners[summary.digest] |= users[file]
    for digest, names in owners.items():
        yield names, names, _Match(Span(0.0, summaries[digest].seconds), 0.0, is_sure=True)
    for one, other, steps in _proposals(list(summaries.values())):
        ones, others = owners[one.digest], owners[other.digest]
        yield from ((ones, others, match) for match in _matches(one, other, steps))
        yield from ((others, ones, match) for match in _matches(other, one, -steps))


def _summary(path: Path, name: str) -> _Summary | None:
    """None for silence."""
    digest, samples = hashlib.sha256(), 0
    peaks, levels = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    # The steps on both sides of a chunk decide on its peaks, so chunks overlap.
    held, first = np.zeros(0, np.float32), 0
    with open_sound(path, name) as sound:
        for frame in resampled_frames(sound, _RATE, "mono", _CHUNK) if sound else ():
            chunk = frame.to_ndarray()[0]
            digest.update(chunk.tobytes())
            samples += len(chunk)
            held = np.concatenate([held, chunk])
            if (steps := (len(held) - _WINDOW) // _HOP + 1 - 2 * _STEPS_AROUND) > 0:
                places, heights = _peaks(held)
                peaks.append(places + first * _BINS)
                levels.append(heights)
                held, first = held[steps * _HOP :], first + steps
    if not len(level := np.concatenate(levels)):
        return None
    is_loud = level >= min(_LOUD * np.quantile(level, _TOP), np.sort(level)[-_FEWEST_LOUD:][0])
    return _Summary(digest.digest(), round(samples / _RATE, 3), np.concatenate(peaks), is_loud)


def _peaks(samples: NDArray[np.float32]) -> tuple[Integers, NDArray[np.float32]]:
    """With their levels. The first and last steps are only surroundings."""
    windows = sliding_window_view(samples, _WINDOW)[::_HOP] * np.hanning(_WINDOW).astype("f4")
    levels = np.abs(np.fft.rfft(windows))
    highest = _running_max(_running_max(levels, _STEPS_AROUND).T, _BINS_AROUND).T
    inner = levels[_STEPS_AROUND:-_STEPS_AROUND, _BINS_AROUND:-_BINS_AROUND]
    steps, bins = np.nonzero((inner == highest) & (inner > _FAINTEST))
    return (steps + _STEPS_AROUND) * _BINS + bins + _BINS_AROUND, inner[steps, bins]


def _running_max(rows: NDArray[np.float32], around: int) -> NDArray[np.float32]:
    """Of each row that has so many on both sides. By doubling, which is far faster than SciPy."""
    covered = 1
    while more := min(covered, 2 * around + 1 - covered):
        rows, covered = np.maximum(rows[more:], rows[:-more]), covered + more
    return rows


def _proposals(summaries: Sequence[_Summary]) -> Iterator[tuple[_Summary, _Summary, int]]:
    """Two recordings and a shift in steps, the best supported first."""
    if len(summaries) < 2:
        return
    starts = np.cumsum([0, *(round(summary.seconds / _STEP) for summary in summaries)])
    # A bin at a time, so that the triples of all recordings are never held at once.
    votes = np.concatenate([_votes(summaries, starts, low) for low in range(_BINS)])
    votes.sort()
    # Most votes are lone ones, by chance.
    followed = np.flatnonzero(np.diff(votes) < _SHORTEST / _STEP)
    shifts, steps = np.divmod(np.union1d(votes[followed], votes[followed + 1]), starts[-1])
    ones, others = (starts.searchsorted(at, "right") - 1 for at in (steps, steps + shifts))
    edges = np.flatnonzero(np.diff([shifts, ones, others], prepend=-1, append=-1).any(axis=0))
    counts, tried = np.diff(edges), set()
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _FEWEST_VOTES)]:
        first, last = edges[at], edges[at + 1] - 1
        one, other = summaries[ones[first]], summaries[others[first]]
        shift = int(shifts[first] - starts[others[first]] + starts[ones[first]])
        # Chance and a common sound effect propose a great many shifts, too many to try at length.
        is_weak = counts[at] < _ENOUGH_VOTES or (steps[last] - steps[first]) * _STEP < _SHORTEST / 2
        if is_weak and _overlap(one, other, shift * _STEP).lasts(2 * _SHORTEST_AMID):
            continue
        if (one.digest, other.digest, shift) not in tried:
            tried |= {(one.digest, other.digest, near) for near in (shift - 1, shift + 1)}
            yield one, other, shift


def _votes(summaries: Sequence[_Summary], starts: Integers, low: int) -> Integers:
    """With the recordings end to end: a shift times their length, plus the step that it fits."""
    triples = [_triples(summary.peaks, low) for summary in summaries]
    owners = np.repeat(np.arange(len(triples)), [len(shapes) for shapes, _ in triples])
    shapes, steps = map(np.concatenate, zip(*triples, strict=True))
    order = np.argsort(shapes, kind="stable")
    counts = np.unique_counts(shapes).counts
    order = order[np.repeat((counts > 1) & (counts <= _MOST_REPEATS), counts)]
    shapes, owners = np.append(shapes[order], -1), owners[order]
    steps = steps[order] + starts[owners]
    votes, at, apart = [steps[:0]], np.arange(len(order)), 1
    while len(at := at[shapes[at] == shapes[at + apart]]):
        one = at[owners[at] != owners[at + apart]]
        votes.append((steps[one + apart] - steps[one]) * starts[-1] + steps[one])
        apart += 1
    return np.unique(np.concatenate(votes))


def _triples(peaks: Integers, low: int) -> tuple[Integers, Integers]:
    """The shape and the step of each triple whose first peak is in the bin `low`."""
    firsts = np.flatnonzero(peaks[:-_NEXT] % _BINS == low)[:, np.newaxis]
    second, third = (
        peaks[firsts + later] - peaks[firsts]
        for later in np.array(list(combinations(range(1, _NEXT + 1), 2))).T
    )
    is_close = third < _LONGEST_TRIPLE * _BINS
    shapes = (second * _LONGEST_TRIPLE * _BINS + third)[is_close]
    steps = np.broadcast_to(peaks[firsts] // _BINS, is_close.shape)[is_close]
    return shapes, steps


def _overlap(one: _Summary, other: _Summary, shift: float) -> Span:
    return Span(max(0.0, -shift), min(one.seconds, other.seconds - shift))


def _matches(one: _Summary, other: _Summary, steps: int) -> Iterator[_Match]:
    """Where the loud peaks of `one` are in `other`, with the exact shift.

    A match reaches through quiet to the next loud sound that differs.
    """
    loud, both = one.peaks[one.is_loud], _overlap(one, other, steps * _STEP)
    loud = loud[slice(*loud.searchsorted(np.array([both.start, both.end]) / _STEP * _BINS))]
    times, moves = loud // _BINS * _STEP, np.full(len(loud), np.nan)
    for move in _MOVES:
        sought = loud + (steps + move) * _BINS
        nearest = other.peaks.take(other.peaks.searchsorted(sought - 1), mode="clip")
        moves[np.abs(nearest - sought) <= 1] = move
    for first, last in _runs(np.where(np.isnan(moves), -_MISS, 1.0)):
        shift = round((steps + float(np.nanmean(moves[first : last + 1]))) * _STEP, 3)
        both = _overlap(one, other, shift)
        start = times[first - _FRAYED] if first >= _FRAYED else both.start
        end = times[last + _FRAYED] if last + _FRAYED < len(times) else both.end
        span = Span(round(float(start), 3), round(float(end), 3))
        if span.lasts(_SHORTEST):
            is_long = bool(times[last] - times[first] >= _SHORTEST_AMID)
            yield _Match(span, shift, is_sure=is_long or span.contains(both))


def _runs(scores: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """The first and last index of the run with the highest sum, then of those beside it."""
    parts = [(0, len(scores))]
    while parts:
        start, end = parts.pop()
        sums = np.concatenate([[0], scores[start:end].cumsum()])
        gains = sums - np.minimum.accumulate(sums)
        if gains[stop := int(gains.argmax())] >= _LEAST_SCORE:
            first = start + int(sums[:stop].argmin())
            yield first, start + stop - 1
            parts += [(start, first), (start + stop, end)]


def _merged(matches: Sequence[_Match]) -> list[_Match]:
    """Those that overlap at about the same shift become one, with the shift of the first."""
    kept: list[_Match] = []
    for match in sorted(matches, key=lambda each: not each.is_sure):
        met = [each for each in kept if each.span.overlaps(match.span)]
        if same := [each for each in met if abs(each.shift - match.shift) <= _SAME_SHIFT]:
            span = match.span.joined(*(each.span for each in same))
            kept = [*(each for each in kept if each not in same), replace(same[0], span=span)]
        elif match.is_sure or (kept and not any(_explains(each, match) for each in kept)):
            kept.append(match)
    return sorted(kept, key=lambda each: each.span)


def _explains(known: _Match, match: _Match) -> bool:
    """Whether either side of `match` is part of another piece already."""
    sides = (known, match), (known.reversed(), match.reversed())
    return any(whole.span.holds(part.span.midpoint) for whole, part in sides)
