"""Writes an Anvil annotation file, in UTF-8."""

from itertools import chain, count, groupby
from os import PathLike
from pathlib import Path
from uuid import uuid4

from lxml import etree

from pipeline.errors import input_error
from pipeline.formats.anvil.extras import inner_extra, restore_extra, restore_prolog
from pipeline.formats.anvil.reader import USUAL_INFO, usual_video
from pipeline.formats.cells import format_seconds
from pipeline.formats.intervals import element_place
from pipeline.formats.model import Annotation, Element, Track, TrackType
from pipeline.formats.safe_xml import Node, xml_bytes

# Holds a track's place. No user's file can have it.
_STAND_IN = f"track-{uuid4()}"
# By their place in a track: what a node was made of, and the node.
_Nodes = dict[int, tuple[tuple[Element, dict[str, str]], Node]]


def write_anvil(annotation: Annotation, path: str | PathLike[str]) -> None:
    """Tracks and elements keep their order and their indices."""
    Path(path).write_bytes(AnvilWriter(Path(path)).to_bytes(annotation))


class AnvilWriter:
    """For a file that is saved again and again: what has not changed is not built anew."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._built: dict[str, tuple[Track, bytes]] = {}
        self._nodes: dict[str, _Nodes] = {}

    def to_bytes(self, annotation: Annotation) -> bytes:
        root = etree.Element("annotation")
        try:
            _add_head(root, annotation)
            body = etree.SubElement(root, "body")
            for name, track in annotation.tracks.items():
                body.append(etree.ProcessingInstruction(_STAND_IN))
                if name not in self._built or self._built[name][0] != track:
                    # Only a track that has changed once is worth the memory.
                    nodes = self._nodes.setdefault(name, {}) if name in self._built else {}
                    self._built[name] = track, _track_bytes(track, self._path, nodes)
        except ValueError as error:
            cause = "a name or a head entry holds a control character, which XML cannot hold"
            raise input_error(self._path, cause, "Remove it from the source.") from error
        restore_extra(body, inner_extra(annotation.extra, "body"))
        restore_extra(root, annotation.extra)
        restore_prolog(root, inner_extra(annotation.extra, "prolog"))
        head, *gaps = xml_bytes(root).split(etree.tostring(etree.ProcessingInstruction(_STAND_IN)))
        built = (self._built[name][1] for name in annotation.tracks)
        return b"".join([head, *chain(*zip(built, gaps, strict=True))])


def _add_head(root: Node, annotation: Annotation) -> None:
    head, extra = etree.SubElement(root, "head"), inner_extra(annotation.extra, "head")
    inner = extra.inner if extra else {}
    if annotation.spec:
        node = etree.SubElement(head, "specification", src=annotation.spec)
        restore_extra(node, inner.get("specification"))
    for at, source in enumerate(annotation.video):
        node = etree.SubElement(head, "video", src=source)
        restore_extra(node, inner.get(f"video {at}", usual_video(at)))
    for key, value in annotation.info.items():
        node = etree.SubElement(head, "info", key=key)
        node.text = value
        restore_extra(node, inner.get(f"info {key}", USUAL_INFO))
    restore_extra(head, extra)


def _track_bytes(track: Track, path: Path, nodes: _Nodes) -> bytes:
    node = etree.Element("track", name=track.name, type=str(track.type))
    if track.ref:
        node.set("ref", track.ref)
    divided, places = track.type == TrackType.SUBDIVISION, count()
    for whole, elements in groupby(track.elements, lambda each: each.first if divided else None):
        holder = etree.SubElement(node, "el-group", ref=str(whole)) if divided else node
        for position, element in enumerate(elements):
            at, source = next(places), (element, _placing(track.type, element, position))
            if at in nodes and nodes[at][0] == source:
                holder.append(nodes[at][1])
                continue
            try:
                nodes[at] = source, _add_element(holder, *source)
            except ValueError as error:
                cause = "a value holds a control character, which XML cannot hold"
                where = element_place(track, element)
                raise input_error(path, cause, "Remove it from the source.", where) from error
        if divided:
            restore_extra(holder, inner_extra(track.extra, str(whole)))
    restore_extra(node, track.extra)
    etree.indent(node, level=2)
    return etree.tostring(node, encoding="unicode").encode()


def _placing(kind: TrackType, element: Element, position: int) -> dict[str, str]:
    match kind:
        case TrackType.PRIMARY:
            return {"start": format_seconds(element.start), "end": format_seconds(element.end)}
        case TrackType.POINT:
            return {"time": format_seconds(element.start)}
        case TrackType.SPAN:
            return {"start": str(element.first), "end": str(element.last)}
        case TrackType.SINGLETON:
            return {"ref": str(element.first)}
        case TrackType.SUBDIVISION:
            return {"start": format_seconds(element.start)} if position else {}


def _add_element(holder: Node, element: Element, placing: dict[str, str]) -> Node:
    node = etree.SubElement(holder, "el", {"index": str(element.index), **placing})
    for name in dict.fromkeys([*element.attributes, *element.links]):
        attribute = etree.SubElement(node, "attribute", name=name)
        attribute.text = element.attributes.get(name) or None
        extra = inner_extra(element.extra, f"attribute {name}")
        for at, (track, index) in enumerate(element.links.get(name, ())):
            target = {"ref-track": track, "ref-index": str(index)}
            link = etree.SubElement(attribute, "value-link", target)
            restore_extra(link, inner_extra(extra, str(at)))
        restore_extra(attribute, extra)
    if element.comment:
        comment = etree.SubElement(node, "comment")
        comment.text = element.comment
        restore_extra(comment, inner_extra(element.extra, "comment"))
    restore_extra(node, element.extra)
    return node
