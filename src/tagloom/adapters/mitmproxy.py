"""Filters as a mitmproxy addon."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from typing import Any

from tagloom.adapters._http import (
    ERROR_HEADERS,
    ERROR_PAGE,
    HTML_TYPES,
    FilteredResponse,
    FilteringError,
    Filters,
    Headers,
    Policy,
    logger,
)


class ProxyAddon:
    """Filters the pages that pass through mitmproxy 12, and streams all else.

    `filters` is a token filter, a `Rewriter`, a `Chain` or the path of a rule file.
    """

    def __init__(self, filters: Filters, *, content_types: Iterable[str] = HTML_TYPES) -> None:
        self._policy = Policy(filters, content_types)
        self._responses: dict[str, FilteredResponse] = {}  # by flow, while they are under way

    def requestheaders(self, flow: Any) -> None:
        request = flow.request
        if "accept-encoding" in request.headers and self._covers(request):
            accepted = self._policy.readable_codings(request.headers["accept-encoding"])
            request.headers["accept-encoding"] = accepted

    def responseheaders(self, flow: Any) -> None:
        request, response = flow.request, flow.response
        filtered = None
        if self._covers(request):
            filtered = self._policy.response_for(
                request.pretty_url,
                response.status_code,
                [
                    (name.decode("latin-1"), v.decode("latin-1"))
                    for name, v in response.headers.fields
                ],
                shows_cut=not request.is_http10,
            )
        if filtered is None:
            response.stream = True
            if (response.is_http2 or response.is_http3) and _has_body_of_unknown_length(flow):
                _send_in_chunks(flow)
            return
        self._responses[flow.id] = filtered
        # A response that another addon has made is whole already, and is never streamed.
        if filtered.is_held or response.raw_content is not None:
            response.stream = False
            return
        _set_headers(response, filtered.headers)
        _send_in_chunks(flow)
        response.stream = lambda data: _stream(flow, filtered, data)

    def response(self, flow: Any) -> None:
        filtered = self._responses.pop(flow.id, None)
        response = flow.response
        if filtered is None:
            return
        if response.stream is True:
            logger.warning("passed %s unfiltered: it is too long to hold", flow.request.pretty_url)
            return
        response.trailers = None  # They would describe the origin's bytes.
        if response.stream:
            response.stream = True  # Lets go of the filters.
            return
        try:
            body = b"".join([*filtered.feed(response.raw_content), *filtered.close()])
            _set_headers(response, filtered.headers)
        except FilteringError:
            body, response.status_code, response.reason = ERROR_PAGE, 502, "Bad Gateway"
            _set_headers(response, list(ERROR_HEADERS))
        response.raw_content = body
        response.headers.pop("Transfer-Encoding", None)
        response.headers["Content-Length"] = str(len(body))

    def error(self, flow: Any) -> None:
        if self._responses.pop(flow.id, None) is not None:
            logger.warning("%s was not completed: %s", flow.request.pretty_url, flow.error)
            flow.response.stream = _discard

    def _covers(self, request: Any) -> bool:
        return self._policy.covers(request.method, request.pretty_url)


def _has_body_of_unknown_length(flow: Any) -> bool:
    return (
        flow.request.method != "HEAD"
        and flow.response.status_code not in (204, 304)
        and "content-length" not in flow.response.headers
    )


def _send_in_chunks(flow: Any) -> None:
    """Without them, an HTTP/1.1 client would take a broken connection for the body's end."""
    response = flow.response
    if flow.request.is_http11:
        response.headers["Transfer-Encoding"] = "chunked"
        if response.is_http10:
            response.http_version = "HTTP/1.1"
            response.headers["Connection"] = "close"


def _stream(flow: Any, filtered: FilteredResponse, data: bytes) -> Iterator[bytes]:
    """mitmproxy marks the end with empty data. It would send an empty piece as the last chunk."""
    try:
        yield from filtered.feed(data) if data else filtered.close()
    except FilteringError:
        if flow.killable:
            flow.kill()
            # mitmproxy acts on that only when the origin has finished. Under HTTP/2 the connection
            # carries other responses too, so there it has to do.
            if flow.request.is_http11:
                asyncio.get_running_loop().call_soon(_hang_up, flow.client_conn)


def _hang_up(client: Any) -> None:
    from mitmproxy import ctx

    handler = ctx.master.addons.get("proxyserver").connections.get(client.id)
    if handler is not None and client in handler.transports:
        handler.close_connection(client)


def _discard(data: bytes) -> Iterable[bytes]:
    return ()


def _set_headers(response: Any, headers: Headers) -> None:
    response.headers.fields = tuple(
        (name.encode("latin-1"), value.encode("latin-1")) for name, value in headers
    )
