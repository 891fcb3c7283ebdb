"""What scrapers add to selectors: values, :contains(), != and a leading combinator."""

import random

import parsel
import pytest

import selector_soup
import tagloom

PAGE = """<!doctype html><dl id=l><dt id=a>Size<dd id=b title=''>1<b id=c>0</b> cm<dd id=d title=x>L
<dt id=e>Price &amp; <i id=f>tax</i><dd id=g><a id=h href='/?a&amp;b'>9</a></dl>"""


def ids(nodes):
    return "".join(node["id"] for node in nodes)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("#b", ["10 cm"]),
        ("#b::text", ["1", " cm"]),
        ("#b ::text", ["1", "0", " cm"]),
        ("#b *::TEXT", ["1", "0", " cm"]),
        ("#b > ::text", ["0"]),
        ("b::text, #b::text, #b::text", ["1", "0", " cm"]),
        ("a::attr(href)", ["/?a&b"]),
        ("a::attr( HREF ), a::attr(id), a", ["9", "/?a&b", "h"]),
        ("dd::attr(title)", ["", "x"]),
        ("#g ::attr(id)", ["g", "h"]),
        ("dt:contains('Price & tax') + dd", ["9"]),
        ("dt:contains(price)", []),
        ("dd[title!=x]::attr(id)", ["b", "g"]),
        ("dd[title!=X i]::attr(id)", ["b", "g"]),
        ("dd[title!='']::attr(id)", ["d"]),
    ],
)
def test_values(selector, expected):
    doc = tagloom.parse(PAGE)
    for _ in range(3):  # Later queries use the index.
        assert doc.select_values(selector) == expected
        assert doc.select_value(selector) == next(iter(expected), None)


def test_an_elements_own_values():
    item = tagloom.parse(PAGE).select_one("#b")
    assert item.select_values("::text") == ["1", "0", " cm"]
    assert item.select_values(":scope::text") == ["1", " cm"]
    assert item.select_values("::attr(id)") == ["b", "c"]
    assert item.select_values(":scope::attr(id)") == ["b"]
    assert item.select_values(":scope") == ["10 cm"]
    assert item.select_values("dd::attr(id)") == []


def test_an_attribute_with_a_colon_and_a_legacy_encoding():
    doc = tagloom.parse("<meta charset=koi8-r><svg><a xlink:href=дом>ёж</a>".encode("koi8-r"))
    assert doc.select_values("a::attr(xlink:href), a:contains(ёж)::text") == ["дом", "ёж"]


@pytest.mark.parametrize("selector", ["a::before", "a::attr()", "a::attr('')", "a::text b", "a::"])
def test_other_pseudo_elements_are_refused(selector):
    with pytest.raises(tagloom.SelectorError):
        tagloom.parse("").select_values(selector)


@pytest.mark.parametrize(
    ("start", "selector", "expected"),
    [
        ("l", "> dt", "ae"),
        ("l", ">dd>*", "ch"),
        ("l", "> dt + dd *", "ch"),
        ("a", "+ dd", "b"),
        ("a", "+ dd + dd", "d"),
        ("a", "+ dt", ""),
        ("a", "~ dd", "bdg"),
        ("a", "~ * a, + * > b", "ch"),
        ("e", "i, + dd", "fg"),
        ("a", "b, + dd", "b"),
        ("a", ":scope + dd", ""),
    ],
)
def test_a_leading_combinator_starts_at_the_node(start, selector, expected):
    assert ids(tagloom.parse(PAGE).select_one(f"#{start}").select(selector)) == expected


def test_a_leading_combinator_on_a_document():
    doc = tagloom.parse_fragment("<li id=a><ul><li id=b></ul><li id=c>")
    assert (ids(doc.select("> li")), doc.select("+ li")) == ("ac", [])


@pytest.mark.parametrize("selector", ["> a", "a::text", "a:contains(b)"])
def test_a_stream_refuses_what_it_cannot_do(selector):
    with pytest.raises(tagloom.SelectorError):
        tagloom.Rewriter().remove(selector)


def tidy_markup(rng, depth=4):
    """What libxml2 and a browser give the same tree."""
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(["a", "b", "ab", "ba", "<!---->"])
    name, title = rng.choice(["div", "span"]), rng.choice(["", " title=a", " title=''", " class=k"])
    inside = "".join(tidy_markup(rng, depth - 1) for _ in range(rng.randint(0, 4)))
    return f"<{name}{title}>{inside}</{name}>"


def test_values_are_parsels():
    starts = ["div", "span", ".k", "div > span", ".k div", "div:contains(aab)", "span[title!=a]"]
    starts += ["div[title!='']", "span:contains('bb') > *"]
    ends = ["::text", " ::text", " *::text", " > ::text", "::attr(title)", " ::attr(title)"]
    found = 0
    for seed in range(40):
        rng = random.Random(seed)
        markup = f"<html><body><div>{tidy_markup(rng)}{tidy_markup(rng)}</div></body></html>"
        ours, theirs = tagloom.parse(markup), parsel.Selector(markup)
        for _ in range(30):
            parts = [rng.choice(starts) + rng.choice(ends) for _ in range(rng.choice((1, 1, 2)))]
            selector = ", ".join(parts)
            expected = theirs.css(selector).getall()
            assert ours.select_values(selector) == expected, (selector, markup)
            found += bool(expected)
    assert found > 500


def test_contains_is_a_search_of_the_text_from_either_end():
    for seed in range(60):
        doc = tagloom.parse(selector_soup.document(seed).replace("<!--c-->", "&amp;é"))
        elements = doc.select("*")
        for phrase in ("x", "xx", "x ", "é&", "ax", ""):
            selector = f":contains('{phrase}')"
            expected = [e for e in elements if phrase in ("" if e.tag == "template" else e.text)]
            assert doc.select(selector) == expected
            assert [e for e in reversed(elements) if e.matches(selector)] == expected[::-1]
