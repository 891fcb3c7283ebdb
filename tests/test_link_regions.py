import random
import re

import pytest

from support import chunked, chunkings
from tagloom import extract_links
from tagloom.links import _regions

SITE = "https://example.com/"


def paths(source, **options):
    return [link.url.removeprefix(SITE) for link in extract_links(source, SITE, **options)]


@pytest.mark.parametrize(
    ("start", "written"),
    [
        ("<!-- on -->", "<!--\r\n  on\t-->"),
        (re.escape("<!-- on -->"), "<!--  on -->"),
        (r"o\sn", "o \n n"),
        ("o +n", "o  n"),
        ("o[ ]n", "o n"),
        ("o\nn", "o\r\nn"),
        ("o.n", "o\nn"),
        ("(?i)début", "DÉBUT"),
        ("(?x) o n", "on"),
        ("(?<=o )n", "o n"),
        ("x&amp;y", "x&amp;y"),
    ],
)
def test_markers(start, written):
    page = f"<meta charset=latin1><img src=0>{written}<img src=1>END<img src=2>".encode("latin-1")
    for chunks in chunkings(page):
        assert paths(chunks, between=[(start, "END")]) == ["1"]


def test_anchors_mean_the_ends_of_the_page():
    page = "<img src=1>MIDDLE" + "<p>filler" * 10_000 + "<img src=2>"
    assert paths(page, between=[("^", "MIDDLE")]) == ["1"]
    assert paths(page, between=[("MIDDLE", "$")]) == ["2"]
    assert paths(page, between=[("", "")]) == []


def test_a_marker_has_a_greatest_length():
    for length, expected in ((4096, ["1"]), (4097, [])):
        page = f"[{'x' * (length - 2)}]<img src=1>END"
        assert paths(page, between=[(r"\[x*\]", "END")]) == expected


@pytest.mark.parametrize(("filler", "is_region"), [(1_000_000, False), (1_100_000, True)])
def test_a_region_that_stays_open_is_taken_to_end_later(filler, is_region):
    page = "<img src=0>START<img src=1>" + " " * filler + "<img src=2>"
    pairs = [("START", "END")]
    for source in (page, chunked(page, 7001)):
        assert paths(source, between=pairs) == (["1", "2"] if is_region else [])
        assert paths(source, not_between=pairs) == (["0"] if is_region else ["0", "1", "2"])
    assert paths(page + "END<img src=3>", between=pairs) == ["1", "2"]


def test_an_excluded_anchor_does_not_return_as_a_copy():
    assert paths("<p>NO<a href=ad>x YES<p>more", not_between=[("NO", "YES")]) == []


def test_invalid_bytes_do_not_shift_regions():
    page = (
        b"<meta charset=utf-8>" + b"\x80\xff\xe2\x82" * 50 + b"<img src=0>[<img src=1>]<img src=2>"
    )
    assert paths(page, between=[(r"\[", r"\]")]) == ["1"]


def covered(text, pairs):
    return {
        index
        for start, end in pairs
        for match in re.finditer(f"{start}.*?{end}", text)
        for index in range(*match.span())
    }


def test_windows_agree_with_searching_the_whole_text(monkeypatch):
    monkeypatch.setattr(_regions, "_WINDOW", 16)
    monkeypatch.setattr(_regions, "LONGEST_MARKER", 5)
    generator = random.Random(1)
    for _ in range(1500):
        between = generator.sample([("AAA", "BB"), ("CC", "DDD")], generator.randint(0, 2))
        not_between = generator.sample([("WW", "XXX"), ("YYY", "ZZ")], generator.randint(1, 2))
        words = ["AAA", "BB", "CC", "DDD", "WW", "XXX", "YYY", "ZZ", "_" * 21, *[None] * 6]
        choices = enumerate(generator.choices(words, k=40))
        page = "".join(word or f"<img src={number}>" for number, word in choices)

        kept = sorted(covered(page, between) if between else range(len(page)))
        dropped = covered("".join(page[index] for index in kept), not_between)
        survivors = {index for place, index in enumerate(kept) if place not in dropped}
        expected = [m[1] for m in re.finditer(r"src=(\d+)", page) if m.start() in survivors]
        source = chunked(f"<base href=/>{page}", generator.randint(1, 90))
        assert paths(source, between=between, not_between=not_between) == expected, page
