import pytest

import tagloom
from support import chunked, chunkings, each_case, pages
from tagloom.adapters import HTMLParser, Selector, to_etree, to_lxml
from tagloom.filters import Chain

BROKEN = '<!DOCTYPE html><title>t</title>\n<p><a href="one.html>One</a> <a href="two.html">Two</a>'
LOOK_AHEAD = 1 << 20


def attributes(source, recover_quotes=True):
    tokens = tagloom.tokenize(source, recover_quotes=recover_quotes)
    return [token.attrs for token in tokens if token.kind == "start_tag"]


@each_case("quotes")
def test_case_at_any_chunk_size(case):
    page = case["html"]
    for size in range(1, len(page) + 1):
        assert attributes(chunked(page.encode(), size)) == case["attributes"]
    assert tagloom.parse(page, recover_quotes=True).to_source() == page


def test_no_sound_value_on_the_pages_changes():
    for name, page in pages().items():
        recovered = tagloom.tokenize(page, recover_quotes=True)
        assert [t.span for t in recovered] == [t.span for t in tagloom.tokenize(page)], name


@pytest.mark.parametrize("length, is_in_sight", [(LOOK_AHEAD - 1, True), (LOOK_AHEAD, False)])
def test_the_look_ahead(length, is_in_sight):
    value = "x><b>".ljust(length)
    for chunks in chunkings(f'<a title="{value}">'):
        assert attributes(chunks)[0] == {"title": value if is_in_sight else "x"}


def by_tree(parse, **options):
    return lambda **recovery: [
        link.attrs["href"] for link in parse(BROKEN, **options, **recovery).select("a")
    ]


def by_events(**recovery):
    found = []

    class Handler:
        def start_tag(self, token):
            found.extend(token.attrs.values())

    tagloom.Parser(events=Handler(), **recovery).parse(chunked(BROKEN, 3))
    return found


def by_html_parser(**recovery):
    found = []
    parser = HTMLParser(**recovery)
    parser.handle_starttag = lambda tag, attrs: found.extend(value for _, value in attrs)
    parser.feed(BROKEN)
    parser.close()
    return found


def by_transform(**recovery):
    found = []
    tagloom.transform(BROKEN, {"a": lambda a: found.append(a.node.attrs["href"])}, **recovery)
    return found


def by_rewriter(**recovery):
    found = []
    rewriter = tagloom.Rewriter(**recovery)
    rewriter.on("a", lambda link: found.append(link.attrs["href"]))
    assert rewriter.rewrite(chunked(BROKEN, 3)) == BROKEN
    return found


def by_filter(**recovery):
    def hrefs(tokens):
        return (token.attrs["href"] + "|" for token in tokens if "href" in token.attrs)

    return Chain(hrefs).rewrite(BROKEN, **recovery).split("|")[:-1]


def by_links(**recovery):
    links = tagloom.extract_links(BROKEN, "http://a/", **recovery)
    return [link.url.removeprefix("http://a/") for link in links]


ENTRY_POINTS = {
    "parse": by_tree(tagloom.parse),
    "grammar": by_tree(tagloom.parse, grammar="html"),
    "template grammar": by_tree(tagloom.parse, grammar="jinja"),
    "fragment": by_tree(tagloom.parse_fragment, context="div"),
    "parser": by_tree(lambda source, **options: tagloom.Parser(**options).parse(source)),
    "events": by_events,
    "html.parser": by_html_parser,
    "transform": by_transform,
    "rewriter": by_rewriter,
    "filter": by_filter,
    "links": by_links,
    "etree": lambda **recovery: [a.get("href") for a in to_etree(BROKEN, **recovery).iter("a")],
    "lxml": lambda **recovery: to_lxml(BROKEN, **recovery).xpath("//a/@href"),
    "parsel": lambda **recovery: Selector(BROKEN, **recovery).css("a::attr(href)").getall(),
}


@pytest.mark.parametrize("hrefs", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
def test_entry_point(hrefs):
    assert hrefs(recover_quotes=True) == ["one.html", "two.html"]
    assert "one.html" not in hrefs()


@pytest.mark.parametrize(
    "command, sign",
    [
        (["tree"], b'href="one.html"'),
        (["select", "--attr", "href", "a"], b"one.html\ntwo.html\n"),
        (["tokens"], b'"one.html"'),
        (["check"], b":2:12: "),
        (["score"], b""),
        (["explain"], b"missing-end-quote"),
        (["edit", "--set", "a", "id=x"], b'<a href="one.html" id="x">One</a>'),
        (["links", "--base-url", "http://a/"], b"http://a/two.html"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_command(cli, command, sign):
    recovered = cli(*command, "--recover-quotes", stdin=BROKEN)
    assert recovered.returncode == (command == ["check"]), recovered.stderr
    assert sign in recovered.stdout
    if command != ["check"]:
        assert recovered.stdout != cli(*command, stdin=BROKEN).stdout


def test_fmt_leaves_alone_what_a_browser_takes_for_a_value(cli):
    page = '<a title="x>1</a><p><a href="y">2</a>'
    assert page.encode() in cli("fmt", "--recover-quotes", stdin=page).stdout


def test_the_error_stands_at_the_opening_quote(cli):
    errors = tagloom.parse(BROKEN, recover_quotes=True).errors
    assert [(e.code, e.line, e.column) for e in errors] == [("missing-end-quote", 2, 12)]
    assert b":2:12: a value in <a> has no end quote" in cli("check", stdin=BROKEN).stdout


@pytest.mark.parametrize(
    "edit, tag",
    [
        (lambda attrs: attrs.update(href="new"), '<a href="new">'),
        (lambda attrs: attrs.update(id="x"), '<a href="one.html" id="x">'),
        (lambda attrs: attrs.pop("href"), "<a>"),
    ],
)
def test_an_edit_supplies_the_quote(edit, tag):
    document = tagloom.parse(BROKEN, recover_quotes=True)
    edit(document.select_one("a").attrs)
    assert document.to_source() == BROKEN.replace('<a href="one.html>', tag)
