"""Importing this makes `BeautifulSoup(markup, "tagloom")` build the browser's tree."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import tagloom
from tagloom._extras import require

if not TYPE_CHECKING:
    require("bs4", "bs4")

from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning
from bs4.builder import HTMLTreeBuilder, builder_registry
from bs4.dammit import EncodingDetector
from bs4.element import (
    AttributeDict,
    Comment,
    Doctype,
    NavigableString,
    PageElement,
    PreformattedString,
    ProcessingInstruction,
    Tag,
)

__all__ = ["TagloomTreeBuilder"]

_NAMESPACES = {
    "html": "http://www.w3.org/1999/xhtml",
    "svg": "http://www.w3.org/2000/svg",
    "mathml": "http://www.w3.org/1998/Math/MathML",
}


class TagloomTreeBuilder(HTMLTreeBuilder):
    """Takes the options of `tagloom.parse` beside Beautiful Soup's, which passes them on."""

    NAME = "tagloom"
    # Not "html": an import must not change the parser of code that names none.
    features = (NAME,)
    picklable = True
    TRACKS_LINE_NUMBERS = True

    def __init__(
        self,
        *,
        grammar: Any = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: tagloom.Limits | None = None,
        **soup_options: Any,
    ) -> None:
        super().__init__(**soup_options)
        self._options: dict[str, Any] = {
            "grammar": grammar,
            "scripting": scripting,
            "recover_quotes": recover_quotes,
            "limits": limits,
        }

    def prepare_markup(
        self,
        markup: str | bytes,
        user_specified_encoding: str | None = None,
        document_declared_encoding: str | None = None,
        exclude_encodings: Any = None,
    ) -> Iterator[tuple[str | bytes, str | None, str | None, bool]]:
        if isinstance(markup, str):
            yield markup, None, None, False
            return
        if exclude_encodings:
            warnings.warn("tagloom ignores exclude_encodings; use from_encoding", stacklevel=3)
        declared = EncodingDetector.find_declared_encoding(bytes(markup), is_html=True)
        yield markup, user_specified_encoding or None, declared, False

    def feed(self, markup: str | bytes) -> None:
        soup = self.soup
        assert soup is not None
        # Beautiful Soup copies a soup by parsing nothing and then appending to that.
        if not markup:
            return
        if isinstance(markup, str):
            document = tagloom.parse(markup, **self._options)
        else:
            document = tagloom.parse(markup, encoding=soup.original_encoding, **self._options)
            soup.original_encoding = document.encoding
        is_declared_xml = markup[:5] in ("<?xml", b"<?xml")
        if is_declared_xml and not (document.root and document.root.start_tag):
            warnings.warn(XMLParsedAsHTMLWarning.MESSAGE, XMLParsedAsHTMLWarning, stacklevel=4)
        self._fill(soup, document)

    def test_fragment_to_document(self, fragment: str) -> str:
        return f"<html><head></head><body>{fragment}</body></html>"

    def _assigned_one_by_one(self, values: dict[str, str]) -> Any:
        """A dict's constructor would pass by a subclass's `__setitem__`."""
        attrs = self.attribute_dict_class()
        for name, value in values.items():
            attrs[name] = value
        return attrs

    def _fill(self, soup: BeautifulSoup, document: tagloom.Document) -> None:
        """Links the nodes itself. The soup's own methods for that collapse white space, and take
        time in proportion to the depth."""
        classes: dict[Any, Any] = soup.element_classes
        tag_class = classes.get(Tag, Tag)
        plain_class = classes.get(NavigableString, NavigableString)
        containers = self.string_containers if plain_class is NavigableString else {}
        strainer = soup.parse_only
        is_usual = self.attribute_dict_class is AttributeDict
        make_attrs: Any = AttributeDict if is_usual else self._assigned_one_by_one
        previous: PageElement | None = None
        stack: list[tuple[Tag, Any, Iterator[Any]]] = [(soup, plain_class, iter(document))]
        while stack:
            parent, text_class, children = stack[-1]
            only = strainer if parent is soup else None
            for node in children:
                kind = node.kind
                if kind == "element":
                    name, attrs = node.tag, make_attrs(node.attrs.copy())
                    if only and not only.allow_tag_creation(None, name, attrs):
                        stack.append((soup, plain_class, iter(node.children)))
                        break
                    previous = tag = tag_class(
                        soup, self, name, _NAMESPACES[node.namespace], None, attrs, parent, previous
                    )
                    if self.store_line_numbers:
                        tag.sourceline, tag.sourcepos = node.line, node.column - 1
                    parent.contents.append(tag)
                    stack.append((tag, containers.get(name, text_class), iter(node.children)))
                    break
                if kind == "text":
                    string = text_class(node.text)
                else:
                    usual_class, text = _special_string(node)
                    string = classes.get(usual_class, usual_class)(text)
                if not only or only.allow_string_creation(string):
                    string.setup(parent, previous)
                    parent.contents.append(string)
                    previous = string
            else:
                stack.pop()


def _special_string(node: Any) -> tuple[type[NavigableString], str]:
    if node.kind == "comment":
        return Comment, node.text
    if node.kind == "doctype":
        ids = (node.public_id or None, node.system_id or None)
        return Doctype, str(Doctype.for_name_and_ids(node.name, *ids))
    if node.kind == "instruction" and node.target is not None:
        return ProcessingInstruction, node.html.removeprefix("<?").removesuffix(">")
    return PreformattedString, node.html  # A grammar's template code or cruft, written as it is.


builder_registry.register(TagloomTreeBuilder)
