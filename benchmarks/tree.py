"""Building, searching, walking and serializing the browser's tree."""

import contextlib
import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import turbohtml
from resiliparse.parse.encoding import detect_encoding
from resiliparse.parse.html import HTMLTree
from selectolax.lexbor import LexborHTMLParser

import tagloom
from benchmarks import corpus
from benchmarks.measure import OURS, Figure, Race, memory_growth, page_set
from tagloom.adapters import HTMLParser
from tagloom.filters import Chain

# Each peer runs with its fastest settings; tagloom runs with its defaults.
turbo_parse = functools.partial(turbohtml.parse, encoding="utf-8", positions=False)
PARSERS = {OURS: tagloom.parse, "turbohtml": turbo_parse, "selectolax": LexborHTMLParser}

FRAGMENT = (
    '<div class="comment"><p>Thanks, <a href="/users/weaver" rel="author">weaver</a>! I tried '
    "<b>twill</b> &amp; <i>satin</i> on four shafts.</p><ul><li>warp: linen</li>"
    "<li>weft: fine wool</li></ul></div>"
)

# The peers predate processing instructions, and differ on a few odd pages.
_TOLERANCE = 0.05


def same_html(ours: Any, theirs: Any) -> bool:
    return bool(ours.root.html == theirs.root.html)


def anchors(document: Any) -> list[tuple[str, str]]:
    return [(a.attrs["href"], a.text) for a in document.select("a[href]")]


def lexbor_anchors(page: bytes) -> list[tuple[str, str]]:
    return [(a.attrs["href"] or "", a.text()) for a in LexborHTMLParser(page).css("a[href]")]


def count(nodes: Any) -> int:
    return sum(1 for _ in nodes)


def about_equal(ours: int, theirs: int) -> bool:
    """The peers' walks differ over the doctype and the contents of templates."""
    return abs(ours - theirs) <= 2 + ours // 100


@functools.cache
def many_pages(name: str) -> list[bytes]:
    pages = page_set(name)
    return pages * (100_000_000 // sum(map(len, pages)))


def parse_many(name: str) -> None:
    for page in many_pages(name):
        tagloom.parse(page)


def seconds_for_two(pool: Executor, name: str) -> float:
    start = time.perf_counter()
    list(pool.map(parse_many, [name, name]))
    return time.perf_counter() - start


def two_threads(rounds: int) -> Iterator[str]:
    """Virtual cores may share a real one, and not always the same. So this takes the median of
    many pairs of laps, beside two processes, which show what the machine itself allows."""
    with (
        ThreadPoolExecutor(1) as one,
        ThreadPoolExecutor(2) as two,
        ProcessPoolExecutor(2) as apart,
    ):
        for name in ("news", "dense"):
            laps = [
                [seconds_for_two(pool, name) for pool in (apart, one, two)]
                for _ in range(3 * rounds)
            ]
            threads = statistics.median(alone / together for _, alone, together in laps)
            processes = statistics.median(alone / separate for separate, alone, _ in laps)
            yield f"{name:10}{threads:.2f}x one thread (target 1.7x); processes {processes:.2f}x"


def hold_trees(parser: str, name: str, keeps: bool) -> Callable[[], int]:
    """A job that parses a copy of each page, so that an input which a tree keeps is counted."""
    parse, pages = PARSERS[parser], page_set(name)
    parse(b"<p>")

    def job() -> int:
        trees = []
        for page in pages:
            trees.append(parse(bytes(memoryview(page))))
            if not keeps:
                trees.clear()
        return sum(map(len, pages)) if keeps else max(map(len, pages))

    return job


def memory(keeps: bool, _rounds: int) -> Iterator[str]:
    for name in ("news", "dense"):
        for parser in PARSERS:
            growth, size = memory_growth(hold_trees, parser, name, keeps)
            yield f"{name:10}{parser:28}{growth / 1e6:8.1f} MB {growth / size:7.2f}x the input"


def import_time(rounds: int) -> Iterator[str]:
    for module in (OURS, "turbohtml", "selectolax.lexbor"):
        timed = f"from time import process_time as t; s = t(); import {module}; print(t() - s)"
        runs = (subprocess.check_output([sys.executable, "-c", timed]) for _ in range(rounds))
        yield f"{module:28}{min(map(float, runs)) * 1000:8.1f} ms"


def small_parses() -> dict[str, Callable[[bytes], object]]:
    """A job for each entry point, and for the ways in which a parse can end early."""
    rewriter = tagloom.Rewriter()
    rewriter.on("a", lambda element: element.attrs.update(rel="nofollow"))
    chain = Chain(lambda tokens: (token for token in tokens if token.name != "b"))
    events = SimpleNamespace(start_tag=lambda token: token.attrs, error=str, repair=str)
    methods = tagloom.TreeHandler.__abstractmethods__
    tree = SimpleNamespace(**dict.fromkeys(methods, lambda *_: object()))
    shallow = tagloom.Limits(open_elements=4)

    def edited(page: bytes) -> object:
        document = tagloom.parse(page)
        document.select("b")[0].replace(html="<em>twill</em>")
        return document.to_source()

    def refused(page: bytes) -> None:
        with contextlib.suppress(tagloom.LimitError):
            tagloom.parse(page, limits=shallow)

    def fail(*_: object) -> None:
        raise KeyError

    def failing(job: Callable[[bytes], object]) -> Callable[[bytes], None]:
        def attempt(page: bytes) -> None:
            with contextlib.suppress(KeyError):
                job(page)

        return attempt

    bad_events = SimpleNamespace(text=fail)
    bad_tree = SimpleNamespace(**vars(tree) | {"append": fail})
    bad_client = type("Client", (HTMLParser,), {"handle_data": fail})
    bad_rewriter = tagloom.Rewriter()
    bad_rewriter.on("a", fail)
    bad_chain = Chain(lambda tokens: map(fail, tokens))

    return {
        "parse, select, serialize": lambda page: tagloom.parse(page).select("li")[0].html,
        "parse_fragment, errors": lambda page: tagloom.parse_fragment(page[:50]).errors,
        "a grammar": lambda page: tagloom.parse(page, grammar="html").text,
        "a legacy encoding": lambda page: tagloom.parse([page, b"\xd6\xd0"], encoding="gbk").text,
        "edit, to_source": edited,
        "past a limit": refused,
        "tokenize": lambda page: list(tagloom.tokenize(page)),
        "Parser, left unfinished": lambda page: tagloom.Parser().feed(page),
        "Parser(events=)": lambda page: tagloom.Parser(events=events, balanced=True).parse(page),
        "Parser(tree=)": lambda page: tagloom.Parser(tree=tree).parse(page),
        "HTMLParser": lambda page: HTMLParser().feed(page.decode()),
        "Rewriter": rewriter.rewrite,
        "Chain": chain.rewrite,
        "extract_links": lambda page: [a.text for a in tagloom.extract_links(page, "http://a/")],
        "events that raise": failing(lambda page: tagloom.Parser(events=bad_events).parse(page)),
        "a tree that raises": failing(lambda page: tagloom.Parser(tree=bad_tree).parse(page)),
        "an HTMLParser that raises": failing(lambda page: bad_client().feed(page.decode())),
        "a Rewriter that raises": failing(bad_rewriter.rewrite),
        "a filter that raises": failing(bad_chain.rewrite),
    }


def parse_often(entry_point: str, times: int) -> Callable[[], None]:
    parse, page = small_parses()[entry_point], FRAGMENT.encode()

    def job(times: int = times) -> None:
        for _ in range(times):
            parse(page)

    job(2000)  # Imports, caches and the allocator's pools are no leak.
    return job


def leaks(_rounds: int, times: int = 1_000_000) -> Iterator[str]:
    for entry_point in small_parses():
        growth, _ = memory_growth(parse_often, entry_point, times)
        yield f"{entry_point:28}{growth / 1024:8.0f} KiB{growth / times:8.2f} bytes a parse"


JOBS = [
    Race(
        "parse",
        "Bytes to tree",
        tagloom.parse,
        {"turbohtml": turbo_parse, "selectolax": LexborHTMLParser},
        target=2.5,
        agree=same_html,
        tolerance=_TOLERANCE,
    ),
    Race(
        "select",
        "Parse, select a[href], read href and text",
        lambda page: anchors(tagloom.parse(page)),
        {"turbohtml": lambda page: anchors(turbo_parse(page)), "selectolax": lexbor_anchors},
        target=2,
        tolerance=_TOLERANCE,
    ),
    Race(
        "serialize",
        "Parse and serialize",
        lambda page: tagloom.parse(page).root.html,
        {
            "turbohtml": lambda page: turbo_parse(page).root.html,
            "selectolax": lambda page: LexborHTMLParser(page).root.html,
        },
        target=2,
        tolerance=_TOLERANCE,
    ),
    Race(
        "walk",
        "Parse and visit every node from Python",
        lambda page: count(tagloom.parse(page).root.descendants()),
        {
            "turbohtml": lambda page: count(turbo_parse(page).root.descendants),
            "selectolax": lambda page: count(LexborHTMLParser(page).root.traverse(True)),
        },
        target=1,
        agree=about_equal,
        tolerance=_TOLERANCE,
    ),
    Race(
        "fragment",
        "Parse a fragment of 200 bytes",
        lambda markup: tagloom.parse_fragment(markup, context="div"),
        {
            "turbohtml": lambda markup: turbohtml.parse_fragment(markup, "div", positions=False),
            "selectolax": lambda markup: LexborHTMLParser(markup, is_fragment=True),
        },
        target=1,
        inputs=lambda: {"fragment": [FRAGMENT] * 1000},
        agree=lambda ours, theirs: ours.html in theirs.html,
    ),
    Race(
        "undeclared",
        "Parse legacy pages with no label",
        tagloom.parse,
        {"resiliparse": lambda page: HTMLTree.parse_from_bytes(page, detect_encoding(page))},
        target=1.5,
        inputs=lambda: {"legacy": list(map(corpus.workloads().undeclared, page_set("legacy")))},
        agree=lambda ours, theirs: ours.title.split() == theirs.title.split(),
        tolerance=0.2,
    ),
    Figure("threads", "Parse on two threads", two_threads),
    Figure("size", "Memory for all trees, inputs included", functools.partial(memory, True)),
    Figure("peak", "Peak memory for one tree at a time", functools.partial(memory, False)),
    Figure("leaks", "Growth of memory over a million small parses", leaks, slow=True),
    Figure("import", "Time to import (target 20 ms)", import_time),
]
