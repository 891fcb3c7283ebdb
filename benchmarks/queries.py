"""A scraper's selectors, from bytes to the values that they find."""

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import scah
from frostwork._frostwork import Plan

import tagloom
from benchmarks import corpus
from benchmarks.measure import OURS, Figure, Race, memory_growth, page_set
from benchmarks.tree import PARSERS, turbo_parse

WORKLOADS = corpus.workloads()

# scah and frostwork build no tree, and so differ from a browser on broken pages.
_TOLERANCE = 0.34
_TELLING_ATTRIBUTES = {
    "a": "href",
    "img": "src",
    "link": "href",
    "meta": "content",
    "script": "type",
    "time": "datetime",
}

Fields = list[tuple[str, str]]
Job = Callable[[bytes], list[list[str]]]


def with_attributes(selectors: list[str]) -> Fields:
    """Each selector with an attribute to read from its matches, which every peer can do."""

    def attribute(selector: str) -> str:
        subject = selector.split()[-1]
        name = subject.partition("[")[0].partition(".")[0]
        return "id" if subject.startswith("#") else _TELLING_ATTRIBUTES.get(name, "class")

    return [(selector, attribute(selector)) for selector in selectors]


def in_turn(fields: Fields) -> Job:
    def job(page: bytes) -> list[list[str]]:
        doc = tagloom.parse(page)
        return [
            [value for element in doc.select(selector) if (value := element.get(name)) is not None]
            for selector, name in fields
        ]

    return job


def with_turbohtml(fields: Fields) -> Job:
    def job(page: bytes) -> list[list[str]]:
        doc = turbo_parse(page)
        return [
            [value for element in doc.select(selector) if (value := element.attr(name)) is not None]
            for selector, name in fields
        ]

    return job


def frostwork_plan(queries: list[str], first_only: bool = False) -> Job:
    """Its native plan is its fastest way in."""
    plan = Plan(queries, [], [first_only] * len(queries))
    return lambda page: plan.extract(page, "utf-8")


def with_frostwork(fields: Fields) -> Job:
    return frostwork_plan([f"{selector}::attr({name})" for selector, name in fields])


def with_scah(fields: Fields) -> Job:
    queries = [scah.Query.all(selector, scah.Save()).build() for selector, _ in fields]
    special = {"class": operator.attrgetter("class_name"), "id": operator.attrgetter("id")}
    readers = [
        (selector, special.get(name, operator.methodcaller("get_attribute", name)))
        for selector, name in fields
    ]

    def job(page: bytes) -> list[list[str]]:
        store = scah.parse(page.decode(), queries)
        return [
            [value for value in map(read, store.get(selector) or ()) if value is not None]
            for selector, read in readers
        ]

    return job


PEERS = {"frostwork": with_frostwork, "scah": with_scah, "turbohtml": with_turbohtml}


def same_values(ours: list[list[str]], theirs: list[list[str]]) -> bool:
    """scah leaves character references as they are."""
    return ours == theirs or all(
        len(left) == len(right)
        and all(a == b or "&" in b for a, b in zip(left, right, strict=True))
        for left, right in zip(ours, theirs, strict=True)
    )


def race(
    name: str,
    title: str,
    selectors: list[str],
    target: float,
    ours: Callable[[Fields], Job] = in_turn,
    peers: Sequence[str] = tuple(PEERS),
) -> Race:
    fields = with_attributes(selectors)
    jobs = {peer: PEERS[peer](fields) for peer in peers}
    return Race(name, title, ours(fields), jobs, target, agree=same_values, tolerance=_TOLERANCE)


def with_extractor(fields: Fields) -> Job:
    extractor = tagloom.Extractor({s: [f"{s}::attr({name})"] for s, name in fields})
    return lambda page: list(extractor(page).values())


def title_race() -> Race:
    """Like its peer, the extractor is told the encoding."""
    extractor = tagloom.Extractor({"title": "title::text"})
    plan = frostwork_plan(["title::text"], first_only=True)
    return Race(
        "title",
        "The title, through an Extractor",
        lambda page: extractor(page, encoding="utf-8")["title"],
        {"frostwork": lambda page: next(iter(plan(page)[0]), None)},
        target=1,
        tolerance=0.05,
    )


def read_rows(parse: Callable[[bytes], Any], page: bytes) -> list[list[str]]:
    fields = WORKLOADS.LISTING_FIELDS
    rows = parse(page).select(WORKLOADS.LISTING_ROW)
    return [[row.select_one(field).text for field in fields] for row in rows]


def hold_queried_trees(parser: str, name: str) -> Callable[[], None]:
    """Ours have answered enough to have every index. The peers' are only parsed."""
    parse, pages = PARSERS[parser], page_set(name)
    selectors = [*WORKLOADS.CLASSES, *WORKLOADS.FIELDS, *WORKLOADS.COMPLEX, *["[title], [alt]"] * 3]

    def queried(page: bytes) -> object:
        tree = parse(bytes(memoryview(page)))  # A copy, so that an input which is kept counts.
        for selector in selectors if parser == OURS else ():
            tree.select(selector)
        return tree

    def job() -> None:
        list(map(queried, pages))

    queried(b"<p>")
    return job


def sizes(_rounds: int) -> Iterator[str]:
    for name in ("news", "dense"):
        growths = {parser: memory_growth(hold_queried_trees, parser, name)[0] for parser in PARSERS}
        ours = growths.pop(OURS)
        yield f"{name:10}{OURS:28}{ours / 1e6:8.1f} MB"
        for peer, growth in growths.items():
            yield f"{'':10}{peer:28}{growth / 1e6:8.1f} MB {growth / ours:7.2f}x"


JOBS = [
    race("classes", "Parse, select 20 classes and ids", WORKLOADS.CLASSES, 1.8),
    race("fields", "Parse, select 20 fields", WORKLOADS.FIELDS, 1.3),
    race(
        "complex",
        "Parse, run 10 complex selectors",
        WORKLOADS.COMPLEX,
        1.5,
        peers=["frostwork", "turbohtml"],
    ),
    Race(
        "listing",
        "Parse a shop's page, and select three fields in each row",
        functools.partial(read_rows, tagloom.parse),
        {"turbohtml": functools.partial(read_rows, turbo_parse)},
        target=1.1,
        inputs=lambda: {"listing": [WORKLOADS.listing()]},
    ),
    race("extractor", "20 fields, through an Extractor", WORKLOADS.FIELDS, 1.5, with_extractor),
    title_race(),
    Figure("size", "Memory for all trees, once queried (target 2x)", sizes),
]
