"""One request: what the origin is asked, and what becomes of its answer."""

import re
import types

import webencodings

from tagloom._awaiting import run_handlers
from tagloom._encoding.content_type import known_charset, media_type
from tagloom._io import codings
from tagloom.adapters._http import validators
from tagloom.adapters._http.exchange import Exchange
from tagloom.adapters._http.fragments import FRAGMENT_HEADERS, Start
from tagloom.adapters._http.headers import Fields, Headers, items_of, vary_by, without, words_of
from tagloom.adapters._http.policy import Policy
from tagloom.adapters._http.response import (
    DIGESTS,
    FilteredResponse,
    Reply,
    declared_length,
    log_failure,
    logger,
    reply_after_failure,
)
from tagloom.filters import ChainSession
from tagloom.filters._stages import Stages

_WITHOUT_WHOLE_BODY = (204, 205, 206, 304)
# These tell a server in front of the application to send a file in place of the body.
_SENT_BY_FRONT = ("x-sendfile", "x-sendfile2", "x-accel-redirect", "x-lighttpd-send-file")
# Servers put these, and charsets, in Content-Encoding. Browsers read the body as it is.
_NOT_CODINGS = ("identity", "none", "binary", "7bit", "8bit", "plain", "text")
# These describe the origin's bytes. Its validators would keep a page in caches after the filters
# have changed.
_OUTDATED = (*DIGESTS, "accept-ranges", "content-length", "etag", "last-modified")
_CONDITIONS = ("if-none-match", "if-modified-since")


class Visit:
    """Send the request on with `forwarded` as its headers, and show `respond` the answer's."""

    def __init__(self, policy: Policy, method: str, url: str, fields: Fields) -> None:
        self._policy = policy
        self._method = method.upper()
        self._url = url
        self._request = Headers(fields)
        self._stages = Stages(
            policy.tracer.traced(policy.chain) if policy.tracer else policy.chain, url
        )
        self._revalidated: list[validators.DerivedTag] = []
        self._withholds_conditions = False
        self.is_covered = bool(self._stages)
        self.forwarded = self._narrowed() if self.is_covered else fields

    def respond(self, status: int, fields: Fields, *, shows_cut: bool) -> Reply | FilteredResponse:
        """`shows_cut` says whether the client can tell a body of unknown length from a part."""
        headers = Headers(fields)
        if status == 304 and self._revalidated:
            self._policy.note(self._url, "not modified: the client has the filtered page")
            return self._not_modified(headers)
        if reason := self._reason_to_pass(status, headers):
            return self._passed(status, headers, reason)
        original = Reply(status, fields)
        coding = "".join(codings.codings_in(headers.get("content-encoding", ""))) or "identity"
        try:
            exchange = self._shown_to_hook(status, headers)
        except Exception as error:
            log_failure(self._policy, self._url, error, passes=self._policy.passes_on_error)
            if self._policy.passes_on_error:
                return original
            return reply_after_failure(self._policy, original)
        if exchange._is_skipped:
            return self._passed(status, headers, "the hook skipped it")
        if self._method == "HEAD":
            self._policy.note(self._url, "passed over: it answers HEAD")
            return Reply(status, self._head_of(exchange, Start.NOTHING), b"")

        encoding = known_charset(headers.get("content-type", ""))

        def begin(start: Start) -> tuple[Fields, ChainSession]:
            return self._head_of(exchange, start), self._open(exchange, start, encoding)

        return FilteredResponse(
            self._policy,
            self._url,
            original,
            begin=begin,
            coding=coding,
            encoding=encoding,
            shows_cut=shows_cut,
            awaits=self._stages.awaits,
        )

    async def respond_awaiting(
        self, status: int, fields: Fields, *, shows_cut: bool
    ) -> Reply | FilteredResponse:
        """The same, where the hook may be async."""
        if self._policy.hook_awaits:
            return await run_handlers(lambda: self.respond(status, fields, shows_cut=shows_cut))
        return self.respond(status, fields, shows_cut=shows_cut)

    # The request

    def _narrowed(self) -> Fields:
        request = Headers(self._request.fields)
        if "accept-encoding" in request:
            offers = filter(_is_readable, items_of(request, "accept-encoding"))
            _put(request, "Accept-Encoding", ", ".join(offers) or "identity")
        if "tagloom." in request.get("if-match", ""):
            tags = validators.tags_in(request["if-match"])
            origins = (ours.origins if (ours := validators.read_derived(t)) else t for t in tags)
            _put(request, "If-Match", ", ".join(origins))
        if self._method in ("GET", "HEAD") and any(name in request for name in _CONDITIONS):
            self._narrow_conditions(request)
        return request.fields

    def _narrow_conditions(self, request: Headers) -> None:
        """A 304 has no type to tell a page by. So the origin may send one only for a page that
        today's filters made, or for what is plainly no page; `_passed` does the rest."""
        tags = validators.tags_in(request.get("if-none-match", ""))
        ours = list(filter(None, map(validators.read_derived, tags)))
        kinds = self._policy.content_types
        if tags == ["*"] or not (ours or validators.may_be_for_page(self._url, request, kinds)):
            return
        self._withholds_conditions = True
        self._revalidated = [tag for tag in ours if tag == self._tag(tag.origins, tag.varies_by)]
        request.fields = without(request.fields, _CONDITIONS)
        if self._revalidated:
            _put(request, "If-None-Match", ", ".join(tag.origins for tag in self._revalidated))

    def _tag(self, origins: str, varies_by: tuple[str, ...]) -> validators.DerivedTag | None:
        policy = self._policy
        is_unknown = policy.hook is not None or not self._stages.are_declared
        if self._stages.content_securities or (is_unknown and policy.version is None):
            return None
        fingerprint = (
            f"{policy.fingerprint} {self._stages.fingerprint} {self._asking_for_fragment()}"
        )
        return validators.derive(origins, fingerprint, varies_by, self._request)

    # Responses that are not filtered

    def _reason_to_pass(self, status: int, headers: Headers) -> str | None:
        kind = media_type(headers.get("content-type", ""))
        disposition = headers.get("content-disposition", "").partition(";")[0].strip().lower()
        if not self._stages:
            return "no filter applies to its URL"
        if status < 200 or status in _WITHOUT_WHOLE_BODY:
            return f"its status is {status}"
        if kind not in self._policy.content_types:
            return f"its type is {kind or 'not stated'}"
        if any(name in headers for name in _SENT_BY_FRONT):
            return "the server in front sends its body"
        if declared_length(headers) == 0:
            return "it is empty"
        if "no-transform" in words_of(headers, "cache-control"):
            return "it is marked no-transform"
        if disposition not in ("", "inline") and "=" not in disposition:
            return "it is a download"
        names = [word for word in words_of(headers, "content-encoding") if _names_coding(word)]
        names += (f"transfer {w}" for w in words_of(headers, "transfer-encoding") if w != "chunked")
        if len(names) > 1 or not all(map(_is_readable, names)):
            logger.warning("passing %s unfiltered: cannot decode %r", self._url, ", ".join(names))
            return f"its coding is {', '.join(names)}"
        return None

    def _passed(self, status: int, headers: Headers, reason: str) -> Reply:
        self._policy.note(self._url, f"passed over: {reason}")
        if (
            self._withholds_conditions
            and status in (200, 206)
            and validators.is_unmodified(self._request, headers)
        ):
            kept = [
                (name, value)
                for name, value in without(headers.fields, (*_SENT_BY_FRONT, "transfer-encoding"))
                if not re.fullmatch("content-(encoding|length|range|type)", name.lower())
            ]
            return Reply(304, kept, b"")
        return Reply(status, headers.fields)

    def _not_modified(self, headers: Headers) -> Reply:
        origins = headers.get("etag", "").removeprefix("W/")
        meant = (tag for tag in self._revalidated if tag.origins.removeprefix("W/") == origins)
        tag = next(meant, self._revalidated[0])
        headers.fields = [*without(headers.fields, _OUTDATED), ("ETag", str(tag))]
        vary_by(headers, tag.varies_by)
        if "vary" in headers:  # It replaces the one that the client has, which may have had these.
            vary_by(headers, self._asking_for_fragment()[:1] or FRAGMENT_HEADERS)
        return Reply(304, headers.fields)

    # Responses that are

    def _shown_to_hook(self, status: int, headers: Headers) -> Exchange:
        request = types.MappingProxyType(self._request)
        exchange = Exchange(self._method, self._url, status, request, headers)
        self._stages.prepare(exchange.state)
        if self._policy.hook is not None:
            self._policy.hook(exchange)
        if exchange.response_headers is not headers:  # The hook has put a mapping in their place.
            replacement, headers.fields = exchange.response_headers, []
            headers.update(replacement)
            exchange.response_headers = headers
        for security in () if exchange._is_skipped else self._stages.content_securities:
            headers.fields = security.applied_to(headers.fields, exchange.state)
        return exchange

    def _asking_for_fragment(self) -> list[str]:
        return [name for name in FRAGMENT_HEADERS if self._request.get(name, "false") != "false"]

    def _head_of(self, exchange: Exchange, start: Start) -> Fields:
        headers = Headers(without(exchange.response_headers.fields, _OUTDATED))
        if exchange.context == "auto" and start not in (Start.PAGE, Start.TABLE_PART):
            # That a request has none of them decides as much as that it has one.
            vary_by(headers, self._asking_for_fragment()[:1] or FRAGMENT_HEADERS)
        if "trailer" in headers:
            kept = [name for name in items_of(headers, "trailer") if name.lower() not in _OUTDATED]
            del headers["trailer"]
            if kept:
                headers["Trailer"] = ", ".join(kept)
        # The origin's tag tells its own variants apart, but not the hook's.
        varies_by = tuple(items_of(exchange.response_headers, "vary") if self._policy.hook else ())
        origins = exchange.response_headers.get("etag")
        if origins and (tag := self._tag(origins, varies_by)):
            headers.fields.append(("ETag", str(tag)))
        return headers.fields

    def _open(self, exchange: Exchange, start: Start, encoding: str | None) -> ChainSession:
        options: dict[str, object] = {"encoding": encoding} if encoding else {}
        is_fragment = False
        if exchange.context != "auto":
            options["context"] = exchange.context
        elif start is Start.PAGE:
            options["context"] = None
        else:
            is_fragment = start is Start.TABLE_PART or bool(self._asking_for_fragment())
        kind = "a fragment" if is_fragment or options.get("context") else "a page"
        self._policy.note(self._url, f"filtered as {kind}")
        return self._stages.open(exchange.state, options, is_fragment=is_fragment)


def _put(request: Headers, name: str, value: str) -> None:
    """What a client sent is not checked again: that is for the origin."""
    request.fields = [*without(request.fields, [name.lower()]), (name, value)]


def _names_coding(word: str) -> bool:
    return word not in _NOT_CODINGS and not (word.isascii() and webencodings.lookup(word))


def _is_readable(offer: str) -> bool:
    name = offer.partition(";")[0].strip().lower()
    return name == "identity" or any(map(codings.is_installed, codings.codings_in(name)))
