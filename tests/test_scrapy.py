import functools
import http.server
import inspect
import json
import pickle
import re
import subprocess
import sys
import threading

import pytest
import scrapy.linkextractors
from scrapy.http import HtmlResponse, XmlResponse

from support import each_page
from tagloom.adapters.scrapy import LinkExtractor

SITE = "https://example.com/"
PAGE = """<base href=/b/><nav><a href=1 rel=nofollow>one</a><a href=1>again</a></nav>
<main><a href="2?b=1&a=é|#top">two</a><a href=report.pdf>pdf</a><img src=i.png data-x=x>
<map><area href=//other.test/3></map><a href="javascript:go('4')">four</a>
<a href=tel:1>t</a></main>"""


def response(page=PAGE, encoding="latin-1"):
    return HtmlResponse(SITE, body=page, encoding=encoding)


def from_script(value):
    match = re.search(r"go\('(.*)'", value)
    return match and match[1]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"unique": False},
        {"allow": r"/\d", "deny": [re.compile("2")]},
        {"allow_domains": "other.test"},
        {"deny_domains": ["other.test"]},
        {"deny_extensions": []},
        {"restrict_css": "main"},
        {"restrict_css": ["nav a:last-child", "map"]},
        {"restrict_xpaths": "//main", "restrict_css": "nav"},
        {"restrict_xpaths": "//a[text()='again']"},
        {"restrict_css": "a:contains('two'), nav a[rel!=nofollow]"},
        {"restrict_css": ["main:scope a", "main a:link"]},
        {"restrict_xpaths": ["/html", "//body"], "unique": False},
        {"restrict_text": "^t"},
        {"tags": ("img", "a"), "attrs": ("src", "href"), "deny_extensions": ()},
        pytest.param(
            {"tags": "*", "attrs": "*", "deny_tags": "base", "deny_attrs": ["rel"]},
            marks=pytest.mark.skipif(
                "deny_tags"
                not in inspect.signature(scrapy.linkextractors.LinkExtractor).parameters,
                reason="this Scrapy has no deny_tags to compare with",
            ),
        ),
        {"canonicalize": True},
        {"process_value": from_script},
    ],
    ids=lambda arguments: "-".join(arguments),
)
def test_scrapys_arguments_mean_the_same(arguments):
    expected = scrapy.linkextractors.LinkExtractor(**arguments).extract_links(response())
    assert expected
    extractor = pickle.loads(pickle.dumps(LinkExtractor(**arguments)))
    assert extractor.extract_links(response()) == expected


@pytest.mark.parametrize(
    "arguments", [{}, {"restrict_xpaths": "//td"}, {"restrict_css": ":has(a)"}]
)
def test_text_is_readable_or_raw(arguments):
    page = response("<table><td><a href=1> a<br>b&lt;<style>c>d</style><i hidden>é</i>\n</a>")
    [link] = LinkExtractor(**arguments).extract_links(page)
    assert link.text == "a b<"
    theirs = scrapy.linkextractors.LinkExtractor().extract_links(page)
    assert LinkExtractor(raw_text=True, **arguments).extract_links(page) == theirs


@pytest.mark.parametrize(
    "arguments", [{}, {"attrs": None}, {"attrs": (), "restrict_xpaths": "//*[local-name()='url']"}]
)
def test_a_sitemap(arguments):
    body = b"<urlset xmlns='urn:x'><url><loc> /1 </loc><a>2</a></url></urlset>"
    links = LinkExtractor(tags=["loc", "a"], **arguments).extract_links(
        XmlResponse(SITE, body=body)
    )
    assert [link.url for link in links] == [SITE + "1"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"not_select": "main", "ignore_nofollow": False}, ["again"]),
        ({"between": [("<nav>", "</nav>")], "restrict_xpaths": "//a"}, ["one"]),
        ({"tags": ["img.data-x", "a"], "select": "main"}, ["two", ""]),
    ],
)
def test_our_arguments(arguments, expected):
    assert [link.text for link in LinkExtractor(**arguments).extract_links(response())] == expected


@each_page("news")
@pytest.mark.filterwarnings("ignore::DeprecationWarning:scrapy")
def test_a_real_page_has_the_links_that_scrapy_finds(page):
    def urls(extractor):
        # Scrapy takes a blank href for the page itself.
        return {link.url for link in extractor.extract_links(real)} - {real.url}

    real = HtmlResponse(SITE + "page", body=page)
    assert urls(LinkExtractor()) == urls(scrapy.linkextractors.LinkExtractor())


SPIDER = """
import sys
from scrapy.crawler import CrawlerProcess
from scrapy.spiders import CrawlSpider, Rule
from tagloom.adapters.scrapy import LinkExtractor, add_link_data

class Site(CrawlSpider):
    name = "site"
    start_urls = [sys.argv[1]]
    extractor = LinkExtractor(deny="private", not_select=".ad")
    rules = [Rule(extractor, callback="page", follow=True, process_request=add_link_data)]

    def page(self, response):
        yield {"url": response.url, "from": response.meta["referrer"], **response.meta["link"]}

settings = {"FEEDS": {sys.argv[2]: {"format": "json"}}, "TELNETCONSOLE_ENABLED": False}
process = CrawlerProcess(settings | {"HTTPPROXY_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Site)
process.start()
"""


def test_a_real_crawl(tmp_path):
    site = {
        "index.html": "<a href=a.html id=first>A<br>page</a><p class=ad><a href=ad.html>ad</a>",
        "a.html": "<a href=b.html><img alt=B></a><a href=private.html>x</a><base href=/deep/>",
        "deep/b.html": "the end",
        "ad.html": "",
        "deep/private.html": "",
    }
    (tmp_path / "deep").mkdir()
    for name, html in site.items():
        (tmp_path / name).write_text(html)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        command = [sys.executable, "-c", SPIDER, root, tmp_path / "items.json"]
        subprocess.run(command, check=True, timeout=120)
        server.shutdown()
    items = json.loads((tmp_path / "items.json").read_text())
    assert [(item["url"], item["from"], item["text"], item["attrs"]) for item in items] == [
        (root + "a.html", root, "A page", {"id": "first"}),
        (root + "deep/b.html", root + "a.html", "B", {}),
    ]
