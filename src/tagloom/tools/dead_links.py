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
        links = []
        for link in self._links(page, url):
            if link.url not in faults:
                faults[link.url] = self._judge(link.url)
            if fault := faults[link.url]:
                links.append((link, fault))
            elif link.tag == "link" and "stylesheet" in link.rel:
                self._note_style_sheet(link.url)
        has_maps = any(link.attribute == "usemap" for link, _ in links)
        maps = self._values(name, "map::attr(name), map::attr(id)") if has_maps else ()
        return sorted(
            DeadLink(link.line or 1, link.column or 1, *fault)
            for link, fault in links
            if link.tag != "base"
            and not (link.attribute == "usemap" and unquote(link.url.partition("#")[2]) in maps)
        )

    def check_style_sheet(self, name: str) -> list[DeadLink]:
        text = webencodings.decode(Path(self._folder + name).read_bytes(), webencodings.UTF8)[0]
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
            return self._values(name, "[id]::attr(id), a[name]::attr(name)")
        except (OSError, ValueError) as error:
            raise ValueError(f"it links to {name}, which cannot be read: {error}") from None

    def _values(self, name: str, selector: str) -> frozenset[str]:
        document = tagloom.parse(Path(self._folder + name), **self._parsing)
        return frozenset(document.select_values(selector))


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
