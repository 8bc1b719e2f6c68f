"""ELAN's EAF: any version is read, and 3.0 is written, with independent tiers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from lxml import etree

from pipeline.errors import Problem, SiturefError, input_error, warning
from pipeline.formats.cells import parse_number
from pipeline.formats.intervals import LabelledInterval, build_track
from pipeline.formats.model import TOKEN, Annotation, Element, Track, TrackType
from pipeline.formats.safe_xml import Node, place, read_xml, xml_bytes

_ALIGNED, _REFERRING = "ANNOTATION/ALIGNABLE_ANNOTATION", "ANNOTATION/REF_ANNOTATION"
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_SCHEMA = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
_TIER_TYPE = "default-lt"
_AUDIO_TYPES = {".wav": "audio/x-wav"} | dict.fromkeys(
    (".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wma"), "audio/*"
)
# Up to a drive, the root, a server's two slashes or a relative path.
_BEFORE_PATH = re.compile(r"^file:(/*(?=[A-Za-z]:|\.\.?/)|//(?=/))?")
# The format demands a date, and a fixed one keeps the output reproducible.
_DATE = "1970-01-01T00:00:00Z"


def read_eaf(path: Path) -> Annotation:
    """Aligned tiers become primary tracks, and symbolic ones singleton or subdivision tracks."""
    root = read_xml(path, "ANNOTATION_DOCUMENT")
    reader = _Reader(path)
    reader.read_slots(root)
    tiers = root.findall("TIER")
    tracks = {track.name: track for track in map(reader.read_tier, reader.parents_first(tiers))}
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    starts = {_source(node): parse_number(node.get("TIME_ORIGIN", "0")) for node in media}
    origins = {source: start / 1000 for source, start in starts.items() if start}
    # The oldest files name their one recording in the header itself.
    sources = map(_source, media or root.findall("HEADER"))
    video = tuple(filter(None, sources))
    ordered = {name: tracks[name] for name in map(_tier_name, tiers)}
    return Annotation(ordered, video=video, problems=tuple(reader.problems), origins=origins)


@dataclass
class _Reader:
    path: Path
    slots: dict[str, float | None] = field(default_factory=dict)
    # The aligned times around each slot that had none.
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    # Tier -> annotation ID -> element, for the tiers that refer to it.
    elements: dict[str, dict[str, Element]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def read_slots(self, root: Node) -> None:
        for header in root.iterfind("HEADER[@TIME_UNITS]"):
            if header.get("TIME_UNITS") != "milliseconds":
                raise self._error(header, "times are not in milliseconds")
        for node in root.iterfind("TIME_ORDER/TIME_SLOT"):
            text = node.get("TIME_VALUE")
            value = parse_number(text or "")
            if text and value is None:
                raise self._error(node, f"{text[:40]!r} is not a time")
            self.slots[node.get("TIME_SLOT_ID", "")] = None if value is None else value / 1000

    def parents_first(self, tiers: list[Node]) -> list[Node]:
        children: dict[str, list[Node]] = defaultdict(list)
        names: set[str] = set()
        for tier in tiers:
            if not _tier_name(tier) or _tier_name(tier) in names:
                raise self._error(tier, f"the tier name {_tier_name(tier)!r} is empty or repeated")
            names.add(_tier_name(tier))
            children[tier.get("PARENT_REF", "")].append(tier)
        ordered = children.pop("", [])
        for tier in ordered:  # Grows as parents are reached.
            ordered += children.pop(_tier_name(tier), [])
        for parent, orphans in children.items():
            raise self._error(orphans[0], f"the parent tier {parent!r} is absent, or its own child")
        return ordered

    def read_tier(self, tier: Node) -> Track:
        aligned, referring = tier.findall(_ALIGNED), tier.findall(_REFERRING)
        if aligned and referring:
            raise self._error(tier, "the tier mixes aligned and symbolic annotations")
        track, nodes = (
            self._symbolic(tier, referring) if referring else self._aligned(tier, aligned)
        )
        ids = (node.get("ANNOTATION_ID", "") for node in nodes)
        self.elements[track.name] = dict(zip(ids, track.elements, strict=True))
        return track

    def _aligned(self, tier: Node, nodes: list[Node]) -> tuple[Track, list[Node]]:
        edges = {node: (self._slot(node, 1), self._slot(node, 2)) for node in nodes}
        loose = [node for node in nodes if None in map(self.slots.get, edges[node])]
        if loose:
            self._spread_slots(dict(edges.values()))
            cause = f"{len(loose)} annotations of {_tier_name(tier)!r} are not aligned"
            self.warn(loose[0], f"{cause}, and are spread evenly", "Align them in ELAN.")
        for node in loose:
            if None in map(self.slots.get, edges[node]):
                raise self._error(node, "the annotation has no time, nor neighbours that have one")
        nodes = sorted(nodes, key=lambda node: self.slots[edges[node][0]] or 0.0)
        return build_track(_tier_name(tier), [self._interval(n, *edges[n]) for n in nodes]), nodes

    def _interval(self, node: Node, first: str, last: str) -> LabelledInterval:
        start, end = self.slots[first] or 0.0, self.slots[last] or 0.0
        bounds = self.bounds.get(first, (start, start))[0], self.bounds.get(last, (end, end))[1]
        is_aligned = bounds == (start, end)
        return LabelledInterval(start, end, *_content(node), None if is_aligned else bounds)

    def _spread_slots(self, following: dict[str, str]) -> None:
        """Parts of a time subdivision share their slots, in a chain between two aligned ones."""
        for first in [slot for slot in following if self.slots[slot] is not None]:
            chain = [following.pop(first)]
            while self.slots[chain[-1]] is None and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            start, end = self.slots[first], self.slots[chain[-1]]
            if start is not None and end is not None:
                for at, slot in enumerate(chain[:-1], 1):
                    self.slots[slot] = round(start + (end - start) * at / len(chain), 5)
                    self.bounds[slot] = start, end

    def _symbolic(self, tier: Node, nodes: list[Node]) -> tuple[Track, list[Node]]:
        ref = tier.get("PARENT_REF", "")
        parents = self.elements.get(ref, {})
        parts: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            if (whole := node.get("ANNOTATION_REF", "")) not in parents:
                raise self._error(node, f"{whole!r} is no annotation of the parent tier {ref!r}")
            parts[whole].append(node)
        ordered: list[Node] = []
        elements: list[Element] = []
        for whole, parent in parents.items():
            count, step = len(parts[whole]), parent.end - parent.start
            inner = [round(parent.start + step * at / count, 5) for at in range(1, count)]
            edges = [parent.start, *inner, parent.end]
            for at, node in enumerate(self._in_sequence(parts[whole])):
                values, line = _content(node)
                placed = (edges[at], edges[at + 1], values, line, parent.index, parent.index)
                elements.append(Element(len(ordered), *placed, bounds=parent.bounds))
                ordered.append(node)
        divided = any(len(group) > 1 for group in parts.values())
        if divided:
            cause = f"the parts on {_tier_name(tier)!r} have no times, and are spread evenly"
            self.warn(tier, cause, "Use a time subdivision if their times matter.")
        kind = TrackType.SUBDIVISION if divided else TrackType.SINGLETON
        return Track(_tier_name(tier), kind, tuple(elements), ref), ordered

    def _in_sequence(self, parts: list[Node]) -> Iterator[Node]:
        after = {node.get("PREVIOUS_ANNOTATION"): node for node in parts}
        if len(after) == 1:
            yield from parts
            return
        previous = None
        for _ in parts:
            if (node := after.pop(previous, None)) is None:
                raise self._error(parts[0], "the order of this annotation's parts is broken")
            previous = node.get("ANNOTATION_ID")
            yield node

    def _slot(self, node: Node, number: int) -> str:
        if (slot := node.get(f"TIME_SLOT_REF{number}", "")) not in self.slots:
            raise self._error(node, f"the time slot {slot!r} does not exist")
        return slot

    def warn(self, node: Node, cause: str, remedy: str) -> None:
        self.problems.append(warning(str(self.path), cause, remedy, place(node)))

    def _error(self, node: Node, cause: str) -> SiturefError:
        return input_error(self.path, cause, "Mend it in ELAN or a text editor.", place(node))


def _tier_name(tier: Node) -> str:
    return tier.get("TIER_ID", "")


def _content(node: Node) -> tuple[dict[str, str], int]:
    label = "".join(
        text for value in node.iterfind("ANNOTATION_VALUE") for text in value.itertext()
    )
    return {TOKEN: label.strip()} if label.strip() else {}, node.sourceline or 0


def _source(media: Node) -> str:
    """ELAN's addresses are paths after `file:`, in which a percent sign is only that."""
    url = media.get("RELATIVE_MEDIA_URL") or media.get("MEDIA_URL") or media.get("MEDIA_FILE", "")
    return _BEFORE_PATH.sub("", url)


def _addresses(source: str) -> dict[str, str]:
    """As ELAN writes them. Only a server's name comes after two slashes."""
    path = _BEFORE_PATH.sub("", source.replace("\\", "/"))
    if "://" in path:
        return {"MEDIA_URL": path}
    if PureWindowsPath(path).anchor:
        url = f"file:{path}" if path.startswith("//") else f"file:///{path.lstrip('/')}"
        return {"MEDIA_URL": url}
    relative = path if path.startswith(("./", "../")) else f"./{path}"
    return {"MEDIA_URL": path, "RELATIVE_MEDIA_URL": relative}


def write_eaf(tiers: Sequence[Track], video: Sequence[str], path: Path) -> None:
    """Each tier's elements must be in order and apart, as `to_tiers` makes them."""
    about = {"AUTHOR": "", "DATE": _DATE, "FORMAT": "3.0", "VERSION": "3.0"}
    root = etree.Element("ANNOTATION_DOCUMENT", about, nsmap={"xsi": _XSI})
    root.set(f"{{{_XSI}}}noNamespaceSchemaLocation", _SCHEMA)
    header = etree.SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    for source in video:
        mime = _AUDIO_TYPES.get(Path(source).suffix.lower(), "video/*")
        etree.SubElement(header, "MEDIA_DESCRIPTOR", _addresses(source), MIME_TYPE=mime)
    elements = [element for tier in tiers for element in tier.elements]
    etree.SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(elements))
    # Annotation n has the slots 2n - 1 and 2n, which are listed in time order.
    times = [round(time * 1000) for each in elements for time in (each.start, each.end)]
    order = etree.SubElement(root, "TIME_ORDER")
    for number, time in sorted(enumerate(times, 1), key=lambda slot: slot[1]):
        etree.SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    written = 0
    for tier in tiers:
        try:
            _add_tier(root, tier, written)
        except ValueError as error:
            cause = f"{tier.name!r} holds a control character, which XML cannot hold"
            raise input_error(path, cause, "Remove it from the source.") from error
        written += len(tier.elements)
    kind = {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": _TIER_TYPE}
    etree.SubElement(root, "LINGUISTIC_TYPE", kind, TIME_ALIGNABLE="true")
    path.write_bytes(xml_bytes(root))


def _add_tier(root: Node, tier: Track, written: int) -> None:
    node = etree.SubElement(root, "TIER", LINGUISTIC_TYPE_REF=_TIER_TYPE, TIER_ID=tier.name)
    for number, element in enumerate(tier.elements, written + 1):
        annotation = etree.SubElement(
            etree.SubElement(node, "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{number}",
            TIME_SLOT_REF1=f"ts{2 * number - 1}",
            TIME_SLOT_REF2=f"ts{2 * number}",
        )
        etree.SubElement(annotation, "ANNOTATION_VALUE").text = element.attributes[TOKEN]
