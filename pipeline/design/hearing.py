"""Checks gaps against the recording: word times are a claim, and the sound is the evidence."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import median

from pipeline.alignment.locating import Located, Sought, locate
from pipeline.corpus.dialog import Dialog, WordTimes
from pipeline.design.items import Item, Stimulus
from pipeline.media.levels import measure, peak_levels
from pipeline.span import Span

SILENT = "its gap was silent already, so the phrase lies elsewhere"
ODD_LENGTH = "its gap is too short or too long for a phrase"
SPILLING = "sound runs on beyond its gap"

# Seconds on each side: of what the aligner has found, and of times that nothing confirms.
_NARROW, WIDE = 0.03, 0.3
# Programs differ by about 0.1 s on where their sound begins.
_WINDOWS_MEDIA = (".wma", ".wmv", ".asf")
_SHORTEST, _LONGEST = 0.04, 12.0
# A phrase is no speech below -60 dBFS, or 30 dB below the usual one.
_QUIET, _FAINT = 0.001, 0.03
# Beside a gap, this long without a word should be quiet.
_PAUSE = 0.3
# A gap spills if the seconds beside it have this share of its peak, and stand out from the pause.
_EDGE, _SPILL, _ABOVE_THE_PAUSE = 0.05, 0.15, 3


def checked_items(stimulus: Stimulus, corpus: Path, margin: float, can_align: bool) -> list[Item]:
    """Each with a gap as wide as the sound calls for, or with the reason why it is left out.

    `margin` will be silenced around each gap. The wider gaps may overlap.
    """
    items, dialog, recordings = stimulus.items, stimulus.dialog, stimulus.recordings
    sources = [corpus / name for name in recordings.sound]
    lengths = [seconds for seconds, has_sound in map(measure, sources) if has_sound]
    if not lengths:
        return list(items)
    sought = [Sought(item.speaker, item.first, item.last) for item in items]
    located = locate(corpus, recordings, dialog, sought) if can_align else {}
    is_annotators = dialog.word_times is WordTimes.GIVEN and not dialog.recognised_in
    has_one_clock = not any(source.suffix.lower() in _WINDOWS_MEDIA for source in sources)
    is_trusted = is_annotators and has_one_clock and can_align
    cores, gaps = [], []
    for item, found in zip(items, map(located.get, sought), strict=True):
        cores.append(item.gap.joined(found.span) if found else item.gap)
        wide = _covering(item.gap, found, is_trusted)
        within = Span(round(max(wide.start, 0), 3), round(min(wide.end, max(lengths)), 3))
        gaps.append(item.gap.joined(within) if item.gap.ended_by(max(lengths)) else item.gap)
    pauses = _pauses_beside([gap.padded(margin) for gap in gaps], dialog, max(lengths))
    spans = [*cores, *(edge for own in pauses for pause in own for edge in pause)]
    levels = zip(*(peak_levels(source, spans) for source in sources), strict=True)
    peaks = dict(zip(spans, map(max, levels), strict=True))
    floor = max(_QUIET, _FAINT * median(peaks[core] for core in cores))
    return [
        # What lies past the end is an error, which silencing reports.
        replace(
            item, gap=gap, left_out=_doubt(core, own, peaks, floor) * (core.start < max(lengths))
        )
        for item, core, gap, own in zip(items, cores, gaps, pauses, strict=True)
    ]


def _covering(given: Span, found: Located | None, is_trusted: bool) -> Span:
    covered = given if is_trusted or (found and found.is_sure) else given.padded(WIDE)
    return covered.joined(found.span.padded(_NARROW)) if found else covered


def _doubt(
    phrase: Span, pauses: Sequence[tuple[Span, Span]], peaks: Mapping[Span, float], floor: float
) -> str:
    if peaks[phrase] < floor:
        return SILENT
    if not _SHORTEST <= phrase.duration <= _LONGEST:
        return ODD_LENGTH
    loud = _SPILL * peaks[phrase]
    spills = (peaks[near] > max(loud, _ABOVE_THE_PAUSE * peaks[far]) for near, far in pauses)
    return SPILLING if any(spills) else ""


def _pauses_beside(
    gaps: Sequence[Span], dialog: Dialog, length: float
) -> list[list[tuple[Span, Span]]]:
    """For each gap, the near and the far end of any pause that the transcript has beside it."""
    words = sorted(word.span for said in dialog.words.values() for word in said)
    reached = list(accumulate((span.end for span in words), max))

    def beside(gap: Span) -> Iterator[tuple[Span, Span]]:
        for pause in (Span(gap.start - _PAUSE, gap.start), Span(gap.end, gap.end + _PAUSE)):
            begun = bisect_right(words, pause.end - 0.002, key=lambda span: span.start)
            if Span(0, length).contains(pause) and not (
                begun and reached[begun - 1] > pause.start + 0.002
            ):
                first = Span(pause.start, pause.start + _EDGE)
                last = Span(pause.end - _EDGE, pause.end)
                yield (first, last) if pause.start > gap.start else (last, first)

    return [list(beside(gap)) for gap in gaps]
