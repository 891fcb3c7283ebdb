"""Token filters and Rewriters, one after another."""

from __future__ import annotations

import inspect
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, Union, Unpack, overload

from tagloom._awaiting import is_async
from tagloom._core.filters import TokenReader
from tagloom._pipe import Pipe
from tagloom.filters._pushing import PushedStream
from tagloom.filters._tokens import TokenFilter, filter_tokens
from tagloom.rewrite import Rewriter

if TYPE_CHECKING:
    from tagloom._sources import Source
    from tagloom.rewrite._rewriter import ParsingOptions, _BinarySource

Filter: TypeAlias = Union[TokenFilter, Rewriter, "Chain"]
Patterns: TypeAlias = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
_State: TypeAlias = dict[str, Any] | None


class _TokenStage:
    """Token filters that share a parse, with a Rewriter's three methods."""

    def __init__(self, filters: Iterable[TokenFilter]) -> None:
        self.filters = tuple(filters)

    def rewrite(self, source: Source, **options: Any) -> Any:
        pieces = self.stream(source, **options)
        first = next(pieces)
        return first[:0].join(itertools.chain([first], pieces))

    def stream(self, source: Source, *, state: dict[str, Any], **options: Any) -> Iterator[Any]:
        return filter_tokens(self.filters, TokenReader(source, **options), state)

    def open(self, **options: Any) -> PushedStream:
        return PushedStream(lambda chunks: self.stream(chunks, **options))


class Chain:
    """Filters, each of which works on the output of the one before.

    A filter is a function from tokens to tokens, a `Rewriter` or another chain. Functions that
    follow one another share one parse. One chain serves any number of pages and threads.

    A page whose URL is known is left alone unless the URL fits one of `urls`, if there are any,
    and none of `skip_urls`: these are regular expressions, and are searched. The other keywords
    are defaults, which each call may override. A call's `state` is a dict that all filters share.
    """

    def __init__(
        self,
        *filters: Filter,
        urls: Patterns = (),
        skip_urls: Patterns = (),
        **options: Unpack[ParsingOptions],
    ) -> None:
        TokenReader(b"", **options)  # A wrong keyword is refused here, not at the first page.
        self._options = options
        self._digests: list[str] = []  # of the files from which it was loaded
        self._urls, self._skip_urls = _regexes("urls", urls), _regexes("skip_urls", skip_urls)
        self._parts: list[Rewriter | Chain | _TokenStage] = []
        for part in filters:
            if isinstance(part, Rewriter | Chain):
                self._parts.append(part)
            elif not callable(part) or _is_async(part):
                raise TypeError(
                    "a filter must be a plain function of tokens, a Rewriter or a Chain, "
                    f"not {part!r}"
                )
            elif _adds_handlers(part):
                raise TypeError(
                    f"{getattr(part, '__name__', part)} adds handlers to a Rewriter: call it with "
                    "one, and give that Rewriter as the filter"
                )
            elif self._parts and isinstance(self._parts[-1], _TokenStage):
                self._parts[-1].filters += (part,)
            else:
                self._parts.append(_TokenStage([part]))

    def applies_to(self, url: str) -> bool:
        """Whether any filter would run on the page at this URL."""
        return bool(self._stages(url, {}))

    @overload
    def rewrite(
        self,
        source: str | Iterable[str],
        *,
        url: str | None = ...,
        state: _State = ...,
        **options: Unpack[ParsingOptions],
    ) -> str: ...
    @overload
    def rewrite(
        self,
        source: _BinarySource,
        *,
        url: str | None = ...,
        state: _State = ...,
        **options: Unpack[ParsingOptions],
    ) -> bytes: ...
    def rewrite(
        self,
        source: Any,
        *,
        url: str | None = None,
        state: _State = None,
        **options: Unpack[ParsingOptions],
    ) -> Any:
        """Returns the filtered page: a str for a str, otherwise bytes in its own encoding."""
        for stage, keywords in self._plan(url, state, options):
            source = stage.rewrite(source, **keywords)
        return source

    @overload
    def stream(
        self,
        source: str | Iterable[str],
        *,
        url: str | None = ...,
        state: _State = ...,
        **options: Unpack[ParsingOptions],
    ) -> Iterator[str]: ...
    @overload
    def stream(
        self,
        source: _BinarySource,
        *,
        url: str | None = ...,
        state: _State = ...,
        **options: Unpack[ParsingOptions],
    ) -> Iterator[bytes]: ...
    def stream(
        self,
        source: Any,
        *,
        url: str | None = None,
        state: _State = None,
        **options: Unpack[ParsingOptions],
    ) -> Iterator[Any]:
        """Returns an iterator of the filtered page's pieces, which reads only as it needs to."""
        # Even if a stage leaves nothing of a str, the next one must know that it was one.
        start = [""] if isinstance(source, str) else []
        for stage, keywords in self._plan(url, state, options):
            source = itertools.chain(start, stage.stream(source, **keywords))
        return (piece for piece in source if piece)

    def open(
        self, *, url: str | None = None, state: _State = None, **options: Unpack[ParsingOptions]
    ) -> ChainSession:
        """Starts a page whose chunks you push: `feed(chunk)` and `close()` return output."""
        return ChainSession(
            [stage.open(**keywords) for stage, keywords in self._plan(url, state, options)]
        )

    def _plan(
        self, url: str | None, state: _State, options: ParsingOptions
    ) -> list[tuple[Any, dict[str, Any]]]:
        stages = self._stages(url, options) or [(Rewriter(), self._options | options)]
        known = {} if url is None else {"url": url}
        if state is not None:
            state.update(known)
        return [
            (stage, {**keywords, "state": known.copy() if state is None else state})
            for stage, keywords in stages
        ]

    def _stages(self, url: str | None, options: ParsingOptions) -> list[tuple[Any, ParsingOptions]]:
        if url is not None and (
            (self._urls and not any(pattern.search(url) for pattern in self._urls))
            or any(pattern.search(url) for pattern in self._skip_urls)
        ):
            return []
        options = self._options | options
        return [
            stage
            for part in self._parts
            for stage in (
                part._stages(url, options) if isinstance(part, Chain) else [(part, options)]
            )
        ]


class ChainSession(Pipe):
    """One page on its way through a chain. To give up on it, drop it."""


def regex_for(keyword: str, pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    """The compiled pattern, or a ValueError that names the keyword that it was given for."""
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{keyword}: {pattern!r} is not a regular expression: {error}") from None


def _regexes(keyword: str, patterns: Patterns) -> list[re.Pattern[str]]:
    if isinstance(patterns, str | re.Pattern):
        patterns = [patterns]
    return [regex_for(keyword, pattern) for pattern in patterns]


def _adds_handlers(function: object) -> bool:
    """Whether it has the shape of a stock filter, which is easily taken for a token filter."""
    return getattr(function, "__annotations__", {}).get("rewriter") in (Rewriter, "Rewriter")


def _is_async(function: object) -> bool:
    return is_async(function) or inspect.isasyncgenfunction(function)
