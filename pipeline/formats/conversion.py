"""Writes an annotation in another format, and says what that format cannot hold."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as changed

from pipeline.errors import input_error
from pipeline.formats.anvil.writer import write_anvil
from pipeline.formats.eaf import write_eaf
from pipeline.formats.model import TOKEN, Annotation, Track, TrackType
from pipeline.formats.tables import write_table
from pipeline.formats.textgrid import write_textgrid
from pipeline.formats.tiers import MAX_LANES, label_attribute, lanes, to_tiers

_SHORTEST = 0.001
_LATEST = 1e9


def write_annotation(annotation: Annotation, path: Path) -> list[str]:
    """Write by extension. Returns a sentence for each thing that was lost or changed."""
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        cause = f"the extension {path.suffix!r} names no format that situref writes"
        raise input_error(path, cause, "Use .anvil, .TextGrid, .eaf or .csv.")
    losses = writer(annotation, path)
    return losses + [
        f"Times count from {origin} s into {source}: set annotation = {origin} under [offsets]."
        for source, origin in annotation.origins.items()
    ]


def _to_anvil(annotation: Annotation, path: Path) -> list[str]:
    write_anvil(annotation, path)
    notes = [
        f"Elements of {track.name!r} overlap. They are all kept, but Anvil itself may refuse them."
        for track in annotation.tracks.values()
        if len(lanes(track)) > 1
    ]
    return notes if annotation.spec else [*notes, "No spec is named, which Anvil itself may need."]


def _to_table(annotation: Annotation, path: Path) -> list[str]:
    write_table(path, *annotation.to_rows())
    losses = list(_anvil_only(annotation, keeps_video=False))
    for track in annotation.tracks.values():
        if not track.elements:
            losses.append(f"The empty track {track.name!r} has no row.")
        elif track.type is TrackType.POINT:
            losses.append(f"The points of {track.name!r} become rows that end where they start.")
    return losses


def _to_textgrid(annotation: Annotation, path: Path) -> list[str]:
    losses = list(_anvil_only(annotation, keeps_video=False))
    write_textgrid(_tiers(annotation, path, losses, for_elan=False), path)
    return losses


def _to_eaf(annotation: Annotation, path: Path) -> list[str]:
    losses = list(_anvil_only(annotation, keeps_video=True))
    write_eaf(_tiers(annotation, path, losses, for_elan=True), annotation.video, path)
    return losses


_WRITERS: dict[str, Callable[[Annotation, Path], list[str]]] = {
    ".anvil": _to_anvil,
    ".textgrid": _to_textgrid,
    ".eaf": _to_eaf,
    ".csv": _to_table,
}


def _anvil_only(annotation: Annotation, keeps_video: bool) -> Iterator[str]:
    tracks = annotation.tracks.values()
    elements = [element for track in tracks for element in track.elements]
    head = {
        "the spec's name": annotation.spec,
        "the recording's name": annotation.video and not keeps_video,
        f"the head entries {', '.join(annotation.info)}": annotation.info,
    }
    if lost := [name for name, present in head.items() if present]:
        yield f"Left out: {'; '.join(lost)}."
    for track in tracks:
        if track.type.is_dependent:
            yield f"{track.name!r} keeps its times, but not its tie to {track.ref!r}."
    if comments := sum(bool(element.comment) for element in elements):
        yield f"Left out: the comments of {comments} element(s)."
    if links := sum(len(targets) for element in elements for targets in element.links.values()):
        yield f"{links} link(s) become text, such as track[3]."
    extras = [
        annotation.extra,
        *(each.extra for each in tracks),
        *(each.extra for each in elements),
    ]
    if unknown := sum(extra is not None for extra in extras):
        yield f"Left out: XML that situref does not interpret, in {unknown} place(s)."


def _tiers(annotation: Annotation, path: Path, losses: list[str], for_elan: bool) -> list[Track]:
    tiers: list[Track] = []
    for original in annotation.tracks.values():
        track = _with_valid_times(original, losses, for_elan)
        label = label_attribute(track)
        if label != TOKEN:
            losses.append(f"{track.name!r} is labelled by {label!r}, which reads back as 'token'.")
        if further := [name for name in track.attribute_names if name != label]:
            names = ", ".join(f"{track.name}:{name}" for name in further)
            losses.append(f"An interval has one label, so attributes get their own tiers: {names}.")
        depth = len(lanes(track))
        if depth > MAX_LANES:
            cause = f"more than {MAX_LANES} elements of {track.name!r} overlap at one time"
            raise input_error(path, cause, "Check their times, or convert to .anvil or .csv.")
        if depth > 1:
            losses.append(f"A tier cannot overlap itself, so some move to '{track.name} #2'.")
        tiers += to_tiers(track)
    for name, count in Counter(tier.name for tier in tiers).items():
        if count > 1:
            raise input_error(path, f"two tiers would be called {name!r}", "Rename that track.")
    return tiers


def _with_valid_times(track: Track, losses: list[str], for_elan: bool) -> Track:
    if track.type is TrackType.POINT and not for_elan:
        return track
    counts: Counter[str] = Counter()
    elements = []
    for element in track.elements:
        start, end = element.start, element.end
        if end < start or end > _LATEST or (for_elan and start < 0):
            counts["left out, since their times run backward or out of range"] += 1
            continue
        if for_elan:
            start, end = round(start, 3), round(end, 3)
            counts["rounded to milliseconds"] += (start, end) != (element.start, element.end)
        if end == start:
            counts["made 1 ms long, since they had no length"] += 1
            end = round(start + _SHORTEST, 9)
        elements.append(changed(element, start=start, end=end))
    losses += [f"{n} element(s) of {track.name!r} are {how}." for how, n in counts.items() if n]
    return replace(track, type=TrackType.PRIMARY, elements=tuple(elements))
