"""Archives as crawlers write them, and what a page keeps of its response."""

import bz2
import datetime
import gzip
import io
import json
import pickle
import random
import zipfile
import zlib

import brotli
import fastwarc
import pyarrow.parquet
import pytest
from warcio.archiveiterator import ArchiveIterator

from archives import SITE, link_urls, raw_record, record
from tagloom._io.codings import zstd_module
from tagloom.batch import Page, map_pages, read_pages
from tagloom.batch._records import Archive

zstd = zstd_module()
PAGE = b"<a href=a-link>a</a>"
LONG = b"".join(b"<p>%d" % number**3 for number in range(30_000))
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CHUNKED = HEAD + b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def saved(tmp_path):
    def save(data, name="crawl.warc"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def bodies(path, **options):
    return [page.read() for page in read_pages(path, **options)]


def outcome(path):
    """The last part of each page's URL, and the problems."""
    rows = io.BytesIO()

    def url(page):
        page.read()
        return {"url": page.url.removeprefix(SITE)}

    summary = map_pages(url, path, rows, workers=1)
    return rows.getvalue().decode().split(), [str(problem) for problem in summary.problems]


def in_chunks(body, size, end=b"\r\n"):
    pieces = (body[start : start + size] for start in range(0, len(body), size))
    return b"".join(b"%x%s%s%s" % (len(piece), end, piece, end) for piece in pieces)


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as package:
        for name, data in members.items():
            package.writestr(name, data)
    return out.getvalue()


class TestBodies:
    @pytest.mark.parametrize("header", ["Content-Encoding", "Transfer-Encoding"])
    @pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd", "gzip, br", "chunked"])
    def test_stored_decoded_whatever_it_starts_with(self, saved, header, coding):
        texts = [bytes([first]) + PAGE * 30 for first in (*range(32, 256), 9, 10, 13)]
        texts += [b"", b"0", b"x", b"1\n" + PAGE, LONG, PAGE.decode().encode("utf-16")]
        head = HEAD + f"{header}: {coding}\r\n\r\n".encode()
        assert bodies(saved(b"".join(raw_record("a", head + text) for text in texts))) == texts

    @pytest.mark.parametrize(
        ("label", "encode"),
        [
            ("gzip", gzip.compress),
            ("deflate", zlib.compress),
            ("deflate", lambda body: zlib.compress(body, 0, wbits=-15)),
            ("br", lambda body: brotli.compress(body, quality=0)),
            ("zstd", zstd.compress),
            ("deflate", gzip.compress),
            ("gzip", zlib.compress),
            ("gzip, br", gzip.compress),
            ("br, gzip", lambda body: brotli.compress(body, quality=1)),
        ],
    )
    def test_coded_even_under_the_wrong_name(self, saved, label, encode):
        texts = [b"", b"x", PAGE, LONG]
        archive = b"".join(record("a", encode(text), content_encoding=label) for text in texts)
        assert bodies(saved(archive)) == texts

    @pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
    def test_text_in_a_coding_that_the_headers_omit(self, saved, pack):
        packed = pack(PAGE)
        records = [record("a", packed, content_encoding=word) for word in ("identity", "utf-8")]
        records += [record("a", packed), raw_record("a", CHUNKED + in_chunks(packed, 1))]
        records.append(record("a", gzip.compress(packed), content_encoding="gzip"))
        records.append(record("download", packed, content_type="application/octet-stream"))
        assert bodies(saved(b"".join(records)), content_types=()) == [PAGE] * 5 + [packed]

    def test_a_coding_that_cannot_be_read_is_reported(self, saved):
        packed = random.Random(11).randbytes(900)
        records = [record("a", body, content_encoding="dcb") for body in (packed, PAGE)]
        wide = {"content_type": "text/html; charset=utf-16le", "content_encoding": "utf-16"}
        records.append(record("b", PAGE.decode().encode("utf-16le"), **wide))
        urls, [problem] = outcome(saved(b"".join(records)))
        assert urls == ["a", "b"]
        assert "the coding 'dcb'" in problem

    @pytest.mark.parametrize("end", [b"\r\n", b"\n", b";name=value\r\n"])
    @pytest.mark.parametrize(
        "last", [b"0\r\n\r\n", b"0\n\n", b"0\r\nTrailer: x\r\n\r\n", b"0", b""]
    )
    def test_chunks(self, saved, end, last):
        forms = [(PAGE, 1), (PAGE, 100), (LONG, 1000), (LONG, 300_000)]
        blocks = [in_chunks(body, size, end[-2:]) for body, size in forms]
        blocks = [block.replace(end[-2:], end, 1) for block in blocks]
        archive = b"".join(raw_record("a", CHUNKED + block + last) for block in blocks)
        assert bodies(saved(archive)) == [body for body, _ in forms]

    @pytest.mark.parametrize("rest", [b"ff\r\n<p>", b"2\r\n<p>text\r\n0\r\n\r\n"])
    def test_broken_chunks_are_reported_after_their_links(self, cli, saved, rest):
        result = cli("links", saved(raw_record("a", CHUNKED + in_chunks(PAGE, 99) + rest)))
        assert (result.returncode, result.stdout.decode().split()) == (1, link_urls("a"))

    def test_interim_replies(self, saved):
        interim = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
        page = next(pages := read_pages(saved(raw_record("a", interim + HEAD + b"\r\n" + PAGE))))
        assert (page.status, list(page.headers), page.read()) == (200, ["content-type"], PAGE)
        pages.close()

    def test_a_reply_with_no_headers_at_all(self, saved):
        assert bodies(saved(raw_record("a", PAGE + b"\n\n<p>"))) == [PAGE + b"\n\n<p>"]


class TestContainers:
    RECORDS = tuple(record(path) for path in "abc")

    @pytest.mark.parametrize(
        "change",
        [
            lambda data: data.replace(b"Content-Length", b"content-length"),
            lambda data: data.replace(b"WARC-Type: response", b"warc-type:Response"),
            lambda data: data.replace(b"WARC/1.0", b"WARC/0.18"),
            lambda data: data.replace(b"WARC/1.0\r\n", b"\r\n\nWARC/1.0\n"),
            lambda data: data.replace(b"URI: ", b"URI:\r\n  "),
            lambda data: data.removesuffix(b"\r\n\r\n"),
            lambda data: b"\xef\xbb\xbf" + data,
        ],
    )
    @pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
    def test_ways_to_write_a_record(self, saved, change, pack):
        archive = b"".join(pack(change(each)) for each in self.RECORDS)
        assert outcome(saved(archive, "no-suffix")) == (["a", "b", "c"], [])

    @pytest.mark.parametrize("packs_dictionary", [False, True])
    def test_zstd_with_a_dictionary_as_fastwarc_reads_it(self, saved, packs_dictionary):
        dictionary = zstd.train_dict([record(str(number)) for number in range(40)], 2000)
        frame = (zstd.compress if packs_dictionary else bytes)(dictionary.dict_content)
        data = b"\x5d\x2a\x4d\x18" + len(frame).to_bytes(4, "little") + frame
        data += b"".join(zstd.compress(each, zstd_dict=dictionary) for each in self.RECORDS)
        path = saved(data, "crawl.warc.zst")
        assert len(list(fastwarc.ArchiveIterator(io.BytesIO(data)))) == 3
        assert outcome(path.parent) == (["a", "b", "c"], [])

    @pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
    def test_wacz(self, saved, method):
        a, b, c = self.RECORDS
        members = {
            "datapackage.json": "{}",
            "archive/1.warc.gz": gzip.compress(a),
            "archive/2.warc": b,
            "inner.wacz": zipped({"archive/3.warc": c}),
        }
        assert outcome(saved(zipped(members, method), "a.wacz").parent) == (["a", "b", "c"], [])

    def test_a_damaged_member_of_a_wacz_costs_only_itself(self, saved):
        data = zipped({"1.warc": self.RECORDS[0], "2.warc": self.RECORDS[1]})
        urls, [problem] = outcome(saved(data.replace(b"a-link", b"x-link"), "a.wacz"))
        assert urls == ["b"]
        assert "1.warc: Bad CRC" in problem

    @pytest.mark.parametrize("pack", [bytes, gzip.compress])
    def test_arc_as_warcio_reads_it(self, saved, pack):
        about = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
        blocks = {b"filedesc://a.arc": about, b"http://a.test/a b": HEAD + b"\r\n" + PAGE}
        data = b"".join(
            pack(b"%s 192.0.2.1 20260102030405 text/html %d\n%s\n" % (url, len(block), block))
            for url, block in blocks.items()
        )
        theirs = [each.content_stream().read() for each in ArchiveIterator(io.BytesIO(data))]
        folder = saved(data, "a.arc.gz" if pack is gzip.compress else "a.arc").parent
        found = [(page.url, page.date.second, page.read()) for page in read_pages(folder)]
        assert found == [("http://a.test/a b", 5, theirs[1])]

    def test_a_page_in_zstd(self, saved):
        assert bodies(saved(zstd.compress(LONG), "page.html.zst")) == [LONG]

    @pytest.mark.parametrize(
        ("data", "name", "format"),
        [
            (b"%PDF-1.7\n", "a.html", "a PDF document"),
            (gzip.compress(b"\x89PNG\r\n\x1a\n"), "a.gz", "a PNG image"),
            (bz2.compress(record("a")), "a.warc.bz2", "bzip2 data"),
            (bz2.compress(record("a")), "a.warc", "bzip2 data"),
            (zipped({"a.html": PAGE}), "a.zip", "a ZIP archive"),
            (b'{\n "log": {"entries": []}}', "a.har", "HAR"),
            (b"From: <Saved by Blink>\r\n", "a.mhtml", "MHTML"),
            (b" CDX N b a m s k r M S V g\n", "a.cdx", "a CDX index"),
            (PAGE.decode().encode("utf-16le"), "a.html", "pass --encoding"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_other_formats_are_refused_by_name(self, cli, saved, data, name, format):
        result = cli("links", saved(data, name))
        assert result.returncode == 1
        assert format in result.stderr.decode()

    def test_other_formats_are_given_to_whoever_asks_for_them(self, saved):
        assert bodies(saved(b"%PDF-1.7", "a.pdf"), content_types=()) == [b"%PDF-1.7"]


class TestDamage:
    @pytest.mark.parametrize("pack", [bytes, gzip.compress])
    def test_a_download_that_left_zeros_is_reported(self, saved, pack):
        a, b = pack(record("a")), pack(record("b", LONG))
        for written in (0, len(a) + len(b) // 2):
            _, problems = outcome(saved((a + b)[:written].ljust(len(a + b), b"\0")))
            assert problems
        padded = a + pack(record("b", PAGE + bytes(9))) + bytes(10_000)
        assert outcome(saved(padded)) == (["a", "b"], [])
        assert outcome(saved(pack(b""))) == ([], [])

    def test_a_page_that_goes_on_in_another_record_is_reported(self, saved):
        rest = raw_record("a", PAGE).replace(b"Type: response", b"Type: continuation")
        urls, [problem] = outcome(saved(record("a") + rest + record("b")))
        assert urls == ["a", "b"]
        assert "the rest of a page" in problem

    @pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
    @pytest.mark.parametrize("is_whole", [False, True])
    @pytest.mark.parametrize("excess", [-30, 6, 300, 10**6])
    def test_a_wrong_length_costs_no_other_record(self, saved, pack, is_whole, excess):
        block = HEAD + b"\r\n" + PAGE * 9
        wrong = raw_record("x", block).replace(b"%d" % len(block), b"%d" % (len(block) + excess))
        records = [record("a"), wrong, record("b"), record("c")]
        archive = pack(b"".join(records)) if is_whole else b"".join(map(pack, records))
        urls, problems = outcome(saved(archive))
        assert (urls, len(problems)) == (["a", "x", "b", "c"], 1)

    @pytest.mark.parametrize("pack", [bytes, gzip.compress])
    def test_a_long_record_that_holds_an_archive(self, saved, pack):
        body = record("inner") + bytes(5 << 20) + record("inner")
        assert bodies(saved(pack(record("a", body)) + pack(record("b", PAGE)))) == [body, PAGE]

    @pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
    def test_random_damage_spares_the_other_records(self, saved, pack):
        chance = random.Random(11)
        a, x, b, c = (pack(record(path)) for path in "axbc")
        for _ in range(150):
            start = chance.randrange(len(x))
            end = chance.randint(start, len(x))
            damaged = x[:start] + chance.randbytes(chance.randrange(9)) + x[end:]
            urls, problems = outcome(saved(a + damaged + b + c))
            assert {"a", "c"} <= {*urls}
            assert problems or "b" in urls
            assert len(urls) == len({*urls})

    @pytest.mark.parametrize(
        ("coding", "unit"),
        [("gzip", b"\x1f\x8b\x08\x08"), (None, raw_record("a", b"").replace(b": 0", b": 3999999"))],
        ids=["false members", "long lengths"],
    )
    def test_the_search_for_a_record_reads_a_bounded_amount(self, coding, unit):
        class Counted(io.BytesIO):
            total = 0

            def read(self, size):
                self.total += len(data := super().read(size))
                return data

        file, reports = Counted(unit * (400_000 // len(unit))), []
        list(Archive(file, coding, (), lambda *report: reports.append(report)))
        assert reports
        assert file.total < 100 << 20


class TestResponses:
    ARCHIVE = (
        record(
            "a", "<meta charset=latin1><title>Café".encode(), content_type="text/html;charset=utf-8"
        )
        + raw_record(
            "b",
            b"HTTP/1.1 404 Not Found\r\nX-Robots-Tag: a\r\nx-robots-tag: caf\xe9,\r\n b\r\n\r\n",
            "WARC-Date: 2026-01-02T03:04:05.5Z",
            "WARC-Record-ID: <urn:uuid:b>",
            "WARC-Truncated: length",
        )
        + record("c", status="301 Moved")
        + record("d", kind="resource")
    )

    def test_a_page_keeps_its_response(self, saved):
        pages = read_pages(saved(self.ARCHIVE))
        assert next(pages).parse().title == "Café"
        b, c, d = pages
        assert (b.status, b.record_id, b.truncated) == (404, "<urn:uuid:b>", "length")
        assert b.date == datetime.datetime(2026, 1, 2, 3, 4, 5, 500_000, datetime.UTC)
        assert pickle.loads(pickle.dumps(b.headers))["X-ROBOTS-tag"] == "a, café, b"
        assert (c.truncated, d.status, d.headers) == (None, None, None)

    def test_a_file_has_none(self, saved):
        for page in (*read_pages(saved(PAGE, "a.html")), Page(SITE, [PAGE], None, "name")):
            assert {page.status, page.headers, page.date, page.record_id, page.truncated} == {None}

    @pytest.mark.parametrize(
        ("statuses", "paths"),
        [(200, "ad"), ("4xx", "bd"), (range(200, 400), "acd"), (None, "abcd")],
    )
    def test_choosing_by_status(self, saved, statuses, paths):
        pages = read_pages(saved(self.ARCHIVE), statuses=statuses)
        assert [page.url for page in pages] == [SITE + path for path in paths]

    def test_the_commands_choice(self, cli, saved):
        result = cli("links", saved(self.ARCHIVE), "--status", "200,4XX")
        assert result.stdout.decode().split() == link_urls("d")
        assert b"1 record of other types or statuses skipped" in result.stderr
        assert cli("links", saved(self.ARCHIVE), "--status", "ok").returncode == 2


@pytest.mark.parametrize("count", [1, 1500])
@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("out.parquet", {"url": "cut \ud83d"}),
        ("out.parquet", {"url": ["x"]}),
        ("out.parquet", {"count": 1.5}),
        ("out.parquet", {"count": 1 << 70}),
        ("out.parquet", {"words": "one"}),
        ("out.parquet", "no dict"),
        ("out.jsonl", {"url": object()}),
        ("out.jsonl", {"url": float("nan")}),
        ("out.csv", {"url": "cut \ud83d"}),
        ("out.txt", {"url": "two\nlines"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_row_that_cannot_be_written_costs_its_page(saved, tmp_path, name, row, count):
    def rows(page):
        yield from [{"url": page.url}] * count
        if page.url.endswith("b"):
            yield row

    archive, output = saved(b"".join(map(record, "abc"))), tmp_path / name
    columns = {"url": str, "count": int, "words": list[str]}
    summary = map_pages(rows, archive, output, columns=columns)
    [problem] = summary.problems
    assert (SITE + "b" in problem.name, summary.rows) == (True, 2 * count)
    is_text = name != "out.parquet"
    written = output.read_text() if is_text else str(pyarrow.parquet.read_table(output).to_pylist())
    assert [written.count(SITE + path) for path in "abc"] == [count, 0, count]


def test_a_pages_date_can_be_written(saved, tmp_path):
    archive = saved(raw_record("a", HEAD, "WARC-Date: 2026-01-02T03:04:05Z"))
    for name in ("a.jsonl", "a.parquet"):
        columns = {"date": datetime.datetime}
        map_pages(lambda page: {"date": page.date}, archive, tmp_path / name, columns=columns)
    [row] = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    text = json.loads((tmp_path / "a.jsonl").read_text())["date"]
    assert text == row["date"].isoformat() == "2026-01-02T03:04:05+00:00"
