"""Indents a page by changing nothing but the white space between its pieces."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tagloom import Document, Element, Node
from tagloom.tools._spacing import INVISIBLE, STRUCTURAL, VERBATIM, Spacing, contents_of
from tagloom.tools._splices import Splice, splice
from tagloom.tools._walk import DEEPEST_INDENT, walk

SUPPLIED_MARK = b"<!-- supplied -->"
CRUFT_MARK = b"<!-- cruft: -->"

_LINE_END = re.compile(rb"\r\n?|\n")
_TAG = re.compile(rb"<[A-Za-z/?]")
# What a line of text holds, without the white space at its ends.
_WORDS = re.compile(rb"[^ \t\r\n]++(?:[ \t]++[^ \t\r\n]++)*+")


@dataclass(slots=True)
class _Piece:
    """A tag, a comment or a line of text."""

    start: int
    end: int
    depth: int
    # The layout would like a line break there.
    break_before: bool = False
    break_after: bool = False
    # A browser ends a line here, so that white space on either side is not rendered.
    ends_line: bool = False
    # It renders nothing, so that white space beyond it is as good as white space beside it.
    is_invisible: bool = False
    # It ends with the contents of a verbatim element, which would take in what is added.
    is_sealed: bool = False
    # For the end tag of a block that holds no block: the index of its start tag.
    start_tag: int | None = None


def lay_out(page: bytes, document: Document, spacing: Spacing, indent: bytes) -> bytes:
    """`document` gives the nesting, and `spacing` says what may change."""
    pieces = _pieces(page, document, spacing)
    if not pieces:
        return page
    pieces.append(_Piece(len(page), len(page), 0, break_before=True))
    first_line_end = _LINE_END.search(page)
    line_end = first_line_end[0] if first_line_end else b"\n"
    free_after = _beside_line_end(pieces)
    free_before = _beside_line_end(pieces[::-1])[::-1]

    def line_break(lines: int, depth: int) -> bytes:
        return line_end * lines + indent * min(depth, DEEPEST_INDENT) if lines else b""

    splices = []
    is_broken_after: list[bool] = []
    for index, (piece, following) in enumerate(itertools.pairwise(pieces)):
        start, end = piece.end, following.start
        is_free = free_after[index] or free_before[index + 1]
        may_change = (is_free or start < end) and not piece.is_sealed
        if not may_change or spacing.is_fixed(start, end):
            is_broken_after.append(False)
            continue
        lines = min(len(_LINE_END.findall(page, start, end)), 1 if following is pieces[-1] else 2)
        if is_free and following.start_tag is not None and following.start_tag < index:
            # A block of text ends as it starts: on a line of its own, or hugging the text.
            lines = int(is_broken_after[following.start_tag])
            splices.append(Splice(start, end, line_break(lines, following.depth)))
        elif lines or piece.break_after or following.break_before:
            lines = max(lines, 1)
            splices.append(Splice(start, end, line_break(lines, following.depth)))
        is_broken_after.append(lines > 0)
    return splice(page, splices)


def _beside_line_end(pieces: list[_Piece]) -> list[bool]:
    """For each piece, whether a line ends at it, or before it with nothing visible between."""
    steps = itertools.accumulate(
        pieces,
        lambda so_far, piece: piece.ends_line or (so_far and piece.is_invisible),
        initial=False,
    )
    return list(steps)[1:]


def _pieces(page: bytes, document: Document, spacing: Spacing) -> list[_Piece]:
    pieces: list[_Piece] = []
    # For each open element: the index of its start tag, and the number of blocks before it.
    opened: list[tuple[int | None, int]] = []
    depth = blocks = 0

    def add_tag(span: tuple[int, int], element: Element) -> _Piece:
        ends_line = span[0] in spacing.line_ends
        # What is in a template or a script is no neighbour of what is outside it.
        is_invisible = element.tag in INVISIBLE and element.tag in VERBATIM | {"link", "meta"}
        pieces.append(_Piece(*span, depth, ends_line=ends_line, is_invisible=is_invisible))
        return pieces[-1]

    for node, _, is_leaving in walk(document, is_verbatim):
        if not isinstance(node, Element):
            if (
                pieces
                and page[node.span[0] : node.span[1]] == SUPPLIED_MARK
                and (pieces[-1].end == node.span[0])
            ):
                pieces[-1].end = node.span[1]
            else:
                pieces += _leaf_pieces(page, node, depth)
        elif not is_leaving:
            start_tag = node.start_tag
            opened.append((len(pieces) if start_tag else None, blocks))
            if start_tag:
                add_tag(start_tag.span, node)
                depth += 1
            if is_verbatim(node) and pieces:
                pieces[-1].end = max(pieces[-1].end, contents_of(node)[1])
                pieces[-1].is_sealed = True
        else:
            index, blocks_before = opened.pop()
            holds_blocks = blocks > blocks_before
            is_block = holds_blocks or node.tag in STRUCTURAL
            stands_alone = is_block or node.tag in INVISIBLE
            blocks += node.tag in STRUCTURAL or (stands_alone and _is_in_head(node))
            if index is not None:
                depth -= 1
                pieces[index].break_before = stands_alone
                pieces[index].break_after |= holds_blocks
            if end_tag := node.end_tag:
                piece = add_tag(end_tag.span, node)
                piece.break_before = holds_blocks
                piece.start_tag = index if is_block and not holds_blocks else None
            if pieces:
                pieces[-1].break_after |= stands_alone
    return pieces


def is_verbatim(element: Element) -> bool:
    return element.tag in VERBATIM


def _is_in_head(element: Element) -> bool:
    return isinstance(element.parent, Element) and element.parent.tag == "head"


def _leaf_pieces(page: bytes, node: Node, depth: int) -> Iterator[_Piece]:
    start, end = node.span
    if node.kind == "text" or (node.kind == "cruft" and not _TAG.match(page, start, end)):
        for line in _WORDS.finditer(page, start, end):
            yield _Piece(*line.span(), depth)
        return
    closer = b"-->" if page.startswith(b"<!--", start) else b">"
    is_invisible = (
        node.kind in ("comment", "doctype", "instruction")
        and page.startswith(b"<", start)
        and page.endswith(closer, start, end)
        and page[start:end] != CRUFT_MARK
    )
    yield _Piece(start, end, depth, break_after=node.kind == "doctype", is_invisible=is_invisible)
