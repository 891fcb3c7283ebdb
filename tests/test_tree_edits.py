"""Editing a tree, writing the edits back into the source, and copying."""

import copy
import pickle
import random

import pytest

import tagloom
from soup import soup
from support import each_case, each_page

both_builders = pytest.mark.parametrize("grammar", [None, "html"])

# The source, an edit of the element `x` (the last one whose id is x) in `doc`, and the result.
SPLICES = [
    ("<P>a<B id=x>b</B>c", "x.remove()", "<P>ac"),
    ("<P>a<B id=x>b</B >c", "x.unwrap()", "<P>abc"),
    ("<P>a<B id=x>b</B >c", "x.tag = 'EM'", "<P>a<EM id=x>b</EM >c"),
    ("<P>a<B id=x>b</B>c", "x.text = '<&'", "<P>a<B id=x>&lt;&amp;</B>c"),
    ("<P>a<B id=x>b</B>c", "x.replace(html='<I a=1>&copy;</I>')", "<P>a<I a=1>&copy;</I>c"),
    ("<P>a<B id=x>b</B>c", "x.before('1'); x.after('2')", "<P>a1<B id=x>b</B>2c"),
    ("<P>a<B id=x>b</B>c", "x.prepend('1'); x.append('2')", "<P>a<B id=x>1b2</B>c"),
    ("<P>a<B id=x>b</B>c", "x.previous.text = 'z'", "<P>z<B id=x>b</B>c"),
    ("<P>a<B id=x>&#98;</B>c", "x.parent.prepend(x)", "<P><B id=x>&#98;</B>ac"),
    ("<P>a<B id=x>b</B>c", "x.wrap('i').attrs['a'] = ''", '<P>a<i a=""><B id=x>b</B></i>c'),
    ("<P id=x>a", "x.children[0].wrap(html='<I a=1>b</I>')", "<P id=x><I a=1>ba</I>"),
    ("<P><I></I>a<B id=x></B>", "x.wrap(doc.select_one('i'))", "<P>a<I><B id=x></B></I>"),
    ("<b id=x>\na</b>", "x.tag = 'q'", "<q id=x>\na</q>"),
    ("<p id=x><!--a-->", "x.children[0].text = 'b'", "<p id=x><!--b-->"),
    # Virtual tags are written only if the edit needs them.
    ("<ul><li>a<li id=x>b<li>c</ul>", "x.remove()", "<ul><li>a<li>c</ul>"),
    ("<ul><li>a<li id=x>b</ul>", "x.parent.prepend(x)", "<ul><li id=x>b<li>a</ul>"),
    ("<p id=x>a</p>\n<p>b</p>", "x.remove()", "\n<p>b</p>"),
    ("<table><tr id=x><td>a</table>", "x.remove()", "<table></table>"),
    ("<p>a<div id=x>b</div>c", "x.remove()", "<p>a</p>c"),
    ("<p id=x>a<p>b", "x.after('c')", "<p id=x>a</p>c<p>b"),
    ("<p id=x>a<p>b", "x.tag = 'div'", "<div id=x>a</div><p>b"),
    (
        "<table><tr id=x></table>",
        "x.parent.attrs['a'] = ''",
        '<table><tbody a=""><tr id=x></table>',
    ),
    ("<title id=x></title><p>", "x.after(html='<meta>')", "<title id=x></title><meta><p>"),
    (
        "<body id=x>a</body>\n</html>\n",
        "x.append(html='<hr>')",
        "<body id=x>a<hr></body>\n</html>\n",
    ),
    ("<svg><g id=x /></svg>", "x.append('a')", "<svg><g id=x>a</g></svg>"),
    ("<b id=x><xmp>a", "x.tag = 'i'", "<i id=x><xmp>a</xmp></i>"),
    ("<br id=x>a", "x.tag = 'i'", "<i id=x></i>a"),
    ("<i id=x></i>a", "x.tag = 'br'", "<br id=x>a"),
    # Text stays text.
    ("<p>a<<br id=x>b>", "x.remove()", "<p>a<&#98;>"),
    ("<p>&am<br id=x>p;", "x.remove()", "<p>&am&#112;;"),
    ("<p>a\r<br id=x>\n", "x.remove()", "<p>a\r&#10;"),
    ("<p><xmp id=x><i>&amp;</xmp>", "x.unwrap()", "<p></p>&lt;i&gt;&amp;amp;"),
    ("<p><textarea id=x><i></textarea>", "x.tag = 'b'", "<p><b id=x>&lt;i&gt;</b>"),
    ("<script id=x></script>", "x.text = 'a<b&&c'", "<script id=x>a<b&&c</script>"),
    ("\ufeff<p id=x>", "doc.prepend(doc.create_comment('c'))", "\ufeff<!--c--><p id=x>"),
]
BROWSER_SPLICES = [
    ("<div id=x>a</span>b</div></span>c", "x.remove()", "</span>c"),
    ("<div id=x>a</span>b</div>", "x.unwrap()", "a</span>b"),
    ("<table><tr><td>a</td><b id=x>b</b></table>", "x.remove()", "<table><tr><td>a</td></table>"),
    ("<table>a<tr id=x></tr>b</table>", "x.remove()", "<table>ab</table>"),
    ("<pre id=x>a</pre>", "x.prepend('\\n')", "<pre id=x>\n\na</pre>"),
    ("<b id=x>a<p>b</b>c", "for b in doc.select('b'): b.attrs['id'] = 'y'", "<b id=y>a<p>b</b>c"),
    ("<body><p id=x><body a=1>", "x.attrs.clear()", "<body><p><body a=1>"),
    ("<img><BODY id=x class=a >", "del x.attrs['class']", "<img><BODY id=x >"),
]


def edited(source, edit, **options):
    document = tagloom.parse(source, **options)
    exec(edit, {"doc": document, "x": document.select("#x")[-1]})
    return document


@both_builders
@pytest.mark.parametrize(("source", "edit", "expected"), SPLICES)
def test_splices(source, edit, expected, grammar):
    assert edited(source, edit, grammar=grammar).to_source() == expected


@pytest.mark.parametrize(("source", "edit", "expected"), BROWSER_SPLICES)
def test_splices_in_markup_that_a_browser_rearranges(source, edit, expected):
    assert edited(source, edit).to_source() == expected


def test_an_impossible_splice_is_an_error():
    document = edited(
        "\n<p><b id=x>a<p>b", "doc.select_one('b').attrs['id'] = 'y'; x.attrs.clear()"
    )
    with pytest.raises(ValueError, match=r"near line 2, column \d+, it would parse back to a diff"):
        document.to_source()


@both_builders
def test_nothing_is_written_into_an_unfinished_comment(grammar):
    with pytest.raises(ValueError, match="unfinished"):
        edited("<p id=x><!-- a", "x.append('b')", grammar=grammar).to_source()


def test_a_grammar_tree_takes_elements_where_the_grammar_would_not():
    document = edited("<p id=x>a</p>", "x.append(doc.create_element('div'))", grammar="html")
    assert document.to_source() == "<p id=x>a<div></div></p>"


@both_builders
@pytest.mark.parametrize(
    ("encoding", "source", "expected"),
    [
        ("latin1", b"\x81\xe9<p id=x>", b"\x81\xe9<p id=x>\xe9&#26085;"),
        ("utf-8", b"\xff<p id=x>", b"\xff<p id=x>" + "é日".encode()),
        (
            "utf-16",
            b"\xff\xfe\x00\xd8" + "<p id=x>".encode("utf-16-le"),
            b"\xff\xfe\x00\xd8" + "<p id=x>é日".encode("utf-16-le"),
        ),
        ("iso-2022-jp", b"\x1b$@F|\x1b(B<p id=x>", b"\x1b$@F|\x1b(B<p id=x>&#233;\x1b$BF|\x1b(B"),
    ],
)
def test_the_source_keeps_its_encoding(encoding, source, expected, grammar):
    document = edited(source, "x.append('é日')", encoding=encoding, grammar=grammar)
    assert document.to_source() == expected


def test_what_the_encoding_lacks_cannot_go_in_a_script():
    document = edited(b"<script id=x></script>", "x.text = '日'", encoding="latin1")
    assert document.text == "日"
    with pytest.raises(ValueError, match="windows-1252"):
        document.to_source()


@both_builders
@each_case("reports", kind="rewrite")
def test_reported_removals(case, grammar):
    document = tagloom.parse(case["input_latin1"].encode("latin-1"), grammar=grammar)
    for element in document.select(case["remove"]):
        element.remove()
    assert document.to_source() == case["output_latin1"].encode("latin-1")


@both_builders
@each_page()
def test_edits_leave_the_rest_of_a_real_page_alone(page, grammar):
    document = tagloom.parse(page, grammar=grammar)
    assert document.to_source() == page
    for link in document.select("a"):
        link.attrs["data-zq"] = "1"
    assert document.to_source().replace(b' data-zq="1"', b"") == page


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("x.append(x)", "inside itself"),
        ("x.children[0].append('a', x)", "inside itself"),
        ("x.append(doc)", "inside itself"),
        ("doc.after('a')", "no parent"),
        ("doc.select_one('br').append('a')", "<br> is void"),
        ("x.tag = 'br'", "<br> is void"),
        ("doc.select_one('script').append(x.children[0])", "nothing but text"),
        ("doc.select_one('script').append('ipt>')", "cannot go in <script>"),
        ("doc.select_one('script').text = '<!--<script>'", "cannot go in <script>"),
        ("doc.select_one('script').children[0].text = '</SCRIPT '", "cannot go in <script>"),
        ("doc.create_comment('a-->')", "cannot go in a comment"),
        ("x.wrap(x)", "in itself"),
        ("x.children[0].wrap(x)", "inside itself"),
        ("x.wrap('br')", "<br> is void"),
        ("x.wrap('script')", "nothing but text"),
        ("x.wrap(html='<i></i><b></b>')", "one element"),
        ("x.wrap()", "one element"),
        ("x.append(1)", "not int"),
        ("x.append('a', html='b')", "no other content"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, message):
    source = "<p id=x><b></b><br><script></scr</script>"
    document = tagloom.parse(source)
    with pytest.raises((ValueError, TypeError), match=message):
        exec(edit, {"doc": document, "x": document.select_one("#x")})
    assert (document.html, document.to_source()) == (tagloom.parse(source).html, source)


@pytest.mark.parametrize("grammar", [None, "html", "jinja"])
def test_the_top_of_a_page_takes_a_doctype_and_an_html_element(grammar):
    document = tagloom.parse("<html><p>a", grammar=grammar)
    document.prepend(html="<!DOCTYPE html>")
    assert [node.kind for node in document] == ["doctype", "element"]
    assert document.to_source() == "<!DOCTYPE html><html><p>a"
    document.root.replace(html="<html lang=en><head></head><body id=b>c</body></html>")
    assert document.html == (
        '<!DOCTYPE html><html lang="en"><head></head><body id="b">c</body></html>'
    )


def test_created_nodes_have_no_position():
    document = tagloom.parse("")
    link = document.create_element("A", {"href": "&"})
    assert (link.html, link.parent) == ('<a href="&amp;"></a>', None)
    assert {link.line, link.column, link.span, link.source, link.start_tag, link.end_tag} == {None}


def test_a_node_of_another_document_is_copied():
    theirs = tagloom.parse("<P title=日é>日<!--é-->".encode("gbk"), encoding="gbk")
    ours = tagloom.parse_fragment(b"", encoding="latin1", grammar="html")
    before = theirs.html
    ours.append(theirs.select_one("p"))
    assert ours.html == '<p title="日é">日<!--é--></p>'
    assert ours.to_source() == b'<p title="&#26085;\xe9">&#26085;<!--\xe9--></p>'
    assert theirs.html == before


def test_nodes_can_be_removed_while_iterating():
    document = tagloom.parse_fragment("a<!--1--><p><!--2--><!--3-->b")
    for node in document.descendants():
        if node.kind == "comment":
            node.remove()
    assert document.html == "a<p>b</p>"


def test_copies_and_pickles_of_nodes():
    document = edited("<p id=x>a<b>c</b>", "x.append('d')")
    paragraph, bold = document.select("p, b")
    duplicate = copy.copy(paragraph)
    assert (duplicate.html, duplicate.parent, duplicate.document) == (
        paragraph.html,
        None,
        document,
    )
    new_paragraph, new_bold = pickle.loads(pickle.dumps((paragraph, bold)))
    assert new_bold.parent is new_paragraph
    assert (new_paragraph.html, new_bold.span) == (paragraph.html, bold.span)
    for other in (copy.copy(document), copy.deepcopy(document)):
        other.select_one("b").remove()
        assert (other.text, document.text) == ("ad", "acd")


def test_a_damaged_pickle_is_refused():
    restore, (version, source, options, count, _) = tagloom.parse("<p>a").__reduce__()
    for changes in (
        [(99, 0, None, [])],
        [(0, 0, None, []), (4, 0, None, [1])],
        [(3, 0, None, []), (4, 0, None, [4])],
        [(5, 0, (2, b"a", 0, 9, 0), None)],
        [(4, 0, (1, b"", "p", 0, False), None)],
    ):
        with pytest.raises(ValueError, match="damaged"):
            restore(version, source, options, count, changes)


class Model:
    """The same edits on plain lists."""

    def __init__(self, document):
        self.children = {node: node.children for node in (document, *document.descendants())}

    def parent(self, node):
        return next((key for key, nodes in self.children.items() if node in nodes), None)

    def remove(self, node):
        if (parent := self.parent(node)) is not None:
            self.children[parent].remove(node)

    def apply(self, method, node, other):
        if method == "remove":
            return self.remove(node)
        parent, mark = self.parent(node), object()
        siblings = self.children[parent if method in BESIDE else node]
        if method == "set_content":
            siblings.clear()
        index = siblings.index(node) if method in BESIDE else len(siblings) * (method == "append")
        siblings.insert(index + (method == "after"), mark)
        coming = list(self.children[node]) if method == "unwrap" else [other]
        for leaving in coming + [node] * (method in ("replace", "unwrap")):
            self.remove(leaving)
        siblings[siblings.index(mark) : siblings.index(mark) + 1] = coming
        return None


def test_a_line_end_that_a_pre_ignored_goes_with_it():
    assert edited("<pre id=x>\r\n\na</pre>", "x.unwrap()").to_source() == "\na"
    assert edited("<pre id=x>\na</pre>", "x.tag = 'q'").to_source() == "<q id=x>a</q>"


BESIDE = ("before", "after", "replace", "unwrap")
METHODS = (*BESIDE, "remove", "append", "prepend", "set_content")


def edit_randomly(document, rng, model):
    nodes = list(model.children)
    node, method, other = rng.choice(nodes), rng.choice(METHODS), rng.choice(nodes)
    if rng.random() < 0.5:
        makers = (document.create_element, document.create_text, document.create_comment)
        other = rng.choice(makers)(rng.choice(["b", "div", "amp;", "aé"]))
        model.children[other] = []
    try:
        if node.kind == "element" and rng.random() < 0.2:
            node.attrs["id"] = "z"
            node.tag = rng.choice([node.tag, "span", "style", "hr"])
        elif node.kind == "text" and rng.random() < 0.2:
            node.text += "!"
        elif hasattr(node, method):
            getattr(node, method)(*[other][: method not in ("remove", "unwrap")])
            model.apply(method, node, other)
    except ValueError:
        pass  # A refused edit must leave the tree as the model has it.


def solid_text(document):
    texts = (node.text for node in document.descendants() if node.kind == "text")
    return "".join("".join(texts).replace("\0", "").split())


@pytest.mark.parametrize("grammar", [None, "html", "jinja"])
def test_random_edits(grammar):
    spliced = 0
    for seed in range(1200):
        rng = random.Random(seed)
        document = tagloom.parse(soup(seed, 14), grammar=grammar)
        model = Model(document)
        for _ in range(rng.randint(1, 5)):
            edit_randomly(document, rng, model)
        for node, children in model.children.items():
            assert (node.children, node.parent) == (children, model.parent(node)), seed
            assert [child.previous for child in children] == [None, *children][:-1], seed
        again = pickle.loads(pickle.dumps(document))
        assert again.html == document.html, seed
        try:
            source = document.to_source()
        except ValueError:
            continue
        spliced += 1
        assert again.to_source() == source, seed
        # What belongs to a noscript is decided as with scripting on.
        has_noscript = "<noscript" in soup(seed, 14).lower()
        if grammar is None and "selectedcontent" not in source and not has_noscript:
            assert solid_text(tagloom.parse(source)) == solid_text(document), seed
    assert spliced > (1000 if grammar else 600)


def test_a_removal_from_a_grammar_tree_changes_only_its_span():
    for seed in range(1500):
        source = soup(seed, 14)
        document = tagloom.parse(source, grammar="html")
        node = random.Random(seed).choice(list(document.descendants()))
        start, end = node.span
        node.remove()
        result = document.to_source()
        assert result.startswith(source[:start]), seed
        assert result.endswith(source[end + 1 :]), seed
