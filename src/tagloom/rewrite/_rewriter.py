"""Registering handlers, and running documents through them."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, cast, overload

from tagloom._awaiting import is_async, waiting_for, waiting_task
from tagloom._core.rewrite import Comment, DocumentEnd, Element, Session, Text, output_of
from tagloom._pipe import Pipe
from tagloom.rewrite._plan import Plan, Rule, Target
from tagloom.select import check_streaming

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
    context: str | None


class Options(ParsingOptions, total=False):
    """What a call may set for its one document."""

    state: object
    url: str | None


class Rewriter:
    """Runs handlers on a document as it streams by, and copies all that they leave alone.

    One Rewriter serves any number of documents and threads. The keywords are defaults, which
    each call may override. With `context`, an element's name as for `parse_fragment`, the input is
    a fragment.
    """

    def __init__(
        self,
        *,
        encoding: str | None = None,
        grammar: _AnyGrammar = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
        context: str | None = None,
    ) -> None:
        self._defaults = Options(
            encoding=encoding,
            grammar=grammar,
            scripting=scripting,
            recover_quotes=recover_quotes,
            limits=limits,
            context=context,
            state=None,
        )
        self._registered: list[Rule] = []
        # What a trace calls the handlers that are registered from now on.
        self._label: str | None = None
        self._awaits = False
        # What stock filters have to tell the middleware.
        self._notes: dict[str, Any] = {}
        # Each takes a page's URL, and may give a Rewriter that has that page first.
        self._preludes: list[Callable[[str | None], Rewriter | None]] = []
        self._planned = (0, Plan(()))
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
        check_streaming(selector)
        return self._register(
            Target.ELEMENTS, handler, selector=selector, whole=whole, templates=templates
        )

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
        self._register(Target.LATE_TAGS, None)(handler)
        return handler

    def on_end(self, handler: _OnEnd) -> _OnEnd:
        """Call a handler at the end of each document."""
        self._register(Target.END, None)(handler)
        return handler

    @overload
    def rewrite(self, source: str | Iterable[str], **options: Unpack[Options]) -> str: ...
    @overload
    def rewrite(self, source: _BinarySource, **options: Unpack[Options]) -> bytes: ...
    def rewrite(self, source: Source, **options: Unpack[Options]) -> str | bytes:
        """Return the edited document: a str for a str, otherwise bytes in its own encoding."""
        output: Any = source
        for session in self._sessions(options):
            pieces = list(output_of(session, output, False))
            output = pieces[0][:0].join(pieces)
        return output  # type: ignore[no-any-return]

    @overload
    def stream(self, source: str | Iterable[str], **options: Unpack[Options]) -> Iterator[str]: ...
    @overload
    def stream(self, source: _BinarySource, **options: Unpack[Options]) -> Iterator[bytes]: ...
    def stream(self, source: Source, **options: Unpack[Options]) -> Iterator[str | bytes]:
        """Return an iterator of the edited document's pieces, which reads only as it needs to."""
        pieces: Any = source
        for session in self._sessions(options):
            pieces = output_of(session, pieces, True)
        return (piece for piece in pieces if piece)

    def open(self, **options: Unpack[Options]) -> Session:
        """Start a document whose chunks you push: `feed(chunk)` and `close()` return output."""
        sessions = self._sessions(options)
        return sessions[0] if len(sessions) == 1 else cast(Session, Pipe(sessions))

    def _sessions(self, options: Options) -> list[Session]:
        if self._awaits:
            waiting_task()  # Refused now, not at the first match.
        chosen: dict[str, Any] = {**self._defaults, **options}
        chosen["grammar"] = _loaded(chosen["grammar"])
        if chosen["state"] is None:
            chosen["state"] = {}
        url = chosen.pop("url", None)
        if isinstance(state := chosen["state"], dict):
            if url is not None:
                state["url"] = url
            url = state.get("url")
        preludes = filter(None, (choose(url) for choose in self._preludes))
        return [Session(rewriter._plan(), **chosen) for rewriter in (*preludes, self)]

    def _plan(self) -> Plan:
        # Handlers are only ever added, so their number says whether the plan is current.
        count, plan = self._planned
        if count != len(self._registered):
            registered = tuple(self._registered)
            plan = Plan(registered)
            self._planned = (len(registered), plan)
        return plan

    def _with_handlers(self, wrap: Callable[[Any, str | None, str | None], Any]) -> Rewriter:
        """A copy in which each handler is `wrap(handler, selector, label)`."""
        twin = copy.copy(self)
        twin._registered = [
            each._replace(handler=wrap(each.handler, each.selector, each.label))
            for each in self._registered
        ]
        twin._planned = (0, Plan(()))
        return twin

    def _on_lines(
        self,
        selector: str | None,
        handler: _OnText,
        *,
        outside: str | None = None,
        templates: bool = False,
    ) -> None:
        """As on_text, but when the input runs dry in a text, its whole lines are handed over."""
        self._on_leaves(Target.LINES, selector, handler, outside, templates)

    def _on_leaves(
        self, target: Target, selector: Any, handler: Any, outside: str | None, templates: bool
    ) -> Any:
        if callable(selector) and handler is None:
            selector, handler = None, selector
        for scope in (selector, outside):
            if scope is not None:
                check_streaming(scope)
        return self._register(
            target, handler, selector=selector, outside=outside, templates=templates
        )

    def _register(self, target: Target, handler: Any, **where: Any) -> Any:
        def register(handler: Any) -> Any:
            _check_handler(handler)
            plain = waiting_for(handler) if is_async(handler) else handler
            self._awaits |= plain is not handler
            self._registered.append(Rule(target, plain, self._label, **where))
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
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise TypeError("a handler must be a plain function: a generator never runs")
