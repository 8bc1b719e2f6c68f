"""Looks for a few timed words in the recording, near where their times put them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.alignment.aligner import stretches
from pipeline.alignment.decoder import Script, align, is_pronounceable
from pipeline.alignment.pronunciation import is_unreadable
from pipeline.corpus.dialog import Dialog, Recordings, Word
from pipeline.media.recordings import source_sound
from pipeline.span import Span

# Seconds by which the times may be off, and the longest stretch that is searched.
_REACH, _LONGEST = 0.5, 30.0
# So many words on each side must be found too. They keep other speech from passing for the phrase.
_ANCHORS = 2


@dataclass(frozen=True)
class Sought:
    """Words `first` to `last` (inclusive) of a speaker."""

    speaker: str
    first: int
    last: int


@dataclass(frozen=True)
class Located:
    """It `is_sure` in clean sound, among words that are all known, while nobody else speaks."""

    span: Span
    is_sure: bool


@dataclass(frozen=True)
class _Search:
    sought: Sought
    window: Span
    script: Script
    # Where the words that are sought stand in the script.
    places: slice
    is_plain: bool


def locate(
    corpus: Path, recordings: Recordings, dialog: Dialog, sought: Sequence[Sought]
) -> dict[Sought, Located]:
    """Those that are found. A speaker's words are looked for in their own recording, if any."""
    found = {}
    for audio in {recordings.speaker_audio.get(each.speaker, "") for each in sought}:
        own = [each for each in sought if recordings.speaker_audio.get(each.speaker, "") == audio]
        voices = {own[0].speaker} if audio else dialog.words
        heard = sorted((w for who in voices for w in dialog.words[who]), key=lambda w: w.span)
        searches = sorted(_searches(own, dialog, heard), key=lambda each: each.window)
        with source_sound(corpus, Recordings(audio) if audio else recordings) as (sound, _):
            windows = stretches(sound, (each.window for each in searches)) if sound else ()
            for search, samples in zip(searches, windows, strict=False):
                fit = align(samples, search.script, is_quick=True)
                if not fit.doubt:
                    spans, begins = fit.spans[search.places], search.window.start
                    span = Span(begins + spans[0].start, begins + spans[-1].end)
                    found[search.sought] = Located(span, fit.is_close and search.is_plain)
    return found


def _searches(sought: Sequence[Sought], dialog: Dialog, heard: Sequence[Word]) -> Iterator[_Search]:
    def between(start: float, end: float) -> tuple[Word, ...]:
        edges = (Span(time, time).widened.start for time in (start, end))
        first, stop = (bisect_left(heard, time, key=lambda word: word.span.start) for time in edges)
        return tuple(heard[first:stop])

    for each in sought:
        words = dialog.words[each.speaker]
        first, last = each.first, each.last
        while first > max(each.first - _ANCHORS, 0) and _adjoin(words[first - 1], words[first]):
            first -= 1
        while last < min(each.last + _ANCHORS, len(words) - 1) and _adjoin(*words[last : last + 2]):
            last += 1
        span = words[first].span.joined(*(word.span for word in words[first : last + 1]))
        window = Span(max(span.start - _REACH, 0.0), span.end + _REACH)
        spoken = [at for at in range(first, last + 1) if is_pronounceable(words[at].text)]
        places = slice(bisect_left(spoken, each.first), bisect_left(spoken, each.last + 1))
        if not spoken[places] or window.lasts(_LONGEST):
            continue
        script = Script(
            words=tuple(words[at].text for at in spoken),
            before=tuple(word.text for word in between(window.start - 2 * _REACH, span.start)),
            after=tuple(word.text for word in between(span.end, window.end + _REACH)),
        )
        own, near = words[first : last + 1], between(span.start - _REACH, span.end)
        is_alone = all(word in own or word.span.ended_by(span.start) for word in near)
        is_plain = is_alone and not any(is_unreadable(word.text) for word in own)
        yield _Search(each, window, script, places, is_plain)


def _adjoin(earlier: Word, later: Word) -> bool:
    return not earlier.span.gap_to(later.span).lasts(_REACH)
