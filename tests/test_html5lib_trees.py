"""The tree cases through the public interface. test_core_html5lib.py runs them on every path."""

import pytest

import tagloom
from html5lib_suite import dump, tree_cases
from support import chunked, each_case

# These have no doctype, which is an error in every other case, yet their lists are empty.
ERRORS_NOT_LISTED = {f"webkit02.dat {number}" for number in range(45, 50)}


def parse(case, source, scripting):
    if case.context:
        return tagloom.parse_fragment(source, context=case.context, scripting=scripting)
    return tagloom.parse(source, scripting=scripting)


@pytest.mark.parametrize(
    "as_source",
    [str, str.encode, lambda data: chunked(data.encode(), 1), lambda data: chunked(data, 1)],
    ids=["str", "bytes", "bytewise", "characterwise"],
)
def test_trees(as_source):
    failures = [
        case.name
        for case in tree_cases()
        for scripting in case.scripting
        if dump(parse(case, as_source(case.data), scripting)) != case.tree
    ]
    assert not failures


def test_a_case_has_errors_exactly_when_it_lists_some():
    differing = {
        case.name
        for case in tree_cases()
        for scripting in case.scripting
        if bool(parse(case, case.data, scripting).errors) != bool(case.errors)
    }
    assert differing == ERRORS_NOT_LISTED


@each_case("standard-2026")
def test_rules_of_2026(case):
    doc = tagloom.parse(case["input"])
    assert (dump(doc), doc.root.html) == (case["tree"], case["html"])


@each_case("reports", kind="tree")
def test_faults_reported_against_other_parsers(case):
    assert tagloom.parse(case["input_latin1"].encode("latin-1")).root.html == case["html"]
