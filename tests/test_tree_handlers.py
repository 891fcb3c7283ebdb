"""Parser(tree=handler), through the example handler."""

import collections
import contextlib
import gc
import itertools
import runpy
import subprocess
import sys
from types import SimpleNamespace

import pytest

import tagloom
from html5lib_suite import dump, tree_cases
from soup import soup
from support import ROOT, SAMPLE, chunked

EXAMPLE = ROOT / "examples" / "tree_handler.py"
Handler = runpy.run_path(str(EXAMPLE))["Handler"]

# It takes every method of the protocol, and every hook.
BUSY_PAGE = (
    "<!doctype html><?a b><!--c--><meta charset=latin1><script>s</script><body><form><input>"
    "<b><i><p>x</b>y<table>z<br></table><body id=1><template><td>t</template><select><button>"
    "<selectedcontent>old</selectedcontent></button><option><u>new</u></option></select>"
)


def like_ours(node):
    """The example's node, with the attributes that `dump` reads."""
    assert all(child.parent is node for child in node.children)
    return SimpleNamespace(
        **{**vars(node), "children": list(map(like_ours, node.children))},
        tag=node.name,
        target=node.name,
        public_id=node.attrs.get("public"),
        system_id=node.attrs.get("system"),
    )


class Counting(Handler):
    """Also checks that the parser uses no node without a reference. The call numbered `failing`
    raises."""

    def __init__(self, failing=None):
        self.counts, self.calls, self.failing, self.document = collections.Counter(), [], failing, 0
        for name in (*tagloom.TreeHandler.__abstractmethods__, "ref", "unref", *self.HOOKS):
            setattr(self, name, self.watched(name))

    HOOKS = ("set_quirks_mode", "associate_form", "set_encoding", "finish_script")

    def watched(self, name):
        method = getattr(Handler(), name, lambda *args: None)

        def call(*args):
            self.calls.append(name)
            nodes = [arg for arg in args if hasattr(arg, "kind") and arg.kind != "document"]
            assert name == "ref" or all(self.counts[node] > 0 for node in nodes)
            if name == "unref":
                self.counts[args[0]] -= 1
            if len(self.calls) == self.failing:
                raise ZeroDivisionError
            if name == "ref":
                self.counts[args[0]] += 1
            return method(*args)

        return call

    @property
    def held(self):
        assert min(self.counts.values(), default=0) >= 0
        return self.counts.total()


def built(source, **options):
    handler = Counting()
    document = tagloom.Parser(tree=handler, **options).parse(source)
    assert handler.held == 0
    return like_ours(document)


def test_the_example_passes_every_tree_case_and_references_balance():
    wrong = [
        case.name
        for case in tree_cases()
        for scripting in case.scripting
        if dump(built(case.data, context=case.context, scripting=scripting)) != case.tree
    ]
    assert wrong == []


def test_it_builds_what_parse_does_from_any_chunks():
    for seed in range(1000):
        page = soup(seed)
        assert dump(built(chunked(page, seed % 7 + 1))) == dump(tagloom.parse(page)), page


def test_a_table_that_a_selectedcontent_loses_fosters_nothing_out_of_the_tree():
    page = "<select><selectedcontent><table><td><option>a</option></td>b<br>"
    assert dump(built(page)) == dump(tagloom.parse(page))


def outlines(parent):
    return [outline(node) for node in parent.children]


def outline(node):
    if node.kind == "element":
        return node.tag, dict(node.attrs), outlines(node)
    return node.kind, node.kind in ("doctype", "cruft") or node.text


@pytest.mark.parametrize("grammar", ["html", "jinja", "components"])
def test_a_grammar_builds_what_parse_does(grammar):
    # A Document hides "</>" in the text before it, if there is any.
    for page in (soup(seed).replace("</>", "<br></>") for seed in range(200)):
        expected = outlines(tagloom.parse(page, grammar=grammar))
        assert outlines(built(page, grammar=grammar)) == expected, page
    (cell, cruft) = built("<td>x</td></i >", grammar="html", context="TR").children
    assert (cell.tag, cruft.kind, cruft.text) == ("td", "cruft", "</i >")


def test_the_tree_grows_as_input_arrives():
    class Keeping(Handler):
        def create_document(self):
            self.document = super().create_document()
            return self.document

    handler = Keeping()
    parser = tagloom.Parser(tree=handler)
    parser.feed("<p>one</p><p")
    assert dump(like_ours(handler.document)).endswith('"one"')
    assert parser.close() is handler.document


def test_a_template_can_keep_its_contents_apart():
    class Apart(Handler):
        def template_contents(self, template):
            template.contents = self.create_document()
            return template.contents

    (template,) = tagloom.Parser(tree=Apart(), context="p").parse("<template>x<td>").children
    assert template.children == []
    assert [node.kind for node in template.contents.children] == ["text", "element"]


def hook_calls(name, source, **options):
    handler, calls = Handler(), []
    setattr(handler, name, lambda *args: calls.append(args))
    tagloom.Parser(tree=handler, **options).parse(source)
    return calls


def test_quirks_mode():
    limited = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN">'
    for page, mode in (
        ("x", "quirks"),
        (limited, "limited-quirks"),
        ("<!doctype html>", "no-quirks"),
    ):
        assert hook_calls("set_quirks_mode", page) == [(mode,)]


def test_form_association():
    page = "<input id=a><table><form id=f><td><input id=b><input form=g></form><input id=c>"
    calls = hook_calls("associate_form", page)
    assert [(control.attrs["id"], form.attrs["id"]) for control, form in calls] == [("b", "f")]


@pytest.mark.parametrize("size", [1, 1000])
def test_the_encoding_is_told_once_and_before_it_matters(size):
    assert hook_calls("set_encoding", chunked(b"<p>plain", size)) == [("utf-8",)]
    page = b"<title>a</title><meta charset=koi8-r><p>\xc4\xc1"
    assert hook_calls("set_encoding", chunked(page, size)) == [("koi8-r",)]
    handler = Counting()
    tagloom.Parser(tree=handler).parse(chunked(page, size))
    assert "create_element" in handler.calls[handler.calls.index("set_encoding") :]


def test_a_finished_script_can_write_and_pause():
    class Running(Handler):
        def finish_script(self, script):
            parser.insert(script.children[0].text)
            parser.pause()

    parser = tagloom.Parser(tree=Running(), context="div")
    parser.feed("<script><b>x</script>y<script>unfinished")
    assert parser.close() is None
    expected = tagloom.parse_fragment("<script><b>x</script><b>xy<script>unfinished")
    assert dump(like_ours(parser.resume())) == dump(expected)


def test_events_come_beside_the_tree():
    errors = []
    document = built("<!doctype html></i>x", events=SimpleNamespace(error=errors.append))
    assert dump(document).endswith('"x"')
    assert [error.code for error in errors] == ["stray-end-tag"]


def test_references_balance_whichever_call_raises():
    whole = Counting()
    tagloom.Parser(tree=whole).parse(BUSY_PAGE)
    assert set(whole.calls) == {
        *tagloom.TreeHandler.__abstractmethods__,
        *whole.HOOKS,
        "ref",
        "unref",
    }
    for failing in range(2, len(whole.calls) + 1):
        handler = Counting(failing)
        parser = tagloom.Parser(tree=handler)
        with pytest.raises(ZeroDivisionError):
            parser.parse(BUSY_PAGE)
        assert handler.held == 0
        assert set(handler.calls[failing:]) <= {"unref"}
        with pytest.raises(RuntimeError, match="make a new parser"):
            parser.feed("x")


@pytest.mark.parametrize("grammar", [None, "html"])
def test_references_balance_after_a_limit(grammar):
    handler = Counting()
    parser = tagloom.Parser(tree=handler, grammar=grammar, limits=tagloom.Limits(open_elements=9))
    with pytest.raises(tagloom.LimitError, match="open_elements"):
        parser.feed("<div>" * 20)
    assert len(handler.counts) >= 9
    assert handler.held == 0
    with pytest.raises(RuntimeError, match="make a new parser"):
        parser.close()


@pytest.mark.parametrize("ending", ["dropped", "dropped in a cycle", "stopped"])
def test_references_balance_when_the_parse_is_left_unfinished(ending):
    counts = collections.Counter()

    class Tallying(Handler):
        def ref(self, node):
            counts[node] += 1

        def unref(self, node):
            counts[node] -= 1

    handler = Tallying()
    parser = tagloom.Parser(tree=handler)
    parser.feed(BUSY_PAGE + "<template><p>")
    assert counts.total() > 5
    if ending == "stopped":
        parser.stop()
        assert parser.close().kind == "document"
    else:
        handler.parser = parser if ending == "dropped in a cycle" else None
        del parser, handler
        gc.collect()
    assert set(counts.values()) == {0}


def test_only_open_elements_are_held():
    handler = Counting()
    parser = tagloom.Parser(tree=handler)
    parser.feed("<p>x<br><!---->" * 500)
    assert handler.held == 4  # html, head, body and the last p


@pytest.mark.parametrize(
    "misuse", [lambda p: p.feed("x"), lambda p: p.close(), lambda p: p.parse("")]
)
@pytest.mark.parametrize("method", ["append", "unref", "finish_script"])
def test_a_handler_cannot_feed_its_own_parser(method, misuse):
    handler, once = Handler(), itertools.count()
    setattr(handler, method, lambda *args: next(once) or misuse(parser))
    parser = tagloom.Parser(tree=handler)
    with pytest.raises(RuntimeError, match="own handler"):
        parser.feed(BUSY_PAGE)


def test_no_use_of_the_parser_from_unref_does_harm():
    class Meddling(Handler):
        def unref(self, node):
            for action in (parser.stop, parser.close, parser.resume, lambda: parser.feed("<p>")):
                with contextlib.suppress(RuntimeError):
                    action()

    parser = tagloom.Parser(tree=Meddling())
    assert parser.parse(BUSY_PAGE).kind == "document"


def test_wrong_handlers_and_options_are_refused_at_once():
    with pytest.raises(TypeError, match="lacks add_attributes, append, clone"):
        tagloom.Parser(tree=object())
    with pytest.raises(TypeError, match=r"try Handler\(\)"):
        tagloom.Parser(tree=Handler)
    handler = Handler()
    handler.create_cruft = None
    with pytest.raises(TypeError, match="lacks create_cruft"):
        tagloom.Parser(tree=handler, grammar="html")
    with pytest.raises(ValueError, match="element's name"):
        tagloom.Parser(tree=handler, context="<tr>")
    with pytest.raises(ValueError, match="balanced"):
        tagloom.Parser(tree=handler, balanced=True)
    with pytest.raises(ValueError, match="parse_fragment"):
        tagloom.Parser(context="tr")


def test_the_example_runs():
    output = subprocess.check_output([sys.executable, EXAMPLE, SAMPLE], text=True)
    assert "\n  element html\n    element head\n" in output
