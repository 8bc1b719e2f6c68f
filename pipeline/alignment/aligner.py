"""Aligns a dialog's utterances with its recordings, and remembers each for the next run."""

import hashlib
import logging
import time
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.alignment.decoder import RATE, Fit, Script, align
from pipeline.alignment.pronunciation import is_unreadable
from pipeline.build.code import code_digest
from pipeline.build.digests import digest_of
from pipeline.build.files import dump_atomically, load_or
from pipeline.corpus.dialog import Recordings, Word
from pipeline.corpus.settings import Settings
from pipeline.loading.findings import Findings
from pipeline.loading.timing import Doubt, Timing
from pipeline.loading.utterances import Utterance
from pipeline.media.recordings import source_sound
from pipeline.media.sound import Sound, resampled_frames, to_samples
from pipeline.span import Span

# Seconds: how roughly an utterance may be cut, and how long it may be.
MARGIN, LONGEST = 0.3, 120.0
_NEIGHBOUR_WORDS = 3
_PROGRESS_SECONDS = 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RecordingAligner:
    """`memory` is a folder for results, each known by its sound, its words and the code."""

    corpus: Path
    settings: Settings
    memory: Path | None = None

    def __call__(
        self,
        dialog: str,
        recordings: Recordings,
        utterances: Sequence[Utterance],
        wanted: Collection[str],
        findings: Findings,
    ) -> Mapping[Utterance, Timing]:
        if not recordings.sound:
            return {}
        if not self.settings.is_english:
            cause = "it has no word times, and situref aligns only English, so no item is judged"
            remedy = "`situref align` writes a folder for the Montreal Forced Aligner."
            findings.warn(utterances[0].tier.source.file, cause, remedy)
            return {each: Timing.failed(each, "") for each in utterances if each.speaker in wanted}
        file = self.memory / f"{digest_of(dialog)}.json" if self.memory else None
        known = load_or(file, dict[str, Fit], {}) if file else {}
        fits: dict[str, Fit] = {}
        timings: dict[Utterance, Timing] = {}
        shown = time.monotonic()
        for source, heard in _sources(recordings, utterances, wanted):
            own = [each for each in heard.utterances if each.speaker in wanted]
            with findings.reading(source.sound[0]), source_sound(self.corpus, source) as (sound, _):
                for each, samples in (
                    zip(own, stretches(sound, map(_window, own)), strict=False) if sound else ()
                ):
                    script = heard.script_of(each)
                    content = hashlib.sha256(samples.tobytes()).hexdigest()
                    key = digest_of([code_digest("alignment"), script, content])
                    fits[key] = known.get(key) or _fit(each, samples, script)
                    timings[each] = _timing(each, fits[key], heard)
                    if time.monotonic() - shown > _PROGRESS_SECONDS:
                        shown = time.monotonic()
                        _log.info("Aligning %s: at %d min", dialog, each.span.start // 60)
        if file and fits != known:
            dump_atomically(file, fits)
        return timings


class _Heard:
    """The utterances on one recording, in time order."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self.utterances = utterances
        self._ends = list(accumulate((each.span.end for each in utterances), max))

    def around(self, utterance: Utterance, span: Span) -> list[Utterance]:
        first = bisect_left(self._ends, span.start)
        stop = bisect_left(self.utterances, span.end, key=lambda each: each.span.start)
        near = self.utterances[first:stop]
        return [each for each in near if each is not utterance and each.span.overlaps(span)]

    def script_of(self, utterance: Utterance) -> Script:
        own = utterance.span
        near = self.around(utterance, own.padded(2 * MARGIN))
        earlier = [n for n in near if n.span.start <= own.start and n.span.end < own.end]
        later = [n for n in near if n.span.start > own.start and n.span.end >= own.end]
        before = max(earlier, key=lambda n: n.span.end).words[-_NEIGHBOUR_WORDS:] if earlier else ()
        return Script(utterance.words, before, later[0].words[:_NEIGHBOUR_WORDS] if later else ())


def _sources(
    recordings: Recordings, utterances: Sequence[Utterance], wanted: Collection[str]
) -> Iterator[tuple[Recordings, _Heard]]:
    """A speaker is aligned with their own recording, if they have one."""
    if not recordings.speaker_audio:
        yield recordings, _Heard(utterances)
    for speaker, audio in recordings.speaker_audio.items():
        if speaker in wanted:
            yield Recordings(audio), _Heard([u for u in utterances if u.speaker == speaker])


def _window(utterance: Utterance) -> Span:
    start = max(0.0, utterance.span.start - MARGIN)
    return Span(start, max(start, min(utterance.span.end, start + LONGEST) + MARGIN))


def stretches(sound: Sound, windows: Iterable[Span]) -> Iterator[NDArray[np.float32]]:
    """For windows in order of their starts. The sound is read once, and only one window is held."""
    frames = (frame.to_ndarray()[0] for frame in resampled_frames(sound, RATE, "mono", RATE))
    held, begins = np.zeros(0, np.float32), 0
    for window in windows:
        start, end = to_samples(window.start, RATE), to_samples(window.end, RATE)
        while True:
            passed = min(start - begins, len(held))
            held, begins = held[passed:], begins + passed
            if begins + len(held) >= end or (more := next(frames, None)) is None:
                break
            held = np.concatenate([held, more])
        yield held[: end - start] if begins == start else held[:0]


def _fit(utterance: Utterance, samples: NDArray[np.float32], script: Script) -> Fit:
    if utterance.span.duration > LONGEST - MARGIN:
        return Fit(doubt=f"this utterance is too long to align, at {LONGEST:g} s or more")
    return align(samples, script)


def _timing(utterance: Utterance, fit: Fit, heard: _Heard) -> Timing:
    if not fit.spans:
        return Timing.failed(utterance, fit.doubt)
    window = _window(utterance)
    spans = [
        Span(round(window.start + s.start, 3), round(window.start + s.end, 3)) for s in fit.spans
    ]
    words = tuple(map(Word, spans, utterance.words))
    if fit.doubt:
        return Timing(words, (Doubt(spans[0].joined(spans[-1]), fit.doubt),))
    doubts = [
        Doubt(span, "someone else speaks during some of this utterance's words")
        for span in spans
        # Roughly cut utterances overlap a little where their words do not.
        for other in heard.around(utterance, span)
        if other.speaker != utterance.speaker and other.span.holds(span.midpoint)
    ]
    doubts += (
        Doubt(
            spans[max(at - 1, 0)].joined(spans[min(at + 1, len(spans) - 1)]),
            f"nothing says how {word[:40]!r} sounds, so the words beside it may be misplaced",
        )
        for at, word in enumerate(utterance.words)
        if is_unreadable(word)
    )
    inside = window.padded(-0.02)
    for span in dict.fromkeys((spans[0], spans[-1])):
        if span.end > inside.end or (window.start and span.start < inside.start):
            doubts.append(Doubt(span, "this utterance's words may go on beyond its edge"))
    return Timing(words, tuple(doubts))
