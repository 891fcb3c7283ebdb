"""Finds the dead links of a built site, without the network."""

import bisect
import html
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

import webencodings

import tagloom
from tagloom._io.folders import PAGE_SUFFIXES
from tagloom.links import Link
from tagloom.urls import FoundUrl, map_css

CODES = {
    "missing-file": "A link leads to no file of the site",
    "missing-fragment": "No id or <a name> answers a link's fragment",
}

_UNKNOWN_SITE = "https://site.invalid/"
_INDEX_FILES = ("index.html", "index.htm")
_EVERY_LINK: dict[str, Any] = {
    "tags": ["@all"],
    "schemes": "*",
    "ignore_nofollow": True,
    "max_length": None,
}
_ANCHORS = "[id]::attr(id), a[name]::attr(name)"
_CHARSET_RULE = re.compile(rb'@charset "([ !#-~]*)";')
_LINE_END = re.compile(r"\r\n?|\n")
# Such as #svgView(...) and #xywh=..., which name no element.
_SVG_VIEW = re.compile(r"[(=]")


class DeadLink(NamedTuple):
    line: int
    column: int
    code: str
    message: str


class _Fault(NamedTuple):
    code: str
    message: str


@dataclass(frozen=True)
class _Target:
    """What a URL leads to. Files are named by their path in the site, with slashes."""

    file: str | None = None
    fault: _Fault | None = None


_OUTSIDE = _Target()


class Site:
    """A folder as a server would serve it at `base_url`. `parsing` is for `tagloom.parse`."""

    def __init__(
        self, folder: str, base_url: str | None = None, *, clean_urls: bool = False, **parsing: Any
    ) -> None:
        self.outside = 0  # each URL counts once for each file
        self.style_sheets: set[str] = set()  # that the files checked so far link
        self._folder = os.path.join(os.path.realpath(folder), "")
        self._url = _UNKNOWN_SITE if base_url is None else _folder_url(base_url)
        self._segments = _segments_of(self._url)[:-1]
        self._clean_urls, self._parsing = clean_urls, parsing
        self._links = tagloom.LinkExtractor(**_EVERY_LINK, **parsing)
        self._target_of = cache(self._find_target)
        self._anchors_of = cache(self._find_anchors)

    def is_within(self, name: str) -> bool:
        """False for a symbolic link that leads out of the folder."""
        return os.path.join(os.path.realpath(self._folder + name), "").startswith(self._folder)

    def check_page(self, name: str) -> list[DeadLink]:
        page, url = Path(self._folder + name), self._url_of(name)
        faults: dict[str, _Fault | None] = {}
        links, here = [], {url}  # A bare fragment has the page's URL, or that of its <base>.
        for link in self._links(page, url):
            if link.tag == "base":
                here.add(link.url.partition("#")[0])
                continue
            if link.url not in faults:
                faults[link.url] = self._judge(link.url)
            if fault := faults[link.url]:
                links.append((link, fault))
            elif link.tag == "link" and "stylesheet" in link.rel:
                self._note_style_sheet(link.url)
        excused = self._answered_in_page(name, [link for link, _ in links], here)
        return sorted(
            DeadLink(link.line or 1, link.column or 1, *fault)
            for link, fault in links
            if link not in excused
        )

    def check_style_sheet(self, name: str) -> list[DeadLink]:
        text = _text_of_style_sheet(Path(self._folder + name).read_bytes())
        line_starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        judge: Callable[[str], _Fault | None] = cache(self._judge)
        dead = []

        def check(found: FoundUrl) -> None:
            # url(#id) means an element of whichever page uses the sheet.
            if found.absolute and found.url[:1] != "#" and (fault := judge(found.absolute)):
                offset = found.offset or 0
                line = bisect.bisect(line_starts, offset)
                dead.append(DeadLink(line, offset - line_starts[line - 1] + 1, *fault))

        map_css(text, check, base=self._url_of(name))
        return dead

    def _answered_in_page(self, name: str, links: list[Link], here: set[str]) -> set[Link]:
        """Those that name an element without going anywhere, as usemap, <use> and url(#id) do
        whatever the <base>; and those that the template around them answers."""
        links = [link for link in links if "#" in link.url and link.url.partition("#")[0] in here]
        if not links:
            return set()
        document, answered = self._parsed(name), set()
        ids = set(document.select_values("[id]::attr(id)"))
        maps = set(document.select_values("map::attr(name), map::attr(id)"))
        for link in links:
            is_reference = link.tag not in ("a", "area") or link.attribute != "href"
            if is_reference and _fragment_of(link) in (maps if link.attribute == "usemap" else ids):
                answered.add(link)
        for template in document.select("template:not(template *)"):
            names = set(_names_in(template))
            inner = self._links(template, self._url_of(name))
            answered.update(link for link in inner if _fragment_of(link) in names)
        return answered.intersection(links)

    def _url_of(self, name: str) -> str:
        return self._url + quote(os.fsencode(name))

    def _note_style_sheet(self, url: str) -> None:
        """One that ends in .css is noted wherever it is linked from, as by @import."""
        if file := self._target_of(re.split("[?#]", url)[0]).file:
            self.style_sheets.add(file)

    def _judge(self, url: str) -> _Fault | None:
        address, _, fragment = url.partition("#")
        target = self._target_of(address.partition("?")[0])
        if target is _OUTSIDE:
            self.outside += 1
            return None
        if target.file is None or not fragment:
            return target.fault
        anchors = self._anchors_of(target.file)
        if anchors is None or fragment in anchors:
            return None
        fragment = fragment.partition(":~:")[0]  # What follows is text to highlight.
        decoded = unquote(fragment)
        if fragment in anchors or decoded in anchors or decoded.lower() in ("", "top"):
            return None
        if target.file.lower().endswith(".svg") and _SVG_VIEW.search(decoded):
            return None
        return _Fault("missing-fragment", f'{target.file} has no id or <a name> "{decoded}"')

    def _find_target(self, address: str) -> _Target:
        segments = _segments_of(address) if address.startswith(("http:", "https:")) else []
        if segments[: len(self._segments)] != self._segments:
            return _OUTSIDE
        segments = segments[len(self._segments) :]
        name = "/".join(segments).lstrip("/")
        # An escaped slash is part of a name, and could otherwise climb out of the folder.
        if not any("/" in segment or "\0" in segment for segment in segments):
            for candidate in self._files_for(name):
                if not self.is_within(candidate):
                    return _OUTSIDE
                if os.path.isfile(path := self._folder + candidate):
                    file = os.path.realpath(path).removeprefix(self._folder)
                    if candidate.lower().endswith(".css"):
                        self.style_sheets.add(file)
                    return _Target(file)
            if os.path.isdir(self._folder + name):
                return _Target(fault=_Fault("missing-file", f"{name or '/'} has no index.html"))
        return _Target(fault=_Fault("missing-file", f"there is no file {name}"))

    def _files_for(self, name: str) -> Iterator[str]:
        yield name
        if self._clean_urls and name and not name.endswith("/"):
            yield f"{name}.html"
        yield from (os.path.join(name, index) for index in _INDEX_FILES)

    def _find_anchors(self, name: str) -> frozenset[str] | None:
        """None if the file's fragments mean something else, as a PDF's do."""
        if not name.lower().endswith((*PAGE_SUFFIXES, ".svg")):
            return None
        try:
            return frozenset(self._parsed(name).select_values(_ANCHORS))
        except (OSError, ValueError) as error:
            raise ValueError(f"it links to {name}, which cannot be read: {error}") from None

    def _parsed(self, name: str) -> tagloom.Document:
        return tagloom.parse(Path(self._folder + name), **self._parsing)


def _fragment_of(link: Link) -> str:
    return unquote(link.url.partition("#")[2])


def _names_in(template: tagloom.Element) -> Iterator[str]:
    templates = [template]
    while templates:
        template = templates.pop()
        if template.namespace == "html":
            yield from template.select_values(f"{_ANCHORS}, map::attr(name)")
            templates += template.select("template")


def _text_of_style_sheet(data: bytes) -> str:
    """By its BOM, or else its @charset, or else as UTF-8."""
    rule = _CHARSET_RULE.match(data)
    declared = rule and webencodings.lookup(rule[1].decode())
    # A rule that could be read as ASCII is not in UTF-16.
    is_usable = declared and not declared.name.startswith("utf-16")
    text: str = webencodings.decode(data, declared if is_usable else webencodings.UTF8)[0]
    return text


def _segments_of(url: str) -> list[str]:
    """Decoded, since %7E and ~ name the same file. The scheme is left out."""
    return [os.fsdecode(unquote_to_bytes(segment)) for segment in url.split("/")[2:]]


def _folder_url(base_url: str) -> str:
    """Spelled as the links' own URLs will be. A path alone, such as /docs/, will do."""
    if re.match("(?i)/|https?://", base_url):
        address = re.split("[?#]", base_url)[0].rstrip("/") + "/"
        anchor = f'<a href="{html.escape(address)}">'
        for link in tagloom.extract_links(anchor, _UNKNOWN_SITE, max_length=None):
            return link.url
    raise ValueError(f"the base URL must start with https://, http:// or /, unlike {base_url!r}")
