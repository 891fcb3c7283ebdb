"""`tagloom proxy`, which may connect to nothing but the origins that these tests start."""

import contextlib
import gzip
import http.client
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
    AwaitingBehaviour,
    FilteringBehaviour,
    Reply,
    Site,
    whole,
    write_hooked_rules,
    write_rules,
)


@contextlib.contextmanager
def origin(site, tls=None):
    """Serves `site.reply`: under /old as HTTP/1.0, and otherwise in chunks if it has no length.
    Bytes are sent as they are."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            reply, site.request_headers = site.reply, self.headers
            if isinstance(reply, bytes):
                self.wfile.write(reply)
                self.close_connection = False
                return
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


# curl's statuses for a partial file and for an error page. Which comes depends on the packets.
FAILED = (18, 22)


def curl(site, reply, *options, path="/"):
    if not shutil.which("curl"):
        unavailable("curl is not installed")
    site.reply = reply
    proxy = ["--noproxy", "", "--proxy", f"http://127.0.0.1:{site.port}"]
    command = ["curl", "-q", "-sS", "--fail", *proxy, *options, site.origin + path]
    return subprocess.run(command, capture_output=True, timeout=PATIENCE)


def gzipped_in_chunks(page):
    return Reply(chunked(gzip.compress(page), 10), {"Content-Encoding": "gzip"})


@pytest.fixture(scope="module")
def hooked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hooked")
    (folder / "list.txt").write_text("/banners/*$image\n||shop.test^$popup\n")
    (folder / "list.toml").write_text("version = 1\n[[filter]]\nuse='filter_list'\npath='list.txt'")
    rules = write_hooked_rules(folder, "greet_later")
    options = ["--on-response", f"{folder}/own.py:hook_later", "--on-error=pass", "--trace"]
    options += ["--code-version=1", "--rules", folder / "list.toml"]
    with proxied_site(folder, rules, *options) as site:
        site.trace, site.folder = site.log.read_text, folder
        yield site


class TestProxy(FilteringBehaviour, AwaitingBehaviour):
    pass


def test_a_list_blocks_requests(hooked):
    assert "list.txt: 1 rules applied, 1 skipped" in hooked.trace()
    hooked.request_headers = None
    for path, headers in [("/banners/1.png", {}), ("/banners/1", {"Sec-Fetch-Dest": "image"})]:
        assert hooked.get(None, path, headers=headers).status == 403
    assert hooked.request_headers is None
    assert "/banners/1.png: blocked by /banners/*$image" in hooked.trace()
    assert hooked.get(whole(PAGE), "/banners/1.png", headers={"Accept": "text/html"}).status == 200


def test_changed_rules_are_reloaded_unless_they_are_faulty(hooked):
    rules, listed = hooked.folder / "list.toml", hooked.folder / "list.txt"
    saved = {file: file.read_text() for file in (rules, listed)}
    reply = whole(b"<b>b</b><i>i</i>", {"ETag": '"1"'})
    tag = hooked.get(reply).headers["ETag"]
    listed.write_text("##b")
    assert hooked.get(reply, headers={"If-None-Match": tag}).body == b"<i>i</i>"
    assert "If-None-Match" not in hooked.request_headers
    rules.write_text(saved[rules].replace("list.txt", "new.txt"))
    assert hooked.get(reply).body == hooked.get(reply).body == b"<i>i</i>"
    assert hooked.trace().count("keeping the old rules") == 1
    (hooked.folder / "new.txt").write_text("##i")
    assert hooked.get(reply).body == b"<b>b</b>"
    for file, text in saved.items():
        file.write_text(text)
    assert hooked.get(reply).headers["ETag"] == tag


@pytest.mark.parametrize("kind, body", [(b"html", FILTERED), (b"plain", PAGE)])
def test_early_hints_and_trailers_are_dropped(site, kind, body):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n" * 2
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/%s\r\nTransfer-Encoding: chunked\r\n\r\n" % kind
    response = site.get(hints + head + b"%x\r\n%s\r\n0\r\nDigest: x\r\n\r\n" % (len(PAGE), PAGE))
    assert (response.status, response.body) == (200, body)


def test_a_redirect_whose_origin_dies_is_a_redirect(site):
    reply = Reply([b"<p>", ConnectionAbortedError()], {"Location": "/", "Content-Length": "9"}, 303)
    assert site.get(reply).status == 303


def test_a_connection_serves_again_after_a_replaced_response(site):
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE)
    with contextlib.closing(connection):
        for site.reply, status in [(Reply([b"<fail>", PAGE]), 502), (Reply([PAGE]), 200)] * 2:
            connection.request("GET", site.origin)
            response = connection.getresponse()
            assert (response.status, bool(response.read())) == (status, True)


def test_curl(site):
    assert curl(site, gzipped_in_chunks(PAGE), "--compressed").stdout == FILTERED
    assert curl(site, Reply([PAGE, b"<fail>"])).returncode in FAILED


def test_a_late_failure_does_not_wait_for_the_origin(site):
    has_failed = threading.Event()
    reply = Reply([PAGE, b"<fail>", has_failed, PAGE])
    try:
        assert curl(site, reply, "--max-time", str(PATIENCE // 3)).returncode in FAILED
    finally:
        has_failed.set()


def test_an_old_origin(site):
    assert curl(site, Reply(chunked(PAGE, 9)), path="/old").stdout == FILTERED
    assert curl(site, Reply([PAGE, b"<fail>"]), path="/old").returncode in FAILED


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
        site.reply = Reply([PAGE, has_begun := threading.Event(), b"<fail>"])
        assert tab.evaluate("fetch('/').then(r => (window.begun = r).status)") == 200
        has_begun.set()
        assert tab.evaluate("begun.text().catch(() => 'failed')") == "failed"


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
