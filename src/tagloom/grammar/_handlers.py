"""Marpa's way of working: handlers that turn a tree into a value, children first."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tagloom import Document, Element, Node, parse
from tagloom._encoding.charsets import charset_named

if TYPE_CHECKING:
    from tagloom._sources import Source

_KINDS = frozenset({":document", ":text", ":comment", ":cruft", ":doctype", ":instruction"})


class _Piece(NamedTuple):
    """A stretch of the source: a result that stands for a node, or else what the node says."""

    node: Node
    read: Callable[[Any], str]
    value: object = None

    def text(self) -> str:
        return self.read(self.node) if self.value is None else str(self.value)


class Component:
    """What a handler gets: a node, and the results of the handlers inside it."""

    def __init__(self, node: Node, pieces: list[_Piece]) -> None:
        self.node: Any = node
        self._pieces = pieces

    @cached_property
    def original(self) -> str:
        """The node's source."""
        return _whole(self.node)

    @cached_property
    def literal(self) -> str:
        """The node's source, with each visible result in place of its own node."""
        if not isinstance(self.node, Element):
            return self.contents
        return _start_tag(self.node) + self.contents + _end_tag(self.node)

    @cached_property
    def contents(self) -> str:
        """The literal, without an element's own tags."""
        return "".join(piece.text() for piece in self._pieces)

    @cached_property
    def values(self) -> list[Any]:
        """The visible results, in order."""
        return [piece.value for piece in self._pieces if piece.value is not None]

    def __repr__(self) -> str:
        return f"<Component {self.node!r}>"


Handler: TypeAlias = Callable[[Component], object]


def transform(source: "Source | Document", handlers: Mapping[str, Handler], **options: Any) -> Any:
    """Call a handler for each node that one matches, children first, and return the last result.

    A key is a CSS selector, or `:text`, `:comment`, `:cruft`, `:doctype`, `:instruction` or
    `:document`; the first that matches wins. A result stands for its node, and None for the node's
    source. `options` are those of `parse`, with the `html` grammar as the default.
    """
    for key, handler in handlers.items():
        if not callable(handler):
            raise TypeError(f"the handler for {key!r} is not a function: {handler!r}")
    if not isinstance(source, Document):
        options.setdefault("grammar", "html")
        document = parse(source, **options)
    elif options:
        raise TypeError(f"a Document is already parsed, so {next(iter(options))}= cannot apply")
    else:
        document = source
    by_kind = {key[1:]: handler for key, handler in handlers.items() if key in _KINDS}
    by_element = _match(document, handlers)

    # One list holds the pieces of all open elements, so that those without a handler copy nothing.
    pieces: list[_Piece] = []
    opened: list[tuple[Element, int]] = []
    unvisited = [iter(document.children)]
    while unvisited:
        node = next(unvisited[-1], None)
        if isinstance(node, Element):
            opened.append((node, len(pieces)))
            pieces.append(_Piece(node, _start_tag))
            unvisited.append(iter(node.children))
        elif node is not None:
            piece = _Piece(node, _whole)
            if node.kind in by_kind:
                piece = _Piece(node, _whole, by_kind[node.kind](Component(node, [piece])))
            pieces.append(piece)
        else:
            unvisited.pop()
            if opened:
                element, first = opened.pop()
                _close(element, by_element.get(element), pieces, first)

    top = Component(document, pieces)
    return by_kind["document"](top) if "document" in by_kind else top.literal


def _close(element: Element, handler: Handler | None, pieces: list[_Piece], first: int) -> None:
    if handler is None:
        pieces.append(_Piece(element, _end_tag))
    else:
        value = handler(Component(element, pieces[first + 1 :]))
        pieces[first:] = [_Piece(element, _whole, value)]


def _match(document: Document, handlers: Mapping[str, Handler]) -> dict[Element, Handler]:
    scopes = [*_scopes(document)]
    return {
        element: handlers[key]
        for key in reversed([*handlers])
        if key not in _KINDS
        for scope in scopes
        for element in scope.select(key)
    }


def _scopes(document: Document) -> Iterator[Document | Element]:
    """The document and every template, whose contents a selector does not enter from outside."""
    unsearched: list[Document | Element] = [document]
    while unsearched:
        scope = unsearched.pop()
        yield scope
        unsearched += (found for found in scope.select("template") if found.namespace == "html")


def _whole(node: Node) -> str:
    source = node.source  # None if an edit created the node
    return node.html if source is None else _as_text(node, source)


def _start_tag(element: Element) -> str:
    return _as_text(element, tag.raw) if (tag := element.start_tag) else ""


def _end_tag(element: Element) -> str:
    return _as_text(element, tag.raw) if (tag := element.end_tag) else ""


def _as_text(node: Node, source: str | bytes) -> str:
    if isinstance(source, str):
        return source
    return charset_named(node.document.encoding).decode(source)
