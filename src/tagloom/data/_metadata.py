"""What a page says about itself."""

import json
import re
from typing import Any, NoReturn, TypedDict

from tagloom import Document
from tagloom._encoding.content_type import media_type
from tagloom.data._elements import SPACE, collapsed
from tagloom.urls._resolving import checked_base

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
# The protocol's own prefix, and those of its object types: https://ogp.me/
_OPEN_GRAPH = ("og:", "article:", "book:", "music:", "profile:", "video:")
# What pages put around a script's text to hide it from XML, or from browsers of the 1990s.
_WRAPPING = re.compile(r"(?:[\s\ufeff]|<!--|<!\[CDATA\[|//|/\*|\*/)*+")
_TRAILER = re.compile(r"(?:[\s;,]|-->|\]\]>|//|/\*|\*/)*+")


class Metadata(TypedDict):
    title: str | None
    description: str | None
    language: str | None
    canonical: str | None
    feeds: list[str]
    open_graph: dict[str, str]
    images: list[str]
    json_ld: list[Any]
    errors: list[str]


def metadata(doc: Document, base_url: str | None = None) -> Metadata:
    """A dict of `title`, `description`, `language`, `canonical`, `feeds`, `open_graph`, `images`
    and `json_ld`. A JSON-LD block that is broken is described in `errors`, and costs only itself.

    URLs are resolved against `base_url` and the page's `<base>`, or else stay as written.
    """
    if not isinstance(doc, Document):
        raise TypeError(f"expected a Document from tagloom.parse, not {type(doc).__name__}")
    base = checked_base(base_url)
    if (declared := doc.select_value("base[href]::attr(href)")) is not None:
        base = base.declared(declared, doc.encoding)

    def urls(references: list[str]) -> list[str]:
        written = filter(None, (reference.strip(SPACE) for reference in references))
        return list(dict.fromkeys(base.resolve(each, doc.encoding) or each for each in written))

    named = _named_values(doc)
    feeds = [
        link["href"]
        for link in doc.select("link[rel~=alternate i][href]")
        if media_type(link.get("type", "")) in _FEED_TYPES
    ]
    canonical = urls(doc.select_values("link[rel~=canonical i]::attr(href)"))
    json_ld, errors = _json_ld(doc)
    return {
        "title": doc.title,
        "description": collapsed(named["description"][0]) if "description" in named else None,
        "language": _language(doc),
        "canonical": canonical[0] if canonical else None,
        "feeds": urls(feeds),
        "open_graph": {key: each[0] for key, each in named.items() if key.startswith(_OPEN_GRAPH)},
        "images": urls(named.get("og:image", []) + named.get("og:image:url", [])),
        "json_ld": json_ld,
        "errors": errors,
    }


def _named_values(doc: Document) -> dict[str, list[str]]:
    """Pages mix up `name` and `property`, so either will do."""
    named: dict[str, list[str]] = {}
    for meta in doc.select("meta[content]"):
        if content := meta["content"].strip(SPACE):
            keys = f"{meta.get('property', '')} {meta.get('name', '')}".lower().split()
            for key in dict.fromkeys(keys):
                named.setdefault(key, []).append(content)
    return named


def _language(doc: Document) -> str | None:
    """https://html.spec.whatwg.org/#language"""
    root = doc.root
    if root is not None and (language := root.get("lang", root.get("xml:lang"))) is not None:
        return str(language).strip(SPACE) or None
    pragmas = doc.select_values("meta[http-equiv=content-language i]::attr(content)")
    languages = [each.split()[0] for each in pragmas if each.strip() and "," not in each]
    return languages[-1] if languages else None


def _json_ld(doc: Document) -> tuple[list[Any], list[str]]:
    # Real blocks have raw line ends in their strings, and several values in a row.
    decoder = json.JSONDecoder(strict=False, parse_constant=_refuse)
    items: list[Any] = []
    errors = []
    for script in doc.select("script[type]"):
        if media_type(script["type"]) != "application/ld+json":
            continue
        text = script.text
        try:
            start = _after(_TRAILER, text, _after(_WRAPPING, text, 0))
            while start < len(text):
                value, end = decoder.raw_decode(text, start)
                items += value if isinstance(value, list) else [value]
                start = _after(_TRAILER, text, end)
        except (ValueError, RecursionError) as error:
            cause = "it nests too deeply" if isinstance(error, RecursionError) else error
            errors.append(f"the JSON-LD at {script.line}:{script.column} is broken: {cause}")
    return items, errors


def _after(pattern: re.Pattern[str], text: str, start: int) -> int:
    return match.end() if (match := pattern.match(text, start)) else start


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}")
