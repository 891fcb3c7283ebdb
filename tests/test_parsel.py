"""The parsel adapter, against parsel itself, its own tests, and a Scrapy spider."""

import functools
import http.server
import json
import os
import re
import subprocess
import sys
import threading

import pytest

parsel = pytest.importorskip("parsel")

import support  # noqa: E402
import tagloom  # noqa: E402
from benchmarks import corpus  # noqa: E402
from tagloom.adapters import Selector, to_lxml  # noqa: E402

PAGE = "<!--a--><ul id=u><li>1<!--b--></li>x<li class=two o:p=v>2<li><a href='/é b'>3</a></ul>"


def test_queries_make_no_lxml_tree(monkeypatch):
    monkeypatch.setattr("tagloom.adapters._scraped_page.to_lxml", None)
    items = Selector(PAGE).css("ul").xpath("li[position() >= $first]", first=2)
    assert items.css("::text").getall() == ["2", "3"]
    assert items.attrib == {"class": "two", "o:p": "v"}
    assert items.get() == '<li class="two" o:p="v">2</li>'
    assert items.css("a::attr(href)")[0].root == "/é b"


def test_edits_through_root_and_drop_show_in_every_selector():
    page = Selector(PAGE)
    items, comment = page.css("li"), page.xpath("/comment()")[0]
    items[1].root.set("class", "new")
    assert items[1].attrib["class"] == page.css("li::attr(class)").get() == "new"
    items[0].drop()
    assert page.css("ul ::text").getall() == ["x", "2", "3"]
    assert items[2].root is page.css("li")[1].root
    assert comment.root.text == "a"


def test_what_only_lxml_has_still_works():
    page = Selector(PAGE)
    assert page.xpath("set:difference(//li, //li[a])/text()").getall() == ["1", "2"]
    maths = {"m": "http://exslt.org/math"}
    assert Selector(PAGE).xpath("m:max(//li)", namespaces=maths).get() == "3.0"
    with pytest.raises(ValueError, match="XPath error: Invalid predicate in"):
        Selector(PAGE).xpath("//li[1")


@pytest.mark.parametrize("fragment", ["<tr><td>a</td></tr>", " <!--x--><TD>a", b"<tbody><td>a"])
def test_parts_of_a_table_keep_their_tags(fragment):
    page = Selector(fragment)
    assert page.css("body td::text").getall() == ["a"]
    assert page.root.xpath("//td/text()") == ["a"]


def test_the_type_follows_the_input():
    data = Selector('{"a": ["<b>c</b>"]}')
    assert data.jmespath("a[0]").get() == "<b>c</b>"
    assert data.css("b::text").get() == "c"
    assert data.xpath("set:distinct(//b)/text()").get() == "c"
    assert Selector("[not JSON]").type == "html"
    declaration = '<?xml version="1.0"?>\n'
    assert Selector(f"{declaration}<Feed><link>a</link></Feed>").xpath("/Feed/link/text()").get()
    assert Selector(f"{declaration}<!DOCTYPE html><!-- --><html xmlns='x'><p>").type == "html"


def test_a_root_with_an_empty_body_is_the_root():
    root = to_lxml("<p>a")
    assert Selector(root=root, body=b"").root is root


def test_a_subclass_gets_its_constructor_called():
    class Marked(Selector):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            self.mark = 1

    assert [(found.mark, found.get()) for found in Marked("<b>a").css("b")] == [(1, "<b>a</b>")]


def test_a_grammar_or_a_document():
    assert Selector("<p>a{{ b }}", grammar="jinja").css("p::text").getall() == ["a{{ b }}"]
    assert Selector(tagloom.parse("<p>a")).css("p").get() == "<p>a</p>"


def test_a_response():
    http = pytest.importorskip("scrapy.http")
    body = "<base href=/b/><p>é".encode("latin-1")
    response = http.HtmlResponse("http://site.example/a", body=body, encoding="latin-1")
    for page in (Selector(response), Selector(response=response)):
        assert (page.css("p::text").get(), page.response) == ("é", response)
        assert page.root.base_url == "http://site.example/b/"
    feed = http.XmlResponse("http://site.example/a", body=b"<Feed/>")
    assert Selector(feed).xpath("/Feed").get() == "<Feed/>"


@support.needs_shared
def test_real_pages_give_what_parsel_gives_on_the_same_tree():
    workloads = corpus.workloads()
    queries = [*workloads.FIELDS, *workloads.COMPLEX, "a::attr(href)", "h1 ::text", "html"]
    for page in list(support.pages("news", "legacy").values())[::16]:
        ours, theirs = Selector(page), parsel.Selector(root=to_lxml(page, well_formed=False))
        for query in queries:
            assert ours.css(query)[:30].getall() == theirs.css(query)[:30].getall(), query


REPLACING_PLUGIN = """
import parsel
from tagloom.adapters import Selector
parsel.Selector = Selector
"""


def test_parsels_own_tests(tmp_path):
    """All pass but those that the manual lists."""
    release = support.downloaded("parsel==1.12.1", sdist=True)
    (tmp_path / "replacing.py").write_text(REPLACING_PLUGIN)
    (tmp_path / "parsel").symlink_to(release / "parsel")  # in the place of the installed one
    files = [path for path in (release / "tests").glob("test_*.py") if "attack" not in path.name]
    options = ["-qrf", "--tb=no", "-preplacing", "-pno:cacheprovider", f"--rootdir={release}"]
    command = [sys.executable, "-m", "pytest", "-c", os.devnull, *options, *files]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    failed = set(re.findall(r"^FAILED .*?::(test_\w+)", output, re.MULTILINE))
    listed = re.findall(r"`(test_\w+)`", (support.ROOT / "docs" / "parsel.md").read_text())
    assert failed == set(listed), output
    assert int(re.search(r"(\d+) passed", output)[1]) >= 325


SPIDER = """
import json, sys
import scrapy
from scrapy.crawler import CrawlerProcess

class Shop(scrapy.Spider):
    name, start_urls = "shop", [sys.argv[1]]

    def parse(self, response):
        for row in response.css("div.product"):
            yield response.follow(row.css("h3 a")[0], self.product, cb_kwargs={"item": {
                "name": row.css("h3 a::text").get(),
                "price": row.xpath(".//span[has-class('price')]/text()").re_first(r"[\\d.]+"),
            }})
        yield from response.follow_all(css="a[rel=next]::attr(href)")

    def product(self, response, item):
        item["about"] = response.css("#about").get()
        item["facts"] = response.xpath("//dt/following-sibling::dd[1]/text()").getall()
        item["stock"] = response.css("script::text").jmespath("stock").get()
        print(json.dumps([item, type(response.selector).__module__]))

process = CrawlerProcess({
    "DOWNLOADER_MIDDLEWARES": json.loads(sys.argv[2]),
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "HTTPPROXY_ENABLED": False,
    "LOG_LEVEL": "ERROR",
})
process.crawl(Shop)
process.start()
"""


def write_shop(folder):
    start = "<!doctype html><meta charset=windows-1252><title>Shop</title>"
    for page, name in enumerate(["index.html", "more.html"]):
        rows = "".join(
            f"<div class='card product'><h3><a href=p{n}.html>Café &amp; {n}</a></h3>"
            f"<span class='price low'>€{n}.50</span></div>"
            for n in range(3 * page, 3 * page + 3)
        )
        (folder / name).write_text(f"{start}{rows}<a rel=next href=more.html>Next</a>", "cp1252")
    for n in range(6):
        (folder / f"p{n}.html").write_text(
            f"{start}<div id=about>No.&nbsp;{n}<br><input checked></div><dl><dt>Size<dd>{n}"
            f'<dt>Colour<dd>red</dl><script type=application/json>{{"stock": "{n} left"}}</script>'
        )


def test_a_spider_gives_the_same_items_through_parsel_and_through_us(tmp_path):
    pytest.importorskip("scrapy")
    write_shop(tmp_path)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def crawl(middlewares):
            url = f"http://127.0.0.1:{server.server_port}/"
            command = [sys.executable, "-c", SPIDER, url, json.dumps(middlewares)]
            done = subprocess.run(command, capture_output=True, text=True, timeout=120)
            assert (done.returncode, done.stderr) == (0, "")
            items, modules = zip(*map(json.loads, sorted(done.stdout.splitlines())), strict=True)
            return items, set(modules)

        try:
            theirs, ours = crawl({}), crawl({"tagloom.adapters.parsel.SelectorMiddleware": 1})
        finally:
            server.shutdown()
    assert (theirs[1], ours[1]) == ({"scrapy.selector.unified"}, {"tagloom.adapters.parsel"})
    assert len(ours[0]) == 6
    assert ours[0] == theirs[0]
