"""Inputs that come through fsspec, and storage that fails."""

import gzip
import http.server
import random
import threading
import zipfile

import brotli
import fsspec
import pytest

from archives import SITE, link_urls, record
from tagloom.batch import _storage, read_pages

PATHS = [str(number) for number in range(20)]
ARCHIVE = b"".join(
    record(path, b"<a href=%s-link>%s" % (path.encode(), noise), gzip=True)
    for path in PATHS
    for noise in [random.Random(path).randbytes(20_000).hex().encode()]
)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(_storage, "PAUSES", (0, 0, 0))


def urls(result):
    return result.stdout.decode().split()


class UnsteadyFile(fsspec.spec.AbstractBufferedFile):
    def _fetch_range(self, start, end):
        return self.fs.cat_file(self.path, start, end)


class Unsteady(fsspec.AbstractFileSystem):
    """One file, whose reads past a place go to `fault` while there are `failures` left."""

    cachable = False
    data, failures, fault = ARCHIVE, 0, None

    def info(self, path, **_):
        return {"name": path, "size": len(self.data), "type": "file"}

    def _open(self, path, **_):
        return UnsteadyFile(self, path, cache_type="none")

    def cat_file(self, path, start, end):
        if end > len(ARCHIVE) // 2 and self.failures:
            Unsteady.failures -= 1
            return Unsteady.fault()
        return self.data[start:end]


def reset():
    raise ConnectionResetError("the peer is gone")


@pytest.fixture
def unsteady(monkeypatch):
    fsspec.register_implementation("unsteady", Unsteady)

    def prepare(failures, fault, data=ARCHIVE):
        for name, value in {"failures": failures, "fault": fault, "data": data}.items():
            monkeypatch.setattr(Unsteady, name, value)
        return "unsteady://crawl"

    return prepare


@pytest.mark.parametrize("fault", [reset, bytes], ids=["an error", "an early end"])
class TestFailingStorage:
    def test_a_passing_failure_costs_nothing(self, cli, unsteady, fault):
        result = cli("links", unsteady(3, fault))
        assert (result.returncode, urls(result), Unsteady.failures) == (0, link_urls(*PATHS), 0)

    @pytest.mark.parametrize("data", [ARCHIVE, b"<p>" * len(ARCHIVE)], ids=["archive", "page"])
    def test_a_lasting_one_is_not_called_damage(self, cli, unsteady, fault, data):
        result = cli("links", "-q", "--base-url", SITE, unsteady(99, fault, data))
        [message] = result.stderr.decode().splitlines()
        assert result.returncode == 1
        assert "unsteady://crawl: reading failed at byte" in message


def test_a_file_that_changes_meanwhile_is_not_pieced_together(unsteady):
    def grow():
        Unsteady.data = record("new", gzip=True) + ARCHIVE
        reset()

    with pytest.raises(OSError, match="changed while it was being read"):
        list(read_pages(unsteady(1, grow)))


@pytest.mark.parametrize(
    ("inside", "paths"),
    [("*.warc", "a"), ("**/*.warc", "ab"), ("", "ab"), ("sub/b*", "b"), ("su?/*", "b")],
)
def test_patterns_in_a_zip(cli, tmp_path, monkeypatch, inside, paths):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("c.zip", "w") as package:
        package.writestr("a.warc", record("a"))
        package.writestr("sub/b.warc", record("b"))
    result = cli("links", f"zip://{inside}::c.zip")
    assert (result.returncode, urls(result)) == (0, link_urls(*paths))
    assert cli("links", f"zip://{inside}::c.zip", "-o", "c.zip", "--format", "urls").returncode
    assert zipfile.is_zipfile("c.zip")


class Site(http.server.BaseHTTPRequestHandler):
    SITEMAP = b"<urlset><url><loc>https://example.com/a-link</loc></url></urlset>"

    def do_GET(self):
        self.server.requests.append(self.path)
        is_first = self.server.requests.count(self.path) == 1
        status, headers, body = {
            "/old": (301, {"Location": "/new/page"}, b""),
            "/new/page": (200, {"Content-Type": "text/html; charset=cp1251"}, b"<a href=\xe9>"),
            "/map.xml": (200, {"Content-Type": "application/xml"}, self.SITEMAP),
            "/map.txt": (200, {"Content-Type": "text/plain"}, self.SITEMAP),
            "/map.gz": (200, {"Content-Type": "application/gzip"}, gzip.compress(self.SITEMAP)),
            "/coded": (200, {"Content-Encoding": "gzip"}, gzip.compress(self.SITEMAP)),
            "/bytes.gz": (
                200,
                {"Content-Type": "binary/octet-stream"},
                gzip.compress(self.SITEMAP),
            ),
            "/br": (200, {"Content-Encoding": "br"}, brotli.compress(self.SITEMAP)),
            "/std::map": (200, {}, self.SITEMAP),
            "/%C3%A9?signed=%2F%7e": (200, {}, self.SITEMAP),
            "/empty": (200, {"Content-Encoding": "gzip"}, b""),
            "/coded-short": (200, {"Content-Encoding": "gzip"}, gzip.compress(self.SITEMAP)[:-20]),
            "/coded-cut": (200, {"Content-Encoding": "gzip"}, gzip.compress(ARCHIVE)),
            "/busy": (503 if is_first else 200, {}, self.SITEMAP),
            "/image": (200, {"Content-Type": "image/png"}, self.SITEMAP),
            "/cut": (200, {"Content-Type": "application/warc"}, ARCHIVE),
            "/changing": (200, {}, ARCHIVE if is_first else record("new", gzip=True) + ARCHIVE),
        }[self.path]
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: 300_000 if is_first else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class TestTheWeb:
    def test_a_page_has_its_final_url_and_its_charset(self, cli, site):
        assert urls(cli("links", site + "old")) == [site + "new/%D0%B9"]
        assert urls(cli("links", site + "old", "--base-url", SITE)) == [SITE + "%D0%B9"]
        [page] = read_pages(site.replace("//", "//user:secret@") + "old")
        assert (page.status, page.headers["content-length"]) == (200, "10")
        assert page.date.year > 2000
        assert "secret" not in page.url + page.name

    @pytest.mark.parametrize(
        "path", ["map.xml", "map.txt", "map.gz", "bytes.gz", "coded", "br", "busy"]
    )
    def test_text_and_xml_are_read(self, cli, site, path):
        result = cli("links", site + path, "--tags", "loc")
        assert (result.returncode, urls(result)) == (0, link_urls("a"))

    def test_other_types_are_refused(self, cli, site):
        result = cli("links", site + "image", "--tags", "loc")
        assert (result.returncode, urls(result)) == (1, [])
        assert b"image/png" in result.stderr

    @pytest.mark.parametrize("path", ["std::map", "é?signed=%2F%7e"])
    def test_the_url_is_asked_for_as_a_browser_would(self, cli, site, path):
        result = cli("links", site + path, "--tags", "loc")
        assert (result.returncode, urls(result)) == (0, link_urls("a"))

    def test_a_coding_that_ends_early_is_reported(self, cli, site):
        result = cli("links", site + "coded-short")
        assert result.returncode == 1
        assert b"cut short" in result.stderr
        assert cli("links", site + "empty").returncode == 0

    @pytest.mark.parametrize("path", ["cut", "coded-cut"])
    def test_a_download_that_is_cut_goes_on(self, cli, site, path):
        result = cli("links", site + path)
        assert (result.returncode, urls(result)) == (0, link_urls(*PATHS))

    def test_one_that_changes_meanwhile_is_not_pieced_together(self, cli, site):
        result = cli("links", site + "changing")
        assert result.returncode == 1
        assert b"changed while it was being read" in result.stderr
