"""Lists in the format of Adblock Plus."""

import random
import re
import warnings

import pytest

import tagloom
from benchmarks.traffic import EASYLIST
from support import chunked, pages, unavailable
from tagloom.filters import load_rules, stock
from tagloom.filters._lists.domains import RuleFault
from tagloom.filters._lists.network import NetworkRules

URL = "https://www.news.example.co.uk/story"


@pytest.fixture
def listing(tmp_path):
    def load(*rules):
        (tmp_path / "list.txt").write_text("\n".join(rules))
        rewriter = tagloom.Rewriter()
        return rewriter, stock.filter_list(rewriter, path=tmp_path / "list.txt")

    return load


@pytest.mark.parametrize(
    "rules, is_hidden",
    [
        ("##.ad", True),
        ("example.co.uk##.ad", True),
        ("other.org,NEWS.example.co.uk#?#div>.ad", True),
        ("example.*##.ad", True),
        ("~other.org##.ad", True),
        ("##.ad other.org#@#.ad", True),
        ("##.ad #@#p.ad", True),
        ("~example.co.uk,news.example.co.uk##.ad", True),
        ("example.co.uk##.ad @@||example.co.uk^$generichide", True),
        ("ample.co.uk##.ad", False),
        ("~example.co.uk##.ad", False),
        ("example.co.uk,~news.example.co.uk##.ad", False),
        ("##.ad example.co.uk#@#.ad", False),
        ("#@#.ad example.co.uk##.ad", False),
        ("##.ad @@||example.co.uk^$generichide", False),
        ("##.ad @@$generichide,domain=example.co.uk", False),
        ("example.co.uk##.ad @@||example.co.uk/story$elemhide", False),
        ("##.ad @@||example.co.uk^$document", False),
        ("##body ##html", False),
    ],
)
def test_hiding(listing, rules, is_hidden):
    rewriter, _ = listing(*rules.split())
    page = b"<div><p class=ad>buy<p>keep</div>"
    expected = b"<div><p>keep</div>" if is_hidden else page
    session = rewriter.open(url=URL)
    assert b"".join(map(session.feed, chunked(page, 3))) + session.close() == expected
    assert rewriter.rewrite(page, url=URL) == b"".join(rewriter.stream(page, url=URL)) == expected


@pytest.mark.parametrize(
    "rules, blocked, allowed",
    [
        (
            "||ads.test^",
            ["//ads.test/a", "//xads.test.ads.test:81"],
            ["//bads.test", "//ads.test.org"],
        ),
        ("||ads.", ["//a.ads.org/"], ["//a.org/ads.png", "//a.org/?u=//ads.org"]),
        ("ads/banner", ["/myads/banners.gif", "/ADS/Banner"], ["/ads/", "/#ads/banner"]),
        ("/ads/*/img^", ["/ads/1/2/img?x", "/ads//img"], ["/ads/img", "/ads/1/img.png"]),
        ("|http://a.test/|", ["http://a.test"], ["http://a.test/b", "/?http://a.test/"]),
        ("*.gif|", ["/a.gif.gif"], ["/a.gif?"]),
        (r"/ad\d+(?!x)\b/", ["/ad12"], ["/ad12x"]),
        (r"/(https?:\/\/)1\.23?[a-c]{2}x?\d\.org/", ["//1.2ab5.org"], ["//1.2ab.org"]),
        (r"/\x61dvert|banner/", ["/advert", "/banner"], ["/a"]),
        ("/Ads/*$match-case", ["/Ads/"], ["/ads/"]),
        ("/ads/*$third-party", ["//other.co.uk/ads/"], ["//cdn.example.co.uk/ads/"]),
        ("/ads/*$~third-party", ["/ads/"], ["//other.co.uk/ads/"]),
        ("/ads/*$domain=a.org|example.co.uk", ["/ads/"], []),
        ("/ads/*$domain=example.co.uk|~news.example.co.uk", [], ["/ads/"]),
        ("$image,domain=example.*", ["/a"], ["data:,a"]),
        ("/a/*$script /b/*$~image /c/*$popup,image", ["/c/"], ["/a/", "/b/"]),
        ("/ads/* @@/ads/good", ["/ads/bad"], ["/ads/good"]),
        ("/ads/*$important @@/ads/good", ["/ads/good"], []),
        ("/ads/* @@||example.co.uk^$document", [], ["/ads/"]),
        ("/a/* /b/*$domain=example.co.uk @@/story$genericblock", ["/b/"], ["/a/"]),
        ("/ads/* /ads/*$badfilter /b/*", ["/b/"], ["/ads/"]),
        ("||bücher.test/é", ["//bücher.test/é"], []),
    ],
)
def test_blocking(listing, rules, blocked, allowed):
    rewriter, _ = listing(*rules.split())
    urls = blocked + allowed
    assert [url for url in urls if not rewriter.rewrite(f"<img src='{url}'>", url=URL)] == blocked


def test_only_what_a_browser_would_fetch_is_removed(listing):
    rewriter, _ = listing("/ads/*", "/x.css$stylesheet", "/x.js$script")
    kept = "<base href=/ads/><link rel=canonical href=a><a href=a>a</a><img src=/x.js>"
    gone = "<script src=/x.js></script><link rel=stylesheet href=/x.css><iframe src=a></iframe>"
    gone += "<link rel=preload as=script href=/x.js><img srcset='/b 1x, a 2x'><embed src=a>"
    assert rewriter.rewrite(kept + gone, url=URL) == kept


def test_a_url_that_starts_with_template_code_is_unknown(listing):
    rewriter, _ = listing("/ads/*")
    kept = "<img src='{{ a }}/ads/'><img src=a style='background:url(/ads/)' longdesc=/ads/>"
    assert rewriter.rewrite(kept + "<img srcset='/ads/{{ a }} 2x'>", url=URL) == kept


def test_a_page_whose_url_is_unknown(listing):
    rewriter, _ = listing("##.ad", "a.org##p", "/ads/*$third-party", "/own/*")
    page = "<b class=ad></b><img src=//a.org/ads/><img src=own/1><p><img src=/ads/>"
    assert rewriter.rewrite(page) == "<p><img src=/ads/>"


def test_rules_that_cannot_be_applied_are_listed(listing, cli, tmp_path):
    faulty = ["##p:has(a)", "##[", "a.org##+js(x)", "a.org#$#log 1", "/(/", "||a.org^$popup"]
    faulty += ["||a.org^$csp=x", "/a./##p", "0.0.0.0 a.org", "*", "##p { color: red }"]
    rewriter, rules = listing("[Adblock Plus 2.0]", "! Title", "", *faulty, "##.ad", "/ads/*")
    assert (rules.applied, [rule.text for rule in rules.skipped]) == (2, faulty)
    assert rewriter.rewrite("<p>keep<p class=ad>") == "<p>keep"
    (file := tmp_path / "r.toml").write_text(
        "version=1\n[[filter]]\nuse='filter_list'\npath='list.txt'"
    )
    assert b"2 rules applied, 11 skipped" in cli("edit", "--rules", file, stdin=b"").stderr
    lines = cli("edit", "--rules", file, "--skipped-rules").stdout.decode().splitlines()
    assert lines[5].endswith("list.txt:9: only a browser can apply popup: ||a.org^$popup")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_count_as_one_list(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("##.ad \r\n\r\n##.é\r##.ok", encoding)
    (tmp_path / "b.txt").write_bytes(b"##.caf\xe9\n#@#.ok")
    (tmp_path / "r.toml").write_text(
        "version=1\n[[filter]]\nuse='filter_list'\npath=['a.txt','b.txt']"
    )
    page = "<p class=ad><p class=é><p class=ok>"
    assert load_rules(tmp_path / "r.toml").rewrite(page) == "<p class=ok>"


def test_a_downloaded_error_page_is_no_list(listing):
    with pytest.raises(ValueError, match="not a filter list"):
        listing("<!DOCTYPE html>", "<title>Not found</title>")


def test_an_empty_list_gets_a_warning(cli, tmp_path):
    (tmp_path / "list.txt").touch()
    (file := tmp_path / "r.toml").write_text(
        "version=2\n[[filter]]\nuse='filter_list'\npath='list.txt'"
    )
    assert b"the list is empty" in cli("edit", "--rules", file, stdin=b"").stderr


def test_one_state_serves_pages_of_two_sites(listing):
    rewriter, _ = listing("/ads/*$domain=a.org")
    page, state = "<img src=/ads/>", {}
    results = [rewriter.rewrite(page, state=state, url=f"http://{x}.org/") for x in "ab"]
    assert results == ["", page]


def test_no_line_fails_a_list(listing):
    generator = random.Random(1)
    parts = [*"|^*/$#@?,=~.()[]\\ é:", "##", "||", "domain=", "a", "b.org", "image", "{", "\x1c"]
    lines = ["".join(generator.choices(parts, k=generator.randint(1, 8))) for _ in range(3000)]
    rewriter, rules = listing(*lines)
    assert rules.applied > 300 < len(rules.skipped)
    rewriter.rewrite("<a><img src=//b.org/a>", url="http://b.org/")


def test_the_index_finds_what_plain_matching_does(listing):
    generator = random.Random(2)

    def text(parts, most):
        return "".join(generator.choices(parts, k=generator.randint(3, most)))

    def plainly(rule):
        start = {"||": r"^\w+://([^/]*\.)?", "|": "^", "": ""}[re.match(r"\|*", rule)[0]]
        body = re.escape(rule.strip("|")).replace(r"\*", ".*").replace(r"\^", r"([^\w%.-]|$)")
        return re.compile(start + body + "$" * rule.endswith("|"))

    words = ["ab", "ab", "cd", ".", "/", "-"]
    urls = [f"http://{text(words[:4], 4)}x.cd/{text(words, 6)}" for _ in range(60)]
    outcomes = set()
    for _ in range(150):
        rule = generator.choice(["", "||"]) + "ab"[: generator.randint(1, 2)]
        rule += text([*words, "*", "^", "x.cd"], 4) + generator.choice(["", "", "|"])
        network = listing(rule)[1]._network
        for url in urls:
            is_blocked = bool(network.blocker_of(url, "image", network.source_for(None)))
            assert is_blocked == bool(plainly(rule).search(url)), (rule, url)
            outcomes.add(is_blocked)
    assert outcomes == {True, False}


def test_the_index_finds_what_a_regular_expression_does():
    generator = random.Random(3)
    parts = [*"aabbc1-.|?*+^$", "ab", "{2}", "{0,1}", "(", ")", "(a|c)", "(?:b)", "[ab]", "[^a]"]
    parts += [r"\.", r"\/", r"\d", r"\D", r"\b", r"\?", r"\\", r"\x61", "[", "]", "A"]
    urls = ["http://x.y/" + "".join(generator.choices("aabbc1-./?", k=8)) for _ in range(40)]
    blocked = 0
    for _ in range(3000):
        regex, network = (
            "".join(generator.choices(parts, k=generator.randint(2, 6))),
            NetworkRules(),
        )
        try:
            network.add(f"/{regex}/$image")
        except RuleFault:
            continue
        with warnings.catch_warnings(action="ignore"):
            expected = list(filter(re.compile(regex, re.IGNORECASE).search, urls))
        source = network.source_for(None)
        assert [url for url in urls if network.blocker_of(url, "image", source)] == expected, regex
        blocked += len(expected)
    assert blocked > 1000


def test_easylist():
    if not EASYLIST.exists():
        unavailable("Debian's webext-ublock-origin-firefox is not installed")
    rewriter = tagloom.Rewriter()
    rules = stock.filter_list(rewriter, EASYLIST)
    assert rules.applied > 10 * len(rules.skipped)
    loader = "script[src*='googlesyndication.com/pagead']"
    chosen = [page for page in pages("news").values() if b"googlesyndication.com/pagead" in page]
    assert any(tagloom.parse(page).select(loader) for page in chosen[:10])
    for page in chosen[:10]:
        before, after = tagloom.parse(page), tagloom.parse(rewriter.rewrite(page, url=URL))
        assert not after.select(loader)
        assert len(after.readable_text()) > 0.8 * len(before.readable_text())
