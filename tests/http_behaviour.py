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
def own(tokens):
    for token in tokens:
        if token.name == "fail":
            raise RuntimeError("the filter gave up")
        if token.name == "sign":
            token.attrs["t"] = "\\xe9" + token.attrs["t"]
        yield token
"""
PAGE = b"<!DOCTYPE html><p class=ad>buy<p>keep</p>"
FILTERED = b"<!DOCTYPE html><p>keep</p>"
HTML = {"Content-Type": "text/html; charset=utf-8"}
PATIENCE = 60


def write_rules(folder):
    (folder / "own.py").write_text(OWN)
    (folder / "rules.toml").write_text(RULES)
    return folder / "rules.toml"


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
        self.reply = self.port = self.accept_encoding = None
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
        site.get(whole(PAGE), headers={"Accept-Encoding": "zstd, GZIP;q=0.5, br, *"})
        assert site.accept_encoding == "GZIP;q=0.5, br"
        site.get(whole(PAGE), headers={"Accept-Encoding": "zstd"})
        assert site.accept_encoding == "identity"

    @pytest.mark.parametrize(
        "path, headers, status",
        [
            ("/", {"Content-Type": "text/plain"}, 200),
            ("/", {"Content-Type": "text/html, text/plain"}, 200),
            ("/", {"Content-Encoding": "zstd"}, 200),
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

    @pytest.mark.parametrize("method, status", [("HEAD", 200), ("GET", 204), ("GET", 304)])
    def test_a_response_without_a_body_is_untouched(self, site, method, status):
        length = {"Content-Length": "41"} if method == "HEAD" else {}
        response = site.get(Reply([], {"ETag": '"1"'} | length, status), method=method)
        assert (response.status, response.body, response.headers["ETag"]) == (status, b"", '"1"')
        assert response.headers["Content-Length"] == length.get("Content-Length")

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
        for damaged in (body[:-4], body[:12] + b"\xff" * 30):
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
