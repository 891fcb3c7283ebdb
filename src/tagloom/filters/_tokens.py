"""Running token filters over one parse, and fitting what they yield into the page."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from tagloom._core.filters import EditableToken, TokenReader
from tagloom._core.source import Token
from tagloom._encoding.transcoders import Joiner
from tagloom._vocabulary import RAW_TEXT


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

# Text with such an end, and text with such a start, would together make a tag or a reference.
_OPEN_END = re.compile(rb"(?:<|&[#\w]*)\Z")
_COMPLETION = re.compile(rb"[\w/!?#;]")
_LONGEST_JOINT = 40  # no reference and no raw-text element's end tag is longer


def filter_tokens(
    filters: Sequence[TokenFilter], reader: TokenReader, state: dict[str, Any]
) -> Iterator[Any]:
    """The filtered page in pieces. There is always a first one, though it may be empty."""
    failures: list[Exception] = []
    try:
        yield from _filtered(filters, reader, state, failures)
    finally:
        failures.clear()  # Their tracebacks lead back here, and would wait for the collector.


def _filtered(
    filters: Sequence[TokenFilter],
    reader: TokenReader,
    state: dict[str, Any],
    failures: list[Exception],
) -> Iterator[Any]:
    # The first token settles whether the page is str or bytes. Nothing may precede a BOM.
    first = list(itertools.islice(reader, 1))
    yield first.pop().raw if first and first[0].kind == "bom" else reader.codec.from_core(b"")

    tokens = _watched(itertools.chain(first, reader), failures)
    for token_filter in filters:
        results = token_filter(Tokens(tokens, state))
        if not isinstance(results, Iterable) or isinstance(results, str):
            name = getattr(token_filter, "__name__", repr(token_filter))
            raise TypeError(f"the filter {name} must yield tokens, but returned {results!r}")
        tokens = _watched(map(_Fitter(reader).fit, results), failures)

    joiner = None
    for token in tokens:
        piece = token.raw
        if isinstance(piece, bytes) and reader.codec.is_transcoded:
            joiner = joiner or Joiner(reader.codec.name)
            piece = joiner.add(piece)
        yield piece
    if failures:
        # A filter has caught it, and must not pass off what it got so far as the whole page.
        raise failures[0]
    if joiner:
        yield joiner.rest


def _watched(tokens: Iterable[EditableToken], failures: list[Exception]) -> Iterator[EditableToken]:
    try:
        yield from tokens
    except Exception as error:
        failures.append(error)
        raise


class _Fitter:
    """Turns all that one filter yields into tokens of the page, so that text stays text."""

    def __init__(self, reader: TokenReader) -> None:
        self._reader = reader
        self._page = reader.page
        self._raw_element: str | None = None  # the script, style or the like that is open
        self._foreign_depth = 0
        self._previous_text: EditableToken | None = None
        self._recent = b""  # the end of the text so far, and whatever else bears on what follows

    def fit(self, item: object) -> EditableToken:
        if isinstance(item, EditableToken) and item._page is self._page:
            token = item
        elif isinstance(item, str):
            token = self._reader.text_token(str.__str__(item), self._raw_element)
        elif isinstance(item, Token):
            token = self._adopt(item)
        else:
            raise TypeError(
                f"a filter may yield tokens, and strings as text, but not {type(item).__name__}; "
                "for markup, yield from tagloom.tokenize(markup)"
            )
        kind = token.kind
        if kind == "text":
            self._follow_text(token)
        else:
            self._previous_text, self._recent = None, b""
            if kind == "start_tag" or kind == "end_tag":
                self._follow_tag(token, kind == "start_tag")
        return token

    def _adopt(self, token: Token) -> EditableToken:
        if token.kind == "bom":
            return self._reader.text_token("", None)
        takes_references = token.kind == "start_tag" or (
            token.kind == "text" and self._raw_element is None
        )
        # Where in doubt, text is escaped: that can garble it, but never makes it markup.
        opens_raw_text = token.name in RAW_TEXT and not self._foreign_depth
        return self._reader.adopt(token, takes_references, opens_raw_text)

    def _follow_tag(self, token: EditableToken, is_start: bool) -> None:
        name = token.name
        if self._raw_element is not None:
            if not is_start and name == self._raw_element:
                self._raw_element = None
        elif is_start and token._opens_raw_text:
            self._raw_element = name
        elif (name == "svg" or name == "math") and not token.self_closing:
            self._foreign_depth = max(self._foreign_depth + (1 if is_start else -1), 0)

    def _follow_text(self, token: EditableToken) -> None:
        data, previous = token._data, self._previous_text
        if not data:
            return
        start, end = token.span
        is_inserted = start == end
        is_new_neighbour = previous is not None and (
            is_inserted or previous.span[1] != start or previous.span[0] == start
        )
        if self._raw_element is not None:
            self._follow_raw_text(self._raw_element, data, is_inserted or is_new_neighbour)
        else:
            if is_new_neighbour and _OPEN_END.search(self._recent) and _COMPLETION.match(data):
                token._escape_first_character()
            self._recent = token._data[-_LONGEST_JOINT:]
        self._previous_text = token

    def _follow_raw_text(self, element: str, data: bytes, needs_check: bool) -> None:
        text = self._recent + data
        if needs_check:
            self._reader.check_raw_text(element, text.decode("latin-1"))
        # In a script, "<!--" changes what "<script" means, until "-->".
        opening = text.rfind(b"<!--", 0, -_LONGEST_JOINT + 3)
        is_escaped = opening >= 0 and opening > text.rfind(b"-->")
        self._recent = b"<!--" * is_escaped + text[-_LONGEST_JOINT:]
