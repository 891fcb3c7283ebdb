import itertools

import pytest

import tagloom
from support import each_page
from tagloom.filters import Chain, stock

URL = "https://example.test/a/page.html"
HTTPS = {"pattern": "^http:", "replacement": "https:"}
TERMS = {"terms": {"warp": "/w?a&b", "warp beam": "/beam", "R&D": "/rd"}}


def filtered(page, name, /, url=URL, **keywords):
    rewriter = tagloom.Rewriter()
    getattr(stock, name)(rewriter, **keywords)
    return Chain(rewriter).rewrite(page, url=url)


def cases(name, keywords, *rows):
    """A row is a page and its result, or a page that stays as it is."""
    pairs = [(row, row) if isinstance(row, str) else row for row in rows]
    return [pytest.param(name, keywords, *pair, id=f"{name}-{n}") for n, pair in enumerate(pairs)]


CASES = [
    *cases(
        "drop_scripts",
        {},
        ("a<SCRIPT>x<b></script>b<svg><script>y</script></svg>", "ab<svg></svg>"),
        ("<template><script>x</script><i onclick=x></template>", "<template><i></template>"),
        ("<img src=a OnError=x alt='on'>", "<img src=a alt='on'>"),
        ("<a href=' Java&#9;Script:x' id=a>", "<a id=a>"),
        ("<p ID='a'" + "".join(f" On{n}=x" for n in range(201)) + " b>c", "<p ID='a' b>c"),
        ("<p on a=b onx='y'c ONX o onz/>", "<p a=b c o/>"),
        ("<form action=javascript:x>", "<form>"),
        ("<body onload=a>b<BODY onload=c id=d><html onclick=e>", "<body>b<BODY id=d><html>"),
        ("<head><img></head><body onload=a><body onload=b>", "<head><img></head><body><body>"),
        "<a href=/javascript:x title=javascript:x>",
    ),
    *cases(
        "drop_scripts",
        {},
        ("<a href='javascrip&#10;t:x'><svg><a xlink:href=JAVASCRIPT&colon;x>", "<a><svg><a>"),
        ("<iframe srcdoc='<script>x</script>a'></iframe>", "<iframe srcdoc='a'></iframe>"),
    ),
    *cases(
        "inject",
        {"html": "<meta a>"},
        ("<title>a</title><p>", "<title>a</title><meta a><p>"),
        ("<head></head><head></head>", "<head><meta a></head><head></head>"),
    ),
    *cases(
        "inject",
        {"html": "<hr>", "selector": "p", "where": "before"},
        ("<template><p></template><p>a<p>b", "<template><p></template><hr><p>a<p>b"),
    ),
    *cases(
        "replace_text",
        {"old": "R&D", "new": r"<\1>"},
        ("<title>R&amp;D</title>R&#38;D", r"<title>&lt;\1&gt;</title>&lt;\1&gt;"),
        "<a title=R&D><!--R&D--><script>R&D</script><textarea>R&D</textarea>R&<b>D</b> &#233;",
        "<svg><script>R&amp;D</script><STYLE><![CDATA[R&D]]></STYLE></svg>",
    ),
    *cases(
        "replace_text",
        {"old": "a", "new": "b", "outside": ""},
        ("<textarea>a</textarea>", "<textarea>b</textarea>"),
    ),
    *cases(
        "replace_text",
        {"old": "x", "new": "y"},
        ("<template>x<p>x<textarea>x", "<template>y<p>y<textarea>x"),
    ),
    *cases(
        "replace_text",
        {"old": r"(\d+) km", "new": r"\1 miles", "regex": True, "selector": "p"},
        ("5 km<p><b>12 km</b>", "5 km<p><b>12 miles</b>"),
    ),
    *cases(
        "add_class",
        {"selector": "p", "name": "b c"},
        ("<p class='a b'><p>", "<p class='a b c'><p class=\"b c\">"),
    ),
    *cases(
        "remove_class",
        {"selector": "*", "name": "b"},
        ("<p class='a b bb'>", "<p class='a bb'>"),
        "<p><p class=B>",
    ),
    *cases(
        "rename_class",
        {"selector": "*", "old": "b", "new": "c"},
        ("<p class='b  a-b'>", "<p class='c  a-b'>"),
    ),
    *cases("remove_attribute", {"selector": "*", "name": "a"}, ("<p A=1 b><i>", "<p b><i>")),
    *cases(
        "rename_attribute",
        {"selector": "img", "old": "data-src", "new": "src"},
        ("<img data-src='a&amp;b' alt>", "<img src='a&amp;b' alt>"),
        ("<img src=blank.gif data-src=a>", "<img src=a>"),
        "<img src=a>",
    ),
    *cases(
        "set_code",
        {"selector": "p", "name": "a", "value": "{{ a<b }}"},
        ("<p>", '<p a="{{ a<b }}">'),
    ),
    *cases("drop_elements", {"selector": ".ad"}, ("<ul><li class=ad>a<li>b", "<ul><li>b")),
    *cases(
        "drop_urls",
        {"pattern": r"^https://(ads\.test|example\.test/ads)/"},
        ("<a href=//ads.test/x><b>buy</b></a>rest", "rest"),
        ("<img src=../ads/1.png><img src=ads/1.png>", "<img src=ads/1.png>"),
        ("<img srcset='a.png 1x, /ads/b.png 2x'>x", "x"),
        ("<body background=/ads/x.png>text", "<body>text"),
        ("text<body background=/ads/x.png>", "text<body>"),
        ("<p style='background:url(/ads/x)'>text", "<p>text"),
    ),
    *cases(
        "drop_banners",
        {},
        ("<img width=468 height=60px>a<iframe width=728 height=90></iframe>", "a"),
        ("<img width=700 height=100>a", "a"),
        "<img width=600 height=100><img width=468% height=60><img width=468>",
        "<img width=468 height=60 usemap=#m><img width=468 height=60 src=buttons.gif>",
    ),
    *cases("drop_banners", {"sizes": ["1 x 1"]}, ("<img width=1 height=1>a", "a")),
    *cases(
        "rewrite_urls",
        HTTPS,
        (
            "<A HREF = ' http://a/?b&amp;c '>http://a</A>",
            "<A HREF = ' https://a/?b&amp;c '>http://a</A>",
        ),
        ("<a href='http://a/?b&c&#038;&eacute;'>", "<a href='https://a/?b&c&#038;&eacute;'>"),
        ("<img srcset='http://a 1x,http://b,, c'>", "<img srcset='https://a 1x,https://b,, c'>"),
        (
            "<meta http-equiv=Refresh content='0; URL=http://a'>",
            "<meta http-equiv=Refresh content='0; URL=https://a'>",
        ),
        ("<p style='background:URL( http://a )'>", "<p style='background:URL( https://a )'>"),
        (
            "<style>@import 'http://a';\n/*url(http://b)*/p{content:'url(http://c)'}</style>",
            "<style>@import 'https://a';\n/*url(http://b)*/p{content:'url(http://c)'}</style>",
        ),
        ("<style>\r\np{x:url(http://a)}\r\n</style>", "<style>\r\np{x:url(https://a)}\r\n</style>"),
        ("<svg><use xlink:href='http://a'/>", "<svg><use xlink:href='https://a'/>"),
        "<html xmlns=http://a><meta content=http://a><p data=http://a><script>'http://a'</script>",
    ),
    *cases(
        "rewrite_urls",
        {"pattern": "x", "replacement": ") </style>"},
        ("<style>p{a:url(x)}</style>", "<style>p{a:url(%29%20%3C/style>)}</style>"),
    ),
    *cases(
        "absolute_urls",
        {},
        ("<a href='../b?é#c'>", "<a href='https://example.test/b?é#c'>"),
        ("<a href='?q'>", "<a href='https://example.test/a/page.html?q'>"),
        (
            "<base href='b/'><base href='/'><img src='c'>",
            "<base href='https://example.test/a/b/'><base href='https://example.test/'>"
            "<img src='https://example.test/a/b/c'>",
        ),
        "<a href=#top><a href=''><a href=HTTP://A><a href=mailto:a><a href=//[><a href='{{ a }}'>",
    ),
    *cases("absolute_urls", {"base": "http://b/"}, ("<img src='c'>", "<img src='http://b/c'>")),
    *cases("absolute_urls", {"url": None}, "<img src='c'>"),
    *cases(
        "set_attribute",
        {"selector": "a", "name": "rel", "value": '"x'},
        ("<a>", '<a rel="&quot;x">'),
    ),
    *cases(
        "lazy_images",
        {"skip": 1},
        ("<img><img><img loading=eager>", '<img><img loading="lazy"><img loading=eager>'),
    ),
    *cases(
        "strip_comments",
        {"keep": r"^\[if"},
        ("<!--a--><p><!--[if IE]>b<![endif]--><!--c-->", "<p><!--[if IE]>b<![endif]-->"),
        "<script><!--a--></script>",
    ),
    *cases(
        "strip_colours",
        {},
        ("<body TEXT=red bgcolor=tan><font color=red size=2>", "<body><font size=2>"),
        ("<p style='COLOR:red; margin:0; background:url(a;b)'>", "<p style='margin:0;'>"),
        ("<p style='color:red'>", "<p>"),
        "<p style=' content:\";color:red\"; border-color:red '>",
    ),
    *cases(
        "strip_fonts",
        {},
        ("<font face=a>b</font><font size=1 color=red>c</font>", "b<font color=red>c</font>"),
        ("<p style='font:1px a;font-weight:bold'>", "<p style='font-weight:bold'>"),
    ),
    *cases(
        "set_colours",
        {"text": "#111"},
        ("<p>a", "<style>@layer{*{color:#111!important}}</style><p>a"),
    ),
    *cases(
        "link_terms",
        TERMS,
        ("<p>A Warp\nbeam &lt;warps", '<p>A <a href="/beam">Warp\nbeam</a> &lt;warps'),
        ("R&amp;D, warp", '<a href="/rd">R&amp;D</a>, <a href="/w?a&amp;b">warp</a>'),
        "<title>warp</title><a><b>warp</b></a><script>warp</script><p title=warp><!--warp-->",
        "<datalist><option>warp</datalist>",
    ),
    *cases("link_terms", TERMS | {"once": True}, ("R&D<p>R&D", '<a href="/rd">R&D</a><p>R&D')),
]


@pytest.mark.parametrize("name, keywords, page, expected", CASES)
def test_result(name, keywords, page, expected):
    assert filtered(page, name, **keywords) == expected


@pytest.mark.parametrize("value", ["red;x:y", "red}", "</style>", "'open", "f(", "a/*", ""])
def test_a_css_value_stays_a_value(value):
    with pytest.raises(ValueError, match=r"family: .* is not a CSS value"):
        stock.set_font(tagloom.Rewriter(), family=value)


def test_set_colours_and_fonts_win_in_a_browser(tab):
    page = "<style>#a{color:red!important}</style><p id=a style='font-family:x'>a <a href=b>b</a>"
    page = filtered(page, "set_colours", text="#010203", link="#040506")
    tab.set_content(filtered(page, "set_font", family="'Café Sans', serif"))
    styles = "all => all.map(e => [getComputedStyle(e).color, getComputedStyle(e).fontFamily])"
    assert tab.eval_on_selector_all("p, a", styles) == [
        ["rgb(1, 2, 3)", '"Café Sans", serif'],
        ["rgb(4, 5, 6)", '"Café Sans", serif'],
    ]


def test_a_long_run_of_terms():
    """If each link cost a pass over the run, this would take many minutes."""
    page = "warp &nbsp;\r\n" * 10_000
    expected = page.replace("warp", '<a href="/w">warp</a>')
    assert filtered(page, "link_terms", terms={"warp": "/w"}) == expected


@pytest.mark.parametrize(
    "start, unit, end",
    [
        ("<style>", "url(http://a)\r\n", ""),
        ("<img srcset='", "http://a 1x,", "'>"),
        ("<meta http-equiv=refresh content=\"0;url='http://a'", "1" * 9, '">'),
    ],
)
def test_a_long_run_of_urls(start, unit, end):
    page = start + unit * 10_000 + end
    assert filtered(page, "rewrite_urls", **HTTPS) == page.replace("http:", "https:")


@each_page("legacy")
def test_real_pages_lose_only_what_they_should(page):
    def links(source):
        return [link.url for link in tagloom.extract_links(source, URL)]

    def text(source):
        return tagloom.parse(source).root.readable_text()

    assert links(filtered(page, "absolute_urls")) == links(page)
    assert not tagloom.parse(filtered(page, "drop_scripts")).select("script, [onclick]")
    assert text(filtered(page, "link_terms", terms={"de": "/", "a": "/", "1": "/"})) == text(page)
    assert text(filtered(page, "strip_fonts")) == text(page)


@pytest.mark.parametrize("start", ["a", "<head><img></head>"])
def test_a_late_body_tag_is_filtered_once(start):
    page = f"{start}<body background=x text=red style='color:red'>"
    assert filtered(page, "strip_colours") == f"{start}<body>"
    doubled = filtered(page, "rewrite_urls", pattern="x", replacement="xx")
    assert doubled == page.replace("=x", "=xx")


def test_a_stock_filter_given_as_a_token_filter_says_how_it_is_used():
    with pytest.raises(TypeError, match="drop_scripts adds handlers to a Rewriter"):
        Chain(stock.drop_scripts)


def test_drop_scripts_keeps_the_rest_of_a_huge_tag():
    rewriter = tagloom.Rewriter()
    stock.drop_scripts(rewriter)
    page = "<p" + "".join(f" on{n}=x a{n}='y'" for n in range(40_000)) + ">"
    assert rewriter.rewrite(page) == "<p" + "".join(f" a{n}='y'" for n in range(40_000)) + ">"


@pytest.mark.parametrize("regex", [False, True])
@pytest.mark.parametrize("gap", range(-6, 2))
def test_text_is_replaced_across_the_pieces_of_a_long_run(regex, gap):
    page = "<p>" + "." * ((1 << 20) + gap) + "old old\nold<p>old"
    rewriter = tagloom.Rewriter()
    stock.replace_text(rewriter, "old\nold", "new", regex=regex)
    stock.replace_text(rewriter, "old", "older", regex=regex)
    expected = page.replace("old\nold", "new").replace("old", "older")
    chunks = [page[:-20], *page[-20:]]
    assert [rewriter.rewrite(page), "".join(rewriter.stream(chunks))] == [expected] * 2


@pytest.mark.parametrize("old", ["a", "a\n", "a\nb", "\n\n"])
def test_replaced_text_does_not_depend_on_the_chunks(old):
    rewriter = tagloom.Rewriter()
    stock.replace_text(rewriter, old, "X")
    for parts in itertools.product(["a\n", "\n", "b", "<hr>"], repeat=4):
        chunks = ["<p>", *parts]
        assert "".join(rewriter.stream(chunks)) == "".join(chunks).replace(old, "X"), chunks


@pytest.mark.parametrize("state", [{}, []])
def test_filters_keep_nothing_in_the_state_of_a_page(state):
    rewriter = tagloom.Rewriter()
    stock.inject(rewriter, "<meta>")
    stock.lazy_images(rewriter, skip=1)
    stock.link_terms(rewriter, {"a": "/"}, once=True)
    stock.replace_text(rewriter, "b", "c")
    results = {rewriter.rewrite("<img>a b", state=state) for _ in range(2)}
    assert (results, len(state)) == ({'<meta><img><a href="/">a</a> c'}, 0)


@pytest.mark.parametrize("way", ["rewrite", "stream", "open"])
def test_all_filters_of_a_chain_share_the_state_that_a_call_gives(way):
    def sign(tokens):
        yield from tokens
        yield tokens.state["nonce"] + tokens.state["url"]

    stamping, injecting = tagloom.Rewriter(), tagloom.Rewriter()
    stock.csp_nonce(stamping)
    stock.inject(injecting, "<style></style>")
    chain, page = Chain(stamping, injecting, sign), "<script></script>"
    options = {"state": {"nonce": "n"}, "url": "/u"}
    if way == "open":
        session = chain.open(**options)
        output = session.feed(page) + session.close()
    else:
        output = "".join(getattr(chain, way)(page, **options))
    assert output == '<script nonce="n"></script><style nonce="n"></style>n/u'


def test_nothing_is_injected_into_a_fragment():
    rewriter = tagloom.Rewriter(context="template")
    stock.inject(rewriter, "<hr>", selector="p")
    stock.inject(rewriter, "<hr>", selector="body")
    assert rewriter.rewrite("<p>a") == "<p>a"


def test_a_nonce_of_ones_own_is_used_in_tags_and_metas():
    rewriter = tagloom.Rewriter()
    stock.csp_nonce(rewriter)
    page = """<meta http-equiv=Content-Security-Policy content="script-src 'self'"><script>"""
    doc = tagloom.parse(rewriter.rewrite(page, state={"nonce": "abc"}))
    assert doc.select_one("meta")["content"] == "script-src 'self' 'nonce-abc'"
    assert doc.select_one("script")["nonce"] == "abc"
    with pytest.raises(ValueError, match="Base64"):
        rewriter.rewrite(page, state={"nonce": "a' 'unsafe-eval"})
