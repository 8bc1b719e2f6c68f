"""Carries XML that situref does not know from the file that is read to the one that is written."""

from collections.abc import Collection, Mapping

from lxml import etree

from pipeline.formats.model import NOTHING, Extra
from pipeline.formats.safe_xml import Node, parse_fragment


def collect_extra(
    node: Node,
    attributes: Collection[str] = (),
    children: Collection[Node] = (),
    inner: Mapping[str, Extra | None] = NOTHING,
    *,
    text_is_known: bool = False,
) -> Extra | None:
    """All of `node` but the `attributes` and `children` that the caller has interpreted."""
    nodes: tuple[tuple[int, str], ...] = ()
    if len(node) > len(children):
        known = set(children)
        nodes = tuple(
            (position, etree.tostring(child, encoding="unicode", with_tail=_has_tail(child)))
            for position, child in enumerate(node)
            if child not in known
        )
    loose = [] if text_is_known else [node.text, *[child.tail for child in children]]
    extra = Extra(
        {name: value for name, value in node.items() if name not in attributes},
        nodes,
        " ".join([text.strip() for text in loose if text and not text.isspace()]),
        {key: value for key, value in inner.items() if value is not None},
    )
    return extra or None


def node_text(node: Node) -> str:
    """A node's own text, without the line breaks with which some writers pad it."""
    text = node.text or ""
    if len(node):
        return (text + "".join(child.tail or "" for child in node)).strip()
    return text.strip() if "\n" in text else text


def leaf_extra(
    node: Node,
    attributes: tuple[str, ...] = (),
    children: list[Node] | None = None,
    inner: dict[str, Extra | None] | None = None,
) -> Extra | None:
    """`collect_extra` for a node whose text `node_text` has taken."""
    for child in node:
        child.tail = None
    return collect_extra(node, attributes, children or (), inner or {}, text_is_known=True)


def restore_extra(node: Node, extra: Extra | None) -> None:
    """Call this once the known children are in place."""
    if extra is None:
        return
    node.attrib.update(dict(extra.attributes))
    node.text = extra.text or node.text
    if extra.nodes:
        known = iter(list(node))
        merged: list[Node] = []
        for position, xml in extra.nodes:
            while len(merged) < position and (child := next(known, None)) is not None:
                merged.append(child)
            merged.extend(parse_fragment(f"<kept>{xml}</kept>"))
        node[:] = [*merged, *known]


def inner_extra(extra: Extra | None, key: str) -> Extra | None:
    return extra.inner.get(key) if extra else None


def collect_prolog(root: Node) -> Extra | None:
    """Comments and processing instructions around the root: negative positions are before it."""
    if root.getprevious() is None and root.getnext() is None:
        return None
    before = [(-1 - at, node) for at, node in enumerate(root.itersiblings(preceding=True))]
    around = [*reversed(before), *enumerate(root.itersiblings())]
    nodes = tuple((at, etree.tostring(node, encoding="unicode")) for at, node in around)
    return Extra(nodes=nodes)


def restore_prolog(root: Node, extra: Extra | None) -> None:
    last = root
    for position, xml in extra.nodes if extra else ():
        node = parse_fragment(f"<kept>{xml}</kept>")[0]
        if position < 0:
            root.addprevious(node)
        else:
            last.addnext(node)
            last = node


def _has_tail(node: Node) -> bool:
    return bool(node.tail and not node.tail.isspace())
