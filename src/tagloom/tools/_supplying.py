"""Writes out a plain page's virtual tags where a browser agrees, and lays the page out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import tagloom
from tagloom import Document, Element, Instruction, Node
from tagloom.tools._browser import SKELETON, end_tag_for, lacks_end_tag, parse_as_browser
from tagloom.tools._layout import is_verbatim, lay_out
from tagloom.tools._spacing import CRUFT_MARK, SUPPLIED_MARK, WHITE_SPACE, Spacing
from tagloom.tools._splices import Splice, splice, splice_harmless
from tagloom.tools._streamed import repairs_of
from tagloom.tools._text import encode
from tagloom.tools._walk import walk

# In tag soup, a tag that is supplied or a line that is broken can make room for another.
_MOST_PASSES = 8
_SKELETON_TAG = re.compile(rf"<(/?)({'|'.join(SKELETON)})[\s/>]", re.IGNORECASE)


def settled(
    page: bytes, options: dict[str, Any], indent: bytes, *, supply: bool, mark: bool
) -> bytes:
    """Supplies tags and lays the page out, until that changes nothing more."""

    @lru_cache(maxsize=2)
    def skeleton(page: bytes) -> tuple[int, int]:
        """Stands for a browser's tree and the grammar's."""
        by_browser = _digest(parse_as_browser(page, options).html)
        return by_browser, _digest(tagloom.parse(page, **options).html)

    for _ in range(_MOST_PASSES):
        plain = _without_conditions(page, options)
        spacing = Spacing(page, parse_as_browser(plain, options))
        additions = list(_additions(page, plain, options, spacing, supply, mark))
        changed = splice_harmless(page, additions, skeleton)
        del additions
        if changed != page:
            page = changed
            continue
        changed = lay_out(page, tagloom.parse(page, **options), spacing, indent)
        del spacing
        is_settled = changed == page or skeleton(page) == skeleton(changed)
        page = changed
        if is_settled:
            break
    return page


def _digest(html: str) -> int:
    """White space and our marks do not count."""
    data = html.encode().replace(SUPPLIED_MARK, b"").replace(CRUFT_MARK, b"")
    return hash(data.translate(None, WHITE_SPACE))


def _conditions(document: Document) -> Iterator[Node]:
    """The marks of the conditional comments that a grammar reads into."""
    return (n for n in document.descendants() if isinstance(n, Instruction) and n.target is None)


def _without_conditions(page: bytes, options: dict[str, Any]) -> bytes:
    """Whoever reads what is between them does not see them, so white space takes their places."""
    if not options["grammar"].delimiters:
        return page
    spans = (node.span for node in _conditions(tagloom.parse(page, **options)))
    return splice(page, (Splice(start, end, b" " * (end - start)) for start, end in spans))


class _Forecast:
    """Which tags a browser also supplies. It is seldom wrong, and saves most of the parses that
    would otherwise be needed to find out. Hashes are therefore enough, and take less memory."""

    def __init__(self, page: bytes, options: dict[str, Any]) -> None:
        self._facts: set[int] = set()
        for repair in repairs_of(page, options | {"grammar": None, "recover_quotes": False}):
            opened = repair.opened[:2] if repair.opened else None
            if repair.kind == "virtual_start":
                self._facts.add(hash((repair.element, repair.span[0])))
            elif repair.kind == "virtual_end":
                self._facts.add(hash((opened, repair.span[0])))
            elif repair.kind == "reopened":
                self._facts.add(hash(opened))

    def starts(self, element: Element) -> bool:
        return element.tag in SKELETON or hash((element.tag, element.span[0])) in self._facts

    def ends(self, element: Element) -> bool:
        return hash(((element.line, element.column), element.span[1])) in self._facts

    def reopens(self, element: Element) -> bool:
        return hash((element.line, element.column)) in self._facts


def _misplaced_skeleton(document: Document) -> Iterator[tuple[str, bool]]:
    """The name of each such tag that fits nowhere, and whether it is an end tag."""
    for node in document.descendants():
        if node.kind == "cruft" and (match := _SKELETON_TAG.match(node.html)):
            yield match[2].lower(), bool(match[1])


def _additions(
    page: bytes, plain: bytes, options: dict[str, Any], spacing: Spacing, supply: bool, mark: bool
) -> Iterator[Splice]:
    """The virtual tags that a browser seems to agree with, and the marks."""
    if not (supply or mark):
        return
    grammar = options["grammar"]
    document = tagloom.parse(page, **options)
    forecast = _Forecast(plain, options)
    # Each reader sees other tags beside a condition.
    in_doubt = {node.parent for node in _conditions(document)} if grammar.delimiters else set()

    # Such as a <body> after a placeholder in the head. Its author will not want a second.
    misplaced = set(_misplaced_skeleton(document))

    @lru_cache(maxsize=256)
    def spelt(tag: str) -> bytes:
        return encode(tag, document.encoding) + SUPPLIED_MARK * mark

    def may_end(element: Element, end: int) -> bool:
        if not lacks_end_tag(element) or grammar.element(element.tag, element.namespace).void:
            return False
        # A browser keeps elements open past </body>, but only white space goes into them there.
        agrees = end >= spacing.end_of_content or forecast.ends(element)
        return agrees and not forecast.reopens(element) and not spacing.is_fixed(end, end)

    for node, _, is_leaving in walk(document, is_verbatim):
        start, end = node.span
        if not isinstance(node, Element):
            is_unmarked = node.kind == "cruft" and not page.endswith(CRUFT_MARK, 0, start)
            if mark and is_unmarked and not spacing.is_fixed(start, start):
                yield Splice(start, start, CRUFT_MARK)
        elif (
            not supply
            or node in in_doubt
            or (grammar.delimiters and not node.start_tag)
            or (node.tag, is_leaving) in misplaced
        ):
            continue
        elif is_leaving and may_end(node, end):
            yield Splice(end, end, spelt(end_tag_for(node)))
        elif not (is_leaving or node.start_tag or spacing.is_kept(start)) and forecast.starts(node):
            yield Splice(start, start, spelt(f"<{node.tag}>"))
