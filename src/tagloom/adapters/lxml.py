"""The browser's tree as lxml.html elements, which bring XPath."""

import contextlib
import re
from typing import Any
from xml.etree import ElementTree

from tagloom import Doctype, Document, Node
from tagloom._core.xml import as_xml
from tagloom._extras import require
from tagloom._sources import Source
from tagloom.adapters._xml import Library, document_of, html_name, xml_comment, xml_text

etree = require("lxml.etree", "lxml")
html = require("lxml.html", "lxml")

_MANY_ATTRIBUTES = 500
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")  # from a str


def _sub_element(parent: Any, name: str, attributes: dict[str, str]) -> Any:
    """lxml walks a tag's attributes to add each further one. Only its XML parser does not."""
    if len(attributes) > _MANY_ATTRIBUTES and not any(map(_concerns_namespaces, attributes)):
        markup = ElementTree.tostring(ElementTree.Element("x", attributes), "utf-8")
        with contextlib.suppress(etree.XMLSyntaxError):  # for a name that only HTML allows
            element = etree.fromstring(markup, etree.XMLParser(huge_tree=True))
            parent.append(element)
            element.tag = name
            return element
    return etree.SubElement(parent, name, attributes)


def _concerns_namespaces(name: str) -> bool:
    return ":" in name or name == "xmlns"


def _comment_as_written(text: str) -> Any:
    comment = etree.Comment("")
    comment.text = xml_text(text)  # Only the constructor refuses "--".
    return comment


def _parse_xml(markup: bytes) -> Any:
    """The root, or None for a tree that is too deep for libxml2."""
    parser = etree.XMLParser(huge_tree=True, collect_ids=False)
    with contextlib.suppress(etree.XMLSyntaxError):
        return etree.fromstring(markup, parser)
    # Few pages have characters that XML forbids, so only a failure is worth the search for them.
    text = _SURROGATE.sub("\ufffd".encode(), markup).decode(errors="replace")
    with contextlib.suppress(etree.XMLSyntaxError):
        return etree.fromstring(xml_text(text).encode(), parser)
    return None


class _Lxml(Library):
    def copy(self, nodes: list[Node], root: Any) -> None:
        """Lets lxml's XML parser make the nodes, and then mends the odd ones."""
        markup, odd = as_xml(nodes)
        is_crowded = any(n.kind == "element" and len(n.attrs) > _MANY_ATTRIBUTES for n in odd)
        parsed = None if is_crowded else _parse_xml(markup)
        if parsed is None:
            super().copy(nodes, root)
            return
        root.text = parsed.text
        root.extend(list(parsed))
        for node, stand_in in zip(odd, list(root.iter("_")) if odd else (), strict=True):
            if node.kind == "element":
                stand_in.tag = self.name(node.tag)
                stand_in.attrib.update(self.attributes(node))
            else:
                remark = self.remark(node)
                remark.tail = stand_in.tail
                stand_in.getparent().replace(stand_in, remark)


_WELL_FORMED = _Lxml(_sub_element, lambda text: etree.Comment(xml_comment(text)), etree.PI)
_HTML_ONLY = _Lxml(_sub_element, _comment_as_written, etree.PI, html_name)


def to_lxml(
    source: Source | Document,
    *,
    base_url: str | None = None,
    well_formed: bool = True,
    **options: Any,
) -> Any:
    """The html element of a Document, or of a source parsed with the options of `tagloom.parse`.

    With `well_formed=False`, names such as o:p and comments that hold "--" stay as they are, as
    they do in lxml's own HTML parser. Such a tree cannot be written as XML.
    """
    document = document_of(source, options)
    library = _WELL_FORMED if well_formed else _HTML_ONLY
    parser = html.HTMLParser(default_doctype=False)
    # Only lxml's parser can make a doctype of any name, or a document without one.
    root = etree.fromstring(f"{_doctype_of(document)}<html></html>", parser, base_url=base_url)
    root.clear()
    # lxml.html picks each element's class in Python. The ones made here are dropped at once.
    parser.set_element_class_lookup(None)
    before, after = library.fill(root, document)
    parser.set_element_class_lookup(html.HtmlElementClassLookup())
    for node in before:
        root.addprevious(library.remark(node))
    for node in reversed(after):
        root.addnext(library.remark(node))
    return root


def serialized(node: Node) -> str:
    """A node as lxml writes it in HTML."""
    holder = etree.HTMLParser().makeelement("html")
    _HTML_ONLY.copy([node], holder)
    return (
        etree.tostring(holder[0], method="html", encoding="unicode") if len(holder) else node.html
    )


def _doctype_of(document: Document) -> str:
    doctype = next((node for node in document.children if isinstance(node, Doctype)), None)
    if doctype is None:
        return ""
    public, system = (
        "" if not text else f"'{text}'" if '"' in text else f'"{text}"'
        for text in (doctype.public_id, doctype.system_id)
    )
    keyword = "PUBLIC" if public else "SYSTEM" if system else ""
    return xml_text(f"<!DOCTYPE {doctype.name} {keyword} {public} {system}>")
