"""The Rewriter as a whole: losslessness, agreement with the tree, streaming and misuse."""

import contextlib
import gc
import io
import itertools
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import selector_soup
import tagloom
from edits import EDITS
from soup import soup
from support import chunked, chunkings, each_shape, pages, randomly_chunked
from tagloom.filters import Chain


def handling(selector, handler, **options):
    rewriter = tagloom.Rewriter()
    rewriter.on(selector, handler, **options)
    return rewriter


def watching():
    """A Rewriter that looks at everything and changes nothing."""
    rewriter = handling("*", lambda element: dict(element.attrs))
    rewriter.on("p, b", lambda element: (element.text, element.inner_html), whole=True)
    rewriter.on_text(lambda text: text.text)
    rewriter.on_comment(lambda comment: comment.text)
    return rewriter


def is_moved(document):
    return any(repair.kind in ("adopted", "fostered") for repair in document.repairs)


def test_pages_come_out_identical():
    idle, watcher = tagloom.Rewriter(), watching()
    for number, (name, page) in enumerate(pages().items()):
        assert idle.rewrite(page) == page, name
        assert idle.rewrite(randomly_chunked(page, number)) == page, name
        assert number % 8 or watcher.rewrite(chunked(page, 1000)) == page, name


@pytest.mark.parametrize("grammar", [None, "html"])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16", "gb18030"])
def test_soup_comes_out_identical(encoding, grammar):
    grammar = grammar and tagloom.Grammar.load(grammar)
    options = {"grammar": grammar, "encoding": encoding}
    idle, watcher = tagloom.Rewriter(**options), watching()
    for seed in range(200):
        source = soup(seed).encode(encoding) if encoding else soup(seed)
        for chunks in ([source], chunked(source, 1)):
            assert idle.rewrite(chunks) == watcher.rewrite(chunks, **options) == source


@pytest.mark.parametrize("source", ["\0</b>y", "\0<!--a--><meta>x", "<head></head>\0 <meta>"])
def test_a_body_that_a_nul_starts_gets_no_tag(source):
    for chunks in ([source], chunked(source, 1)):
        assert watching().rewrite(chunks) == source


def test_streaming_matches_equal_the_trees():
    rewriter, compared = tagloom.Rewriter(), 0
    texts = [selector_soup.selector(seed, streams=True) for seed in range(200)]
    for text in set(texts):
        rewriter.on(text, lambda element, text=text: element.state[text].append(element))
    for seed in range(150):
        markup = selector_soup.document(seed)
        document = tagloom.parse(markup)
        if is_moved(document):
            continue
        found = {text: [] for text in texts}
        rewriter.rewrite(markup, state=found)
        for text, seen in found.items():
            expected = [(element.tag, dict(element.attrs)) for element in document.select(text)]
            assert [(element.tag, dict(element.attrs)) for element in seen] == expected, text
            compared += bool(expected)
    assert compared > 1000


def test_streaming_matches_equal_the_trees_on_real_pages():
    selector = "[class], li + li > a, tbody > tr, p:nth-of-type(2) ~ *"
    seen = []
    rewriter = handling(selector, lambda element: seen.append(element.tag))
    for name, page in pages().items():
        document = tagloom.parse(page)
        if not is_moved(document):
            seen.clear()
            rewriter.rewrite(page)
            assert seen == [element.tag for element in document.select(selector)], name


@pytest.mark.parametrize("selector", ["[id], li, td, b, svg", "br, hr, img, input, meta, col, g"])
def test_resting_between_matches_changes_nothing(selector):
    for edit in EDITS.values():
        resting, awake = (handling(selector, edit) for _ in range(2))
        awake.on_comment(lambda comment: None)
        for seed in range(500):
            source = soup(seed).replace("plaintext", "p").replace("<span", "<img")
            with contextlib.suppress(ValueError):
                expected = awake.rewrite(source)
                assert resting.rewrite(source) == expected, source
                assert resting.rewrite(chunked(source, 3)) == expected, source


def test_a_fostered_element_follows_what_precedes_the_table():
    seen = []
    rewriter = handling("hr + i, i + b:nth-child(3), table + u:nth-child(5)", seen.append)
    rewriter.rewrite("<hr><table><i></i><b></b><tr></table><u>")
    assert [element.tag for element in seen] == ["i", "b", "u"]


def test_random_edits_do_not_depend_on_chunking():
    edits = [*EDITS.values(), lambda node: setattr(node, "tag", "q")]

    def edit(node):
        choice = next(node.state) % 23
        try:
            if choice < len(edits):
                edits[choice](node)
        except (ValueError, AttributeError):
            pass

    def outcome(chunks, seed):
        try:
            return rewriter.rewrite(chunks, state=itertools.count(seed, 1 + seed % 22))
        except ValueError as error:
            return str(error)

    rewriter = handling("*", edit)
    rewriter.on("li, a, td", edit, whole=True)
    rewriter.on_text(edit)
    rewriter.on_comment(edit)
    for seed in range(800):
        source = soup(seed).encode()
        assert len({outcome(chunks, seed) for chunks in chunkings(source)}) == 1, source


@each_shape()
def test_shapes_lose_no_text(shape):
    source = shape(100_000)
    rewriter = handling("body * ~ :nth-of-type(2n), div b", lambda element: element.after("!"))
    try:
        output = rewriter.rewrite(chunked(source, 4096))
    except tagloom.LimitError:
        assert shape.__name__.startswith("reconstruct")
    else:
        assert output.count(b"Z") == source.count(b"Z")


@pytest.mark.parametrize("selector", [":has(a)", "p:last-child", ":not(:empty)", ":only-of-type"])
def test_a_selector_that_needs_the_future_is_refused_at_once(selector):
    with pytest.raises(ValueError, match=r"lossless tree.*to_source"):
        tagloom.Rewriter().on(selector)


def test_templates_are_searched_on_request():
    page = "<template><i></i></template>"
    assert handling("i", EDITS["remove"]).rewrite(page) == page
    assert handling("i", EDITS["remove"], templates=True).rewrite(page) == "<template></template>"


def test_a_whole_element_is_known_before_anything_in_it_is_handled():
    seen = []

    def judge(item):
        seen.append((item.text, item.inner_html))
        if "ad" in item.text:
            item.remove()

    rewriter = handling("li", judge, whole=True)
    rewriter.on("b", lambda element: seen.append("b"))
    output = rewriter.rewrite(chunked("<li>an <b>ad</b><li>R&amp;D<b></b></body>\n", 1))
    assert output == "<li>R&amp;D<b></b></body>\n"
    assert seen == [("an ad", "an <b>ad</b>"), ("R&D\n", "R&amp;D<b></b>"), "b"]


def test_contents_must_be_asked_for_and_fit_the_limit():
    with pytest.raises(RuntimeError, match="whole=True"):
        handling("p", lambda element: element.text).rewrite("<p>")
    rewriter, limits = handling("p", print, whole=True), tagloom.Limits(held_bytes=1000)
    with pytest.raises(tagloom.LimitError, match="held_bytes"):
        rewriter.rewrite(itertools.chain(["<p>"], itertools.repeat("<br>")), limits=limits)
    assert handling("p", id, whole=True).rewrite("<p>a" * 9999, limits=limits) == "<p>a" * 9999


def test_no_handler_runs_in_removed_content():
    seen = []
    rewriter = handling("div", EDITS["remove"])
    rewriter.on("div, i", seen.append)
    rewriter.on_text(seen.append)
    rewriter.on_comment(seen.append)
    assert (rewriter.rewrite("<div><i>a</i><!--b--></div>"), seen) == ("", [])


def test_output_flows_as_input_arrives():
    session = handling("img", EDITS["remove"]).open()
    assert session.feed(b"<p>a<im") == b"<p>a"
    assert session.feed(b"g><b></body>") == b"<b></body>"
    assert session.close() == b""
    with pytest.raises(RuntimeError, match="closed"):
        session.feed(b"a")
    assert next(tagloom.Rewriter().stream(itertools.repeat("<p>a"))) == "<p>a"


def test_text_flows_unless_a_handler_can_still_change_it():
    rewriter = tagloom.Rewriter()
    rewriter.on_text("b", lambda text: text.replace(text.text.upper()))
    session = rewriter.open()
    outputs = [session.feed(chunk) for chunk in ("<pre>a\n", "b &am", "p; c<b>d", "e", "</b>f")]
    assert outputs == ["<pre>a\n", "b ", "&amp; c<b>", "", "DE</b>f"]


@pytest.mark.parametrize(
    ("context", "source", "expected"),
    [
        ("template", "<tr x><td>a<tr><td>b", "<tr><td>b"),
        ("tr", "<td>a<td x>b", "<td>a"),
        ("svg", "<style><g x/></style>", "<style></style>"),
        ("textarea", "<b x></b>", "<b x></b>"),
    ],
)
def test_a_fragment_is_read_in_its_context(context, source, expected):
    rewriter = handling("[x]", EDITS["remove"])
    rewriter.on("head, body", EDITS["append"])
    assert rewriter.rewrite(source, context=context) == expected
    assert Chain(rewriter, lambda tokens: tokens, context=context).rewrite(source) == expected


def test_handlers_know_the_url():
    rewriter = handling("a", lambda a: a.append(a.state["url"]))
    assert rewriter.rewrite("<a>", url="https://a.example/") == "<a>https://a.example/"


def test_an_element_has_the_habits_of_a_trees():
    def edit(a):
        assert (a["HREF"], a.get("id"), a.get("id", 1), a.classes) == ("&", None, 1, ["b", "c"])
        assert ("href" in a, "id" in a) == (True, False)
        with pytest.raises(KeyError):
            a["id"]
        a["id"] = "d"
        del a["class"]

    output = handling("a", edit).rewrite("<a href=&amp; class='b c b'>")
    assert output == '<a href=&amp; id="d">'


def test_every_kind_of_source(tmp_path):
    rewriter, path = handling("i", EDITS["remove"]), tmp_path / "page.html"
    path.write_bytes(page := b"a<i></i>")
    for source in (path, io.BytesIO(page), bytearray(page), memoryview(page)):
        assert rewriter.rewrite(source) == b"a"
    assert [rewriter.rewrite(empty) for empty in ("", b"", [])] == ["", b"", b""]
    assert rewriter.rewrite(b"<i></i>\xe9", encoding="latin1") == b"\xe9"
    with pytest.raises(TypeError, match="int"):
        rewriter.stream(1)
    with pytest.raises(ValueError, match="klingon"):
        tagloom.Rewriter(encoding="klingon")


def test_a_kept_element_can_be_read_but_not_edited():
    kept = []
    handling("a", kept.append).rewrite("<a href=x>")
    [element] = kept
    assert (element.tag, element.attrs) == ("a", {"href": "x"})
    for edit in EDITS.values():
        with pytest.raises(RuntimeError, match="within its handler"):
            edit(element)


def test_a_handlers_exception_propagates_and_ends_the_document():
    error = KeyError("mine")

    def fail(element):
        raise error

    rewriter = handling("a", fail)
    session = rewriter.open()
    with pytest.raises(KeyError) as caught:
        session.feed("<a>")
    assert caught.value is error
    with pytest.raises(RuntimeError, match="failed"):
        session.close()
    assert rewriter.rewrite("<b>") == "<b>"


def test_a_handler_may_use_the_rewriter_but_not_its_own_session():
    rewriter = handling("a", lambda a: a.replace(html=rewriter.rewrite("<b></b>x")))
    rewriter.remove("b")
    assert rewriter.rewrite("<a></a>") == "x"
    session = handling("a", lambda a: session.feed("<a>")).open()
    with pytest.raises(RuntimeError, match="own handler"):
        session.feed("<a>")


def test_an_abandoned_session_is_freed():
    class State:
        pass

    state = State()
    state.session = handling("a", EDITS["append"]).open(state=state)
    state.session.feed("<a>")
    reference = weakref.ref(state)
    del state
    gc.collect()
    assert reference() is None


def test_one_rewriter_serves_many_threads():
    def number(element):
        element.state["count"] = count = element.state.get("count", 0) + 1
        element.replace(str(count))

    rewriter = handling("br", number)
    with ThreadPoolExecutor(4) as pool:
        outputs = set(pool.map(rewriter.rewrite, ["<br>" * 3000] * 16))
    assert outputs == {"".join(map(str, range(1, 3001)))}


def test_wrong_handlers_and_arguments_are_named():
    async def later(element):
        pass

    with pytest.raises(TypeError, match="async"):
        handling("a", later).rewrite("")
    with pytest.raises(TypeError, match="not str"):
        handling("a", "remove")
    with pytest.raises(TypeError, match="html="):
        handling("a", lambda element: element.before("a", html="b")).rewrite("<a>")
