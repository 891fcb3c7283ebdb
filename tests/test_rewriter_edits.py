"""What each edit writes, also where tags are virtual or misnested."""

import pytest

import tagloom
from support import chunkings, each_case


def rewritten(rewriter, source, **options):
    """The output, which must be the same for any chunking."""
    [output] = {rewriter.rewrite(chunks, **options) for chunks in chunkings(source)}
    return output


def edited(source, selector, edit, **options):
    rewriter = tagloom.Rewriter()
    rewriter.on(selector, edit)
    return rewritten(rewriter, source, **options)


def with_text(source, edit, **scope):
    rewriter = tagloom.Rewriter()
    rewriter.on_text(edit, **scope)
    return rewritten(rewriter, source)


def call(method, *text, **html):
    return lambda node: getattr(node, method)(*text, **html)


def assign(name, value):
    return lambda node: setattr(node, name, value)


def mark(element):
    element.attrs["k"] = "v"


@each_case("reports", kind="rewrite")
def test_reported_faults(case):
    output = edited(case["input_latin1"].encode("latin-1"), case["remove"], call("remove"))
    assert output == case["output_latin1"].encode("latin-1")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p x>AD<p>keep<div>more</div>", "<p>keep<div>more</div>"),
        ("<div x><p>a</span></div>b", "b"),
        # The removed tag ended an earlier element.
        ("<p>a<div x>b</div>c", "<p>a</p>c"),
        ("<p>a<p x>b<div>c", "<p>a<div>c"),
        ("<ul><li>a<li x>b</ul>", "<ul><li>a</ul>"),
        ("<span><p>a<div x></div></span>b", "<span><p>a</p></span>b"),
        ("<table><tr><td>a<td x>b<tr><td>c", "<table><tr><td>a<tr><td>c"),
        ("<svg><g><p x>a</p><a>b", "<svg><g></g></svg><a>b"),
        ("<a>1<a x>2</a>3", "<a>1</a>3"),
        ("<li><a>1<a x>2</a></li>3", "<li><a>1</a></li>3"),
        ("<a><b>1<a x>2</a>3", "<a><b>1</b></a><b>3"),
        # It started the body.
        ("<div x></div>\n<script>a</script>", "\n<body><script>a</script>"),
        ("<div x></div>\n<p>", "\n<p>"),
        # Its neighbours would join.
        ("<<b x></b>script>", "<&#115;cript>"),
        ("&am<b x></b>p;", "&am&#112;;"),
        ("a\r<b x></b>\nb", "a\r\n\nb"),
        ("<pre><b x></b>\na", "<pre>\n\na"),
        ("<pre>\n<b x></b>\na", "<pre>\n\na"),
        # Fostered content is not the table's.
        ("<table x>a<tr><td>b</td><i>c</i></table>d", "a<i>c</i>d"),
        ("<table x><div>a<tr><td>b</table>c", "<div>a</div>c"),
        # Formatting outlives the element that it started in.
        ("<p x><b>a<p>b</b>c", "<p><b>b</b>c"),
        ("<p><b x>a<p>b</b>c", "<p><p>c"),
        ("<b x>a<p id=1>b</b>c</p>", "<p id=1>c</p>"),
        ("<b>a<p x>b</b>c</p>d", "<b>a</b>d"),
        ("<form x><div></form>a</div>b", "b"),
        ("<body><p x>a</body>\n</html>\n", "<body></body>\n</html>\n"),
        ("<body><p x>a</body>b<p>c", "<body></body><p>c"),
        ("<p x>a<!-- b", ""),
        ("<select x><select>a", "a"),
        ("<table x><i>a<table>", "<i>a</i><table>"),
    ],
)
def test_removal(source, expected):
    assert edited(source, "[x]", call("remove")) == expected


@pytest.mark.parametrize(
    ("source", "edit", "expected"),
    [
        ("<P x  a='1'\r\n>", mark, "<P x  a='1' k=\"v\"\r\n>"),
        ("<p x>a</p>", call("before", "<&"), "&lt;&amp;<p x>a</p>"),
        ("<li>a<li x>b", call("before", "!"), "<li>a</li>!<li x>b"),
        ("<li x>a<li>b", call("after", html="<hr>"), "<li x>a</li><hr><li>b"),
        ("<div x><p>a</div>", call("append", "!"), "<div x><p>a</p>!</div>"),
        ("<div x><b>a</div>b", call("append", "!"), "<div x><b>a</b>!</div><b>b"),
        ("<p x>a<p>b", call("prepend", "!"), "<p x>!a<p>b"),
        ("<p x>a<i>b</i><p>c", call("set_content", "!"), "<p x>!<p>c"),
        ("<p>a<p x>b<p>c", call("replace", "!"), "<p>a</p>!<p>c"),
        ("<div x><p>a</div>b", call("unwrap"), "<p>a</p>b"),
        ("<xmp x><b>&lt;</xmp>", call("unwrap"), "&lt;b&gt;&amp;lt;"),
        ("<pre x>\na</pre>", call("unwrap"), "a"),
        ("<q><div x>a</Q></i>b</div>", call("unwrap"), "<q>a</i>b"),
        ("<q><div x>a</q>b</div>", assign("tag", "s"), "<q><s x>ab</s>"),
        ("<q><div x>a</q>b</div>", call("append", "!"), "<q><div x>a</q>b!</div>"),
        ("<a><b>1<a x>2", call("before", "!"), "<a><b>1</b></a><b>!<a x>2"),
        ("<pre x>\na</pre>", call("prepend", "!"), "<pre x>!a</pre>"),
        (
            "<textarea x>a",
            call("set_content", "\n</textarea>"),
            "<textarea x>\n\n&lt;/textarea&gt;",
        ),
        ("<script x>a</script>", call("append", "<b&&c"), "<script x>a<b&&c</script>"),
        ("<svg><style x></style>", call("append", "<b"), "<svg><style x>&lt;b</style>"),
        ("<svg><g x/><g/>", call("append", "!"), "<svg><g x>!</g><g/>"),
        ("<B x>a</B >", assign("tag", "strong"), "<strong x>a</strong >"),
        ("<li>a<li x>b<li>c", assign("tag", "div"), "<li>a</li><div x>b</div><li>c"),
        ("<img x>a", assign("tag", "span"), "<span x></span>a"),
        ("<i x></i>a", assign("tag", "br"), "<br x>a"),
        ("<textarea x><b></textarea>", assign("tag", "pre"), "<pre x>&lt;b&gt;</pre>"),
        # One tag, several elements.
        ("<p><b x>a<p>b</b>", mark, '<p><b x k="v">a<p>b</b>'),
        ("<p><b x>a<p>b</b>c", assign("tag", "q"), "<p><q x>a</q><p><q x>b</q>c"),
        ("<p><b x>a<p>b</b>c", call("unwrap"), "<p>a<p>bc"),
        ("<b x>a<p>b</b>c", call("after", "!"), "<b x>a<p>b</b>!c"),
        ("<b x>a<p>b</b>c", call("append", "!"), "<b x>a<p>b!</b>c"),
        # The end of input cuts a token short.
        ("<p x>a<!-- b >", call("append", "!"), "<p x>a!<!-- b >"),
        ("<p x>a<i title='", call("append", "!"), "<p x>a!<i title='"),
        ("<p x>a</", call("append", "b"), "<p x>a</>&lt;/b"),
        ("<p x><script>a", call("append", "!"), "<p x><script>a</script>!"),
    ],
)
def test_edits(source, edit, expected):
    assert edited(source, "[x]", edit) == expected


META, SCRIPT = call("append", html="<meta>"), call("append", html="<script></script>")


@pytest.mark.parametrize(
    ("source", "selector", "edit", "expected"),
    [
        ("<!doctype html><p>a", "head", META, "<!doctype html><meta><p>a"),
        ("\ufeff<title>a</title>b", "head", META, "\ufeff<title>a</title><meta>b"),
        ("<title>a</title>", "body", SCRIPT, "<title>a</title><body><script></script>"),
        ("<title>a</title>b", "body", mark, '<title>a</title><body k="v">b'),
        ("<!doctype html>\n<p>", "html", mark, '<!doctype html>\n<html k="v"><p>'),
        ("<table><tr><td>a", "tbody", mark, '<table><tbody k="v"><tr><td>a'),
        ("<table><tr><td>a</table>", "tbody", call("remove"), "<table></table>"),
        ("<table><tr><td>a</table>", "tbody", call("unwrap"), "<table><tr><td>a</table>"),
        ("a</br>b", "br", mark, 'a<br k="v">b'),
        ("a</p>b", "p", call("append", "!"), "a<p>!</p>b"),
        ("<p><b>a<p>b", "p + p b", mark, '<p><b>a<p></b><b k="v">b'),
        ("<body><p>a</body>\n</html>", "body", META, "<body><p>a</p><meta></body>\n</html>"),
        ("<body><p>a</body>\n</html>", "p", call("append", "!"), "<body><p>a!</body>\n</html>"),
        ("<body></body></html>", "body", call("after", "!"), "<body></body>!</html>"),
        ("<body>a</body>b</html>", "body", META, "<body>a</body>b<meta></html>"),
        ("<img><body class=a><p>", ".a p", mark, '<img><body class=a><p k="v">'),
        ("<head><img></head><body x>", "[x]", mark, '<head><img></head><body x k="v">'),
        ("<head><img><body x>a", "body", call("prepend", "!"), "<head>!<img><body x>a"),
        ("<head><img><body x>a", "[x]", call("remove"), "<head>"),
        ("<head><img>a", "body", mark, '<head><body k="v"><img>a'),
        ("<b><p>a</b><i>", "b i", mark, "<b><p>a</b><i>"),
    ],
)
def test_virtual_tags(source, selector, edit, expected):
    assert edited(source, selector, edit) == expected


@pytest.mark.parametrize("sign", "b/!?")
def test_text_that_comes_to_follow_a_less_than_sign_starts_no_markup(sign):
    assert edited(f"a<<b></b>{sign}c>", "b", call("remove")) == f"a<&#{ord(sign)};c>"


def test_a_copy_far_from_its_original_still_shares_its_edit():
    rewriter = tagloom.Rewriter()
    rewriter.on("b, i", mark)
    page = "<p><b>a" + "<i></i>" * 5000 + "<p>b</b>"
    assert rewriter.rewrite(page).endswith('<i k="v"></i><p>b</b>')


def test_insertions_are_ordered_as_in_a_tree():
    def insert(element):
        for method in ("before", "prepend", "append", "after"):
            getattr(element, method)("1")
            getattr(element, method)("2")

    assert edited("<p>-</p>", "p", insert) == "12<p>21-12</p>21"


@pytest.mark.parametrize(
    ("source", "edit", "words"),
    [
        ("<script x></script>", call("append", "</SCRIPT>"), "cannot go in <script>"),
        ("<style x></style>", call("set_content", "</style "), "cannot go in <style>"),
        ("<script x></scr</script>", call("append", "ipt>"), "would end it"),
        ("<script x>ipt></script>", call("prepend", "</scr"), "would end it"),
        ("<script x><!--</script>", call("append", "<script>"), "keep it from ending"),
        ("<plaintext x>", call("after", "a"), "plaintext"),
        ("<img x>", call("append", "a"), "no contents"),
        ("<p x>", assign("tag", "a b"), "not a valid element name"),
        ("<p x>", assign("tag", "script"), "something else"),
        ("<p x>", lambda e: e.attrs.update({"a=": ""}), "not a valid attribute name"),
    ],
)
def test_what_cannot_be_made_safe_is_refused(source, edit, words):
    with pytest.raises(ValueError, match=words):
        edited(source, "[x]", edit)


def test_text_arrives_decoded_and_whole():
    seen = set()
    source = "<p>a &amp; b\r\n</p><script>&amp;</script><svg><![CDATA[<c>]]>"
    with_text(source, lambda text: seen.add((text.text, text.parent_tag, text.is_raw)))
    assert seen == {("a & b\n", "p", False), ("&amp;", "script", True), ("<c>", "svg", False)}


def test_text_is_escaped_for_its_place():
    def shout(text):
        text.text = text.text.upper()

    source = "<p>a&lt;</p>&#49;<title>&lt;b</title><style>a>b</style><svg><![CDATA[<c]]>"
    expected = "<p>A&lt;</p>&#49;<title>&lt;B</title><style>A>B</style><svg>&lt;C"
    assert with_text(source, shout) == expected


def test_edited_text_keeps_the_spelling_of_its_source():
    def edit(text):
        text.text = text.text.replace("old", "new\n")

    source = b"<meta charset=utf-8><p>a > &#98;\xff\r\nold&nbsp;c\r\n<style>a\r\nold</style>"
    assert with_text(source, edit) == source.replace(b"old", b"new\r\n")


@pytest.mark.parametrize(
    ("encoding", "invalid"), [("utf-8", b"\xe9 \xe2\x82 \xef\xbf\xbd"), ("shift_jis", b"\x81 \xff")]
)
def test_invalid_bytes_survive_on_an_edited_line(encoding, invalid):
    source = b"<meta charset=%s><style>\xfe\n/*%s*/old</style>" % (encoding.encode(), invalid)
    output = with_text(source, lambda text: setattr(text, "text", text.text.replace("old", "new")))
    assert output == source.replace(b"old", b"new")


def test_text_handlers_keep_to_their_scope():
    rewriter = tagloom.Rewriter()
    rewriter.on_text("p", call("replace", "!"), outside="a, code")
    source = "1<p>2<i>3</i><a><i>4</i></a></p><a><p>5</a>6"
    assert rewritten(rewriter, source) == "1<p>!<i>!</i><a><i>4</i></a></p><a><p>5</a>!"


def test_a_long_cdata_section_is_edited_piece_by_piece():
    rewriter = tagloom.Rewriter()
    rewriter.on_text(call("after", "<"))
    output = rewriter.rewrite("<svg><![CDATA[" + "a" * 2_500_000 + "]]><g>")
    svg = tagloom.parse(output).select_one("svg:has(g)")
    assert (svg.text.count("a"), svg.text.count("<"), len(svg.text)) == (2_500_000, 3, 2_500_003)


@pytest.mark.parametrize("start", ["<svg>", "<math><mi>", "<svg><desc><p><b></p>"])
def test_an_unfinished_cdata_section_keeps_its_edit_and_the_end(start):
    rewriter = tagloom.Rewriter()
    rewriter.on_text(call("after", "A"))
    rewriter.on_end(call("append", "E"))
    assert sorted(tagloom.parse(rewritten(rewriter, start + "<![CDATA[c")).text) == ["A", "E", "c"]


def test_comments_and_the_end():
    rewriter = tagloom.Rewriter()
    rewriter.on_comment("p", call("remove"))
    rewriter.on_comment(lambda comment: setattr(comment, "text", comment.text + "<!"))
    rewriter.on_end(call("append", html="<!--end-->"))
    assert rewritten(rewriter, "<!a><p><!--b--></p>") == "<!--a<!--><p></p><!--end-->"
    rewriter.on_comment(assign("text", "-->"))
    with pytest.raises(ValueError, match="comment"):
        rewriter.rewrite("<!--a-->")


@pytest.mark.parametrize(
    ("encoding", "text", "written"),
    [
        ("windows-1252", "é", "é&#26085;"),
        ("shift_jis", "表", "&#233;日"),
        ("iso-2022-jp", "表", "&#233;日"),
        ("utf-16", "😀", "é日"),
        ("utf-8-sig", "😀", "é日"),
    ],
)
def test_output_is_in_the_pages_encoding(encoding, text, written):
    page = f"<meta charset={encoding}><p title='{text}'{{}}>{text}{{}}</p>{text}"

    def edit(element):
        assert element.attrs["title"] == text
        element.attrs["k"] = "é日"
        element.append("é日")

    output = edited(page.format("", "").encode(encoding), "p", edit)
    assert output.decode(encoding) == page.format(f' k="{written}"', written)


def test_references_are_not_written_where_they_mean_nothing():
    page, script = b"<head><meta charset=latin1></head>", "<script>é</script>"
    assert script.encode("latin-1") in edited(page, "head", call("append", html=script))
    assert b"<b>&#26085;" in edited(page, "head", call("after", html="<b>日</b>"))
    with pytest.raises(ValueError, match="日"):
        edited(page, "head", call("append", html="<script>日</script>"))


def test_a_grammar_decides_the_structure_and_text_stays_text():
    source = "<ul>{% for a in b %}<li {{ c }}>{{ a > 1 }}</li>{% endfor %}</ul>{<i></i>{"
    rewriter = tagloom.Rewriter(grammar=tagloom.Grammar.load("jinja"))
    rewriter.on("ul > li", call("append", "{{"))
    rewriter.remove("i")
    expected = "<ul>{% for a in b %}<li {{ c }}>{{ a > 1 }}&#123;{</li>{% endfor %}</ul>{&#123;"
    assert rewritten(rewriter, source) == expected


@pytest.mark.parametrize("shift_back", [b"\x1b(B", b"\x1b(J"])
@pytest.mark.parametrize(
    ("edit", "text"),
    [(call("remove"), "日本"), (call("replace", "語"), "日語本"), (call("after", "a"), "日a本")],
)
def test_edits_leave_no_two_shifts_side_by_side(shift_back, edit, text):
    page = "日<br>本".encode("iso-2022-jp").replace(b"\x1b(B", shift_back)
    document = tagloom.parse(page, encoding="iso-2022-jp")
    edit(document.select_one("br"))
    for output in (edited(page, "br", edit, encoding="iso-2022-jp"), document.to_source()):
        assert tagloom.parse(output, encoding="iso-2022-jp").text == text
        assert output.endswith(shift_back)


def test_a_late_tag_has_only_attributes_to_edit():
    rewriter = tagloom.Rewriter()
    rewriter.remove("i")
    rewriter.on_late_tag(lambda late: late.attrs.update(was=late.tag))
    page = "<body><p>a<HTML><i><body></i></body><body>"
    assert rewritten(rewriter, page) == '<body><p>a<HTML was="html"></body><body was="body">'
    rewriter.on_late_tag(call("append", "b"))
    with pytest.raises(ValueError, match="late <html> tag"):
        rewriter.rewrite(page)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("<table><td x>a</table>", "<table></table>"),
        ("<div><form x></div><form>", "<div></div><form>"),
    ],
)
def test_removal_does_not_make_up_for_virtual_or_ignored_tags(source, output):
    assert edited(source, "[x]", call("remove")) == output


def test_an_elements_text_is_set_as_in_the_tree():
    def edit(element):
        element.text = "<"
        element.text += "!"

    assert edited("<p><b>a</b><p>", "p", edit) == "<p>&lt;!<p>&lt;!"
