"""A link extractor for Scrapy's `CrawlSpider`."""

import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import tagloom
from tagloom._encoding.labels import name_given
from tagloom._extras import require
from tagloom.links._content import image
from tagloom.links._link import Link, Snapshot
from tagloom.links._options import make_options
from tagloom.links._policy import PageLinks, Policy
from tagloom.links._urls import parse_url
from tagloom.links._values import media_type
from tagloom.select import SelectorError, compile_streaming

if not TYPE_CHECKING:
    require("scrapy", "scrapy")

import scrapy.link
import scrapy.linkextractors
from scrapy.http import Request, Response, TextResponse
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.url import url_has_any_extension
from w3lib.url import canonicalize_url, safe_url_string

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

# For each response, by URL and text and by URL alone, the first link that was extracted.
_extracted: weakref.WeakKeyDictionary[Response, dict[tuple[str, str | None], Link]] = (
    weakref.WeakKeyDictionary()
)


class LinkExtractor(scrapy.linkextractors.LinkExtractor):
    """Takes the arguments of Scrapy's own extractor, with their defaults, and those of
    `tagloom.extract_links`. Among `tags`, a name with a dot or an @ is read as ours."""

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
        **options: Any,
    ) -> None:
        css = list(arg_to_iter(restrict_css))
        super().__init__(
            allow=allow or (),
            deny=deny or (),
            allow_domains=allow_domains or (),
            deny_domains=deny_domains or (),
            restrict_xpaths=restrict_xpaths or (),
            restrict_css=css if restrict_xpaths else (),
            canonicalize=canonicalize,
            deny_extensions=deny_extensions,
            restrict_text=restrict_text,
        )
        self._unique, self._process_value = unique, process_value
        self._deny_tags = set(arg_to_iter(deny_tags))
        self._deny_attrs = set(arg_to_iter(deny_attrs))
        options = _AS_IN_SCRAPY | options
        self._prefixes = Policy(make_options(options)).prefixes
        self._has_link_data = options.pop("link_data", True)
        options["tags"] = list(_pairs(arg_to_iter(tags), list(arg_to_iter(attrs))))
        if process_value is not None:
            options["schemes"] = "*"  # It may find a URL in a script.
        if css and not restrict_xpaths:
            options["select"] = [*arg_to_iter(options.get("select")), *css]
        self._extractor = tagloom.LinkExtractor(**options)
        self._policy = Policy(make_options(options))

    def extract_links(self, response: TextResponse) -> list[scrapy.link.Link]:
        """The response's links, in source order."""
        found: list[scrapy.link.Link] = []
        seen: set[str] = set()
        known = _extracted.setdefault(response, {})
        for link in self._in_xpaths(response) if self.restrict_xpaths else self._in(response):
            url = self._url_of(link, response)
            if url is None or (self._unique and url in seen):
                continue
            text = link.text or ""
            if self.restrict_text and not any(each.search(text) for each in self.restrict_text):
                continue
            seen.add(url)
            found.append(scrapy.link.Link(url, text, nofollow="nofollow" in link.rel))
            data = link if self._has_link_data else Link(link.url, link.referrer)
            known.setdefault((url, text), data)
            known.setdefault((url, None), data)
        return found

    def _in(self, response: TextResponse) -> Iterator[Link]:
        options = self._policy.options
        header = b", ".join(response.headers.getlist("Content-Type")).decode("latin-1")
        content_type = options.content_type or media_type(header) or "text/html"
        # Scrapy has weighed the header and the page, and a middleware may have recoded the body.
        content_type = f"{content_type};charset={_label(response.encoding)}"
        source: Any = response.body
        try:
            compile_streaming([*options.select, *options.not_select])
        except SelectorError:
            names = ("grammar", "scripting", "recover_quotes", "limits")
            encoding = options.encoding or _label(response.encoding)
            source = tagloom.parse(
                source, encoding=encoding, **{n: vars(options)[n] for n in names}
            )
        return self._extractor.extract(source, response.url, content_type=content_type)

    def _in_xpaths(self, response: TextResponse) -> Iterator[Link]:
        """XPath runs on Scrapy's own tree, whose elements then meet the usual rules."""
        page, encoding = PageLinks(self._policy, response.url), _label(response.encoding)
        for base in response.xpath("//base[@href][not(ancestor::template or ancestor::svg)]"):
            page.obey(_snapshot(base.root), encoding)
        is_filtered = any(name in self._extractor.options for name in _FILTERS)
        allowed = {link.url for link in self._in(response)} if is_filtered else None
        for xpath in self.restrict_xpaths:
            for element in response.xpath(xpath).xpath("descendant-or-self::*"):
                if self._policy.may_hold_links(element.root.tag, element.attrib):
                    links = page.links_in(_snapshot(element.root), encoding)
                    yield from (link for link in links if allowed is None or link.url in allowed)

    def _url_of(self, link: Link, response: Response) -> str | None:
        if link.attribute in self._deny_attrs or (self._deny_tags and link.tag in self._deny_tags):
            return None
        url: str | None = link.url
        if self._process_value is not None:
            value = self._process_value(url)
            url = None if value is None else parse_url(value, response.url)
        if url is None or not url.startswith(self._prefixes):
            return None
        try:
            if _MAY_CHANGE_IN_REQUEST.search(url):
                url = safe_url_string(url)
            if not self.matches(url) or url_has_any_extension(url, self.deny_extensions):
                return None
            return canonicalize_url(url) if self.canonicalize else url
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
        if "." in tag or tag.startswith("@") or not attrs:
            yield tag
        else:
            yield from (f"{tag}.{attribute}" for attribute in attrs)


def _label(encoding: str) -> str:
    try:
        return name_given(encoding)
    except LookupError:
        return "utf-8"


def _snapshot(element: Any) -> Snapshot:
    texts = element.xpath(".//text()[not(parent::script or parent::style)]")
    content = "".join([*texts, *map(image, element.xpath(".//img/@alt"))])
    return Snapshot(element.tag, dict(element.attrib), element.sourceline, None, content)
