"""`tagloom links --check`, on small sites."""

import json
import os

import pytest


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    """Writes a site's files, and gives the command's result with its lines in `found`."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, text in files.items():
            path = tmp_path / "site" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        result = cli("links", "--check", "site", *arguments)
        result.found = [line.removeprefix("site/") for line in result.stdout.decode().splitlines()]
        return result

    return run


TARGETS = {
    "docs/index.html": "<p id=here><a name=old></a><p id='é x'><p id=%41><p name=no>"
    "<template><p id=inert></template>",
    "docs/a b~é.html": "",
    "empty/notes.txt": "",
    "icons.svg": "<svg><symbol id=star /></svg>",
    "guide.pdf": "",
    "old/index.htm": "",
    ".well-known/key": "",
}


@pytest.mark.parametrize(
    "href",
    [
        *("docs", "docs/", "/docs/index.html", "docs/?q=1#here", "docs/#old", "docs/#é x"),
        *("docs/#%C3%A9%20x", "docs/#%41", "#", "#TOP", "docs/#:~:text=a", "docs/#here:~:text=a"),
        *(
            "docs/a b~é.html",
            "docs/a%20b%7E%C3%A9.html",
            "docs//index.html",
            "../../docs",
            "?page=2",
            "old/",
        ),
        *("icons.svg#star", "icons.svg#svgView(x)", "guide.pdf#page=2", ".well-known/key"),
        *("https://other.example/x", "//other.example/x", "mailto:a@other.example", "data:,x"),
    ],
)
def test_live_links(check, href):
    result = check({"index.html": f'<a href="{href}">', **TARGETS})
    assert (result.found, result.returncode) == ([], 0)


@pytest.mark.parametrize(
    ("href", "message"),
    [
        ("gone.html?x#y", "there is no file gone.html [missing-file]"),
        ("Docs/", "there is no file Docs/ [missing-file]"),
        ("guide.pdf/", "there is no file guide.pdf/ [missing-file]"),
        ("docs/index", "there is no file docs/index [missing-file]"),
        ("empty", "empty has no index.html [missing-file]"),
        ("..%2Fsite%2Fguide.pdf", "there is no file ../site/guide.pdf [missing-file]"),
        ("a%00%1b", "there is no file a\ufffd\ufffd [missing-file]"),
        ("x" * 5000, f"there is no file {'x' * 5000} [missing-file]"),
        ("#here", 'index.html has no id or <a name> "here" [missing-fragment]'),
        ("docs/#Here", 'docs/index.html has no id or <a name> "Here" [missing-fragment]'),
        ("docs#no", 'docs/index.html has no id or <a name> "no" [missing-fragment]'),
        ("docs#inert", 'docs/index.html has no id or <a name> "inert" [missing-fragment]'),
        ("icons.svg#moon", 'icons.svg has no id or <a name> "moon" [missing-fragment]'),
    ],
    ids=lambda text: text[:20],
)
def test_dead_links(check, href, message):
    result = check({"index.html": f'<p>\n é<a rel=nofollow href="{href}">', **TARGETS})
    assert (result.found, result.returncode) == ([f"index.html:2:3: {message}"], 1)


def test_every_place_and_every_repeat(check):
    page = (
        "<img srcset='a 1x, b 2x' usemap=#m><map name=m></map>\n<p style='x:url(c)'>"
        "<style>@import 'd'</style>\n<iframe srcdoc='<img src=a>'></iframe><img usemap=#n>"
    )
    places = [line.split(": ")[0] for line in check({"index.html": page}).found]
    assert places == [f"index.html:{at}" for at in ("1:1", "1:1", "2:1", "2:21", "3:1", "3:39")]


def test_base_and_base_url(check):
    files = {
        "a/page.html": "<base href=/v2/b/><a href=x.html><a href=/v2/gone><a href=/blog>"
        "<a href=http://SITE.example/v2/lost></a><a href=https://site.example/v2x></a>",
        "b/x.html": "",
    }
    result = check(files, "--base-url", "https://site.example/v2")
    assert [line.split()[-2] for line in result.found] == ["gone", "lost"]
    assert b"2 pages and 0 style sheets checked: 2 dead links; 2 outside links" in result.stderr
    assert [line.split()[-2] for line in check({}, "--base-url", "/v2/").found] == ["gone"]
    assert check({}, "--base-url", "site.example").returncode == 2


def test_a_reference_to_an_element_ignores_the_base_but_a_link_does_not(check):
    page = (
        "<base href=/b/><svg><path id=p style='fill:url(#p)' mask=url(#p) /><use href=#p /></svg>"
        "<img usemap=#m><map name=m></map>\n<a href=#p></a>\n<svg><use href=#q /></svg>"
    )
    found = check({"index.html": page, "b/index.html": ""}).found
    assert [line.split(": ")[0] for line in found] == ["index.html:2:1", "index.html:3:6"]


def test_an_id_in_a_template_answers_only_the_links_in_it(check):
    page = (
        "<template><a href=#a id=a></a><template><svg><use href=#a /><use href=#b id=b /></svg>"
        "</template>\n<a href=#c></a></template>\n<a href=#a>"
    )
    found = check({"index.html": page}).found
    assert [line.split(": ")[0] for line in found] == ["index.html:2:1", "index.html:3:1"]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("KOI8-R", "koi8-r"), ("utf-16", "utf-8"), ("unknown", "utf-8"), ("koi8-r", "utf-8-sig")],
)
def test_a_style_sheets_charset_rule(check, label, encoding):
    sheet = f'@charset "{label}"; p {{ x: url(я.png) url(ю.png) }}'.encode(encoding)
    found = check({"index.html": "<link href=a.css>", "a.css": sheet, "я.png": ""}).found
    assert [line.split()[-2] for line in found] == ["ю.png"]


def test_clean_urls(check):
    files = {"index.html": "<a href=about#team>", "about.html": "<p id=team>", "about/me.png": ""}
    assert check(files).returncode == 1
    assert check({}, "--clean-urls").returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_style_sheets_that_pages_link(check, encoding):
    files = {
        "index.html": "<link href=css/a.css?v=1><link rel=stylesheet href=css/plain>",
        "css/a.css": "@import 'b.css'; p { fill: url(#a) } /* url(no) */",
        "css/b.css": "@import 'a.css';\r\né { x: url(../index.html) url(gone.png) }".encode(
            encoding
        ),
        "css/plain": "p { x: url(lost.png) }",
        "css/unused.css": "p { x: url(gone.png) }",
    }
    assert check(files).found == [
        "css/plain:1:12: there is no file css/lost.png [missing-file]",
        "css/b.css:2:31: there is no file css/gone.png [missing-file]",
    ]


def test_an_excluded_file_is_still_a_target_and_gitignore_is_not_read(check, tmp_path):
    (tmp_path / ".git").mkdir()
    files = {
        ".gitignore": "*.html",
        "index.html": "<a href=old/#a></a><a href=old/#b></a><link rel=stylesheet href=old/a.css>",
        "old/index.html": "<a id=a href=gone>",
        "old/a.css": "@import 'gone';",
    }
    assert len(check(files).found) == 3
    assert [line[:15] for line in check({}, "--exclude", "old").found] == ["index.html:1:20"]
    (tmp_path / "tagloom.toml").write_text("exclude = ['site/old']")
    assert len(check({}).found) == 1


def test_it_never_leaves_the_folder(check, tmp_path):
    (tmp_path / "secret.html").write_text("<a href=gone>")
    check({"index.html": "<a href=out.html#x></a><a href=up/secret.html#x></a><a href=now/#x>"})
    os.symlink(tmp_path / "secret.html", tmp_path / "site" / "out.html")
    os.symlink("..", tmp_path / "site" / "up")
    os.symlink("v1", tmp_path / "site" / "now")
    os.mkfifo(tmp_path / "site" / "pipe.html")
    result = check({"v1/index.html": "<p id=x>"})
    assert (result.found, result.returncode) == ([], 0)
    assert b"2 outside links" in result.stderr


def test_failures(check, cli):
    result = check({"notes.txt": ""})
    assert (result.returncode, result.stderr) == (
        1,
        b"tagloom: site: there is no page here to check\n",
    )
    result = check({"a.html": "<i>" * 9, "b.html": "<a href=gone>"}, "--limit", "open_elements=8")
    assert b"site/a.html:1:" in result.stderr
    assert (len(result.found), result.returncode) == (1, 1)
    assert cli("links", "--check", "site/a.html").returncode == 2
    assert b"--output does not go with --check" in check({}, "-o", "links.csv").stderr
    assert b"--clean-urls needs --check" in cli("links", "--clean-urls", "site").stderr


def test_output_formats(check):
    [line] = check({"index.html": "<a href=gone>"}, "--output-format", "json").found
    assert json.loads(line)["code"] == "missing-file"
    [run] = json.loads(check({}, "--output-format", "sarif").stdout)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["missing-file"]
