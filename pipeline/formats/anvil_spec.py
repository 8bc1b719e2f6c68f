"""Anvil's spec files: what they declare, reading and writing them, and checking against them.

Colours, fonts and all else that only Anvil needs are kept.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PureWindowsPath

from lxml import etree

from pipeline.errors import Problem, input_error, warning
from pipeline.formats.anvil.extras import (
    collect_extra,
    collect_prolog,
    inner_extra,
    leaf_extra,
    node_text,
    restore_extra,
    restore_prolog,
)
from pipeline.formats.cells import parse_number
from pipeline.formats.intervals import element_place
from pipeline.formats.model import Annotation, Element, Extra, Track
from pipeline.formats.safe_xml import Node, place, read_xml, xml_bytes
from pipeline.span import Span

_RANGE = re.compile(r"Number\(\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\)")


@dataclass(frozen=True)
class AttributeSpec:
    """`values` are the labels to choose from: its own, or those of the set that `valuetype` names.

    Other value types are String, Boolean, Number(a,b), MultiLink and ReciprocalLink(attribute).
    """

    name: str
    valuetype: str = "String"
    values: tuple[str, ...] = ()
    extra: Extra | None = None


@dataclass(frozen=True)
class TrackSpec:
    """`name` is the full, dotted name; it begins with the `groups` that wrap the track."""

    name: str
    type: str
    attributes: tuple[AttributeSpec, ...] = ()
    ref: str = ""
    groups: tuple[str, ...] = ()
    extra: Extra | None = None


@dataclass(frozen=True)
class Spec:
    """`group_attributes` maps a group's full name to the attributes that its tracks share."""

    tracks: Mapping[str, TrackSpec]
    value_sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    group_attributes: Mapping[str, tuple[AttributeSpec, ...]] = field(default_factory=dict)
    extra: Extra | None = None

    @classmethod
    def of(cls, tracks: Iterable[TrackSpec]) -> "Spec":
        return cls({track.name: track for track in tracks})

    def attributes_of(self, track: TrackSpec) -> dict[str, AttributeSpec]:
        groups = (".".join(track.groups[: depth + 1]) for depth in range(len(track.groups)))
        shared = [each for group in groups for each in self.group_attributes.get(group, ())]
        return {each.name: each for each in (*shared, *track.attributes)}


def read_spec(path: str | PathLike[str]) -> Spec:
    reader = _SpecReader(Path(path))
    root = read_xml(reader.path, "annotation-spec")
    head, body = root.find("head"), root.find("body")
    if body is None:
        raise input_error(path, "the spec has no <body>", "Check that this is the right file.")
    if head is not None:
        reader.read_head(head)
    reader.inner["body"] = collect_extra(body, (), reader.read_group(body, ()))
    reader.inner["prolog"] = collect_prolog(root)
    extra = collect_extra(root, (), [body] if head is None else [head, body], reader.inner)
    return Spec(reader.tracks, reader.value_sets, reader.group_attributes, extra)


@dataclass
class _SpecReader:
    path: Path
    tracks: dict[str, TrackSpec] = field(default_factory=dict)
    value_sets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    group_attributes: dict[str, tuple[AttributeSpec, ...]] = field(default_factory=dict)
    inner: dict[str, Extra | None] = field(default_factory=dict)

    def read_head(self, head: Node) -> None:
        definitions = [node for node in head.findall("valuetype-def") if node.findall("valueset")]
        for definition in definitions:
            sets = definition.findall("valueset")
            for node in sets:
                name = self._name(node)
                self.value_sets[name], self.inner[f"valueset {name}"] = _values(node, ("name",))
            self.inner["valuetype-def"] = collect_extra(definition, (), sets)
        self.inner["head"] = collect_extra(head, (), definitions)

    def read_group(self, parent: Node, groups: tuple[str, ...]) -> list[Node]:
        """Read the tracks under `parent`, and return the children that were understood."""
        known = []
        for node in parent:
            if node.tag == "track-spec":
                self._read_track(node, groups)
            elif node.tag == "group" and node.xpath("(.|.//group)/track-spec"):
                names = (*groups, self._name(node))
                shared = node.findall("attribute")
                if shared:
                    self.group_attributes[".".join(names)] = tuple(map(self._attribute, shared))
                children = shared + self.read_group(node, names)
                self.inner[f"group {'.'.join(names)}"] = collect_extra(node, ("name",), children)
            else:
                continue
            known.append(node)
        return known

    def _read_track(self, node: Node, groups: tuple[str, ...]) -> None:
        name = ".".join((*groups, self._name(node)))
        if name in self.tracks:
            cause = f"the track {name!r} is declared twice"
            raise input_error(self.path, cause, "Keep one declaration.", place(node))
        children = node.findall("attribute")
        attributes = tuple(map(self._attribute, children))
        extra = collect_extra(node, ("name", "type", "ref"), children)
        kind, ref = node.get("type", ""), node.get("ref", "")
        self.tracks[name] = TrackSpec(name, kind, attributes, ref, groups, extra)

    def _attribute(self, node: Node) -> AttributeSpec:
        values, extra = _values(node, ("name", "valuetype"))
        valuetype = node.get("valuetype", "String")
        values = values or self.value_sets.get(valuetype, ())
        return AttributeSpec(self._name(node), valuetype, values, extra)

    def _name(self, node: Node) -> str:
        if name := node.get("name"):
            return name
        raise input_error(self.path, f"<{node.tag!s}> has no name", "Give it one.", place(node))


def _values(node: Node, known: tuple[str, ...]) -> tuple[tuple[str, ...], Extra | None]:
    children = node.findall("value-el")
    labels = tuple(node_text(child).strip() for child in children)
    inner = {label: leaf_extra(child) for label, child in zip(labels, children, strict=True)}
    return labels, collect_extra(node, known, children, inner)


def write_spec(spec: Spec, path: str | PathLike[str]) -> None:
    root = etree.Element("annotation-spec")
    if spec.value_sets or inner_extra(spec.extra, "head"):
        _add_head(root, spec)
    groups: dict[tuple[str, ...], Node] = {(): etree.SubElement(root, "body")}
    for track in spec.tracks.values():
        for depth, name in enumerate(track.groups):
            if (names := track.groups[: depth + 1]) not in groups:
                groups[names] = etree.SubElement(groups[names[:-1]], "group", name=name)
                _add_attributes(groups[names], spec.group_attributes.get(".".join(names), ()), spec)
        name = track.name.removeprefix("".join(f"{group}." for group in track.groups))
        declared = {"name": name, "type": str(track.type), "ref": track.ref}
        declared = {key: value for key, value in declared.items() if value}
        node = etree.SubElement(groups[track.groups], "track-spec", declared)
        _add_attributes(node, track.attributes, spec)
        restore_extra(node, track.extra)
    for names, node in groups.items():
        restore_extra(
            node, inner_extra(spec.extra, f"group {'.'.join(names)}" if names else "body")
        )
    restore_extra(root, spec.extra)
    restore_prolog(root, inner_extra(spec.extra, "prolog"))
    Path(path).write_bytes(xml_bytes(root))


def _add_head(root: Node, spec: Spec) -> None:
    head = etree.SubElement(root, "head")
    if spec.value_sets:
        definition = etree.SubElement(head, "valuetype-def")
        for name, values in spec.value_sets.items():
            node = etree.SubElement(definition, "valueset", name=name)
            _add_values(node, values, inner_extra(spec.extra, f"valueset {name}"))
        restore_extra(definition, inner_extra(spec.extra, "valuetype-def"))
    restore_extra(head, inner_extra(spec.extra, "head"))


def _add_attributes(parent: Node, attributes: Iterable[AttributeSpec], spec: Spec) -> None:
    for attribute in attributes:
        node = etree.SubElement(parent, "attribute", name=attribute.name)
        own = (
            () if spec.value_sets.get(attribute.valuetype) == attribute.values else attribute.values
        )
        if not own:
            node.set("valuetype", attribute.valuetype)
        _add_values(node, own, attribute.extra)


def _add_values(node: Node, values: Iterable[str], extra: Extra | None) -> None:
    for value in values:
        child = etree.SubElement(node, "value-el")
        child.text = value
        restore_extra(child, inner_extra(extra, value))
    restore_extra(node, extra)


def check_against_spec(annotation: Annotation, spec: Spec, file: str) -> list[Problem]:
    """What contradicts the spec is an error; what the spec does not mention is a warning."""
    problems: list[Problem] = []
    for track in annotation.tracks.values():
        if declared := spec.tracks.get(track.name):
            problems += _check_kind(track, declared, file)
            problems += _check_attributes(track, spec.attributes_of(declared), file)
        else:
            remedy = f"Declare it, or rename it as one of: {', '.join(spec.tracks)[:300]}."
            cause, where = "the spec does not declare this track", f"track {track.name!r}"
            problems.append(warning(file, cause, remedy, where))
    return problems


def _check_kind(track: Track, declared: TrackSpec, file: str) -> Iterator[Problem]:
    # Inside a group, a spec may name the parent without the group's prefix.
    depths = range(len(declared.groups) + 1)
    parents = {".".join((*declared.groups[:depth], declared.ref)) for depth in depths}
    if declared.type != track.type:
        cause = f"its type is {track.type}, but the spec says {declared.type or 'none'}"
    elif track.type.is_dependent and track.ref not in parents:
        cause = f"its parent is {track.ref!r}, but the spec says {declared.ref!r}"
    else:
        return
    yield Problem(file, cause, "Make the file and its spec agree.", f"track {track.name!r}")


def _check_attributes(
    track: Track, declared: dict[str, AttributeSpec], file: str
) -> Iterator[Problem]:
    undeclared: set[str] = set()
    for element in track.elements:
        for name in {**element.attributes, **element.links}:
            if name in declared:
                if expected := _expected(element, declared[name]):
                    value = repr(element.attributes.get(name, "")[:40])
                    found = "a link" if name in element.links else value
                    cause = f"{name} is {found}, which the spec does not allow"
                    yield Problem(file, cause, f"Give {expected}.", _where(track, element))
            elif name not in undeclared:
                undeclared.add(name)
                cause = f"the spec does not declare the attribute {name!r}"
                remedy = f"Declare it, or use one of: {', '.join(declared) or '(none)'}."
                yield warning(file, cause, remedy, _where(track, element))


def _expected(element: Element, attribute: AttributeSpec) -> str:
    """What the value should be, if it is something else."""
    value, kind = element.attributes.get(attribute.name, "").strip(), attribute.valuetype
    if kind == "MultiLink" or kind.startswith("ReciprocalLink"):
        return "a link to an element" if value else ""
    if attribute.name in element.links:
        return "a value, or declare it as MultiLink"
    if not value:
        return ""
    if attribute.values:
        allowed = value in attribute.values
        return "" if allowed else f"one of: {', '.join(attribute.values)[:300]}"
    if kind == "Boolean":
        return "" if value.lower() in ("true", "false") else "true or false"
    if kind.startswith("Number") and (limits := _RANGE.fullmatch(kind)):
        number = parse_number(value)
        if number is None or not float(limits[1]) <= number <= float(limits[2]):
            return f"a number from {limits[1]} to {limits[2]}"
    return ""


def _where(track: Track, element: Element) -> str:
    return f"{element_place(track, element)}, {Span(element.start, element.end)}"


def spec_candidates(annotation: Annotation, path: Path) -> list[Path]:
    """Where the spec of the annotation at `path` may be: where it says, then beside it."""
    named = PureWindowsPath(annotation.spec.strip())
    if not named.name or named.name == "..":
        return []
    stated = path.parent / named.as_posix()
    # A network share is never opened, and a drive letter means something only on Windows.
    foreign = named.drive.startswith("\\\\") or (named.drive and not stated.drive)
    beside = path.parent / named.name
    return (
        [beside] if foreign or stated == beside or ":/" in annotation.spec[2:] else [stated, beside]
    )
