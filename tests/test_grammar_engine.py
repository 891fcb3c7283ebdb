"""The engine: losslessness, limits, fragments, and a function in place of the rules of thumb."""

import pickle
import random

import pytest

import tagloom
from benchmarks.grammar_shapes import SHAPES
from grammar_support import body, outline
from soup import soup
from support import chunkings, each_shape
from tagloom import Grammar
from tagloom.grammar._files import SHIPPED
from tagloom.tools._walk import walk

HTML = Grammar.load("html")


def leaves_and_tags(doc):
    for node, _, is_leaving in walk(doc):
        if node.kind != "element":
            yield node.source
        elif tag := node.end_tag if is_leaving else node.start_tag:
            yield tag.raw


@pytest.mark.parametrize("name", SHIPPED)
def test_every_byte_lands_in_the_tree_in_order(name):
    grammar = Grammar.load(name)
    for seed in range(500):
        source = soup(seed)
        doc = tagloom.parse(source, grammar=grammar)
        assert source[:0].join(leaves_and_tags(doc)) == source, seed
        assert all(grammar.rule(report.rule) for report in doc.repairs if report.rule)


class Recorder:
    def __init__(self):
        self.reports = []
        self.error = self.repair = self.reports.append


@pytest.mark.parametrize("name", SHIPPED)
def test_a_stream_gets_the_same_reports_in_any_chunks(name):
    grammar = Grammar.load(name)
    source = b"<x-a>{{ <b> }}<x-b><table><x-a>a</x-b><td><!--[if a]><x-c></table></x-a><x-d></x-a>"
    results = []
    for chunks in chunkings(source):
        recorder = Recorder()
        parser = tagloom.Parser(events=recorder, grammar=grammar)
        for chunk in chunks:
            parser.feed(chunk)
        parser.close()
        results.append([str(report) for report in recorder.reports])
    doc = tagloom.parse(source, grammar=grammar)
    assert sorted(results[0]) == sorted(map(str, doc.errors + doc.repairs))
    assert all(result == results[0] for result in results)


def assert_payload_is_kept(source):
    for name in ("html", "classic"):
        doc = tagloom.parse(source, grammar=Grammar.load(name))
        assert b"".join(leaves_and_tags(doc)) == source


@each_shape()
def test_awkward_shapes(shape):
    assert_payload_is_kept(shape(20_000))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_shapes_of_repair_chains(shape):
    assert_payload_is_kept(shape(20_000))


def test_a_name_or_a_path_serves_as_a_grammar(tmp_path):
    path = tmp_path / "mine.grammar"
    path.write_text("grammar 1\nextends jinja")
    for grammar in ("jinja", path, str(path)):
        assert [token.raw for token in tagloom.tokenize("{{<b>}}", grammar=grammar)] == ["{{<b>}}"]
        doc = tagloom.parse("<i>{{<b>}}", grammar=grammar)
        assert [error.element for error in doc.errors] == ["i"]


def test_the_limit_on_open_elements():
    limits = tagloom.Limits(open_elements=5)
    assert tagloom.parse("<b><b><b>", grammar=HTML, limits=limits).select("b b b")
    for source in ("<b><b><b><b>", "<b><table><td>"):
        with pytest.raises(tagloom.LimitError, match="open_elements"):
            tagloom.parse(source, grammar=HTML, limits=limits)


@pytest.mark.parametrize(
    ("context", "source", "tags"),
    [
        ("tr", "<td>a<td>b</tr>", ["td", "td"]),
        ("table", "<tr>", ["tbody"]),
        ("a", "<div></div>b", ["div", "text"]),
        ("script", "<b></script>", ["text"]),
        ("html", "a", ["head", "body"]),
        ("svg g", "<title/><path/>", ["title", "path"]),
    ],
)
def test_fragment(context, source, tags):
    fragment = tagloom.parse_fragment(source, context=context, grammar=HTML)
    assert [getattr(node, "tag", node.kind) for node in fragment.children] == tags


def close_unless_a_cell(token, open_elements, candidates):
    end_tag = f"</{open_elements[-1]}>" if open_elements else None
    return end_tag if end_tag in candidates and end_tag != "</cell>" else None


def test_remembering_dead_ends_changes_no_result(tmp_path):
    """A function's answers are never remembered, so one that mimics the rules is an oracle."""
    path = tmp_path / "cells.grammar"
    path.write_text(
        "grammar 1\nthe document is *mixed\n<a> <b> <cell> <*> are *mixed included in %block\n"
        "<cell> is a boundary\n<b> contains <item>\n<item> is *mixed\n"
    )
    ranked = Grammar.load(path)
    mimic = ranked.extend(choose=close_unless_a_cell)
    tags = ["<a>", "<x>", "<y>", "<b>", "<cell>", "<item>"]
    tags += ["</a>", "</x>", "</y>", "</z>", "</b>", "</cell>", "</item>"]
    for seed in range(200):
        generator = random.Random(seed)
        weights = [generator.choice((0, 0.2, 1, 3)) for _ in tags]
        weights[generator.randrange(2)] = 12
        source = "".join(generator.choices(tags, weights, k=200))
        assert outline(source, ranked) == outline(source, mimic), seed


def test_a_function_is_asked_only_where_several_tags_could_be_accepted():
    questions = []

    def choose(token, open_elements, candidates):
        questions.append((token, open_elements, candidates))
        return "<tfoot>" if token.name == "tr" else candidates[0]

    grammar = HTML.extend(choose=choose)
    source = "<head></head><body><table><tr></tr></tfoot></table></body>"
    assert "<table>[tfoot]<tr>" in outline(source, grammar)
    ((token, open_elements, candidates),) = questions
    assert (token.raw, token.column) == ("<tr>", 27)
    assert list(open_elements) == ["html", "body", "table"]
    assert (open_elements[0], open_elements[-1], open_elements[1:]) == (
        "html",
        "table",
        ["body", "table"],
    )
    assert candidates[0] == "<tbody>"
    assert {"<tfoot>", "<caption>", "</table>"} < set(candidates)
    rules = [grammar.rule(repair.rule) for repair in tagloom.parse(source, grammar=grammar).repairs]
    assert rules[1].file == __file__


def test_a_function_sees_the_inventions_so_far():
    seen = []

    def choose(token, open_elements, candidates):
        seen.append((token.kind, *open_elements[2:]))
        return candidates[0]

    assert body("<table><td>", HTML.extend(choose=choose)).startswith("<table>[tbody][tr]<td>")
    assert ("start_tag", "table", "tbody") in seen
    assert ("end", "table", "tbody", "tr") in seen


def test_a_function_that_gives_up_leaves_cruft_and_nothing_open():
    grammar = HTML.extend(choose=lambda *question: None)
    assert outline("<head></head><body><i><b></i>", grammar) == (
        "[html]<head></head><body><i><b>!</i>[/b][/i][/body][/html]"
    )


def test_a_functions_failure_propagates():
    with pytest.raises(ZeroDivisionError):
        tagloom.parse("<p>", grammar=HTML.extend(choose=lambda *question: 1 / 0))
    with pytest.raises(ValueError, match="one of its candidates"):
        tagloom.parse("<p>", grammar=HTML.extend(choose=lambda *question: "<nope>"))


def test_a_function_is_asked_a_linear_number_of_questions():
    count = 0

    def choose(*question):
        nonlocal count
        count += 1
        return close_unless_a_cell(*question)

    source = "<head></head><body>" + "<div>" * 2000 + "</ul>" * 2000
    doc = tagloom.parse(source, grammar=HTML.extend(choose=choose))
    assert sum(node.kind == "cruft" for node in doc.descendants()) == 2000
    assert count < 65_536 + 3 * len(source)


def test_a_grammar_with_a_function_pickles_and_extends():
    grammar = HTML.extend(choose=close_unless_a_cell).extend("<x> is like <b>")
    assert pickle.loads(pickle.dumps(grammar)) == grammar != HTML.extend("<x> is like <b>")
