"""The C core against html5lib-tests, under sanitizers: whole and bytewise, on every scan path."""

import dataclasses
import json
import re

import pytest

import core_trace as core
from html5lib_suite import dump, tree_cases
from support import cases, shared

OUTDATED_CODE = "unexpected-question-mark-instead-of-tag-name"


def unescape(value):
    if isinstance(value, str):
        return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), value)
    return [unescape(item) for item in value] if isinstance(value, list) else value


def in_characters(data, line, column):
    """The suite counts a column in UTF-16 units."""
    text, units = re.split(r"\r\n?|\n", data)[line - 1], 0
    for count, character in enumerate(text):
        if units >= column - 1:
            return count + 1
        units += 2 if ord(character) > 0xFFFF else 1
    return len(text) + column - units


def with_instructions(data, output, errors):
    """The results, by today's rule, for a case that starts with "<?" and holds one token."""
    errors = [error for error in errors if error[0] != OUTDATED_CODE]
    target, rest = re.fullmatch(r"(?s)<\?([A-Za-z_][A-Za-z0-9_-]*)?(.*)", data).groups()
    column = len(data) - len(rest) + 1
    if rest and not target:
        code = "invalid-first-character-of-processing-instruction-target"
    elif rest and rest[0] not in " \t\n\f\r?>":
        code = "invalid-processing-instruction-target"
    elif ">" not in rest:
        return [], [*errors, ("eof-in-processing-instruction", 1, len(data) + 1)]
    else:
        text = rest[: rest.index(">")].removesuffix("?").lstrip()
        return [["Instruction", target, text], *output[1:]], errors
    place = sum(other.endswith("input-stream") for other, _, _ in errors)
    return output, [*errors[:place], (code, 1, column), *errors[place:]]


def tokenizer_cases():
    count = 0
    for path in sorted(shared("html5lib-tests/tokenizer").glob("*.test")):
        for case in json.loads(path.read_bytes()).get("tests", []):
            count += 1
            data, output = case["input"], case["output"]
            if case.get("doubleEscaped"):
                data, output = unescape(data), unescape(output)
            errors = [
                (error["code"], error["line"], in_characters(data, error["line"], error["col"]))
                for error in case.get("errors", [])
            ]
            if any(code == OUTDATED_CODE for code, _, _ in errors):
                output, errors = with_instructions(data, output, errors)
            for state in case.get("initialStates", ["Data state"]):
                job = core.Job(
                    data,
                    builds=False,
                    content=state.removesuffix(" state"),
                    name=case.get("lastStartTag", ""),
                    reports=True,
                )
                yield job, output, errors
    assert count == 6806


def suite_tokens(tokens):
    output = []
    for kind, _, _, flags, fields in tokens:
        if kind == core.TEXT and output and output[-1][0] == "Character":
            output[-1][1] += fields[0]
        elif kind == core.TEXT and fields[0]:
            output.append(["Character", fields[0]])
        elif kind == core.START_TAG:
            output.append(["StartTag", fields[0], core.pairs(fields[1:])] + [True] * (flags & 1))
        elif kind == core.END_TAG:
            output.append(["EndTag", fields[0]])
        elif kind == core.COMMENT:
            output.append(["Comment", fields[0]])
        elif kind == core.INSTRUCTION:
            output.append(["Instruction", *fields])
        elif kind == core.DOCTYPE:
            output.append(["DOCTYPE", fields[0] or None, fields[1], fields[2], not fields[3]])
    return output


def traces_on_every_path(jobs):
    """The jobs' traces, once they prove the same for each path, whole and a byte at a time."""
    expected = core.run(jobs)
    for path in core.scan_paths():
        for size in (0, 1):
            lines = core.run([dataclasses.replace(job, chunk_size=size) for job in jobs], path)
            differing = [j.data for j, a, b in zip(jobs, lines, expected, strict=True) if a != b]
            assert not differing, (path, size)
    return [core.Trace(line) for line in expected]


def test_tokenizer_cases():
    jobs, outputs, errors = zip(*tokenizer_cases(), strict=True)
    failures = []
    for job, output, expected, trace in zip(
        jobs, outputs, errors, traces_on_every_path(jobs), strict=True
    ):
        expected.sort(key=lambda error: error[1:])
        if (suite_tokens(trace.tokens), trace.errors) != (output, expected):
            failures.append((job.data, suite_tokens(trace.tokens), trace.errors, output, expected))
        assert sum(t.length for t in trace.tokens) == len(job.data.encode("utf-8", "surrogatepass"))
    assert not failures


@pytest.mark.parametrize("reports", [False, True])
def test_tree_cases(reports):
    runs = [(case, scripting) for case in tree_cases() for scripting in case.scripting]
    jobs = [core.Job(c.data, name=c.context or "", scripting=s, reports=reports) for c, s in runs]
    failures = [
        (case.name, case.data, dump(trace.document), case.tree)
        for (case, _), trace in zip(runs, traces_on_every_path(jobs), strict=True)
        if dump(trace.document) != case.tree
    ]
    assert not failures


def test_rules_of_2026():
    rows = cases("standard-2026")
    traces = traces_on_every_path([core.Job(row["input"]) for row in rows])
    assert [dump(trace.document) for trace in traces] == [row["tree"] for row in rows]
