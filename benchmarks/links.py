"""Links and URL filters: speed against peers, and memory on an endless page."""

import functools
import itertools
from urllib.parse import urlsplit

import tagloom
from benchmarks import link_peers
from benchmarks.link_peers import BASE
from benchmarks.measure import Figure, Race, WrongResultError, best_times, memory_growth
from tagloom.filters import stock

MIB = 1 << 20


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


ANCHORS = tagloom.LinkExtractor(tags="a.href", ignore_nofollow=True)
NORMALIZED = tagloom.LinkExtractor(tags=["a.href", "area.href"], normalize=True, unique=True)
EXTENDED = tagloom.LinkExtractor(tags="@extended", ignore_nofollow=True)


def link_data(page):
    return [(link.url, link.text, link.rel) for link in ANCHORS(page, BASE)]


def same_link_data(ours, theirs):
    """The peers' text is not what a reader sees, so it differs around images and blocks."""
    urls_agree = mostly_found_by_peer([link[0] for link in ours], [link[0] for link in theirs])
    return urls_agree and len({link[:2] for link in ours} & {link[:2] for link in theirs}) >= (
        len({link[:2] for link in ours}) // 3
    )


def same_pages(ours, theirs):
    """The two clean queries, fragments and slashes differently."""
    paths = [
        {urlsplit(url).netloc + urlsplit(url).path.strip("/") for url in urls}
        for urls in (ours, theirs)
    ]
    return mostly_found_by_peer(*paths)


@functools.cache
def absolute_rewriter():
    rewriter = tagloom.Rewriter()
    stock.absolute_urls(rewriter, base=BASE)
    return rewriter


def same_absolute_anchors(ours, theirs):
    """With no URL for the page, only the links that are absolute are found."""
    found = [
        [link.url for link in tagloom.extract_links(page, "", tags="a.href", scripting=True)]
        for page in (ours, theirs)
    ]
    return mostly_found_by_peer(*found) and mostly_found_by_peer(*reversed(found))


def row_by_row(rounds):
    def job(rows):
        table = "<base href=/b/><table>" + "<tr><td><a href=x>text</a>" * rows
        found = sum(len(link_data_of(row)) for row in tagloom.parse(table).select("tr"))
        if found != rows:
            raise WrongResultError(f"{found} links in {rows} rows")

    def link_data_of(row):
        return [(link.url, link.text) for link in ANCHORS(row, BASE)]

    seconds = best_times({rows: functools.partial(job, rows) for rows in (2_000, 20_000)}, rounds)
    yield (
        f"{seconds[20_000] / 20_000 * 1e6:.1f} microseconds a row; ten times the rows take "
        f"{seconds[20_000] / seconds[2_000]:.1f} times as long"
    )


JOBS = [
    Race(
        "absolute",
        "absolute links, default options",
        ours=ours,
        peers={"frostwork with can-ada": with_frostwork},
        target=1.5,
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
    Race(
        "data",
        "a.href with its URL, text and rel",
        ours=link_data,
        peers={
            "turbohtml with can-ada": link_peers.link_data_with_turbohtml,
            "selectolax with can-ada": link_peers.link_data_with_selectolax,
        },
        target=2,
        agree=same_link_data,
        tolerance=0.05,
    ),
    Race(
        "normalized",
        "normalized links, each once",
        ours=lambda page: {link.url for link in NORMALIZED(page, BASE)},
        peers={"turbohtml": link_peers.normalized_with_turbohtml},
        target=1.5,
        agree=same_pages,
        tolerance=0.05,
    ),
    Race(
        "extended",
        "@extended links, with those in CSS",
        ours=lambda page: [link.url for link in EXTENDED(page, BASE)],
        peers={"turbohtml with can-ada": link_peers.extended_with_turbohtml},
        target=1,
        agree=mostly_found_by_peer,
        tolerance=0.05,
    ),
    Race(
        "absolute_urls",
        "absolute_urls in all places, against href and src alone",
        ours=lambda page: absolute_rewriter().rewrite(page),
        peers={"lolhtml with can-ada": link_peers.absolute_with_lolhtml},
        target=1,
        agree=same_absolute_anchors,
        tolerance=0.1,
    ),
    Figure("rows", "links from each row of a table in turn", row_by_row),
    Figure("memory", "links of a 1 GB page, with selectors and betweens", memory, slow=True),
]
