"""A file gives the same result from every command, however it was saved."""

import re
from wsgiref.util import setup_testing_defaults

import pytest

import tagloom
from tagloom.adapters import WSGIMiddleware
from tagloom.cli import COMMANDS

PAGE = """\
<!doctype html>
<html lang=fr>
<head><meta charset="utf-8"><title>Café</title></head>
<body>
<p class=a>Crème <b><i>brûlée</b></i>
  à <a href="/thé" rel=next>emporter</a>
<ul><li><span>Un<li><img src=a.png alt="Été"></ul></section>
</body></html>
"""
GRAMMAR = "grammar 1\nextends html\n\n# Écrit à la main\n<span> may omit its end tag\n"
RULES = """version = 1

# Écrit à la main
[[filter]]
use = "set_attribute"
selector = "img[alt='Été']"
name = "title"
value = "Thé"
"""
LINK_OPTIONS = 'version = 1\n\n# Écrit à la main\nbetween = [["brûlée", "<(ul|UL)>"]]\n'


def in_capitals(page):
    return re.sub(r"(?<=<)[/!]?\w+|\w+(?==)", lambda name: name[0].upper(), page)


# Each form's codec, and what else is done to the text. The two labels are of one length, so that
# columns and sizes stay.
FORMS = {
    "bom": ("utf-8-sig", str),
    "utf-16": ("utf-16", str),
    "utf-16-be": ("utf-16-be", lambda text: "\ufeff" + text),
    "crlf": ("utf-8", lambda text: text.replace("\n", "\r\n")),
    "legacy": ("cp1252", lambda text: text.replace("utf-8", "ascii")),
    "windows": ("utf-16", lambda text: text.replace("\n", "\r\n")),
    "capitals": ("utf-8", in_capitals),
}
LINKS = ["links", "--base-url", "https://example.com/", "--format", "jsonl"]
# Each command line, with something that it must print.
COMMAND_LINES = [
    (["tree"], '"brûlée"'),
    (["tree", "--html"], "<title>Café</title>"),
    (["select", "--text", "-H", "[alt=Été], b"], "5:18: brûlée"),
    (["select", "p.a > a[href]"], "emporter</a>"),
    (["tokens", "--errors"], '"alt": "Été"'),
    (["check"], "5:30: </b> is misnested"),
    (["check", "--fix"], "<span>Un</span>"),
    (["check", "--grammar", "jinja"], "5:30: </b> is misnested"),
    (["fmt"], "      <li><span>Un</span></li>"),
    (["score"], "score 0.617"),
    (["explain"], "“brûlée”"),
    (["edit", "--remove", "span", "--set", "img", "title=Thé"], 'alt="Été" title="Thé">'),
    (LINKS, "/th%C3%A9"),
    (["extract", "--field", "alt=img::attr(alt)"], '"alt": "Été"'),
]


def test_every_command_that_reads_files_is_tried():
    assert {line[0] for line, _ in COMMAND_LINES} == COMMANDS.keys() - {"proxy"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("line", "sample"), COMMAND_LINES, ids=[c[0][0] for c in COMMAND_LINES])
def test_a_page(cli, line, sample, form):
    codec, change = FORMS[form]
    clean, saved = cli(*line, stdin=PAGE), cli(*line, stdin=change(PAGE).encode(codec))
    expected = clean.stdout.decode()
    assert sample in expected
    assert saved.returncode == clean.returncode
    assert saved.stderr == clean.stderr
    if line[0] in ("fmt", "edit") or "--fix" in line:
        # These write the page, in the form that it came in.
        expected, printed = change(expected), saved.stdout.decode(codec)
    else:
        # A span counts the bytes of the source as it was given.
        expected, printed = (
            re.sub(r'"span": \[.*?\]', "", text).replace("ascii", "utf-8")
            for text in (expected, saved.stdout.decode())
        )
    # The report shows the source, and what is added to a page need not be in capitals.
    if form == "capitals" and line[0] in ("explain", "fmt", "edit"):
        expected, printed = expected.lower(), printed.lower()
    assert printed == expected


@pytest.mark.parametrize("form", FORMS)
def test_a_templates_language_is_guessed(cli, form):
    codec, change = FORMS[form]
    page = "{% if a %}\n<div id=é>\n{% else %}\n<div>\n{% endif %}</div>\n"
    result = cli("check", stdin=change(page).encode(codec))
    assert (result.returncode, result.stdout) == (0, b"")


@pytest.mark.parametrize("form", FORMS)
def test_a_response_to_the_filters_that_the_proxy_shares_with_middleware(form):
    codec, change = FORMS[form]

    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [change(PAGE).encode(codec)]

    rewriter, environ = tagloom.Rewriter(), {}
    rewriter.remove("[alt=Été]")
    setup_testing_defaults(environ)
    body = b"".join(WSGIMiddleware(app, rewriter)(environ, lambda *response: None))
    assert body == change(PAGE.replace('<img src=a.png alt="Été">', "")).encode(codec)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_grammars_rules_and_link_options_from_windows(cli, tmp_path, codec):
    grammar, options = tmp_path / "site.grammar", tmp_path / "links.toml"
    grammar.write_text(GRAMMAR, codec, newline="\r\n")
    options.write_text(LINK_OPTIONS, codec, newline="\r\n")
    rules = tmp_path / "rules.toml"
    rules.write_text(RULES, codec, newline="\r\n")
    assert 'alt="Été" title="Thé">' in cli("edit", "--rules", rules, stdin=PAGE).stdout.decode()
    checked = cli("check", "--grammar", grammar, stdin=PAGE).stdout
    assert re.findall(rb"\[(.*)\]", checked) == [b"misnested-tag", b"stray-end-tag"]
    listed = cli(*LINKS[:3], "--config", options, stdin=PAGE).stdout
    assert listed == b"https://example.com/th%C3%A9\n"
