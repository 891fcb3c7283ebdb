"""`tagloom score` and `tagloom explain`."""

import json

import pytest

import tagloom
from soup import soup
from support import SAMPLE, each, pages
from tagloom.tools._text import parse_decoded
from tagloom.tools.explain import explain

GRAMMAR = tagloom.Grammar.load("html")
MARPAS_EXAMPLE = "<p>a<b>x</p></i><pre>q<i>z</pre>"


@pytest.mark.parametrize("grammar", ["html", "classic"])
def test_score_of_marpas_example(cli, grammar):
    title = cli("score", "--grammar", grammar, stdin=MARPAS_EXAMPLE).stdout.splitlines()[0]
    assert title == b"<stdin>: score 0.938, depth 4"


def test_score_table(cli):
    lines = cli("score", stdin="<div><div>é</div></i></div>").stdout.decode().splitlines()
    assert [line.split() for line in lines[2:]] == [
        ["[CRUFT]", "1", "1", "4", "4"],
        ["body", "1", "1", "27", "27"],
        ["div", "2", "2", "39", "19"],
        ["head", "1", "1", "0", "0"],
        ["html", "1", "1", "27", "27"],
    ]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_score_counts_neither_white_space_nor_comments(cli, codec):
    padded = MARPAS_EXAMPLE.replace("a", "é \r\n<!-- a remark -->").upper().encode(codec)
    assert cli("score", stdin=padded).stdout == cli("score", stdin=MARPAS_EXAMPLE).stdout


@pytest.mark.parametrize("page", ["", "x"])
def test_score_of_next_to_nothing(cli, page):
    assert json.loads(cli("score", "--json", stdin=page).stdout)["score"] == 0


def test_score_as_html_keeps_names_as_text(cli):
    table = tagloom.parse(cli("score", "--html", stdin="<a<script>").stdout)
    assert table.select_one("td").text == "a<script"


def assert_shows_everything(page):
    document, text = parse_decoded(page, {"grammar": GRAMMAR})
    report = tagloom.parse(explain("page", page, {"grammar": GRAMMAR}))
    shown = "".join(span.text for span in report.select(".source > :not([class^=virtual])"))
    assert hash(shown) == hash(text.translate({0: "\ufffd", 10: None, 13: None})), page[:999]
    assert len(report.select(".reason")) == len(document.repairs), page[:999]


@each("page", lambda: dict(list(pages().items())[::15]))
def test_explain_shows_all_source_and_every_repair(page):
    assert_shows_everything(page)


def test_explain_tag_soup():
    for seed in range(300):
        assert_shows_everything(soup(seed).encode())


def test_explain_will_not_overwrite_the_page(cli, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<p>")
    assert (cli("explain", page, "-o", page).returncode, page.read_text()) == (2, "<p>")


def test_explain_in_chromium(cli, tab, tmp_path):
    report = tmp_path / "report.html"
    assert cli("explain", SAMPLE, "-o", report).returncode == 0
    tab.goto(report.as_uri())
    row = tab.locator(".row", has_text="Warp<td>").or_(tab.locator(".row:has(#L10)")).first
    source, tree = row.locator(".source").bounding_box(), row.locator(".tree").bounding_box()
    assert source["y"] == tree["y"] and source["x"] < tree["x"]
    assert "<tbody>" in row.locator(".tree .virtual_start").all_inner_texts()
    assert "<tr> -> <body> <tbody>" in row.locator(".reason").first.inner_text()
    backgrounds = {
        tab.locator(f".source .{kind}").first.evaluate("e => getComputedStyle(e).backgroundColor")
        for kind in ("tag", "virtual_end", "cruft")
    }
    assert len(backgrounds) == 3
    tab.locator("header li a").last.click()
    assert "</section>" in tab.locator(".row:has(:target)").inner_text()


def test_the_pages_markup_stays_inert(cli, tab, tmp_path):
    page, report = tmp_path / "<img src=x>$rows.html", tmp_path / "report.html"
    markup = (
        "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'></div><x<img/src=y>"
    )
    page.write_text(markup)
    cli("explain", page, "-o", report)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert tab.evaluate("[window.ran, document.querySelector('script, img')]") == [None, None]
    assert "<script>window.ran = 1</script>" in tab.locator(".source").first.inner_text()
    assert tab.locator("h1").inner_text() == str(page)


@pytest.mark.parametrize(
    "page, places",
    [
        ("{% if a %}<div id=a>{% else %}<div>{% endif %}\n<span></div>", ["2:7"]),
        ('<a href="one.html>One</a> <a href="two.html">Two</a>', ["1:9"]),
    ],
)
def test_explain_lists_the_faults_that_check_finds(cli, page, places):
    report = tagloom.parse(cli("explain", "--grammar", "jinja", stdin=page).stdout)
    lines = cli("check", "--grammar", "jinja", "--json", stdin=page).stdout.splitlines()
    assert ["{line}:{column}".format(**json.loads(line)) for line in lines] == places
    assert [link.text for link in report.select("li > a")] == places
