"""Writes missing end tags and drops stray ones, where a browser's tree stays the same."""

from collections.abc import Collection, Iterator
from typing import Any

from tagloom import Document, Element
from tagloom.tools._browser import Browser, end_tag_for, parse_as_browser
from tagloom.tools._splices import Splice, splice_harmless
from tagloom.tools._templates import elements_in_doubt
from tagloom.tools._text import encode
from tagloom.tools._walk import walk
from tagloom.tools.check import LEFT_OPEN, findings, parse_for_checking

# One fix can reveal another: once <b><i></b></i> has its </i> in place, the later one is stray.
_MOST_PASSES = 6


def fix(page: bytes, options: dict[str, Any], ignored: Collection[str] = ()) -> bytes:
    """The page with its safe fixes, and every other byte as it was."""

    def browser_trees(page: bytes) -> object:
        return [(tree.html, tree.quirks_mode) for tree in _parse_both_ways(page, options)]

    def all_trees(page: bytes) -> object:
        """The grammar's tree shows a new end tag only if that has failed to end its element."""
        return browser_trees(page), parse_for_checking(page, options).html

    for _ in range(_MOST_PASSES):
        before = page
        page = splice_harmless(page, list(_missing_end_tags(page, options, ignored)), all_trees)
        page = splice_harmless(page, list(_stray_end_tags(page, options, ignored)), browser_trees)
        if page == before:
            break
    return page


def _parse_both_ways(page: bytes, options: dict[str, Any]) -> list[Document]:
    return [parse_as_browser(page, options | {"scripting": on}) for on in (False, True)]


def _missing_end_tags(
    page: bytes, options: dict[str, Any], ignored: Collection[str]
) -> Iterator[Splice]:
    document = parse_for_checking(page, options)
    unclosed = {
        (error.element, error.opened.offset)
        for error in findings(document, ignored)
        if error.code in LEFT_OPEN and error.opened
    }
    if not unclosed:
        return
    browsers = [Browser(tree) for tree in _parse_both_ways(page, options)]
    branching = elements_in_doubt(document)
    for node, _, is_leaving in walk(document):
        if not is_leaving or not isinstance(node, Element) or node.end_tag or node in branching:
            continue
        start, end = node.span
        if (node.tag, start) in unclosed and all(b.ends_for_good(start, end) for b in browsers):
            yield Splice(end, end, encode(end_tag_for(node), document.encoding))


def _stray_end_tags(
    page: bytes, options: dict[str, Any], ignored: Collection[str]
) -> Iterator[Splice]:
    document = parse_for_checking(page, options)
    stray = {error.span for error in findings(document, ignored) if error.code == "stray-end-tag"}
    if not stray:
        return
    browsers = [Browser(tree) for tree in _parse_both_ways(page, options)]
    branching = elements_in_doubt(document)
    for node in document.descendants():
        is_stray = node.kind == "cruft" and node.span in stray and node.parent not in branching
        if is_stray and all(browser.ignores(node.span) for browser in browsers):
            yield Splice(*node.span)
