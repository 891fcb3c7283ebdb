"""Where white space can be added or changed without changing the text that a browser renders."""

import bisect
from collections.abc import Iterable, Iterator

import tagloom
from tagloom import Document, Element, Node
from tagloom.tools._browser import SKELETON
from tagloom.tools._directives import kept_from_fmt
from tagloom.tools._styles import KEEPS_SPACE, LEAVES_FLOW, styled_elements, tells_of
from tagloom.vocabulary import (
    BLOCKS,
    ESCAPABLE_RAW_TEXT,
    PREFORMATTED,
    RAW_TEXT,
    TABLE_PARTS,
    UNRENDERED,
)

SUPPLIED_MARK = b"<!-- supplied -->"
CRUFT_MARK = b"<!-- cruft: -->"

WHITE_SPACE = b" \t\n\r"

# White space means something in these, or they make blocks inline. <text> is SVG's.
VERBATIM = PREFORMATTED | RAW_TEXT | ESCAPABLE_RAW_TEXT | {"math", "ruby", "text"}
STRUCTURAL = BLOCKS | TABLE_PARTS | {"frame", "frameset", "head"}
INVISIBLE = UNRENDERED - {"iframe"} | {"base", "link", "meta"}


class Spacing:
    """Judges by the browser's tree, by default styles, and by the CSS that the page holds."""

    def __init__(self, page: bytes, document: Document) -> None:
        self.end_of_content = _end_of_content(page, document.encoding)
        keeping_space, self._restyled = styled_elements(document, KEEPS_SPACE, LEAVES_FLOW)
        self._restyled.update(document.select("[hidden], [popover], dialog"))

        # 1 at the offset of each tag beside which a line ends anyway.
        self.line_ends = bytearray(len(page))
        text = page.decode("latin-1")
        fixed = []
        last = self.end_of_content
        for node in document.descendants():
            if isinstance(node, Element):
                tag = text[slice(*node.start_tag.span)] if node.start_tag else ""
                keeps_space, leaves_flow = tells_of(tag)
                if leaves_flow:
                    self._restyled.add(node)
                if node.tag in VERBATIM or node in keeping_space or keeps_space:
                    start, end = contents_of(node)
                    # What is open at </body> also takes the white space after it.
                    stays_open = not node.end_tag or node.tag in SKELETON
                    fixed.append((start, len(page) if stays_open and end >= last else end))
                if node.tag == "table" and (fostered := _fostered_before(node)):
                    # White space at any of these tags would land amid the fostered text.
                    fixed.append((node.span[0], fostered))
                elif self._is_block(node):
                    for offset in _edges(node, last):
                        self.line_ends[offset] = 1
        kept = list(kept_from_fmt(text))
        # Whether a stretch touches one whose white space must stay as it is.
        self.is_fixed = Stretches([*fixed, *kept]).touches
        self._kept = Stretches(kept)

    def is_kept(self, offset: int) -> bool:
        """Whether a comment keeps this place from being formatted."""
        return self._kept.touches(offset, offset)

    def _is_block(self, element: Element) -> bool:
        parent = element.parent
        if isinstance(parent, Element) and parent.tag == "head":
            return True
        is_structural = element.tag in STRUCTURAL and element.namespace == "html"
        return is_structural and (element.tag in SKELETON or element not in self._restyled)


def contents_of(element: Element) -> tuple[int, int]:
    start, end = element.span
    start_tag, end_tag = element.start_tag, element.end_tag
    return start_tag.span[1] if start_tag else start, end_tag.span[0] if end_tag else end


def _end_of_content(page: bytes, encoding: str) -> int:
    """Where nothing follows but white space, comments, and end tags that make no element."""
    end = 0
    for token in tagloom.tokenize(page, encoding=encoding):
        is_blank = token.kind == "text" and not bytes(token).strip(WHITE_SPACE)
        is_idle = token.kind == "end_tag" and token.name not in ("p", "br")
        if not (is_blank or is_idle or token.kind == "comment"):
            end = token.span[1]
    return end


def _fostered_before(table: Element) -> int:
    """Where the content that was moved out of a table ends in the source, or 0."""
    node: Node | None = table.previous
    return node.span[1] if node is not None and node.span[1] > table.span[0] else 0


def _edges(block: Element, end_of_content: int) -> Iterator[int]:
    if block.start_tag:
        yield block.start_tag.span[0]
    if block.end_tag:
        offset = block.end_tag.span[0]
        # These end tags can leave elements open, and then the text runs on.
        if block.tag in ("body", "html"):
            runs_on = offset < end_of_content
        else:
            runs_on = block.tag == "form" and any(c.span[1] > offset for c in block.children)
        if not runs_on:
            yield offset


class Stretches:
    """The union of some spans."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(spans):
            if self._ends and start < self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self._starts, self._ends, strict=True)

    def overlaps(self, start: int, end: int) -> bool:
        """Whether any of this span, which may be empty, is inside."""
        index = bisect.bisect_left(self._starts, end) - 1
        return index >= 0 and self._ends[index] > start

    def touches(self, start: int, end: int) -> bool:
        return self.overlaps(start - 1, end + 1)
