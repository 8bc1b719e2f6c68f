"""Tracks as the tiers of Praat and ELAN, which hold one label at a time, and back again.

g.mentions        the track's label
g.mentions:role   a further attribute, on intervals with the same times
g.mentions #2     elements that overlap those of the first tier
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from msgspec.structs import replace as changed

from pipeline.formats.model import TOKEN, Element, Track, TrackType, value_of

# In a TextGrid, an interval without a label would be a gap.
NO_LABEL = "(empty)"
MAX_LANES = 50
_LANE = re.compile(r"(.+) #[0-9]+")


def label_attribute(track: Track) -> str:
    names = track.attribute_names
    return next((name for name in (TOKEN, "referent", *names) if name in names), TOKEN)


def to_tiers(track: Track) -> Iterator[Track]:
    kind = TrackType.POINT if track.type is TrackType.POINT else TrackType.PRIMARY
    label = label_attribute(track)
    further = [name for name in track.attribute_names if name != label]
    for number, lane in enumerate(lanes(track), 1):
        name = track.name if number == 1 else f"{track.name} #{number}"
        yield Track(name, kind, tuple(_labelled(each, label) for each in lane))
        for attribute in further:
            having = [each for each in lane if (value_of(each, attribute) or "").strip()]
            if having:
                elements = tuple(_labelled(each, attribute) for each in having)
                yield Track(f"{name}:{attribute}", kind, elements)


def lanes(track: Track) -> list[list[Element]]:
    """The elements in time order, each on the first lane where it overlaps nothing.

    Gives up as soon as there are more than `MAX_LANES`.
    """
    found: list[list[Element]] = [[]]
    for element in sorted(track.elements, key=lambda each: (each.start, -each.end)):
        lane = next((lane for lane in found if not lane or _follows(element, lane[-1])), None)
        if lane is None:
            found.append([element])
            if len(found) > MAX_LANES:
                break
        else:
            lane.append(element)
    return found


def _follows(element: Element, last: Element) -> bool:
    # So small an overlap is drift, and is no reason for another tier.
    drift = 0.00025
    return (
        element.start > last.start and last.end - drift <= element.start and last.end < element.end
    )


def _labelled(element: Element, attribute: str) -> Element:
    label = (value_of(element, attribute) or "").strip() or NO_LABEL
    return Element(element.index, element.start, element.end, {TOKEN: label})


def from_tiers(tiers: Mapping[str, Track]) -> dict[str, Track]:
    """Undo `to_tiers`. A tier that only looks like part of another stays a track of its own."""
    parents = {tier.ref for tier in tiers.values()}
    tracks = {name: _without_placeholders(tier) for name, tier in tiers.items()}
    for name in tiers:
        owner, attribute = _owner(name, tracks)
        if owner and name not in parents:
            merged = _with_attribute(tracks[owner], tracks[name], attribute)
            if merged is not None:
                tracks[owner] = merged
                del tracks[name]
    further_lanes: dict[str, list[str]] = defaultdict(list)
    for name, track in tracks.items():
        first = tracks.get(lane[1]) if (lane := _LANE.fullmatch(name)) else None
        independent = first and not (track.ref or first.ref or {name, first.name} & parents)
        if first and independent and first.type == track.type and _all_overlap(track, first):
            further_lanes[first.name].append(name)
    for name in sorted(further_lanes, key=len, reverse=True):
        parts = [tracks[name], *map(tracks.pop, further_lanes[name])]
        elements = [element for part in parts for element in part.elements]
        elements.sort(key=lambda each: (each.start, -each.end))
        numbered = tuple(changed(each, index=index) for index, each in enumerate(elements))
        tracks[name] = replace(tracks[name], elements=numbered)
    return tracks


def _all_overlap(lane: Track, first: Track) -> bool:
    """Tells a further lane from, say, a second speaker called "Speaker #2"."""
    starts = [element.start for element in first.elements]
    return all(
        (at := bisect_right(starts, element.start)) and element.start <= first.elements[at - 1].end
        for element in lane.elements
    )


def _without_placeholders(tier: Track) -> Track:
    elements = tuple(
        changed(each, attributes={}) if each.attributes.get(TOKEN) == NO_LABEL else each
        for each in tier.elements
    )
    return replace(tier, elements=elements)


def _owner(name: str, tracks: Mapping[str, Track]) -> tuple[str, str]:
    owner, _, attribute = name.rpartition(":")
    return (owner, attribute) if owner in tracks and attribute not in ("", TOKEN) else ("", "")


def _with_attribute(track: Track, tier: Track, attribute: str) -> Track | None:
    def times(element: Element) -> tuple[float, float]:
        return round(element.start, 3), round(element.end, 3)

    values = {times(each): each.attributes for each in tier.elements}
    if len(values) < len(tier.elements) or not values.keys() <= set(map(times, track.elements)):
        return None
    if set(tier.attribute_names) - {TOKEN}:
        return None
    elements = tuple(
        changed(each, attributes={**each.attributes, attribute: value})
        if (value := values.get(times(each), {}).get(TOKEN))
        else each
        for each in track.elements
    )
    return replace(track, elements=elements)
