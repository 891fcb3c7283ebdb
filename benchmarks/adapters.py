"""Other libraries' trees, built by tagloom and by the parsers that they usually have."""

import lxml.html
from bs4 import BeautifulSoup

import tagloom.adapters.bs4  # noqa: F401
from benchmarks.measure import Race
from tagloom.adapters import to_lxml


def soup_on(parser):
    def count_links(page):
        return len(BeautifulSoup(page, parser).find_all("a", href=True))

    return count_links


def nearly_equal(ours, theirs):
    """A browser copies a link that is left open, and lxml does not."""
    return abs(ours - theirs) <= 0.05 * max(ours, theirs) + 2


JOBS = [
    Race(
        "soup",
        "BeautifulSoup, then its links",
        ours=soup_on("tagloom"),
        peers={"lxml": soup_on("lxml")},
        target=1.0,
        agree=nearly_equal,
        tolerance=0.02,
    ),
    Race(
        "lxml",
        "an lxml.html tree, then its links by XPath",
        ours=lambda page: to_lxml(page).xpath("count(//a[@href])"),
        peers={"lxml": lambda page: lxml.html.document_fromstring(page).xpath("count(//a[@href])")},
        target=0.75,
        agree=nearly_equal,
        tolerance=0.02,
    ),
]
