"""XPath 1.0, against the standard's own examples and against libxml2 on the same trees."""

import math
import random
import re

import pytest

import support
import tagloom
from benchmarks import corpus
from soup import soup
from tagloom.xpath import _codes
from xpath_soup import expression, mixed_page

PAGE = """<!doctype html><html lang=en-GB><title>A &amp; b</title>
<ul id=list class="menu\fwide"><li id=one>1<li id=two class=on>2<!--c--><li lang=de>3.5</ul>
<p data-next="two one" data-next=x><a href=/a>Next</a> <a HREF=/b>é😀x</a>
<svg viewbox="0 1"><clippath/><a xlink:href=/c /></svg><o:p>word</o:p>
<template><b>kept</b></template>"""


@pytest.fixture(scope="module")
def doc():
    return tagloom.parse(PAGE)


def shown(result):
    if not isinstance(result, list):
        return result
    return [x if isinstance(x, str) else f"<{getattr(x, 'tag', x.kind)}>" for x in result]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("//title/text()", ["A & b"]),
        ("//a/@href", ["/a", "/b"]),
        ("/", ["<document>"]),
        ("/node()", ["<html>"]),
        ("//comment()", ["<comment>"]),
        ("//p/@*", ["two one"]),
        ("//A | //@HREF | //clippath | //@viewbox", []),
        ("//clipPath/../@viewBox", ["0 1"]),
        ("//o:p/text() | //@xlink:href", ["/c", "word"]),
        ("//o:*", ["<o:p>"]),
        ("string(//template)", "kept"),
        ("//b/text()", ["kept"]),
        ("//ul/namespace::xml", ["http://www.w3.org/XML/1998/namespace"]),
        ("name(//ul/namespace::*)", "xml"),
        ("namespace-uri(//svg)", ""),
        ("//ul/@id/following::*[1]/@id", ["one"]),
        ("//ul/@id/preceding::*[1]", ["<title>"]),
        ("//ul/@id/ancestor-or-self::node()[1]", ["list"]),
        ("//ul/@id/following-sibling::node() | //ul/@id/self::*", []),
        ("id('two  one none')/text()", ["1", "2"]),
        ("id(//p/@data-next)[2]/@class", ["on"]),
        ("//li[lang('EN')]/text()", ["1", "2"]),
        ("//li[lang('e') or lang('en-US')]", []),
        ("//*[has-class('wide', 'menu')]", ["<ul>"]),
        ("//*[has-class('men')]", []),
        ("//a[re:test(., '^n', 'i')]/@href", ["/a"]),
        ("//a[re:test(@href, concat('b', '$'))]/@href", ["/b"]),
        ("re:replace('aXax', 'x', 'gi', '-')", "a-a-"),
        ("sum(//li)", 6.5),
        ("string-length(//a[2])", 3.0),
        ("substring(//a[2], 2, 1)", "😀"),
        ("count(//li) = 3", True),
        # To XPath, unlike HTML, a form feed is no white space.
        ("normalize-space(//ul/@class)", "menu\fwide"),
        ("string(number('\f1'))", "NaN"),
        # From the standard's section 4.
        ("substring('12345', 1.5, 2.6)", "234"),
        ("substring('12345', 0, 3)", "12"),
        ("substring('12345', 0 div 0, 3)", ""),
        ("substring('12345', -42, 1 div 0)", "12345"),
        ("substring('12345', -1 div 0, 1 div 0)", ""),
        ("translate('--aaa--', 'abc-', 'ABC')", "AAA"),
        ("concat(5 mod 2, 5 mod -2, -5 mod 2, -5 mod -2)", "11-1-1"),
        ("concat(round(2.5), round(-2.5), 1 div round(-0.2))", "3-2-Infinity"),
        ("concat(0 div 0, 1 div 0, -0)", "NaNInfinity0"),
        ("string(0.1 + 0.2)", "0.30000000000000004"),
        ("string(1000000 * 1000000 * 1000000000)", "1000000000000000000000"),
        ("string(-1 div 80000000)", "-0.0000000125"),
        ("concat(number(' -.5 '), number('5.'), number('1e3'), number('+1'))", "-0.55NaNNaN"),
        ("3 > 2 > 1", False),
        ("//div[div div div] | //*[* * *]", ["<ul>"]),
        ("--'2'", 2.0),
    ],
)
def test_results(doc, path, expected):
    result = shown(doc.xpath(path))
    assert (result, type(result)) == (expected, type(expected))


def test_numbers_read_back_as_they_were_written(doc):
    rng = random.Random(0)
    for _ in range(500):
        number = rng.uniform(-1, 1) * 10.0 ** rng.randint(-320, 308)
        text = doc.xpath("string($n)", n=number)
        assert "e" not in text
        assert float(text) == doc.xpath("number($text)", text=text) == number
    halfway = "9007199254740993." + "0" * 900
    assert doc.xpath("number($t)", t=halfway) == 2**53
    assert doc.xpath("number($t)", t=halfway + "1") == 2**53 + 2


def test_variables(doc):
    assert doc.xpath("//li[@id=$id]/text()", id="two") == ["2"]
    assert doc.xpath("//li[$n]/text()", n=3) == ["3.5"]
    assert doc.xpath("//li[$n]/text()", n=True) == ["1", "2", "3.5"]
    assert doc.xpath("concat($expression, $self)", expression="'\"]", self="é") == "'\"]é"
    items = doc.select("li")
    assert doc.xpath("$items", items=[items[2], items[0], items[2]]) == [items[0], items[2]]
    assert doc.xpath("$item/@id", item=items[0]) == ["one"]
    with pytest.raises(TypeError, match=r"\$x must be"):
        doc.xpath("$x", x=None)
    with pytest.raises(ValueError, match="another document"):
        doc.xpath("$x", x=tagloom.parse("").root)
    with pytest.raises(ValueError, match="another document"):
        doc.xpath("$x", x=[*items, tagloom.parse("").root])


def test_any_node_can_be_the_context(doc):
    text = doc.select_one("#two").children[0]
    assert text.xpath("../@class") == ["on"]
    assert text.xpath("/html/@lang") == ["en-GB"]


def test_order_follows_repairs_and_edits():
    doc = tagloom.parse("<table><td>1</td><b>2</b></table><p><i>3</i><u>4</u>")
    for _ in range(20):
        assert doc.xpath("//td/text() | //b/text() | //i/text()") == ["2", "1", "3"]
    doc.select_one("body").prepend(doc.select_one("i"))
    assert doc.xpath("//td/text() | //b/text() | //i/text()") == ["3", "2", "1"]
    removed = doc.select_one("p")
    removed.remove()
    removed.prepend(html="<s>5</s>")
    assert doc.xpath("//u") == []
    assert removed.xpath("//u/text() | //s/text()") == ["5", "4"]


def test_template_code_is_an_instruction_and_cruft_is_not_there():
    paragraph = tagloom.parse("<p>a{{ b }}</i></p>", grammar="jinja").select_one("p")
    assert shown(paragraph.xpath("node()")) == ["a", "<instruction>"]


def test_legacy_text():
    doc = tagloom.parse("<meta charset=shift_jis><p 表=ソ>表示</p>".encode("shift_jis"))
    assert doc.xpath("//p[@表='ソ'][string-length()=2]/text()") == ["表示"]


@pytest.mark.parametrize(
    ("path", "position", "reason"),
    [
        ("", 0, "expected a path or a value, but found the end"),
        ("//a[@b", 3, "this [ is never closed"),
        ("//a[@b='c]", 7, "this string is never closed"),
        ("//a b", 4, "expected an operator, but found b"),
        ("//a/", 4, "expected a name"),
        ("//a/string()", 4, "a function cannot be a step"),
        ("//a[contain(., 'b')]", 4, "no function contain; did you mean contains?"),
        ("//a/ancestors::p", 4, "no axis ancestors; did you mean ancestor?"),
        ("count(1)", 0, "nodes are needed here, not a number"),
        ("a | 'b'", 4, "nodes are needed here, not a string"),
        ("'b'/a", 0, "nodes are needed here"),
        ("substring('a')", 0, "substring() takes 2 or 3 arguments, not 1"),
        ("//a[@id=$id]", 8, "$id has no value"),
        ("//a[re:test(., '(')]", 4, "is not a regular expression"),
        ("//a#b", 3, "'#' is not XPath"),
        ("(" * 5000, 51, "nested more than 50 deep"),
        ("1" + "+1" * 5000, 399, "more than 200 operations deep"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_expression_gets_its_position_and_cause(doc, path, position, reason):
    with pytest.raises(tagloom.XPathError, match=re.escape(reason)) as caught:
        doc.xpath(path)
    assert caught.value.position == position
    assert f"column {position + 1} of the expression" in str(caught.value)


def test_long_flat_expressions_have_no_limit(doc):
    assert doc.xpath(f"//li[{' or '.join(f'.={n}' for n in range(2, 2000))}]/@id") == ["two"]
    assert doc.xpath("|".join(["//li/@id"] * 2000)) == ["one", "two"]
    assert doc.xpath("//li" + "/../li" * 2000 + "/@id") == ["one", "two"]


def test_a_computed_pattern_can_fail(doc):
    with pytest.raises(ValueError, match="not a regular expression"):
        doc.xpath("//a[re:test(., $pattern)]", pattern="(")


def test_damaged_expressions_are_refused_or_run(doc):
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        text = list(expression(rng, depth=2))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text[at] = rng.choice(["", text[at] * 2, rng.choice("()[]/@.:*|$'\", -1é\0")])
        text = "".join(text)
        try:
            assert isinstance(doc.xpath(text), list | str | float | bool)
        except tagloom.XPathError as error:
            assert 0 <= error.position <= len(text)
            refused += 1
    assert 500 < refused < 1400


def test_python_and_the_core_number_things_alike():
    headers = [support.ROOT / "core" / name for name in ("xpath/program.h", "select/keys.h")]
    text = "".join(header.read_text() for header in headers)
    for codes, name, prefix in [
        (_codes.Type, "tl_xpath_type", "TL_XPATH_"),
        (_codes.Kind, "tl_operation_kind", "TL_OP_"),
        (_codes.Axis, "tl_axis", "TL_AXIS_"),
        (_codes.Test, "tl_node_test", "TL_"),
        (_codes.Key, "tl_key_kind", "TL_KEY_"),
    ]:
        body = re.search(rf"enum {name} {{(.*?)}}", text, re.DOTALL)[1]
        in_core = re.findall(rf"^\s+{prefix}(\w+),", body, re.MULTILINE)
        assert [in_core[code] for code in codes] == [code.name for code in codes]
    assert all(f"TL_{outcome.name} = {outcome.value}" in text for outcome in _codes.Outcome)
    assert f"TL_DEEPEST_XPATH = {_codes.DEEPEST} " in text


class Twins:
    """One tree, as ours and as libxml2's."""

    def __init__(self, source):
        pytest.importorskip("lxml")
        from tagloom.adapters import to_lxml

        doc = tagloom.parse(source)
        for node in doc.children:
            if node.kind != "element":
                node.remove()
        self.ours = doc.select("*")
        root = to_lxml(doc, well_formed=False)
        nodes = [node for node in doc.descendants() if node.kind != "text"]
        self.twins = dict(zip(nodes, root.iter(), strict=True))

    def check(self, path, context):
        ours, theirs = context.xpath(path), self.twins[context].xpath(path)
        if isinstance(ours, list):
            ours = [self.twins.get(x, x) for x in ours if not isinstance(x, tagloom.Document)]
        is_nan = isinstance(ours, float) and math.isnan(ours) and math.isnan(theirs)
        assert is_nan or ours == theirs, (path, context, context.document.html)
        return bool(ours)


def plain_soup(seed):
    """Without the characters that lxml cannot hold, or takes for part of a number."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|&#", "", soup(seed))


@pytest.mark.parametrize("seed", range(6))
def test_generated_expressions_agree_with_libxml2(seed):
    rng, fruitful = random.Random(seed), 0
    for number in range(10):
        twins = Twins(mixed_page(rng, 60) + plain_soup(10 * seed + number))
        for _ in range(60):
            fruitful += twins.check(expression(rng, rng.choice("NNA")), rng.choice(twins.ours))
    assert fruitful > 150


def test_long_chains_agree_with_libxml2():
    """Long enough for walks to be remembered, and asked often enough for the index to be built."""
    rng = random.Random(0)
    row = lambda: "".join(rng.choices(["<i></i>", "<b class=a></b>", "t"], [30, 1, 5], k=90))  # noqa: E731
    twins = Twins(row() + "".join(rng.choices(["<div>", "<span id=x>"], [30, 1], k=90)) + row())
    for axis in ("ancestor", "ancestor-or-self", "following", "following-sibling", "descendant"):
        for step in ("b", "*[@id='x']", "*[@class='a']", "node()[self::span or self::b]"):
            for form in ("//*[{}]", "//*/{}[1]", "//*[count({}) = 1]", "//*/{}[2]", "//*/{}"):
                for name in (axis, axis.replace("following", "preceding")):
                    twins.check(form.format(f"{name}::{step}"), twins.ours[0])


@support.needs_shared
def test_the_everyday_paths_agree_with_libxml2_on_real_pages():
    for page in list(support.pages("news", "legacy").values())[::8]:
        twins = Twins(page)
        assert sum(twins.check(path, twins.ours[0]) for path in corpus.workloads().XPATHS)
