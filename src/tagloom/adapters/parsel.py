"""parsel's Selector, which is Scrapy's, over the browser's tree."""

import re
import sys
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tagloom._extras import require

if TYPE_CHECKING:
    import parsel
else:
    parsel = require("parsel", "parsel")

from tagloom import Document, Element, Node, XPathError
from tagloom._sources import Source
from tagloom.adapters._scraped_page import ScrapedPage, json_in, looks_like_xml
from tagloom.adapters.lxml import serialized, to_lxml

__all__ = ["Selector", "SelectorMiddleware"]

_PARSING_OPTIONS = ("grammar", "scripting", "recover_quotes", "limits", "strict")
_NO_ROOT: Any = parsel.selector._NOT_SET
_PREFIX = re.compile(r"([\w.-]+):(?!:)")
_PLAIN_VALUES = (str, int, float)


class Selector(parsel.Selector):
    """Takes parsel's arguments and the options of `tagloom.parse`. `text` may be any source, or
    Scrapy's response.

    HTML is queried in tagloom's own tree, until somebody asks for the `root` of an element. From
    then on the page is an lxml tree, which parsel queries, so that edits to it show.
    """

    # A selector has either a node of a page, or what parsel would have as its root.
    __slots__ = ("_node", "_page", "_root", "response")
    _node: Node | None
    _page: ScrapedPage

    def __init__(
        self,
        text: Source | None = None,
        type: str | None = None,
        body: bytes | None = None,
        encoding: str | None = None,
        namespaces: Any = None,
        **keywords: Any,
    ) -> None:
        options = {name: keywords.pop(name) for name in _PARSING_OPTIONS if name in keywords}
        response = keywords.pop("response", None)
        if _is_response(text):
            response, text = text, None
        self.response = response
        if response is not None:
            if text is not None:
                raise ValueError("a Selector takes a response or text, not both")
            text, type = response.text, type or _type_of(response)
        has_root = keywords.get("root", _NO_ROOT) is not _NO_ROOT
        if text is None and body is not None and not isinstance(body, bytes | bytearray):
            raise TypeError(f"body argument should be of type bytes, got {body.__class__}")
        source = text if text is not None else body if body or not has_root else None
        if type is None and looks_like_xml(source, encoding):
            type = "xml"

        if source is None or type not in (None, "html"):
            if isinstance(text, bytes | bytearray):
                text, body = None, text
            if response is not None and type == "xml":
                keywords.setdefault("base_url", response.url)
            keywords.update(text=text, body=body or b"", encoding=encoding or "utf-8")
            super().__init__(type=type, namespaces=namespaces, **keywords)
            return
        if has_root:
            warnings.warn("Selector got both text and root, root is being ignored.", stacklevel=2)
        base_url = keywords.get("base_url")
        if options.get("grammar") is not None or isinstance(source, Document):
            # Only lxml's copy of such a tree has one root, and template code as text.
            options.update({} if encoding is None else {"encoding": encoding})
            keywords["root"] = to_lxml(source, base_url=base_url, well_formed=False, **options)
            super().__init__(type="html", namespaces=namespaces, **keywords)
            return
        page = ScrapedPage(source, encoding, options, base_url, response)
        data = json_in(source, encoding) if type is None else None
        keywords["root"] = "" if data is None else data
        super().__init__(type="html" if data is None else "json", namespaces=namespaces, **keywords)
        self._page, self._node = page, page.top
        self._text = text if isinstance(text, str) else None

    @property
    def root(self) -> Any:
        """The lxml element, which is made now if need be; or the string or other value."""
        if self._node is None or self.type == "json":
            return self._root
        return self._page.in_lxml(self._node)

    @root.setter
    def root(self, root: Any) -> None:
        self._root, self._node = root, None

    def _own_node(self) -> Node | None:
        """The node, while tagloom's tree is still the page."""
        return None if self._node is None or self._page.twins else self._node

    def xpath(self, query: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        node = self._own_node()
        if node is not None and self._is_plain(query, namespaces, kwargs):
            try:
                return self._selectors(node.xpath(query, **kwargs), query)
            except XPathError:
                pass  # lxml may know the function, and otherwise gives the error that users expect.
        if self._node is None or self.type != "json":
            return super().xpath(query, namespaces, **kwargs)
        page = self.__class__(root=self._page.in_lxml(self._node), namespaces=self.namespaces)
        return page.xpath(query, namespaces, **kwargs)

    def css(self, query: str) -> Any:
        return super().css(query) if self._node is None else self.xpath(self._css2xpath(query))

    def jmespath(self, query: str, **kwargs: Any) -> Any:
        if self.type == "json" or not isinstance(self.root, str):
            return super().jmespath(query, **kwargs)
        # Older releases of parsel read a selected string as JSON only if its type says so.
        return self.__class__(root=self.root, type="json").jmespath(query, **kwargs)

    def _is_plain(
        self, query: str, namespaces: Mapping[str, str] | None, variables: dict[str, Any]
    ) -> bool:
        """Whether the query needs nothing that only lxml has."""
        if not isinstance(query, str) or self._lxml_smart_strings:
            return False
        if variables and not all(isinstance(value, _PLAIN_VALUES) for value in variables.values()):
            return False
        if namespaces or self.namespaces != self._default_namespaces:
            bound = {**self.namespaces, **(namespaces or {})}.items()
            return (
                dict(bound - self._default_namespaces.items())
                .keys()
                .isdisjoint(_PREFIX.findall(query))
            )
        return True

    def _selectors(self, result: Any, query: str) -> Any:
        kind, page, selectors = self.__class__, self._page, self.selectorlist_cls()
        # Going through parsel's constructor would take longer than the query.
        is_plain = kind.__init__ is Selector.__init__
        for item in result if isinstance(result, list) else [result]:
            if isinstance(item, Document):  # lxml has no object for it
                continue
            if is_plain:
                found = object.__new__(kind)
                found.type, found.namespaces, found._expr = "html", self.namespaces.copy(), query
                found._huge_tree, found._text, found.response = True, None, None
            else:
                found = kind(root="", type="html", namespaces=self.namespaces, _expr=query)
            if isinstance(item, Node):
                found._node, found._page = item, page
            else:
                found._node, found._root = None, item
            selectors.append(found)
        return selectors

    def get(self) -> Any:
        if self._node is None and isinstance(self._root, str):
            return self._root
        node = self._own_node()
        return super().get() if node is None or self.type == "json" else serialized(node)

    extract = get

    @property
    def attrib(self) -> dict[str, str]:
        node = self._own_node()
        return dict(node.attrs) if isinstance(node, Element) else super().attrib


def _is_response(value: object) -> bool:
    http = sys.modules.get("scrapy.http")
    return http is not None and isinstance(value, http.TextResponse)


def _type_of(response: Any) -> str | None:
    http = sys.modules["scrapy.http"]
    if isinstance(response, http.HtmlResponse):
        return "html"
    return "xml" if isinstance(response, http.XmlResponse) else None


class SelectorMiddleware:
    """A downloader middleware for Scrapy: `response.css` and `response.xpath` use tagloom."""

    def process_response(self, request: Any, response: Any, spider: Any = None) -> Any:
        from tagloom.adapters._scrapy_response import with_our_selector

        return with_our_selector(response)
