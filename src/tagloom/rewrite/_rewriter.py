"""Registering handlers, and running documents through them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, overload

from tagloom._core.rewrite import (
    Comment,
    DocumentEnd,
    Element,
    Plan,
    Rule,
    Session,
    Target,
    Text,
    output_of,
)
from tagloom.select import compile_streaming

if TYPE_CHECKING:
    from tagloom._limits import Limits
    from tagloom._sources import BinaryFile, Source
    from tagloom.grammar import Grammar

    _AnyGrammar = Grammar | str | PathLike[str] | None
    _Bytes = bytes | bytearray | memoryview
    _BinarySource = _Bytes | PathLike[str] | PathLike[bytes] | BinaryFile | Iterable[_Bytes]

_OnElement = TypeVar("_OnElement", bound=Callable[[Element], object])
_OnText = TypeVar("_OnText", bound=Callable[[Text], object])
_OnComment = TypeVar("_OnComment", bound=Callable[[Comment], object])
_OnEnd = TypeVar("_OnEnd", bound=Callable[[DocumentEnd], object])


class ParsingOptions(TypedDict, total=False):
    encoding: str | None
    grammar: _AnyGrammar
    scripting: bool
    recover_quotes: bool
    limits: Limits | None


class Options(ParsingOptions, total=False):
    """What a call may set for its one document."""

    state: object


class Rewriter:
    """Runs handlers on a document as it streams by, and copies all that they leave alone.

    One Rewriter serves any number of documents and threads. The keywords are defaults, which
    each call may override.
    """

    def __init__(
        self,
        *,
        encoding: str | None = None,
        grammar: _AnyGrammar = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
    ) -> None:
        self._defaults = Options(
            encoding=encoding,
            grammar=grammar,
            scripting=scripting,
            recover_quotes=recover_quotes,
            limits=limits,
            state=None,
        )
        self._rules: list[Rule] = []
        self._at_end: list[Callable[[DocumentEnd], object]] = []
        self._planned = (0, Plan((), ()))
        self.open()  # A wrong keyword is refused here, not at the first document.

    @overload
    def on(
        self, selector: str, *, whole: bool = ..., templates: bool = ...
    ) -> Callable[[_OnElement], _OnElement]: ...
    @overload
    def on(
        self, selector: str, handler: _OnElement, *, whole: bool = ..., templates: bool = ...
    ) -> _OnElement: ...
    def on(
        self, selector: str, handler: Any = None, *, whole: bool = False, templates: bool = False
    ) -> Any:
        """Call a handler for each element that matches. Without one, return a decorator.

        With `whole`, the element is held back until it ends, so that the handler can read its
        `text` and `inner_html`. With `templates`, the contents of templates are searched too.
        """
        compile_streaming([selector])
        return self._register(Target.ELEMENTS, selector, handler, whole, templates)

    def remove(self, selector: str, *, templates: bool = False) -> None:
        """Remove each element that matches, with all that it contains."""
        self.on(selector, Element.remove, templates=templates)

    @overload
    def on_text(
        self, selector: str | None = ..., *, outside: str | None = ..., templates: bool = ...
    ) -> Callable[[_OnText], _OnText]: ...
    @overload
    def on_text(self, selector: _OnText, *, outside: str | None = ...) -> _OnText: ...
    @overload
    def on_text(
        self,
        selector: str | None,
        handler: _OnText,
        *,
        outside: str | None = ...,
        templates: bool = ...,
    ) -> _OnText: ...
    def on_text(
        self,
        selector: Any = None,
        handler: Any = None,
        *,
        outside: str | None = None,
        templates: bool = False,
    ) -> Any:
        """Call a handler for each run of text. Without one, return a decorator.

        The text must lie within an element that matches `selector`, and within none that matches
        `outside`, where these are given.
        """
        return self._on_leaves(Target.TEXTS, selector, handler, outside, templates)

    @overload
    def on_comment(
        self, selector: str | None = ..., *, templates: bool = ...
    ) -> Callable[[_OnComment], _OnComment]: ...
    @overload
    def on_comment(self, selector: _OnComment) -> _OnComment: ...
    @overload
    def on_comment(
        self, selector: str | None, handler: _OnComment, *, templates: bool = ...
    ) -> _OnComment: ...
    def on_comment(
        self, selector: Any = None, handler: Any = None, *, templates: bool = False
    ) -> Any:
        """Call a handler for each comment, or each one within an element that matches."""
        return self._on_leaves(Target.COMMENTS, selector, handler, None, templates)

    def on_late_tag(self, handler: _OnElement) -> _OnElement:
        """Call a handler for each `<html>` or `<body>` tag that comes after its element has been
        handled. A browser adds its attributes to that element; they are all that can be edited."""
        self._register(Target.LATE_TAGS, None, handler, False, True)
        return handler

    def on_end(self, handler: _OnEnd) -> _OnEnd:
        """Call a handler at the end of each document."""
        _check_handler(handler)
        self._at_end.append(handler)
        return handler

    @overload
    def rewrite(self, source: str | Iterable[str], **options: Unpack[Options]) -> str: ...
    @overload
    def rewrite(self, source: _BinarySource, **options: Unpack[Options]) -> bytes: ...
    def rewrite(self, source: Source, **options: Unpack[Options]) -> str | bytes:
        """Return the edited document: a str for a str, otherwise bytes in its own encoding."""
        pieces = list(output_of(self.open(**options), source, False))
        return pieces[0][:0].join(pieces)  # type: ignore[no-any-return]

    @overload
    def stream(self, source: str | Iterable[str], **options: Unpack[Options]) -> Iterator[str]: ...
    @overload
    def stream(self, source: _BinarySource, **options: Unpack[Options]) -> Iterator[bytes]: ...
    def stream(self, source: Source, **options: Unpack[Options]) -> Iterator[str | bytes]:
        """Return an iterator of the edited document's pieces, which reads only as it needs to."""
        return (piece for piece in output_of(self.open(**options), source, True) if piece)

    def open(self, **options: Unpack[Options]) -> Session:
        """Start a document whose chunks you push: `feed(chunk)` and `close()` return output."""
        # Handlers are only ever added, so their number says whether the plan is current.
        count, plan = self._planned
        if count != len(self._rules) + len(self._at_end):
            rules, at_end = tuple(self._rules), tuple(self._at_end)
            plan = Plan(rules, at_end)
            self._planned = (len(rules) + len(at_end), plan)
        chosen: dict[str, Any] = {**self._defaults, **options}
        chosen["grammar"] = _loaded(chosen["grammar"])
        return Session(plan, **chosen)

    def _on_leaves(
        self, target: Target, selector: Any, handler: Any, outside: str | None, templates: bool
    ) -> Any:
        if callable(selector) and handler is None:
            selector, handler = None, selector
        parent = ""
        for pseudo_class, scope in (("is", selector), ("not", outside)):
            if scope is not None:
                compile_streaming([scope])
                parent += f":{pseudo_class}({scope}, :is({scope}) *)"
        return self._register(target, parent or None, handler, False, templates)

    def _register(
        self, target: Target, selector: str | None, handler: Any, whole: bool, templates: bool
    ) -> Any:
        def register(handler: Any) -> Any:
            _check_handler(handler)
            self._rules.append(Rule(target, handler, selector, whole, templates))
            return handler

        return register if handler is None else register(handler)


def _loaded(grammar: _AnyGrammar) -> Grammar | None:
    if not isinstance(grammar, str | PathLike):
        return grammar
    from tagloom.grammar import Grammar

    return Grammar.load(grammar)


def _check_handler(handler: object) -> None:
    if not callable(handler):
        raise TypeError(f"a handler must be callable, not {type(handler).__name__}")
    if inspect.iscoroutinefunction(handler) or inspect.isgeneratorfunction(handler):
        raise TypeError("a handler must be a plain function: an async or generator one never runs")
