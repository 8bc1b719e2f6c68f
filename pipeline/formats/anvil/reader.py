"""Reads an Anvil annotation file. It needs no spec."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import isfinite
from os import PathLike
from pathlib import Path

from lxml import etree

from pipeline.errors import Problem, Severity, input_error, raise_errors, warning
from pipeline.formats.anvil.extras import collect_extra, collect_prolog, leaf_extra, node_text
from pipeline.formats.cells import parse_number
from pipeline.formats.intervals import backward_intervals
from pipeline.formats.model import Annotation, Element, Extra, Track, TrackType, extent
from pipeline.formats.safe_xml import Node, place, read_xml

_TYPES = frozenset(TrackType)
_DEPENDENT = frozenset(kind for kind in TrackType if kind.is_dependent)
USUAL_INFO = Extra({"type": "String"})
_PLACING = {
    TrackType.PRIMARY: ["index", "start", "end"],
    TrackType.POINT: ["index", "time"],
    TrackType.SPAN: ["index", "start", "end"],
    TrackType.SINGLETON: ["index", "ref"],
    TrackType.SUBDIVISION: ["index", "start"],
}
_is_plain = etree.XPath(
    "count(descendant::node()) = count(el) + count(el/attribute) + count(el/attribute/text())"
)
_Place = tuple[float, float, int | None, int | None]


def read_anvil(path: str | PathLike[str]) -> Annotation:
    """Raises SiturefError with every fault that keeps an element from having its times."""
    return annotation_of(read_xml(Path(path), "annotation"), Path(path))


def annotation_of(root: Node, path: Path) -> Annotation:
    head, bodies = next(root.iterchildren("head"), None), list(root.iterchildren("body"))
    if len(bodies) != 1:
        cause = f"an Anvil file has one <body>, but this has {len(bodies)}"
        raise input_error(path, cause, "Check that this is the right file.")
    body = bodies[0]
    problems: list[Problem] = []
    nodes = _track_nodes(body, path, problems)
    tracks = _read_tracks(nodes, path, problems)
    raise_errors(problems)
    problems += backward_intervals(tracks.values(), path)
    problems += _dangling_links(tracks, set(nodes), path)
    spec, video, info, of_head = _read_head(head) if head is not None else ("", (), {}, None)
    inner = {
        "prolog": collect_prolog(root),
        "head": of_head,
        "body": collect_extra(body, (), [nodes[name] for name in tracks]),
    }
    extra = collect_extra(root, (), [body] if head is None else [head, body], inner)
    unread = tuple(name for name in nodes if name not in tracks)
    return Annotation(tracks, spec, video, info, extra, tuple(problems), unread=unread)


def _read_head(head: Node) -> tuple[str, tuple[str, ...], dict[str, str], Extra | None]:
    inner: dict[str, Extra | None] = {}
    known = [node for node in head.iterchildren("specification") if node.get("src")][:1]
    spec = known[0].get("src", "") if known else ""
    if known:
        inner["specification"] = collect_extra(known[0], ("src",))
    videos = [node for node in head.iterchildren("video") if node.get("src")]
    for at, node in enumerate(videos):
        extra = collect_extra(node, ("src",)) or Extra()
        inner[f"video {at}"] = None if extra == usual_video(at) else extra
    info: dict[str, str] = {}
    for node in head.iterchildren("info"):
        if (key := node.get("key")) and key not in info:
            info[key] = node_text(node)
            extra = leaf_extra(node, ("key",)) or Extra()
            inner[f"info {key}"] = None if extra == USUAL_INFO else extra
            known.append(node)
    sources = tuple(node.get("src", "") for node in videos)
    return spec, sources, info, collect_extra(head, (), known + videos, inner)


def usual_video(position: int) -> Extra:
    return Extra({} if position else {"master": "true"})


def _track_nodes(body: Node, path: Path, problems: list[Problem]) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    for node in body.iterchildren("track"):
        name = node.get("name", "")
        if not name or name in nodes:
            cause = f"two tracks are called {name!r}" if name else "a track has no name"
            problems.append(Problem(str(path), cause, "Give each its own name.", place(node)))
        else:
            nodes[name] = node
    return nodes


def _read_tracks(
    nodes: Mapping[str, Node], path: Path, problems: list[Problem]
) -> dict[str, Track]:
    """Reads parents before their dependants, whatever their order in the file."""

    def report(name: str, cause: str, remedy: str, severity: Severity = Severity.ERROR) -> None:
        where = f"{place(nodes[name])}, track {name!r}"
        problems.append(Problem(str(path), cause, remedy, where, severity))

    dependants: dict[str, list[str]] = defaultdict(list)
    ready = []
    for name, node in nodes.items():
        kind, ref = node.get("type", ""), node.get("ref", "")
        if kind in _DEPENDENT and ref in nodes:
            dependants[ref].append(name)
        else:
            ready.append(name)
    tracks: dict[str, Track] = {}
    unknown: set[str] = set()
    for name in ready:  # Grows as parents are read.
        node, waiting = nodes[name], dependants.pop(name, [])
        kind, ref = node.get("type", ""), node.get("ref", "")
        ready += waiting
        dependent = kind in _DEPENDENT
        if kind not in _TYPES or (dependent and ref in unknown):
            unknown.add(name)
            cause = f"the type of {ref!r}" if dependent else f"the type {kind!r}"
            remedy = f"The track is kept, but not read. Known types: {', '.join(TrackType)}."
            report(name, f"{cause} is unknown", remedy, Severity.WARNING)
        elif dependent and ref not in nodes and len(node):
            cause = f"its parent track {ref!r} is not in the file" if ref else "it has no parent"
            report(name, cause, "Set ref to the parent's full name.")
        elif not dependent or ref in tracks or ref not in nodes:
            before = len(problems)
            track = TrackReader(node, tracks.get(ref) if dependent else None, path, problems).read()
            if waiting and (repeated := _repeated_index(track)) is not None:
                cause = f"two elements have the index {repeated}, and other tracks depend on it"
                report(name, cause, "Number the elements from 0.")
            # A faulty parent's dependants are left unread: their errors would only echo its own.
            if len(problems) == before:
                tracks[name] = track
    for names in dependants.values():
        for name in names:
            report(name, "its chain of parents runs in a circle", "End it at a primary track.")
    return {name: tracks[name] for name in nodes if name in tracks}


def _repeated_index(track: Track) -> int | None:
    indices = [element.index for element in track.elements]
    return None if len(set(indices)) == len(indices) else Counter(indices).most_common(1)[0][0]


def _dangling_links(tracks: Mapping[str, Track], names: set[str], path: Path) -> Iterator[Problem]:
    linking = [(track, each) for track in tracks.values() for each in track.elements if each.links]
    if not linking:
        return
    present = {(track.name, each.index) for track in tracks.values() for each in track.elements}
    for track, element in linking:
        for attribute, targets in element.links.items():
            for name, index in targets:
                if (name, index) not in present and (name in tracks or name not in names):
                    cause = f"{attribute!r} links to element {index} of {name!r}, which is absent"
                    where = f"line {element.line}, track {track.name!r}"
                    yield warning(path, cause, "Link it anew.", where)


class _BadElementError(Exception):
    """Carries a cause and a remedy."""


class TrackReader:
    """Adds an error to `problems` for each element that cannot be read, and goes on."""

    def __init__(self, node: Node, parent: Track | None, path: Path, problems: list[Problem]):
        self.node, self.path, self.problems = node, path, problems
        self.name, self.type = node.get("name", ""), TrackType(node.get("type", ""))
        self.ref = node.get("ref", "")
        self.parents = {each.index: each for each in parent.elements} if parent else {}

    def read(self) -> Track:
        known = ("name", "type", "ref")
        if (plain := self._plain_elements()) is not None:
            others = {name: value for name, value in self.node.items() if name not in known}
            return Track(self.name, self.type, tuple(plain), self.ref, Extra(others) or None)
        groups: dict[str, Extra | None] = {}
        if self.type is TrackType.SUBDIVISION:
            children = [group for group in self.node.findall("el-group") if group.findall("el")]
            elements = list(self._subdivisions(children, groups))
        else:
            children = self.node.findall("el")
            elements = list(self._elements(children))
        stray = "el" if self.type is TrackType.SUBDIVISION else "el-group"
        for node in self.node.findall(stray):
            self._report(node, f"<{stray}> has no place in a {self.type} track", "Check the type.")
        extra = collect_extra(self.node, known, children, groups)
        return Track(self.name, self.type, tuple(elements), self.ref, extra)

    def _plain_elements(self) -> list[Element] | None:
        """The fast way for most tracks. Gives None at anything unusual, faults included."""
        is_span = self.type is TrackType.SPAN
        if not (is_span or self.type is TrackType.PRIMARY):
            return None
        # Counting in libxml2 is cheaper than looking at each node's tag and children from Python.
        if not _is_plain(self.node):
            return None
        elements, parents = [], self.parents
        try:
            for node in self.node[:]:  # A slice is made faster than an iterator.
                (a, index), (b, start), (c, end) = node.items()
                if a != "index" or b != "start" or c != "end":
                    return None
                values: dict[str, str] = {}
                for child in node[:]:
                    ((key, name),) = child.items()
                    if key != "name" or name in values:
                        return None
                    text = child.text or ""
                    values[name] = text.strip() if "\n" in text else text
                line = node.sourceline or 0
                if is_span:
                    first, last = int(start), int(end)
                    begins, ends = extent(parents[first], parents[last])
                    if first > last:
                        return None
                    elements.append(Element(int(index), begins, ends, values, line, first, last))
                else:
                    begins, ends = float(start), float(end)
                    if not isfinite(begins + ends):
                        return None
                    elements.append(Element(int(index), begins, ends, values, line))
        except (ValueError, KeyError):
            return None
        return elements

    def _elements(self, nodes: list[Node]) -> Iterator[Element]:
        for position, node in enumerate(nodes):
            try:
                yield self._element(node, position, self._place(node))
            except _BadElementError as error:
                self._report(node, *error.args)

    def _subdivisions(
        self, groups: list[Node], extras: dict[str, Extra | None]
    ) -> Iterator[Element]:
        position = 0
        for group in groups:
            parts = group.findall("el")
            try:
                whole = self._parent(group, "ref")
                extras[str(whole.index)] = collect_extra(group, ("ref",), parts)
                edges = [whole.start, *(_seconds(part, "start") for part in parts[1:]), whole.end]
                for part, start, end in zip(parts, edges, edges[1:], strict=False):
                    yield self._element(part, position, (start, end, whole.index, whole.index))
                    position += 1
            except _BadElementError as error:
                self._report(group, *error.args)

    def _place(self, node: Node) -> _Place:
        if self.type is TrackType.PRIMARY:
            return _seconds(node, "start"), _seconds(node, "end"), None, None
        if self.type is TrackType.POINT:
            return _seconds(node, "time"), _seconds(node, "time"), None, None
        edges = ("start", "end") if self.type is TrackType.SPAN else ("ref", "ref")
        first, last = (self._parent(node, edge) for edge in edges)
        if first.index > last.index:
            cause = f"the span runs backward, from element {first.index} to {last.index}"
            raise _BadElementError(cause, "Swap its start and end.")
        return *extent(first, last), first.index, last.index

    def _parent(self, node: Node, attribute: str) -> Element:
        index = _index(node, attribute)
        if index not in self.parents:
            cause = f"{attribute}={index} is not the index of an element of {self.ref!r}"
            raise _BadElementError(cause, "Attach it to an element that exists.")
        return self.parents[index]

    def _element(self, node: Node, position: int, where: _Place) -> Element:
        values: dict[str, str] = {}
        links: dict[str, tuple[tuple[str, int], ...]] = {}
        inner: dict[str, Extra | None] = {}
        known = []
        for child in node.iterfind("attribute[@name]"):
            name = child.get("name", "")
            if name in values or name in links:
                raise _BadElementError(f"the attribute {name!r} is set twice", "Keep one value.")
            targets = child.findall("value-link")
            if targets:
                links[name] = tuple(
                    (link.get("ref-track", ""), _index(link, "ref-index")) for link in targets
                )
            if (text := node_text(child)) or not targets:
                values[name] = text
            of_links = {
                str(at): collect_extra(link, ("ref-track", "ref-index"))
                for at, link in enumerate(targets)
            }
            inner[f"attribute {name}"] = leaf_extra(child, ("name",), targets, of_links)
            known.append(child)
        comment = ""
        if (remark := node.find("comment")) is not None and (comment := node_text(remark)):
            inner["comment"] = leaf_extra(remark)
            known.append(remark)
        index = _index(node, "index") if "index" in node.attrib else position
        extra = collect_extra(node, _PLACING[self.type], known, inner)
        start, end, first, last = where
        line = node.sourceline or 0
        return Element(index, start, end, values, line, first, last, links, comment, extra)

    def _report(self, node: Node, cause: str, remedy: str) -> None:
        where = f"{place(node)}, track {self.name!r}"
        self.problems.append(Problem(str(self.path), cause, remedy, where))


def _seconds(node: Node, attribute: str) -> float:
    seconds = parse_number(node.get(attribute, ""))
    if seconds is None:
        raise _BadElementError(_wrong(node, attribute, "a time"), "Give seconds, such as 12.5.")
    return seconds


def _index(node: Node, attribute: str) -> int:
    try:
        return int(node.get(attribute, ""))
    except ValueError:
        cause = _wrong(node, attribute, "an element's index")
        raise _BadElementError(cause, "Give a whole number, or check the track's type.") from None


def _wrong(node: Node, attribute: str, expected: str) -> str:
    value = node.get(attribute)
    if value is None:
        return f"<{node.tag!s}> has no {attribute}"
    return f"{attribute}={value[:40]!r} is not {expected}"
