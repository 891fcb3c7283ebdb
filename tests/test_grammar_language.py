"""The grammar language: each sentence, files, and faulty grammars."""

import copy
import pickle
import random

import pytest

import tagloom
from grammar_support import body, codes, outline
from tagloom import Grammar, GrammarError
from tagloom.grammar._files import shipped_text

HTML = Grammar.load("html")

MARPAS_EXAMPLE = """
    <note> is a *inline included in %block
    <step> is *mixed
    <recipe> contains <step> %inline
    <recipe> is included in %block
    @opening = <html> <head> <body>
    <step> -> @opening <recipe> </*>
"""


@pytest.mark.parametrize("base", ["html", "classic"])
def test_marpas_example(base):
    grammar = Grammar.load(base).extend(MARPAS_EXAMPLE)
    assert body("<step>a</step><note>b<div></div>", grammar) == (
        "[recipe]<step>a</step>[/recipe]<note>b[/note]<div></div>"
    )


@pytest.mark.parametrize(
    ("rules", "source", "tree", "findings"),
    [
        ("<x> is an *empty included in %inline", "<x>a</x>", "<x>a!</x>", "stray-end-tag"),
        ("<x> is a *cdata included in %block", "<x><p></X>", "<x><p></X>", ""),
        ("<xmp> is *mixed", "<xmp><p></xmp>", "<xmp><p>[/p]</xmp>", ""),
        ("<x> is like <li>", "<ul><x>a<x>b<li></ul>", "<ul><x>a[/x]<x>b[/x]<li>[/li]</ul>", ""),
        ("<x> is like <br>\n<y> is like <x>", "<y>a", "<y>a", ""),
        ("<x> is like <p>\n<x> is *mixed", "<x><div></div>", "<x><div></div>[/x]", ""),
        ("<center> is like <b>", "<p><center></center></p>", "<p><center></center></p>", ""),
        ("<b> may omit its end tag", "<i><b></i>", "<i><b>[/b]</i>", ""),
        ("<p> may not omit its end tag", "<p>", "<p>[/p]", "unclosed-element"),
        ("<div> may self-close", "<div/>a", "<div/>a", ""),
        ("<b> is *inline", "<b><hr>", "<b>[/b]<hr>", "unclosed-element"),
        ("<b> contains <hr>", "<b><hr></b>", "<b><hr></b>", ""),
        ("<b> reports <i>", "<b><i></i></b>", "<b><i></i></b>", "misplaced-start-tag"),
        ("<b> excludes <br>", "<b><i><br></i><br>", "<b><i><br></i>[/b]<br>", "unclosed-element"),
        (
            "<b> excludes <br> through <i>\n<b> <i> may omit their end tags",
            "<b><i><br>",
            "<b><i>[/i][/b]<br>",
            "",
        ),
        (
            "<nav> is a boundary",
            "<div><nav></div></nav></div>",
            "<div><nav>!</div></nav></div>",
            "stray-end-tag",
        ),
        (
            "<object> is no longer a boundary",
            "<div><object></div>",
            "<div><object>[/object]</div>",
            "unclosed-element",
        ),
        ("<*> is *empty", "<what>a", "<what>a", ""),
        (
            "%mine includes <x> <y>\n*own = PCDATA %mine except <y>\n%mine are *own\n"
            "%mine are included in %block\n%mine may omit their end tags",
            "<y><x>a<y>",
            "<y><x>a[/x][/y]<y>[/y]",
            "",
        ),
        (
            "<ul> may omit its start tag\n<body> is *mixed\n<li> -> <body> <ul>",
            "<li>",
            "[ul]<li>[/li][/ul]",
            "",
        ),
        ("</div> -> only nothing", "<div><b></div></b></div>", None, "stray-end-tag"),
        ('"<%" to "%>" is opaque', "<b><% <i> %></b>", "<b><% <i> %></b>", ""),
        ("extends jinja email", "<b>{{ <i> }}<![endif]></b>", "<b>{{ <i> }}<![endif]></b>", ""),
        ("<X> IS AN *Empty,  # why\n\n  INCLUDED IN %Inline", "<x>a", "<x>a", ""),
        ("names keep their case\n<Br> is like <b>", "<Br><br></Br>", "<Br><br></Br>", ""),
        ("<xé> is an *empty included in %inline", "<Xé>a", "<Xé>a", ""),
    ],
)
def test_sentence(rules, source, tree, findings):
    grammar = HTML.extend(rules)
    assert body(source, grammar) == (tree or "<div><b>!</div></b></div>")
    assert codes(source, grammar) == findings.split()


def test_raw_text_with_and_without_references():
    grammar = HTML.extend("<x> is *cdata\n<y> is *rcdata\n<x> <y> are included in %block")
    doc = tagloom.parse("<x>&lt;<b></x><y>&lt;<b></y>", grammar=grammar)
    assert [element.text for element in doc.select("x, y")] == ["&lt;<b>", "<<b>"]


LETTER = """grammar 1
# Nothing here is HTML. Café.
the document consists of <letter>
<letter> consists of <to> then <text> or <poem>
<to> <text> <poem> are *pcdata
EOF -> <text>
"""


def test_a_grammar_from_scratch(tmp_path):
    path = tmp_path / "letter.grammar"
    path.write_text(LETTER, encoding="utf-8")
    grammar = Grammar.load(path)
    assert outline("Ann<poem>hi<b>", grammar) == "[letter][to]Ann[/to]<poem>hi!<b>[/poem][/letter]"
    assert outline("", grammar) == "[letter][to][/to][text][/text][/letter]"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    path = tmp_path / "letter.grammar"
    mark = "\ufeff" * encoding.startswith("utf-16")
    path.write_text(mark + LETTER, encoding=encoding, newline=newline)
    doc = tagloom.parse("<poem>", grammar=Grammar.load(str(path)))
    assert [element.tag for element in doc.select("*")] == ["letter", "to", "poem"]
    assert Grammar.load(path).rule(doc.repairs[0].rule).line == 3


def test_a_file_extends_its_neighbour_and_is_read_afresh(tmp_path):
    base, top = tmp_path / "base one.grammar", tmp_path / "top.grammar"
    top.write_text('grammar 1\nextends "base one.grammar"')
    for flow, is_void in (("*empty", True), ("*mixed", False)):
        base.write_text(f"grammar 1\nextends html\n<x> is {flow} included in %block")
        assert Grammar.load(top).element("x").void is is_void


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"", 1, "must start with 'grammar 1'"),
        (b"# hello\nextends html", 2, "must start with 'grammar 1'"),
        (b"grammar one", 1, "expected 1 or 2, the version"),
        (b"grammar 1\n<p> is *mixed", 2, "nothing says what the document holds"),
        (b'grammar 1\nextends "my.grammar"', 2, "extends itself"),
        (b"grammar 1\nextends htm", 2, "shipped grammars are html, classic"),
        (b"grammar 1\nextends html\n<x\xe9> is like <b>", 3, "not UTF-8"),
        ("grammar 1".encode("utf-16-le"), 1, "byte-order mark"),
    ],
)
def test_faulty_file(tmp_path, data, line, cause):
    path = tmp_path / "my.grammar"
    path.write_bytes(data)
    with pytest.raises(GrammarError, match=cause) as raised:
        Grammar.load(path)
    assert str(raised.value).startswith(f"{path}:{line}: ")


@pytest.mark.parametrize(
    ("rules", "line", "cause"),
    [
        ("\n\nnonsense", 3, "expected an element such as <p>"),
        ("<p> holds <b>", 1, "but found 'holds'"),
        ("<p is *mixed", 1, "expected an element"),
        ("<p> is *mixed please", 1, "expected the end of the sentence"),
        ("<p> contains <b>,", 1, "ends in a comma"),
        ("<p> may fly", 1, "'self-close'"),
        ("<p> is *mixt", 1, r"\*mixt is not defined; did you mean \*mixed"),
        ("<p> contains %blok", 1, "did you mean %block"),
        ("<li> -> @start", 1, "@start is not defined"),
        ("<p> contains <x>", 1, "nothing says what <x> holds"),
        ("<li> -> <lu>", 1, "nothing says what <lu> holds"),
        ("<x> is *mixed", 1, "<x> has no place"),
        ("<x> is a *mixed included in %blok", 1, "<x> has no place"),
        ("<p> is *mixed\n<p> is *inline", 2, "contradicts <rules>:1"),
        ("<br> contains <b>", 1, "contradicts html.grammar"),
        ("<html> contains <b>", 1, "contradicts html.grammar"),
        ("<x> is like <y>\n<y> is like <x>", 2, "is like itself"),
        ("<x> is like <b>\n<x> is like <i>", 2, "line 1 already states"),
        ("%a includes %b\n%b includes %a", 2, "by way of itself"),
        ("*empty = PCDATA", 1, "built in"),
        ("<p> contains *cdata", 1, "cannot be combined"),
        ("<p> tolerates *transparent", 1, "not tolerated"),
        ("<p> contains the document", 1, "cannot be part"),
        ("the document is *empty", 1, "cannot be"),
        ("<*> consists of <p>", 1, "unknown elements cannot"),
        ("<p> tolerates <b> after <i>", 1, "does not consist of"),
        ("<li> -> <br>", 1, "cannot help"),
        ("<li> -> <%block>", 1, "cannot be invented"),
        ("%g = <p>", 1, "includes"),
        ("<p> includes <b>", 1, "contains"),
        ('"«" to "»" is opaque', 1, "ASCII"),
        ('"" to "}" is opaque', 1, "expected"),
        ("\n".join(f'"{n}{{" to "}}" is opaque' for n in range(33)), 33, "at most 32"),
        ("\n".join(f"<x{n}> is like <x{n + 1}>" for n in range(60)), 50, "nested more than"),
        ("<b> excludes <i>\n" * 70, None, "at most 64"),
        ("\n".join(f"%g{n} includes %g{n + 1}" for n in range(60)), 50, "nested more than"),
    ],
)
def test_faulty_sentence(rules, line, cause):
    with pytest.raises(GrammarError, match=cause) as raised:
        HTML.extend(rules)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line) == ("<rules>", line or error.line)


def test_any_mix_of_words_is_a_grammar_or_a_grammar_error():
    lines = [line.split() for line in shipped_text("html").text.splitlines() if line[:1] != "#"]
    words = [word for line in lines for word in line]
    generator, compiled = random.Random(0), 0
    for _ in range(150):
        line = [*generator.choice([line for line in lines if line])]
        line[generator.randrange(len(line))] = generator.choice(words)
        try:
            grammar = HTML.extend(" ".join(line))
        except GrammarError:
            continue
        compiled += 1
        source = "<title>a</title><table><td><svg><p>b<li><select><option></x></body>c"
        assert tagloom.parse(source, grammar=grammar).to_source() == source
    assert compiled > 15


def test_a_grammar_is_an_immutable_value():
    grammar = HTML.extend(MARPAS_EXAMPLE)
    assert Grammar.load("html") is HTML
    assert body("<step>", HTML) == "<step>[/step]"
    for twin in (pickle.loads(pickle.dumps(grammar)), copy.deepcopy(grammar)):
        assert (twin, hash(twin)) == (grammar, hash(grammar))
        assert body("<step>", twin) == "[recipe]<step>[/step][/recipe]"
    with pytest.raises(AttributeError, match="immutable"):
        grammar.keeps_case = True


def test_wrong_arguments():
    with pytest.raises(FileNotFoundError, match="shipped grammars are"):
        Grammar.load("jinja2")
    for call in (Grammar, lambda: Grammar.load(3), lambda: HTML.extend(b"")):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(IndexError):
        HTML.rule(0)


def test_repairs_name_their_sentence():
    grammar = HTML.extend(MARPAS_EXAMPLE)
    doc = tagloom.parse("<body><step></step></body>", grammar=grammar)
    (repair,) = (r for r in doc.repairs if (r.kind, r.element) == ("virtual_start", "recipe"))
    assert str(grammar.rule(repair.rule)) == "<rules>:7: <step> -> @opening <recipe> </*>"
    (error,) = tagloom.parse("<span><div></div></span>", grammar=HTML).errors
    assert "tolerate" in HTML.rule(error.rule).sentence


@pytest.mark.parametrize(
    ("source", "element", "sentence"),
    [
        ("<p>a<ul>", "p", "<p> excludes"),
        ("<ul><li>a<li>", "li", "<li> excludes <li>"),
        ("<head>a", "head", "<head> is *head"),
        ("<table><tr><td>a<td>", "td", "<td> <th> ->"),
        ("<span>", "span", "</*> -> </*>"),
    ],
)
def test_an_end_tag_cites_the_sentence_that_explains_it(source, element, sentence):
    repairs = tagloom.parse(source, grammar=HTML).repairs
    first = next(r for r in repairs if (r.kind, r.element) == ("virtual_end", element))
    assert HTML.rule(first.rule).sentence.startswith(sentence)


def test_facts():
    assert HTML.element("BR").void
    assert HTML.element("title").raw_text
    assert not HTML.element("title", "svg").raw_text
    assert HTML.element("path", "svg").self_closing
    assert [HTML.element(name).block for name in ("td", "span", "rt", "x-y")] == [1, 0, 0, 0]
    assert (HTML.element("p").omit_start, HTML.element("p").omit_end) == (False, True)
    assert ("{{", "}}") in Grammar.load("jinja").delimiters
    assert (HTML.keeps_case, Grammar.load("components").keeps_case) == (False, True)
