"""Filters as WSGI middleware."""

from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import request_uri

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
)


class WSGIMiddleware:
    """Filters the pages that a WSGI application serves.

    `filters` is a token filter, a `Rewriter`, a `Chain` or the path of a rule file. `on_response`
    is called with an `Exchange` before a page is filtered. With `on_error="pass"`, a page on which
    a filter fails is sent as it came, if none of it has gone out. `version` names the state of your
    Python code, so that pages can have an ETag. `trace` is True, or a function that takes lines.
    """

    def __init__(
        self,
        app: WSGIApplication,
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
        )

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        fields = _headers_in(environ)
        visit = Visit(self._policy, environ["REQUEST_METHOD"], request_uri(environ), fields)
        for name, _ in set(fields).difference(visit.forwarded):
            del environ[_key_of(name)]
        for name, value in set(visit.forwarded).difference(fields):
            environ[_key_of(name)] = value
        # The standard library's server, and Django's which is built on it, send no chunks.
        shows_cut = environ.get("SERVER_PROTOCOL") != "HTTP/1.0" and not environ.get(
            "SERVER_SOFTWARE", ""
        ).startswith("WSGIServer")
        relay = _Relay(start_response, visit, shows_cut)
        relay.body = self.app(environ, relay.start_response)
        # The server may have a quicker way with the application's own body, such as a file.
        return relay.body if relay.has_started and relay.outcome is None else relay


class _Relay:
    """Stands for the server towards the application, and for the body towards the server."""

    def __init__(self, start_response: StartResponse, visit: Visit, shows_cut: bool) -> None:
        self.body: Iterable[bytes] = ()
        # What filters the body, or what replaces it. With neither, it passes.
        self.outcome: FilteredResponse | Reply | None = None
        self.has_started = False  # the server has been given headers
        self._start_response = start_response
        self._visit = visit
        self._shows_cut = shows_cut
        self._status = ""
        self._write: Callable[[bytes], object] = lambda data: None

    def start_response(
        self, status: str, headers: Fields, exc_info: Any = None, /
    ) -> Callable[[bytes], object]:
        self._status, self.outcome = status, None
        # An error page that replaces headers which the server has is not filtered.
        if not self.has_started:
            outcome = self._visit.respond(int(status[:3]), headers, shows_cut=self._shows_cut)
            if isinstance(outcome, FilteredResponse) or outcome.body is not None:
                self.outcome = outcome
                return self._filter_and_write
            headers = outcome.headers
        self.has_started = True
        return self._start_response(status, headers, exc_info)

    def __iter__(self) -> Iterator[bytes]:
        for data in () if isinstance(self.outcome, Reply) else self.body:
            if self.outcome is None:
                yield data
            elif isinstance(self.outcome, FilteredResponse):
                yield from self._after_headers(self.outcome, self.outcome.feed(data))
                if self.has_started:
                    yield b""  # PEP 3333: the server gets its turn for each of the app's.
            if isinstance(self.outcome, Reply):
                break
        if isinstance(self.outcome, FilteredResponse):
            yield from self._after_headers(self.outcome, self.outcome.close())
        if self.outcome is not None:
            self._send_headers(self.outcome)
        if isinstance(self.outcome, Reply):
            yield self.outcome.body or b""

    def close(self) -> None:
        self.outcome = None
        if hasattr(self.body, "close"):
            self.body.close()

    def _filter_and_write(self, data: bytes) -> None:
        if isinstance(self.outcome, FilteredResponse):
            for piece in self._after_headers(self.outcome, self.outcome.feed(data)):
                self._write(piece)

    def _after_headers(
        self, response: FilteredResponse, pieces: Iterable[bytes]
    ) -> Iterator[bytes]:
        try:
            for piece in filter(None, pieces):
                self._send_headers(response)
                yield piece
        except FilteringError as error:
            if error.instead is None:
                raise  # The server breaks the connection.
            self.outcome = error.instead

    def _send_headers(self, outcome: FilteredResponse | Reply) -> None:
        if not self.has_started:
            self.has_started = True
            if isinstance(outcome, Reply) and outcome.status != int(self._status[:3]):
                self._status = f"{outcome.status} {HTTPStatus(outcome.status).phrase}"
            self._write = self._start_response(self._status, outcome.headers)


def _headers_in(environ: WSGIEnvironment) -> Fields:
    return [
        (key.removeprefix("HTTP_").replace("_", "-").lower(), value)
        for key, value in environ.items()
        if key.startswith("HTTP_") or (key in ("CONTENT_TYPE", "CONTENT_LENGTH") and value)
    ]


def _key_of(name: str) -> str:
    return "HTTP_" + name.upper().replace("-", "_")
