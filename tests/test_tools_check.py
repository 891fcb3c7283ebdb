"""`tagloom check`, and its fixes."""

import json
import os
import re
import subprocess

import pytest

import tagloom
from soup import soup
from support import COMMAND, ROOT, each_page
from tagloom import check, fix
from tagloom.tools import fix as fix_module

JINJA = {"grammar": tagloom.Grammar.load("jinja")}
HTML = {"grammar": tagloom.Grammar.load("html")}
BROKEN = "<!doctype html>\n<meta charset={}>\n<div><span>café</div>\n<p>naïve</section></p>\n"
MENDED = "<!doctype html>\n<meta charset={}>\n<div><span>café</span></div>\n<p>naïve</p>\n"


def codes(result):
    return [json.loads(line)["code"] for line in result.stdout.splitlines()]


def test_a_sound_page_has_no_findings(cli):
    result = cli("check", stdin="<!doctype html><title>x</title><ul><li>a<li>b</ul><p>c")
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("page", "code"),
    [
        ("<div><span>a</div>", "unclosed-element"),
        ("<b><i>a</b></i>", "misnested-tag"),
        ("<p>a</section>", "stray-end-tag"),
        ("<span><div>a</div></span>", "misplaced-start-tag"),
        ("<p id=a id=b>", "duplicate-attribute"),
    ],
)
def test_each_kind_of_fault(cli, page, code):
    result = cli("check", "--json", stdin=page)
    assert (result.returncode, codes(result)) == (1, [code])
    assert cli("check", "--ignore", f"eof-in-tag,{code}", stdin=page).returncode == 0


def test_a_finding_says_where(cli):
    assert cli("check", stdin="<div>\n<span>é</div>").stdout.decode() == (
        "<stdin>:2:8: <span> opened at 2:1 is never closed; </div> ends it [unclosed-element]\n"
    )


def test_a_missing_quote_is_named_where_it_happens(cli):
    page = '<p>\n<a href="one.html>One</a>\n<a href="two.html">Two</a>'
    (line,) = cli("check", stdin=page).stdout.decode().splitlines()
    assert re.fullmatch(r"<stdin>:2:9: .*quote.* \[missing-end-quote\]", line)


def test_an_unknown_code_is_wrong_usage(cli):
    result = cli("check", "--ignore", "stray")
    assert result.returncode == 2 and b"'stray'" in result.stderr


def test_a_terminal_gets_the_source_line():
    screen, terminal = os.openpty()
    page = ("<p>" + "x" * 999 + "\r\n\t織 <b>é</i></b>").encode()
    subprocess.run(
        [*COMMAND, "check"], input=page, stdout=terminal, env=os.environ | {"NO_COLOR": "1"}
    )
    assert os.read(screen, 999).decode().splitlines()[1:] == ["    織 <b>é</i></b>", " " * 11 + "^"]
    os.close(screen)
    os.close(terminal)


def test_a_folder_of_templates(cli, tmp_path):
    (tmp_path / "a.j2").write_text("<input {% if a > 1 %}checked{% endif %}><p>{{ a }}</i>")
    assert codes(cli("check", "--json", "--grammar", "jinja", tmp_path)) == ["stray-end-tag"]


@pytest.mark.parametrize(
    ("template", "faults"),
    [
        ("{% if a %}<div id=a>{% elif b %}<div id=b>{% else %}<div>{% endif %}</div>", []),
        ("{% if a %}<a>{% else %}<b>{% endif %}{%- if a -%}</a>{% else %}</b>{% endif %}", []),
        ("{% case a %} {% when 1 %}<b>{% when 2 %}<b>{% endcase %}</b>", []),
        (
            "<b>{% for a in b %}{% if a %}x{% endif %}</b>{% empty %}</b>{% endfor %}",
            [(1, "stray-end-tag")],
        ),
        ("{% if a %}<body id=a>{% else %}<body>{% endif %}</body>", []),
        ("{% macro m() %}<b>a</b>{% endmacro %}<!doctype html><html></html>", []),
        ("<head>{% set a = 1 %}{% set b %}text{% endset %}</head><body></body>", []),
        (
            "{% macro m() %}\n</b>{% endmacro %}<p>\n</i>",
            [(2, "stray-end-tag"), (3, "stray-end-tag")],
        ),
        ("{% if a %}<b>{% else %}{% endif %}{% if a %}</b>{% endif %}</i>", [(1, "stray-end-tag")]),
        (
            "{% if a %}<b>{% else %}<i>{% endif %}\n</b>",
            [(2, "stray-end-tag"), (2, "unclosed-element")],
        ),
        ("{% block a %}<div><div>{% endblock %}", [(1, "unclosed-element")] * 2),
        ("{% if a %}<b>{% else %}<b>{% endif %}\r\n</i></b>", [(2, "stray-end-tag")]),
        (
            "{% if a %}{% if b %}<b>{% else %}<b>\n</i>{% endif %}{% else %}<b>{% endif %}</b>",
            [(2, "stray-end-tag")],
        ),
        (
            "{% endif %}{% else %}{% %}{% if a %}<b>",
            [(1, "stray-statement")] * 2 + [(1, "unclosed-block"), (1, "unclosed-element")],
        ),
    ],
)
def test_a_template_has_the_faults_of_what_it_renders(template, faults):
    found = check(template.encode(), **JINJA)
    assert [(fault.line, fault.code) for fault in found] == faults


@pytest.mark.parametrize(
    "template",
    [
        '<p title="&#x{{ n }};">&#{{ n }}; &#1{{ n }}; &#{% if a %}65{% endif %};',
        '<title>é{{ "</title>" }} &#{{ n }};</title>',
        "<script>a = {{ b|replace('</script>', '') }}{# </script> #}</script>",
        '<textarea>{% include "a" with b="</textarea>" %}</textarea>',
        "<style>@media print{#a{b:c}}</style><p>{# a comment #}",
        '<a data-x="{{ {"a": {"b": 1}}|f("x") }}">{{ "}}<b>" }}</a>',
        "<!doctype {{ kind }} {{ more }}>",
        '<path d="M0 0"/><g><title>a</title><a><use href="#a"/></a></g>',
        "<linearGradient><stop/></linearGradient><filter><feBlend/></filter>",
        "{% macro icon() %}<circle r=1 />{% endmacro %}<svg>{{ icon() }}</svg>",
        "{% if a %}<div id=a>{% endif %}{% if not a %}<div>{% endif %}</div>",
        "{% unless a %}<i>{% else %}<b>{% endunless %}{% if a %}</b>{% else %}</i>{% endif %}",
        "{% for a in b %}{% if not loop.first %}</ul>{% endif %}<ul>{% else %}<ul>{% endfor %}"
        "</ul>",
        "{% extends a %}{% block a %}Hi{% endblock %}{% block b %}<body></body>{% endblock %}",
        "<head>{% blocktrans asvar a %}Hi{% endblocktrans %}</head>",
        "<table>{% call row() %}<b>a</b>{% endcall %}</table>",
    ],
)
def test_a_sound_template_is_neither_reported_nor_fixed(template):
    page = template.encode()
    assert (check(page, **JINJA), fix(page, **JINJA)) == ([], page)
    assert [fault.code for fault in check(page + b"</q>", **JINJA)] == ["stray-end-tag"]


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("&#;{{ a }}", "absence-of-digits-in-numeric-character-reference"),
        ("<p><!doctype {{ a }}>", "misplaced-doctype"),
        ("<div><path/></div>", "non-void-html-element-start-tag-with-trailing-solidus"),
        ("<g><div></div>", "unclosed-element"),
        ("{% block a %}Hi<body>{% endblock %}", "misplaced-start-tag"),
        ("{% if a %}<b>{% endif %}{% if not a %}<i>{% endif %}</b>", "stray-end-tag"),
    ],
)
def test_faults_that_resemble_sound_templates(template, code):
    assert check(template.encode(), **JINJA)[0].code == code


def test_templates_of_other_things_are_not_pages(cli, tmp_path):
    pages = ["a.HTML.j2", "b.jinja", "page.about.liquid"]
    for name in [*pages, "nginx.conf.j2", "a.css.jinja", "theme.js.liquid"]:
        (tmp_path / name).write_text("</i>")
    for command in ("check", "--json"), ("tokens",):
        lines = cli(*command, "--grammar", "jinja", tmp_path).stdout.splitlines()
        assert [json.loads(line)["file"] for line in lines] == [str(tmp_path / p) for p in pages]


def test_the_templates_example(cli):
    result = cli("check", "--json", "--grammar", "jinja", ROOT / "examples/templates")
    assert codes(result) == ["unclosed-element"]
    assert b"_row.html" in result.stdout


def test_the_pre_commit_hook_runs_check(cli):
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text()
    program, *arguments = re.search("entry: (.*)", hook)[1].split()
    assert (program, cli(*arguments, ROOT / "examples/sample.html").returncode) == ("tagloom", 1)


@pytest.mark.parametrize(
    ("page", "fixed"),
    [
        ("<div><span><q>a</div>", "<div><span><q>a</q></span></div>"),
        ("<DIV><SPAN>a</DIV>", "<DIV><SPAN>a</SPAN></DIV>"),
        ("<b><i>a</b></i>", "<b><i>a</i></b>"),
        ("<section><p>a\n", "<section><p>a\n</section>"),
        ("<p>a</div>b</b  >", "<p>ab"),
        ("<p>&am</i>p; </i>x", "<p>&am</i>p; x"),
    ],
)
def test_fixes(page, fixed):
    assert fix(page.encode(), **HTML).decode() == fixed


@pytest.mark.parametrize(
    "page",
    [
        "<p><b>bold<p>still bold",
        "<b><i>a</b>b</i>",
        "<div>a</p>b</div>",
        "a</br>b",
        "<pre></i>\nx</pre>",
        "</i><!doctype html><p>",
        "<body><noscript></i></noscript>",
        "<div>a<!-- never ends",
        "<div>a</body>\n",
        "<p><x-icon/>a</p>",
    ],
)
def test_what_would_change_the_tree_is_left_and_reported(cli, page):
    result = cli("check", "--fix", stdin=page)
    assert (result.returncode, result.stdout.decode()) == (1, page)
    assert b"<stdin>:1:" in result.stderr


def test_no_end_tag_is_written_where_it_would_be_stray():
    assert b"</x-a>" not in fix(b"<x-a><li><rt>", **HTML)


def test_a_templates_branches_are_not_fixed():
    page = b"<main>{% if a %}<div id=a>{% else %}<div>{% endif %}</div><p><span>{{ a }}</p></main>"
    assert fix(page, **JINJA) == page.replace(b"}}", b"}}</span>")


@pytest.mark.parametrize(
    "middle",
    [
        "{% if a %}<div>{% else %}<div>{% endif %}</div>",
        "<div>{% if a %}</div>{% else %}</div>{% endif %}",
    ],
)
def test_the_elements_around_branches_are_not_fixed(middle):
    page = f"<main><div><div>{middle}</div></div></main>".encode()
    assert fix(page, **JINJA) == page


@pytest.mark.parametrize(
    ("label", "codec", "line_end"),
    [
        ("utf-8", "utf-8", "\n"),
        ("utf-8", "utf-8-sig", "\r\n"),
        ("latin1", "cp1252", "\r"),
        ("utf-8", "utf-16", "\r\n"),
    ],
)
def test_fix_and_diff_keep_the_file_as_it_was_saved(cli, tmp_path, label, codec, line_end):
    broken, mended = (
        t.format(label).replace("\n", line_end).encode(codec) for t in (BROKEN, MENDED)
    )
    page = tmp_path / "page.html"
    page.write_bytes(broken)
    preview = cli("check", "--diff", page)
    assert (preview.returncode, page.read_bytes()) == (1, broken)
    patch = ["patch", "-s", "--binary", "-o", tmp_path / "patched", page]
    subprocess.run(patch, input=preview.stdout, check=True)
    assert (tmp_path / "patched").read_bytes() == mended

    assert (cli("check", "--fix", page).returncode, page.read_bytes()) == (0, mended)
    inode = page.stat().st_ino
    assert (cli("check", "--fix", page).returncode, page.stat().st_ino) == (0, inode)


def test_ignored_codes_are_not_fixed(cli):
    result = cli("check", "--fix", "--ignore", "stray-end-tag", stdin="<p><span></i></p>")
    assert (result.returncode, result.stdout) == (0, b"<p><span></i></span></p>")


def assert_fix_keeps_its_promises(page):
    fixed = fix(page, **HTML)
    for scripting in (False, True):
        before, after = (tagloom.parse(p, scripting=scripting).html for p in (page, fixed))
        assert hash(before) == hash(after), page[:999]
    assert fixed == page or fix(fixed, **HTML) == fixed
    return fixed


@each_page()
def test_fixing_real_pages(page):
    fixed = assert_fix_keeps_its_promises(page)
    if fixed != page:
        end_tags = re.compile(rb"</[a-zA-Z][^>]*>")
        assert hash(end_tags.sub(b"", fixed)) == hash(end_tags.sub(b"", page))
        before, after = (check(p) for p in (page, fixed))
        assert len(after) < len(before)


def test_fixing_tag_soup():
    pages = [soup(seed).encode() for seed in range(1000)]
    assert sum(assert_fix_keeps_its_promises(page) != page for page in pages) > 500


def test_many_faults_take_few_parses(monkeypatch):
    """Fixable faults lie between those that are not, which a search alone would be slow to part."""
    parses = []
    parse = fix_module.parse_as_browser
    monkeypatch.setattr(fix_module, "parse_as_browser", lambda *a: parses.append(1) or parse(*a))
    unit = b"<div><span>a</div><div><b>b</div>c</b><div></i></p></div>"
    mended = b"<div><span>a</span></div><div><b>b</div>c</b><div></p></div>"
    assert fix(unit * 1000, **HTML) == mended * 1000
    assert len(parses) < 30


@pytest.mark.parametrize("grammar", ["html", "jinja", "email"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_conditional_comments_are_no_faults(cli, grammar, codec):
    page = """<!--[if lt IE 8]> <html class=old> <![endif]-->
        <!--[if gt IE 8]><!--> <html> <!--<![endif]-->
        <p><!--[if (gt IE 9)|!(IE)]><!-->a<!--<![endif]-->"""

    def found(page):
        return codes(cli("check", "--json", "--grammar", grammar, stdin=page.encode(codec)))

    assert found(page) == []
    assert found(page + "<!--><html>") == ["abrupt-closing-of-empty-comment", "misplaced-start-tag"]


def test_a_template_that_is_not_fully_checked_is_not_fixed():
    def fixed(depth):
        starts = [f"{{% if a{n} %}}<x-{n}>{{% endif %}}" for n in range(depth)]
        ends = [start.replace("<", "</") for start in reversed(starts)]
        return tagloom.fix("".join(["<p><span>a</p>", *starts, *ends]), grammar="jinja")

    assert fixed(2).startswith("<p><span>a</span></p>")
    assert fixed(12).startswith("<p><span>a</p>")


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_front_matter_is_no_markup_where_branches_are_followed(start, line_end):
    page = start + line_end.join(["---", "a: é <b></i><!--", "---", "{% if a %}<div>{% endif %}"])
    assert tagloom.check(page + "{% if a %}</div>{% endif %}", grammar="liquid") == []
    [finding] = tagloom.check(page, grammar="liquid")
    assert (finding.code, finding.opened) == ("unclosed-element", (4, 11))
