"""Decoding recordings and clips: every gap is silent, and nothing else rides along."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from pipeline.build.files import files_below
from pipeline.errors import Problem, warning
from pipeline.media.levels import describe_container, peak_levels, picture_changes
from pipeline.media.listening import clip_gaps
from pipeline.media.mp4 import WINDOW_MARGIN
from pipeline.span import Span
from pipeline.study.audit import leak, stop_on
from pipeline.study.silencing import Silencing

# -60 dBFS. Lossless files must hold exact zeros, which AAC cannot promise.
_INAUDIBLE = 0.001
# A phrase 30 dB below the usual one is no speech.
_FAINT = 0.03
_SHORTEST, _LONGEST = 0.04, 12.0
# A gap spills if the seconds beside it have this share of its peak, and stand out from the pause.
_EDGE, _SPILL, _ABOVE_THE_PAUSE = 0.05, 0.15, 3
# Breaths and others' noises account for fewer than this number or share.
_FEWEST_SPILLS, _USUAL_SPILLS = 3, 0.25
# Seconds, and the share of the grey scale by which an encoder may go on refining a held frame.
_JITTER, _STILL = 0.001, 0.04


def audit_media(plan: Silencing, folder: Path) -> None:
    """Raise unless all in `folder/media` and `folder/clips` hides the plan's gaps."""
    stop_on(_leaks(plan, folder))


def doubtful_gaps(corpus: Path, plan: Silencing) -> list[Problem]:
    """Warnings of gaps that probably miss their phrase or its edges, which are then to be heard."""
    sources, gaps = plan.recordings.sound, plan.gaps
    spans = [*gaps.values(), *(part for pause, _ in plan.pauses for part in _ends(pause))]
    levels = zip(*(peak_levels(corpus / source, spans) for source in sources), strict=True)
    peaks = dict(zip(spans, map(max, levels), strict=True))
    floor = max(_INAUDIBLE, _FAINT * median([peaks[gap] for gap in gaps.values()] or [0]))
    problems = []
    for item, gap in gaps.items():
        if peaks[gap] < floor:
            cause = f"the gap of {item} was already silent, so its phrase may be audible elsewhere"
        elif not _SHORTEST <= gap.duration <= _LONGEST:
            cause = f"the gap of {item} lasts {gap.duration:.2f} s, unlike a spoken phrase"
        else:
            continue
        remedy = "Check its word times against the recording."
        problems.append(warning(sources[0], cause, remedy, str(gap)))
    spills = [pause for pause, gap in plan.pauses if _spills(pause, gap, peaks)]
    if len(spills) >= max(_FEWEST_SPILLS, _USUAL_SPILLS * len(plan.pauses)):
        cause = (
            f"speech runs on beyond the silence at {len(spills)} of the {len(plan.pauses)} edges "
            "of gaps that lie beside a pause, so the word times miss parts of the phrases"
        )
        remedy = (
            f"Widen margin under [silence] in corpus.toml, which is now {plan.cuts.margin:g} s."
        )
        problems.append(warning(sources[0], cause, remedy, str(spills[0])))
    return problems


def _ends(pause: Span) -> tuple[Span, Span]:
    return Span(pause.start, pause.start + _EDGE), Span(pause.end - _EDGE, pause.end)


def _spills(pause: Span, gap: Span, peaks: Mapping[Span, float]) -> bool:
    """Whether a pause is loud next to the gap, and only there."""
    near, far = _ends(pause) if pause.start > gap.start else reversed(_ends(pause))
    return peaks[near] > max(_SPILL * peaks[gap], _ABOVE_THE_PAUSE * peaks[far])


def _leaks(plan: Silencing, folder: Path) -> Iterator[Problem]:
    silenced, silences, clips = plan.cuts.spans, plan.cuts.silences, plan.clip_gaps
    # AAC smears the sound around a silence into its ends, but no phrase was there to smear.
    inner = [span.padded(-WINDOW_MARGIN) for span in silences]
    for item, gap in plan.gaps.items():
        if not any(cut.contains(gap) for cut in silenced):
            yield leak(item, "its gap is not among those that are silenced")
    for name in files_below(folder / "media"):
        is_spliced_video = plan.cuts.length and name.endswith(".mp4")
        yield from _file_leaks(folder, f"media/{name}", inner if is_spliced_video else silences)
        if is_spliced_video:
            faults = _picture_faults(folder / "media" / name, inner)
            yield from (leak(f"media/{name}", fault) for fault in faults)
    for name in files_below(folder / "clips"):
        if name in clips:
            yield from _file_leaks(folder, f"clips/{name}", clip_gaps(clips[name], silences))
        else:
            yield leak(f"clips/{name}", "this is no item's clip")


def _file_leaks(folder: Path, name: str, gaps: Sequence[Span]) -> Iterator[Problem]:
    path = folder / name
    is_video = path.suffix == ".mp4"
    container = describe_container(path)
    streams = list(container.streams)
    if streams not in ([["audio", "video"], ["video"]] if is_video else [["audio"]]):
        yield leak(name, f"it has streams that were not silenced: {', '.join(streams)}")
    if container.tags or container.chapters:
        yield leak(name, f"it carries text: {', '.join(container.tags) or 'chapters'}")
    for gap, peak in zip(gaps, peak_levels(path, gaps), strict=True):
        if not peak <= (_INAUDIBLE if is_video else 0):
            yield leak(name, f"a gap is not silent ({20 * math.log10(peak):.0f} dBFS)", str(gap))


def _picture_faults(path: Path, silences: Sequence[Span]) -> Iterator[str]:
    times, changes = picture_changes(path, silences)
    steps = [later - earlier for earlier, later in pairwise(times)]
    if steps and max(steps) - min(steps) > _JITTER:
        yield "its frames come at uneven times, which could show how much was cut"
    for silence, change in zip(silences, changes, strict=True):
        if change > _STILL:
            yield f"the picture moves during the silence at {silence}"
