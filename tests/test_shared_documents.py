"""Threads that share a document, or what was compiled. These bite hardest without a GIL."""

import copy
import gc
import pickle
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tagloom
from tagloom import data
from tagloom.filters import Chain, stock

ROW = '<li class="row r{0}" id=i{0}><a href="/{0}" data-name-{0}=x>织 {0}</a> <input name=n></li>'
PAGE = (
    "<meta charset=gbk><title>T</title><form><ul>" + "".join(map(ROW.format, range(60)))
).encode("gbk")


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def together(*jobs):
    """The results of jobs that start at one moment."""
    barrier = threading.Barrier(len(jobs))

    def run(job):
        barrier.wait()
        try:
            return job()
        finally:
            # A thread that ended would leave its memory to the others, unseen by ThreadSanitizer.
            barrier.wait()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def first_uses(document):
    """Everything that a document works out only when it is asked."""
    links = document.select(".row > a[href]")
    return (
        [(link["href"], link.line, link.column, dict(link.attrs)) for link in links],
        [document.select_value(f"#i{number} a") for number in range(0, 60, 7)],
        document.xpath("count(//li[@id])"),
        document.select_one("input").form.tag,
        [error.code for error in document.errors],
        document.readable_text(exclude=".r3"),
        [row.select_value("a:has(~ input)") for row in document.select("li")[::9]],
        [(link.url, link.text) for link in tagloom.extract_links(document, "http://a/")],
        data.form_values(document.select_one("form")),
    )


def test_the_first_use_is_safe():
    expected = first_uses(tagloom.parse(PAGE))
    for _ in range(8):
        document = tagloom.parse(PAGE)
        assert together(*[lambda shared=document: first_uses(shared)] * 4) == [expected] * 4


def test_a_node_has_one_object_while_others_come_and_go():
    anchor = tagloom.parse(PAGE).select_one("a")

    def look():
        for _ in range(3000):
            row, document = anchor.parent, anchor.document
            assert row is anchor.parent and document is row.document and row.tag == "li"
            del row, document

    together(look, look, look, gc.collect)


def test_each_call_sees_an_edit_whole_or_not_at_all():
    document = tagloom.parse(PAGE)
    rows = document.select_one("ul")
    has_finished = threading.Event()

    def edit(name):
        try:
            for number in range(150):
                rows.append(html=f"<li class={name}><b>{number}</b><li class={name}><b>-</b>")
                rows.select_one("a")[f"{name}{number}"] = "语"
        finally:
            has_finished.set()

    def read():
        while not has_finished.is_set():
            assert len(document.select("li > b")) % 2 == len(rows.children) % 2 == 0
            assert document.html.count("<b>") % 2 == 0
            for node in list(rows.descendants())[-9:]:
                assert node.parent and node.text is not None and node.kind
                assert node.next_element is not node and node.previous is not node
            assert document.title == "T" and rows.start_tag.name == "ul"

    def query():
        extract = tagloom.Extractor({"bold": ["b::text"]})
        while not has_finished.is_set():
            assert document.xpath("count(//li/b) mod 2") == len(extract(document)["bold"]) % 2 == 0
            assert len(list(tagloom.extract_links(document, "http://a/"))) == 60
            assert rows.readable_text().count("\n") % 2 == 1

    def write_back():
        while not has_finished.is_set():
            assert document.to_source().count(b"<b>") % 2 == 0
            assert len(pickle.loads(pickle.dumps(document)).select("b")) % 2 == 0

    together(lambda: edit("x"), lambda: edit("y"), read, query, write_back)
    for name in "xy":
        assert document.select_values(f".{name} b")[::2] == list(map(str, range(150)))
    assert len(rows.select_one("a").attrs) == 2 + 300


def test_two_documents_can_copy_from_each_other():
    first, second = (tagloom.parse(PAGE) for _ in range(2))

    def fill(target, source):
        for _ in range(200):
            target.body.append(source.select_one("a"), copy.copy(target.select_one("input")))

    together(lambda: fill(first, second), lambda: fill(second, first))
    assert len(first.select("body > *")) == len(second.select("body > *")) == 401


def test_an_iterator_gives_each_node_to_one_thread():
    document = tagloom.parse(PAGE * 10)
    nodes = document.descendants()
    shares = together(*[lambda: list(nodes)] * 3)
    assert sorted(map(id, sum(shares, []))) == sorted(map(id, document.descendants()))  # noqa: RUF017


def test_tokens_and_links_work_out_the_same_in_every_thread():
    def read(tokens, links):
        return (
            [(token.name, token.text, token.attrs, token.raw) for token in tokens],
            [(link.url, link.text, link.line, dict(link.attrs), link.rel) for link in links],
        )

    shared, own = (
        (list(tagloom.tokenize(PAGE)), list(tagloom.extract_links(PAGE, "http://a/")))
        for _ in range(2)
    )
    assert together(*[lambda: read(*shared)] * 3) == [read(*own)] * 3


@pytest.mark.parametrize("options", [{}, {"events": object()}])
def test_a_parser_takes_one_thread_at_a_time(options):
    parser = tagloom.Parser(**options)

    def feed():
        for _ in range(50):
            try:
                parser.feed(PAGE)
            except RuntimeError as error:
                assert "two threads" in str(error)

    together(feed, feed, feed)
    parser.close()
    assert parser.encoding == "gbk"


def reading(extract):
    return lambda page: [(link.url, link.text, link.line) for link in extract(page, "http://a/")]


def a_grammar():
    grammar = tagloom.Grammar.load("html").extend("")
    return lambda page: tagloom.parse(page, grammar=grammar).html


def selectors():
    return lambda page: tagloom.parse(page).select_values("li:nth-child(odd):has(input) > a")


def an_xpath():
    expression = "//li[has-class($name) or re:test(@id, '7$')]/a/@href"
    return lambda page: tagloom.parse(page).xpath(expression, name="r3")


def an_extractor():
    return tagloom.Extractor({"title": "title::text", "rows": ("li", {"url": "a::attr(href)"})})


def an_extractor_that_stops_early():
    return tagloom.Extractor({"title": "title::text", "first": "li + li a"})


def a_link_extractor():
    return reading(tagloom.LinkExtractor(tags=["@all"], select=["li"]).extract)


def a_link_extractor_on_trees():
    links = reading(tagloom.LinkExtractor().extract)
    return lambda page: links(tagloom.parse(page))


def a_rewriter():
    rewriter = tagloom.Rewriter()
    rewriter.on("li > a[href]", lambda link: link.attrs.update(rel=link.attrs["href"]))
    rewriter.on(".r3", lambda row: row.after(row.text), whole=True)
    rewriter.on_text("a")(lambda text: text.before("语"))
    stock.absolute_urls(rewriter, base="http://a/")
    return rewriter.rewrite


def a_chain():
    return Chain(lambda tokens: (token for token in tokens if token.name != "input")).rewrite


def codecs_and_the_detector():
    undeclared = PAGE.decode("gbk").removeprefix("<meta charset=gbk>").encode("big5", "replace")
    return lambda page: (tagloom.parse(page).text, tagloom.parse(undeclared + page[-99:]).text)


def the_tools():
    return lambda page: (list(map(str, tagloom.check(page))), tagloom.reformat(page))


@pytest.mark.parametrize(
    "make",
    [
        a_grammar,
        selectors,
        an_xpath,
        an_extractor,
        an_extractor_that_stops_early,
        a_link_extractor,
        a_link_extractor_on_trees,
        a_rewriter,
        a_chain,
        codecs_and_the_detector,
        the_tools,
    ],
)
def test_threads_share_what_was_compiled_from_its_first_use_on(make):
    """Each thread has a page of its own, so that state left by another would show."""
    pages = [PAGE.replace(b'"/', b'"/%d/' % n).replace(b">T<", b">%d<" % n) for n in range(3)]
    job = make()
    results = together(*[lambda page=page: [job(page) for _ in range(4)] for page in pages])
    assert results == [[make()(page)] * 4 for page in pages]


def test_finding_errors_leaves_the_garbage_collector_alone():
    """It belongs to every thread."""
    states = set()
    grammar = tagloom.Grammar.load("html").extend("", choose=lambda *_: states.add(gc.isenabled()))
    document = tagloom.parse("<table><p>a</table><li>b", grammar=grammar)
    states.clear()
    assert document.repairs
    assert states == {True}


NO_GIL = """
import importlib, pkgutil, sys
import tagloom._core

for module in pkgutil.iter_modules(tagloom._core.__path__, "tagloom._core."):
    importlib.import_module(module.name)
import ada_url, chardet, greenlet, pathspec, webencodings

assert tagloom.parse("<p>Съешь же ещё этих мягких булок".encode("cp1251")).text[0] == "С"
assert not sys._is_gil_enabled()
"""


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_no_module_turns_the_gil_on():
    subprocess.run([sys.executable, "-W", "error", "-c", NO_GIL], check=True)
