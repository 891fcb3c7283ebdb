import csv
import functools
import gzip
import http.server
import io
import json
import os
import subprocess
import sys
import threading
import zipfile
import zlib
from decimal import Decimal
from pathlib import PurePath

import brotli
import pyarrow.parquet
import pytest

import tagloom
from archives import SITE, link_urls, record
from support import COMMAND, ROOT, run_cli
from tagloom.batch import map_pages, read_pages

PAGE = b"<a href=a-link>a</a>"


def lines(result):
    return result.stdout.decode().splitlines()


@pytest.fixture
def links_of(cli, tmp_path):
    def run(data, *arguments, name="input.warc"):
        (tmp_path / name).write_bytes(data)
        return cli("links", tmp_path / name, *arguments)

    return run


class TestInputs:
    def test_a_folder(self, cli, tmp_path):
        (tmp_path / "sub dir").mkdir()
        (tmp_path / "sub dir" / "b.HTM.gz").write_bytes(gzip.compress(b"<a href=#b>"))
        (tmp_path / "a.html").write_bytes("<a href=#a>".encode("utf-16"))
        (tmp_path / "c.warc.gz").write_bytes(record("c", gzip=True))
        (tmp_path / ".hidden.html").write_bytes(PAGE)
        (tmp_path / "notes.txt").write_bytes(PAGE)
        result = cli("links", tmp_path, "--base-url", SITE + "site")
        assert lines(result) == [
            SITE + "site/a.html#a",
            SITE + "c-link",
            SITE + "site/sub%20dir/b.HTM#b",
        ]
        assert result.returncode == 0
        assert b"3 links from 3 pages in 3 files" in result.stderr

    @pytest.mark.parametrize(
        "data",
        [PAGE, gzip.compress(PAGE), record("a"), record("a", gzip=True)],
        ids=["page", "gzip", "warc", "warc.gz"],
    )
    def test_standard_input(self, data):
        result = run_cli("links", "--base-url", SITE, stdin=data)
        assert (result.returncode, lines(result)) == (0, link_urls("a"))

    def test_a_file_without_a_url_gets_a_hint(self, links_of):
        result = links_of(PAGE + f"<img src={SITE}>".encode(), name="page.html")
        assert lines(result) == [SITE]
        assert b"--base-url" in result.stderr

    def test_the_hint_survives_quiet_and_archives(self, links_of, tmp_path):
        (tmp_path / "page.html").write_bytes(PAGE)
        assert b"1 page had no URL" in links_of(record("a"), tmp_path / "page.html", "-q").stderr
        assert links_of(record("a"), "-q", name="archive").stderr == b""
        assert links_of(PAGE, "-q", "--schemes", "file", name="page.html").stderr == b""

    def test_fsspec_urls(self, cli, tmp_path):
        with zipfile.ZipFile(tmp_path / "crawl.zip", "w") as archive:
            archive.writestr("warcs/a.warc.gz", record("a", gzip=True))
        (tmp_path / "b.warc").write_bytes(record("b"))
        zipped = f"zip://warcs::{(tmp_path / 'crawl.zip').as_uri()}"
        result = cli("links", zipped, tmp_path.as_uri())
        assert lines(result) == link_urls("a", "b"), result.stderr
        output = tmp_path / "out.txt"
        cli("links", f"{tmp_path.as_uri()}/*.warc", "-o", output.as_uri())
        assert output.read_text().split() == link_urls("b")

    def test_http(self, cli, tmp_path):
        (tmp_path / "page.html").write_bytes(PAGE)
        # Longer than the blocks that fsspec would ask for, from a server that has no ranges.
        (tmp_path / "b.warc").write_bytes(
            record("b") + record("long", b" " * (17 << 20)) + record("c")
        )
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            site = f"http://127.0.0.1:{server.server_port}/"
            result = run_cli("links", site + "page.html", site + "gone.html", site + "b.warc")
            server.shutdown()
        assert lines(result) == [site + "a-link", *link_urls("b", "c")]
        assert result.returncode == 1
        assert b"gone.html" in result.stderr

    def test_a_missing_file_does_not_stop_the_others(self, links_of, tmp_path):
        result = links_of(record("a"), tmp_path / "gone.html")
        assert (result.returncode, lines(result)) == (1, link_urls("a"))
        assert b"gone.html: No such file" in result.stderr

    def test_a_missing_extra_is_named(self, links_of, monkeypatch):
        monkeypatch.setitem(sys.modules, "isal.igzip_lib", None)
        result = links_of(record("a", gzip=True))
        assert result.returncode == 1
        assert b"tagloom[batch]" in result.stderr


class TestArchives:
    def test_each_record_has_its_own_type_and_charset(self, links_of):
        archive = (
            record("r", b"<a href=\xe9>", content_type="text/html; charset=cp1251")
            + record("plain", content_type="text/plain")
            + record("stored", kind="resource")
            + record("note", kind="metadata")
        )
        assert lines(links_of(archive)) == [SITE + "%D0%B9", *link_urls("stored")]
        assert lines(links_of(archive, "--content-types", ""))[1:] == link_urls("plain", "stored")

    def test_an_archive_gzipped_as_a_whole(self, links_of):
        result = links_of(gzip.compress(record("a") + record("b")), name="whole.warc.gz")
        assert (result.returncode, lines(result)) == (0, link_urls("a", "b"))

    @pytest.mark.parametrize(
        ("headers", "body"),
        [
            ({"content_encoding": "GZIP"}, gzip.compress(PAGE)),
            ({"content_encoding": "x-gzip"}, gzip.compress(PAGE[:5]) + gzip.compress(PAGE[5:])),
            ({"content_encoding": "deflate"}, zlib.compress(PAGE)),
            ({"content_encoding": "deflate"}, zlib.compress(PAGE, wbits=-15)),
            ({"content_encoding": "br"}, brotli.compress(PAGE)),
            ({"content_encoding": "zstd"}, pyarrow.compress(PAGE, "zstd", asbytes=True)),
            ({"content_encoding": "gzip, br"}, brotli.compress(gzip.compress(PAGE))),
            ({"content_encoding": "utf-8"}, PAGE),
            ({"transfer_encoding": "chunked"}, PAGE),
            (
                {"transfer_encoding": "chunked", "content_encoding": "deflate"},
                b"%x\r\n%s\r\n0\r\n\r\n" % (len(zlib.compress(PAGE)), zlib.compress(PAGE)),
            ),
        ],
        ids=lambda value: " ".join(value.values()) if isinstance(value, dict) else "",
    )
    def test_codings(self, links_of, headers, body):
        result = links_of(record("a", body, **headers) + record("b"))
        assert (result.returncode, lines(result)) == (0, link_urls("a", "b"))

    @pytest.mark.parametrize(
        ("is_gzipped", "damaged"),
        [
            (False, record("x", b"\0" + gzip.compress(b"")[1:], content_encoding="gzip")),
            (False, record("x", gzip.compress(PAGE)[:12], content_encoding="gzip")),
            (False, record("x", bytes(range(255, -1, -1)), content_encoding="br")),
            (False, record("x", b"").replace(b"https://", b"http://[")),
            (False, record("x", b"").replace(b"WARC/1", b"JUNK/1")),
            (False, record("x", b"").replace(b"Content-Length: ", b"Content-Length: 9")),
            (False, record("x", b"").replace(b"Content-Length: ", b"Content-Length: x")),
            (False, b"stray\r\nlines\r\n"),
            (True, gzip.compress(b"stray\r\nlines\r\n")),
            (True, record("x", gzip=True)[:20] + b"\xff" * 50 + record("x", gzip=True)[70:]),
            (True, record("x", gzip=True)[:30]),
        ],
        ids=lambda value: "",
    )
    @pytest.mark.parametrize("place", [0, 1, 2])
    def test_damage_is_counted_once_and_the_rest_go_on(self, links_of, is_gzipped, damaged, place):
        records = [record(path, gzip=is_gzipped) for path in "ab"]
        records.insert(place, damaged)
        result = links_of(b"".join(records))
        assert (result.returncode, lines(result)) == (1, link_urls("a", "b"))
        assert b"input.warc" in result.stderr
        assert b"; 1 damaged" in result.stderr

    @pytest.mark.parametrize(
        ("headers", "encode"),
        [
            ({"content_encoding": "gzip"}, gzip.compress),
            ({"content_encoding": "br"}, lambda body: brotli.compress(body, quality=4)),
            ({"transfer_encoding": "chunked"}, lambda body: b"%x\r\n%s" % (len(body), body)),
        ],
    )
    def test_a_body_that_the_crawler_cut_keeps_its_links(self, links_of, headers, encode):
        body = encode(PAGE + b"".join(b"<p>%d" % number**2 for number in range(5000)))
        archive = record("a", body[:-100], **headers)
        archive = archive.replace(b"WARC-Type", b"WARC-Truncated: length\r\nWARC-Type")
        result = links_of(archive)
        assert (result.returncode, lines(result)) == (0, link_urls("a"))

    @pytest.mark.parametrize("is_gzipped", [False, True])
    def test_an_archive_cut_short_anywhere_is_reported(self, links_of, is_gzipped):
        first, second = (record(path, gzip=is_gzipped) for path in "ab")
        for length in range(1, len(second) - 4, 13):
            result = links_of(first + second[:length])
            assert (result.returncode, lines(result)[:1]) == (1, link_urls("a")), length


class TestOutputs:
    ARCHIVE = record("p", "<a href=x rel='a b' id=1>=1+1 é\u2028</a>".encode())
    ROW = (
        ("url", SITE + "x"),
        ("referrer", SITE + "p"),
        ("tag", "a"),
        ("attribute", "href"),
        ("attrs", {"rel": "a b", "id": "1"}),
        ("rel", ["a", "b"]),
        ("line", 1),
        ("column", 1),
        ("text", "=1+1 é\u2028"),
    )

    def test_json_lines(self, links_of, tmp_path):
        links_of(self.ARCHIVE, "-o", tmp_path / "out.jsonl.gz")
        [line] = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode().splitlines()
        assert json.loads(line) == dict(self.ROW)

    def test_csv_cells_stay_text(self, links_of, tmp_path):
        links_of(self.ARCHIVE, "-o", tmp_path / "OUT.CSV")
        [row] = csv.DictReader(io.StringIO((tmp_path / "OUT.CSV").read_bytes().decode()))
        assert list(row) == list(dict(self.ROW))
        assert (row["text"], row["rel"]) == ("'=1+1 é\u2028", "a b")
        assert json.loads(row["attrs"]) == {"rel": "a b", "id": "1"}

    def test_any_value_but_a_number_stays_text(self, tmp_path):
        row = {"path": PurePath("=a"), "words": ["-a", "b"], "count": -1, "price": Decimal("-1.5")}
        (tmp_path / "a.html").touch()
        output = tmp_path / "out.csv"
        map_pages(lambda page: row, tmp_path / "a.html", output, columns=dict.fromkeys(row, str))
        assert output.read_text().splitlines()[1] == """"'=a","'-a b",-1,-1.5"""

    def test_parquet(self, links_of, tmp_path):
        links_of(self.ARCHIVE, "-o", tmp_path / "out.parquet")
        table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
        [row] = table.to_pylist()
        assert row | {"attrs": dict(row["attrs"])} == dict(self.ROW)

    def test_without_link_data(self, links_of):
        result = links_of(self.ARCHIVE, "--format", "jsonl", "--no-link-data")
        assert json.loads(result.stdout) == dict(self.ROW[:2])

    @pytest.mark.parametrize("name", ["out.txt", "out.csv", "out.parquet"])
    def test_several_cores_write_what_one_does(self, tmp_path, name):
        for number in range(4):
            padding = record("padding", b" " * (1 << 20), content_type="image/png")
            (tmp_path / f"{number}.warc").write_bytes(record(str(number)) + padding + b"junk\r\n")
        read = pyarrow.parquet.read_table if "parquet" in name else lambda path: path.read_text()
        outputs = []
        for jobs in (1, 2):
            result = run_cli("links", tmp_path, "-o", tmp_path / name, "-j", jobs)
            assert b"4 links from 4 pages in 4 files" in result.stderr
            assert b"4 damaged" in result.stderr
            outputs.append(read(tmp_path / name))
        assert outputs[0] == outputs[1]

    def test_a_failed_run_leaves_the_old_output(self, tmp_path):
        (tmp_path / "a.warc").write_bytes(record("a"))
        (tmp_path / "out.jsonl").write_text("old")
        with pytest.raises(SystemExit):
            map_pages(lambda page: sys.exit(), tmp_path, tmp_path / "out.jsonl")
        assert sorted(os.listdir(tmp_path)) == ["a.warc", "out.jsonl"]
        assert (tmp_path / "out.jsonl").read_text() == "old"

    def test_a_terminal_gets_a_progress_bar(self, tmp_path):
        (tmp_path / "a.warc").write_bytes(record("a"))
        screen, terminal = os.openpty()
        subprocess.run([*COMMAND, "links", tmp_path], stdout=subprocess.DEVNULL, stderr=terminal)
        assert b"%  0 pages" in os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "a b#f b#f"),
        (["--unique"], "a b#f"),
        (["--normalize"], "a b b"),
        (["--normalize-steps", "no-remove-fragment,add-trailing-slash"], "a/ b/#f b/#f"),
        (["--tags", "link.href,img.src", "--tags", "q"], "l b#f b#f body"),
        (["--ignore-nofollow", "--comments", "--select", "p"], "a n c"),
        (["--not-select", "p", "--schemes", "tel"], "tel:1"),
        (["--between", "<p>", "</p>", "--not-between", "<p>", "</a>", "--comments"], "c"),
        (["--max-length", str(len(SITE) + 1)], "a"),
        (["--robots"], ""),
        (["--content-type", "text/plain"], ""),
        (["--config", "links.toml"], "a"),
        (["--config", "links.toml", "--no-unique", "--select", "img"], "b#f b#f"),
    ],
    ids=str,
)
def test_options(cli, arguments, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.toml").write_text("version = 1\nselect = ['p']\nunique = true")
    page = """<meta name=robots content=none><link href=l><p><a href=a></a><a href=n rel=nofollow>
        </a><!-- <a href=c> --></p><img src=b#f><img src=b#f><q>body</q><a href=tel:1>"""
    result = cli("links", "--base-url", SITE, "-q", *arguments, stdin=page)
    assert result.stdout.decode().replace(SITE, "").split() == expected.split()
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-o", "out.xlsx"],
        ["--base-url", "example.com"],
        ["--select", "p:has(a)"],
        ["--between", "(", ")"],
        ["--normalize-steps", "nonsense"],
        ["--config", "gone.toml"],
        ["--scheduler", "tcp://127.0.0.1:1"],
        ["-j", "0"],
    ],
    ids=str,
)
def test_wrong_usage(cli, arguments):
    assert cli("links", *arguments).returncode == 2


def test_a_function_of_ones_own(tmp_path):
    def words(page):
        yield {"url": page.url, "share": 1 / len(tagloom.parse(page.source).text.split())}

    (tmp_path / "a.warc").write_bytes(record("a", b"x y") + record("b", b"") + record("c", b"z"))
    columns = {"url": str, "share": float}
    summary = map_pages(words, tmp_path, tmp_path / "out.parquet", columns=columns)
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["share"].to_pylist() == [0.5, 1]
    [problem] = summary.problems
    assert SITE + "b" in problem.name
    assert problem.message.startswith("ZeroDivisionError")


def test_read_pages(tmp_path):
    (tmp_path / "a.warc").write_bytes(record("a", b"one") + b"junk\r\n")
    pages = read_pages(tmp_path)
    assert next(pages).read() == b"one"
    with pytest.raises(OSError, match=r"a\.warc"):
        next(pages)


def test_read_pages_names_a_damaged_body(tmp_path):
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(PAGE)[:-9])
    with pytest.raises(OSError, match=r"a\.html\.gz: the gzip data is cut short"):
        [page.read() for page in read_pages(tmp_path)]


def test_read_pages_checks_its_options(tmp_path):
    (tmp_path / "a.warc").write_bytes(record("a") + record("b", content_type="text/plain"))
    assert [page.url for page in read_pages(tmp_path, content_types="Text/Plain")] == [SITE + "b"]
    with pytest.raises(ValueError, match="base_url must be absolute"):
        next(read_pages(tmp_path, base_url="example.com"))


@pytest.mark.parametrize(("name", "data"), [("a.html", PAGE), ("a.warc", record("a", PAGE))])
def test_a_page_that_is_read_again_or_late_is_not_taken_for_empty(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    for page in read_pages(tmp_path):
        assert tagloom.parse(page.source).text == "a"
        with pytest.raises(RuntimeError, match="can be read once"):
            tagloom.parse(page.source)
    [page] = read_pages(tmp_path)
    with pytest.raises(RuntimeError, match="can be read once"):
        page.read()


def test_the_link_graph_example(tmp_path):
    page = b"<a href=//other.test/1></a><a href=//other.test/2></a><a href=/own></a>"
    (tmp_path / "a.warc.gz").write_bytes(
        record("a", page, gzip=True) + gzip.compress(b"junk\r\n") + record("b", page, gzip=True)
    )
    command = [sys.executable, ROOT / "examples" / "link_graph.py", tmp_path / "a.warc.gz"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "example.com\tother.test\t4\n")
    assert "a.warc.gz, at or after byte" in result.stderr
