"""Every job gets through every awkward shape. Their speed is for `python -m benchmarks scaling`."""

from collections import Counter
from urllib.parse import urljoin

import pytest

import tagloom
from benchmarks import awkward
from support import each

each_name = each("name", lambda: {name: name for name in awkward.all_shapes()})


WITHOUT_TEXT = ("errors", "text", "each", "records")


@each_name
@pytest.mark.parametrize("job", [job for job in awkward.JOBS if job not in WITHOUT_TEXT])
def test_no_text_is_lost(name, job):
    shape = awkward.all_shapes()[name]
    page = shape(300_000)
    try:
        output = awkward.JOBS[job](page)
    except tagloom.LimitError as error:
        assert (name in awkward.CLONING, error.limit) == (True, "cloned_bytes")
        return
    if job == "select":
        # The plain rules are slow, and need an <x> to have something to find.
        page = b"<div><x></x><p></p><x><div></div>" + shape(1500) + b"<div><x>"
        matches = awkward.selected(page)
        assert matches == by_plain_rules(matches[0][0].document)
    elif job == "links":
        page = b"<a href=first></a>" + shape(10_000) + b"<img src=last><x><div><img src=no>"
        # A selector does not look into a template, and the extractor does.
        document = tagloom.parse(page.replace(b"<template>", b"<div>"))
        found = document.select_values("a:not(x div *)::attr(href), img:not(x div *)::attr(src)")
        urls = {urljoin("https://example.com/", url) for url in found}
        assert {link.url for link in awkward.links(page)} == urls
    else:
        assert output.count("Z") >= page.count(b"Z")


@each_name
def test_an_extractor_gives_what_the_tree_gives(name):
    page = awkward.all_shapes()[name](3000)
    document = tagloom.parse(page)
    first = {key: document.select_value(each) for key, each in awkward.FIRST_VALUES.items()}
    rows = [{"own": element.select_values(":scope::text")} for element in document.select("*")]
    assert awkward.records(page) == [first, first, first | {"each": rows}]
    awkward.JOBS["each"](page)


def by_plain_rules(document):
    """What each of awkward.SELECTORS matches."""
    elements = document.select("*")
    # Levels beneath the outermost <x>; levels above the deepest; siblings since the first.
    beneath, above, since = {document: 0}, dict.fromkeys([document, *elements], 0), {}
    is_even, counts = {}, Counter()
    for each_one in elements:
        parent, previous = each_one.parent, each_one.previous_element
        is_under = beneath[parent] or getattr(parent, "tag", None) == "x"
        beneath[each_one] = beneath[parent] + 1 if is_under else 0
        follows = previous is not None and (since[previous] or previous.tag == "x")
        since[each_one] = since[previous] + 1 if follows else 0
        counts[parent] += not is_under
        is_even[each_one] = not is_under and counts[parent] % 2 == 0
    precedes, from_last = {}, {}
    for each_one in reversed(elements):
        parent, following = each_one.parent, each_one.next_element
        if above[each_one] or each_one.tag == "x":
            above[parent] = max(above[parent], above[each_one] + 1)
        precedes[each_one] = following is not None and (precedes[following] or following.tag == "x")
        counts[parent, each_one.tag] += 1
        from_last[each_one] = counts[parent, each_one.tag]
    rules = (
        lambda e: beneath[e] and e.tag == "div",
        lambda e: beneath[e] >= 20,
        lambda e: since[e] >= 2,
        is_even.get,
        above.get,
        precedes.get,
        lambda e: e is not document.root and above[document.root] >= 3,
        lambda e: from_last[e] % 3 == 0,
    )
    return [list(filter(rule, elements)) for rule in rules]
