"""Writes missing end tags and drops stray ones, where a browser's tree stays the same."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from typing import Any

from tagloom import Document, Element, Node
from tagloom.tools._browser import Browser, end_tag_for, lacks_end_tag, parse_as_browser
from tagloom.tools._splices import Splice, splice_harmless
from tagloom.tools._templates import elements_in_doubt
from tagloom.tools._text import encode
from tagloom.tools._walk import walk
from tagloom.tools.check import LEFT_OPEN, check, findings, identity, parse_for_checking

# One fix can reveal another: once <b><i></b></i> has its </i> in place, the later one is stray.
_MOST_PASSES = 6


def fix(page: bytes, options: dict[str, Any], ignored: Collection[str] = ()) -> bytes:
    """The page with its safe fixes, and every other byte as it was."""

    @lru_cache(maxsize=1)
    def read(page: bytes) -> _Reading:
        return _Reading(page, options, ignored)

    def browser_trees(page: bytes) -> object:
        return [(tree.html, tree.quirks_mode) for tree in _parse_both_ways(page, options)]

    def all_trees(page: bytes) -> object:
        """The grammar's tree shows a new end tag only if that has failed to end its element."""
        return browser_trees(page), parse_for_checking(page, options).html

    for _ in range(_MOST_PASSES):
        before = page
        page = splice_harmless(page, list(read(page).missing_end_tags()), all_trees)
        page = splice_harmless(page, list(read(page).stray_end_tags()), browser_trees)
        if page == before:
            break
    return page


def _parse_both_ways(page: bytes, options: dict[str, Any]) -> Iterator[Document]:
    return (parse_as_browser(page, options | {"scripting": on}) for on in (False, True))


class _Reading:
    """One state of a page, and the fixes that seem safe in it."""

    def __init__(self, page: bytes, options: dict[str, Any], ignored: Collection[str]) -> None:
        self._page, self._options = page, options
        self._document = parse_for_checking(page, options)
        self._faults = findings(self._document, ignored)
        if options["grammar"].delimiters:
            # Read straight through, a template seems to have faults that it does not render.
            reported = set(map(identity, check(page, options, ignored)))
            self._faults = [fault for fault in self._faults if identity(fault) in reported]

    def missing_end_tags(self) -> Iterator[Splice]:
        unclosed = {
            (fault.element, fault.opened.offset)
            for fault in self._faults
            if fault.code in LEFT_OPEN and fault.opened
        }
        if not unclosed:
            return
        for node, _, is_leaving in walk(self._document):
            if not is_leaving or not isinstance(node, Element) or node in self._in_doubt:
                continue
            start, end = node.span
            is_unclosed = (node.tag, start) in unclosed and lacks_end_tag(node)
            if is_unclosed and all(browser.ends_for_good(start, end) for browser in self._browsers):
                yield Splice(end, end, encode(end_tag_for(node), self._document.encoding))

    def stray_end_tags(self) -> Iterator[Splice]:
        stray = {fault.span for fault in self._faults if fault.code == "stray-end-tag"}
        if not stray:
            return
        for node in self._document.descendants():
            if node.kind != "cruft" or node.span not in stray or node.parent in self._in_doubt:
                continue
            if all(browser.ignores(node.span) for browser in self._browsers):
                yield Splice(*node.span)

    @cached_property
    def _browsers(self) -> list[Browser]:
        return list(map(Browser, _parse_both_ways(self._page, self._options)))

    @cached_property
    def _in_doubt(self) -> set[Node]:
        return elements_in_doubt(self._document)
