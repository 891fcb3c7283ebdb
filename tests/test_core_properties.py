"""What the C core promises for any input, under sanitizers. These need no shared data."""

import dataclasses
import itertools
import random
import re

import pytest

import core_trace as core
from html5lib_suite import dump
from soup import soup

PIECE = 1 << 20


def vary(jobs, **changes):
    return [dataclasses.replace(job, **changes) for job in jobs]


@pytest.mark.parametrize(
    "options",
    [{}, {"reports": True}, {"recovers": True}, {"has_delimiters": True, "reports": True}],
    ids=str,
)
def test_neither_chunks_nor_the_scan_path_change_anything(options):
    # A byte at a time never takes the shortcut, so this also holds it to the states.
    jobs = [core.Job(soup(seed) + " " * 40, **options) for seed in range(2500)]
    expected = core.run(vary(jobs, chunk_size=1), "scalar")
    for path, size in itertools.product(core.scan_paths(), (0, 53)):
        lines = core.run(vary(jobs, chunk_size=size), path)
        assert [j.data for j, a, b in zip(jobs, lines, expected, strict=True) if a != b] == []
    for job, trace in zip(jobs, map(core.Trace, expected), strict=True):
        ends = list(itertools.accumulate(token.length for token in trace.tokens))
        assert [token.offset for token in trace.tokens] == [0, *ends[:-1]]
        assert ends[-1] == len(job.data.encode())


def test_reports_do_not_change_the_tree():
    jobs = [core.Job(soup(seed)) for seed in range(3000, 4000)]
    silent, reporting = core.traces(jobs), core.traces(vary(jobs, reports=True))
    assert [dump(t.document) for t in silent] == [dump(t.document) for t in reporting]


def texts(trace):
    return [token for token in trace.tokens if token.kind == core.TEXT]


@pytest.mark.parametrize(
    ("raw", "text"),
    [("\r\n", "\n"), ("&amp;", "&"), ("&#x1F600;", "😀"), ("😀", "😀"), ("</>", ""), ("< ", "< ")],
)
def test_a_long_text_is_never_cut_inside_a_unit(raw, text):
    fills = ["." * (PIECE - before) for before in range(len(raw.encode()) + 1)]
    jobs = [core.Job(f"{fill}{raw}.", builds=False) for fill in fills]
    assert core.run(jobs) == core.run(vary(jobs, chunk_size=4099))
    for fill, trace in zip(fills, core.traces(jobs), strict=True):
        assert len(texts(trace)) == 2
        assert "".join(token.fields[0] for token in texts(trace)) == f"{fill}{text}."


@pytest.mark.parametrize("opening", ["<p>", "<script><!--", "<textarea>", "<svg><![CDATA["])
def test_long_text_of_every_kind_comes_in_pieces(opening):
    job = core.Job(opening + "-x" * PIECE + "y", reports=True)
    assert core.run([job]) == core.run(vary([job], chunk_size=65537))
    (trace,) = core.traces([job])
    assert [token.length for token in texts(trace)][:2] == [PIECE, PIECE]
    assert "".join(token.fields[0] for token in texts(trace)).endswith("-x" * PIECE + "y")


def test_text_of_the_longest_length_is_one_token():
    (trace,) = core.traces([core.Job("x" * PIECE + "<p>")])
    assert [token.length for token in texts(trace)] == [PIECE]


def test_a_reference_longer_than_a_piece_stays_whole():
    job = core.Job("a&#" + "0" * 2 * PIECE + "65;b", builds=False)
    assert core.run([job]) == core.run(vary([job], chunk_size=4099))
    assert [token.fields[0] for token in texts(core.traces([job])[0])] == ["a", "A", "b"]


@pytest.mark.parametrize(("ending", "is_fostered"), [("", False), ("x", True)])
def test_long_white_space_in_a_table_goes_where_its_end_says(ending, is_fostered):
    text = " " * 2 * PIECE + " " + ending
    (trace,) = core.traces([core.Job(f"<table>{text}</table>", name="div", chunk_size=70000)])
    parent = trace.document if is_fostered else trace.document.children[0]
    assert parent.children[0].text == text


def attributes(data, **options):
    (trace,) = core.traces([core.Job(data, **options)])
    return [core.pairs(token.fields[1:]) for token in trace.tokens if token.kind == core.START_TAG]


def test_quote_recovery_looks_only_so_far_ahead():
    near, far = "<b>x</b>" + "." * (PIECE - 9), "<b>x</b>" + "." * PIECE
    assert attributes(f'<a title="{near}">', recovers=True) == [{"title": near}]
    assert attributes(f'<a title="{far}">', recovers=True) == [{"title": "<b"}]


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ('<a href="{{ url("x") }}">', {"href": '{{ url("x") }}'}),
        (
            "<a{% if a > 1 %}checked{% end %}>",
            {"{% if a > 1 %}": "", "checked": "", "{% end %}": ""},
        ),
        ("<a data-{{ k }}={{ v > 1 }}>", {"data-{{ k }}": "{{ v > 1 }}"}),
        ("<a b={{>", {"b": "{{"}),
    ],
)
def test_delimiters_hide_markup_in_a_tag(tag, expected):
    assert attributes(tag, has_delimiters=True) == [expected]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("<p>a<p>", [("virtual end", 4, "p"), ("virtual end", 7, "p")]),
        ("</i>", [("cruft", 0, "")]),
        ("<table><br></table>", [("fostered", 7, "br")]),
        ("<table><tr></tr></table>", [("virtual start", 7, "tbody"), ("virtual end", 16, "tbody")]),
        ("<b><p></b></p>", [("virtual end", 6, "b"), ("adopted", 6, "b")]),
        ("<p><b></p>x</b>", [("virtual end", 6, "b"), ("reopened", 10, "b")]),
    ],
)
def test_repairs(data, expected):
    assert core.traces([core.Job(data, name="div", reports=True)])[0].repairs == expected


def test_positions_count_characters_and_every_kind_of_line_end():
    rng = random.Random(0)
    units = ["\r", "\n", "\r\n", "é", "😀", "x", "x" * 30, "\x01"]
    texts = ["".join(rng.choices(units, k=rng.randrange(60))) for _ in range(300)]
    jobs = [core.Job(text, builds=False, reports=True) for text in texts]
    for path in core.scan_paths():
        for text, line in zip(texts, core.run(jobs, path), strict=True):
            assert core.Trace(line).errors == [
                ("control-character-in-input-stream", number, column)
                for number, row in enumerate(re.split(r"\r\n?|\n", text), 1)
                for column, character in enumerate(row, 1)
                if character == "\x01"
            ]
