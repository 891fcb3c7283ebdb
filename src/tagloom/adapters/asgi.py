"""Filters as ASGI middleware."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any, TypeAlias
from urllib.parse import quote

from tagloom.adapters._http import (
    ERROR_HEADERS,
    ERROR_PAGE,
    HTML_TYPES,
    FilteredResponse,
    FilteringError,
    Filters,
    Policy,
)

_Message: TypeAlias = MutableMapping[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[_Message]]
_Send: TypeAlias = Callable[[_Message], Awaitable[None]]
_Application: TypeAlias = Callable[[_Message, _Receive, _Send], Awaitable[None]]

# With these, an application would send a body that filters never see.
_BYPASSES = ("http.response.pathsend", "http.response.zerocopysend")


class ASGIMiddleware:
    """Filters the pages that an ASGI application serves. The filters must not block.

    `filters` is a token filter, a `Rewriter`, a `Chain` or the path of a rule file.
    """

    def __init__(
        self, app: _Application, filters: Filters, *, content_types: Iterable[str] = HTML_TYPES
    ) -> None:
        self.app = app
        self._policy = Policy(filters, content_types)

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        if scope["type"] == "http" and self._policy.covers(scope["method"], url := _url_of(scope)):
            send = _Exchange(self._policy, url, scope.get("http_version") != "1.0", send).send
            scope = self._narrowed(scope)
        await self.app(scope, receive, send)

    def _narrowed(self, scope: _Message) -> _Message:
        headers = [
            (name, self._policy.readable_codings(value.decode("latin-1")).encode("latin-1"))
            if name.lower() == b"accept-encoding"
            else (name, value)
            for name, value in scope["headers"]
        ]
        offered = scope.get("extensions") or {}
        extensions = {name: offered[name] for name in offered if name not in _BYPASSES}
        return {**scope, "headers": headers, "extensions": extensions}


class _Exchange:
    def __init__(self, policy: Policy, url: str, shows_cut: bool, send: _Send) -> None:
        self._policy = policy
        self._url = url
        self._shows_cut = shows_cut
        self._send = send
        self._response: FilteredResponse | None = None
        self._start: _Message | None = None  # until it is sent

    async def send(self, message: _Message) -> None:
        if message["type"] == "http.response.start":
            await self._begin(message)
        elif message["type"] == "http.response.body" and self._response is not None:
            await self._filter(self._response, message)
        else:
            await self._send(message)

    async def _begin(self, message: _Message) -> None:
        fields = list(message.get("headers", ()))
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in fields]
        self._response = self._policy.response_for(
            self._url, message["status"], headers, shows_cut=self._shows_cut
        )
        if self._response is None:
            await self._send({**message, "headers": fields})
        else:
            self._start = message

    async def _filter(self, response: FilteredResponse, message: _Message) -> None:
        try:
            for piece in response.feed(bytes(message.get("body", b""))):
                await self._send_body(response.headers, piece, has_more=True)
            if not message.get("more_body"):
                for piece in response.close():
                    await self._send_body(response.headers, piece, has_more=True)
                await self._send_body(response.headers, b"", has_more=False)
        except FilteringError:
            if self._start is not None:
                self._start = {"type": "http.response.start", "status": 500}
                await self._send_body(ERROR_HEADERS, ERROR_PAGE, has_more=False)
            raise  # This stops the application, and the server breaks off an unfinished response.

    async def _send_body(
        self, headers: Iterable[tuple[str, str]], body: bytes, *, has_more: bool
    ) -> None:
        start, self._start = self._start, None
        if start is not None:
            fields = [(name.lower().encode("latin-1"), v.encode("latin-1")) for name, v in headers]
            await self._send({**start, "headers": fields})
        await self._send({"type": "http.response.body", "body": body, "more_body": has_more})


def _url_of(scope: _Message) -> str:
    hosts = [value.decode("latin-1") for name, value in scope["headers"] if name.lower() == b"host"]
    name, port = scope.get("server") or ("localhost", None)
    host = hosts[0] if hosts else f"{name}:{port}" if port else name
    path = (scope.get("raw_path") or b"").decode("latin-1") or quote(scope["path"])
    query = scope.get("query_string", b"").decode("latin-1")
    return f"{scope.get('scheme', 'http')}://{host}{path}{'?' if query else ''}{query}"
