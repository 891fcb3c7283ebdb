"""`tagloom fmt`."""

import re

import pytest

import tagloom
from soup import soup
from support import each, each_page, pages
from tagloom._vocabulary import FORMATTING
from tagloom.tools.fmt import format_page

HTML = {"grammar": tagloom.Grammar.load("html")}

# Each has a place where a careless formatter would add or take white space.
DELICATE = [
    "<p>un<b>believ</b>able</p>",
    "a<div hidden>x</div>b",
    'a<div style="display: inline">x</div>b',
    "<style>li,a::after{display:inline}</style><ul><li>a<li>b</ul>",
    "<style>@media screen{.c{white-space:pre-wrap}}</style><div class=c>a\n  b<p>c</p></div>",
    "<style>.A,#b,.c div,.d div{display:inline}</style>a<div class='x a'>b</div>c<div id=b>d</div>"
    "e<span class=c><div>f</div></span>",
    "a<script></script>b<!--c-->d<template><p>e</p></template>f",
    "a<table>b<tr>c<td>d</table>",
    "<form><span>a</form>b",
    "<body>a</body>b</html>c",
    "<span><div>a</span>b</div>",
    "<p><b>a<p>b</b>c",
    "<div><pre>\n\n a\n<b> b\n</pre><textarea>\n c\n  d</textarea></div>",
    "a<button>b<div>c</div></button>d<select><option>e<option>f</select>g",
]


def formatted(markup, grammar="html", **settings):
    options = {"grammar": tagloom.Grammar.load(grammar)}
    return format_page(markup.encode(), options, **settings).decode()


def test_layout():
    page = "<!doctype html><title>T</title><ul><li>un<b>believ</b>able\n<li><p>a\n\n\n  b</ul>"
    assert formatted(page).splitlines() == [
        "<!doctype html>",
        "<html>",
        "  <head>",
        "    <title>T</title>",
        "  </head>",
        "  <body>",
        "    <ul>",
        "      <li>un<b>believ</b>able</li>",
        "      <li>",
        "        <p>a",
        "",
        "          b</p>",
        "      </li>",
        "    </ul>",
        "  </body>",
        "</html>",
    ]


def test_tags_in_a_templates_strings_are_not_laid_out():
    script = '<script>a = {{ "</script><p>é<p>" }}</script>'
    assert formatted(f"<div>{script}<p>b</div>", "jinja").split("\n")[1] == f"  {script}"


def test_a_self_closed_tag_gets_no_end_tag():
    assert "</a>" not in formatted('<p><a id="here"/>text</p>')


def test_a_placeholder_in_the_head_brings_no_second_body():
    page = "<html><head>%app.head%</head><body class=a>b</body></html>"
    assert "".join(formatted(page).split()) == "".join(page.split())


def test_marks():
    marked = formatted("<div><p>a</i>b</div>", mark=True)
    assert "<p>a<!-- cruft: --></i>b</p><!-- supplied -->\n" in marked
    assert marked.startswith("<html><!-- supplied -->\n")
    assert formatted(marked, mark=True) == marked


def test_without_supplying():
    assert (
        formatted("<ul><li>a<li>b</ul>", supply=False, indent=1) == "<ul>\n <li>a\n <li>b\n</ul>\n"
    )


def test_verbatim_contents():
    parts = [
        "<pre>\n a\n<i>b</x>\n </pre>",
        "<textarea> a\n  b</textarea>",
        "<script>\n a\n</script>",
    ]
    output = formatted(f"<div>{''.join(parts)}</div>", mark=True)
    assert all(part in output for part in parts)


@pytest.mark.parametrize(
    ("grammar", "page"),
    [("jinja", "<p>{{ a }}</p>\n"), ("components", "<template><Icon/></template>\n")],
)
def test_a_partial_with_no_statement_gets_no_skeleton(grammar, page):
    assert "".join(formatted(page, grammar).split()) == "".join(page.split())


@pytest.mark.parametrize(
    ("label", "codec", "line_end"),
    [
        ("utf-8", "utf-8-sig", "\r\n"),
        ("utf-8", "utf-16", "\n"),
        ("shift_jis", "shift_jis", "\n"),
        ("iso-2022-jp", "iso2022_jp", "\r\n"),
    ],
)
def test_a_page_stays_as_it_was_saved(cli, label, codec, line_end):
    page = f"<meta charset={label}>\n<ul><li>織\n機<li>表</ul>"
    clean = format_page(page.encode(), HTML | {"encoding": "utf-8"}).decode()
    saved, expected = (t.replace("\n", line_end).encode(codec) for t in (page, clean))
    assert cli("fmt", stdin=saved).stdout == expected


@pytest.mark.parametrize(("line_end", "other"), [("\r", "\n"), ("\n", "\r\n"), ("\r\n", "\n")])
def test_new_lines_end_as_the_first_does(line_end, other):
    page = f"<!doctype html>{line_end}<div><hr><hr><pre>a{other}b</pre></div>"
    lines = ["<div>", "<hr>", "<hr>", f"<pre>a{other}b</pre>", "</div>"]
    assert line_end.join(lines) in tagloom.reformat(page, indent=0)


def test_in_place_and_diff(cli, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<p>a")
    preview = cli("fmt", "--diff", page)
    assert preview.returncode == 1 and b"+    <p>a</p>\n" in preview.stdout
    assert (cli("fmt", "--in-place", tmp_path).returncode, page.read_text()) == (
        0,
        formatted("<p>a"),
    )
    assert cli("fmt", "--diff", page).returncode == 0
    assert cli("fmt", "--in-place", stdin="<p>").returncode == 2


@pytest.mark.parametrize("page", ["<math><mi><p>a", "<pre>a</body>\n", "<template><html></body>"])
def test_what_stays_open_at_the_end_gets_nothing_twice(page):
    assert_keeps_its_promises(page.encode(), mark=True)


def test_deep_nesting_gives_linear_output():
    assert len(formatted("<div>" * 5000)) < 5000 * 300


def what_must_stay(page):
    document = tagloom.parse(page)
    verbatim = [element.text for element in document.select("pre, textarea, script")]
    # White space can make a browser reopen an unclosed <b> or the like once more.
    elements = [element.tag for element in document.select("*") if element.tag not in FORMATTING]
    return document.readable_text().splitlines(), verbatim, elements, document.quirks_mode


def assert_keeps_its_promises(page, **settings):
    once = format_page(page, HTML, **settings)
    assert format_page(once, HTML, **settings).splitlines() == once.splitlines()
    return once


@each_page()
def test_real_pages(page):
    once = assert_keeps_its_promises(page)
    assert what_must_stay(once) == what_must_stay(page)
    assert re.search(rb"\n {6}<", once)


@pytest.mark.parametrize("mark", [False, True])
def test_tag_soup(mark):
    for seed in range(1000):
        page = soup(seed).encode()
        once = assert_keeps_its_promises(page, mark=mark)
        assert what_must_stay(once) == what_must_stay(page), page


@pytest.fixture(scope="module")
def rendered_text(chromium):
    context = chromium.new_context(offline=True, java_script_enabled=False)
    tab = context.new_page()

    def render(page):
        tab.set_content(page.decode(), wait_until="domcontentloaded")
        return tab.evaluate("document.body.innerText").splitlines()

    yield render
    context.close()


@pytest.mark.parametrize("page", DELICATE)
def test_chromium_renders_delicate_markup_the_same(rendered_text, page):
    once = assert_keeps_its_promises(page.encode(), mark=True)
    assert rendered_text(once) == rendered_text(page.encode())


@each("page", lambda: dict(list(pages("news").items())[::50]))
def test_chromium_renders_real_pages_the_same(rendered_text, page):
    assert rendered_text(format_page(page, HTML)) == rendered_text(page)
