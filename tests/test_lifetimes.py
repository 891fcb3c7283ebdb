"""On tag soup, through every entry point: handlers that raise, what they keep, and reused buffers.

misuse.py has re-entry and threads, and the benchmark tree.leaks has a million parses.
"""

import gc
import random
import weakref
from types import SimpleNamespace

import pytest

import tagloom
from soup import soup
from support import chunked
from tagloom.adapters import HTMLParser
from tagloom.filters import Chain


def with_events(source, visit, **options):
    events = SimpleNamespace(start_tag=visit, text=visit, comment=visit, error=visit, repair=visit)
    tagloom.Parser(events=events, **options).parse(source)


def with_tree_handler(source, visit):
    def method(*arguments):
        visit(arguments)
        return 0

    tree = SimpleNamespace(**dict.fromkeys(tagloom.TreeHandler.__abstractmethods__, method))
    tagloom.Parser(tree=tree).parse(source)


def with_html_parser(source, visit):
    parser = HTMLParser()
    parser.handle_data = parser.handle_endtag = visit
    for chunk in source:
        parser.feed(chunk.decode("latin-1"))
    parser.close()


def with_rewriter(source, visit):
    rewriter = tagloom.Rewriter()
    rewriter.on("*", lambda element: visit(element.attrs))
    rewriter.rewrite(source)


def with_filter(source, visit):
    Chain(lambda tokens: (visit(token) or token for token in tokens)).rewrite(source)


def pulling(make):
    def run(source, visit):
        for thing in make(source):
            visit(thing)

    return run


each_entry_point = pytest.mark.parametrize(
    "run",
    [
        with_events,
        pytest.param(lambda *both: with_events(*both, balanced=True), id="balanced"),
        pytest.param(lambda *both: with_events(*both, grammar="html"), id="grammar"),
        with_tree_handler,
        with_html_parser,
        with_rewriter,
        with_filter,
        pytest.param(pulling(tagloom.tokenize), id="tokens"),
        pytest.param(pulling(lambda source: tagloom.parse(source).descendants()), id="nodes"),
        pytest.param(
            pulling(lambda source: tagloom.extract_links(source, "http://a/")), id="links"
        ),
    ],
)


def chunks_for(seed):
    return list(chunked(f"<a href=/é>x<br>{soup(seed)}".encode(errors="replace"), seed % 9 + 1))


def through_one_buffer(chunks):
    buffer = bytearray()
    for chunk in chunks:
        buffer[:] = chunk
        yield buffer
        buffer[:] = b"<" * len(chunk)


def facts(thing):
    return repr([thing, *(getattr(thing, name, None) for name in ("raw", "text", "attrs", "span"))])


@each_entry_point
def test_what_is_kept_outlives_its_parser_and_its_buffer(run):
    for seed in range(60):
        expected, kept = [], []
        run(chunks_for(seed), lambda thing, seen=expected: seen.append(facts(thing)))
        run(through_one_buffer(chunks_for(seed)), kept.append)
        run(chunks_for(seed + 1), lambda thing: None)  # It takes the memory that was freed.
        assert expected
        assert [facts(thing) for thing in kept] == expected, seed


class HandlerError(Exception):
    pass


class Countdown:
    def __init__(self, calls):
        self.calls = calls

    def __call__(self, _thing):
        self.calls -= 1
        if self.calls == 0:
            raise HandlerError


@each_entry_point
def test_a_handler_that_raises_is_called_no_more_and_is_let_go(run):
    watches = []
    for seed in range(60):
        calls = []
        run(chunks_for(seed), calls.append)
        handler = Countdown(random.Random(seed).randint(1, len(calls)))
        with pytest.raises(HandlerError):
            run(chunks_for(seed), handler)
        assert handler.calls == 0, seed
        watches.append(weakref.ref(handler))
    del handler
    gc.collect()
    assert not any(watch() for watch in watches)


@pytest.mark.parametrize("balanced", [False, True])
def test_a_parser_is_freed_without_the_garbage_collector(balanced):
    handler = Countdown(0)
    watch = weakref.ref(handler)
    with_events("<p>one", handler, balanced=balanced)
    del handler
    assert watch() is None


@pytest.mark.parametrize("is_enabled", [False, True])
def test_listing_errors_leaves_the_garbage_collector_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        assert tagloom.parse("</p>").errors
        with pytest.raises(tagloom.ParseError):
            tagloom.parse("</p>", strict=True)
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
