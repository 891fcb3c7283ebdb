"""What the element trees of xml.etree and lxml share: their shape, and what they cannot hold."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

import tagloom
from tagloom._sources import Source

_CONTROLS_AND_NONCHARACTERS = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_FORBIDDEN_IN_TEXT = re.compile(f"[{_CONTROLS_AND_NONCHARACTERS}]")
_LIKE_AN_ESCAPE = "_(?=x[0-9A-F]{4})"
# As an attribute, xmlns would declare a namespace.
_DOUBTFUL_IN_XML_NAME = re.compile(f"^[-.0-9]|^x(?=mlns$)|[^-.0-9A-Za-z_]|{_LIKE_AN_ESCAPE}")
# lxml takes a leading brace for a namespace.
_FORBIDDEN_IN_HTML_NAME = re.compile(
    rf"""^{{|[ \t\n\r&<>/"'{_CONTROLS_AND_NONCHARACTERS}]|{_LIKE_AN_ESCAPE}"""
)


def xml_text(text: str) -> str:
    if text.isprintable() or not _FORBIDDEN_IN_TEXT.search(text):
        return text
    return _FORBIDDEN_IN_TEXT.sub(lambda match: " " if match[0] == "\f" else "\ufffd", text)


def xml_comment(text: str) -> str:
    return re.sub(r"-(?=-|\Z)", "- ", xml_text(text))


def _escaped(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _escaped_unless_letter(match: re.Match[str]) -> str:
    """XML's editions differ on letters beyond ASCII. What expat takes, all parsers take."""
    if match[0].isascii():
        return _escaped(match)
    try:
        expat.ParserCreate().Parse(f"<{'a' if match.start() else ''}{match[0]}/>", True)
    except (expat.ExpatError, UnicodeEncodeError):
        return _escaped(match)
    return match[0]


@functools.lru_cache(maxsize=1024)
def xml_name(name: str) -> str:
    return _DOUBTFUL_IN_XML_NAME.sub(_escaped_unless_letter, name)


@functools.lru_cache(maxsize=1024)
def html_name(name: str) -> str:
    """Keeps all that lxml allows in a tree that is never written as XML."""
    return _FORBIDDEN_IN_HTML_NAME.sub(_escaped, name)


def document_of(source: Source | tagloom.Document, options: dict[str, Any]) -> tagloom.Document:
    if not isinstance(source, tagloom.Document):
        return tagloom.parse(source, **options)
    if options:
        raise TypeError(f"{', '.join(options)} cannot apply to a Document, which is parsed already")
    return source


def _is_remark(node: Any) -> bool:
    if node.kind == "instruction":
        return node.target is not None
    return node.kind in ("comment", "cruft", "doctype")


@dataclass(frozen=True)
class Library:
    """How to make one library's nodes."""

    sub_element: Callable[[Any, str, dict[str, str]], Any]
    comment: Callable[[str], Any]
    instruction: Callable[[str, str], Any]
    name: Callable[[str], str] = xml_name

    def remark(self, node: Any) -> Any:
        """A comment or an instruction. Cruft, or a misplaced doctype, becomes a comment."""
        if node.kind == "instruction":
            return self.instruction(xml_name(node.target), xml_text(node.text))
        return self.comment(node.text if node.kind == "comment" else node.html)

    def fill(self, root: Any, document: tagloom.Document) -> tuple[list[Any], list[Any]]:
        """Copies a document into an empty html element. Returns the remarks before and after it.

        Whatever else a fragment or a grammar leaves outside the html element goes inside.
        """
        nodes = [node for node in document.children if node.kind != "doctype"]
        html = document.root if document.root and document.root.tag == "html" else None
        if html is None:
            self.copy(nodes, root)
            return [], []
        inside = [
            index
            for index, node in enumerate(nodes)
            if not (_is_remark(node) or (node.kind == "text" and node.text.isspace()))
        ]
        start, middle, end = inside[0], nodes.index(html), inside[-1] + 1
        root.attrib.update(self.attributes(html))
        self.copy([*nodes[start:middle], *html.children, *nodes[middle + 1 : end]], root)
        return list(filter(_is_remark, nodes[:start])), list(filter(_is_remark, nodes[end:]))

    def attributes(self, element: tagloom.Element) -> dict[str, str]:
        attributes = {}
        for name, value in element.attrs.items():
            attributes[self.name(name)] = value if value.isprintable() else xml_text(value)
        return attributes

    def copy(self, nodes: list[tagloom.Node], root: Any) -> None:
        """Copies nodes into an empty element."""
        stack: list[tuple[Any, Iterator[Any]]] = [(root, iter(nodes))]
        previous = None  # Text is the tail of this, or else the start of its parent.
        texts: list[str] = []
        while stack:
            parent, children = stack[-1]
            node: Any = next(children, None)
            kind = None if node is None else node.kind
            if kind == "text" or (kind == "instruction" and node.target is None):
                texts.append(node.text if kind == "text" else node.html)
                continue
            if texts:
                if previous is None:
                    parent.text = xml_text("".join(texts))
                else:
                    previous.tail = xml_text("".join(texts))
                texts.clear()
            if node is None:
                previous = stack.pop()[0]
            elif kind == "element":
                element = self.sub_element(parent, self.name(node.tag), self.attributes(node))
                stack.append((element, iter(node.children)))
                previous = None
            else:
                previous = self.remark(node)
                parent.append(previous)
