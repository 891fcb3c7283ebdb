"""What users of other trees reach for first."""

import importlib.metadata
import pickle

import pytest

import tagloom
from tagloom import parse, parse_fragment


def test_an_element_reads_and_writes_its_attributes_as_items():
    document = parse("<a HREF='a&amp;b' download>x</a>")
    link = document.select_one("a")
    assert (link["href"], link["download"], link.get("Href")) == ("a&b", "", "a&b")
    assert (link.get("rel"), link.get("rel", 1), link.get("download", 1)) == (None, 1, "")
    with pytest.raises(KeyError, match="rel"):
        link["rel"]
    with pytest.raises(TypeError, match=r"element\.children"):
        link[0]
    link["href"] = "c"
    del link["download"]
    assert document.to_source() == "<a HREF='c'>x</a>"


def test_in_takes_a_name_or_a_child():
    outer = parse("<p id=a><b><i>x</i></b></p><hr>").select_one("p")
    assert "id" in outer and "b" not in outer and 1 not in outer
    assert outer.select_one("b") in outer and outer.select_one("i") not in outer
    assert outer.next and list(outer.next) == [] and str(outer) == repr(outer)


def test_classes_split_at_ascii_space_only():
    first, second = parse("<p class=' b\ta\xa0c\fb '><p>").select("p")
    assert (first.classes, second.classes) == (["b", "a\xa0c"], [])


def test_head_body_and_title():
    document = parse("<title> A\n &amp;\xa0B </title><title>no</title><p>")
    assert (document.head.tag, document.body.tag, document.title) == ("head", "body", "A &\xa0B")
    assert parse("<svg><title>icon</title></svg><template><title>t</title>").title is None
    assert parse("<title></title>").title == ""
    assert parse("<frameset>").body.tag == "frameset"
    fragment = parse_fragment("<p>")
    assert (fragment.head, fragment.body, fragment.title) == (None, None, None)


def test_the_next_and_previous_element_are_siblings():
    first, last = parse("<p><a></a>text<!----><b><i></i></b></p><hr>").select("p > *")
    assert first.next_element is first.next.next_element is last
    assert last.previous_element is first
    assert first.previous_element is last.next_element is None


@pytest.mark.parametrize(
    ("markup", "owner"),
    [
        ("<form id=a><p><input>", "a"),
        ("<table><form id=a><tr><td><input></table>", "a"),
        ("<div><form id=a></div><input></form>", "a"),
        ("<div><form id=a></div></form><input>", None),
        ("<form id=a><div></form><input>", "a"),
        ("<form id=a><input form='1 b'></form><form id='1 b'>", "1 b"),
        ("<p id=b></p><form id=b><input form=b>", None),
        ("<form id=B></form><form id=b></form><input form=b>", "b"),
        ("<form id=a><input form=''>", None),
        ("<svg><form id=a><foreignObject><input>", None),
    ],
)
def test_the_form_owner(markup, owner):
    for document in parse(markup), parse([markup.encode("utf-16")]):
        form = pickle.loads(pickle.dumps(document)).select_one("input").form
        assert (form and form["id"]) == owner


def test_a_moved_control_leaves_the_form_that_the_parser_gave_it():
    document = parse("<table><form id=a><tr><td><input></form></table><form id=b>")
    control = document.select_one("input")
    control["value"] = "x"
    assert control.form["id"] == "a"
    document.select_one("#b").append(control.parent)
    assert control.form["id"] == "b"


@pytest.mark.parametrize(
    ("start", "options", "encoding"),
    [
        (b"<meta charset=gbk>", {"content_type": 'text/html; Charset="KOI8-R"'}, "koi8-r"),
        (b"<meta charset=gbk>", {"content_type": "text/html; charset=none"}, "gbk"),
        (b"<meta charset=gbk>", {"content_type": "text/html"}, "gbk"),
        (b"\xef\xbb\xbf", {"content_type": "text/html;charset=gbk"}, "utf-8"),
        (b"", {"content_type": "text/html;charset=gbk", "encoding": "big5"}, "big5"),
    ],
)
def test_the_charset_of_a_content_type(start, options, encoding):
    assert parse(start + b"<p>\xd6\xd0", **options).encoding == encoding


def test_the_version():
    assert tagloom.__version__ == importlib.metadata.version("tagloom")
