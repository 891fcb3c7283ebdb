"""Reading a tree: navigation, text, positions and serialization."""

import enum
import gc
import io
import sys
import threading

import pytest

import tagloom
from soup import soup
from support import chunked, each_case, each_page, each_shape
from tagloom._vocabulary import RAW_TEXT, VOID

PAGE = "<!DOCTYPE html>\n<title>T</title><p id=a>one <b>two</b><!--c--><?pi data?><p>thré</p>"


def test_navigation():
    document = tagloom.parse(PAGE)
    first, second = document.select("p")
    text, bold, comment, instruction = first.children
    assert [node.kind for node in document.children] == ["doctype", "element"]
    assert [node.kind for node in first] == ["text", "element", "comment", "instruction"]
    assert (document.kind, document.parent, document.root.tag) == ("document", None, "html")
    assert (text.previous, text.next, bold.previous, instruction.next) == (None, bold, text, None)
    assert list(bold.ancestors()) == [first, first.parent, document.root, document]
    assert list(first.descendants()) == [text, bold, *bold.children, comment, instruction]
    assert (comment.text, instruction.target, instruction.text) == ("c", "pi", "data")
    assert bold.closest("p") is first
    assert second.matches("p + p")
    assert not first.matches("p + p")
    assert first.select_one("i") is None


def test_a_node_has_one_object_and_a_lasting_hash():
    document = tagloom.parse(PAGE)
    hashes = [hash(node) for node in document.descendants()]
    assert hashes == [hash(node) for node in document.descendants()]
    assert document.select_one("b").parent is document.select_one("p")
    assert document.root.parent is document
    assert document.root != tagloom.parse(PAGE).root


def test_repr():
    document = tagloom.parse(PAGE.encode())
    assert repr(document) == "<Document of 85 bytes in utf-8>"
    assert repr(document.select_one("p")) == '<Element <p id="a"> at 2:17>'
    assert repr(document.select_one("b").children[0]) == "<Text 'two' at 2:32>"
    assert repr(document.create_text("x" * 99)) == f"<Text '{'x' * 60}…'>"


def test_doctype_and_quirks():
    document = tagloom.parse('<!DOCTYPE HTML PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "s">')
    doctype = document.children[0]
    assert (doctype.name, doctype.system_id) == ("html", "s")
    assert doctype.public_id == "-//W3C//DTD XHTML 1.0 Transitional//EN"
    assert document.quirks_mode == "limited-quirks"
    assert tagloom.parse(PAGE).quirks_mode == "no-quirks"
    assert tagloom.parse("").quirks_mode == "quirks"


def test_foreign_names():
    svg = tagloom.parse("<svg VIEWBOX=0><foreignobject><p>").select_one("svg")
    assert [(node.tag, node.namespace) for node in (svg, *svg.descendants())] == [
        ("svg", "svg"),
        ("foreignObject", "svg"),
        ("p", "html"),
    ]
    assert svg.attrs == {"viewBox": "0"}


def test_template_contents_are_children_that_only_the_template_searches():
    document = tagloom.parse("<p>a<template><i>b</i></template>")
    template = document.select_one("template")
    assert (document.select("i"), document.text) == ([], "a")
    assert (template.select("i"), template.text) == (template.children, "b")
    assert template.html == "<template><i>b</i></template>"


def test_a_template_is_ordinary_in_a_component_dialect():
    document = tagloom.parse("<template><MyIcon :fooBar=x /></template>", grammar="components")
    assert document.select_one("MyIcon").html == '<MyIcon :fooBar="x"></MyIcon>'
    svg = "<svg><foreignObject></foreignObject></svg>"
    assert tagloom.parse_fragment(svg, grammar="components").html == svg


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<title>t</title><p>a \n b<script>s</script><style>s</style><p>c", "a b\nc"),
        ("un<b>believ</b>able <i> x</i>", "unbelievable x"),
        ("<br>a <br> b<br><br>c<br>", "a\nb\n\nc"),
        ("<table><tr><td>a <td> b<tr><td>c</table>d", "a\tb\nc\nd"),
        ("a<pre> b\n  c</pre>d  e", "a\n b\n  c\nd e"),
        ("<div><div> </div></div><ul><li>a&nbsp;b<template>t</template>", "a\xa0b"),
    ],
)
def test_readable_text(markup, expected):
    assert tagloom.parse(markup).readable_text() == expected


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16-le", "gb18030"])
def test_positions_index_the_source_as_it_was_given(encoding):
    def given(text):
        return text.encode(encoding) if encoding else text

    source = given("<p>é😀\r\n中 <A href=x>y</a ><i>z")
    document = tagloom.parse(source, encoding=encoding and encoding.replace("-le", "le"))
    link, italic = document.select("a, i")
    assert (link.line, link.column) == (2, 3)
    assert source[slice(*link.span)] == link.source == given("<A href=x>y</a >")
    assert (link.start_tag.raw, link.end_tag.raw) == (given("<A href=x>"), given("</a >"))
    assert (italic.source, italic.end_tag, document.root.start_tag) == (given("<i>z"), None, None)


def test_an_element_left_open_ends_with_the_body():
    document = tagloom.parse("<body><p>a</body>\n</html>\n")
    assert document.select_one("p").source == "<p>a"
    assert document.select_one("body").end_tag.raw == "</body>"


def test_a_reopened_element_has_attributes_but_no_tag():
    _, reopened = tagloom.parse("<p><b id=x>1<p>2</b>").select("b")
    assert (reopened.attrs, reopened.start_tag, reopened.source) == ({"id": "x"}, None, "2</b>")


def test_positions_on_one_long_line_in_any_order():
    items = tagloom.parse("<i>é</i>" * 20_000).select("i")
    assert [item.column for item in reversed(items)] == list(range(159_993, 0, -8))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<P A='\"<&amp;>\xa0' a=2 b>", '<p a="&quot;&lt;&amp;&gt;&nbsp;" b=""></p>'),
        ('a>"&#xa0;©&lt\r\n\0</>b', 'a&gt;"&nbsp;©&lt;\nb'),
        ("<script>a<b&amp;\r</script>", "<script>a<b&amp;\n</script>"),
        ("<textarea>\n\n<</textarea>", "<textarea>\n&lt;</textarea>"),
        ("<svg><style>&lt;<![CDATA[<]]></style><br>", "<svg><style>&lt;&lt;</style></svg><br>"),
        ("<image a><?t  d?><!x>", '<img a=""><?t d?><!--x-->'),
        (b"\xe2\0\x82\xac<p title=\xe2>\xe2\x82", '���<p title="�">�</p>'),
        ("\ud800<p>", "\ud800<p></p>"),
    ],
)
def test_serialization(markup, expected):
    encoding = "utf-8" if isinstance(markup, bytes) else None
    assert tagloom.parse_fragment(markup, encoding=encoding).html == expected


def test_noscript_is_raw_text_only_with_scripting():
    markup = "<noscript>&lt;<i></noscript>"
    assert tagloom.parse_fragment(markup, scripting=True).html == markup
    assert tagloom.parse_fragment(markup).html == "<noscript>&lt;<i></i></noscript>"


def test_template_code_and_cruft_serialize_as_their_source():
    markup = "<input {% if A > 1 %} {% end %} {% end %}>{{ a < b }}</Span\r\n>"
    assert tagloom.parse_fragment(markup, grammar="jinja").html == markup


def simple_html(node):
    """The standard's algorithm, on the public interface alone."""

    def escaped(text):
        for pair in ("&&amp;", "\xa0&nbsp;", "<&lt;", ">&gt;"):
            text = text.replace(pair[0], pair[1:])
        return text

    def is_in(names, node):
        return node.kind == "element" and node.namespace == "html" and node.tag in names

    if node.kind == "text":
        return node.text if is_in(RAW_TEXT, node.parent) else escaped(node.text)
    inner = "".join(map(simple_html, node.children))
    if node.kind != "element":
        return inner if node.kind == "document" else node.html
    values = {name: escaped(value).replace('"', "&quot;") for name, value in node.attrs.items()}
    start = node.tag + "".join(f' {name}="{value}"' for name, value in values.items())
    return f"<{start}>" if is_in(VOID, node) else f"<{start}>{inner}</{node.tag}>"


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "shift_jis"])
def test_soup_serializes_by_the_standard_and_round_trips(encoding):
    for seed in range(1500):
        source = soup(seed).encode().replace(b"\xa9", b"\xc2\xa0"[seed % 2 :])
        document = tagloom.parse(source, encoding=encoding)
        assert document.html == simple_html(document), seed
        assert document.to_source() == source


@each_case("reports", kind="tree")
def test_reported_trees(case):
    assert tagloom.parse(case["input_latin1"].encode("latin-1")).root.html == case["html"]


@each_page("dense", "legacy")
def test_pages_serialize_by_the_standard(page):
    document = tagloom.parse(page)
    assert document.html == simple_html(document)


@each_shape()
@pytest.mark.parametrize("grammar", [None, "html"])
def test_shapes_lose_nothing(shape, grammar):
    source = shape(8_000)
    document = tagloom.parse(source, grammar=grammar)
    assert document.html.count("Z") >= source.count(b"Z")
    assert document.readable_text().count("Z") <= document.html.count("Z")
    document.append(document.create_comment("x"))
    document.children[-1].remove()
    assert document.to_source() == source


def test_the_deepest_tree_needs_no_recursion():
    document = tagloom.parse("<div>" * 99_000 + "x")
    assert (document.text, document.readable_text()) == ("x", "x")
    other = tagloom.parse_fragment("")
    other.append(document.root)
    assert other.html == document.html


def test_a_grammar_tree_has_no_empty_text():
    assert [node.kind for node in tagloom.parse_fragment("<p></>", grammar="html").root] == [
        "cruft"
    ]


def test_later_html_and_body_tags_add_attributes():
    document = tagloom.parse("<p><body a=1 b=><html c='\"'><body A=2 d =e><body =f/>")
    assert document.root.attrs == {"c": '"'}
    assert document.select_one("body").attrs == {"a": "1", "b": "", "d": "e", "=f": ""}


def test_fragments():
    assert tagloom.parse_fragment("<td>x", context="tr").html == "<td>x</td>"
    assert tagloom.parse_fragment("<td>x").html == "x"
    assert tagloom.parse_fragment("a<b", context="script").html == "a<b"
    assert tagloom.parse_fragment("<g/>", context="svg").root.namespace == "svg"
    assert tagloom.parse_fragment("<p></p>", context="svg foreignObject").errors == []
    with pytest.raises(ValueError, match="'<tr>'"):
        tagloom.parse_fragment("", context="<tr>")
    with pytest.raises(TypeError, match="NoneType"):
        tagloom.parse_fragment("", context=None)


def test_a_context_may_be_any_kind_of_str():
    tags = enum.StrEnum("Tags", ["tr"])
    assert tagloom.parse_fragment("<td>x", context=tags.tr).html == "<td>x</td>"


def test_text_in_memory_is_a_source_but_a_node_is_not():
    document = tagloom.parse_fragment(io.StringIO("<p>é"))
    assert document.to_source() == "<p>é"
    with pytest.raises(TypeError, match=r"Element is parsed already; pass its \.html"):
        tagloom.parse(document.root)


def test_attributes_can_be_reversed_and_left_out():
    document = tagloom.parse_fragment("<p a b>")
    assert list(reversed(document.root.attrs)) == ["b", "a"]
    assert document.create_element("p", None).html == "<p></p>"


def test_errors_repairs_and_strict():
    document = tagloom.parse("<!doctype html><div><span>x</div>")
    assert [error.element for error in document.errors] == ["span"]
    assert "virtual_end" in {repair.kind for repair in document.repairs}
    with pytest.raises(tagloom.ParseError, match="span"):
        tagloom.parse(document.to_source(), strict=True)
    assert tagloom.parse("<!doctype html><p>x", strict=True).text == "x"


def test_every_kind_of_source(tmp_path):
    data = PAGE.encode()
    path = tmp_path / "page.html"
    path.write_bytes(data)
    for source in (data, bytearray(data), path, io.BytesIO(data), chunked(data, 1)):
        document = tagloom.parse(source)
        assert (document.html, document.to_source()) == (tagloom.parse(PAGE).html, data)


def test_an_endless_source_is_refused():
    with pytest.raises(tagloom.LimitError, match="tree_bytes"):
        tagloom.parse(iter(lambda: b"<p>", None), limits=tagloom.Limits(tree_bytes=1000))


def test_a_limit_stops_the_reading_at_once():
    chunks = iter([b"<div>" * 100] * 1000)
    with pytest.raises(tagloom.LimitError, match="open_elements"):
        tagloom.parse(chunks, limits=tagloom.Limits(open_elements=150))
    assert len(list(chunks)) == 998


@pytest.mark.parametrize("grammar", [None, "jinja"])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
def test_chunks_give_the_same_tree(grammar, encoding):
    def described(document):
        nodes = [(node.kind, node.span, node.column) for node in document.descendants()]
        return document.html, document.encoding, document.to_source(), document.span, nodes

    for seed in range(500):
        source = soup(seed).encode(encoding) if encoding else soup(seed)
        whole = tagloom.parse(source, grammar=grammar)
        pieces = tagloom.parse(chunked(source, seed % 5 + 1), grammar=grammar)
        assert described(pieces) == described(whole), seed


def test_a_node_outlives_its_document_and_its_input():
    buffer = bytearray(b"<p id=a>text")
    node = tagloom.parse(memoryview(buffer)).select_one("p")
    attributes = tagloom.parse(buffer).select_one("p").attrs
    buffer[:] = b"x"
    gc.collect()
    assert (node.text, node.document.root.tag, attributes) == ("text", "html", {"id": "a"})


def test_a_tree_lets_go_of_its_input():
    source = PAGE.encode()
    references = sys.getrefcount(source)
    document = tagloom.parse(source + b"")
    document.errors.append(document)
    assert sys.getrefcount(source) > references
    del document
    gc.collect()
    assert sys.getrefcount(source) == references


@pytest.mark.parametrize("kind", [tagloom.Node, tagloom.Element, tagloom.Document, tagloom.Text])
def test_nodes_cannot_be_made_without_a_tree(kind):
    with pytest.raises(TypeError, match="create_element"):
        kind.__new__(kind)
    with pytest.raises(TypeError, match="base type"):
        type("Subclass", (kind,), {})


def test_threads_share_a_document():
    # A legacy codec is Python code, so threads can switch in the middle of the core's loops.
    document = tagloom.parse("<p title=中>文<b>字</b></p>".encode("gbk") * 30, encoding="gbk")
    before, failures = document.html, []
    body = document.select_one("body")

    def read():
        assert document.html.count("文") == 30
        assert len(document.select("[title=中]")) == 30

    def write():
        added = document.create_element("div")
        body.append(added)
        added.set_content(html="<i title=新>新</i>" * 10)
        added.remove()

    def repeat(job):
        try:
            for _ in range(150):
                job()
        except Exception as error:
            failures.append(error)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    threads = [threading.Thread(target=repeat, args=[job]) for job in (read, write) * 2]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert (failures, document.html) == ([], before)
