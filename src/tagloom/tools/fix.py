"""Writes missing end tags and drops stray ones, where that is sure and a browser's tree stays."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, overload

import tagloom
from tagloom import Document, Element
from tagloom.grammar import recognize
from tagloom.tools._browser import Browser, end_tag_for, is_known, lacks_end_tag, parse_as_browser
from tagloom.tools._certainty import Certainty
from tagloom.tools._splices import Splice, splice_harmless
from tagloom.tools._stretches import LEFT_OPEN
from tagloom.tools._text import (
    UNREAD_FRONT_MATTER,
    encode,
    for_text,
    has_unread_front_matter,
    read_whole,
    text_of,
)
from tagloom.tools._walk import walk
from tagloom.tools.check import Checker, checking_options

# One fix can reveal another: once <b><i></b></i> has its </i> in place, the later one is stray.
_MOST_PASSES = 6


@overload
def fix(source: str, *, ignore: Collection[str] = (), **parsing: Any) -> str: ...
@overload
def fix(source: Any, *, ignore: Collection[str] = (), **parsing: Any) -> Any: ...
def fix(source: Any, *, ignore: Collection[str] = (), **parsing: Any) -> str | bytes:
    """The page with its safe fixes, and every other byte as it was: a str for a str, otherwise
    bytes. It takes the keywords of `check`."""
    options = checking_options(parsing, ignore)
    page = read_whole(source, options)
    if isinstance(page, bytes):
        return _fixed(page, options, ignore)
    options = for_text(options) | {"encoding": "utf-8"}
    fixed = _fixed(page.encode("utf-8", "surrogatepass"), options, ignore)
    return fixed.decode("utf-8", "surrogatepass")


def why_left(source: Any, **parsing: Any) -> str | None:
    """Why `fix` leaves this whole page alone, if it does."""
    options = checking_options(parsing)
    text = text_of(read_whole(source, options), options)
    return _obstacle(Checker(text, options), tagloom.parse(text, **for_text(options)), options)


def _obstacle(checker: Checker, document: Document, options: dict[str, Any]) -> str | None:
    elements = (n for n in document.descendants() if isinstance(n, Element) and n.start_tag)
    if not any(is_known(element.tag, options["grammar"]) for element in elements):
        return "it has no HTML start tag"
    if checker.text.lstrip("\ufeff").startswith("<?xml") and not document.select("html[xmlns]"):
        return "it is XML"
    if checker.template.faults:
        return "its statements are not paired"
    if has_unread_front_matter(checker.text, checker.template):
        return UNREAD_FRONT_MATTER
    spans = [(0, 0), *(code.span for code in checker.template.code), (len(checker.text),) * 2]
    literal = " ".join(checker.text[a[1] : b[0]] for a, b in pairwise(spans))
    guesses = recognize("", literal)
    if guesses != ["html"] and options["grammar"] not in map(tagloom.Grammar.load, guesses[:1]):
        return "it has template code that this grammar does not read"
    return None


def _fixed(page: bytes, options: dict[str, Any], ignore: Collection[str]) -> bytes:
    @lru_cache(maxsize=1)
    def read(page: bytes) -> _Reading:
        return _Reading(page, options, ignore)

    def browser_trees(page: bytes) -> object:
        """With the code: dropping a tag may join two halves of a delimiter."""
        code = [each.text for each in options["grammar"].template(text_of(page, options)).code]
        return code, [(tree.html, tree.quirks_mode) for tree in _parse_both_ways(page, options)]

    def all_trees(page: bytes) -> object:
        """The grammar's tree shows a new end tag only if that has failed to end its element."""
        return browser_trees(page), tagloom.parse(page, **options).html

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
    """One state of a page, and the fixes that seem safe in it. They are judged in its text, and
    made in its bytes, whose tree has the same nodes."""

    def __init__(self, page: bytes, options: dict[str, Any], ignore: Collection[str]) -> None:
        self._page, self._options = page, options
        self._checker = checker = Checker(text_of(page, options), options)
        findings = checker.findings(ignore)
        self._unclosed = {f.opened for f in findings if f.code in LEFT_OPEN}
        self._stray = {(f.line, f.column) for f in findings if f.code == "stray-end-tag"}
        is_unsure = any(finding.code == "not-fully-checked" for finding in findings)
        if (self._unclosed or self._stray) and (
            is_unsure or _obstacle(checker, self._in_text, options)
        ):
            self._unclosed, self._stray = set(), set()

    def missing_end_tags(self) -> Iterator[Splice]:
        if not self._unclosed:
            return
        for (node, _, is_leaving), (twin, _, _) in zip(
            walk(self._in_text), walk(self._in_bytes), strict=False
        ):
            if not (is_leaving and isinstance(node, Element) and isinstance(twin, Element)):
                continue
            is_unclosed = node.start_tag and (node.line, node.column) in self._unclosed
            if not (is_unclosed and lacks_end_tag(node) and node.tag == twin.tag):
                continue
            start, end = twin.span
            ends_there = all(browser.ends_for_good(start, end) for browser in self._browsers)
            if ends_there and self._certainty.may_close(node):
                yield Splice(end, end, encode(end_tag_for(twin), self._in_bytes.encoding))

    def stray_end_tags(self) -> Iterator[Splice]:
        if not self._stray:
            return
        names = {e.span: e.token_name for e in self._in_text.errors if e.code == "stray-end-tag"}
        for node, twin in zip(
            self._in_text.descendants(), self._in_bytes.descendants(), strict=False
        ):
            if not (node.kind == twin.kind == "cruft" and (node.line, node.column) in self._stray):
                continue
            is_ignored = all(browser.ignores(twin.span) for browser in self._browsers)
            name = names.get(node.span)
            if is_ignored and name and self._certainty.may_drop(node, name):
                yield Splice(*twin.span)

    @cached_property
    def _in_text(self) -> Document:
        return tagloom.parse(self._checker.text, **for_text(self._options))

    @cached_property
    def _in_bytes(self) -> Document:
        return tagloom.parse(self._page, **self._options)

    @cached_property
    def _certainty(self) -> Certainty:
        checker = self._checker
        return Certainty(checker.text, self._in_text, checker.template, self._options["grammar"])

    @cached_property
    def _browsers(self) -> list[Browser]:
        return list(map(Browser, _parse_both_ways(self._page, self._options)))
