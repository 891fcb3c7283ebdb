import gc
import inspect
import itertools
import pickle
import random
import re
from collections import Counter
from pathlib import Path

import pytest

import tagloom
from soup import soup
from support import chunked, chunkings, each_case, each_page, each_shape
from tagloom import LinkExtractor, extract_links
from tagloom.links import DEFAULT_TAGS, EXTENDED_TAGS, UrlNormalizer

SITE = "https://example.com/"
MIB = 1 << 20


def paths(source, **options):
    return [link.url.removeprefix(SITE) for link in extract_links(source, SITE, **options)]


def everywhere(html, **options):
    """The links of some markup, which must be the same for any chunking and from its tree."""
    expected = list(extract_links(html, SITE, **options))
    for chunks in chunkings(html):
        assert list(extract_links(chunks, SITE, **options)) == expected
    assert list(extract_links(tagloom.parse(html), SITE, **options)) == expected
    return expected


def paths_everywhere(html, **options):
    return [link.url.removeprefix(SITE) for link in everywhere(html, **options)]


def check_case(source, case, **options):
    for form in (source, tagloom.parse(source), *chunkings(source)):
        links = extract_links(form, case["base"], unique=True, **options)
        assert [link.url for link in links] == case["urls"]


@each_case("links")
def test_case(case):
    check_case(case["html"], case, **case["options"])
    check_case(case["html"].encode(), case, **case["options"])


@each_case("reports", kind="links")
def test_report(case):
    check_case(case["input_latin1"].encode("latin-1"), case)


@each_page()
def test_a_page_has_the_links_of_its_tree(page):
    import ada_url

    document = tagloom.parse(page)
    links = list(extract_links(chunked(page, 4099), SITE, ignore_nofollow=True))
    assert links == list(extract_links(document, SITE, ignore_nofollow=True))

    base = document.select_one("base[href]")
    base = SITE if base is None else ada_url.join_url(SITE, base.attrs["href"])
    expected = Counter()
    for node in document.descendants():
        if node.kind == "element" and node.tag in ("a", "frame", "iframe", "img"):
            value = node.attrs.get("href" if node.tag == "a" else "src", "")
            try:
                url = ada_url.join_url(base, value)
            except ValueError:
                continue
            if value.strip() and re.match("https?:|ftp:", url) and len(url) <= 2048:
                expected[url.partition("?")[0]] += 1
    assert Counter(link.url.partition("?")[0] for link in links if link.tag != "meta") == expected


@each_page("legacy", "dense")
def test_every_option_agrees_between_stream_and_tree(page):
    extractor = LinkExtractor(
        tags="@extended",
        comments=True,
        between=[("<head", "</head>"), ("<(div|p)", "</(ul|table)>")],
        not_between=[("<form", "</form>")],
        not_select="li.active, nav",
    )
    assert list(extractor(chunked(page, 997), SITE)) == list(extractor(tagloom.parse(page), SITE))


def test_soup_gives_the_same_links_for_any_chunking():
    extractor = LinkExtractor(tags=["*.*", "b", "link"], comments=True, not_select="i b")
    found = 0
    for seed in range(300):
        html = soup(seed).replace("<a", "<a href=x ")
        links = list(extractor(html, SITE))
        assert list(extractor(chunked(html, 1 + seed % 7), SITE)) == links, seed
        found += len(links)
    assert found > 300


def test_misnested_anchors_have_the_text_that_they_have_in_the_tree():
    names = ("a", "b", "i", "div", "p", "span", "template", "object", "svg", "li")
    pieces = [*(f"<{slash}{name}>" for name in names for slash in ("", "/")), "<br>", "x#", "y#"]
    pieces += ["<a href=#>"] * 4 + ["<img src=# alt=z>", "<style>s</style>"]
    generator = random.Random(0)
    for _ in range(3000):
        chosen = enumerate(generator.choices(pieces, k=generator.randint(2, 16)))
        html = "".join(piece.replace("#", str(number)) for number, piece in chosen)
        assert list(extract_links(html, SITE)) == list(extract_links(tagloom.parse(html), SITE)), (
            html
        )


@each_shape()
def test_awkward_shapes_keep_their_links(shape):
    page = b"<a href=first>" + shape(5_000).replace(b"<a>", b"<a href=x>")
    assert paths(page, tags="@extended", not_select=".ad", comments=True)[0] == "first"


@each_page("dense", "legacy")
def test_the_shortcut_makes_the_links_that_the_policy_would(page):
    with_shortcut, without = LinkExtractor(normalize=True), LinkExtractor(normalize=True)
    without._policy.keeps_web_urls = False
    assert list(with_shortcut(page, SITE)) == list(without(page, SITE))


@each_page("legacy", "dense")
def test_link_text_is_the_elements_readable_text(page):
    anchors = {(a.line, a.column): a for a in tagloom.parse(page).select("a[href]")}
    for link in extract_links(page, SITE, tags="a.href"):
        anchor = anchors.get((link.line, link.column))
        if anchor is not None and anchor.start_tag and anchor.readable_text().strip():
            words = re.findall(r"[^\t\n\f\r ]+", anchor.readable_text())
            assert link.text == " ".join(words)[:1024].rstrip(" ")


class TestLinkData:
    def test_fields(self):
        html = "<base href=/b/>\r\n<p>é <A Class=x HREF=p REL='Next, me' class=y>one &amp; two</A>"
        [link] = everywhere(html)
        assert link.as_dict() == {
            "url": SITE + "b/p",
            "referrer": SITE,
            "tag": "a",
            "attribute": "href",
            "attrs": {"class": "x", "rel": "Next, me"},
            "rel": ("next", "me"),
            "line": 2,
            "column": 6,
            "text": "one & two",
        }

    def test_switched_off(self):
        [link] = everywhere("<a href=p rel=me>text</a>", link_data=False)
        assert (link.url, link.referrer) == (SITE + "p", SITE)
        assert not any([link.tag, link.attribute, link.attrs, link.rel, link.line, link.text])

    @pytest.mark.parametrize(
        ("html", "texts"),
        [
            ("<a href=x>a<br>b<style>.c{}</style><script>d</script></a>", ["a b"]),
            ("<a href=x>\n un<b>believ</b>able\t</a>", ["unbelievable"]),
            ("<a href=x><h2>Title</h2><p>More</p>end</a>", ["Title More end"]),
            ("<a href=x> <img src=i alt='The &lt;logo>'>&nbsp;</a>", ["The <logo>"] * 2),
            ("<a href=x><img alt=icon>Home</a>", ["Home"]),
            ("<iframe src=x>no frames</iframe>", [""]),
            ("<a href=x>a<template><a href=y>b</a>c</template>d</a>", ["ad", "b"]),
            ("<a href=x>1<table><td><a href=y>2</table>3", ["1 2 3", "2"]),
            ("<p><a href=x>1<p>2", ["1", "2"]),
            ("<a href=x>1<div>2</a>3", ["1", "2"]),
            ("<a href=x>1<div>2<div>3<a href=y>4", ["1", "2", "3", "4"]),
            ("<b><a href=x>1<div>2</b>3", ["1", "23"]),
            ("<svg><a href=x><text>a\0b</text></a></svg>", ["a\ufffdb"]),
            ("<a href=x>a<svg><style>b</style><title>c</title></svg>d</a>", ["ad"]),
            ("<image src=x alt=old>", ["old"]),
            ("<nav hidden><a href=x hidden>a<i hidden>b</i><i style=display:none>c", ["a"]),
            ("<a href=x style=display:flex><b>a</b><b>b</b></a>", ["a b"]),
            ("<a href=x><i style=visibility:hidden>a<u style=visibility:visible>b", ["b"]),
            ("<a href=x><img alt=a hidden><img alt=b><video>c</video></a>", ["b"]),
            ("<a href=x><b>a<div>b</b>c</div>d</a>", ["a bc d"]),
        ],
    )
    def test_text(self, html, texts):
        assert [link.text for link in everywhere(html)] == texts

    def test_text_is_bounded(self):
        [link] = everywhere("<a href=x>" + "€" * 50_000)
        assert link.text == "€" * 1024

    def test_a_kept_link_outlives_its_source_and_pickles(self):
        page = bytearray(b"<meta charset=koi8-r><a href=x id=\xc1>\xc2</a>" + b"z" * MIB)
        [link] = extract_links(page, SITE)
        page[:] = b""
        gc.collect()
        copy = pickle.loads(pickle.dumps(link))
        assert copy == link
        assert len({copy, link}) == 1
        assert (copy.text, copy.attrs) == ("б", {"id": "а"})
        assert len(pickle.dumps(link)) < 400


class TestStreaming:
    @staticmethod
    def read_before_first_link(head, filler=b"<p>filler</p>", **options):
        chunk = filler * (4096 // len(filler))
        count = itertools.count(1)
        source = itertools.chain([head], (chunk for _ in count))
        links = extract_links(source, SITE, **options)
        assert inspect.isgenerator(links)
        assert next(links).url == SITE + "x"
        return next(count) * len(chunk)

    def test_links_flow_once_the_base_is_known(self):
        assert self.read_before_first_link(b"<base href=/><a href=x>1</a>") < 16_000

    @pytest.mark.parametrize(
        ("head", "options"),
        [
            (b"<a href=x>1</a>", {}),
            (b"<base href=/><a href=x>never closed", {}),
            (b"<base href=/><a href=x></a>", {"robots": True}),
            (b"START<a href=x></a>", {"between": [("START", "END")]}),
            (b"[<a href=x></a>]", {"between": [(r"\[", r"\]")], "not_between": [("NO", "YES")]}),
        ],
    )
    def test_nothing_is_held_much_past_a_mebibyte(self, head, options):
        assert self.read_before_first_link(head, **options) < MIB + 100_000

    @pytest.mark.parametrize(("distance", "first"), [(MIB - 1, "b/1"), (MIB, "1")])
    def test_a_late_base(self, distance, first):
        page = b"<a href=1></a>".ljust(distance) + b"<base href=/b/><a href=2></a><base href=/c/>"
        for source in (page, chunked(page, 1000)):
            assert paths(source) == [first, "b/2"]

    def test_an_anchor_that_never_closes_keeps_order_and_text(self):
        page = "<a href=open>start " + "<img src=i><!--" + "-" * 1000 + "-->"
        page += "<img src=i>" * 120_000 + "end"
        for source in (page, chunked(page, 50_001)):
            first, *others = extract_links(source, SITE)
            assert (first.url, first.text, len(others)) == (SITE + "open", "start", 120_001)

    def test_sources(self, tmp_path):
        file = tmp_path / "page.html"
        file.write_bytes("<a href=é>".encode("utf-16"))
        with file.open("rb") as opened:
            assert paths(file) == paths(opened) == ["%C3%A9"]

    def test_a_limit_is_reported_after_the_links_before_it(self):
        page = "<img src=x><base href=/b/>" + "<div>" * 50
        links = extract_links(page, SITE, limits=tagloom.Limits(open_elements=20))
        assert next(links).url == SITE + "b/x"
        with pytest.raises(tagloom.LimitError, match="open_elements"):
            next(links)

    def test_parsing_options(self):
        assert paths("<noscript><img src=x></noscript>", scripting=True) == []
        assert paths('<a href="x>1</a>', recover_quotes=True) == ["x"]
        [link] = extract_links("<p><a href=x>1</a>", SITE, grammar=tagloom.Grammar.load("html"))
        assert (link.url, link.text) == (SITE + "x", "1")


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("<base target=_top><base href=/b/>", "b/x"),
        ("<template><base href=/b/></template>", "x"),
        ("<svg><base href='/b/'></svg><base href=/c/>", "c/x"),
        ("<base href=''><base href=/b/>", "x"),
        ("<base href='http://[bad'><base href=/b/>", "x"),
        ("<base href='javascript:void(0)'>", "x"),
    ],
)
def test_which_base_counts(base, expected):
    html = f"<main><a href=x></a></main>{base}"
    for options in ({}, {"select": "main"}, {"between": [("<main", "</main")]}):
        assert paths_everywhere(html, **options) == [expected]


def test_a_page_without_a_url_has_only_absolute_links():
    assert [link.url for link in extract_links(f"<a href=x><a href={SITE}>", "")] == [SITE]
    with pytest.raises(ValueError, match="absolute"):
        extract_links("", "example.com")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0;url=x", ["x"]),
        (" 1.5 , URL = 'x' y", ["x"]),
        (".5 x", ["x"]),
        ("0;&quot;x", ["x"]),
        ("0;urlx", ["urlx"]),
        ("0;url=x;y", ["x;y"]),
        ("30", []),
        ("0;url=", []),
        ("url=x", []),
        ("5x;url=x", []),
        ("-1;url=x", []),
    ],
)
def test_refresh(content, expected):
    links = everywhere(f'<meta http-equiv=REFRESH content="{content}">')
    assert [(link.url, link.attribute) for link in links] == [
        (SITE + x, "content") for x in expected
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<img srcset='a 1x,b,c 2x, d,, e (f,g) 1x,h' src=i>", ["a", "b,c", "d", "h", "i"]),
        ("<a ping='a,b\nc' href=d>", ["a,b", "c", "d"]),
        ("<a ping=a href=b rel=nofollow>", []),
        ("<x-y style='a:URL( a );b:url(&quot;b)&quot;)/*url(c)*/'>", ["a", "b)"]),
        (r"<style>@import 'a';p{content:'url(b)';x:url(\63),image-set('d' 1x)}", ["a", "c", "d"]),
        ("<style>" + "p{}" * 10_000 + "p{x:url(a)}</style>", ["a"]),
        ("<base href=b/><link href=c>", ["b/", "b/c"]),
        ("<template><img src=a longdesc=b></template>", ["a", "b"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_extended_tags(html, expected):
    assert paths_everywhere(html, tags=EXTENDED_TAGS) == expected


def test_a_style_sheet_is_no_text():
    (link,) = extract_links("<style>p { x: url(a) }</style>", SITE, tags="style")
    assert link.text == ""


def test_the_extended_set_has_33_further_plain_pairs():
    further = [tag for tag in EXTENDED_TAGS if not re.search("srcset|ping|style", tag)]
    assert len(set(further) - set(DEFAULT_TAGS)) == 33
    for pair in further[len(DEFAULT_TAGS) :]:
        tag, attribute = pair.split(".")
        wrapper = "<frameset>" if tag == "frame" else ""
        assert paths(f"{wrapper}<{tag} {attribute}=x>", tags="@extended") == ["x"], pair


def test_a_second_body_tag_gives_only_new_attributes():
    html = "<p><body background=a><body background=b style='x:url(c)'>"
    assert (
        paths(html, tags="@extended") == paths(tagloom.parse(html), tags="@extended") == ["a", "c"]
    )


@pytest.mark.parametrize("tag", ["loc", "link"])
@pytest.mark.parametrize("comments", [False, True])
def test_a_body_in_a_cdata_section(tag, comments):
    bodies = ["<![CDATA[1?a&amp;b]]>", "\n <![CDATA[ 2 ]]>\n", "<![CDATA[3]]>/<![CDATA[é]]>"]
    bodies += ["4<!--[CDATA[x]]-->", "5<![CDATA[]]><![CDATA[]><![if x]>"]
    feed = "<item>" + "".join(f"<{tag}>{body}</{tag}><![CDATA[x]]>" for body in bodies)
    expected = ["1?a&amp;b", "2", "3/%C3%A9", "4", "5"]
    assert paths_everywhere(feed, tags=tag, comments=comments) == expected
    assert [link.text for link in everywhere("<a href=1>a<![CDATA[b]]></a>")] == ["a"]


def test_a_body_must_end_within_reach():
    assert paths_everywhere("<link rel=x>one<link>two</link><link>three", tags="link") == ["two"]
    assert paths_everywhere(f"<loc>{'x' * 20_000}</loc>", tags="loc", max_length=None) == []


@pytest.mark.parametrize(
    ("meta", "is_forbidden"),
    [
        ("<meta name=ROBOTS content='noindex,NoFollow'>", True),
        ("<meta name=robots content=none>", True),
        ("<meta name=robots content='noindex, max-image-preview: none'>", False),
        ("<meta name=description content=nofollow>", False),
        ("<template><meta name=robots content=none></template>", False),
    ],
)
def test_robots(meta, is_forbidden):
    html = f"<base href=/><a href=1></a>{meta}<a href=2></a>"
    assert paths_everywhere(html, robots=True) == ([] if is_forbidden else ["1", "2"])
    assert paths_everywhere(html) == ["1", "2"]


def test_links_in_comments_have_their_own_positions_and_regions():
    html = "<p>\n <!-- <base href=/b/><a href=1>one</a> <!-- NO\n<img src=2> YES <img src=3>-->"
    links = everywhere(html, comments=True, not_between=[("NO", "YES")])
    assert [(link.url, link.line, link.column, link.text) for link in links] == [
        (SITE + "1", 2, 22, "one"),
        (SITE + "3", 3, 17, ""),
    ]
    assert paths_everywhere(html, comments=True, not_select="p") == []


class TestEncodings:
    @pytest.mark.parametrize(
        ("encoding", "query"),
        [
            ("windows-1251", "%FF%26%23233%3B"),
            ("shift_jis", "%84%91%26%23233%3B"),
            ("iso-2022-jp", "%1B$B%27q%1B(B%26%23233%3B"),
            ("utf-16", "%D1%8F%C3%A9"),
        ],
    )
    def test_a_query_is_in_the_page_encoding(self, encoding, query):
        page = "<a href='я?я&eacute;#я'>".encode(encoding)
        expected = [f"%D1%8F?{query}#%D1%8F"]
        assert paths(page, encoding=encoding) == expected
        assert paths(page.decode(encoding), encoding=encoding) == expected
        assert (
            paths(page, content_type=f'Text/HTML; x="a;charset=gbk"; Charset="{encoding}"')
            == expected
        )

    def test_a_tree_has_its_encoding(self):
        assert paths(tagloom.parse(b"<a href=?\xe9>", encoding="latin1")) == ["?%E9"]

    def test_a_meta_also_counts_for_earlier_references(self):
        page = b"<link href='?&eacute;'><meta charset=latin1>"
        assert paths_everywhere(page, tags="link.href") == ["?%E9"]

    def test_encoding_beats_the_header_which_beats_the_page(self):
        page = b"<meta charset=koi8-r><a href=\xe9>"
        assert paths(page, content_type="text/html;charset=nonsense") == ["%D0%98"]
        assert paths(page, content_type="text/html;charset=latin1") == ["%C3%A9"]
        assert paths(page, content_type="text/html;charset=latin1", encoding="cp1251") == ["%D0%B9"]

    def test_content_types(self):
        assert paths("<a href=x>", content_type="application/xhtml+xml") == ["x"]
        assert paths("<a href=x>", content_type="text/plain") == []
        assert paths("<a href=x>", content_type="text/plain", content_types=[]) == ["x"]
        assert paths("<a href=x>", content_type="text/plain", content_types="text/*") == ["x"]


class TestTrees:
    def test_an_element_uses_its_document_base(self):
        document = tagloom.parse("<base href=/b/><a href=0></a><nav><a href=1></a></nav>")
        assert paths(document.select_one("nav")) == ["b/1"]
        assert paths(document.select_one("a"), select="a") == ["b/0"]

    def test_every_selector_works_only_on_a_tree(self):
        html = "<p><a href=1></a><p><a href=2></a><b></b>"
        assert paths(tagloom.parse(html), select="p:has(b)") == ["2"]
        with pytest.raises(tagloom.SelectorError):
            paths(html, select="p:has(b)")

    def test_edits_count_and_links_do_not_change_afterwards(self):
        document = tagloom.parse("<a href=1>one</a><a href=2></a>")
        first, second = document.select("a")
        second.attrs["href"] = "two"
        first.after(html="<img src=new>")
        links = list(extract_links(document, SITE))
        first.set_content("changed")
        assert [link.url for link in links] == [SITE + "1", SITE + "new", SITE + "two"]
        assert links[0].text == "one"

    def test_the_base_follows_edits(self):
        document = tagloom.parse("<i href=/i/></i><p><a href=x></a>")
        row = document.select_one("p")
        assert paths(row) == ["x"]
        row.after(html="<base href=/b/>")
        assert paths(row) == ["b/x"]
        document.select_one("base").attrs["href"] = "/c/"
        assert paths(row) == ["c/x"]
        document.select_one("base").remove()
        assert paths(row) == ["x"]
        document.select_one("i").tag = "base"
        assert paths(row) == ["i/x"]

    @pytest.mark.parametrize("options", [{"robots": True}, {"not_between": [("<s>", "</s>")]}])
    def test_each_row_in_turn(self, options):
        """If each row cost a pass over the page, this would take minutes."""
        rows = 8000
        document = tagloom.parse("<table>" + f"<tr><td><a href=x></a>{'<br>' * 40}" * rows)
        extractor, found = LinkExtractor(**options), 0
        for row in document.select("tr"):
            found += len(list(extractor(row, SITE)))
            row.attrs["class"] = "seen"
        assert found == rows

    def test_selectors_see_repairs_and_templates(self):
        html = "<table><tr><td><a href=1></table><template><p><a href=2></template><a href=3>"
        assert paths_everywhere(html, select=["tbody > tr", "p"]) == ["1", "2"]


class TestOptions:
    def test_pickling(self):
        between = [(re.compile("on", re.IGNORECASE), "off")]
        extractor = LinkExtractor(between=between, select="p", normalize=True, unique=True)
        html = "<p>ON<a href=x#1></a><a href=x#2></a>off<a href=y>"
        for each in (extractor, extractor, pickle.loads(pickle.dumps(extractor))):
            assert [link.url for link in each.extract(html, SITE)] == [SITE + "x"]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"uniq": True}, "unknown option 'uniq'"),
            ({"unique": "no"}, "unique must be true or false"),
            ({"tags": ["a[href]"]}, "each of tags"),
            ({"schemes": "http, https"}, "each of schemes"),
            ({"between": ["a", "b"]}, "pairs"),
            ({"between": [("(", "b")]}, "no regular expression"),
            ({"max_length": 0}, "at least 1"),
            ({"encoding": "nonsense"}, "unknown encoding"),
            ({"select": "p >"}, "p >"),
        ],
    )
    def test_mistakes_are_refused_at_once(self, options, message):
        with pytest.raises((TypeError, ValueError), match=re.escape(message)):
            extract_links("", SITE, **options)

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_toml(self, tmp_path, encoding):
        file = tmp_path / "links.toml"
        text = (
            "version = 1\nbetween = [['é', 'z']]\nunique = true\n[normalize]\nsort_query = true\n"
        )
        file.write_text(text, encoding, newline="\r\n")
        assert LinkExtractor.load(file, unique=False).options == {
            "between": (("é", "z"),),
            "normalize": UrlNormalizer(sort_query=True),
        }

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("unique = true", "version: this key is missing"),
            ("version = 2", "reads version 1, not 2"),
            ("version = 1\nuniq = 1", "uniq"),
            ("version = ", "Invalid value"),
            ('version = 1\nbetween = [["\\d", "a"]]', "'single quotes'"),
        ],
    )
    def test_bad_toml_names_the_file_and_the_cause(self, tmp_path, text, message):
        file = tmp_path / "links.toml"
        file.write_text(text)
        with pytest.raises(ValueError, match=rf"links\.toml: .*{message}"):
            LinkExtractor.load(file)


@pytest.mark.skipif(not Path("/proc/self/clear_refs").exists(), reason="it needs Linux")
def test_memory_stays_flat():
    from benchmarks.links import long_page
    from benchmarks.measure import memory_growth

    growth, count = memory_growth(long_page, 24 * MIB)
    assert count > 10_000
    assert growth < 16 * MIB


@pytest.mark.parametrize(
    "header, texts",
    [("text/html; charset=koi8-r, text/html", ["И"]), ("text/html, text/plain", [])],
)
def test_a_repeated_content_type_is_read_as_in_a_browser(header, texts):
    links = tagloom.extract_links(b"<a href=x>\xe9", "https://a.test/", content_type=header)
    assert [link.text for link in links] == texts


def test_nested_links_each_have_their_own_long_text():
    words = [f"w{number}" for number in range(1500)]
    page = "".join(f"<a href=/{word}><object>{word} " for word in words)
    for number, link in enumerate(tagloom.extract_links(page, "https://example.com/")):
        assert link.text == " ".join(words[number:])[:1024].rstrip()
    assert number == 1499
