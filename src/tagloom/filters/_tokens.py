"""Running token filters over one parse, and fitting what they yield into the page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from tagloom._core.filters import EditableToken, Fitter, TokenReader
from tagloom._core.source import Token


class Tokens(Iterator[EditableToken]):
    """What a filter reads. `state` is a dict for this one page, with its "url" if that is known."""

    def __init__(self, tokens: Iterator[EditableToken], state: dict[str, Any]) -> None:
        self._tokens = tokens
        self.state = state

    def __iter__(self) -> Iterator[EditableToken]:
        return self._tokens

    def __next__(self) -> EditableToken:
        return next(self._tokens)


TokenFilter: TypeAlias = Callable[[Tokens], Iterable[Token | str]]


def filter_tokens(
    filters: Sequence[TokenFilter], reader: TokenReader, state: dict[str, Any]
) -> Iterator[Any]:
    """The filtered page in pieces. There is always a first one, though it may be empty."""
    try:
        yield reader.opening()
        tokens: Iterator[EditableToken] = reader
        for token_filter in filters:
            results = token_filter(Tokens(tokens, state))
            if not isinstance(results, Iterable) or isinstance(results, str):
                name = getattr(token_filter, "__name__", repr(token_filter))
                raise TypeError(f"the filter {name} must yield tokens, but returned {results!r}")
            tokens = Fitter(reader, results)
        yield from (tokens if isinstance(tokens, Fitter) else Fitter(reader, tokens)).pieces()
        if reader.failure is not None:
            # A filter has caught it, and must not pass off what it got so far as the whole page.
            raise reader.failure
    finally:
        reader.failure = None  # Its traceback leads back here, and would wait for the collector.
