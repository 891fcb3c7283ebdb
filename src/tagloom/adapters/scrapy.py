"""A link extractor for Scrapy's `CrawlSpider`."""

import functools
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import tagloom
from tagloom._core.links import Candidate
from tagloom._encoding.content_type import media_type
from tagloom._encoding.labels import name_given
from tagloom._extras import require
from tagloom.adapters._lxml_region import reparsed
from tagloom.links._link import Link, Snapshot
from tagloom.select import SelectorError, compile_selector, compile_streaming
from tagloom.urls._resolving import Base, parse_absolute

if not TYPE_CHECKING:
    require("scrapy", "scrapy")

import scrapy.link
import scrapy.linkextractors
from scrapy.http import Request, Response, TextResponse
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.url import url_has_any_extension
from w3lib.url import safe_url_string

__all__ = ["LinkExtractor", "add_link_data"]

_Names = str | Iterable[str] | None
_Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None

_AS_IN_SCRAPY: dict[str, Any] = {
    "content_types": (),
    "ignore_nofollow": True,
    "max_length": None,
    "schemes": ("http", "https", "file", "ftp"),
}
# A Request escapes a few characters that a browser leaves alone.
_MAY_CHANGE_IN_REQUEST = re.compile(r"[^-\w.~/:?&=%+,;@#]|[?#]$|\?#|#.*#|//[^/]*@", re.ASCII)
_FILTERS = ("between", "not_between", "select", "not_select", "robots")
_PARSING = ("grammar", "scripting", "recover_quotes", "limits")
# The text of these is never a URL.
_WITHOUT_BODIES = ("a", "area", "*")

# For each response, by URL and text and by URL alone, the first link that was extracted.
_extracted: weakref.WeakKeyDictionary[Response, dict[tuple[str, str | None], Link]] = (
    weakref.WeakKeyDictionary()
)


class _RawTextExtractor(tagloom.LinkExtractor):
    _keeps_all_text = True


class LinkExtractor(scrapy.linkextractors.LinkExtractor):
    """Takes the arguments of Scrapy's own extractor, with their defaults, and those of
    `tagloom.extract_links`. Among `tags`, a name with a dot or an @ is read as ours.

    With `raw_text`, a link's text is all the text in its element, as Scrapy's extractor gives it.
    """

    def __init__(
        self,
        allow: _Patterns = (),
        deny: _Patterns = (),
        allow_domains: _Names = (),
        deny_domains: _Names = (),
        restrict_xpaths: _Names = (),
        tags: _Names = ("a", "area"),
        attrs: _Names = ("href",),
        canonicalize: bool = False,
        unique: bool = True,
        process_value: Callable[[Any], Any] | None = None,
        deny_extensions: _Names = None,
        restrict_css: _Names = (),
        strip: bool = True,
        restrict_text: _Patterns = None,
        deny_tags: _Names = (),
        deny_attrs: _Names = (),
        *,
        raw_text: bool = False,
        **options: Any,
    ) -> None:
        css = list(arg_to_iter(restrict_css))
        uses_lxml = bool(restrict_xpaths) or not all(map(_is_selector_of_ours, css))
        super().__init__(
            allow=allow or (),
            deny=deny or (),
            allow_domains=allow_domains or (),
            deny_domains=deny_domains or (),
            restrict_xpaths=restrict_xpaths or (),
            restrict_css=css if uses_lxml else (),
            unique=unique,
            canonicalize=canonicalize,
            deny_extensions=deny_extensions,
            restrict_text=restrict_text,
        )
        self._process_value, self._has_raw_text = process_value, raw_text
        self._deny_tags = set(arg_to_iter(deny_tags))
        self._deny_attrs = set(arg_to_iter(deny_attrs))
        options = _AS_IN_SCRAPY | options
        self._prefixes = tagloom.LinkExtractor(schemes=options["schemes"])._policy.prefixes
        self._has_link_data = options.pop("link_data", True)
        options["tags"] = list(_pairs(arg_to_iter(tags), list(arg_to_iter(attrs))))
        if process_value is not None:
            options["schemes"] = "*"  # It may find a URL in a script.
        if css and not uses_lxml:
            options["select"] = [*arg_to_iter(options.get("select")), *css]
        kind = _RawTextExtractor if raw_text else tagloom.LinkExtractor
        self._extractor = kind(**options)
        self._unfiltered = kind(**{name: options[name] for name in options.keys() - _FILTERS})
        self._needs_tree = not _can_stream(self._extractor)

    def extract_links(self, response: TextResponse) -> list[scrapy.link.Link]:
        """The response's links, in source order."""
        made: list[scrapy.link.Link] = []
        sources: dict[int, Link] = {}
        base = Base(parse_absolute(response.url) or "")
        for link in self._in_xpaths(response) if self.restrict_xpaths else self._in(response):
            if (url := self._url_of(link, base, response)) is not None:
                text = self._text_of(link)
                made.append(scrapy.link.Link(url, text, nofollow="nofollow" in link.rel))
                sources[id(made[-1])] = link
        # Scrapy's own step filters and canonicalizes them, and drops repeated ones.
        found = self._process_links(made)
        known = _extracted.setdefault(response, {})
        for each in found:
            link = sources[id(each)]
            data = link if self._has_link_data else Link(link.url, link.referrer)
            known.setdefault((each.url, each.text), data)
            known.setdefault((each.url, None), data)
        return found

    def _link_allowed(self, link: scrapy.link.Link) -> bool:
        """As Scrapy's, but with our `schemes`."""
        url, patterns = link.url, self.restrict_text
        try:
            return (
                url.startswith(self._prefixes)
                and self.matches(url)
                and not (self.deny_extensions and url_has_any_extension(url, self.deny_extensions))
                and (not patterns or any(pattern.search(link.text) for pattern in patterns))
            )
        except ValueError:  # No Request could be made for it.
            return False

    def _in(self, response: TextResponse) -> Iterator[Link]:
        options, encoding = self._extractor._options, _label(response.encoding)
        header = b", ".join(response.headers.getlist("Content-Type")).decode("latin-1")
        content_type = options.content_type or media_type(header) or "text/html"
        # Scrapy has weighed the header and the page, and a middleware may have recoded the body.
        content_type = f"{content_type};charset={encoding}"
        source: Any = response.body
        if self._needs_tree:
            parsing = {name: getattr(options, name) for name in _PARSING}
            source = tagloom.parse(source, encoding=options.encoding or encoding, **parsing)
        return self._extractor.extract(source, response.url, content_type=content_type)

    def _in_xpaths(self, response: TextResponse) -> Iterator[Link]:
        """XPath runs on Scrapy's own tree, whose regions then meet the usual rules."""
        base, encoding = Base(parse_absolute(response.url) or ""), _label(response.encoding)
        for href in response.xpath("//base[not(ancestor::template or ancestor::svg)]/@href")[:1]:
            base = base.declared(href.get(), encoding)
        is_filtered = any(name in self._extractor.options for name in _FILTERS)
        allowed = {link.url for link in self._in(response)} if is_filtered else None
        for xpath in self.restrict_xpaths:
            for region in response.xpath(xpath).xpath("self::*"):
                for link in self._unfiltered(reparsed(region.root, base.url, encoding), base.url):
                    if allowed is None or link.url in allowed:
                        line = (region.root.sourceline or 1) + (link.line or 1) - 1
                        attrs, text = link.attrs, self._text_of(link)
                        data = Snapshot(link.tag or "", attrs, line, None, text, link.rel)
                        yield Link(link.url, response.url, link.attribute, data)

    def _text_of(self, link: Link) -> str:
        if self._has_raw_text and isinstance(link._element, Candidate):
            return link._element.raw_text
        return link.text or ""

    def _url_of(self, link: Link, base: Base, response: TextResponse) -> str | None:
        if link.attribute in self._deny_attrs or (self._deny_tags and link.tag in self._deny_tags):
            return None
        url: str | None = link.url
        if self._process_value is not None:
            value = self._process_value(url)
            url = None if value is None else base.resolve(value, _label(response.encoding))
        try:
            return safe_url_string(url) if url and _MAY_CHANGE_IN_REQUEST.search(url) else url
        except ValueError:  # No Request could be made for it.
            return None


def add_link_data(request: Request, response: Response) -> Request:
    """For a Rule's `process_request`: puts the linking page's URL in `meta["referrer"]`, and the
    link's fields in `meta["link"]`, as a dict. That is None if the URL was changed on the way."""
    known = _extracted.get(response, {})
    link = known.get((request.url, request.meta.get("link_text"))) or known.get((request.url, None))
    request.meta["referrer"] = response.url
    request.meta["link"] = None if link is None else link.as_dict()
    return request


def _pairs(tags: Iterable[str], attrs: list[str]) -> Iterator[str]:
    for tag in tags:
        if "." in tag or tag.startswith("@"):
            yield tag
            continue
        yield from (f"{tag}.{attribute}" for attribute in attrs)
        if tag == "loc" or not (attrs or tag in _WITHOUT_BODIES):
            yield tag


def _is_selector_of_ours(selector: str) -> bool:
    try:
        compile_selector(selector)
    except SelectorError:
        return False
    return True


def _can_stream(extractor: tagloom.LinkExtractor) -> bool:
    try:
        compile_streaming([*extractor._options.select, *extractor._options.not_select])
    except SelectorError:
        return False
    return True


@functools.lru_cache(64)
def _label(encoding: str) -> str:
    try:
        return name_given(encoding)
    except LookupError:
        return "utf-8"
