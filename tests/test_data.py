import itertools
import json
import random

import pytest

import tagloom
from support import pages
from tagloom.data import form_values, metadata, table_rows


def rows(markup, **options):
    table = tagloom.parse(f"<table>{markup}").select_one("table")
    return ["|".join(row) for row in table_rows(table, **options)]


class TestTables:
    @pytest.mark.parametrize(
        ("markup", "expected"),
        [
            ("", []),
            ("<caption>c<tr><th> a <b>b</b><td>c<br>d<script>e</script>", ["a b|c\nd"]),
            ("<tr><td>a<tr><tr><td>b<td>c", ["a|", "|", "b|c"]),
            ("<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c", ["a|a|b", "a|a|c"]),
            ("<tr><td>a<td>b<td rowspan=2>c<tr><td>d", ["a|b|c", "d||c"]),
            ("<tr><td rowspan=0>a<tr><td>b<tbody><tr><td>c", ["a|", "a|b", "c|"]),
            ("<thead><td rowspan=9>a<tbody><td>b", ["a", "b"]),
            ("<tfoot><td>a<tbody><td>b<tfoot><td>c", ["b", "a", "c"]),
            ("<td colspan=' +02px'>a<td colspan=0>b<td colspan=-2 rowspan=x>c", ["a|a|b|c"]),
            ("<tr><td>a<td rowspan=2>b<tr><td colspan=3>c", ["a|b|", "c|b|c"]),
            (
                "<tr><td>a<td rowspan=2>b<tr><td colspan=2 rowspan=2>c<tr><tr>",
                ["a|b", "c|b", "c|c", "|"],
            ),
            ("<tr><tr>", ["", ""]),
            ("<tr><td rowspan=2><td>a<tr><td>b", ["|a", "|b"]),
            ("<td>a<table><tr><td>x<tr><td>y</table><td>b", ["a|b"]),
            ("<template><tr><td>x</template><tr><td>a", ["a"]),
        ],
    )
    def test_the_grid(self, markup, expected):
        assert rows(markup) == expected

    def test_generated_spans_fill_the_places_that_are_free(self):
        chance = random.Random(14)
        for _ in range(300):
            height, markup, places = chance.randint(1, 6), "", {}
            for y in range(height):
                markup, x = markup + "<tr>", 0
                for number in range(chance.randrange(4)):
                    width, depth, text = chance.randint(1, 3), chance.randrange(4), f"{y}.{number}"
                    markup += f"<td colspan={width} rowspan={depth}>{text}"
                    while (x, y) in places:
                        x += 1
                    for place in itertools.product(range(x, x + width), range(y, y + (depth or 9))):
                        places.setdefault(place, text)
                    x += width
            columns = range(max((x + 1 for x, _ in places), default=0))
            grid = ["|".join(places.get((x, y), "") for x in columns) for y in range(height)]
            assert rows(markup) == grid

    def test_spans_are_bounded(self):
        assert rows(f"<td colspan={'9' * 5000} rowspan=70000>a") == ["|".join("a" * 1000)]
        with pytest.raises(ValueError, match="max_cells"):
            rows("<td colspan=1000 rowspan=0>" * 100 + "<tr>" * 10_000)
        with pytest.raises(ValueError, match="more than 3 cells"):
            rows("<tr><td><td><tr>", max_cells=3)

    def test_another_node_is_refused(self):
        doc = tagloom.parse("<p>")
        with pytest.raises(ValueError, match="<table> element, not <p>"):
            table_rows(doc.select_one("p"))
        with pytest.raises(TypeError, match="not NoneType"):
            table_rows(doc.select_one("table"))


# Only in a frame does Chromium give a control to the form that was open when it was parsed.
# Crawled pages get none, since there they would load things.
FORM_DATA = """([markup, pressed, isCrawled]) => {
    let doc;
    if (isCrawled) doc = new DOMParser().parseFromString(markup, "text/html");
    else {
        if (!frames.length) document.body.innerHTML = "<iframe sandbox=allow-same-origin></iframe>";
        doc = frames[0].document;
        doc.write(markup);
        doc.close();
    }
    return [...doc.querySelectorAll("form")].map(form => {
        const button = [...doc.querySelectorAll("#pressed")].find(b => pressed && b.form === form);
        const pairs = [...new FormData(form, button)];
        return pairs.map(([name, value]) => [name, typeof value == "string" ? value : value.name]);
    });
}"""
VALUES = {
    "text search tel password hidden checkbox file TEXT other": ["", " a&#10;b&#13; "],
    "url email": [" a@b.c ,&#10; d "],
    "number": ["1", "-1.50", ".5", "1.", "+1", "1e3", "1e999", " 1", "x", "١"],
    "range": ["", "7", "7.50", "-3", "1e3", "x"],
    "color": ["", "#ABCDEF", "#abc", "#abcd", "#11223344", " #abcdef", "abcdef"],
    "date": ["2024-02-29", "2023-02-29", "0000-01-01", "12345-01-01", "2024-1-1"],
    "month": ["2024-12", "2024-13"],
    "week": ["2020-W53", "2021-W53", "2021-W00"],
    "time": ["23:59", "24:00", "01:02:00", "01:02:03.400", "01:02:03.4567"],
    "datetime-local": [
        f"2024-01-02 03:04{end}" for end in ("", ":00", ":10", ":10.0", ":00.50", "Z")
    ],
}
PIECES = [
    *("<form>", "<form id=f>", "</form>", "<table>", "<tr><td>", "</table>", "<div>", "</div>"),
    *("<fieldset disabled>", "</fieldset>", "<legend>", "</legend>", "<datalist>", "</datalist>"),
    *("<input name=N value=v>", "<input name=N form=f>", "<input name=N form=gone>", "<input>"),
    *("<input name=N disabled>", "<input type=hidden name=_Charset_>", "<output name=N>x</output>"),
    *("<input type=radio name=r value=N checked>", "<input type=radio name=r value=N>"),
    *("<input type=checkbox name=N>", "<input type=submit name=N>", "<button name=N></button>"),
    *("<select name=N>", "<select name=N multiple>", "<select name=N size=2>", "</select>"),
    *("<option> o  N ", "<option selected value=N>", "<option disabled>N", "<optgroup disabled>"),
    *("<textarea name=N>\n\na\r\nb</textarea>", "<template><input name=N></template>"),
    *("<svg><input name=N></svg>", "<script>x</script>", "<p dir=rtl>", "<input name=N dirname=d>"),
]


def ours(markup, pressed=False):
    doc = tagloom.parse(markup)
    button = doc.select_one("#pressed") if pressed else None
    return [[list(pair) for pair in form_values(form, button)] for form in doc.select("form")]


class TestForms:
    def test_each_type_of_input(self, tab):
        inputs = [
            f'<input type={kind} name="{kind} {value} {extra}" value="{value}" checked {extra}>'
            for kinds, values in VALUES.items()
            for kind in kinds.split()
            for value in values
            for extra in {
                "range": ["", "min=1 max=10 step=4", "min=5 max=2", "min=0 step=any", "step=0.3"],
                "email": ["", "multiple"],
            }.get(kind, ["", "dirname=d"])
        ]
        inputs += [
            "<input name=a dir=auto value='1 א' dirname=d><textarea name=b dirname=e></textarea>"
        ]
        inputs += ["<p dir=auto><b dir=ltr>a</b>א<input name=c dirname=f><input name=g dirname=h>"]
        markup = "<form dir=rtl>" + "".join(inputs)
        assert ours(markup) == tab.evaluate(FORM_DATA, [markup, False])

    @pytest.mark.parametrize(
        "button",
        ["input type=submit name=b", "button name=b value=v", "input type=image name=b", "button"],
    )
    def test_the_submitter(self, tab, button):
        markup = f"<form><input type=submit name=a><{button} id=pressed><input name=c>"
        assert ours(markup, True) == tab.evaluate(FORM_DATA, [markup, True])

    def test_generated_forms(self, tab):
        chance = random.Random(14)
        markups = [
            "<form id=f>" * chance.randrange(2)
            + "".join(p.replace("N", f"n{n}") for n, p in enumerate(chance.choices(PIECES, k=16)))
            for _ in range(600)
        ]
        expected = tab.evaluate(f"all => all.map(each => ({FORM_DATA})([each]))", markups)
        assert sum(map(any, expected)) > 200
        assert [
            each for each, theirs in zip(markups, expected, strict=True) if ours(each) != theirs
        ] == []

    def test_crawled_pages(self, tab):
        texts = [page.decode() for page in list(pages("news").values())[::12]]
        expected = [tab.evaluate(FORM_DATA, [text, False, True]) for text in texts]
        assert any(map(any, expected))
        assert list(map(ours, texts)) == expected

    def test_a_submitter_from_elsewhere_is_refused(self):
        doc = tagloom.parse("<form></form><button>")
        with pytest.raises(ValueError, match="this form's submit buttons"):
            form_values(doc.select_one("form"), doc.select_one("button"))


class TestMetadata:
    def test_a_page_that_says_nothing(self):
        assert not any(metadata(tagloom.parse("<svg><title>icon</title></svg>")).values())

    def test_every_field(self):
        doc = tagloom.parse("""<html lang=cy><title> A\n b </title><base href=/en/>
            <meta name=description content=""><meta NAME=Description content=" c\n d">
            <link rel="x Canonical" href=" page "><link rel=alternate type=text/html href=other>
            <link rel=alternate type="Application/RSS+xml; charset=x" href=//feeds.test/rss>
            <meta property=og:image content=1.png><meta name=OG:image content=2.png>
            <meta property=article:author content=e><meta name=twitter:card content=f>
            <template><meta property=og:title content=g></template>""")
        assert metadata(doc, "https://example.com/x") == {
            "title": "A b",
            "description": "c d",
            "language": "cy",
            "canonical": "https://example.com/en/page",
            "feeds": ["https://feeds.test/rss"],
            "open_graph": {"og:image": "1.png", "article:author": "e"},
            "images": ["https://example.com/en/1.png", "https://example.com/en/2.png"],
            "json_ld": [],
            "errors": [],
        }
        assert metadata(doc)["canonical"] == "page"

    def test_the_language_of_a_pragma(self):
        doc = tagloom.parse("<meta http-equiv=Content-Language content=' de '>")
        assert metadata(doc)["language"] == "de"

    def test_a_broken_block_costs_only_itself(self):
        blocks = [
            '{"a": 1}',
            '{"b": ',
            "[" * 100_000,
            '{"n": NaN}',
            "",
            '[{"c": "x\ny"}, {"d": 1}]',
        ]
        blocks += ['//<![CDATA[\n{"e": 1};\n//]]>', '<!-- {"f": 1} {"g": 1} -->']
        found = metadata(
            tagloom.parse("".join(f"<script type=application/LD+json>{b}</script>" for b in blocks))
        )
        assert [key for item in found["json_ld"] for key in item] == list("acdefg")
        assert len(found["errors"]) == 3
        json.dumps(found, allow_nan=False)
