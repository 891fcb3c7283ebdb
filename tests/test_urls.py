"""The table of places, the readers of CSS and srcset, and map_css."""

import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import tagloom
from support import chunkings
from tagloom.links import DEFAULT_TAGS, EXTENDED_TAGS
from tagloom.urls import map_css

SITE = "https://example.com/"


def in_css(css):
    found = []
    assert map_css(css, found.append) == css
    return [each.url for each in found]


def paths(html, **options):
    def of(source):
        links = tagloom.extract_links(source, SITE, **{"tags": "@all"} | options)
        return [link.url.removeprefix(SITE) for link in links]

    tree = tagloom.parse(html, scripting=options.get("scripting", False))
    assert all(of(source) == of(html) for source in (tree, *chunkings(html)))
    return of(html)


@pytest.mark.parametrize(
    ("css", "urls"),
    [
        ("a{b:url(c) URL( 'd' ) url( e )}", ["c", "d", "e"]),
        ("a{b:url() url('') url(' ')}", []),
        (
            r"a{b:url(\63 \)) u\72l('d\'\
e') \55RL(\1F600)}",
            ["c)", "d'e", "\U0001f600"],
        ),
        ("a{b:url(c d) url(e'f) url(g(h) url(i)}", ["i"]),
        ("a{b:url('c\n);d:url(e)}", ["e"]),
        ("a{b:myurl(c) -url(d) 1url(e) #url(f) éurl(g) url (h) @url(i)}", []),
        ('/*url(a)*/b{c:\'url(d)\' "\\"url(e)"}/*url(f)', []),
        ("a{b:url(/*c*/)}d{e:url(f/*)}g{h:url(i)}", ["/*c*/", "f/*", "i"]),
        ("@import 'a';@IMPORT/**/url(b) layer(c);@import\"d\"", ["a", "b", "d"]),
        ("@import url('a') supports(background:url(b));@charset 'c';@important 'd';", ["a"]),
        ("@namespace a url(b);@namespace 'c';d{e:url(f)}", ["f"]),
        ("@supports (a:url(b)){c{d:url(e)}}@-moz-document url(f){}", ["e"]),
        ("@font-face{src:local('a'),url(b) format('c')}", ["b"]),
        ("a{b:image-set('c' type('d/e') 1x,url(f) 2x,'g' 3x);content:'h'}", ["c", "f", "g"]),
        ("a{b:-webkit-image-set(url('c') 1x,linear-gradient(red,tan),'d') 'e'}", ["c", "d"]),
        (r".a\(b\'{c:url(d)}", ["d"]),
        ("a{b:url(c", ["c"]),
        ('a{b:url({{ c }}) url("{{ d("e") }}");{% if f %}url(g){% endif %}}', ["g"]),
    ],
)
def test_the_urls_of_a_style_sheet(css, urls):
    assert in_css(css) == urls


def test_what_is_found_in_a_style_sheet():
    found, css = [], "é{a:url( ../b )}c{d:url(//[)}"
    map_css(css, found.append, base=SITE + "css/main.css")
    map_css(css, found.append)
    assert [(each.absolute, each.offset) for each in found] == [
        (SITE + "b", 9),
        (None, 24),
        (None, 9),
        (None, 24),
    ]
    assert (found[0].tag, found[0].attribute) == (None, None)


def test_any_new_url_is_read_back_and_changes_nothing_else():
    generator = random.Random(0)
    for _ in range(2000):
        url = "a" + "".join(generator.choices("\\\"'() \n\t\x7f<>/*;{}é1fu", k=6)) + "z"
        if "{{" not in url:
            css = map_css("a{b:url(x),url('x');c:image-set(\"x\" 1x)}d{e:url(y)}", new_x(url))
            assert in_css(css) == [url, url, url, "y"], css
            assert "<" not in css


def new_x(url):
    return lambda found: url if found.url == "x" else None


def test_map_css_refuses_mistakes():
    with pytest.raises(TypeError, match="str or None, not int"):
        map_css("url(a)", lambda found: 1)
    with pytest.raises(TypeError, match="must be a str, not bytes"):
        map_css(b"url(a)", print)
    with pytest.raises(ValueError, match="not an absolute URL"):
        map_css("", print, base="css/")


@pytest.mark.parametrize("unit", ["(", "url(", "'", "/*", "\\", "a", "@a ", "image-set(", "{{"])
def test_awkward_style_sheets_take_one_pass(unit):
    assert in_css("url(a)" + unit * 300_000)[0] == "a"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<x-y src=a href=b background=c data=no>", ["a", "b", "c"]),
        ("<img lowsrc=a src=b src=no><image longdesc=c>", ["a", "b", "c"]),
        ("<svg><path fill='url(a#b)' stroke=red /></svg><p fill='url(no)'>", ["a#b"]),
        ("<svg><style>p{a:url(&#97;)}</style></svg>", ["a"]),
        ("<template><noscript><img src=a></noscript></template><a href=' '>", ["a"]),
        ("<meta content='0;url=a' http-equiv=refresh><meta content='0;url=no'>", ["a"]),
        ("<p style=color:red style='a:url(no)'><p style='a:url&#40;a)'>", ["a"]),
        ("<body style=color:red><body style='a:url(no)' background=a>", ["a"]),
        ("<base href=b/><iframe srcdoc='<img src=a>' src=c></iframe>", ["b/", "b/a", "b/c"]),
        ("<iframe srcdoc='<img src=a><base href=b/>'></iframe><img src=c>", ["b/a", "b/", "c"]),
        ("<iframe srcdoc='<iframe srcdoc=\"<img src=&amp;quot;a&amp;quot;>\">'>", ["a"]),
    ],
)
def test_all_places(html, expected):
    assert paths(html) == expected


def test_all_looks_in_a_noscript_that_is_text():
    assert paths("<noscript><img src=a></noscript><img src=b>", scripting=True) == ["a", "b"]


def test_a_link_in_a_srcdoc_has_the_frames_position():
    html = "\n <iframe srcdoc='\n\n<a href=a>text</a>'>"
    [link] = tagloom.extract_links(html, SITE, tags="@all")
    assert (link.tag, link.text, link.line, link.column, link.referrer) == ("a", "text", 2, 2, SITE)


def test_pages_may_lie_only_so_deep():
    html = "<img src=a>"
    for depth in range(1, 18):
        html = '<iframe srcdoc="{}">'.format(html.replace("&", "&amp;").replace('"', "&quot;"))
        if depth == 16:
            assert len(list(tagloom.extract_links(html, SITE, tags="@all"))) == 1
    with pytest.raises(ValueError, match="more than 16 deep"):
        list(tagloom.extract_links(html, SITE, tags="@all"))


def test_the_released_sets_keep_their_members():
    assert (len(DEFAULT_TAGS), len(EXTENDED_TAGS)) == (5, 45)


DESCRIPTORS = [
    *("", "1x", "1.5x", ".5x", "1e1x", "1E-1x", "0x", "9w", "09w", "9w 9h", "9h 9w"),
    *("x", "1.x", "+1x", "-1x", "1ex", "1X", "0w", "1.5w", "9h", "9w 1x", "1x 2x", "9w 9w"),
    *("pic.png 1x", "(a,b) 1x"),
]
FETCHED = """<!doctype html><link rel=stylesheet href=link.css>
<link rel=preload as=image imagesrcset="preload.png 1x"><script src=script.js></script>
<style>@import /**/ 'import.css'; @import url(import2.css); @namespace x url(no-namespace);
.a { background: u\\72l(escaped\\).png), image-set('set.png' 1x), url(no bad.png) }
.b { background: u\\72l(escaped\\).png), image-set('set.png' type('image/png') 1x) }
.b::before { content: 'url(no-string)' /* url(no-comment) */ }
@supports (background: url(no-supports)) { .c { background: url( 'quoted.png' ) } }
@font-face { font-family: f; src: url(font.woff) format('woff') }</style>
<body background=body.png><p class=b>b<p class=c style="font-family: f">c
<p style="background: url(&quot;style.png&quot;)">d<img src=img.png><image src=image.png>
<picture><source srcset=source.png><img></picture><input type=image src=input.png>
<table background=table.png><thead background=thead.png><tr background=tr.png>
<th background=th.png>e<td background=td.png>f</table>
<video poster=poster.png src=video.mp4><track default src=track.vtt></video>
<audio><source src=audio.mp3></audio><object data=object.html></object><embed src=embed.html>
<iframe src=iframe.html></iframe><iframe srcdoc="<img src=srcdoc.png>"></iframe>
<iframe srcdoc="<frameset><frame src=frame.html>"></iframe><iframe src=/refreshing></iframe>
<svg><image href=svg.png /><image xlink:href=xlink.png /><use href=use.svg#a />
<script href=svg.js />
<filter id=f><feImage href=fe.png /></filter><rect width=9 height=9 filter=url(#f) />
<rect width=9 height=9 fill=url(fill.svg#a) stroke=url(stroke.svg#a) mask=url(mask.svg#a)
clip-path=url(clip.svg#a) cursor="url(cursor.png), auto" /></svg>
""" + "".join(f"<img srcset='{n}.png {each}'>" for n, each in enumerate(DESCRIPTORS))
PAGES = {"/": FETCHED, "/refreshing": "<meta http-equiv=refresh content=\"0; URL = 'refresh'\">"}


def test_the_table_has_what_chromium_requests(chromium):
    requested = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.add(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGES.get(self.path, "").encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        found = {
            link.url.removeprefix(root).partition("#")[0]
            for path, page in PAGES.items()
            for link in tagloom.extract_links(page, root + path, tags="@all")
        }
        # Versions differ on which of SVG's properties may name another file.
        unsure = {"/fill.svg", "/stroke.svg", "/mask.svg", "/clip.svg", "/cursor.png"}
        tab = chromium.new_page()
        tab.goto(root, wait_until="networkidle", timeout=120_000)
        deadline = time.monotonic() + 60
        while found - unsure - requested and time.monotonic() < deadline:
            tab.wait_for_timeout(200)
        tab.close()
        server.shutdown()
    assert requested - unsure - {"/favicon.ico"} == found - unsure
