"""Threads that share a document, or what was compiled. These bite hardest without a GIL."""

import copy
import gc
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tagloom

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
        return job()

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
    )


def test_the_first_use_is_safe():
    expected = first_uses(tagloom.parse(PAGE))
    for _ in range(15):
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

    def write_back():
        while not has_finished.is_set():
            assert document.to_source().count(b"<b>") % 2 == 0
            assert len(pickle.loads(pickle.dumps(document)).select("b")) % 2 == 0

    together(lambda: edit("x"), lambda: edit("y"), read, write_back)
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


def test_threads_share_what_was_compiled():
    grammar = tagloom.Grammar.load("html")
    rewriter = tagloom.Rewriter()
    rewriter.on("li > a[href]", lambda link: link.attrs.update(rel=link.attrs["href"]))
    links = tagloom.LinkExtractor()
    undeclared = PAGE.removeprefix(b"<meta charset=gbk>")

    def work():
        return [
            (
                tagloom.parse(PAGE, grammar=grammar).select_values("li:nth-child(odd) a"),
                rewriter.rewrite(PAGE),
                [(link.url, link.text) for link in links.extract(PAGE, "http://a/")],
                tagloom.parse(undeclared).encoding,
                tagloom.parse_fragment("<td>x", "tr").html,
            )
            for _ in range(10)
        ]

    assert together(work, work, work) == [work()] * 3
