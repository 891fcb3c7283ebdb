"""The tree by the html grammar: its speed, and how close it comes to the browser's."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from selectolax.lexbor import LexborHTMLParser

import tagloom
from benchmarks import corpus
from benchmarks.grammar_shapes import SHAPES
from benchmarks.measure import Figure, Race, best_times, page_set
from benchmarks.templates import templates_of
from benchmarks.tree import turbo_parse

HTML = tagloom.Grammar.load("html")
DJANGO = "django-oscar==4.2.1"


def parents(document: tagloom.Document) -> Iterator[tuple[object, object]]:
    """Each element that has a start tag, and its parent."""

    def identity(node: tagloom.Node | None) -> object:
        if not isinstance(node, tagloom.Element):
            return None
        # A page has one of each of these, whichever tag made it.
        is_named = node.tag in ("html", "head", "body") or node.start_tag is None
        return node.tag if is_named else node.span[0]

    for node in document.descendants():
        if isinstance(node, tagloom.Element) and node.start_tag:
            yield identity(node), identity(node.parent)


def same_parents(page: bytes) -> tuple[int, int]:
    """How many of the elements that a browser makes from tags get its parent, out of how many."""
    browsers = dict(parents(tagloom.parse(page)))
    ours = dict(parents(tagloom.parse(page, grammar=HTML)))
    return len(browsers.items() & ours.items()), len(browsers)


def agreement(_rounds: int) -> Iterator[str]:
    for name in ("news", "dense", "legacy"):
        same, total = map(sum, zip(*map(same_parents, page_set(name)), strict=True))
        yield f"{name:10}{same / total:8.2%} of {total:,} elements (target 98%)"


def load_time(rounds: int) -> Iterator[str]:
    timed = (
        "import tagloom; from time import process_time as t; "
        "s = t(); tagloom.Grammar.load('html'); print(t() - s)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", timed]) for _ in range(rounds))
    yield f"{'html':10}{min(map(float, runs)) * 1000:8.1f} ms"


def template_speed(rounds: int) -> Iterator[str]:
    def parse_all(pages: list[bytes], grammar: tagloom.Grammar) -> int:
        return sum(len(tagloom.parse(page, grammar=grammar).children) for page in pages)

    sets = {name: list(page_set(name)) for name in ("news", "dense")}
    sets["django"] = [path.read_bytes() for path in templates_of(DJANGO)]
    for name, pages in sets.items():
        grammars = {each: tagloom.Grammar.load(each) for each in ("html", "jinja", "php")}
        seconds = best_times({k: partial(parse_all, pages, g) for k, g in grammars.items()}, rounds)
        ratios = (f"{each} {seconds['html'] / seconds[each]:.2f}" for each in ("jinja", "php"))
        yield f"{name:10}{'   '.join(ratios)}"


def scaling(rounds: int) -> Iterator[str]:
    limits = tagloom.Limits(open_elements=1_000_000)
    for name, shape in (corpus.shapes() | SHAPES).items():
        ratios = []
        for grammar in ("html", "classic"):
            parse = partial(tagloom.parse, grammar=tagloom.Grammar.load(grammar), limits=limits)
            jobs = {"small": partial(parse, shape(30_000)), "large": partial(parse, shape(300_000))}
            seconds = best_times(jobs, rounds)
            ratios.append(f"{grammar} {seconds['large'] / seconds['small']:5.1f}x")
        yield f"{name:34}{'   '.join(ratios)}"


def same_images(ours: tagloom.Document, theirs: Any) -> bool:
    select = getattr(theirs, "css", None) or theirs.select
    return len(ours.select("img")) == len(select("img"))


JOBS = [
    Race(
        "parse",
        "Tree by the html grammar",
        lambda page: tagloom.parse(page, grammar=HTML),
        {"turbohtml": turbo_parse, "selectolax": LexborHTMLParser},
        target=2,
        agree=same_images,
        tolerance=0.05,
    ),
    Figure("parents", "Elements that get the same parent as in the browser's tree", agreement),
    Figure("jinja", "Speed as a part of that of html (target: 0.5 for jinja)", template_speed),
    Figure("shapes", "Time for ten times the input (target: at most 15x)", scaling),
    Figure("load", "Time to import the compiler and compile a grammar, once", load_time),
]
