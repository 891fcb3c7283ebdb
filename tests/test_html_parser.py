"""The replacement for html.parser, beside the standard library's."""

import html.parser

import pytest

import tagloom
from support import pages, randomly_chunked
from tagloom.adapters import HTMLParser


def events(base, chunks, *, close=True, **options):
    """Every callback with its position. Adjacent data is joined: neither parser promises cuts."""
    log = []

    def recorder(name):
        def record(self, *arguments):
            if name == "handle_data" and log and log[-1][0] == name:
                log[-1][2].append(arguments[0])
            elif name == "handle_data":
                log.append((name, self.getpos(), [arguments[0]]))
            else:
                log.append((name, self.getpos(), *arguments, self.get_starttag_text()))

        return record

    names = [name for name in dir(html.parser.HTMLParser) if name.startswith("handle_")]
    parser = type("Log", (base,), {n: recorder(n) for n in [*names, "unknown_decl"]})(**options)
    for chunk in chunks:
        parser.feed(chunk)
    if close:
        parser.close()
    return [(*e[:2], "".join(e[2])) if e[0] == "handle_data" else e for e in log]


@pytest.mark.parametrize("convert_charrefs", [True, False])
@pytest.mark.parametrize(
    "markup",
    [
        "<!DOCTYPE html>\r\n<P Class=a hidden b='' b=\"&lt;\r\n\">é &amp; &#65;&#x42;\0\r\n</P >",
        "\ufeff<br/><x-y a=1 /><!-- c --><?php x ?><?xml v?>",
        "<script>a<b&amp;</script><style>&lt;</style>&copy; 1 < 2 & 3 </>.",
        "<svg><![CDATA[<a>]]></svg><!x>",
    ],
)
def test_the_same_callbacks(markup, convert_charrefs):
    expected = events(html.parser.HTMLParser, [markup], convert_charrefs=convert_charrefs)
    assert events(HTMLParser, [markup], convert_charrefs=convert_charrefs) == expected
    assert events(HTMLParser, markup, convert_charrefs=convert_charrefs) == expected


@pytest.mark.parametrize(("convert_charrefs", "step"), [(True, 1), (False, 10)])
def test_the_same_callbacks_on_the_pages(convert_charrefs, step):
    differing = []
    for name, page in list(pages().items())[::step]:
        text = page.decode(tagloom.parse(page).encoding, "replace")
        ours = events(HTMLParser, randomly_chunked(text), convert_charrefs=convert_charrefs)
        if ours != events(html.parser.HTMLParser, [text], convert_charrefs=convert_charrefs):
            differing.append(name)
    # One has references inside an iframe, and the other "&region=" in a URL.
    assert [n for n in differing if not n.startswith(("news/3d8f340", "legacy/11"))] == []


def test_text_arrives_without_close():
    assert events(HTMLParser, ["<b>x</b> tail &lt;"], close=False)[-1][2] == " tail <"


@pytest.mark.parametrize("base", [HTMLParser, html.parser.HTMLParser])
def test_text_is_not_cut_before_what_may_be_a_reference(base):
    parser, pieces = base(), []
    parser.handle_data = pieces.append
    parser.feed("<b>x</b> AT&T")
    assert pieces == ["x"]
    parser.close()
    assert pieces == ["x", " AT&T"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<title><b></title>", ["title", "<b>", "title"]),
        ("<iframe><p></iframe>", ["iframe", "<p>", "iframe"]),
        ("<script/><b></script>", ["script", "<b>", "script"]),
        ("<svg><style><a>", ["svg", "style", "a"]),
        ("<!--a--!>b", ["a", "b"]),
        ("x<a href=", ["x"]),
    ],
)
def test_differences_that_the_standard_forces(markup, expected):
    assert [event[2] for event in events(HTMLParser, [markup])] == expected


def test_a_subclass_may_call_reset_in_place_of_init():
    class Stripper(HTMLParser):
        def __init__(self):
            self.reset()
            self.text = ""

        def handle_data(self, data):
            self.text += data

    stripper = Stripper()
    for markup in ("<b>a&amp;</b>b", "<script>c"):
        stripper.feed(markup)
        stripper.close()
    assert (stripper.text, stripper.lasttag) == ("a&bc", "script")


def test_reset_from_a_handler_and_after_an_exception():
    class Tags(HTMLParser):
        seen = ""

        def handle_starttag(self, tag, attrs):
            self.seen += tag
            if tag == "b":
                self.reset()
            elif tag == "q":
                raise KeyError(tag)

    parser = Tags()
    parser.feed("<a><b><c>")
    with pytest.raises(KeyError):
        parser.feed("\n <q><d>")
    assert parser.getpos() == (2, 1)
    with pytest.raises(RuntimeError, match="make a new parser"):
        parser.feed("<e>")
    parser.reset()
    parser.feed("<f>")
    assert parser.seen == "abqf"


def test_a_handler_can_switch_raw_text():
    class Switching(HTMLParser):
        data = ""

        def handle_starttag(self, tag, attrs):
            if tag == "code":
                self.set_cdata_mode(tag)
            elif tag == "iframe":
                self.clear_cdata_mode()

        def handle_data(self, data):
            self.data += data

    parser = Switching()
    parser.feed("<code><b></code><iframe><i>x</i></iframe><script><u></script>")
    assert parser.data == "<b>x<u>"


def test_bytes_and_limits():
    with pytest.raises(TypeError, match="takes a str, not bytes"):
        HTMLParser().feed(b"<p>")
    with pytest.raises(tagloom.LimitError, match="open_elements"):
        HTMLParser(limits=tagloom.Limits(open_elements=5)).feed("<div>" * 9)
