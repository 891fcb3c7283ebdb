"""The browser's tree as xml.etree elements."""

from typing import Any
from xml.etree import ElementTree

from tagloom import Document
from tagloom._sources import Source
from tagloom.adapters._xml import Library, document_of, xml_comment

_LIBRARY = Library(
    ElementTree.SubElement,
    lambda text: ElementTree.Comment(xml_comment(text)),
    ElementTree.ProcessingInstruction,
)


def to_etree(source: Source | Document, **options: Any) -> ElementTree.Element:
    """The html element of a Document, or of a source parsed with the options of `tagloom.parse`.

    xml.etree has no place for the doctype, nor for comments and instructions outside the root.
    """
    root = ElementTree.Element("html")
    _LIBRARY.fill(root, document_of(source, options))
    return root
