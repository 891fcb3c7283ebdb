"""One response's body on its way through the filters."""

import logging
import re
import sys
import time
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass

from tagloom._awaiting import run_handlers
from tagloom._io.codings import PIECE, Decoder, Encoder, decoder_for
from tagloom._limits import LimitError
from tagloom.adapters._http.fragments import LONGEST_PROLOGUE, Start, start_of
from tagloom.adapters._http.headers import Fields, Headers, without, words_of
from tagloom.adapters._http.policy import Policy
from tagloom.filters import ChainSession

logger = logging.getLogger("tagloom.filters")

LONGEST_HELD_BODY = 64 << 20
DIGESTS = ("content-digest", "content-md5", "digest", "repr-digest")

# A body that is declared to be this short is sent whole, with its length, or not at all.
_SHORT_BODY = 1 << 18
_REDIRECTS = (301, 302, 303, 307, 308)
_ERROR_PAGE = b"This page could not be filtered. The log has the cause.\n"
_ERROR_HEADERS = (
    ("Content-Type", "text/plain; charset=utf-8"),
    ("Content-Length", str(len(_ERROR_PAGE))),
    ("Cache-Control", "no-store"),
)
# Slices are cut to take about this many seconds, after which other requests get a turn.
_TURN = 0.002
_SMALLEST_SLICE, _FIRST_SLICE, _LARGEST_SLICE = 1 << 6, 1 << 10, 1 << 14
# While this many encoders are at work, further responses get lean ones.
_MOST_ROOMY_ENCODERS = 4
_roomy_encoders: weakref.WeakSet[Encoder] = weakref.WeakSet()


@dataclass(frozen=True)
class Reply:
    """A response that no filter sees. Without a `body`, it has the origin's."""

    status: int
    headers: Fields
    body: bytes | None = None

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS and "location" in Headers(self.headers)

    def without_body(self) -> "Reply":
        of_body = ("content-encoding", "content-length", "etag", "trailer", "transfer-encoding")
        headers = without(self.headers, (*DIGESTS, *of_body))
        return Reply(self.status, [*headers, ("Content-Length", "0")], b"")


class BodyError(Exception):
    """A body is damaged, cut off or too long."""


class FilteringError(Exception):
    """The response cannot be completed, and the cause has been logged. Send the reply `instead`,
    or if there is none, since a part has gone out, break the connection."""

    def __init__(self, message: str, instead: Reply | None = None) -> None:
        super().__init__(message)
        self.instead = instead


class FilteredResponse:
    """Takes a body as the origin coded it, and gives it filtered and coded in the same way.

    Send `headers` only with the first piece that is not empty, or after the last. An empty piece
    marks a place to let others run. A response that `is_held` gives nothing before `close`.
    """

    def __init__(
        self,
        policy: Policy,
        url: str,
        original: Reply,
        *,
        begin: Callable[[Start], tuple[Fields, ChainSession]],
        coding: str,
        encoding: str | None,
        shows_cut: bool,
        awaits: bool,
    ) -> None:
        self.original = original
        self.headers = original.headers
        self._length = declared_length(Headers(original.headers))
        is_short = self._length is not None and self._length <= _SHORT_BODY
        self.is_held = is_short or not shows_cut or original.is_redirect
        self._policy = policy
        self._url = url
        self._begin = begin
        self._encoding = encoding
        self._awaits = awaits
        self._decoder = decoder_for(coding)
        self._encoder = _encoder_like(self._decoder)
        self._session: ChainSession | None = None
        self._prologue = b""  # until it shows whether this is a page
        self._uncoded, self._output = bytearray(), bytearray()
        # The origin's bytes, for as long as they could be sent in place of the output.
        self._spare = bytearray() if policy.passes_on_error else None
        self._received = 0
        self._slice, self._busy = _FIRST_SLICE, 0.0
        self._needs_flush = self._has_sent = self._is_passed = self._has_ended = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The output that a further part of the body makes ready."""
        return self._guarded(data, self._filter(data))

    def close(self) -> Iterator[bytes]:
        """The rest of the output."""
        return self._guarded(b"", self._finish())

    async def in_turns(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        """What `feed` or `close` gives, on an event loop. No piece is empty."""
        while True:
            piece = await run_handlers(next, pieces, None) if self._awaits else next(pieces, None)
            if piece is None:
                return
            if piece:
                yield piece
            else:
                await _let_others_run()

    def trailers(self, fields: Fields) -> Fields:
        """Those of the origin's that are still true."""
        return fields if self._is_passed else without(fields, (*DIGESTS, "etag"))

    def _guarded(self, data: bytes, pieces: Iterator[bytes]) -> Iterator[bytes]:
        if self._is_passed:
            yield data
            return
        if self._has_ended:
            raise FilteringError(f"the response for {self._url} has ended")
        try:
            yield from pieces
        except Exception as error:
            self._end()
            log_failure(self._policy, self._url, error, passes=self._spare is not None)
            if self._spare is None:
                instead = (
                    None if self._has_sent else reply_after_failure(self._policy, self.original)
                )
                raise FilteringError(f"cannot filter {self._url}", instead) from None
        else:
            return
        self.headers, self._is_passed = self.original.headers, True
        spare, self._spare, self._output = bytes(self._spare), None, bytearray()
        yield spare

    def _filter(self, data: bytes) -> Iterator[bytes]:
        self._received += len(data)
        if self._spare is not None:
            self._spare += data
            if len(self._spare) - len(data) > LONGEST_HELD_BODY:
                self._spare = None
        for content in _as_body_errors(self._decoder.feed(data)):
            if self._session is None:
                content = self._read_prologue(content, is_last=False)
            yield from self._filter_content(content)
        if not self.is_held and self._needs_flush:
            self._needs_flush = False
            self._encode()
            self._output += self._encoder.flush()
            yield self._take_output()

    def _finish(self) -> Iterator[bytes]:
        # The client no longer has the origin's length, so it is checked here.
        if self._length not in (None, self._received):
            self._spare = None
            raise BodyError(f"the body has {self._received} bytes, but declares {self._length}")
        if self._received:
            try:
                self._decoder.check_complete()
            except EOFError as error:
                raise BodyError(error) from None
        if self._session is None:
            yield from self._filter_content(self._read_prologue(b"", is_last=True))
        assert self._session is not None
        if self._received:
            self._uncoded += self._session.close()
            self._encode()
            self._output += self._encoder.finish()
        self._end()
        if self.is_held:
            self.headers = [*self.headers, ("Content-Length", str(len(self._output)))]
        yield self._take_output()

    def _read_prologue(self, content: bytes, *, is_last: bool) -> bytes:
        """Opens the session once it can, and then gives the content so far."""
        self._prologue += content
        start = start_of(self._prologue[:LONGEST_PROLOGUE], self._encoding)
        # A live log may never have a tag, so its text does not wait for one.
        may_wait = start is Start.NOTHING or (start is Start.TEXT and self.is_held)
        if may_wait and not is_last and len(self._prologue) < LONGEST_PROLOGUE:
            return b""
        self.headers, self._session = self._begin(start)
        content, self._prologue = self._prologue, b""
        return content

    def _filter_content(self, content: bytes) -> Iterator[bytes]:
        done = 0
        while done < len(content):
            assert self._session is not None
            began, part = time.perf_counter(), content[done : done + self._slice]
            done += len(part)
            if output := self._session.feed(part):
                self._uncoded += output
                self._needs_flush = True
            if len(self._uncoded) >= PIECE:  # Smaller pieces would compress badly.
                self._encode()
            is_turn_over = self._account_for(len(part), time.perf_counter() - began)
            if not self.is_held and len(self._output) >= PIECE:
                yield self._take_output()
            elif len(self._output) > LONGEST_HELD_BODY:
                raise BodyError(f"it must be sent whole, but has over {LONGEST_HELD_BODY:,} bytes")
            if is_turn_over:
                yield b""

    def _account_for(self, size: int, seconds: float) -> bool:
        """Sizes the next slice by the last, and says whether others are due a turn."""
        if size == self._slice or seconds > _TURN:
            fitting = int(size * min(4, _TURN / (seconds or _TURN)))
            self._slice = max(_SMALLEST_SLICE, min(fitting, _LARGEST_SLICE))
        self._busy += seconds
        if is_due := self._busy >= _TURN:
            self._busy = 0.0
        return is_due

    def _end(self) -> None:
        self._session, self._encoder, self._has_ended = None, Encoder(), True

    def _encode(self) -> None:
        self._output += self._encoder.encode(bytes(self._uncoded))
        self._uncoded.clear()

    def _take_output(self) -> bytes:
        output, self._output = bytes(self._output), bytearray()
        if output:
            self._has_sent, self._spare = True, None
        return output


def declared_length(headers: Headers) -> int | None:
    words = words_of(headers, "content-length")
    return next((int(word) for word in words if re.fullmatch("[0-9]{1,20}", word)), None)


def log_failure(policy: Policy, url: str, error: Exception, *, passes: bool) -> None:
    is_filters_fault = not isinstance(error, BodyError | LimitError)
    outcome = "; it is sent as it came" if passes else ""
    logger.error("cannot filter %s: %s%s", url, error, outcome, exc_info=is_filters_fault)
    policy.note(url, f"{'passed over' if passes else 'failed'}: {type(error).__name__}: {error}")


def reply_after_failure(policy: Policy, original: Reply) -> Reply:
    if original.is_redirect:  # Nobody reads its body.
        return original.without_body()
    return Reply(policy.failure_status, list(_ERROR_HEADERS), _ERROR_PAGE)


def _encoder_like(decoder: Decoder) -> Encoder:
    if len(_roomy_encoders) >= _MOST_ROOMY_ENCODERS:
        return decoder.encoder(is_lean=True)
    encoder = decoder.encoder()
    if type(encoder) is not Encoder:
        _roomy_encoders.add(encoder)
    return encoder


def _as_body_errors(contents: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from contents
    except OSError as error:
        raise BodyError(error) from None


async def _let_others_run() -> None:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:  # An ASGI server's other choice.
        await sys.modules["trio"].lowlevel.checkpoint()
    else:
        await asyncio.sleep(0)
