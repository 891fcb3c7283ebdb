"""The attrs mapping, and how an edit is spliced into a tag."""

import pickle
import random
from collections.abc import MutableMapping

import pytest

import tagloom


def element_of(tag, **options):
    return tagloom.parse_fragment(tag, **options).root


def test_it_is_a_mutable_mapping():
    attrs = element_of("<a HREF='a&amp;b' hidden href=2 é=1>").attrs
    assert isinstance(attrs, MutableMapping)
    assert list(attrs.items()) == [("href", "a&b"), ("hidden", ""), ("é", "1")]
    assert (attrs["HREF"], attrs["é"], attrs.get("x", 0), 1 in attrs) == ("a&b", "1", 0, False)
    assert (attrs.pop("hidden"), attrs.pop("x", None), attrs.popitem()) == ("", None, ("é", "1"))
    assert (attrs.setdefault("href", "x"), attrs.setdefault("id", "x")) == ("a&b", "x")
    attrs.update({"a": "1"}, b="2")
    assert pickle.loads(pickle.dumps(attrs)) == {"href": "a&b", "id": "x", "a": "1", "b": "2"}
    for name in attrs:
        del attrs[name]
    assert len(attrs) == 0
    with pytest.raises(KeyError):
        del attrs["href"]


@pytest.mark.parametrize(
    ("tag", "value", "expected"),
    [
        ("<a  X = 'o'\r\n y>", "\"'<&", "<a  X = '\"&#39;&lt;&amp;'\r\n y>"),
        ('<a x="o"y>', "\"'\r", '<a x="&quot;\'&#13;"y>'),
        ("<a x=o y>", "n/", "<a x=n/ y>"),
        ("<a x=o y>", "n n", '<a x="n n" y>'),
        ("<a x=o y>", "", '<a x="" y>'),
        ("<a x=o>", "a=b", '<a x="a=b">'),
        ("<a x=?o=1>", "?n=2", "<a x=?n=2>"),
        ("<a x/>", "n", '<a x="n"/>'),
        ("<a x= >", "n", '<a x="n" >'),
        ("<a x=1 x=2>", "n", "<a x=n x=2>"),
        ("<a x=&#110;>", "n", "<a x=&#110;>"),
        ("<a>", "n", '<a x="n">'),
        ("<a y=1\n/>", "n", '<a y=1 x="n"\n/>'),
        ("<a y=1/>", "n", '<a y=1/ x="n">'),
        ("<a y z= >", "n", '<a y x="n" z= >'),
    ],
)
def test_setting(tag, value, expected):
    element = element_of(tag)
    element.attrs["x"] = value
    assert (element.attrs["x"], element.document.to_source()) == (value, expected)


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("<a x=1\n y X=2 >", "<a\n y >"),
        ('<a x="1"y>', "<a y>"),
        ('<a y=1 x="1"/>', "<a y=1 />"),
        ('<a y x="1"/>', "<a y/>"),
        ('<a y x="1" =z>', '<a y="" =z>'),
    ],
)
def test_removing(tag, expected):
    element = element_of(tag)
    del element.attrs["x"]
    assert element.document.to_source() == expected


def test_renaming():
    element = element_of("<img new=1 OLD = 'v' z old=2>")
    element.attrs.rename("old", "new")
    assert element.document.to_source() == "<img new = 'v' z>"


@pytest.mark.parametrize("name", ["", "a b", "a>", "a/", "a=", '"', "a\0", "<"])
def test_invalid_names_are_refused(name):
    element = element_of("<a x>")
    with pytest.raises(ValueError, match="not a valid attribute name"):
        element.attrs[name] = "v"
    with pytest.raises(ValueError, match="not a valid attribute name"):
        element.attrs.rename("x", name)
    with pytest.raises(ValueError, match="not a valid element name"):
        element.tag = name
    assert element.html == '<a x=""></a>'


def test_invalid_values_are_refused():
    with pytest.raises(TypeError, match="not int"):
        element_of("<a>").attrs["x"] = 1
    with pytest.raises(ValueError, match="NUL"):
        element_of("<a>").attrs["x"] = "\0"


def test_edits_are_in_the_pages_encoding():
    element = element_of(b"<img src=caf\xe9.png>", encoding="latin1")
    element.attrs["alt"] = "é中"
    assert element.document.to_source() == b'<img src=caf\xe9.png alt="\xe9&#20013;">'
    with pytest.raises(ValueError, match="windows-1252"):
        element.attrs["中"] = ""


def test_a_missing_end_quote_is_supplied_before_a_new_attribute():
    element = element_of('<a href="x>y</a>', recover_quotes=True)
    element.attrs["id"] = "z"
    assert element.document.to_source() == '<a href="x" id="z">y</a>'


def test_template_code_is_kept_but_never_made():
    element = element_of('<a href="{{ url("x") }}" {% if a > 1 %}b{% endif %}>', grammar="jinja")
    element.attrs["href"] += "?{{ evil }}"
    assert element.document.to_source() == (
        '<a href="{{ url("x") }}?&#123;{ evil &#125;}" {% if a > 1 %}b{% endif %}>'
    )


def test_a_hundred_thousand_attributes():
    expected = {f"a{number}": str(number) for number in range(100_000)}
    element = element_of(f"<p {' '.join(map('='.join, expected.items()))}>")
    assert {name: element.attrs[name.upper()] for name in element.attrs} == expected
    element.attrs["a5"] = "x"
    assert element.attrs["a5"] == "x"
    changes = {f"a{number}": "x" for number in range(5, 120_000)}
    twin = element.document.create_element("p", expected | changes)
    element.attrs.update(changes)
    assert all(element.attrs[name] == twin.attrs[name] for name in twin.attrs)
    assert element.attrs == expected | changes
    element.attrs.clear()
    assert element.html == "<p></p>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"'http://a/?b&c&#038;d&eacute;'", b"'https://a/?b&c&#038;d&eacute;'"),
        (b"http://a/?b&c", b"https://a/?b&c"),
        (b"'http://a/\xff 1x,\r\nhttp://b 2x'", b"'https://a/\xff 1x,\r\nhttps://b 2x'"),
        (b"'&quot;http&c <b>&c'", b"'\"https&amp;c &lt;b&gt;&amp;c'"),
    ],
)
def test_what_stays_of_a_value_keeps_its_spelling(before, after):
    for others in ({}, {"b": ""}):
        element = element_of(b"<p a=%s b>" % before, encoding="utf-8")
        element.attrs.update(others, a=element.attrs["a"].replace("http", "https"))
        assert element.document.to_source() == b"<p a=%s b>" % after


def test_a_partly_changed_value_reads_back_as_it_was_set():
    parts = ["&", "amp", ";", "#47", "lt", "=", "/", " ", "?", "\r", "\n", "&#13;", "'", "é", "<"]
    for seed in range(3000):
        rng = random.Random(seed)
        element = element_of(f'<p a="{"".join(rng.choices(parts, k=8))}">')
        old, cut = element.attrs["a"], rng.randrange(8)
        element.attrs["a"] = new = old[:cut] + rng.choice([*parts, old]) + old[cut:]
        assert element_of(element.document.to_source()).attrs == {"a": new}, seed


def test_an_update_is_all_or_nothing():
    element = element_of("<p a=1 b='&#50;'>")
    for refused in ({"a": "x", "c d": "y"}, {"a": "x", "b": "\0"}, {"c": "x", "a": 1}):
        with pytest.raises((TypeError, ValueError), match="attribute"):
            element.attrs.update(refused)
    element.attrs.update(a="1", b="2")
    assert element.document.to_source() == "<p a=1 b='&#50;'>"


def test_a_name_with_invalid_bytes_is_edited_by_the_name_that_it_shows():
    for edit, expected in (
        (lambda attrs, name: attrs.pop(name), b"<p b=2>"),
        (lambda attrs, name: attrs.rename(name, "c"), b"<p c=1 b=2>"),
        (lambda attrs, name: attrs.update({name: "x"}), b"<p A\xe9=x b=2>"),
        (lambda attrs, name: attrs.update({name: "x", "b": "y"}), b"<p A\xe9=x b=y>"),
    ):
        element = element_of(b"<p A\xe9=1 b=2>", encoding="utf-8")
        edit(element.attrs, next(iter(element.attrs)))
        assert element.document.to_source() == expected


PARTS = ["a", "b", "A", "c", " ", " ", "\n", "=", "=", "/", '"', "'", '"v"', "'w'", "&amp;"]


@pytest.mark.parametrize("recover_quotes", [False, True])
def test_an_update_writes_what_assignments_do(recover_quotes):
    checked = 0
    for seed in range(3000):
        rng = random.Random(seed)
        source = f"<g {''.join(rng.choices(PARTS, k=rng.randrange(14)))}>"
        one, other = (element_of(source, recover_quotes=recover_quotes) for _ in range(2))
        if one is None:
            continue
        names = rng.sample([*one.attrs, *"dEf"], 3)
        changes = {name: "".join(rng.choices(PARTS, k=rng.randrange(3))) for name in names}
        one.attrs.update(changes)
        for name in sorted(changes, key=lambda name: name not in other.attrs):
            other.attrs[name] = changes[name]
        assert one.document.to_source() == other.document.to_source(), seed
        checked += 1
    assert checked > 2000


def test_random_edits_never_change_the_neighbours():
    checked = 0
    for seed in range(6000):
        rng = random.Random(seed)
        source = f"<g {''.join(rng.choices(PARTS, k=rng.randrange(14)))}>"
        element = element_of(source, context="svg")
        if element is None:
            continue
        model, self_closing = dict(element.attrs), element.start_tag.self_closing
        for _ in range(3):
            name, other = rng.choice([*model, "a"]), rng.choice("abd")
            action = rng.randrange(3)
            if action == 0 or name not in model:
                model[name] = element.attrs[name] = "".join(rng.choices([*PARTS, ">"], k=2))
            elif action == 1:
                del model[name], element.attrs[name]
            else:
                element.attrs.rename(name, other)
                model[other] = model.pop(name)
            again = element_of(element.document.to_source(), context="svg")
            assert element.attrs == again.attrs == model, seed
            assert again.start_tag.self_closing == self_closing, seed
            checked += 1
    assert checked > 10_000
