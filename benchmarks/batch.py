"""Archives: their links into Parquet against a peer's glue, memory, and a folder on two cores.
Also tagloom.data on awkward shapes."""

import functools
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tagloom
from benchmarks import awkward, scaling
from benchmarks.measure import Figure, Race, WrongResultError, best_times, memory_growth, page_set
from tagloom.cli import main

MIB = 1 << 20
WEB = ("http:", "https:", "ftp:")
SOURCES = {"a": "href", "img": "src", "iframe": "src", "frame": "src"}
ROWS_PER_GROUP = 100_000

# What the estimate for a whole crawl assumes: Common Crawl's files are about this big, unzipped.
CRAWL_FILES = 100_000
MEGABYTES_PER_FILE = 5_000


def archive_of(pages):
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    out = io.BytesIO()
    writer = WARCWriter(out, gzip=True)
    for number, page in enumerate(pages):
        fields = [("Content-Type", "text/html; charset=utf-8")]
        headers = StatusAndHeaders("200 OK", fields, protocol="HTTP/1.1")
        url, body = f"https://example.com/{number}", io.BytesIO(page)
        writer.write_record(writer.create_warc_record(url, "response", body, http_headers=headers))
    return out.getvalue()


@functools.cache
def scratch():
    """A folder that lasts as long as this process."""
    return tempfile.TemporaryDirectory()


class Crawl:
    """A gzipped WARC file. Its length is that of its pages, by which speeds are given."""

    def __init__(self, name, copies):
        pages = page_set(name)
        self.size = copies * sum(map(len, pages))
        self.path = Path(scratch().name, f"{name}-{copies}.warc.gz")
        self.path.write_bytes(archive_of(pages) * copies)

    def __len__(self):
        return self.size


def crawls():
    return {"news": [Crawl("news", 1)], "dense": [Crawl("dense", 10)]}


def to_parquet(path):
    output = path.with_suffix(".ours.parquet")
    if main(["links", str(path), "-o", str(output), "--ignore-nofollow", "-j", "1", "-q"]):
        raise WrongResultError(f"the links of {path.name} could not be written")
    return output


def rows_with_turbohtml(page, url):
    """It does less: it keeps hidden text, and knows no refresh and no robots meta."""
    import can_ada
    import turbohtml

    document, base = turbohtml.parse(page, encoding="utf-8"), can_ada.parse(url)
    if (declared := document.select_one("base[href]")) is not None:
        base += declared.attrs["href"]
    for element in document.select("a[href], img[src], iframe[src], frame[src]"):
        tag, attrs = element.tag, dict(element.attrs)
        try:
            target = (base + attrs.pop(SOURCES[tag])).href
        except (TypeError, ValueError):
            continue
        if target.startswith(WEB):
            yield {
                "url": target,
                "referrer": url,
                "tag": tag,
                "attribute": SOURCES[tag],
                # It gives class and rel as lists of words.
                "attrs": {k: " ".join(v) if type(v) is list else v for k, v in attrs.items()},
                "rel": attrs.get("rel", []),
                "line": element.source_line,
                "column": element.source_col,
                "text": " ".join(element.text.split()) if tag == "a" else None,
            }


def to_parquet_with_glue(crawl):
    import pyarrow as arrow
    import pyarrow.parquet
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    text, number = arrow.string(), arrow.int64()
    schema = arrow.schema(
        dict.fromkeys(("url", "referrer", "tag", "attribute"), text)
        | {"attrs": arrow.map_(text, text), "rel": arrow.list_(text)}
        | {"line": number, "column": number, "text": text}
    )
    output, rows = crawl.path.with_suffix(".theirs.parquet"), []
    with crawl.path.open("rb") as file, pyarrow.parquet.ParquetWriter(output, schema) as writer:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            rows += rows_with_turbohtml(record.reader.read(), record.headers["WARC-Target-URI"])
            if len(rows) >= ROWS_PER_GROUP:
                writer.write_table(arrow.Table.from_pylist(rows, schema))
                rows = []
        writer.write_table(arrow.Table.from_pylist(rows, schema))
    return output


def same_rows(ours, theirs):
    import pyarrow.parquet

    tables = [pyarrow.parquet.read_table(path) for path in (ours, theirs)]
    mine, others = (
        {
            (row["url"], row["referrer"], row["tag"], row["line"], *row["rel"], *dict(row["attrs"]))
            for row in table.to_pylist()
        }
        for table in tables
    )
    has_same_columns = tables[0].column_names == tables[1].column_names
    return has_same_columns and len(mine ^ others) < len(mine) / 20


def converting(path):
    import pyarrow.parquet

    return lambda: pyarrow.parquet.read_metadata(to_parquet(path)).num_rows


def memory(rounds):
    for copies in (5, 50):
        crawl = Crawl("news", copies)
        growth, count = memory_growth(converting, crawl.path)
        yield f"{count:,} links from {len(crawl) / 1e6:,.0f} MB: grew by {growth / MIB:.0f} MiB"


def children_time():
    times = os.times()
    return times.children_user + times.children_system


def cores(rounds, files=16, copies=3):
    """Of the whole command. The gain of two cores is by the wall clock, so they must be idle."""
    crawl = Crawl("news", copies)
    megabytes = files * len(crawl) / 1e6
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            Path(folder, f"{number}.warc.gz").hardlink_to(crawl.path)

        def run(jobs, suffix):
            output = Path(folder, f"on-{jobs}{suffix}")
            command = [sys.executable, "-m", "tagloom", "links", folder, "-q", "-o", output]
            subprocess.run([*command, "--jobs", str(jobs)], check=True)

        for suffix in (".txt", ".parquet"):
            runs = {jobs: functools.partial(run, jobs, suffix) for jobs in (1, 2)}
            seconds = best_times(runs, min(rounds, 3), time.perf_counter)
            rate = megabytes / best_times({1: runs[1]}, min(rounds, 3), children_time)[1]
            hours = CRAWL_FILES * MEGABYTES_PER_FILE / rate / 3600
            yield (
                f"to {suffix}: {rate:.0f} MB/s of pages on one core; two are "
                f"{seconds[1] / seconds[2]:.2f} times as fast (target: 1.7)"
            )
            yield (
                f"  {CRAWL_FILES:,} files x {MEGABYTES_PER_FILE:,} MB / {rate:.0f} MB/s = "
                f"{hours:,.0f} core-hours, or {hours / 256:.1f} hours on 256 cores"
            )
        if Path(folder, "on-1.txt").read_bytes() != Path(folder, "on-2.txt").read_bytes():
            raise WrongResultError("one core and two wrote different links")


DATA_SHAPES = {
    "overlapping_cells": lambda size: (
        b"<table>" + b"<tr><td colspan=9><td colspan=9 rowspan=2><tr><td colspan=99>" * (size // 60)
    ),
    "deep_directions": lambda size: (
        b"<p dir=auto>" + b"<q>1<input name=a dirname=b>" * (size // 28)
    ),
    "deep_options": lambda size: b"<select name=a>" + b"<div><option>a</option>" * (size // 23),
    "broken_json": lambda size: b"<script type=application/ld+json>{</script>" * (size // 43),
}


def read_data(page):
    document = tagloom.parse(b"<form>" + page)
    tagloom.data.metadata(document)
    tagloom.data.form_values(document.select_one("form"))
    if table := document.select_one("table"):
        tagloom.data.table_rows(table)


def data_growth(rounds, size=20_000):
    for name, shape in (awkward.all_shapes() | DATA_SHAPES).items():
        if name not in awkward.CLONING:
            yield f"{name:32}{scaling.growth(read_data, shape, size, rounds):6.1f}"


JOBS = [
    Race(
        "parquet",
        "WARC.gz to Parquet with all link data, on one core",
        ours=lambda crawl: to_parquet(crawl.path),
        peers={"FastWARC, turbohtml, can-ada": to_parquet_with_glue},
        target=2,
        inputs=crawls,
        agree=same_rows,
    ),
    Figure("memory", "links of a WARC into Parquet, and of ten times as much", memory, slow=True),
    Figure("cores", "links of a folder of WARCs, on one core and on two", cores, slow=True),
    Figure("data", "tagloom.data's time on ten times the input", data_growth, slow=True),
]
