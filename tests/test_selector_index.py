"""The index changes what a selector costs, and never what it finds."""

import copy
import random

import pytest

import selector_soup
import tagloom


def with_indexes(doc):
    for selector in ["nothing", ".nothing", "[nothing]"] * 3:
        doc.select(selector)
    return doc


def one_by_one(top, selector):
    def under(node):
        for child in node.children:
            if child.kind == "element":
                yield child
                yield from () if child.tag == "template" else under(child)

    return [element for element in under(top) if element.matches(selector)]


KEYED = [".a", "#i", "p.b", "li b", ".a > *", "#I span, b", "[title]", "x-y .b, [lang] .A", "ul"]


def test_an_indexed_search_finds_what_asking_each_element_finds():
    found = 0
    for seed in range(60):
        doc = with_indexes(
            tagloom.parse("".join(map(selector_soup.document, range(seed, seed + 4))))
        )
        tops = [doc, *doc.select("body, div, li")[:4]]
        many = ", ".join(KEYED)
        for selector in [*KEYED, many, *(selector_soup.selector(seed * 9 + n) for n in range(9))]:
            for top in tops:
                expected = one_by_one(top, selector)
                assert top.select(selector) == expected, (seed, selector)
                assert top.select_one(selector) is next(iter(expected), None)
                found += bool(expected)
    assert found > 1500


def test_no_index_holds_a_templates_contents():
    doc = with_indexes(
        tagloom.parse("<template><div>" + "<p class=a>" * 50 + "</template><p class=a>")
    )
    template = doc.select_one("template")
    assert [len(top.select(".a")) for top in (doc, template, template.children[0])] == [1, 50, 50]
    assert doc.select("template p") == doc.select_values("template ::text") == []


EDITS = [
    lambda element, other: element.remove(),
    lambda element, other: element.unwrap(),
    lambda element, other: element.attrs.update({"class": "b a", "title": "new"}),
    lambda element, other: element.attrs.clear(),
    lambda element, other: setattr(element, "tag", "ul"),
    lambda element, other: element.prepend(html="<p class=b id=i><b>new</b>"),
    lambda element, other: element.before(copy.copy(other)),
    lambda element, other: element.after(element.document.create_element("ul", {"id": "i"})),
]


def test_it_stays_right_through_edits():
    for seed in range(30):
        rng = random.Random(seed)
        doc = tagloom.parse("".join(map(selector_soup.document, range(seed, seed + 4))))
        for edit in EDITS:
            element, other = rng.choices(with_indexes(doc).select("div, span, li, x-y") * 2, k=2)
            edit(element, other)
            for top in (doc, element, with_indexes(doc), element):
                for selector in KEYED:
                    assert top.select(selector) == one_by_one(top, selector), (seed, selector)


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ("<p CLASS='x\tCaf&eacute;'>", ".café"),
        ("<p class='a a' class=b>", ".a"),
        ("<p id='a b'>", "[id='a b']"),
        ("<p ID='caf&eacute;'>", "#café"),
        ("<p id>", "[id='']"),
        ("<p class='a\0b'>", ".a\ufffdb"),
        ("<p É=1>", "[É]"),
        ("<svg><foreignObject viewBox=1>", "FOREIGNOBJECT[viewbox]"),
        ("<My-Tag>", "MY-tag"),
        ("<a href='HTTPS://&#69;xample.org/a'>", "[href^='https://example.org' i]"),
        ("<a href='https://example.org'>", "[href='https://example.org']"),
        ("<a title=a ONclick=b>", ":-tagloom-attribute-prefix(on)"),
    ],
)
def test_a_key_is_read_as_its_test_reads_it(markup, selector):
    assert len(with_indexes(tagloom.parse(markup)).select(selector)) == 1
    assert matched_in_stream(markup, [selector]) == [0]


def recorder(selectors, **parsing):
    rewriter, calls = tagloom.Rewriter(**parsing), []
    for number, selector in enumerate(selectors):
        rewriter.on(selector, lambda _, number=number: calls.append(number))
    return rewriter, calls


def matched_in_stream(markup, selectors, **parsing):
    rewriter, calls = recorder(selectors, **parsing)
    rewriter.rewrite(markup)
    return calls


def test_a_stream_with_many_selectors_finds_what_a_tree_finds():
    selectors = [selector_soup.selector(seed, streams=True) for seed in range(150)] + KEYED
    rewriter, calls = recorder(selectors)
    for seed in range(25):
        # Without these, the builder moves nothing that it has inserted.
        markup = selector_soup.document(seed).replace("<b", "<q").replace("<a", "<dfn")
        markup = markup.replace("<table><tr><td>x<td class=a></table>", "")
        elements = tagloom.parse(markup).select("*")
        expected = [n for e in elements for n, text in enumerate(selectors) if e.matches(text)]
        calls.clear()
        rewriter.rewrite(markup)
        assert calls == expected, seed


@pytest.mark.parametrize(
    ("value", "classes"),
    [
        ("btn{% if a %} on{% endif %}", "btn on"),
        ("{% if btn %}on{% else %}off{% endif %}", "on off"),
        ("{# a #}btn {{ if }} on", "btn on"),
        ("btn{{ a }} {{ a }}off on", "on"),
    ],
)
def test_template_code_is_no_class(value, classes):
    markup, words = f'<a class="{value}"></a>', ["btn", "on", "off", "if", "a"]
    selectors = [f".{word}" for word in words]
    expected = [words.index(word) for word in classes.split()]
    plain = tagloom.parse(markup, grammar="jinja").select_one("a")
    indexed = with_indexes(tagloom.parse(markup, grammar="jinja"))
    assert [n for n, selector in enumerate(selectors) if plain.matches(selector)] == expected
    assert [n for n, selector in enumerate(selectors) if indexed.select(selector)] == expected
    assert matched_in_stream(markup, selectors, grammar="jinja") == expected


# Each of these would take 10**9 steps or more if its searches shared nothing.
ROWS = 50_000


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        ("h2 ~ div p", 0),
        ("div:nth-child(odd) p", ROWS // 2),
        ("div:nth-last-of-type(2) > p", 1),
        (":scope:nth-of-type(odd) > p", ROWS // 2),
        ("body:has(> h2) p", 0),
        ("body:contains(y) p", 0),
        ("+ div > p", ROWS - 1),
        ("~ h2", 0),
        ("~ :last-child p, ~ h2", ROWS - 1),
    ],
)
def test_a_search_from_each_row_is_linear(selector, count):
    rows = tagloom.parse("<div><p>x</p></div>" * ROWS).select("div")
    assert sum(len(row.select(selector)) for row in rows) == count


@pytest.mark.parametrize(
    ("selector", "count"), [("> div", ROWS - 1), (".last", ROWS - 1), ("h2", 0), (".last b", ROWS)]
)
def test_a_search_from_each_level_is_linear(selector, count):
    levels = tagloom.parse("<div>" * (ROWS - 1) + "<div class=last><b>").select("div")
    assert sum(len(level.select(selector)) for level in levels) == count


def test_a_search_of_later_siblings_is_linear_among_shorter_ones():
    elements = tagloom.parse("<p><b></b><i></i></p>" * ROWS + "<h2>").select("p, b")
    assert sum(len(element.select("~ h2")) for element in elements) == ROWS


def test_a_climb_from_each_level_is_linear():
    levels = tagloom.parse("<div id=top>" + "<div>" * ROWS).select("div")
    assert all(level.closest("#top") is levels[0] for level in reversed(levels))


FROM_EACH = ["b", ".a", "p ~ b, [title]", "b ::text", "::attr(id)", "> *", ":scope b", "~ b"]
FROM_EACH += [
    "~ * b",
    "~ * > .a, ~ p",
    "~ b ~ b",
    "~ * + b",
    "~ :is(:scope + *)",
    "~ b, b",
    "~ *::text",
]


@pytest.mark.parametrize("selector", FROM_EACH)
def test_searches_that_share_their_work_find_what_each_finds_alone(selector):
    """Long lists within long lists, searched in turn and at random."""
    rng = random.Random(selector)
    items = ["<p>x</p>", "<b id=i>y</b>", "<div><b class=a>z</b></div>", "<i title></i>", "<!---->"]
    items += ["<template><b></b><b></b></template>", *["<br>"] * 6]
    doc = tagloom.parse("".join("<div>" + "".join(rng.choices(items, k=70)) for _ in range(4)))
    elements = [node for node in doc.descendants() if node.kind == "element"]
    alone = {}
    for element in elements:
        doc.create_text("an edit makes searches start afresh")
        alone[element] = element.select_values(selector)
    assert any(alone.values())
    for element in [*elements * 3, *rng.choices(elements, k=500)]:
        assert element.select_value(selector) == next(iter(alone[element]), None)
        assert element.select_values(selector) == alone[element]


def test_contains_is_linear_from_the_inside_out():
    doc = tagloom.parse("<div>x" * ROWS + "<b>")
    assert doc.select_one("b").closest(f":contains({'x' * 100}y)") is None
    assert len(doc.select("div:contains(xx)")) == ROWS - 1


def test_a_search_for_each_id_is_linear():
    doc = tagloom.parse("".join(f"<p id=p{n}>" for n in range(10**5)))
    assert all(doc.select_one(f"#p{n}")["id"] == f"p{n}" for n in range(0, 10**5, 20))


def test_a_tag_that_repeats_a_class_is_tried_once():
    markup = f"<p class='{'a ' * 200_000}'>"
    assert matched_in_stream(markup, [".a.b", ".a"]) == [1]
    assert with_indexes(tagloom.parse(markup)).select(".a.b") == []
