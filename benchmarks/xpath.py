"""The everyday XPath expressions, from bytes, with their results read."""

import lxml.html
import parsel

import tagloom
from benchmarks import corpus
from benchmarks.measure import Race
from benchmarks.tree import turbo_parse
from tagloom.adapters import Selector

_UTF8 = lxml.html.HTMLParser(encoding="utf-8")


def paths_on(parse):
    def run(page):
        document = parse(page)
        return [document.xpath(path) for path in corpus.workloads().XPATHS]

    return run


def paths_through(selector_class):
    def run(page):
        selector = selector_class(body=page, encoding="utf-8", type="html")
        return [selector.xpath(path).getall() for path in corpus.workloads().XPATHS]

    return run


def nearly_equal(ours, theirs):
    """libxml2 does not repair a page as a browser does."""
    ours, theirs = ({text.strip() for found in side for text in found} for side in (ours, theirs))
    return len(ours ^ theirs) <= 0.05 * len(ours) + 2


JOBS = [
    Race(
        "paths",
        "Ten XPath expressions",
        ours=paths_on(tagloom.parse),
        peers={
            "turbohtml": paths_on(turbo_parse),
            "lxml": paths_on(lambda page: lxml.html.document_fromstring(page, _UTF8)),
        },
        target=1.5,
        agree=nearly_equal,
        tolerance=0.02,
    ),
    Race(
        "parsel",
        "Ten XPath expressions through the parsel adapter",
        ours=paths_through(Selector),
        peers={"parsel": paths_through(parsel.Selector)},
        target=1.5,
        agree=nearly_equal,
        tolerance=0.02,
    ),
]
