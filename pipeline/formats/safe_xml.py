"""XML, read in the encoding that it declares, without entities, DTDs or the network."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import TypeAlias

from lxml import etree

from pipeline.errors import SiturefError, input_error
from pipeline.formats.text import read_bytes

Node: TypeAlias = etree._Element

_NO_ENTITIES = "Replace each entity by its text, and remove the DOCTYPE."


def read_xml(path: Path, root_tag: str) -> Node:
    return parse_xml(read_bytes(path), path, root_tag)


def parse_xml(data: bytes, path: Path, root_tag: str) -> Node:
    if not data.strip():
        raise input_error(path, "the file is empty", "Restore it from a backup.")
    parser = _parser(get_ident())
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if any(re.search("ENCODING|XMLDECL", entry.type_name) for entry in parser.error_log):
            raise _misdeclared(path, error.lineno) from error
        reason = re.sub(r",? (use|try) XML_PARSE_HUGE.*|, line \d+, column \d+", "", error.msg)
        cause = f"the XML is damaged: {' '.join(reason.split())}"
        remedy = "Mend it in a text editor, or restore it from a backup."
        raise input_error(path, cause, remedy, f"line {error.lineno}") from error
    document = root.getroottree().docinfo
    if _contradicts(data, document.encoding.upper()):
        raise _misdeclared(path, 1)
    if document.internalDTD is not None and document.internalDTD.entities():
        raise input_error(path, "the XML declares entities, which are never loaded", _NO_ENTITIES)
    for entry in parser.error_log:
        if "ENTITY" in entry.type_name:
            raise input_error(path, entry.message, _NO_ENTITIES, f"line {entry.line}")
    if root.tag != root_tag:
        cause = f"the root element is <{root.tag!s}>, where <{root_tag}> was expected"
        raise input_error(path, cause, "Check that this is the right file.", place(root))
    return root


def _contradicts(data: bytes, declared: str) -> bool:
    """An editor may change the encoding and leave the declaration, which lxml would believe."""
    if declared.startswith("UTF") or data.isascii():
        return False
    with suppress(UnicodeDecodeError):
        data.decode("utf-8")
        return True
    # Control codes in ISO-8859, but letters and quotes on Windows and the Mac.
    return declared.startswith("ISO-8859") and re.search(rb"[\x80-\x9f]", data) is not None


def _misdeclared(path: Path, line: int | None) -> SiturefError:
    cause = "the XML is not saved in the encoding that it declares, or it is damaged"
    remedy = 'In a text editor, write encoding="UTF-8" in its first line, and save it as UTF-8.'
    return input_error(path, cause, remedy, f"line {line}")


def parse_fragment(xml: str) -> Node:
    return etree.fromstring(xml.encode("utf-8"), _parser(get_ident()))


def xml_bytes(root: Node) -> bytes:
    etree.indent(root)
    body = etree.tostring(root.getroottree(), encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()


def place(node: Node) -> str:
    return f"line {node.sourceline}"


@lru_cache(maxsize=16)
def _parser(thread: int) -> etree.XMLParser:
    """Setting a parser up is slow, and its log of errors must not be shared between threads."""
    # Without huge_tree, libxml2 refuses nesting past 256 levels and texts past 10 MB.
    return etree.XMLParser(
        remove_blank_text=True,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=False,
    )
