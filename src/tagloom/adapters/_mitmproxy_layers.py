"""What mitmproxy 12's hooks cannot do, added to its HTTP layers.

Its way to stream a body is a plain function, called after the headers have gone out. Filters must
await handlers, and see a body's start before they know its headers. Over HTTP/1 it also leaves a
client waiting for ever if the origin sends early hints or trailers.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Generator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeAlias

import h11
from mitmproxy import ctx
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layers import http

from tagloom.adapters._http import (
    Fields,
    FilteredResponse,
    FilteringError,
    Reply,
    decoded,
    encoded,
    logger,
)

_Commands: TypeAlias = Generator[Any, Any, None]

_INTERIM = re.compile(rb"HTTP/1\.[01] 1(?!01)[0-9][0-9]")
# With this much waiting for the filters, no more is read from the origin.
_LONGEST_BACKLOG = 1 << 18


def install() -> None:
    http.HttpStream, http.Http1Client, http.Http1Server = _Stream, _Http1Client, _Http1Server


@dataclass
class Relay:
    """Set as a response's `stream`, this sends it through filters, or a reply in its place."""

    outcome: FilteredResponse | Reply


@dataclass
class Step:
    """Takes the next piece from the filters, which the layers cannot await themselves."""

    flow: Any
    pieces: AsyncIterator[bytes]
    result: bytes | FilteringError | None = None
    is_taken: bool = False

    async def take(self) -> None:
        if self.is_taken:  # Every addon of ours gets the hook.
            return
        self.is_taken = True
        # Whatever else happens here, the body must not look complete.
        self.result = FilteringError("the filters were interrupted")
        client = _writer_of(self.flow, self.flow.client_conn)
        try:
            if client is not None and not client.transport.is_closing():
                await client.drain()
            self.result = await anext(self.pieces, None)
        except FilteringError as error:
            self.result = error
        except OSError:
            pass  # The client has gone.


@dataclass
class TagloomStepHook(commands.StartHook):  # type: ignore[misc]
    step: Step


def set_head(flow: Any, status: int, headers: Fields) -> None:
    if flow.response.raw_content is None:  # mitmproxy reads the body by the original's headers.
        flow.response = flow.response.copy()
    response = flow.response
    if response.status_code != status:
        response.status_code, response.reason = status, HTTPStatus(status).phrase
    response.headers.fields = tuple(encoded(headers))


def set_whole(flow: Any, reply: Reply) -> None:
    set_head(flow, reply.status, reply.headers)
    flow.response.raw_content = reply.body
    if has_body(flow):
        flow.response.headers.pop("Transfer-Encoding", None)
        flow.response.headers["Content-Length"] = str(len(reply.body or b""))


def keep_true_trailers(flow: Any, filtered: FilteredResponse) -> None:
    if trailers := flow.response.trailers:
        trailers.fields = tuple(encoded(filtered.trailers(decoded(trailers.fields))))
        flow.response.trailers = trailers or None


def has_body(flow: Any) -> bool:
    return flow.request.method != "HEAD" and flow.response.status_code not in (204, 304)


def send_in_chunks(flow: Any) -> None:
    """Without them, an HTTP/1.1 client would take a broken connection for the body's end."""
    response = flow.response
    if flow.request.is_http11 and "content-length" not in response.headers:
        response.headers["Transfer-Encoding"] = "chunked"
        if response.is_http10:
            response.http_version = "HTTP/1.1"
            response.headers["Connection"] = "close"


def _writer_of(flow: Any, connection: Any) -> asyncio.StreamWriter | None:
    handler = ctx.master.addons.get("proxyserver").connections.get(flow.client_conn.id)
    writer = getattr(handler and handler.transports.get(connection), "writer", None)
    return writer if isinstance(writer, asyncio.StreamWriter) else None


class _Stream(http.HttpStream):  # type: ignore[misc]
    _filtered: FilteredResponse | None = None
    _has_sent_headers = False
    _backlog = 0

    def handle_event(self, event: Any) -> _Commands:
        """mitmproxy would go on reading, without limit, while a slow handler works."""
        if self._paused and self._filtered is not None and isinstance(event, http.ResponseData):
            self._backlog += len(event.data)
            if self._backlog > _LONGEST_BACKLOG:
                self._set_reading(False)
        return super().handle_event(event)  # type: ignore[no-any-return]

    def start_response_stream(self) -> _Commands:
        relay = self.flow.response.stream
        if not isinstance(relay, Relay):
            yield from super().start_response_stream()
        elif isinstance(relay.outcome, Reply):
            yield from self._give_up(relay.outcome)
        else:
            self._filtered, self.flow.response.stream = relay.outcome, True
            self.server_state = self.state_filter_response_body

    def state_consume_response_body(self, event: Any) -> _Commands:
        """mitmproxy comes here, and starts no stream, if it knows that the body is empty."""
        if isinstance(self.flow.response.stream, Relay):
            yield from self.start_response_stream()
            yield from self.server_state(event)
        else:
            yield from super().state_consume_response_body(event)

    def state_filter_response_body(self, event: Any) -> _Commands:
        filtered = self._filtered
        assert filtered is not None
        self._clear_backlog()
        if isinstance(event, http.ResponseData):
            yield from self._send(filtered, filtered.feed(self._with_backlog(event.data)))
        elif isinstance(event, http.ResponseTrailers):
            self.flow.response.trailers = event.trailers
            keep_true_trailers(self.flow, filtered)
        else:
            yield from self._send(filtered, filtered.close())
            if self._filtered is not None:
                self._filtered = None
                yield from self._send_headers(filtered)
                yield from self.send_response(already_streamed=True)

    def handle_protocol_error(self, event: Any) -> _Commands:
        filtered, self._filtered = self._filtered, None
        if filtered is not None:
            self._clear_backlog()
            logger.warning("%s was not completed: %s", self.flow.request.pretty_url, event.message)
            is_origins_fault = isinstance(event, http.ResponseProtocolError)
            if is_origins_fault and filtered.original.is_redirect and not self._has_sent_headers:
                yield from self._give_up(filtered.original.without_body())
                return
        yield from super().handle_protocol_error(event)

    def _with_backlog(self, data: bytes) -> bytes:
        pieces, queue = [data], self._paused_event_queue
        while queue and isinstance(queue[0], http.ResponseData):
            pieces.append(queue.popleft().data)
        return b"".join(pieces)

    def _send(self, filtered: FilteredResponse, pieces: Any) -> _Commands:
        in_turns = filtered.in_turns(pieces)
        while True:
            yield TagloomStepHook(step := Step(self.flow, in_turns))
            if step.result is None:
                return
            if isinstance(step.result, FilteringError):
                yield from self._give_up(step.result.instead)
                return
            yield from self._send_headers(filtered)
            yield http.SendHttp(http.ResponseData(self.stream_id, step.result), self.context.client)

    def _send_headers(self, filtered: FilteredResponse) -> _Commands:
        if not self._has_sent_headers:
            self._has_sent_headers = True
            set_head(self.flow, filtered.original.status, filtered.headers)
            if "content-length" in self.flow.response.headers:
                self.flow.response.headers.pop("Transfer-Encoding", None)
            send_in_chunks(self.flow)
            head = http.ResponseHeaders(self.stream_id, self.flow.response, end_stream=False)
            yield http.SendHttp(head, self.context.client)

    def _give_up(self, instead: Reply | None) -> _Commands:
        """Stops the origin, and sends a reply or else breaks the client's stream."""
        self._filtered = None
        self._clear_backlog()
        stop = http.RequestProtocolError(self.stream_id, "not wanted", http.ErrorCode.CANCEL)
        yield http.SendHttp(stop, self.context.server)
        if instead is None:
            code = http.ErrorCode.GENERIC_SERVER_ERROR
            failure = http.ResponseProtocolError(self.stream_id, "it cannot be filtered", code)
            yield from self.handle_protocol_error(failure)
        else:
            self.flow.response.trailers = None
            set_whole(self.flow, instead)
            yield from self.send_response()
        self.client_state = self.server_state = self.state_errored

    def _clear_backlog(self) -> None:
        if self._backlog > _LONGEST_BACKLOG:
            self._set_reading(True)
        self._backlog = 0

    def _set_reading(self, is_on: bool) -> None:
        if (origin := _writer_of(self.flow, self.flow.server_conn)) is not None:
            transport: Any = origin.transport
            (transport.resume_reading if is_on else transport.pause_reading)()


class _WithoutTrailers:
    """Drops the trailers of a chunked body."""

    body_reader: Any

    def read_body(self, event: Any) -> _Commands:
        if isinstance(self.body_reader, h11._readers.ChunkedReader):
            self.body_reader = _TrailersDropped(self.body_reader)
        yield from super().read_body(event)  # type: ignore[misc]


class _TrailersDropped:
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.read_eof = reader.read_eof

    def __call__(self, buffer: Any) -> Any:
        event = self._reader(buffer)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


class _Http1Server(_WithoutTrailers, http.Http1Server):  # type: ignore[misc]
    def send(self, event: Any) -> _Commands:
        if not isinstance(event, http.ResponseTrailers):
            yield from super().send(event)


class _Http1Client(_WithoutTrailers, http.Http1Client):  # type: ignore[misc]
    def send(self, event: Any) -> _Commands:
        if not isinstance(event, http.RequestTrailers):
            yield from super().send(event)

    def read_headers(self, event: Any) -> _Commands:
        """Passes over interim responses, as mitmproxy does under HTTP/2."""
        while isinstance(event, events.DataReceived) and _INTERIM.match(bytes(self.buf)):
            if self.buf.maybe_extract_lines() is None:
                return
        yield from super().read_headers(event)
