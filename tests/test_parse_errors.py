"""Parse errors and repairs, as events and on a Document."""

import dataclasses
import pickle

import pytest

import tagloom
from support import chunkings, shared

DOCTYPE = "<!DOCTYPE html>\n"


class Reports:
    def __init__(self, chunks, **options):
        self.errors, self.repairs = [], []
        self.error, self.repair = self.errors.append, self.repairs.append
        tagloom.Parser(events=self, **options).parse(chunks)


@pytest.mark.parametrize(
    ("markup", "code", "column", "message"),
    [
        (
            "<div><span>é</div>",
            "unclosed-element",
            13,
            "<span> opened at 2:6 is never closed; </div> ends it",
        ),
        (
            "<div>",
            "unclosed-element",
            6,
            "<div> opened at 2:1 is never closed; the end of the input ends it",
        ),
        ("<b><i>x</b></i>", "misnested-tag", 8, "</b> is misnested with <i> opened at 2:4"),
        (
            "<p></section>",
            "stray-end-tag",
            4,
            "</section> has nothing to close in <p> opened at 2:1",
        ),
        ("<p><td>", "misplaced-start-tag", 4, "<td> is not allowed in <p> opened at 2:1"),
        ("<table>x</table>", "misplaced-text", 8, "text is not allowed in <table> opened at 2:1"),
        (
            "日本<p a a>",
            "duplicate-attribute",
            9,
            "<p> repeats an attribute; only the first one counts",
        ),
    ],
)
def test_an_error_says_what_and_where(markup, code, column, message):
    for source in (DOCTYPE + markup, (DOCTYPE + markup).encode("utf-16")):
        error = tagloom.parse(source).errors[0]
        assert (error.code, error.line, error.column, error.message) == (code, 2, column, message)
        assert str(error) == f"line 2, column {column}: {message}"


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
def test_offsets_index_the_source(encoding):
    def index(part):
        before = markup[: markup.index(part)]
        return len(before.encode(encoding) if encoding else before)

    markup = DOCTYPE + "é<div>é<span>é</div>."
    (error,) = tagloom.parse(markup.encode(encoding) if encoding else markup).errors
    assert (error.offset, error.span) == (index("</div>"), (index("</div>"), index(".")))
    assert (error.element, error.opened, error.rule) == ("span", (2, 8, index("<span>")), None)
    assert (error.token_kind, error.token_name) == ("end_tag", "div")


def test_repairs():
    markup = DOCTYPE + "<body><p><b>a<p>b</b></q><table>c<tr></table><i><div></i></div>"
    messages = {repair.kind: repair.message for repair in tagloom.parse(markup).repairs[::-1]}
    assert messages == {
        "virtual_start": "<html> is supplied before <body>",
        "virtual_end": "<head> opened at 2:1 gets its end tag before <body>",
        "reopened": "<b> is opened again before text",
        "cruft": "</q> does not fit here",
        "fostered": "text cannot be directly inside a table, and is moved before it",
        "adopted": "<i> opened at 2:46 is rearranged, because </i> is misnested",
    }


def as_in_a_stream(report):
    opened = report.opened and report.opened._replace(offset=None)
    return dataclasses.replace(report, opened=opened)


def test_events_and_the_document_agree_for_any_chunks():
    markup = "é<b><p a=1 a=\0>&#0;&copy</b><!-- -- ><table>x</q>--><table> x<svg><a/ b"
    document = tagloom.parse(markup)
    assert len(document.errors) > 8
    for chunks in chunkings(markup):
        reports = Reports(chunks)
        assert reports.errors == [as_in_a_stream(error) for error in document.errors]
        assert reports.repairs == [as_in_a_stream(repair) for repair in document.repairs]


def test_every_report_of_the_tree_suite_has_a_full_message():
    codes = set()
    for path in shared("html5lib-tests/tree-construction").glob("*.dat"):
        for case in path.read_bytes().split(b"#data\n")[1:]:
            document = tagloom.parse(case.partition(b"\n#errors")[0], encoding="utf-8")
            for report in (*document.errors, *document.repairs):
                assert "None" not in report.message, case
                assert "an element" not in report.message, case
            codes.update(error.code for error in document.errors)
    assert len(codes) > 45


@pytest.mark.parametrize(
    "entry",
    [
        tagloom.parse,
        lambda markup, strict: list(tagloom.tokenize(markup, strict=strict)),
        lambda markup, strict: tagloom.Parser(strict=strict).parse(markup),
        lambda markup, strict: tagloom.Parser(events=object(), strict=strict).parse(markup),
    ],
)
def test_strict_raises_the_first_error(entry):
    entry(DOCTYPE + "<title>a</title><ul><li>b</ul>", strict=True)
    with pytest.raises(tagloom.ParseError) as caught:
        entry(DOCTYPE + "<p>&copy </q>", strict=True)
    error = caught.value
    assert (error.code, error.column) == ("missing-semicolon-after-character-reference", 9)
    copy = pickle.loads(pickle.dumps(error))
    assert (copy, str(copy)) == (error, str(error))
