"""Tokens pulled from a source, and events pushed to a handler."""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from tagloom._core.balancer import Balancer
from tagloom._core.dom import TreeBuilder
from tagloom._core.events import EventDriver, TokenIterator

if TYPE_CHECKING:
    from collections.abc import Iterator
    from os import PathLike

    from tagloom import Grammar, Limits, Token, TreeHandler
    from tagloom._sources import Chunk, Source

ContentModel: TypeAlias = Literal["data", "rcdata", "rawtext", "script", "plaintext", "cdata"]


def tokenize(
    source: Source,
    *,
    encoding: str | None = None,
    grammar: Grammar | str | PathLike[str] | None = None,
    scripting: bool = False,
    recover_quotes: bool = False,
    limits: Limits | None = None,
    strict: bool = False,
    content_model: ContentModel = "data",
    last_start_tag: str | None = None,
) -> Iterator[Token]:
    """The tokens of a full parse, read as they are asked for. Their raws, joined, are the input.

    The input starts in `content_model`, which the end tag of `last_start_tag` ends.
    """
    return TokenIterator(
        source,
        (encoding, grammar, scripting, recover_quotes, limits),
        strict,
        content_model,
        last_start_tag,
    )


class Parser:
    """A parser that is given its input piece by piece.

    It calls those methods that the `events` handler has: `doctype`, `start_tag`, `end_tag`,
    `text`, `comment`, `instruction` and `cruft` with a `Token`, `error` with a `ParseError`,
    `repair` with a `Repair`, and `end` with nothing. With `balanced=True`, every element gets one
    `start_tag` and one `end_tag`, properly nested, and `token.virtual` marks the supplied ones.

    A `tree` handler builds its own tree: see `TreeHandler`. With `context`, which is as for
    `parse_fragment`, the input is a fragment.

    Without a handler, `close` returns the `Document`.
    """

    def __init__(
        self,
        *,
        events: object = None,
        tree: TreeHandler[Any] | None = None,
        context: str | None = None,
        balanced: bool = False,
        encoding: str | None = None,
        grammar: Grammar | str | PathLike[str] | None = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
        strict: bool = False,
        content_model: ContentModel = "data",
        last_start_tag: str | None = None,
    ) -> None:
        options = (encoding, grammar, scripting, recover_quotes, limits)
        self._driver: EventDriver | TreeBuilder
        _check_events(events)
        if tree is not None:
            from tagloom._core.handler import TreeDriver
            from tagloom._tree_handler import check_handler

            if balanced:
                raise ValueError("balanced events and a tree handler cannot share a parser")
            check_handler(tree, has_grammar=grammar is not None)
            self._driver = TreeDriver(
                tree, context, events, options, strict, content_model, last_start_tag
            )
        elif context is not None:
            raise ValueError("context needs a tree handler; for a Document, use parse_fragment")
        elif events is not None:
            driver = Balancer if balanced else EventDriver
            self._driver = driver(events, options, strict, content_model, last_start_tag)
        elif balanced or content_model != "data" or last_start_tag is not None:
            raise ValueError("balanced, content_model and last_start_tag need an events handler")
        else:
            self._driver = TreeBuilder(options, strict)

    def feed(self, chunk: Chunk) -> None:
        """Adds a str or bytes to the input, and delivers the events that it completes."""
        self._driver.add(chunk)

    def close(self) -> Any:
        """Ends the input. Returns the tree, or what the events handler's `end` returns."""
        return self._driver.close()

    def parse(self, source: Source) -> Any:
        """Feeds a whole source and closes. After `stop`, the rest of it is left unread."""
        return self._driver.parse(source)

    def stop(self) -> None:
        """Delivers no more events, not even `end`. Further input is ignored."""
        self._live("stop").stop()

    def pause(self) -> None:
        """Delivers no more events until `resume`. Further input waits."""
        self._live("pause").pause()

    def resume(self) -> Any:
        """Goes on with what has waited. If that ends the parse, returns what `close` would."""
        return self._live("resume").resume()

    def insert(self, markup: str) -> None:
        """Puts markup straight after the current token, as `document.write` does."""
        self._live("insert").insert(markup)

    @property
    def stopped(self) -> bool:
        return isinstance(self._driver, EventDriver) and self._driver.is_stopped

    @property
    def paused(self) -> bool:
        return isinstance(self._driver, EventDriver) and self._driver.is_paused

    @property
    def encoding(self) -> str | None:
        """The input's encoding, or None while nothing has decided it."""
        return self._driver.encoding

    def _live(self, method: str) -> EventDriver:
        if not isinstance(self._driver, EventDriver):
            raise RuntimeError(f"{method}() needs a parser with a handler")
        return self._driver


def _check_events(events: object) -> None:
    """Any method may be missing, so these mistakes would otherwise give no events and no error."""
    if isinstance(events, type):
        raise TypeError(f"events must be a handler, not its class; try {events.__name__}()")
    if type(events) in (dict, BuiltinFunctionType, FunctionType, MethodType):
        raise TypeError(
            "events must be an object with methods such as start_tag and text, not a "
            f"{'dict' if type(events) is dict else 'function'}"
        )
