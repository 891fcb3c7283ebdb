"""The adapters for xml.etree, lxml.html, parsel and Beautiful Soup, on the real libraries."""

import copy
import io
import pickle
import re
import subprocess
import sys
from xml.etree import ElementTree

import bs4
import lxml.etree
import lxml.html
import parsel
import pytest
from bs4 import BeautifulSoup, SoupStrainer

import tagloom
import tagloom.adapters.bs4
from soup import soup as tag_soup
from support import SAMPLE, each_page
from tagloom._core.xml import as_xml
from tagloom.adapters import Selector, to_etree, to_lxml

both_trees = pytest.mark.parametrize("convert", [to_etree, to_lxml])
FORBIDDEN = re.compile("[\0-\x08\x0b\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def unescaped(name):
    return re.sub("_x([0-9A-F]{4,})_", lambda match: chr(int(match[1], 16)), name)


def for_xml(text):
    return FORBIDDEN.sub("\ufffd", text.replace("\f", " "))


def facts(top, clean=str):
    """The elements in order, each with its attributes and children; and all the text."""
    nodes = list(top.descendants())
    elements = [
        (
            node.tag,
            [(name, clean(value)) for name, value in node.attrs.items()],
            sum(child.kind != "text" for child in node.children),
        )
        for node in nodes
        if node.kind == "element"
    ]
    return elements, clean("".join(node.text for node in nodes if node.kind == "text"))


def facts_of_elements(root):
    elements, texts, waiting = [], [], [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            texts.append(node)
        elif isinstance(node.tag, str):
            attributes = [(unescaped(name), value) for name, value in node.attrib.items()]
            elements.append((unescaped(node.tag), attributes, len(node)))
            waiting += [part for child in reversed(node) for part in (child.tail or "", child)]
            waiting.append(node.text or "")
    return elements, "".join(texts)


def facts_of_soup(soup):
    nodes = list(soup.descendants)

    def is_text(node):
        return isinstance(node, str) and not isinstance(node, bs4.element.PreformattedString)

    elements = [
        (node.name, list(node.attrs.items()), sum(not is_text(child) for child in node.contents))
        for node in nodes
        if isinstance(node, bs4.Tag)
    ]
    return elements, "".join(filter(is_text, nodes))


def check_every_adapter(page):
    document = tagloom.parse(page)
    expected = facts(document, for_xml)
    ours, theirs = to_etree(document), to_lxml(document)
    assert facts_of_elements(ours) == expected
    assert facts_of_elements(theirs) == expected
    assert facts_of_elements(Selector(document).root) == expected
    for xml in (ElementTree.tostring(ours, "utf-8"), lxml.etree.tostring(theirs, encoding="utf-8")):
        assert len(ElementTree.fromstring(xml).findall(".//*")) == len(expected[0]) - 1
    soup = BeautifulSoup(page, "tagloom", multi_valued_attributes=None)
    assert facts_of_soup(soup) == facts(document)


@each_page()
def test_every_adapter_has_the_browsers_tree(page):
    check_every_adapter(page)


@pytest.mark.filterwarnings("ignore::bs4.MarkupResemblesLocatorWarning")
def test_every_adapter_copes_with_tag_soup():
    for seed in range(800):
        check_every_adapter(tag_soup(seed) + "\n")


def test_every_adapter_copes_with_every_kind_of_character_everywhere():
    places = "<!doctype a{0} public 'b{0}' 'c{0}'><!--{0}--><?a b{0}><a{0} {0}b b{0} c='{0}'>{0}"
    for code in [*range(0x100), 0x2028, 0xD800, 0xDFFF, 0xFDD0, 0xFFFE, 0xFFFF, 0x1F600, 0x10FFFF]:
        check_every_adapter(places.format(chr(code)) + f"<svg><![CDATA[{chr(code)}]]>&#{code};")


def test_what_only_looks_odd_in_xml_is_written_as_well_formed_xml():
    page = "<p _a=1>]]>a]>b<script>]]]>></script>]]</x>><p _=1 _x0041_=2>"
    check_every_adapter(page)
    markup, odd = as_xml([tagloom.parse(page).body])
    assert ElementTree.fromstring(markup).find("body/p").attrib == {"_a": "1"} and len(odd) == 1


@pytest.mark.parametrize("name", ["é", "@click", "xmlns", "xml:lang", "xmlns:a", "=a"])
def test_every_adapter_copes_with_a_crowded_tag(name):
    crowd = " ".join(f"a{number}='<é&amp;\"\n\t&#13;  '" for number in range(600))
    check_every_adapter(f"a<o:p {name}=x {crowd}>b<o:q>c</o:q></o:p>d")


def test_every_adapter_keeps_a_very_deep_tree():
    page = "<span>a" * 30_000 + "</span>b" * 30_000
    for root in (to_etree(page), to_lxml(page), Selector(page).root):
        assert "".join(root.itertext()) == "a" * 30_000 + "b" * 30_000
    assert BeautifulSoup(page, "tagloom").get_text() == "a" * 30_000 + "b" * 30_000


@pytest.mark.parametrize("grammar", ["html", "jinja", "components"])
def test_no_text_of_a_grammars_tree_is_lost(grammar):
    for page in (tag_soup(seed) + "<br>" for seed in range(150)):
        document = tagloom.parse(page, grammar=grammar)
        soup = BeautifulSoup(page, "tagloom", grammar=grammar, multi_valued_attributes=None)
        assert facts_of_soup(soup) == facts(document)
        text = "".join(
            node.html if node.kind == "instruction" else node.text
            for node in document.descendants()
            if node.kind == "text" or (node.kind == "instruction" and node.target is None)
        )
        for convert in (to_etree, to_lxml):
            assert facts_of_elements(convert(document))[1].strip() == for_xml(text).strip()


@both_trees
def test_the_rule_for_what_xml_forbids(convert):
    page = "<o:p xmlns:xlink=a @b=\x01 1=c xmlns é a_x0040_>\f\x02<!--a--b---><?php x?>"
    element = convert(page).find("body")[0]
    assert element.tag == "o_x003A_p"
    assert dict(element.attrib) == {
        "xmlns_x003A_xlink": "a",
        "_x0040_b": "\ufffd",
        "_x0031_": "c",
        "_x0078_mlns": "",
        "é": "",
        "a_x005F_x0040_": "",
    }
    assert (element.text, element[0].text) == (" \ufffd", "a- -b- ")
    assert element[1].tag in (ElementTree.PI, lxml.etree.PI)


@both_trees
def test_templates_svg_and_fragments(convert):
    root = convert("<template><td>x</template><svg viewbox=0><clippath/>")
    assert root.find("head/template/td").text == "x"
    assert root.find(".//svg[@viewBox]/clipPath") is not None
    root = convert(tagloom.parse_fragment("a<td>b<!--c-->", context="template"))
    assert (root.tag, root.text, root[0].tag) == ("html", "a", "td")
    assert convert("<noscript><p>", scripting=True).find(".//p") is None
    with pytest.raises(TypeError, match="scripting cannot apply"):
        convert(tagloom.parse(""), scripting=True)


def test_lxml_keeps_the_doctype_and_what_surrounds_the_root():
    doctype = '<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01//EN" "strict.dtd">'
    root = to_lxml(f"{doctype}<!--a--><!--b--><p></html><!--c--><?d e>")
    assert root.getroottree().docinfo.doctype == doctype
    assert [node.text for node in root.xpath("/comment()")] == ["a", "b", "c"]
    assert root.xpath("/processing-instruction('d')")[0].text == "e"
    assert to_lxml("<!doctype html>").getroottree().docinfo.doctype == "<!DOCTYPE html>"
    assert to_lxml("<p>").getroottree().docinfo.doctype == ""


def test_lxml_elements_are_those_of_lxml_html():
    root = to_lxml(
        "<table><td><a href=b>c</table><form><input name=d value=e>", base_url="http://x/"
    )
    root.make_links_absolute()
    assert root.xpath("//table/tbody/tr/td/a/@href") == ["http://x/b"]
    assert root.forms[0].form_values() == [("d", "e")]
    assert root.body.text_content() == "c"


def test_a_selector_is_parsels_over_the_browsers_tree():
    selector = Selector(text="<table><td class=a>b<td>c</table><ul><li>1<li>2")
    assert isinstance(selector, parsel.Selector)
    assert selector.css("tbody > tr").xpath("td/text()").getall() == ["b", "c"]
    assert selector.css(".a").get() == '<td class="a">b</td>'
    assert selector.css("li::text").re(r"\d") == ["1", "2"]
    selector.css("li")[0].drop()
    assert selector.xpath("count(//li)").get() == "1.0"


def test_a_selector_keeps_names_and_comments_that_xml_forbids():
    page = '<div><o:p v-on:click="a" @b="c"><!--d--e--></o:p></div>'
    assert Selector(page).css("div").get() == page


def test_a_selector_takes_parsels_other_arguments():
    assert Selector(body=b"<p>\xe9", encoding="latin-1").css("p::text").get() == "é"
    assert Selector(body=b"<meta charset=koi8-r><p>\xc1").css("p::text").get() == "а"
    assert Selector(SAMPLE, base_url="http://x/").root.base_url == "http://x/"
    assert Selector("").xpath("//body").get() == "<body></body>"
    assert Selector("<A/>", type="xml").xpath("/A").get() == "<A/>"
    script = Selector('<script>{"a": ["b"]}</script>').css("script::text")
    assert script.jmespath("a[0]").get() == "b"


def test_a_soup_has_the_usual_classes_attributes_and_lines():
    page = "<!doctype html><style>a</style>\n<!--b--><?c d?><p class='e f' id='g h'>i<br>\n  <b>j"
    soup = BeautifulSoup(page + "<script>k</script><template><i>l</template>", "tagloom")
    strings = [(type(node).__name__, node) for node in soup.descendants if isinstance(node, str)]
    assert [pair for pair in strings if pair[1].strip()] == [
        ("Doctype", "html"),
        ("Stylesheet", "a"),
        ("Comment", "b"),
        ("ProcessingInstruction", "c d?"),
        ("NavigableString", "i"),
        ("NavigableString", "j"),
        ("Script", "k"),
        ("TemplateString", "l"),
    ]
    assert soup.p.attrs == {"class": ["e", "f"], "id": "g h"}
    assert soup.select_one("p.f > br + b").get_text() == "j"
    assert str(soup.br) == "<br/>"
    standard = BeautifulSoup(page, "html.parser")
    for name in ("style", "p", "b"):
        ours, theirs = soup.find(name), standard.find(name)
        assert (ours.sourceline, ours.sourcepos) == (theirs.sourceline, theirs.sourcepos)
    assert BeautifulSoup(page, "tagloom", store_line_numbers=False).p.sourceline is None


def test_a_soup_is_linked_in_every_direction():
    soup = BeautifulSoup(SAMPLE.read_bytes() + b"<b><p>x</b>y<table id=t>z", "tagloom")
    nodes = list(soup.descendants)
    assert list(map(id, nodes[-1].previous_elements)) == list(map(id, nodes[-2::-1]))
    for tag in soup.find_all(lambda tag: tag.contents):
        assert list(map(id, tag.contents[0].next_siblings)) == list(map(id, tag.contents[1:]))
        assert list(map(id, tag.contents[-1].previous_siblings)) == list(
            map(id, tag.contents[-2::-1])
        )
        assert all(child.parent is tag for child in tag.contents)
    soup.find(id="t").insert_after(soup.new_tag("hr"))
    soup.find(id="t").decompose()
    assert "</p>z<hr/>" in str(soup)


def test_a_soups_encodings():
    soup = BeautifulSoup(io.BytesIO(b"<meta charset=koi8-r><p>\xc1"), "tagloom")
    assert (soup.p.string, soup.original_encoding) == ("а", "koi8-r")
    assert soup.declared_html_encoding == "koi8-r"
    assert b'charset="utf-8"' in soup.encode()
    soup = BeautifulSoup(b"<meta charset=koi8-r><p>\xc1", "tagloom", from_encoding="latin-1")
    assert (soup.p.string, soup.original_encoding) == ("Á", "windows-1252")
    assert BeautifulSoup("<p>é", "tagloom").original_encoding is None
    with pytest.warns(UserWarning, match="exclude_encodings"):
        BeautifulSoup(b"<p>", "tagloom", exclude_encodings=["utf-8"])


@pytest.mark.parametrize(
    "strainer",
    [
        SoupStrainer("a"),
        SoupStrainer(id="x"),
        SoupStrainer(string=re.compile("t")),
        SoupStrainer("q"),
    ],
    ids=["name", "attribute", "string", "nothing"],
)
def test_parse_only_keeps_what_it_does_on_lxml(strainer):
    page = "<p>one<a href=1>two<b>three</b></a></p><div id=x><a>four</a>five</div><!--t-->"
    ours, theirs = (BeautifulSoup(page, name, parse_only=strainer) for name in ("tagloom", "lxml"))
    assert ours.contents == theirs.contents


def test_element_classes():
    classes = {
        base: type("Own", (base,), {}) for base in (bs4.Tag, bs4.NavigableString, bs4.Comment)
    }
    soup = BeautifulSoup("<p>a<!--b-->", "tagloom", element_classes=classes)
    assert [type(node) for node in (soup.p, *soup.p.contents)] == list(classes.values())


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_soup_can_be_copied_and_pickled(clone):
    soup = BeautifulSoup(
        b"<!doctype html><noscript></noscript><p class=a>b", "tagloom", scripting=True
    )
    twin = clone(clone(soup))
    assert str(twin) == str(soup)
    assert twin.p["class"] == ["a"]
    assert twin.p is not soup.p


def test_importing_leaves_the_default_parser_alone():
    assert bs4.builder.builder_registry.lookup("html").NAME != "tagloom"


@pytest.mark.parametrize("library", ["bs4", "lxml", "parsel"])
def test_a_missing_library_is_named_with_its_extra(library):
    code = f"import sys; sys.modules['{library}'] = None; import tagloom.adapters.{library}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"pip install 'tagloom[{library}]'" in result.stderr


def test_lxml_elements_have_the_classes_of_lxml_html():
    root = to_lxml("<!--a--><form><!--b--><input name=q value=x></form>")
    nodes = [root.getprevious(), root, root.forms[0], *root.forms[0], root.makeelement("select")]
    assert [type(node).__name__ for node in nodes] == [
        *("HtmlComment", "HtmlElement", "FormElement"),
        *("HtmlComment", "InputElement", "SelectElement"),
    ]
