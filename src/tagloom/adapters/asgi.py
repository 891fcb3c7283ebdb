"""Filters as ASGI middleware."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, TypeAlias
from urllib.parse import quote

from tagloom.adapters._http import (
    HTML_TYPES,
    Fields,
    FilteredResponse,
    FilteringError,
    Filters,
    Hook,
    OnError,
    Policy,
    Reply,
    Trace,
    Visit,
    decoded,
    encoded,
)

_Message: TypeAlias = MutableMapping[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[_Message]]
_Send: TypeAlias = Callable[[_Message], Awaitable[None]]
_Application: TypeAlias = Callable[[_Message, _Receive, _Send], Awaitable[None]]

# With these, an application would send a body that filters never see.
_BYPASSES = ("http.response.pathsend", "http.response.zerocopysend")


class ASGIMiddleware:
    """Filters the pages that an ASGI application serves.

    The arguments are those of `WSGIMiddleware`. Handlers and the hook may be async. Plain ones run
    on the event loop, and must not block.
    """

    def __init__(
        self,
        app: _Application,
        filters: Filters,
        *,
        content_types: Iterable[str] = HTML_TYPES,
        on_response: Hook | None = None,
        on_error: OnError = "fail",
        version: str | None = None,
        trace: Trace = False,
    ) -> None:
        self.app = app
        self._policy = Policy(
            filters,
            content_types,
            on_response=on_response,
            on_error=on_error,
            version=version,
            trace=trace,
            can_await=True,
        )

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        fields = decoded(scope["headers"])
        visit = Visit(self._policy, scope["method"], _url_of(scope, fields), fields)
        relay = _Relay(visit, scope.get("http_version") != "1.0", send)
        narrowed: dict[str, Any] = {"headers": _for_asgi(visit.forwarded)}
        if visit.is_covered and (offered := scope.get("extensions")):
            narrowed["extensions"] = {key: offered[key] for key in offered if key not in _BYPASSES}
        with _lent(scope, narrowed):
            await self.app(scope, receive, relay.send)


@contextmanager
def _lent(scope: _Message, values: dict[str, Any]) -> Iterator[None]:
    """The application gets the very scope, so that the layers above see what it puts there. Our
    own changes are taken back."""
    originals = {key: scope[key] for key in values}
    scope.update((key, value.copy()) for key, value in values.items())
    try:
        yield
    finally:
        scope.update((key, originals[key]) for key in values if scope.get(key) == values[key])


class _Relay:
    def __init__(self, visit: Visit, shows_cut: bool, send: _Send) -> None:
        self._visit = visit
        self._shows_cut = shows_cut
        self._send = send
        self._response: FilteredResponse | None = None
        self._start: _Message | None = None  # until it is sent
        self._is_replaced = False

    async def send(self, message: _Message) -> None:
        if self._is_replaced:
            return
        if message["type"] == "http.response.start":
            await self._begin(message)
        elif self._response is not None and message["type"] == "http.response.body":
            await self._filter(self._response, message)
        elif self._response is not None and message["type"] == "http.response.trailers":
            trailers = self._response.trailers(decoded(message.get("headers", ())))
            await self._send({**message, "headers": _for_asgi(trailers)})
        else:
            await self._send(message)

    async def _begin(self, message: _Message) -> None:
        fields = decoded(message.get("headers", ()))
        outcome = await self._visit.respond_awaiting(
            message["status"], fields, shows_cut=self._shows_cut
        )
        if isinstance(outcome, FilteredResponse):
            self._response, self._start = outcome, message
        elif outcome.body is None:
            await self._send({**message, "headers": _for_asgi(outcome.headers)})
        else:
            await self._replace(outcome)

    async def _filter(self, response: FilteredResponse, message: _Message) -> None:
        try:
            async for piece in response.in_turns(response.feed(bytes(message.get("body", b"")))):
                await self._send_body(response.headers, piece, has_more=True)
            if not message.get("more_body"):
                async for piece in response.in_turns(response.close()):
                    await self._send_body(response.headers, piece, has_more=True)
                await self._send_body(response.headers, b"", has_more=False)
        except FilteringError as error:
            if error.instead is not None:
                await self._replace(error.instead)
            if error.instead is None or not error.instead.is_redirect:
                raise  # This stops the application, and the server breaks off what is unfinished.

    async def _replace(self, reply: Reply) -> None:
        self._is_replaced = True
        self._start = {"type": "http.response.start", "status": reply.status}
        await self._send_body(reply.headers, reply.body or b"", has_more=False)

    async def _send_body(self, headers: Fields, body: bytes, *, has_more: bool) -> None:
        start, self._start = self._start, None
        if start is not None:
            await self._send({**start, "headers": _for_asgi(headers)})
        await self._send({"type": "http.response.body", "body": body, "more_body": has_more})


def _for_asgi(fields: Fields) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in encoded(fields)]


def _url_of(scope: _Message, fields: Fields) -> str:
    hosts = [value for name, value in fields if name.lower() == "host"]
    name, port = scope.get("server") or ("localhost", None)
    host = hosts[0] if hosts else f"{name}:{port}" if port else name
    path = (scope.get("raw_path") or b"").decode("latin-1") or quote(scope["path"])
    query = scope.get("query_string", b"").decode("latin-1")
    return f"{scope.get('scheme', 'http')}://{host}{path}{'?' if query else ''}{query}"
