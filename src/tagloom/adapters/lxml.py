"""The browser's tree as lxml.html elements, which bring XPath."""

import contextlib
from typing import Any
from xml.etree import ElementTree

from tagloom import Doctype, Document
from tagloom._extras import require
from tagloom._sources import Source
from tagloom.adapters._xml import Library, document_of, html_name, xml_comment, xml_text

etree = require("lxml.etree", "lxml")
html = require("lxml.html", "lxml")

_MANY_ATTRIBUTES = 500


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


_WELL_FORMED = Library(_sub_element, lambda text: etree.Comment(xml_comment(text)), etree.PI)
_HTML_ONLY = Library(_sub_element, _comment_as_written, etree.PI, html_name)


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
