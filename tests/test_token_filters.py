import copy
import gc
import re
import threading

import pytest

import tagloom
from soup import soup
from support import chunkings, each_page, randomly_chunked
from tagloom.filters import Chain


def unchanged(tokens):
    yield from tokens


def look_at_everything(tokens):
    for token in tokens:
        if token.tag:
            token.tag.name = token.tag.name
            token.attrs.update(token.attrs.copy())
        yield token


def editing(edit):
    def token_filter(tokens):
        for token in tokens:
            if token.tag:
                edit(token.tag)
            yield token

    return token_filter


def after(name, *items):
    def token_filter(tokens):
        for token in tokens:
            yield token
            if token.kind == "start_tag" and token.name == name:
                yield from items

    return token_filter


def without_comments(tokens):
    return (token for token in tokens if token.kind != "comment")


def pushed(chain, chunks, **options):
    session = chain.open(**options)
    pieces = [session.feed(chunk) for chunk in chunks]
    rest = session.close()
    return rest[:0].join([*pieces, rest])


def run(source, *filters, **options):
    """The output, which must be the same by each method and for any chunking."""
    chain = Chain(*filters, **options)
    output = chain.rewrite(source)
    for chunks in chunkings(source):
        assert output[:0].join(chain.stream(chunks)) == output
        assert pushed(chain, chunks or [source]) == output
    return output


@each_page("legacy", "dense")
def test_a_page_is_copied_exactly(page):
    assert Chain(look_at_everything).rewrite(randomly_chunked(page)) == page


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-2022-jp", "shift_jis", "gb18030"])
def test_any_encoding_is_copied_exactly(encoding):
    page = "<P Title='日本語'>表示<!--本-->日\r\n<script>語</script>本".encode(encoding)
    label = None if "utf" in encoding else encoding
    assert run(page, unchanged, look_at_everything, encoding=label) == page


def test_tag_soup_is_copied_exactly():
    chain = Chain(look_at_everything, unchanged)
    for seed in range(300):
        page = soup(seed)
        assert chain.rewrite(page) == page
        assert pushed(chain, randomly_chunked(page, seed, 16)) == page


@pytest.mark.parametrize("empty", ["", b""])
def test_an_empty_page_keeps_its_type(empty):
    assert run(empty, unchanged) == Chain().rewrite(empty) == empty


def test_tokens_can_be_told_apart():
    seen = []

    def note(tokens):
        for token in tokens:
            seen.append((token.kind, token.container, bytes(token), token.tag is not None))
            yield token

    Chain(note).rewrite(b"<p>a<!--b--><script>x<i>'</p>'</script>")
    assert seen == [
        ("start_tag", None, b"<p>", True),
        ("text", None, b"a", False),
        ("comment", None, b"<!--b-->", False),
        ("start_tag", None, b"<script>", True),
        ("text", "script", b"x<i>'</p>'", False),
        ("end_tag", None, b"</script>", True),
    ]


def test_a_tag_is_edited_as_the_tree_edits_it():
    def edit(attrs):
        attrs["href"] = "x&\"y'"
        attrs.rename("id", "name")
        del attrs["target"]
        attrs["rel"] = "é"

    page = "<A\r\n HREF = 'old'  id=1 target=_top\r\n class=k>text"
    document = tagloom.parse(page)
    edit(document.select_one("a").attrs)
    assert run(page, editing(lambda tag: edit(tag.attrs))) == document.to_source() != page


def test_a_later_filter_sees_edits_and_insertions():
    def rename(tag):
        if tag.name == "b":
            tag.name = "strong"

    def mark(tag):
        if tag.matches("strong|hr") and not tag.is_end:
            tag.attrs["x"] = "1"

    rule = list(tagloom.tokenize("<hr>"))
    filters = editing(rename), after("strong", *rule), editing(mark)
    assert run("<B id=a>t</B >", *filters) == '<strong id=a x="1"><hr x="1">t</strong >'
    assert rule[0].raw == "<hr>"


def test_a_token_follows_its_edits():
    def check(tokens):
        token = next(tokens)
        attrs, before = token.attrs, copy.copy(token)
        assert attrs == {"a": "1"}
        token.tag.attrs["b"] = "2"
        token.tag.name = "x-long"
        assert attrs == {"a": "1", "b": "2"}
        assert (token.name, bytes(token), token.span) == ("x-long", b'<x-long a=1 b="2">', (0, 7))
        yield before

    assert Chain(check).rewrite("<i a=1>") == "<i a=1>"


@pytest.mark.parametrize(
    "question, answer",
    [
        ({"name": "IMG|a"}, True),
        ({"name": "im"}, False),
        ({"name": re.compile("IMG")}, False),
        ({"attribute": "on.*"}, True),
        ({"value": r"ads\.example"}, True),
        ({"attribute": "src", "value": "a&b"}, True),
        ({"attribute": "onload", "value": "ads"}, False),
        ({"name": "a", "attribute": "src"}, False),
    ],
)
def test_matching(question, answer):
    answers = []
    note = editing(lambda tag: answers.append(tag.matches(**question)))
    Chain(note).rewrite("<Img SRC='//ads.example/?a&amp;b' onLoad=go()>")
    assert answers == [answer]


@pytest.mark.parametrize(
    "page, edit, error",
    [
        ("</a>", lambda tag: tag.attrs.update(a="b"), TypeError),
        ("<a>", lambda tag: tag.attrs.update({"a b": ""}), ValueError),
        ("<a>", lambda tag: setattr(tag, "name", "a><script"), ValueError),
    ],
)
def test_impossible_edits_are_refused(page, edit, error):
    with pytest.raises(error):
        Chain(editing(edit)).rewrite(page)


@pytest.mark.parametrize(
    "page, name, expected",
    [
        ("<p>", "p", "<p>a&lt;b&gt;&amp;"),
        ("<title></title>", "title", "<title>a&lt;b&gt;&amp;</title>"),
        ("<style></style>", "style", "<style>a<b>&</style>"),
        ("<svg><style></style>", "style", "<svg><style>a&lt;b&gt;&amp;</style>"),
    ],
)
def test_a_string_is_text_wherever_it_goes(page, name, expected):
    assert run(page, after(name, "a<b>&")) == expected


@pytest.mark.parametrize(
    ("page", "text"), [("<svg>", "a&lt;b"), ("<svg/>", "a<b"), ("<svg></svg>", "a<b")]
)
def test_an_inserted_style_is_raw_text_only_outside_svg(page, text):
    start, end = tagloom.tokenize("<style></style>")
    assert run(page + "<g>", after("g", start, "a<b", end)) == f"{page}<g><style>{text}</style>"


def test_a_string_in_an_inserted_script_is_its_text():
    start, end = tagloom.tokenize("<script></script>")
    assert run("<p>", after("p", start, "a<b", end, "<")) == "<p><script>a<b</script>&lt;"


@pytest.mark.parametrize(
    "page, strings",
    [
        ("<script></script>", ["</script>"]),
        ("<script></script>", ["</scr", "IPT>"]),
        ("<script>/script></script>", ["<"]),
        ("<script></script>", ["<!--" + " " * 99, "x" * 99, "<script>"]),
    ],
)
def test_a_string_cannot_end_a_script_or_keep_it_open(page, strings):
    with pytest.raises(ValueError, match="cannot go in <script>"):
        Chain(after("script", *strings)).rewrite(page)


@pytest.mark.parametrize("page", ["<<!---->script>", "&am<!---->p;", "&<!---->#<!---->60;"])
def test_text_that_comes_together_stays_text(page):
    assert tagloom.parse(run(page, without_comments)).root.text == tagloom.parse(page).root.text


@pytest.mark.parametrize(
    "encoding, written",
    [("windows-1252", "é&#26085;"), ("utf-16le", "é日"), ("iso-2022-jp", "&#233;日")],
)
def test_output_is_in_the_encoding_of_the_page(encoding, written):
    filters = (
        editing(lambda tag: tag.attrs.update(t="é日")),
        after("p", "é日", *tagloom.tokenize("<i t='é日'>")),
    )
    expected = f"<p t=\"{written}\">{written}<i t='{written}'>"
    assert run("<p>".encode(encoding), *filters, encoding=encoding) == expected.encode(encoding)


def test_shifts_do_not_come_together():
    page = "日<!---->本".encode("iso-2022-jp")
    output = run(page, without_comments, encoding="iso-2022-jp")
    assert tagloom.parse(output, encoding="iso-2022-jp").root.text == "日本"


def test_tokens_from_another_page_are_written_without_their_forerunners():
    markup = "<i title=long></i><b></b>x"

    def insert(tokens):
        yield from tokens
        yield from tagloom.tokenize(markup)

    assert run("<p>", insert) == f"<p>{markup}"


def test_a_token_from_a_page_in_another_encoding_is_converted():
    strangers = list(tagloom.tokenize(b"<!--\xe9-->\xe9", encoding="windows-1252"))
    assert run(b"<p>", after("p", *strangers), encoding="utf-8") == "<p><!--é-->é".encode()


def test_nothing_is_inserted_before_a_byte_order_mark():
    def prefix(tokens):
        yield "é"
        yield from tokens

    assert run("<p>".encode("utf-16"), prefix) == "é<p>".encode("utf-16")


def test_rewriters_and_chains_are_filters_too():
    rewriter = tagloom.Rewriter()
    rewriter.remove("i")
    inner = Chain(after("p", "!"), urls="/news/", skip_urls="old")
    chain = Chain(after("p", *tagloom.tokenize("<i>x</i>")), rewriter, inner)
    assert run("<p>a<i>b</i>", chain) == "<p>!a"
    assert chain.rewrite("<p>", url="http://example.test/news/") == "<p>!"
    assert chain.rewrite("<p>", url="http://example.test/news/old") == "<p>"
    assert chain.rewrite("<p>", url="http://example.test/") == "<p>"


def test_a_filter_knows_the_url():
    chain = Chain(lambda tokens: [tokens.state["url"]])
    assert chain.rewrite("<p>", url="/a&b") == pushed(chain, ["<p>", "x"], url="/a&b") == "/a&amp;b"


def test_output_flows_as_input_arrives():
    session = Chain(unchanged, tagloom.Rewriter(), unchanged).open()
    assert [session.feed(b"<p><b"), session.feed(b">"), session.close()] == [b"<p>", b"<b>", b""]
    chunks = iter([b"<p>", b"<b>"])
    assert next(Chain(unchanged).stream(chunks)) == b"<p>"
    assert list(chunks) == [b"<b>"]


def test_an_exception_propagates_and_ends_the_session():
    session = Chain(editing(lambda tag: 1 / 0)).open()
    with pytest.raises(ZeroDivisionError):
        session.feed("<p>")
    with pytest.raises(RuntimeError, match="has failed"):
        session.close()


def test_a_filter_cannot_hide_a_failure_before_it():
    def careless(tokens):
        try:
            yield from tokens
        except Exception:
            return

    with pytest.raises(tagloom.LimitError):
        Chain(careless, limits=tagloom.Limits(open_elements=4)).rewrite("<div>" * 9)


@pytest.mark.parametrize("wrong", [lambda tokens: None, lambda tokens: [b"<p>"], "drop_scripts"])
def test_what_is_no_filter_is_refused(wrong):
    with pytest.raises(TypeError, match="filter"):
        Chain(wrong).rewrite("<p>")


def test_a_dropped_session_unwinds_its_filters():
    unwound = threading.Event()

    def watchful(tokens):
        try:
            yield from tokens
        finally:
            unwound.set()

    session = Chain(watchful).open()
    session.feed("<p>")
    assert not unwound.is_set()
    del session
    gc.collect()
    assert unwound.wait(30)
