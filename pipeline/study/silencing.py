"""What is to be silenced in the recordings of each dialog."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.names import first_few
from pipeline.corpus.settings import SilenceSettings
from pipeline.errors import Problem, warning
from pipeline.media.cuts import Cuts, Gap
from pipeline.span import Span
from pipeline.study.items import Stimulus
from pipeline.study.keys import Protocol

# Seconds: the least margin of the strict protocol, and what a recogniser's word times need.
STRICT_MARGIN, RECOGNISER_MARGIN = 0.05, 0.2
# Beside a gap, this long without a word should be quiet.
_PAUSE = 0.3
_NAMED = 3


@dataclass(frozen=True)
class Silencing:
    """All that a dialog's media depends on, besides the recordings' content.

    `gaps` and the names of `clips` go by item. `pauses` lie just beyond the margins of a gap,
    where the transcript has no word; each comes with that gap.
    """

    recordings: Recordings
    cuts: Cuts
    gaps: Mapping[str, Span]
    clips: Mapping[str, str]
    pauses: tuple[tuple[Span, Span], ...] = ()

    @classmethod
    def of(cls, stimulus: Stimulus) -> "Silencing":
        gaps = {item.id: item.gap for item in stimulus.items}
        clips = {item.id: stimulus.clip_of(item) for item in stimulus.items}
        return cls(stimulus.recordings, stimulus.cuts, gaps, clips, tuple(_pauses(stimulus)))

    @property
    def clip_gaps(self) -> dict[str, Span]:
        """By the clip's name, on the judges' clock."""
        return {name: self.cuts.silence_of(self.gaps[item]) for item, name in self.clips.items()}


def with_cuts(
    stimuli: Mapping[str, Stimulus], corpus: Path, settings: SilenceSettings, protocol: Protocol
) -> tuple[dict[str, Stimulus], list[Problem]]:
    """With warnings. Dialogs that have the same recording lose each other's phrases too."""
    from pipeline.media.twins import twins_among

    is_strict = protocol is Protocol.STRICT
    margin = max(settings.margin, STRICT_MARGIN) if is_strict else settings.margin
    played = {name: stimulus for name, stimulus in stimuli.items() if stimulus.is_played}
    twins = twins_among(corpus, {name: each.recordings.sound for name, each in played.items()})
    planned = dict(stimuli)
    for name, stimulus in played.items():
        items = (item for dialog in (name, *twins[name]) for item in played[dialog].items)
        gaps = (Gap(item.gap, item.phrase.start) for item in items)
        cuts = Cuts.of(gaps, margin, settings.length if is_strict else 0.0)
        planned[name] = replace(stimulus, cuts=cuts)
    return planned, [*_shared(played, twins), *_recognised(played, margin)]


def _shared(played: Mapping[str, Stimulus], twins: Mapping[str, list[str]]) -> Iterator[Problem]:
    for name, others in twins.items():
        if others and name < min(others):
            cause = f"{name} has the same recording as {first_few(others, _NAMED)}"
            remedy = "The judged phrases of all are silenced in each. Check that this is meant."
            yield warning(played[name].recordings.sound[0], cause, remedy)


def _recognised(played: Mapping[str, Stimulus], margin: float) -> Iterator[Problem]:
    files = [each.dialog.recognised_in for each in played.values() if each.dialog.recognised_in]
    if files and margin < RECOGNISER_MARGIN:
        cause = (
            f"a recogniser's times miss the edges of words, so with a margin of {margin:g} s "
            f"parts of the phrases may be heard, in {len(files)} dialog(s)"
        )
        remedy = f"Set margin = {RECOGNISER_MARGIN} under [silence] in corpus.toml."
        yield warning(files[0], cause, remedy)


def _pauses(stimulus: Stimulus) -> Iterator[tuple[Span, Span]]:
    words = sorted(word.span for said in stimulus.dialog.words.values() for word in said)
    reached = list(accumulate((span.end for span in words), max))
    for item in stimulus.items:
        wide = item.gap.padded(stimulus.cuts.margin)
        for pause in (Span(wide.start - _PAUSE, wide.start), Span(wide.end, wide.end + _PAUSE)):
            begun = bisect_right(words, pause.end - 0.002, key=lambda span: span.start)
            if pause.start >= 0 and not (begun and reached[begun - 1] > pause.start + 0.002):
                yield pause, item.gap
