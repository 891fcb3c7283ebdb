"""map_urls, and what the filters that are built on it share."""

from urllib.parse import unquote

import pytest

import tagloom
from support import chunkings, each_page, each_shape
from tagloom.filters import _urls, stock
from tagloom.urls._code import TemplateCode

SITE = "https://example.com/a/"
EVERY_LINK = tagloom.LinkExtractor(tags="@all", schemes="*", max_length=None, ignore_nofollow=True)
MIB = 1 << 20


def mapped(page, function, **parsing):
    rewriter = tagloom.Rewriter(**parsing)
    stock.map_urls(rewriter, function)
    return rewriter.rewrite(page, state={"url": SITE})


def filtered(page, name, *arguments, **parsing):
    rewriter = tagloom.Rewriter(**parsing)
    getattr(stock, name)(rewriter, *arguments)
    return rewriter.rewrite(page, state={"url": SITE})


def test_what_is_found():
    found = []
    page = (
        b"<meta charset=koi8-r><base href=b/><A HREF=' c?&#1103;&amp;d '>"
        b"<img srcset='e 1x, //[ 2x'>"
        b"<style>p{x:url(\\66)}</style><meta http-equiv=refresh content=0;url=g>"
    )
    assert mapped(page, found.append) == page
    assert [(each.url, each.absolute, each.tag, each.attribute) for each in found] == [
        ("b/", SITE + "b/", "base", "href"),
        ("c?я&d", SITE + "b/c?%D1&d", "a", "href"),
        ("e", SITE + "b/e", "img", "srcset"),
        ("//[", None, "img", "srcset"),
        ("f", SITE + "b/f", "style", None),
        ("g", SITE + "b/g", "meta", "content"),
    ]


@each_page()
def test_map_urls_sees_what_all_finds(page):
    found = []

    def same(each):
        found.append(each)
        return each.url

    assert mapped(page, same) == page
    bases = [each for each in found if each.tag == "base"]
    if bases and bases[0] is not found[0]:
        # A base that comes later cannot apply to what has been written.
        for each in found[: found.index(bases[0])]:
            each._holder.base = each._holder.base.declared(bases[0].url, each._holder.encoding)
    seen, links = {each.absolute for each in found} - {None}, EVERY_LINK(page, SITE)
    assert seen == {link.url for link in links if link.url in seen or not has_code(link.url)}


def has_code(url):
    return len(TemplateCode(None).pieces(unquote(url))) > 1


@each_page("legacy", "dense")
def test_absolute_urls_keeps_every_link_and_its_shortcut_changes_nothing(page, monkeypatch):
    absolute = filtered(page, "absolute_urls")
    before, after = (list(EVERY_LINK(each, SITE)) for each in (page, absolute))
    start = next((number for number, link in enumerate(before) if link.tag == "base"), 0)
    assert [link.url for link in after[start:]] == [link.url for link in before[start:]]

    class WithoutShortcut:
        def join_plain(self, *arguments):
            return False

    monkeypatch.setattr(_urls, "TABLE", WithoutShortcut())
    assert filtered(page, "absolute_urls") == absolute


@each_shape()
def test_awkward_shapes_are_mapped(shape):
    page = b"<img src=x>" + shape(5_000)
    assert mapped(page, lambda found: "y").startswith(b"<img src=y>")


@pytest.mark.parametrize(
    "place",
    [
        "<a href=x>",
        "<a ping='x y'>",
        "<object archive=x,y>",
        "<img srcset='x, y 2x'>",
        "<img srcset='x 1x,y 2x'>",
        "<meta http-equiv=refresh content='0;x'><a href=y>",
        "<meta http-equiv=refresh content=\"0;url='x'\"><a href=y>",
        "<p style='a:url(x);b:url(\"y\")'>",
        "<style>a{b:url('x')}c{d:url(y)}</style>",
        "<iframe srcdoc=\"<a href='x'><a href=y>\"></iframe>",
    ],
)
@pytest.mark.parametrize("url", ["a b,", "\"'><i src=z>", "url=;)", "</style>é&amp;"])
def test_a_new_url_stays_one_url(place, url):
    found = []
    page = mapped(place.encode(), lambda each: url if each.url == "x" else None)
    mapped(page, found.append)
    assert [unquote(each.url).removeprefix("./") for each in found] == [url, *"y"[: "y" in place]]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<a href=https:b><a href=http:b>", f"<a href={SITE}b><a href=http:b>"),
        ("<a href=' b '>", f"<a href=' {SITE}b '>"),
        ("<template><img src=b></template>", f"<template><img src={SITE}b></template>"),
        ("<head><noscript><img src=b>", f"<head><noscript><img src={SITE}b>"),
        (
            "<base href=b/><iframe srcdoc='&lt;img src=c>'>",
            f"<base href={SITE}b/><iframe srcdoc='&lt;img src={SITE}b/c&gt;'>",
        ),
        ("<p style='a:url(b\\(.png)'>", f"<p style='a:url({SITE}b\\(.png)'>"),
        ("<a ping='{{ b }} c'>", f"<a ping='{{{{ b }}}} {SITE}c'>"),
        ("<img srcset='{{ b }} 1x, c 2x'>", f"<img srcset='{{{{ b }}}} 1x, {SITE}c 2x'>"),
        (
            "<svg><base href=//c/></svg><a href=b>",
            f"<svg><base href=https://c/></svg><a href={SITE}b>",
        ),
        ("<a href=.b/./.c>", f"<a href={SITE}.b/.c>"),
        ("<base href='{{ root }}'><img src=b>", "<base href='{{ root }}'><img src=b>"),
    ],
)
def test_absolute_urls(page, expected):
    result = filtered(page, "absolute_urls")
    assert tagloom.parse(result).html == tagloom.parse(expected).html


def test_an_emptied_url_does_not_turn_its_descriptor_into_one():
    result = mapped("<img srcset='a 1x, b 2x'>", lambda found: "" if found.url == "a" else None)
    assert result == "<img srcset='about:blank 1x, b 2x'>"


def test_a_noscript_that_is_text_is_rewritten_too():
    page = "<noscript><img src=b></noscript>"
    assert filtered(page, "absolute_urls", scripting=True) == page.replace("=b", f"={SITE}b")
    assert filtered(page, "drop_urls", "b$", scripting=True) == "<noscript></noscript>"


def test_drop_urls_looks_in_a_srcdoc():
    result = filtered("<iframe srcdoc='<img src=/ads/1>text'></iframe>", "drop_urls", "/ads/")
    assert result == "<iframe srcdoc='text'></iframe>"


@pytest.mark.parametrize("grammar", [None, "jinja"])
def test_template_code_stays(grammar):
    page = (
        '<a href="{{ url }}"><a href="http://u/{{ url }}"><img srcset="http://u/{{ url }} 2x">'
        "<style>a{b:url({{ url }})}{% if url %}c{d:url(http://u/)}{% endif %}</style>"
    )
    assert filtered(page, "rewrite_urls", "^http:", "https:", grammar=grammar) == page.replace(
        "http:", "https:"
    )
    assert filtered(page, "rewrite_urls", "url|^{", "x", grammar=grammar) == page
    assert mapped(page, lambda found: "x", grammar=grammar) == page.replace("(http://u/)", "(x)")


def test_a_grammar_says_what_is_code():
    page = '<a href="<%= path %>"><a href="*|UNSUB|*">'
    assert "<%= path %>" in filtered(page, "absolute_urls", grammar="erb")
    assert '"*|UNSUB|*"' in filtered(page, "absolute_urls", grammar="email")


def test_a_character_that_the_encoding_lacks_is_escaped_in_css():
    page = b"<meta charset=koi8-r><style>a{b:url(x)}</style>"
    assert mapped(page, lambda found: "é1") == page.replace(b"(x)", b"(\\e9 1)")


@pytest.mark.parametrize("before_the_cut", range(0, 44, 3))
def test_a_style_sheet_in_pieces_is_read_as_one(before_the_cut):
    rules = "/*url(c)*/@import 'a';p{x:url(a),'url(c)',image-set('a')}"
    page = f"<style>{' ' * (MIB - before_the_cut)}{rules * 2}</style>"
    found = []
    assert mapped(page, found.append) == page
    assert [page[len("<style>") + each.offset] for each in found] == ["a"] * 6
    expected = page.replace("'a'", "'ab'").replace("(a)", "(ab)")
    assert mapped(page, lambda each: each.url + "b") == expected


def test_chunks_do_not_matter():
    page = "<base href=b/><style>p{x:url(c)}</style><img srcset='d 1x'>"
    rewriter = tagloom.Rewriter()
    stock.absolute_urls(rewriter, base=SITE)
    assert {rewriter.rewrite(chunks) for chunks in chunkings(page)} == {rewriter.rewrite(page)}


def test_a_state_that_pages_share_carries_no_base_over():
    rewriter = tagloom.Rewriter()
    stock.absolute_urls(rewriter, base=SITE)
    for state in ({}, object()):
        rewriter.rewrite("<base href=/other/>", state=state)
        assert rewriter.rewrite("<a href=b>", state=state) == f"<a href={SITE}b>"


def test_a_filter_sees_what_an_earlier_handler_wrote():
    rewriter = tagloom.Rewriter()
    rewriter.on("a", lambda a: a.attrs.update(href="b", style="x:url(c)"))
    stock.absolute_urls(rewriter, base=SITE)
    result = rewriter.rewrite("<a href='https://old/' style=''>")
    assert result == f"<a href='{SITE}b' style='x:url({SITE}c)'>"
