"""The five shipped grammars."""

import pytest

import tagloom
from benchmarks.grammar import same_parents
from grammar_support import body, codes, elements, outline
from support import cases, each, each_page, pages
from tagloom import Grammar, _vocabulary
from tagloom.tools._walk import walk

CONFORMING = [
    "",
    "<title>t</title>text",
    "<html><head><meta charset=utf-8><base></head><!-- c --> <body></body> </html> <!-- c -->",
    "<p>a<p>b<div>c</div><p>d<hr><p>e<table></table><p>f<h1>g</h1><p>h<pre>i</pre>",
    "<ul><li>a<ul><li>b<li><p>c</ul><li><p>d<li>e</ul><menu><li>f</menu>",
    "<dl><dt>a<dt>b<dd><p>c<dd>d<dl><dt>e<dd>f</dl><dt>g<dd>h</dl>",
    "<dl><div><dt>a<dd><div>b</div></div><div><dt>c<dd>d</div></dl>",
    "<table><caption>c<col><col><thead><tr><th>h<tbody><tr><td><p>a<td>b<tr><td>c<tfoot></table>",
    "<table><colgroup><col><colgroup><tr><td><table><tr><td>a</table><td>b</table>",
    "<table><script>x</script><template><tr><td>a</template><tr><template><td></template></table>",
    "<a href=x><div><p>a</p></div></a><ins><p>b</p></ins><p><a><b>c</b></a><del>d</del>",
    "<video><source src=a><track src=b><p>c</p></video><object><param name=a><p>d</p></object>",
    "<map name=m><area alt=a><p><area alt=b></p></map><canvas><ul><li>a</ul></canvas>",
    "<template><li>a<li>b</template><template><col></template><template><option>a</template>",
    "<p><template><div><p>a</div></template>b<p><button><span>c</span></button>",
    "<my-card><h2>a</h2><slot><p>b</p></slot></my-card><p><x-icon>c</x-icon>",
    "<ruby>a<rp>(<rt>b<rp>)</rp>c<rt>d</ruby><ruby><rb>a<rb>b<rtc><rt>c<rt>d<rtc>e</ruby>",
    "<select><option>a<optgroup><option>b<optgroup><option>c<hr><option>d</select>",
    "<select><button><selectedcontent></selectedcontent></button><div><option>a</div>"
    "<optgroup><legend>l</legend><option><img alt=''><span>b</span><div>c</div></select>",
    "<input list=l><datalist id=l><option>a<option>b</datalist><textarea><b></textarea>",
    "<picture><source srcset=a><img src=b></picture><br/><img src=a /><wbr>",
    "<p><svg viewBox='0 0 1 1'><title>a <b>b</b></title><path/><a><text>c</text></a>"
    "<linearGradient/><style>a{}</style><script/><image/><svg><![CDATA[<p>]]></svg>"
    "<foreignObject><div><p>d</div><svg><g/></svg></foreignObject></svg>e",
    "<math><mi>x</mi><mspace/><mtext><b>a</b><mglyph/></mtext><semantics><mrow><mn>1</mn></mrow>"
    "<annotation-xml encoding=text/html><div>b</div></annotation-xml>"
    "<annotation-xml><apply><ci>c</ci></apply><svg></svg></annotation-xml></semantics></math>",
    "<head><noscript><link rel=a><style></style></noscript></head><noscript><p>a</p></noscript>",
    "<details><summary><h2>a</h2></summary><p>b</details><figure><figcaption>c</figcaption></figure>",
    "<form><fieldset><legend>a</legend><label>b<input></label></fieldset></form><dialog></dialog>",
    "<hgroup><h1>a</h1><p>b</hgroup><search><p>c</search><iframe></iframe><p><meta itemprop=a>",
    "<frameset><frame><frameset></frameset><noframes><p></noframes></frameset>",
    "<DIV><P>a<BR></DIV>",
    "<a><p>a<p>b</p></a><ins><ul><li>c</ul></ins><object><p>d</object>",
]


@pytest.mark.parametrize("scripting", [False, True])
@pytest.mark.parametrize("markup", CONFORMING)
def test_a_conforming_document_gets_the_browsers_elements_and_no_finding(markup, scripting):
    source = "<!doctype html>" + markup
    ours = tagloom.parse(source, grammar="html", scripting=scripting)
    assert ours.errors == []
    assert elements(ours) == elements(tagloom.parse(source, scripting=scripting))


@pytest.mark.parametrize(
    ("source", "tree", "findings"),
    [
        ("<b><i>x</b></i>", "<b><i>x[/i]</b>!</i>", "misnested-tag"),
        ("<div><span>x</div>", "<div><span>x[/span]</div>", "unclosed-element"),
        ("<span>x", "<span>x[/span]", "unclosed-element"),
        ("<p>a</section>b</p>", "<p>a!</section>b</p>", "stray-end-tag"),
        ("<span><div>x</div></span>", "<span><div>x</div></span>", "misplaced-start-tag"),
        ("<p><b>a<div></div>", "<p><b>a[/b][/p]<div></div>", "unclosed-element"),
        ("<li>a<li>b", "<li>a[/li]<li>b[/li]", "misplaced-start-tag misplaced-start-tag"),
        ("<ul><li><div>a<li></ul>", "<ul><li><div>a[/div][/li]<li>[/li]</ul>", "unclosed-element"),
        ("<a>1<a>2</a>", "<a>1[/a]<a>2</a>", "unclosed-element"),
        ("<a><p><a></a></p></a>", "<a><p><a></a></p></a>", "misplaced-start-tag"),
        ("<form><form></form></form>", "<form><form></form></form>", "misplaced-start-tag"),
        ("<a><p>x</a>", "<a><p>x[/p]</a>", "misnested-tag"),
        ("<x-card><p>x</x-card></p>", "<x-card><p>x[/p]</x-card>!</p>", "misnested-tag"),
        ("<h1>a<h2>b</h2>", "<h1>a[/h1]<h2>b</h2>", "unclosed-element"),
        ("<table>a</table>", "<table>a</table>", "misplaced-text"),
        (
            "<table><td></table>",
            "<table>[tbody][tr]<td>[/td][/tr][/tbody]</table>",
            "misplaced-start-tag",
        ),
        (
            "<div><table><tr><td></div></table></div>",
            "<div><table>[tbody]<tr><td>!</div>[/td][/tr][/tbody]</table></div>",
            "stray-end-tag",
        ),
        ("<p>a<td>b", "<p>a!<td>b[/p]", "misplaced-start-tag"),
        ("<svg><g/><p>a", "<svg><g/>[/svg]<p>a[/p]", "unclosed-element"),
        ("<div/></div>", "<div/></div>", "non-void-html-element-start-tag-with-trailing-solidus"),
        ("a<!doctype html>", "a<!doctype html>", "misplaced-doctype"),
        ("a<b c='", "a!<b c='", "eof-in-tag"),
    ],
)
def test_faults_are_repaired_in_place_and_reported_once(source, tree, findings):
    assert body(source) == tree
    assert codes(source) == findings.split()


def test_what_follows_the_body_stays_where_it_is():
    source = "<body></body><p>a</p></html>b"
    assert outline(source) == "[html][head][/head]<body></body><p>a</p></html>b"
    assert codes(source) == ["misplaced-start-tag", "misplaced-text"]


def test_a_tracking_pixel_in_the_head_is_one_fault_and_spares_the_body():
    source = "<html><head><noscript><img></noscript><link></head><body class=a></body></html>"
    assert outline(source) == source
    assert codes(source) == ["misplaced-start-tag"]
    assert codes(source, scripting=True) == []
    assert tagloom.parse(source, grammar="html").select_one("body.a")


def test_most_elements_of_real_pages_get_the_browsers_parent():
    same, total = map(sum, zip(*map(same_parents, pages().values()), strict=True))
    print(f"{same / total:.2%} of {total} elements")
    assert same / total >= 0.98


def test_html_agrees_with_the_vocabulary():
    html = Grammar.load("html")

    def names_where(test):
        return {name for name in _vocabulary.KNOWN_NAMES if test(html.element(name))}

    assert html.void_elements == _vocabulary.VOID
    assert html.raw_text_elements == _vocabulary.RAW_TEXT
    assert names_where(lambda e: e.raw_text) - _vocabulary.RAW_TEXT == {"textarea", "title"}
    assert names_where(lambda e: "%breakout" in e.groups) == _vocabulary.BREAKOUT
    assert names_where(lambda e: e.omit_end) >= _vocabulary.THOROUGHLY_IMPLIED_END
    assert names_where(lambda e: e.block) >= _vocabulary.BLOCKS - {"optgroup", "option"}


def marpa_events(source):
    void = Grammar.load("classic").void_elements
    for node, _, is_leaving in walk(tagloom.parse(source, grammar="classic")):
        if node.kind == "text" and node.text.strip():
            yield "#text"
        elif node.kind == "cruft":
            yield "!" + node.source
        elif node.kind == "element" and not is_leaving:
            yield f"{'' if node.start_tag else '+'}<{node.tag}>"
        elif node.kind == "element" and node.tag not in void:
            yield f"{'' if node.end_tag else '+'}</{node.tag}>"


@each("case", lambda: {row["name"]: row for row in cases("grammar") if "note" not in row})
def test_classic_does_what_marpa_does(case):
    assert list(marpa_events(case["html"])) == case["events"]


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        ("<div><ul><li>a</span>b</li></ul></div>", "<div><ul><li>a!</span>b</li></ul></div>"),
        ("<dl><dt>a<dd>b<dt>c</dl>", "<dl><dt>a[/dt]<dd>b[/dd]<dt>c[/dt]</dl>"),
        ("<p><textarea><b></textarea><br/></p>", "<p><textarea><b></textarea><br/></p>"),
        ("<p><style><b></style></p>", "<p>!<style>!<b>!</style></p>"),
    ],
)
def test_classic_leaves_out_marpas_faults(source, tree):
    assert body(source, "classic") == tree


@pytest.mark.parametrize(
    ("grammar", "source", "tree"),
    [
        (
            "jinja",
            "<table>{% for r in rows %}<tr><td>{{ r < 1 }}</td></tr>{% endfor %}</table>",
            "<table>{% for r in rows %}[tbody]<tr><td>{{ r < 1 }}</td></tr>{% endfor %}[/tbody]"
            "</table>",
        ),
        ("jinja", "<p>{# <div> #}{% comment %}<b>{% endcomment %}</p>", None),
        ("jinja", '<p>{% comment "why" %}<b>{% endcomment %}{% comment_form %}</p>', None),
        ("jinja", "<p>{%- comment -%}<b>{%- endcomment -%}{%comment%}<b>{%endcomment%}</p>", None),
        ("jinja", '<p>{% schema %}{"a": "<a href=\\"b\\">"}{% endschema %}</p>', None),
        ("jinja", "<p><code>{% raw %}{{{% endraw %}</code>{{ a }}</p>", None),
        ("jinja", "<h{{ level }} id=a>b</h{{ level }}>", None),
        ("jinja", "<tr><td>a</td></tr><li>b</li>", None),
        ("components", "<table><x-row><td>a</td></x-row><MyRow/></table>", None),
        ("components", "<p><x-icon/>a<span/>b<Input>c</Input><Card><div></div></Card></p>", None),
        ("components", "<ul><Item v-for='a in b'>{{ a<b }}</Item><slot/></ul>", None),
        ("components", "<svg><clipPath/><foreignObject><p></p></foreignObject></svg>", None),
        (
            "email",
            "<div><!--[if mso]><table><tbody><tr><td><![endif]--><p>a</p>"
            "<!--[if mso]></td></tr></tbody></table><![endif]--></div>",
            None,
        ),
        (
            "email",
            "<p><!--[if !mso]><!--><b>a</b><!--<![endif]--><![if !vml]>b<![endif]></p>",
            None,
        ),
        ("email", "<p><!--[if (!mso)&(!IE)]><!--><b>a</b><!--<![endif]--></p>", None),
        ("email", "<p><!--[if gte mso 9]><v:rect><v:fill/>a</v:rect><![endif]--></p>", None),
    ],
)
def test_dialects_keep_templates_as_written(grammar, source, tree):
    assert body(source, grammar) == (tree or source)
    assert codes(source, grammar) == []


def test_jinja_inside_tags():
    source = """<input {% if a > 1 %}checked{% endif %}><a href="{{ url("x") }}">a</a>"""
    doc = tagloom.parse(source, grammar="jinja")
    assert doc.select_one("input").source == "<input {% if a > 1 %}checked{% endif %}>"
    assert dict(doc.select_one("a").attrs) == {"href": '{{ url("x") }}'}
    assert doc.errors == []


def test_jinja_still_finds_faults_in_raw_blocks_and_end_tags():
    assert codes("{% raw %}<b>{{ a }}{% endraw %}", "jinja") == ["unclosed-element"]
    assert codes("<p></p {{ a }}>", "jinja") == ["end-tag-with-attributes"]
    assert codes("<noscript><img></noscript>", "jinja") == []


def test_components_keep_their_case():
    doc = tagloom.parse("<div><MyComp :fooBar='1'/></div>", grammar="components")
    (component,) = doc.select_one("div").children
    assert (component.tag, dict(component.attrs)) == ("MyComp", {":fooBar": "1"})
    assert doc.select("MyComp") == [component]


def test_email_selects_inside_conditional_comments():
    source = "<head><!--[if mso]><xml><o:PNG/></xml><![endif]--></head><!--[if mso]><a href=x></a>"
    doc = tagloom.parse(source + "<![endif]-->", grammar="email")
    assert [element.tag for element in doc.select("head *, a")] == ["xml", "o:png", "a"]


@each_page()
def test_every_byte_of_a_page_is_in_the_tree_in_order(page):
    doc = tagloom.parse(page, grammar="html")
    position = 3 * page.startswith(b"\xef\xbb\xbf")
    for node in doc.children:
        assert node.span[0] == position
        position = node.span[1]
    assert position == len(page)
    assert doc.to_source() == page


def test_a_backslash_escapes_nothing_in_a_raw_string_of_go():
    code = r"{{ replace . `\` `}}` }}"
    document = tagloom.parse(f"<p>{code}</p>", grammar="go")
    assert [node.source for node in document.select_one("p").children] == [code]
