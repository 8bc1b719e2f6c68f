"""An alignment's labelled intervals: their order, missing and faulty times, and marks."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from pipeline.errors import Problem, input_error, warning
from pipeline.formats.model import TOKEN, Element, Track, TrackType
from pipeline.span import Span, at_or_after

# Marks without brackets count only in these spellings: "SP" and "Sil" may be said.
_BARE_MARKS = frozenset({"sil", "sp", "spn", "SIL", "SPN", "NSN", "!SIL", "!sil"})
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\+\+\w+\+\+|\+[A-Z]+\+")
_VARIANT = re.compile(r"(?<=\S)\([0-9]{1,2}\)$")
# NIST's spelling of a filled pause, which its scoring lets stand in parentheses.
_HESITATION = re.compile(r"\(?%(?:hesitation|(ah|eh|er|hm|mm|uh|um))\)?", re.IGNORECASE)
# The bound of an untimed word that no timed one follows. JSON has no infinity.
OPEN_END = 1e9
# Each takes 1 to 3 KB once its dialog is loaded.
MAX_ELEMENTS = 500_000


@dataclass(slots=True)
class LabelledInterval:
    start: float | None
    end: float | None
    attributes: Mapping[str, str]
    line: int = 0
    bounds: tuple[float, float] | None = None


def check_count(elements: int, path: Path) -> None:
    """Readers ask as soon as they can count, so that a refusal is quick."""
    if elements > MAX_ELEMENTS:
        cause = f"the file holds more than the limit of {MAX_ELEMENTS:,} words and other elements"
        raise input_error(path, cause, "Split it by dialog, or remove tiers that are not needed.")


def build_track(name: str, intervals: Sequence[LabelledInterval]) -> Track:
    """A primary track in time order. Intervals that start together keep the file's order."""
    timed = sorted(intervals, key=lambda each: each.start or 0.0)
    elements = tuple(
        Element(
            index,
            each.start or 0.0,
            each.end or 0.0,
            each.attributes,
            each.line,
            bounds=each.bounds,
        )
        for index, each in enumerate(timed)
    )
    return Track(name, TrackType.PRIMARY, elements)


def bound_untimed(intervals: Sequence[LabelledInterval]) -> None:
    """Note the nearest known times around each interval that lacks one."""
    if all(each.start is not None and each.end is not None for each in intervals):
        return
    edges = [edge for each in intervals for edge in (each.start, each.end)]

    def latest_known(times: Iterable[float | None], first: float) -> list[float]:
        return list(accumulate(times, lambda old, new: old if new is None else new, initial=first))

    lows, highs = latest_known(edges, 0.0)[1::2], latest_known(edges[::-1], OPEN_END)[-2::-2]
    for each, low, high in zip(intervals, lows, highs, strict=True):
        if each.start is None or each.end is None:
            each.bounds = each.bounds or (low, max(low, high))


def fill_times(
    intervals: Sequence[LabelledInterval],
    path: Path,
    start: float | None = None,
    end: float | None = None,
) -> list[Problem]:
    """Spread missing times evenly between their neighbours, or `start` and `end`."""
    untimed = [each for each in intervals if each.start is None or each.end is None]
    if not untimed:
        return []
    bound_untimed(intervals)
    edges = [start, *(edge for each in intervals for edge in (each.start, each.end)), end]
    if all(edge is None for edge in edges):
        where = f"line {untimed[0].line}" if untimed[0].line else ""
        raise input_error(path, "no word of this track has a time", "Align the words.", where)
    at = 0
    for missing, run in groupby([edge is None for edge in edges]):
        stop = at + len(list(run))
        if missing:
            _spread(edges, at, stop)
        at = stop
    for each, begins, ends in zip(intervals, edges[1::2], edges[2::2], strict=False):
        each.start, each.end = begins, ends
    return [
        warning(
            path,
            f"{each.attributes.get(TOKEN, '')[:40]!r} lacks a time, and is placed between "
            f"its neighbours at {each.start:.2f}-{each.end:.2f} s",
            "Give it times if it begins or ends a mention.",
            f"line {each.line}" if each.line else "",
        )
        for each in untimed
    ]


def _spread(edges: list[float | None], first: int, stop: int) -> None:
    """Fill `edges[first:stop]`. Odd positions are starts, so time passes only after those."""
    known = [edges[at] for at in (first - 1, stop) if 0 <= at < len(edges)]
    low = known[0] or 0.0
    high = max(low, known[-1] or 0.0)
    words = max(1, stop // 2 - (first - 1) // 2)
    for at in range(first, stop):
        edges[at] = round(low + (high - low) * (at // 2 - (first - 1) // 2) / words, 5)


def backward_intervals(tracks: Iterable[Track], path: Path) -> list[Problem]:
    return [
        _warning(path, track, element, "ends before it starts", "Correct its times.")
        for track in tracks
        if track.type in (TrackType.PRIMARY, TrackType.SUBDIVISION)
        for element in track.elements
        if element.end < element.start
    ]


def overlapping_intervals(tracks: Iterable[Track], path: Path) -> list[Problem]:
    problems = []
    for track in tracks:
        if track.type is not TrackType.PRIMARY:
            continue
        latest = None
        for element in sorted(track.elements, key=lambda each: (each.start, each.end)):
            if latest and not at_or_after(element.start, latest.end):
                cause = f"overlaps {_describe(latest)}"
                remedy = "Move the boundary, unless they are meant to overlap."
                problems.append(_warning(path, track, element, cause, remedy))
            if latest is None or element.end > latest.end:
                latest = element
    return problems


def element_place(track: Track, element: Element) -> str:
    spot = f"line {element.line}" if element.line else f"element {element.index}"
    return f"{spot}, track {track.name!r}"


def _describe(element: Element) -> str:
    label = next(iter(element.attributes.values()), "")
    return f"{repr(label[:40]) if label else 'the element'} at {Span(element.start, element.end)}"


def _warning(path: Path, track: Track, element: Element, cause: str, remedy: str) -> Problem:
    where = element_place(track, element)
    return warning(path, f"{_describe(element)} {cause}", remedy, where)


def clean_token(label: str) -> str | None:
    """The word in `label`, on one line and without a suffix like `(2)`; None for a mark."""
    word = _VARIANT.sub("", " ".join(label.split()))
    if not word or word in _BARE_MARKS:
        return None
    if hesitation := _HESITATION.fullmatch(word):
        return hesitation[1] or "uh"
    return None if _BRACKETED.fullmatch(word) else word
