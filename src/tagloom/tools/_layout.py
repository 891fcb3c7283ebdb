"""Indents a page by changing nothing but the white space between its pieces."""

import re
from array import array
from collections.abc import Iterator

from tagloom import Document, Element, Node
from tagloom.tools._spacing import (
    CRUFT_MARK,
    INVISIBLE,
    STRUCTURAL,
    SUPPLIED_MARK,
    VERBATIM,
    Spacing,
    contents_of,
)
from tagloom.tools._splices import Splice, splice
from tagloom.tools._walk import DEEPEST_INDENT, walk

_LINE_END = re.compile(rb"\r\n?|\n")
_TAG = re.compile(rb"<[A-Za-z/?]")
# What a line of text holds, without the white space at its ends.
_WORDS = re.compile(rb"[^ \t\r\n]++(?:[ \t]++[^ \t\r\n]++)*+")
# What is in a template is no neighbour of what is outside it, so its tags are not among these.
_NO_NEIGHBOURS = INVISIBLE & (VERBATIM | {"link", "meta"})

# The layout would like a line break before the piece, or after it.
_BREAK_BEFORE, _BREAK_AFTER = 1, 2
# A browser ends a line here, so that white space on either side is not rendered.
_ENDS_LINE = 4
# It renders nothing, so that white space beyond it is as good as white space beside it.
_INVISIBLE = 8
# It ends with the contents of a verbatim element, which would take in what is added.
_SEALED = 16


class _Pieces:
    """The tags, comments and lines of text. In columns, since objects would take the page's
    memory forty times over."""

    def __init__(self) -> None:
        self.starts, self.ends, self.depths = array("I"), array("I"), array("I")
        self.flags = bytearray()
        # For the end tag of a block that holds no block: the index of its start tag. Otherwise -1.
        self.start_tags = array("i")

    def add(self, start: int, end: int, depth: int, flags: int = 0) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.depths.append(depth)
        self.flags.append(flags)
        self.start_tags.append(-1)


def lay_out(page: bytes, document: Document, spacing: Spacing, indent: bytes) -> bytes:
    """`document` gives the nesting, and `spacing` says what may change."""
    pieces = _pieces(page, document, spacing)
    del document  # The result can then use the tree's memory.
    if not pieces.flags:
        return page
    pieces.add(len(page), len(page), 0, _BREAK_BEFORE)
    return splice(page, _line_breaks(page, pieces, spacing, indent))


def _line_breaks(page: bytes, pieces: _Pieces, spacing: Spacing, indent: bytes) -> Iterator[Splice]:
    first_line_end = _LINE_END.search(page)
    line_end = first_line_end[0] if first_line_end else b"\n"
    flags = pieces.flags
    free_after = _beside_line_end(flags)
    free_before = _beside_line_end(flags[::-1])[::-1]
    is_broken_after = bytearray(len(flags))
    last = len(flags) - 1
    for index, following in enumerate(range(1, len(flags))):
        start, end = pieces.ends[index], pieces.starts[following]
        is_free = free_after[index] or free_before[following]
        if not (is_free or start < end) or flags[index] & _SEALED or spacing.is_fixed(start, end):
            continue
        lines = min(len(_LINE_END.findall(page, start, end)), 1 if following == last else 2)
        if is_free and 0 <= pieces.start_tags[following] < index:
            # A block of text ends as it starts: on a line of its own, or hugging the text.
            lines = is_broken_after[pieces.start_tags[following]]
        elif lines or flags[index] & _BREAK_AFTER or flags[following] & _BREAK_BEFORE:
            lines = max(lines, 1)
        else:
            continue
        depth = min(pieces.depths[following], DEEPEST_INDENT) if lines else 0
        yield Splice(start, end, line_end * lines + indent * depth)
        is_broken_after[index] = lines > 0


def _beside_line_end(flags: bytearray) -> bytearray:
    """For each piece, whether a line ends at it, or before it with nothing visible between."""
    beside = bytearray()
    so_far = False
    for each in flags:
        so_far = bool(each & _ENDS_LINE or (so_far and each & _INVISIBLE))
        beside.append(so_far)
    return beside


def _pieces(page: bytes, document: Document, spacing: Spacing) -> _Pieces:
    pieces = _Pieces()
    flags, ends = pieces.flags, pieces.ends
    # For each open element: the index of its start tag or -1, and the number of blocks before it.
    opened: list[tuple[int, int]] = []
    depth = blocks = 0

    def add_tag(span: tuple[int, int], name: str) -> None:
        ends_line = _ENDS_LINE * spacing.line_ends[span[0]]
        pieces.add(*span, depth, ends_line | _INVISIBLE * (name in _NO_NEIGHBOURS))

    for node, _, is_leaving in walk(document, is_verbatim):
        if not isinstance(node, Element):
            start, end = node.span
            if flags and ends[-1] == start and page[start:end] == SUPPLIED_MARK:
                ends[-1] = end
            else:
                _add_leaf(pieces, page, node, depth)
        elif not is_leaving:
            start_tag = node.start_tag
            opened.append((len(flags) if start_tag else -1, blocks))
            if start_tag:
                add_tag(start_tag.span, node.tag)
                depth += 1
            if is_verbatim(node) and flags:
                ends[-1] = max(ends[-1], contents_of(node)[1])
                flags[-1] |= _SEALED
        else:
            name = node.tag
            index, blocks_before = opened.pop()
            holds_blocks = blocks > blocks_before
            is_block = holds_blocks or name in STRUCTURAL
            stands_alone = is_block or name in INVISIBLE
            blocks += name in STRUCTURAL or (stands_alone and _is_in_head(node))
            if index >= 0:
                depth -= 1
                flags[index] |= _BREAK_BEFORE * stands_alone | _BREAK_AFTER * holds_blocks
            if end_tag := node.end_tag:
                add_tag(end_tag.span, name)
                flags[-1] |= _BREAK_BEFORE * holds_blocks
                pieces.start_tags[-1] = index if is_block and not holds_blocks else -1
            if flags:
                flags[-1] |= _BREAK_AFTER * stands_alone
    return pieces


def is_verbatim(element: Element) -> bool:
    return element.tag in VERBATIM


def _is_in_head(element: Element) -> bool:
    return isinstance(element.parent, Element) and element.parent.tag == "head"


def _add_leaf(pieces: _Pieces, page: bytes, node: Node, depth: int) -> None:
    start, end = node.span
    if node.kind == "text" or (node.kind == "cruft" and not _TAG.match(page, start, end)):
        for line in _WORDS.finditer(page, start, end):
            pieces.add(*line.span(), depth)
        return
    closer = b"-->" if page.startswith(b"<!--", start) else b">"
    is_invisible = (
        node.kind in ("comment", "doctype", "instruction")
        and page.startswith(b"<", start)
        and page.endswith(closer, start, end)
        and page[start:end] != CRUFT_MARK
    )
    pieces.add(
        start, end, depth, _BREAK_AFTER * (node.kind == "doctype") | _INVISIBLE * is_invisible
    )
