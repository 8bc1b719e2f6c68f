"""Decoding recordings and clips: every gap is silent, and nothing else rides along."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from pipeline.audit import leak, stop_on
from pipeline.build.files import files_below
from pipeline.bundle.dialogs import STILLS
from pipeline.design.silencing import Silencing
from pipeline.errors import Problem
from pipeline.media.cuts import Cuts
from pipeline.media.levels import (
    describe_container,
    measure,
    peak_levels,
    picture_changes,
    picture_levels,
)
from pipeline.media.listening import clip_gaps
from pipeline.media.mp4 import GREY, STILL_WINDOW, WINDOW_MARGIN
from pipeline.span import Span

# -60 dBFS. Lossless files must hold exact zeros, which AAC cannot promise.
_INAUDIBLE = 0.001
# Seconds, and the share of the grey scale by which an encoder may go on refining a held frame.
_JITTER, _STILL = 0.001, 0.04


def audit_media(plan: Silencing, folder: Path) -> None:
    """Raise unless the recordings, stills and clips in `folder` hide the plan's gaps."""
    stop_on(_leaks(plan, folder))


def _leaks(plan: Silencing, folder: Path) -> Iterator[Problem]:
    silenced, silences, clips = plan.cuts.spans, plan.cuts.silences, plan.clips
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
    for name in files_below(folder / STILLS):
        yield from still_leaks(folder, f"{STILLS}/{name}", plan.cuts)
    for name in files_below(folder / "clips"):
        if name in clips:
            yield from _file_leaks(folder, f"clips/{name}", clip_gaps(clips[name], silences))
            (gap,), until = clip_gaps(clips[name], []), clips[name].until
            if (
                until
                and measure(folder / "clips" / name)[0] - gap.end
                > until - clips[name].gap.end + _JITTER
            ):
                yield leak(f"clips/{name}", "it goes on to the reply")
        else:
            yield leak(f"clips/{name}", "this is no item's clip")


def still_leaks(folder: Path, name: str, cuts: Cuts | None) -> Iterator[Problem]:
    """Without `cuts`, it must have no sound at all."""
    gaps = [gap for gap in (cuts.silences if cuts else ()) if gap.lasts(2 * STILL_WINDOW)]
    yield from _file_leaks(folder, name, [gap.padded(-STILL_WINDOW) for gap in gaps])
    if not cuts and measure(folder / name)[1]:
        yield leak(name, "it has sound")
    if picture_levels(folder / name) != {GREY}:
        yield leak(name, "its picture is not plain grey")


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
