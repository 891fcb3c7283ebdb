"""tokenize, and a Parser with an events handler."""

import copy
import gc
import json
import pickle
import random
import threading
import weakref

import pytest

import tagloom
from support import chunked, chunkings, pages, randomly_chunked


class Recorder:
    """Notes every event, then calls the action that is filed under the token's source."""

    def __init__(self, actions=None, **options):
        self.tokens, self.actions, self.ends = [], actions or {}, 0
        self.parser = tagloom.Parser(events=self, **options)

    def note(self, token):
        self.tokens.append(token)
        self.actions.get(token.raw, lambda parser: None)(self.parser)

    doctype = start_tag = end_tag = text = comment = instruction = cruft = note

    def end(self):
        self.ends += 1
        return "done"

    @property
    def raws(self):
        return [token.raw for token in self.tokens]


def facts(tokens):
    return [(t.kind, t.name, t.raw, t.line, t.column, t.span, t.container) for t in tokens]


def test_what_tokens_say():
    markup = (
        '\ufeff<!DOCTYPE HTML PUBLIC "a" "b">\r\n<My-Tag A=1 a=2 b="&lt;" c/>é &amp;'
        "<!--c--></P x=1><?php x ?><p"
    )
    tokens = list(tagloom.tokenize(markup))
    assert [(t.kind, t.name, t.text, t.line, t.column) for t in tokens] == [
        ("bom", None, None, 1, 1),
        ("doctype", "html", None, 1, 1),
        ("text", None, "\n", 1, 31),
        ("start_tag", "my-tag", None, 2, 1),
        ("text", None, "é &", 2, 29),
        ("comment", None, "c", 2, 36),
        ("end_tag", "p", None, 2, 44),
        ("instruction", "php", "x ", 2, 52),
        ("cruft", None, "<p", 2, 62),
    ]
    doctype, tag = tokens[1], tokens[3]
    assert (doctype.public_id, doctype.system_id, doctype.force_quirks) == ("a", "b", False)
    assert (tag.attrs, tag.self_closing) == ({"a": "1", "b": "<", "c": ""}, True)
    assert (tag.public_id, tag.virtual, tokens[6].attrs) == (None, False, {})
    assert [markup[slice(*t.span)] for t in tokens] == [t.raw for t in tokens]
    assert b"".join(map(bytes, tokens)) == markup.encode()
    assert repr(tokens[5]) == "<Token comment '<!--c-->' at 2:36>"


@pytest.mark.parametrize(
    ("markup", "options", "texts"),
    [
        ("<script><b>&lt;</script>&lt;", {}, [("<b>&lt;", "script"), ("<", None)]),
        ("<title><b>&lt;</title>", {}, [("<b><", "title")]),
        ("<svg><title><b>x</b></title><![CDATA[<y>]]>", {}, [("x", None), ("<y>", None)]),
        ("<plaintext></plaintext>", {}, [("</plaintext>", "plaintext")]),
        ("<body><noscript><b>x", {}, [("x", None)]),
        ("<body><noscript><b>x", {"scripting": True}, [("<b>x", "noscript")]),
        (
            "<b>&lt;</TEXTAREA><i>y",
            {"content_model": "rcdata", "last_start_tag": "textarea"},
            [("<b><", "textarea"), ("y", None)],
        ),
        ("<b>&lt;", {"content_model": "plaintext"}, [("<b>&lt;", "plaintext")]),
    ],
)
@pytest.mark.parametrize("balanced", [False, True])
def test_raw_text_is_read_as_in_a_full_parse(markup, options, texts, balanced):
    recorder = Recorder(balanced=balanced, **options)
    recorder.parser.parse(markup)
    for tokens in (tagloom.tokenize(markup, **options), recorder.tokens):
        assert [(t.text, t.container) for t in tokens if t.kind == "text"] == texts


def test_an_unknown_content_model_is_refused():
    with pytest.raises(ValueError, match="one of data, rcdata"):
        tagloom.tokenize("", content_model="pcdata")


def test_pages_give_the_same_tokens_pulled_or_pushed():
    for name, page in pages().items():
        tokens = list(tagloom.tokenize(page))
        assert b"".join(token.raw for token in tokens) == page, name
        recorder = Recorder()
        recorder.parser.parse(randomly_chunked(page))
        assert facts(recorder.tokens) == facts(t for t in tokens if t.kind != "bom"), name


def test_long_text_comes_in_the_same_pieces_for_any_chunks():
    markup = "<p>" + "日本&amp;語" * 200_000
    tokens = list(tagloom.tokenize(markup))
    assert len(tokens) == 4
    assert "".join(token.text for token in tokens[1:]) == "日本&語" * 200_000
    assert facts(tagloom.tokenize(chunked(markup, 10_007))) == facts(tokens)


def test_a_token_is_the_same_whether_or_not_earlier_ones_were_kept():
    def everything(token):
        return (*facts([token])[0], dict(token.attrs), token.text, token.self_closing)

    markup = "<a b=1>x<i/><title>t</title>y<!--c--><a c=2><u>z<script>s</script>".encode("utf-16")
    kept = list(tagloom.tokenize(markup))
    assert [everything(t) for t in tagloom.tokenize(markup)] == [everything(t) for t in kept]


def test_the_bytes_of_a_dropped_token_stay_as_they_were():
    """A later token takes its place, and writes over its bytes only if nobody has them."""
    pieces = [b"<p%s>" % (b" a" * (n * 7 % 11)) for n in range(40)]
    page = b"".join(pieces)
    assert [token.raw for token in tagloom.tokenize(page)] == pieces
    assert [hash(token.raw) for token in tagloom.tokenize(page)] == list(map(hash, pieces))


def test_a_token_can_be_copied_but_not_pickled():
    token = next(tagloom.tokenize("<a b=1>"))
    assert facts([copy.copy(token), copy.deepcopy(token)]) == facts([token, token])
    with pytest.raises(TypeError, match="keep what you need"):
        pickle.dumps(token)


def test_tokens_are_read_only_when_asked_for():
    chunks = iter([b"<a>", b"<b>", b"<c>"])
    assert next(tagloom.tokenize(chunks)).name == "a"
    assert list(chunks) == [b"<b>", b"<c>"]


def test_a_handler_defines_only_what_it_wants():
    class Links:
        def __init__(self):
            self.text = []

        def start_tag(self, token):
            self.text.append(token.attrs.get("href"))

    handler = Links()
    assert tagloom.Parser(events=handler).parse("<a href=x>y</a><!--z-->") is None
    assert handler.text == ["x"]
    with pytest.raises(TypeError, match=r"try Links\(\)"):
        tagloom.Parser(events=Links)


@pytest.mark.parametrize(
    "events", [print, lambda token: None, [].append, {"text": print}, Recorder]
)
def test_what_cannot_be_a_handler_is_refused(events):
    with pytest.raises(TypeError, match="events must be"):
        tagloom.Parser(events=events)


def test_close_ends_once_and_refuses_more():
    recorder = Recorder()
    recorder.parser.feed("a")
    assert (recorder.parser.close(), recorder.parser.close(), recorder.ends) == ("done", "done", 1)
    with pytest.raises(RuntimeError, match="closed"):
        recorder.parser.feed("b")
    with pytest.raises(RuntimeError, match="after the end"):
        recorder.parser.insert("b")


def test_a_parser_that_was_closed_unfed_says_that_it_is_closed():
    parser = Recorder().parser
    parser.close()
    with pytest.raises(RuntimeError, match="closed"):
        parser.feed("a")


def test_a_wrong_chunk_loses_nothing():
    recorder = Recorder()
    recorder.parser.feed("<a ")
    for wrong in (b"x", None, 3):
        with pytest.raises(TypeError):
            recorder.parser.feed(wrong)
    recorder.parser.feed("b>")
    assert recorder.raws == ["<a b>"]


def outline(source, **options):
    """Balanced events as markup, with virtual tags in brackets."""
    recorder = Recorder(balanced=True, **options)
    recorder.parser.parse(source)
    return "".join(
        f"[{'/' * (t.kind == 'end_tag')}{t.name}]" if t.virtual else t.raw for t in recorder.tokens
    )


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        ("<ul><li>a<li>b</ul>", "<ul><li>a[/li]<li>b[/li]</ul>"),
        ("<table><tr><td>a</table>", "<table>[tbody]<tr><td>a[/td][/tr][/tbody]</table>"),
        ("<br></span></p>", "<br>[/br][p]</p>"),
        ("<p><b>a<p>b", "<p><b>a[/b][/p]<p>[b]b[/b][/p]"),
        ("<form><div></form>a</div>b", "<form><div>a</div></form>b"),
        ("<svg><clippath/>", "<svg><clippath/>[/clipPath][/svg]"),
    ],
)
def test_balanced_events(markup, body):
    expected = f"[html][head][/head][body]{body}[/body][/html]"
    assert outline(markup) == outline(list(markup)) == expected


def test_balanced_events_keep_the_real_end_tags_of_body_and_html():
    markup = "<html><head></head><body>a</body></html>"
    assert outline(markup) == markup


def test_a_reopened_element_has_its_attributes():
    recorder = Recorder(balanced=True)
    recorder.parser.parse("<p><a href=x>1<p>2")
    anchors = [t for t in recorder.tokens if (t.kind, t.name) == ("start_tag", "a")]
    assert [(a.virtual, a.attrs) for a in anchors] == [
        (False, {"href": "x"}),
        (True, {"href": "x"}),
    ]


@pytest.mark.parametrize(("grammar", "name"), [(None, "viewBox"), ("components", "viewbox")])
def test_svg_attributes_get_capitals_unless_the_grammar_keeps_case(grammar, name):
    recorder = Recorder(balanced=True, grammar=grammar)
    recorder.parser.parse("<svg viewbox=0>")
    svg = tagloom.parse("<svg viewbox=0>", grammar=grammar).select_one("svg")
    assert next(t.attrs for t in recorder.tokens if t.name == "svg") == {name: "0"}
    assert dict(svg.attrs) == {name: "0"}


def test_balanced_events_nest_in_any_tag_soup():
    generator = random.Random(0)
    names = ["a", "b", "p", "div", "form", "table", "td", "select", "option", "svg", "template"]
    names += ["body", "head", "frameset", "html", "x-y"]
    pieces = [f"<{slash}{name}>" for name in names for slash in ("", "/")] + ["x", " ", "<meta>"]
    for _ in range(2000):
        markup = "".join(generator.choices(pieces, k=25))
        recorder, stack = Recorder(balanced=True), []
        recorder.parser.parse(markup)
        for token in recorder.tokens:
            if token.kind == "start_tag":
                stack.append(token.name)
            elif token.kind == "end_tag":
                assert stack.pop() == token.name, markup
        assert stack == [], markup


def test_stop_leaves_the_rest_unread():
    recorder = Recorder({"</head>": tagloom.Parser.stop})
    chunks = iter(["<head></head><body>", "<p>"])
    assert recorder.parser.parse(chunks) is None
    recorder.parser.feed("ignored")
    assert (recorder.raws, recorder.ends, recorder.parser.stopped) == (
        ["<head>", "</head>"],
        0,
        True,
    )
    assert list(chunks) == ["<p>"]


def test_input_waits_while_paused():
    recorder = Recorder({b"<a>": tagloom.Parser.pause, b"<c>": tagloom.Parser.pause})
    parser, buffer = recorder.parser, bytearray(b"<c><d>")
    parser.feed(b"<a><b>")
    parser.feed(buffer)
    buffer.clear()
    assert (parser.close(), parser.paused, recorder.raws) == (None, True, [b"<a>"])
    assert (parser.resume(), recorder.raws) == (None, [b"<a>", b"<b>", b"<c>"])
    assert (parser.resume(), recorder.raws[-1], recorder.ends) == ("done", b"<d>", 1)


def test_a_pause_can_fall_between_the_events_of_one_token():
    recorder = Recorder({"": tagloom.Parser.pause}, balanced=True)
    counts = []
    recorder.parser.parse("x")
    while recorder.parser.paused:
        counts.append(len(recorder.tokens))
        recorder.parser.resume()
    assert (counts, recorder.ends) == ([1, 2, 3, 4, 6, 7], 1)


@pytest.mark.parametrize("encoding", [None, "utf-8", "windows-1252", "utf-16le"])
def test_insert_is_like_document_write(encoding):
    def form(text):
        return text.encode(encoding) if encoding else text

    def write(parser):
        parser.insert("<i>é")
        parser.insert("<a title='")

    actions = {form("</script>"): write, form("<i>"): lambda parser: parser.insert("<u>")}
    expected = ["<script>", "</script>", "<i>", "<u>", "é", "<a title='à'>", "z"]
    for chunks in chunkings(form("<script></script>à'>z")):
        recorder = Recorder(actions, encoding=encoding)
        recorder.parser.parse(chunks)
        assert recorder.raws == [form(raw) for raw in expected]


def test_insert_while_paused():
    recorder = Recorder({"<a>": tagloom.Parser.pause})
    recorder.parser.parse("<a><c>")
    recorder.parser.insert("<b>")
    recorder.parser.resume()
    assert recorder.raws == ["<a>", "<b>", "<c>"]


@pytest.mark.parametrize("failure", [ValueError("no"), KeyboardInterrupt(), StopIteration()])
@pytest.mark.parametrize("balanced", [False, True])
def test_a_handlers_exception_comes_out_unchanged(failure, balanced):
    def fail(parser):
        raise failure

    recorder = Recorder({"<a>": fail}, balanced=balanced)
    with pytest.raises(type(failure)) as caught:
        recorder.parser.feed("<a><b>")
    assert caught.value is failure
    assert recorder.raws[-1] == "<a>"
    parser = recorder.parser
    for call in (lambda: parser.feed("x"), parser.close, parser.resume, lambda: parser.insert("")):
        with pytest.raises(RuntimeError, match="make a new parser"):
            call()


def test_a_parser_is_refused_to_its_handler_and_to_other_threads():
    refusals = []

    def intrude(parser):
        for call in (lambda: parser.feed("<x>"), parser.close, lambda: parser.parse(["<x>"])):
            with pytest.raises(RuntimeError, match="already running") as caught:
                call()
            refusals.append(caught.value)

    def intrude_from_thread(parser):
        thread = threading.Thread(target=intrude, args=[parser])
        thread.start()
        thread.join()

    recorder = Recorder({"<a>": intrude, "<b>": intrude_from_thread})
    recorder.parser.feed("<a><b>")
    recorder.parser.feed("<c>")
    assert (len(refusals), recorder.raws) == (6, ["<a>", "<b>", "<c>"])


@pytest.mark.parametrize("balanced", [False, True])
def test_tokens_outlive_an_abandoned_parser(balanced):
    recorder = Recorder(balanced=balanced)
    recorder.parser.feed("<x-y a=é>text<b")
    tag, watch = recorder.tokens[-2], weakref.ref(recorder)
    del recorder
    gc.collect()
    assert (watch(), tag.name, tag.attrs) == (None, "x-y", {"a": "é"})


def test_without_a_handler_close_gives_the_document():
    parser = tagloom.Parser()
    for chunk in chunked("<meta charset=latin1><p>é".encode("latin-1"), 3):
        parser.feed(chunk)
    document = parser.close()
    assert (document.select_one("p").text, parser.encoding) == ("é", "windows-1252")
    assert parser.close() is document
    with pytest.raises(RuntimeError, match="closed"):
        parser.feed(b"x")
    with pytest.raises(RuntimeError, match="needs a parser with a handler"):
        parser.pause()


def test_the_tokens_command(cli):
    result = cli("tokens", stdin="<a href=é>x&lt;")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"kind": "start_tag", "name": "a", "attrs": {"href": "é"}, "self_closing": False}
        | {"line": 1, "column": 1, "span": [0, 11]},
        {"kind": "text", "name": None, "text": "x<", "line": 1, "column": 11, "span": [11, 16]},
    ]


def test_the_tokens_command_with_errors_and_a_missing_file(cli, tmp_path):
    (tmp_path / "a.html").write_text("x")
    result = cli("tokens", "--balanced", "--errors", tmp_path / "b.html", tmp_path / "a.html")
    error, html, *_ = map(json.loads, result.stdout.splitlines())
    assert (error["code"], error["file"]) == ("missing-doctype", str(tmp_path / "a.html"))
    assert (html["name"], html["virtual"]) == ("html", True)
    assert result.returncode == 1
    assert b"b.html" in result.stderr
