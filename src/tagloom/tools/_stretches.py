"""Parsing one stretch of a template, from the point that a rendering has come to.

That point is kept as markup: start tags for the open elements, and any unfinished token. The parser
reads those, then the stretch, so that it alone decides what each tag does.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import tagloom
from tagloom import Element, Node, ParseError
from tagloom.tools._browser import SKELETON

# It shows where the parser stands: as a comment of its own, or as the end of an unfinished token.
# Its quotes end any value, which would otherwise be taken to lack its end quote.
_PROBE = "<!--\" ' "
# The codes that are about an element, and not about the token at which they are found.
LEFT_OPEN = ("unclosed-element", "misnested-tag")


class Piece(NamedTuple):
    """Some markup, and where it stands in the template. A supplied tag stands nowhere."""

    markup: str
    offset: int | None


class Point(NamedTuple):
    tags: tuple[Piece, ...] = ()
    unfinished: tuple[Piece, ...] = ()

    @property
    def likeness(self) -> tuple[object, ...]:
        """Renderings that have this in common go on alike."""
        return *(tag.markup for tag in self.tags), self.unfinished


class Fault(NamedTuple):
    """A parse error, with the template's offsets of itself and of its element."""

    error: ParseError
    offset: int
    opened: int | None


class Stretch:
    def __init__(
        self, point: Point, pieces: Sequence[Piece], options: dict[str, Any], *, is_last: bool
    ) -> None:
        self._pieces = [*point.tags, *point.unfinished, *pieces]
        self._starts = [0, *accumulate(len(piece.markup) for piece in self._pieces)]
        self._first, self.size = self._starts[len(point.tags)], self._starts[-1]
        self.text = markup = "".join(piece.markup for piece in self._pieces)
        self.document = tagloom.parse(markup if is_last else markup + _PROBE, **options)
        # What starts here or later is left to the next stretch.
        self.limit = self.size + 1
        self.end = point if is_last else self._read_end(markup)

    def offset_of(self, index: int) -> int | None:
        """The template's offset for one of the document."""
        number = min(bisect(self._starts, index), len(self._pieces)) - 1
        offset = self._pieces[number].offset
        return None if offset is None else offset + index - self._starts[number]

    def is_new(self, index: int) -> bool:
        return self._first <= index < self.limit

    def faults(self) -> Iterator[Fault]:
        for error in self.document.errors:
            # An error at the end of a token lies past it.
            if self.is_new(error.span[0]) and self.is_new(error.offset):
                opened = error.opened and error.opened.offset
                offset = self.offset_of(error.offset) or 0
                yield Fault(error, offset, None if opened is None else self.offset_of(opened))

    def _read_end(self, markup: str) -> Point:
        self.limit = self.size
        tags: list[Piece] = []
        node: Node = self.document
        while node.kind in ("document", "element"):
            # Elements that the end of the input has made are empty, and come last.
            children = node.children
            while children[-1].span[0] > self.size:
                children.pop()
            *earlier, node = children
            if len(tags) < len(SKELETON):
                tags += _closed_skeleton(earlier)
            if isinstance(node, Element):
                offset = self.offset_of(node.span[0]) if node.start_tag else None
                tags.append(Piece(f"<{node.tag}>", offset))
        start = node.span[0]
        if start == self.size or node.kind == "text":
            return Point(tuple(tags))
        if markup.startswith("<!--", start):
            return Point(tuple(tags), (Piece("<!-- ", self.offset_of(start)),))
        self.limit = start
        return Point(tuple(tags), tuple(self._pieces_from(start)))

    def _pieces_from(self, index: int) -> Iterator[Piece]:
        number = bisect(self._starts, index) - 1
        yield Piece(
            self._pieces[number].markup[index - self._starts[number] :], self.offset_of(index)
        )
        yield from self._pieces[number + 1 :]


def _closed_skeleton(nodes: list[Node]) -> Iterator[Piece]:
    """What may come next depends on these, though they are no longer open."""
    for node in nodes:
        if isinstance(node, Element) and node.tag in SKELETON:
            yield Piece(f"<{node.tag}></{node.tag}>", None)
