"""Links: speed against peers, memory on an endless page, and a folder of WARCs on two cores."""

import functools
import io
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tagloom
from benchmarks.measure import Figure, Race, WrongResultError, best_times, memory_growth, page_set

BASE = "https://example.com/section/page.html"
MIB = 1 << 20

# What the estimate for a whole crawl assumes: Common Crawl's files are about this big, unzipped.
CRAWL_FILES = 100_000
MEGABYTES_PER_FILE = 5_000


def ours(page):
    return [link.url for link in tagloom.extract_links(page, BASE)]


@functools.cache
def frostwork_schema():
    import frostwork

    sources = "img::attr(src), iframe::attr(src), frame::attr(src)"
    return (
        frostwork.Page()
        .field_all("base", "base::attr(href)")
        .field_all("anchors", "a::attr(href)")
        .field_all("sources", sources)
    )


def with_frostwork(page):
    """The peer does less: it reads no rel, keeps no link data, and is told the encoding."""
    import can_ada

    found = frostwork_schema().extract(page, encoding="utf-8").to_dict()
    base = can_ada.parse(BASE)
    for href in found["base"][:1]:
        base += href
    urls = []
    for value in found["anchors"] + found["sources"]:
        try:
            urls.append((base + value).href)
        except ValueError:
            continue
    return urls


@functools.cache
def scrapy_extractor():
    from scrapy.linkextractors import LinkExtractor

    tags = ("a", "img", "iframe", "frame")
    return LinkExtractor(tags=tags, attrs=("href", "src"), unique=False, deny_extensions=())


def with_scrapy(page):
    from scrapy.http import HtmlResponse

    response = HtmlResponse(BASE, body=page, encoding="utf-8")
    return [link.url for link in scrapy_extractor().extract_links(response)]


def mostly_found_by_peer(ours, theirs):
    """Peers also keep nofollow links, and escape a few characters differently."""
    return len(set(ours) - set(theirs)) <= 1 + len(ours) // 20


def long_page(size):
    """A job that counts the links of a page of that size, with every kind of filter in force."""
    section = b"".join(
        b'<!-- begin --><main><p class=text>Some words of text. <a href="/page/%d">A link</a>'
        b"<aside><img src=ad.png></aside><!-- skip --><a href=no>no</a><!-- resume --></main>"
        b"<!-- end --><p><a href=outside>Outside</a>\n" % number
        for number in range(300)
    )
    extractor = tagloom.LinkExtractor(
        select="main",
        not_select="aside",
        between=[("<!-- begin -->", "<!-- end -->")],
        not_between=[("<!-- skip -->", "<!-- resume -->")],
    )
    list(extractor.extract(section, BASE))
    chunks = itertools.repeat(section, size // len(section))
    return lambda: sum(1 for _ in extractor.extract(chunks, BASE))


def memory(rounds):
    growth, count = memory_growth(long_page, 1000 * 1000 * 1000)
    yield f"{count:,} links from 1 GB; memory grew by {growth / MIB:.1f} MiB (target: under 16)"


def archive_of(pages):
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    out = io.BytesIO()
    writer = WARCWriter(out, gzip=True)
    for number, page in enumerate(pages):
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        url, body = f"https://example.com/{number}", io.BytesIO(page)
        writer.write_record(writer.create_warc_record(url, "response", body, http_headers=headers))
    return out.getvalue()


def cores(rounds, files=16, copies=3):
    """By the wall clock, of the whole command. It needs two idle cores."""
    pages = page_set("news")
    archive = archive_of(pages) * copies
    megabytes = files * copies * sum(map(len, pages)) / 1e6
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            Path(folder, f"{number}.warc.gz").write_bytes(archive)

        def run(jobs, suffix):
            output = Path(folder, f"on-{jobs}{suffix}")
            command = [sys.executable, "-m", "tagloom", "links", folder, "-q", "-o", output]
            subprocess.run([*command, "--jobs", str(jobs)], check=True)

        for suffix in (".txt", ".parquet"):
            runs = {jobs: functools.partial(run, jobs, suffix) for jobs in (1, 2)}
            seconds = best_times(runs, min(rounds, 3), time.perf_counter)
            rate = megabytes / seconds[1]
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


JOBS = [
    Race(
        "absolute",
        "absolute links, default options",
        ours=ours,
        peers={"frostwork with can-ada": with_frostwork},
        target=1.5,
        headline=True,
        agree=mostly_found_by_peer,
        tolerance=0.05,
    ),
    Race(
        "scrapy",
        "absolute links, against Scrapy's extractor",
        ours=ours,
        peers={"Scrapy": with_scrapy},
        target=20,
        agree=mostly_found_by_peer,
        tolerance=0.05,
    ),
    Figure("memory", "links of a 1 GB page, with selectors and betweens", memory, slow=True),
    Figure("cores", "links of a folder of WARCs, on one core and on two", cores, slow=True),
]
