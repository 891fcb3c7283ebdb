"""Filters as a mitmproxy addon."""

from __future__ import annotations

import asyncio
import functools
import os
from collections.abc import Iterable
from typing import Any

from tagloom.adapters._http import (
    HTML_TYPES,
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
    logger,
)
from tagloom.adapters._http.blocking import refusal_of
from tagloom.filters._reloading import Reloader
from tagloom.filters._rules import load_watched


class ProxyAddon:
    """Filters the pages that pass through mitmproxy 12, and streams all else.

    The arguments are those of `ASGIMiddleware`. A rule file is read again when it changes, and a
    filter list blocks requests too.
    """

    def __init__(
        self,
        filters: Filters | Reloader,
        *,
        content_types: Iterable[str] = HTML_TYPES,
        on_response: Hook | None = None,
        on_error: OnError = "fail",
        version: str | None = None,
        trace: Trace = False,
    ) -> None:
        if isinstance(filters, str | os.PathLike):
            filters = Reloader(functools.partial(load_watched, os.path.abspath(filters)))
        self._reloader = filters if isinstance(filters, Reloader) else None
        self._is_reloading = False
        self._policy = Policy(
            filters.chain if isinstance(filters, Reloader) else filters,
            content_types,
            on_response=on_response,
            on_error=on_error,
            version=version,
            trace=trace,
            failure_status=502,
            can_await=True,
        )
        # By flow: the requests that await an answer, and the responses that mitmproxy collects.
        self._visits: dict[str, Visit] = {}
        self._held: dict[str, FilteredResponse] = {}

    def load(self, loader: Any) -> None:
        _layers().install()

    async def requestheaders(self, flow: Any) -> None:
        await self._refresh_rules()
        request = flow.request
        url, fields = request.pretty_url, decoded(request.headers.fields)
        if (refusal := refusal_of(self._policy, url, fields)) is None:
            visit = self._visits[flow.id] = Visit(self._policy, request.method, url, fields)
            request.headers.fields = tuple(encoded(visit.forwarded))
        elif request.stream:  # mitmproxy cannot answer a request whose body it streams.
            flow.kill()
        else:
            from mitmproxy.http import Response

            body = b"" if request.method == "HEAD" else refusal.body
            flow.response = Response.make(refusal.status, body, encoded(refusal.headers))

    async def responseheaders(self, flow: Any) -> None:
        if (visit := self._visits.pop(flow.id, None)) is None:
            return
        outcome = await visit.respond_awaiting(
            flow.response.status_code,
            decoded(flow.response.headers.fields),
            shows_cut=not flow.request.is_http10,
        )
        layers = _layers()
        is_whole = flow.response.raw_content is not None  # Another addon has made it.
        if isinstance(outcome, Reply) and outcome.body is None:
            _pass(flow, outcome)
        elif isinstance(outcome, Reply) and (is_whole or not layers.has_body(flow)):
            layers.set_whole(flow, outcome)
        elif isinstance(outcome, FilteredResponse) and (
            is_whole or (outcome.is_held and not outcome.original.is_redirect)
        ):
            self._held[flow.id], flow.response.stream = outcome, False
        else:
            flow.response.stream = layers.Relay(outcome)

    async def tagloom_step(self, step: Any) -> None:
        await step.take()

    async def response(self, flow: Any) -> None:
        if (filtered := self._held.pop(flow.id, None)) is None:
            return
        if flow.response.raw_content is None:
            logger.warning("passed %s unfiltered: it is too long to hold", flow.request.pretty_url)
            return
        await _filter_whole(flow, filtered)

    def error(self, flow: Any) -> None:
        self._visits.pop(flow.id, None)
        if self._held.pop(flow.id, None) is not None:
            logger.warning("%s was not completed: %s", flow.request.pretty_url, flow.error)

    async def _refresh_rules(self) -> None:
        """The request that finds a change waits for the new rules. Others go on with the old."""
        if self._reloader is None or self._is_reloading or not self._reloader.is_stale():
            return
        self._is_reloading = True
        try:
            self._policy.chain = await asyncio.to_thread(self._reloader.reload)
        except Exception as error:
            logger.error("keeping the old rules, since the new are faulty: %s", error)
        else:
            logger.warning("the rules have changed, and were reloaded")
        finally:
            self._is_reloading = False


def _pass(flow: Any, reply: Reply) -> None:
    if reply.headers != decoded(flow.response.headers.fields):
        _layers().set_head(flow, reply.status, reply.headers)
    flow.response.stream = True
    if (flow.response.is_http2 or flow.response.is_http3) and _layers().has_body(flow):
        _layers().send_in_chunks(flow)


async def _filter_whole(flow: Any, filtered: FilteredResponse) -> None:
    try:
        steps = (filtered.feed(flow.response.raw_content), filtered.close())
        body = b"".join([piece for step in steps async for piece in filtered.in_turns(step)])
        reply = Reply(filtered.original.status, filtered.headers, body)
    except FilteringError as error:
        assert error.instead is not None
        reply = error.instead
    _layers().set_whole(flow, reply)
    _layers().keep_true_trailers(flow, filtered)


def _layers() -> Any:
    """mitmproxy is imported only once it runs."""
    from tagloom.adapters import _mitmproxy_layers

    return _mitmproxy_layers
