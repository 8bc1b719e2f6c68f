"""Decoding recordings and clips: every gap is silent, and nothing else rides along."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from pipeline.build.files import files_below
from pipeline.corpus.dialog import Recordings
from pipeline.errors import Problem, warning
from pipeline.media.levels import describe_container, peak_levels
from pipeline.media.listening import clip_gaps
from pipeline.span import Span
from pipeline.study.audit import leak, stop_on
from pipeline.study.files import clip_name

# -60 dBFS. Lossless files must hold exact zeros, which AAC cannot promise.
_INAUDIBLE = 0.001
# A phrase 30 dB below the usual one is no speech.
_FAINT = 0.03
_SHORTEST, _LONGEST = 0.04, 12.0


def audit_media(gaps: Mapping[str, Span], folder: Path) -> None:
    """Raise unless all in `folder/media` and `folder/clips` hides `gaps`, which go by item ID."""
    stop_on(_leaks(gaps, folder))


def doubtful_gaps(corpus: Path, recordings: Recordings, gaps: Mapping[str, Span]) -> list[Problem]:
    """Warnings of gaps that probably miss their phrase, which is then still to be heard."""
    sources = [recordings.audio] if recordings.audio else sorted(recordings.speaker_audio.values())
    sources = sources or [recordings.video]
    levels = [peak_levels(corpus / source, list(gaps.values())) for source in sources]
    peaks = [max(voices) for voices in zip(*levels, strict=True)]
    floor = max(_INAUDIBLE, _FAINT * median(peaks or [0]))
    problems = []
    for (item, gap), peak in zip(gaps.items(), peaks, strict=True):
        if peak < floor:
            cause = f"the gap of {item} was already silent, so its phrase may be audible elsewhere"
        elif not _SHORTEST <= gap.duration <= _LONGEST:
            cause = f"the gap of {item} lasts {gap.duration:.2f} s, unlike a spoken phrase"
        else:
            continue
        remedy = "Check its word times against the recording."
        problems.append(warning(sources[0], cause, remedy, str(gap)))
    return problems


def _leaks(gaps: Mapping[str, Span], folder: Path) -> Iterator[Problem]:
    spans = sorted(gaps.values())
    clips = {clip_name(item): gap for item, gap in gaps.items()}
    for name in files_below(folder / "media"):
        yield from _file_leaks(folder, f"media/{name}", spans)
    for name in files_below(folder / "clips"):
        if name in clips:
            yield from _file_leaks(folder, f"clips/{name}", clip_gaps(clips[name], spans))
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
