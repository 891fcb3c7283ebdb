import io
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import selector_soup
import tagloom
from soup import soup

SHOP = """<!doctype html><html lang=en><title>Tea &amp; more</title>
<li class=product data-id=1><h3><a href=/green>Green <b>tea</b></a></h3><i>new</i><i>sale</i>
<li class=product data-id=2><a href=/black>Black</a>"""
SCHEMA = {
    "title": "title::text",
    "missing": "h1",
    "urls": ["a::attr(href)"],
    "items": (
        "li.product",
        {"id": ":scope::attr(data-id)", "name": "h3", "tags": ("> i", {"tag": "::text"})},
    ),
}
RECORD = {
    "title": "Tea & more",
    "missing": None,
    "urls": ["/green", "/black"],
    "items": [
        {"id": "1", "name": "Green tea", "tags": [{"tag": "new"}, {"tag": "sale"}]},
        {"id": "2", "name": None, "tags": []},
    ],
}


@pytest.mark.parametrize("names", [list(SCHEMA), ["title"], ["missing", "title"], []])
def test_every_kind_of_source(names, tmp_path):
    extractor = tagloom.Extractor({name: SCHEMA[name] for name in names})
    data = (SHOP + " " * 9000).encode()
    (path := tmp_path / "shop.html").write_bytes(data)
    wide = memoryview(data + b" " * (-len(data) % 4)).cast("I")
    sources = [SHOP, data, bytearray(data), wide, path, io.BytesIO(data), list(SHOP)]
    sources += [SHOP.encode("utf-16"), tagloom.parse(SHOP), tagloom.parse(SHOP).root]
    for source in sources:
        assert list(extractor(source).items()) == [(name, RECORD[name]) for name in names]


def test_it_pickles_and_threads_share_it():
    extractor = pickle.loads(pickle.dumps(tagloom.Extractor(SCHEMA, stop_early=False)))
    assert repr(extractor) == f"Extractor({SCHEMA!r}, stop_early=False)"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extractor, [SHOP] * 20)) == [RECORD] * 20


def test_a_schema_from_json():
    assert tagloom.Extractor({"a": ["li", {"b": ("b",)}]}).schema == {"a": ("li", {"b": ["b"]})}


@pytest.mark.parametrize("field", ["title::text", ["title::text"]])
def test_parsing_options(field):
    def title(source, **parsing):
        return "".join(tagloom.Extractor({"title": field})(source, **parsing)["title"] or "")

    page = "<title>дом</title>".encode("koi8-r")
    assert title(page, content_type="text/html; charset=KOI8-R") == "дом"
    assert title(page, encoding="koi8-r", content_type="text/html; charset=utf-8") == "дом"
    assert title("<noscript><title>a</title></noscript>", scripting=True) == ""
    assert title("{# <title>a</title> #}<title>b</title>", grammar="jinja") == "b"
    with pytest.raises(tagloom.ParseError):
        title("<!doctype html><title>a</title>" + " " * 9000 + "</b>", strict=True)
    with pytest.raises(tagloom.LimitError):
        title("<div>" * 9, limits=tagloom.Limits(open_elements=5))


@pytest.mark.parametrize(
    ("schema", "error", "words"),
    [
        ("h1", TypeError, "maps names"),
        ({1: "h1"}, TypeError, "a name is a str"),
        ({"a": ["h1", "h2"]}, TypeError, "field 'a' must be"),
        ({"a": {"b": "h1"}}, TypeError, "field 'a' must be"),
        ({"a": ("li", {"b": []})}, TypeError, "field 'a.b' must be"),
        ({"a": ("li", {"b": "h1["})}, tagloom.SelectorError, "field 'a.b': this is never closed"),
        ({"a": ("li::text", {})}, tagloom.SelectorError, "field 'a': a pseudo-element"),
    ],
)
def test_a_bad_schema_names_its_field(schema, error, words):
    with pytest.raises(error, match=words):
        tagloom.Extractor(schema)


def test_a_schema_that_holds_itself():
    schema = {}
    schema["again"] = ("div", schema)
    with pytest.raises(ValueError, match="at most 50 deep"):
        tagloom.Extractor(schema)


@pytest.mark.parametrize(
    "source", [None, 5, [5], ["<p>", b"<p>"], tagloom.parse("a").body.children[0]]
)
def test_a_bad_source(source):
    with pytest.raises(TypeError):
        tagloom.Extractor({"a": "h1"})(source)


def random_schema(rng, depth=2):
    def field():
        selector = rng.choice([*SIMPLE, "> *", "~ p", selector_soup.selector(rng.randrange(40))])
        values = selector + rng.choice(["", "::text", " ::text", "::attr(class)"])
        if depth and rng.random() < 0.3:
            return selector, random_schema(rng, depth - 1)
        return rng.choice([values, values, [values]])

    return {f"field {number}": field() for number in range(rng.randrange(4))}


def by_queries(node, schema):
    def value(field):
        if isinstance(field, tuple):
            return [by_queries(match, field[1]) for match in node.select(field[0])]
        return node.select_value(field) if isinstance(field, str) else node.select_values(field[0])

    return {name: value(field) for name, field in schema.items()}


def test_any_schema_gives_what_its_queries_give():
    for seed in range(300):
        schema, markup = random_schema(random.Random(seed)), selector_soup.document(seed)
        extractor = pickle.loads(pickle.dumps(tagloom.Extractor(schema)))
        assert extractor.schema == schema
        expected = by_queries(tagloom.parse(markup), schema)
        for source in (markup, markup.encode(), markup.partition("</p>")):
            assert extractor(source) == expected, seed


def test_any_value_is_a_schema_or_a_clear_error():
    def junk(rng, depth):
        if not depth or rng.random() < 0.4:
            return rng.choice(["p", "p::text", "p", "", "p[", "\0", "\ud800", b"p", None, 1])
        items = [junk(rng, depth - 1) for _ in range(rng.randrange(3))]
        return rng.choice([items, tuple(items), {junk(rng, 0): item for item in items}])

    accepted = 0
    for seed in range(3000):
        try:
            extractor = tagloom.Extractor({"a": junk(random.Random(seed), 3)})
        except (TypeError, tagloom.SelectorError) as error:
            assert str(error).startswith("field 'a"), seed
        else:
            assert extractor("<p>x") == by_queries(tagloom.parse("<p>x"), extractor.schema)
            accepted += 1
    assert 300 < accepted < 2700


class Stream:
    def __init__(self, chunks):
        self.chunks, self.has_ended, self.length = chunks, False, 0

    def __iter__(self):
        for chunk in self.chunks:
            self.length += len(chunk)
            yield chunk
        self.has_ended = True


@pytest.mark.parametrize(
    ("start", "selector", "stops"),
    [
        ("<title>a</title>", "title::text", True),
        ("<title>a</title>", "title", True),
        ("<html lang=a><div id=b>", "div::attr(id)", True),
        ("<dl><dt>Price<dd>9</dl>", "dt:contains(Price) + dd", True),
        ("<ul><li>a<li>b</ul>", "li:last-child", True),
        ("<table><td>a</table>", "td", True),
        ("<h1>a</h1><table><td>", "h1", True),
        ("<title>a</title>", ["title"], False),
        ("<title>a</title>", "h1", False),
        ("<div>a", "div", False),
        ("<h1>a</h1>", "h1:last-of-type", False),
        ("<table><td><h1>a</h1>", "h1", False),
        ("<b><div><h1>a</h1>", "b h1", False),
    ],
)
def test_it_stops_once_the_values_are_final(start, selector, stops):
    chunks = [start, *["<p>more"] * 50]
    for stop_early in (True, False):
        stream = Stream(chunks)
        record = tagloom.Extractor({"a": selector}, stop_early=stop_early)(stream)
        assert record == tagloom.Extractor({"a": selector})(tagloom.parse(chunks))
        assert (stream.length == len(start)) == (stops and stop_early)
        assert stream.has_ended != (stops and stop_early)


@pytest.mark.parametrize("page", ["", b"", b" " * 2**20], ids=["str", "bytes", "long"])
def test_a_title_costs_the_first_kilobytes_of_one_large_chunk(page):
    text = "<title>a</title>" + "<p>more" * 500 + "<div>" * 100
    page = (text if isinstance(page, str) else text.encode()) + page
    limits = tagloom.Limits(open_elements=50)
    assert tagloom.Extractor({"title": "title"})(page, limits=limits) == {"title": "a"}
    with pytest.raises(tagloom.LimitError):
        tagloom.Extractor({"title": "title", "h1": "h1"})(page, limits=limits)


def test_only_reading_to_the_end_sees_a_later_body_tag():
    page = b"<p id=a>" + b"<br>" * 9000 + b"<body id=b>"
    assert tagloom.Extractor({"id": "::attr(id)"})(page) == {"id": "a"}
    assert tagloom.Extractor({"id": "::attr(id)"}, stop_early=False)(page) == {"id": "b"}


MOVERS = [
    *("<table>", "</table>", "<tr>", "<td>", "</td>", "<b>", "</b>", "<a id=i>", "</a>", "<div>"),
    *("</div>", "<p class=a>", "</p>", "<span>", "</span>", "<form>", "</form>", "<li>", "x", "y"),
    *(" ", "<!--c-->", "</body>", "</html>", "</head>", "<title>t</title>", "<template>", "<br>"),
    *("</template>", "<select><button><selectedcontent>s</button>", "<option selected>", "<svg>"),
    *("</select>", "<input type=hidden id=j>", "<caption>", "<nobr>"),
]
SIMPLE = ["*", "p", "div", "b", "span", "td", "body > *", "b *", "div > *", "* + *", "p ~ *", ".a"]
SIMPLE += [":not(html, head, body)", "body :last-child", "p:empty", "div:contains(xy)", "html"]


@pytest.mark.parametrize("grammar", [None, "html"])
def test_what_it_stops_at_is_what_the_whole_tree_gives(grammar):
    """Each prefix is one chunk, so that the extractor looks at every stage of the tree."""
    stopped = 0
    for seed in range(250 if grammar is None else 80):
        rng = random.Random(seed)
        parts = rng.choices(rng.sample(MOVERS, 12), k=24)
        if seed % 5 == 0:
            text = soup(seed)
            parts = [text[n : n + 9] for n in range(0, min(len(text), 216), 9)]
        markup = "".join(parts)
        if any(tag in markup.lower() for tag in ("<html", "<body", "<frameset")):
            continue
        doc = tagloom.parse(markup, grammar=grammar)
        for start in [*rng.sample(SIMPLE, 5), selector_soup.selector(seed % 40)]:
            selector = start + rng.choice(["", "::text", " ::text", "::attr(id)"])
            extractor, expected = tagloom.Extractor({"a": selector}), doc.select_value(selector)
            assert extractor(
                markup.encode(errors="replace"), grammar=grammar, encoding="utf-8"
            ) == {"a": expected}, (selector, markup)
            for cut in range(1, len(parts)):
                stream = Stream(["".join(parts[:cut]), "".join(parts[cut:])])
                assert extractor(stream, grammar=grammar) == {"a": expected}, (
                    selector,
                    stream.chunks,
                )
                stopped += stream.length < len(markup)
    assert stopped > 1000
