"""`tagloom proxy`, which may connect to nothing but the origins that these tests start."""

import contextlib
import gzip
import http.server
import re
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time

import pytest

from support import COMMAND, ROOT, chunked, run_cli, unavailable

if sys.version_info < (3, 12):
    pytest.skip("mitmproxy 12 needs Python 3.12", allow_module_level=True)
pytest.importorskip("mitmproxy")

import h2.config
import h2.connection
import h2.events

from http_behaviour import (
    FILTERED,
    PAGE,
    PATIENCE,
    FilteringBehaviour,
    Reply,
    Site,
    whole,
    write_rules,
)


@contextlib.contextmanager
def origin(site, tls=None):
    """Serves `site.reply`: under /old as HTTP/1.0, and otherwise in chunks if it has no length."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            reply, site.accept_encoding = site.reply, self.headers["Accept-Encoding"]
            self.protocol_version = "HTTP/1.0" if self.path == "/old" else self.request_version
            is_chunked = (
                self.protocol_version == "HTTP/1.1"
                and reply.parts
                and "Content-Length" not in reply.headers
            )
            self.send_response(reply.status)
            for name, value in reply.fields() + [("Transfer-Encoding", "chunked")] * bool(
                is_chunked
            ):
                self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                for part in reply.body():
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part) if is_chunked else part)
                self.wfile.write(b"0\r\n\r\n" if is_chunked else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with serving(site, Handler, tls):
        yield


def http2_origin(site, tls):
    """Serves `site.reply` by HTTP/2 alone, with trailers. An exception resets the stream."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connection = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
            connection.initiate_connection()
            with contextlib.suppress(OSError):
                while data := self.request.recv(1 << 16):
                    for event in connection.receive_data(data):
                        if isinstance(event, h2.events.RequestReceived):
                            self.answer(connection, event.stream_id, site.reply)
                    self.request.sendall(connection.data_to_send())

        def answer(self, connection, stream, reply):
            fields = [(":status", str(reply.status)), *reply.fields()]
            connection.send_headers(stream, fields, end_stream=not reply.parts)
            try:
                for part in reply.body():
                    connection.send_data(stream, part)
            except ConnectionAbortedError:
                connection.reset_stream(stream, 2)
            else:
                if reply.parts:
                    connection.send_headers(stream, [("content-digest", "x")], end_stream=True)

    tls.set_alpn_protocols(["h2"])
    return serving(site, Handler, tls)


@contextlib.contextmanager
def serving(site, handler, tls):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site.origin = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        yield
        server.shutdown()


@contextlib.contextmanager
def proxied_site(folder, rules, *options, tls=None, origin=origin):
    site = Site()
    site.log = folder / "log"
    with origin(site, tls), site.log.open("w") as log:
        command = [*COMMAND, "proxy", "--rules", rules, "--port", "0", *options]
        command += ["--only-origin", site.origin.partition("//")[2], f"--option=confdir={folder}"]
        process = subprocess.Popen(command, stderr=log)
        try:
            while not (found := re.search(r"on http://127.0.0.1:(\d+)\n", site.log.read_text())):
                assert process.poll() is None, site.log.read_text()
                time.sleep(0.05)
            site.port = int(found[1])
            yield site
        finally:
            process.terminate()
            status = process.wait(PATIENCE)
    assert status == 0
    assert "has crashed" not in site.log.read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    with proxied_site(folder, write_rules(folder), "--recover-quotes") as site:
        yield site


@pytest.fixture
def log(site):
    return site.log.read_text


def curl(site, reply, *options, path="/"):
    if not shutil.which("curl"):
        unavailable("curl is not installed")
    site.reply = reply
    proxy = ["--noproxy", "", "--proxy", f"http://127.0.0.1:{site.port}"]
    command = ["curl", "-q", "-sS", "--fail", *proxy, *options, site.origin + path]
    return subprocess.run(command, capture_output=True, timeout=PATIENCE)


def gzipped_in_chunks(page):
    return Reply(chunked(gzip.compress(page), 10), {"Content-Encoding": "gzip"})


class TestProxy(FilteringBehaviour):
    pass


def test_curl(site):
    assert curl(site, gzipped_in_chunks(PAGE), "--compressed").stdout == FILTERED
    assert curl(site, Reply([PAGE, b"<fail>"])).returncode == 18  # a partial file


def test_a_late_failure_does_not_wait_for_the_origin(site):
    has_failed = threading.Event()
    reply = Reply([PAGE, b"<fail>", has_failed, PAGE])
    try:
        assert curl(site, reply, "--max-time", str(PATIENCE // 3)).returncode == 18
    finally:
        has_failed.set()


def test_an_old_origin(site):
    assert curl(site, Reply(chunked(PAGE, 9)), path="/old").stdout == FILTERED
    assert curl(site, Reply([PAGE, b"<fail>"]), path="/old").returncode == 18


def test_quote_recovery(site):
    assert site.get(whole(b'<p class="ad>buy</p><p id="a">keep')).body == b'<p id="a">keep'


def test_another_origin_is_refused(site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        client = Site()
        client.port, client.origin = site.port, f"http://127.0.0.1:{other.getsockname()[1]}"
        assert client.get(None).status == 502
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.fixture
def tls(tmp_path):
    """For an origin, whose certificate is in origin.pem."""
    key, certificate = tmp_path / "origin.key", tmp_path / "origin.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=origin -addext"
    subprocess.run(
        [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls


def test_an_http2_origin(tmp_path, tls):
    trust = f"--option=ssl_verify_upstream_trusted_ca={tmp_path / 'origin.pem'}"
    options = ["--cacert", tmp_path / "mitmproxy-ca-cert.pem", "--http2", "--compressed"]
    options += ["--write-out", "%{http_version}"]
    with proxied_site(tmp_path, write_rules(tmp_path), trust, tls=tls, origin=http2_origin) as site:
        for reply, body in [
            (whole(PAGE), FILTERED),
            (gzipped_in_chunks(PAGE), FILTERED),
            (Reply([]), b""),
            (Reply([PAGE], {"Content-Type": "text/plain"}), PAGE),
        ]:
            result = curl(site, reply, *options)
            assert (result.returncode, result.stdout) == (0, body + b"2"), result.stderr
        for ending in (b"<fail>", ConnectionAbortedError()):
            assert curl(site, Reply([PAGE, ending]), *options).returncode != 0


def test_https(tmp_path, tls):
    options = [
        f"--option=ssl_verify_upstream_trusted_ca={tmp_path / 'origin.pem'}",
        "--option=connection_strategy=lazy",  # so that the client may choose HTTP/2
        "--option=stream_large_bodies=1k",
    ]
    with proxied_site(tmp_path, write_rules(tmp_path), *options, tls=tls) as site:
        for flag, version in (("--http1.1", b"1.1"), ("--http2", b"2")):
            trusting = ["--cacert", tmp_path / "mitmproxy-ca-cert.pem", flag, "--compressed"]
            for reply in (whole(PAGE), gzipped_in_chunks(PAGE)):
                result = curl(site, reply, *trusting, "--write-out", "%{http_version}")
                assert result.stdout == FILTERED + version, result.stderr
            assert curl(site, Reply([PAGE, b"<fail>"]), *trusting).returncode != 0
        # What is too long to hold for an old client passes as it is.
        assert curl(site, whole(PAGE * 99), *trusting, "--http1.0").stdout == PAGE * 99
        # The proxy learns of that, and says so, only after the last byte has gone out.
        deadline = time.monotonic() + PATIENCE
        while "too long to hold" not in site.log.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@contextlib.contextmanager
def tab_behind(chromium, site):
    # Playwright starts Chromium without background networking, and sends loopback to the proxy.
    proxy = {"server": f"http://127.0.0.1:{site.port}"}
    with contextlib.closing(chromium.new_context(proxy=proxy)) as context:
        yield context.new_page()


def test_chromium_shows_no_ads_behind_the_example(chromium, tmp_path):
    page = b"<p class=sponsored>buy<p>keep<a href=/ads/1>buy</a><img width=728 height=90><p>end"
    rules = ROOT / "examples" / "ad-proxy" / "no-ads.toml"
    with proxied_site(tmp_path, rules) as site, tab_behind(chromium, site) as tab:
        site.reply = gzipped_in_chunks(page)
        tab.goto(site.origin)
        assert tab.inner_html("body") == "<p>keep</p><p>end</p>"


def test_chromium_knows_a_page_that_was_cut_off(chromium, site):
    with tab_behind(chromium, site) as tab:
        site.reply = whole(PAGE)
        tab.goto(site.origin)
        site.reply = gzipped_in_chunks(PAGE + b"<fail>")
        assert tab.evaluate("fetch('/').then(r => r.text()).catch(() => 'failed')") == "failed"


def test_a_port_in_use_gets_a_message(site, tmp_path):
    rules = write_rules(tmp_path)
    result = run_cli("proxy", "--rules", rules, "-p", site.port, f"--option=confdir={tmp_path}")
    assert result.returncode == 1
    assert b"address already in use" in result.stderr.lower()


def test_an_unknown_option_is_wrong_usage(tmp_path):
    options = [f"--option=confdir={tmp_path}", "--option=colour=red"]
    result = run_cli("proxy", "--rules", write_rules(tmp_path), *options)
    assert result.returncode == 2
    assert b"colour" in result.stderr
