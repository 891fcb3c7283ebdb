"""Filters as WSGI middleware."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import request_uri

from tagloom.adapters._http import (
    ERROR_HEADERS,
    ERROR_PAGE,
    HTML_TYPES,
    FilteredResponse,
    FilteringError,
    Filters,
    Headers,
    Policy,
)


class WSGIMiddleware:
    """Filters the pages that a WSGI application serves.

    `filters` is a token filter, a `Rewriter`, a `Chain` or the path of a rule file.
    """

    def __init__(
        self, app: WSGIApplication, filters: Filters, *, content_types: Iterable[str] = HTML_TYPES
    ) -> None:
        self.app = app
        self._policy = Policy(filters, content_types)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        url = request_uri(environ)
        if not self._policy.covers(environ["REQUEST_METHOD"], url):
            return self.app(environ, start_response)
        if "HTTP_ACCEPT_ENCODING" in environ:
            accepted = self._policy.readable_codings(environ["HTTP_ACCEPT_ENCODING"])
            environ["HTTP_ACCEPT_ENCODING"] = accepted
        # The standard library's server, and Django's which is built on it, send no chunks.
        shows_cut = environ.get("SERVER_PROTOCOL") != "HTTP/1.0" and not environ.get(
            "SERVER_SOFTWARE", ""
        ).startswith("WSGIServer")
        exchange = _Exchange(
            start_response,
            lambda code, headers: self._policy.response_for(
                url, code, headers, shows_cut=shows_cut
            ),
        )
        exchange.body = self.app(environ, exchange.start_response)
        # The server may have a quicker way with the application's own body, such as a file.
        return exchange.body if exchange.has_started and exchange.response is None else exchange


class _Exchange:
    """Stands for the server towards the application, and for the body towards the server."""

    def __init__(
        self,
        start_response: StartResponse,
        response_for: Callable[[int, Headers], FilteredResponse | None],
    ) -> None:
        self.body: Iterable[bytes] = ()
        self.response: FilteredResponse | None = None
        self.has_started = False  # the server has been given headers
        self._start_response = start_response
        self._response_for = response_for
        self._status = ""
        self._write: Callable[[bytes], object] = lambda data: None

    def start_response(
        self, status: str, headers: Headers, exc_info: Any = None, /
    ) -> Callable[[bytes], object]:
        self._status = status
        # An error page that replaces headers which the server has is not filtered.
        self.response = None if self.has_started else self._response_for(int(status[:3]), headers)
        if self.response is not None:
            return self._filter_and_write
        self.has_started = True
        return self._start_response(status, headers, exc_info)

    def __iter__(self) -> Iterator[bytes]:
        try:
            for data in self.body:
                if self.response is None:
                    yield data
                else:
                    yield from self._after_headers(self.response, self.response.feed(data))
                    if self.has_started:
                        yield b""  # PEP 3333: the server gets its turn for each of the app's.
            if self.response is not None:
                yield from self._after_headers(self.response, self.response.close())
                self._send_headers(self.response)
        except FilteringError:
            if self.has_started:
                raise  # The server breaks the connection.
            self._start_response("500 Internal Server Error", list(ERROR_HEADERS))
            yield ERROR_PAGE

    def close(self) -> None:
        self.response = None
        if hasattr(self.body, "close"):
            self.body.close()

    def _filter_and_write(self, data: bytes) -> None:
        if self.response is not None:
            for piece in self._after_headers(self.response, self.response.feed(data)):
                self._write(piece)

    def _after_headers(
        self, response: FilteredResponse, pieces: Iterable[bytes]
    ) -> Iterator[bytes]:
        for piece in pieces:
            self._send_headers(response)
            yield piece

    def _send_headers(self, response: FilteredResponse) -> None:
        if not self.has_started:
            self.has_started = True
            self._write = self._start_response(self._status, response.headers)
