"""What the parsel selectors of one input share: what it is, its tree, and perhaps lxml's."""

import contextlib
import json
import re
from typing import Any

import tagloom
from tagloom._sources import Source
from tagloom._vocabulary import TABLE_PARTS
from tagloom.adapters.lxml import to_lxml

_START = 4096
_PROLOG = r"(?:\s|<\?[^>]*>|<!--.*?-->|<!(?!--)[^>\[]*(?:\[.*?\]\s*)?>)*+"
_XML_DECLARATION = re.compile(r"[\s\ufeff]*<\?xml\s")
_HTML_ROOT = re.compile(
    rf"\ufeff?{_PROLOG}<html[\s/>]|[^<]*<\?[^>]*>\s*<!doctype html", re.I | re.S
)
_TABLE_PART = re.compile(rf"\ufeff?{_PROLOG}<(?:{'|'.join(TABLE_PARTS)})[\s/>]", re.I | re.S)
_JSON = re.compile(r"[\s\ufeff]*[\[{]")


def _start_of(source: object, encoding: str | None) -> str:
    """Enough to see the first tag; nothing for a source that can be read only once."""
    if isinstance(source, str):
        return source[:_START]
    if isinstance(source, bytes | bytearray):
        with contextlib.suppress(LookupError):  # a label that only browsers know
            return source[:_START].decode(encoding or "utf-8", "ignore")
        return source[:_START].decode("utf-8", "ignore")
    return ""


def looks_like_xml(source: object, encoding: str | None) -> bool:
    start = _start_of(source, encoding)
    return bool(_XML_DECLARATION.match(start)) and not _HTML_ROOT.match(start)


def json_in(source: Any, encoding: str | None) -> Any:
    """The object or array that the source is, or None."""
    if _JSON.match(_start_of(source, encoding)):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(source)
    return None


def _parse(source: Source, encoding: str | None, options: dict[str, Any]) -> tagloom.Document:
    if not _TABLE_PART.match(_start_of(source, encoding)):
        return tagloom.parse(source, encoding=encoding, **options)
    # Outside a table, a browser would drop these tags.
    fragment = tagloom.parse_fragment(source, "template", encoding=encoding, **options)
    html, head, body = map(fragment.create_element, ("html", "head", "body"))
    body.append(*fragment.children)
    html.append(head, body)
    fragment.append(html)
    return fragment


class ScrapedPage:
    def __init__(
        self,
        source: Source,
        encoding: str | None,
        options: dict[str, Any],
        base_url: str | None,
        response: Any,
    ) -> None:
        self._document = _parse(source, encoding, options)
        self._base_url, self._response = base_url, response
        self.top = self._document.root
        # Each node's counterpart in the lxml tree, once there is one.
        self.twins: dict[tagloom.Node, Any] = {}

    def in_lxml(self, node: tagloom.Node) -> Any:
        if not self.twins:
            root = to_lxml(self._document, base_url=self._find_base_url(), well_formed=False)
            before = reversed(list(root.itersiblings(preceding=True)))
            nodes = (n for n in self._document.descendants() if n.kind not in ("text", "doctype"))
            self.twins = dict(
                zip(nodes, [*before, *root.iter(), *root.itersiblings()], strict=True)
            )
        return self.twins[node]

    def _find_base_url(self) -> str | None:
        if self._base_url is not None or self._response is None:
            return self._base_url
        from scrapy.utils.response import get_base_url

        return get_base_url(self._response)
