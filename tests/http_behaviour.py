"""What the middleware and the proxy must all do, tested over real connections on loopback.

A test module subclasses `FilteringBehaviour` and gives it a `site` fixture: a `Site` whose server
answers as `Site.reply` says, behind the filters of RULES.
"""

import contextlib
import gzip
import http.client
import socket
import threading
import zlib
from dataclasses import dataclass, field

import brotli
import pytest

from support import chunked
from tagloom._io.codings import zstd_module

RULES = """version = 1
skip_urls = '/skipped'
[[filter]]
use = "drop_elements"
selector = ".ad"
[[filter]]
use = "absolute_urls"
[[filter]]
python = "own.py:own"
"""
OWN = """
import asyncio, time

def own(tokens):
    for token in tokens:
        if token.name == "fail":
            raise RuntimeError("the filter gave up")
        if token.name == "sign":
            token.attrs["t"] = "\\xe9" + token.attrs["t"]
        yield token

def hook(exchange):
    if "skip" in exchange.request_headers:
        exchange.response_headers["X-Skipped"] = "yes"
        exchange.skip()
    exchange.state["user"] = exchange.request_headers.get("Cookie", "nobody")
    exchange.response_headers["Vary"] = "Cookie"

def greet(rewriter):
    rewriter.on("user", lambda element: element.replace(element.state["user"]))
    rewriter.on("fail", lambda element: 1 / 0)

async def hook_later(exchange):
    await asyncio.sleep(0)
    hook(exchange)

def greet_later(rewriter):
    greet(rewriter)
    rewriter.on("heavy", lambda element: time.sleep(0.001))

    @rewriter.on("later")
    async def later(element):
        await asyncio.sleep(0.001)
        element.replace(f"{1 / int(element.attrs.get('n', '1')):.0f}")
"""
HOOKED_RULES = """version = 1
[[filter]]
use = "drop_elements"
selector = ".ad"
[[filter]]
handlers = "own.py:{}"
"""
PAGE = b"<!DOCTYPE html><p class=ad>buy<p>keep</p>"
FILTERED = b"<!DOCTYPE html><p>keep</p>"
HTML = {"Content-Type": "text/html; charset=utf-8"}
PATIENCE = 60


def write_rules(folder):
    (folder / "own.py").write_text(OWN)
    (folder / "rules.toml").write_text(RULES)
    return folder / "rules.toml"


def write_hooked_rules(folder, handlers):
    write_rules(folder)
    (folder / "hooked.toml").write_text(HOOKED_RULES.format(handlers))
    return folder / "hooked.toml"


@dataclass
class Reply:
    """Each of the `parts` is bytes to send, an Event to wait for or an exception to die of."""

    parts: list
    headers: dict = field(default_factory=dict)
    status: int = 200

    def fields(self):
        return list((HTML | self.headers).items())

    def body(self):
        for part in self.parts:
            if isinstance(part, Exception):
                raise part
            if isinstance(part, threading.Event):
                assert part.wait(PATIENCE)
            else:
                yield part


def whole(body, headers=None, status=200):
    return Reply([body], {"Content-Length": str(len(body))} | (headers or {}), status)


class Site:
    """The client's side. `port` is where it connects; `origin` goes before each path."""

    def __init__(self):
        self.reply = self.port = self.request_headers = None
        self.origin = ""

    @contextlib.contextmanager
    def open(self, reply, path="/", method="GET", headers=None):
        self.reply = reply
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, self.origin + path, headers=headers or {})
            yield connection.getresponse()

    def get(self, reply, *arguments, **keywords):
        with self.open(reply, *arguments, **keywords) as response:
            response.body = response.read()
            return response

    def get_as_http_1_0(self, reply):
        self.reply = reply
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(f"GET {self.origin}/ HTTP/1.0\r\n\r\n".encode())
            response = http.client.HTTPResponse(connection)
            response.begin()
            response.body = response.read()
            return response

    def assert_fails(self, reply):
        """The client must get an error status or a broken body."""
        with contextlib.suppress(http.client.IncompleteRead, ConnectionError):
            assert self.get(reply).status in (500, 502)


def bare_deflate(data):
    return zlib.compress(data, wbits=-15)


def two_members(data):
    return gzip.compress(data[:20]) + b"\0" + gzip.compress(data[20:]) + b"\0\0"


CODINGS = {
    "gzip": ("gzip", gzip.compress, gzip.decompress),
    "members": ("X-GZip", two_members, gzip.decompress),
    "deflate": ("deflate", zlib.compress, zlib.decompress),
    "bare deflate": ("deflate", bare_deflate, zlib.decompress),
    "brotli": ("br", brotli.compress, brotli.decompress),
    "zstd": ("zstd", zstd_module().compress, zstd_module().decompress),
}
each_coding = pytest.mark.parametrize("coding, encode, decode", CODINGS.values(), ids=CODINGS)


class FilteringBehaviour:
    def test_a_short_page_gets_its_new_length_and_loses_its_validators(self, site):
        outdated = {
            "ETag": '"1"',
            "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT",
            "Accept-Ranges": "bytes",
            "Content-Digest": "sha-256=:AAAA:",
        }
        response = site.get(whole(PAGE, outdated | {"Set-Cookie": "a=b"}))
        assert (response.status, response.body) == (200, FILTERED)
        assert response.headers["Content-Length"] == str(len(FILTERED))
        assert response.headers["Set-Cookie"] == "a=b"
        assert not any(name in response.headers for name in outdated)

    def test_a_long_page_is_streamed(self, site):
        page = PAGE + b"x" * 500_000
        response = site.get(Reply(chunked(page, 9999), {"Content-Length": str(len(page))}))
        assert response.body == FILTERED + b"x" * 500_000
        assert "Content-Length" not in response.headers

    def test_an_error_page_is_filtered(self, site):
        response = site.get(Reply(chunked(PAGE, 3), status=404))
        assert (response.status, response.body) == (404, FILTERED)

    def test_a_page_may_be_left_empty(self, site):
        assert (
            site.get(whole(b"<p class=ad>")).body == site.get(Reply([b"<p class=ad>"])).body == b""
        )

    def test_filters_know_the_url(self, site):
        origin = site.origin or f"http://127.0.0.1:{site.port}"
        body = site.get(whole(b"<a href='c'>"), "/a%20/b?q").body
        assert body == f"<a href='{origin}/a%20/c'>".encode()

    @pytest.mark.parametrize(
        "content_type, meta",
        [
            ('Text/HTML; Charset="ISO-8859-1"', b"utf-8"),
            ("text/html; charset=none", b"latin1"),
            ("text/html, text/html", b"latin1"),
            ("text/html; charset=latin1, text/html, */*, junk,", b"utf-8"),
            ("text/html; charset=utf-8, text/html; charset=latin1", b"utf-8"),
            ("text/plain; charset=utf-8, text/html", b"latin1"),
            ('text/html; x="a, text/plain; y="; charset=latin1', b"utf-8"),
        ],
    )
    def test_the_charset_is_the_headers_or_else_the_pages(self, site, content_type, meta):
        page = b'<meta charset=%s><sign t="\xfc">' % meta
        body = site.get(whole(page, {"Content-Type": content_type})).body
        assert body == page.replace(b"\xfc", b"\xe9\xfc")

    @each_coding
    def test_a_coded_page_keeps_its_coding(self, site, coding, encode, decode):
        headers = {"Content-Encoding": coding}
        for reply in (whole(encode(PAGE), headers), Reply(chunked(encode(PAGE), 1), headers)):
            response = site.get(reply)
            assert response.headers["Content-Encoding"] == coding
            assert decode(response.body) == FILTERED

    def test_what_follows_the_gzip_data_is_dropped(self, site):
        reply = whole(gzip.compress(PAGE) + b"<!-- 0.1 s -->", {"Content-Encoding": "gzip"})
        assert gzip.decompress(site.get(reply).body) == FILTERED

    def test_output_flows_before_the_origin_has_finished(self, site):
        has_read, encoder, decoder = threading.Event(), zlib.compressobj(), zlib.decompressobj()
        first = encoder.compress(PAGE) + encoder.flush(zlib.Z_SYNC_FLUSH)
        reply = Reply([first, has_read, encoder.flush()], {"Content-Encoding": "deflate"})
        with site.open(reply) as response:
            page = b""
            while page != FILTERED:
                page += decoder.decompress(response.read(1) or b"the body has ended")
            has_read.set()
            assert decoder.decompress(response.read()) == b""
            assert decoder.eof

    def test_only_readable_codings_are_asked_for(self, site):
        site.get(whole(PAGE), headers={"Accept-Encoding": "dcb, zstd, GZIP;q=0.5, br, *"})
        assert site.request_headers["accept-encoding"] == "zstd, GZIP;q=0.5, br"
        site.get(whole(PAGE), headers={"Accept-Encoding": "compress"})
        assert site.request_headers["accept-encoding"] == "identity"

    @pytest.mark.parametrize(
        "path, headers, status",
        [
            ("/", {"Content-Type": "text/plain"}, 200),
            ("/", {"Content-Type": "text/html, text/plain"}, 200),
            ("/", {"Content-Encoding": "compress"}, 200),
            ("/", {"Content-Disposition": "Attachment; filename=a.html"}, 200),
            ("/", {"X-Accel-Redirect": "/files/a.html"}, 200),
            ("/", {"Content-Encoding": "gzip, br"}, 200),
            ("/", {"Cache-Control": "public, No-Transform"}, 200),
            ("/", {"Content-Range": "bytes 0-40/99"}, 206),
            ("/skipped", {}, 200),
        ],
    )
    def test_other_content_is_untouched(self, site, path, headers, status):
        response = site.get(whole(PAGE, headers | {"ETag": '"1"'}, status), path)
        assert (response.status, response.body, response.headers["ETag"]) == (status, PAGE, '"1"')
        assert response.headers["Content-Length"] == str(len(PAGE))

    @pytest.mark.parametrize("status", [204, 304])
    def test_a_response_without_a_body_is_untouched(self, site, status):
        response = site.get(Reply([], {"ETag": '"1"'}, status))
        assert (response.status, response.body, response.headers["ETag"]) == (status, b"", '"1"')

    def test_head_does_not_describe_the_unfiltered_page(self, site):
        response = site.get(Reply([], {"ETag": '"1"', "Content-Length": "41"}), method="HEAD")
        assert (response.status, response.body) == (200, b"")
        assert (response.headers["Content-Length"], response.headers["ETag"]) == (None, None)

    def test_a_streamed_fragment_is_known_by_its_start(self, site):
        rows = b"<!-- rows -->\n<tr class=ad><td>buy<tr><td>keep"
        assert site.get(Reply(chunked(rows, 3))).body == b"<!-- rows -->\n<tr><td>keep"
        response = site.get(Reply(chunked(b"<p>a<p class=ad>", 2)), headers={"HX-Request": "true"})
        assert (response.body, response.headers["Vary"]) == (b"<p>a", "HX-Request")

    def test_a_redirect_with_a_damaged_body_is_a_redirect(self, site):
        headers = {"Location": "/next", "Content-Encoding": "gzip"}
        for reply in (
            whole(b"junk", headers, 302),
            Reply([gzip.compress(PAGE)[:-4]], headers, 302),
            Reply([b"<fail>"], {"Location": "/next"}, 302),
        ):
            response = site.get(reply)
            assert (response.status, response.headers["Location"]) == (302, "/next")
            assert (response.body, response.headers["Content-Encoding"]) == (b"", None)

    def test_what_is_no_page_is_still_revalidated(self, site):
        reply = whole(b"{}", {"Content-Type": "application/json", "ETag": '"1"'})
        response = site.get(reply, headers={"If-None-Match": '"1"'})
        assert (response.status, response.body, response.headers["ETag"]) == (304, b"", '"1"')
        assert site.get(reply, headers={"If-None-Match": '"0"'}).body == b"{}"

    def test_a_filter_that_fails_on_a_short_page_gives_an_error_and_is_logged(self, site, log):
        response = site.get(whole(PAGE + b"<fail>"), "/short")
        assert response.status in (500, 502)
        assert b"keep" not in response.body
        assert "/short: the filter gave up" in log()

    def test_a_filter_that_fails_late_breaks_the_connection(self, site):
        has_read = threading.Event()
        with site.open(Reply([PAGE, has_read, b"<fail>", PAGE])) as response:
            assert response.read(len(FILTERED)) == FILTERED
            has_read.set()
            with pytest.raises((http.client.IncompleteRead, ConnectionError)):
                response.read()
        assert site.get(whole(PAGE)).body == FILTERED

    @each_coding
    def test_a_damaged_body_never_looks_complete(self, site, log, coding, encode, decode):
        body, headers = encode(PAGE * 9), {"Content-Encoding": coding}
        for damaged in (body[:-4], body[:9] + b"\xff" * 30):
            site.assert_fails(whole(damaged, headers))
            site.assert_fails(Reply(chunked(damaged, 20), headers))
        assert "data is cut short" in log()

    @pytest.mark.parametrize("length", [None, "99", "999999"])
    def test_an_origin_that_dies_never_looks_complete(self, site, length):
        headers = {"Content-Length": length} if length else {}
        site.assert_fails(Reply([PAGE, ConnectionAbortedError()], headers))

    def test_an_old_client_gets_a_length_or_an_error(self, site):
        response = site.get_as_http_1_0(Reply(chunked(PAGE, 9)))
        assert (response.body, response.headers["Content-Length"]) == (FILTERED, str(len(FILTERED)))
        assert site.get_as_http_1_0(Reply([PAGE, b"<fail>"])).status in (500, 502)


class HookedBehaviour:
    """Its `hooked` site has HOOKED_RULES, OWN's hook, a version, on_error="pass" and a trace."""

    def test_the_hook_gives_handlers_their_state_and_sets_headers(self, hooked):
        for reply in (whole(b"<html><user>"), Reply([b"<html><us", b"er>"])):
            response = hooked.get(reply, headers={"Cookie": "<me>"})
            assert (response.body, response.headers["Vary"]) == (b"<html>&lt;me&gt;", "Cookie")

    def test_the_hook_can_skip(self, hooked):
        response = hooked.get(whole(PAGE), headers={"Skip": "1"})
        assert (response.body, response.headers["X-Skipped"]) == (PAGE, "yes")

    def test_a_page_on_which_a_filter_fails_is_passed(self, hooked):
        page, headers = gzip.compress(PAGE + b"<fail>" + PAGE), {"Content-Encoding": "gzip"}
        assert hooked.get(whole(page, headers)).body == page
        parts = [b"<p class=ad>", b"buy</p><fail>", PAGE]
        assert hooked.get(Reply(parts)).body == b"".join(parts)

    def test_a_page_that_has_begun_cannot_be_passed(self, hooked):
        has_read = threading.Event()
        with hooked.open(Reply([PAGE, has_read, b"<fail>"])) as response:
            assert response.read(len(FILTERED)) == FILTERED
            has_read.set()
            with pytest.raises((http.client.IncompleteRead, ConnectionError)):
                response.read()

    def test_a_derived_tag_brings_a_304_for_the_same_variant(self, hooked):
        tag = hooked.get(whole(PAGE, {"ETag": '"1"'}), headers={"Cookie": "a"}).headers["ETag"]
        conditions = {"If-None-Match": tag, "Cookie": "a"}
        response = hooked.get(Reply([], {"ETag": '"1"'}, 304), headers=conditions)
        assert hooked.request_headers["if-none-match"] == '"1"'
        assert (response.status, response.headers["ETag"]) == (304, tag)
        hooked.get(whole(PAGE), headers=conditions | {"Cookie": "b"})
        assert "if-none-match" not in hooked.request_headers

    def test_the_trace(self, hooked):
        hooked.get(whole(PAGE), "/traced")
        hooked.get(whole(PAGE, {"Content-Type": "text/plain"}), "/traced")
        removal = "/traced: hooked.toml, filter 1 (drop_elements) [.ad]: <p class='ad'>: removed"
        assert removal in hooked.trace()
        assert "/traced: passed over: its type is text/plain" in hooked.trace()


class AwaitingBehaviour(HookedBehaviour):
    """The same, with the async hook and handlers."""

    def test_async_handlers_are_awaited(self, hooked):
        page = b"<p><later></later><b class=ad></b><later></later>"
        assert hooked.get(whole(page)).body == hooked.get(Reply(chunked(page, 5))).body == b"<p>11"
        assert hooked.get(whole(b"<later n=0>")).body == b"<later n=0>"

    def test_a_heavy_page_holds_up_no_other(self, hooked):
        reply = Reply([PAGE, has_read := threading.Event(), b"<heavy></heavy>" * 1500, b"end"])
        with hooked.open(reply) as response:
            assert response.read(len(FILTERED)) == FILTERED
            has_read.set()
            rest = threading.Thread(target=response.read)
            rest.start()
            answered = 0
            while rest.is_alive() and answered < 10:
                answered += hooked.get(whole(PAGE)).body == FILTERED
            rest.join()
        assert answered == 10
