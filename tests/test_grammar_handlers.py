"""Handlers, called children first."""

import tracemalloc

import pytest

import tagloom
from soup import soup
from tagloom import transform


def test_without_results_the_source_comes_back():
    for seed in range(100):
        source = soup(seed)
        assert transform(source, {}) == source
        assert transform(source, {"*": lambda part: part.literal}) == source


def test_children_come_first_and_virtual_elements_count():
    calls = []
    transform(
        "<p>a<b></b></i><!--c-->",
        {
            "*": lambda part: calls.append(part.node.tag),
            **dict.fromkeys(
                (":text", ":cruft", ":comment"), lambda part: calls.append(part.original)
            ),
            ":document": lambda part: calls.append("top"),
        },
    )
    assert calls == ["head", "a", "b", "</i>", "<!--c-->", "p", "body", "html", "top"]


def test_what_a_handler_can_ask():
    handlers = {"b": lambda b: 0, "p": lambda p: p, ":document": lambda top: top.values}
    (p,) = transform("<P id=x>&lt;<i><b>one</b></i><b>two</b></P >", handlers)
    assert p.original == "<P id=x>&lt;<i><b>one</b></i><b>two</b></P >"
    assert p.literal == "<P id=x>&lt;<i>0</i>0</P >"
    assert p.contents == "&lt;<i>0</i>0"
    assert p.values == [0, 0]
    assert p.node.attrs["id"] == "x"


def test_a_result_hides_those_inside_and_none_restores_the_source():
    source = "<i><b>a</b></i><u><b>b</b></u><s><b>c</b></s>"
    handlers = {"b": lambda b: "B", "i": lambda i: "I", "u": lambda u: None}
    assert transform(source, handlers) == "I<u><b>b</b></u><s>B</s>"
    assert transform(source, handlers | {":document": lambda top: top.values}) == ["I", "B"]


def test_the_first_matching_key_wins_also_in_templates():
    source = "<b class=x></b><template><b></b><template><b class=x></b></template></template>"
    handlers = {"b.x": lambda b: 1, "b": lambda b: 2, ":document": lambda top: top.values}
    assert transform(source, handlers) == [1, 2, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "shift_jis", "iso-2022-jp"])
def test_bytes_are_read_as_text(encoding):
    source = "<p title=日本>語<b>x</b>\r\n".encode(encoding)
    label = encoding.replace("-le", "le")
    assert transform(source, {"b": lambda b: "本"}, encoding=label) == "<p title=日本>語本\r\n"


def test_a_document_serves_as_the_source():
    doc = tagloom.parse("a{{ b }}", grammar="jinja")
    assert transform(doc, {":instruction": lambda code: code.original.upper()}) == "a{{ B }}"
    with pytest.raises(TypeError, match="already parsed"):
        transform(doc, {}, grammar="html")


def test_faulty_handlers():
    with pytest.raises(TypeError, match="not a function"):
        transform("", {"p": "text"})
    with pytest.raises(tagloom.SelectorError):
        transform("", {":txet": print})


def test_a_deep_tree_is_neither_recursed_into_nor_copied():
    depth = 5000
    tracemalloc.start()
    parts = []
    transform("<div>x" * depth, {"div": parts.append})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert parts[-1].literal == "<div>x" * depth
    assert peak < 2000 * depth
