"""What tests in every area use: the shared data, ways to cut input, and the command."""

import contextlib
import io
import json
import os
import random
import subprocess
import sys
from unittest import mock

import pytest

from benchmarks import corpus
from benchmarks.corpus import ROOT, SHARED
from tagloom.cli import main

SAMPLE = ROOT / "examples" / "sample.html"
IN_CI = bool(os.environ.get("CI"))
NO_SHARED = f"the test data is not at {SHARED}"

# In CI the run stops before any test if the folder is missing: see conftest.py.
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=NO_SHARED)


def unavailable(reason):
    """Skips a test that lacks something, except in CI, which must have everything."""
    if IN_CI:
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative=""):
    """A path in the shared folder. Call it inside a test, which is skipped without the folder."""
    if not SHARED.is_dir():
        unavailable(NO_SHARED)
    return SHARED / relative


def downloaded(requirement, *, sdist=False):
    """The folder of another project's release. Without PyPI, the test is skipped."""
    try:
        return corpus.downloaded(requirement, sdist=sdist)
    except OSError as error:
        unavailable(str(error))


def pages(*sets):
    """The bytes of each page by name, from "news", "dense" and "legacy", or from all."""
    shared()
    paths = corpus.page_paths(*sets)
    assert paths, f"no pages in {sets}"
    return {f"{path.parent.name}/{path.stem}": corpus.read_page(path) for path in paths}


def shapes():
    """Generators of awkward documents by name: `shapes()["deep_div"](size)` gives bytes."""
    shared()
    return corpus.shapes()


def cases(name, **fields):
    """The rows of cases/NAME.json that have the given fields: `cases("reports", kind="tree")`."""
    rows = json.loads(shared(f"cases/{name}.json").read_bytes())
    rows = [row for row in rows if fields.items() <= row.items()]
    assert rows, f"no {name} case has {fields}"
    return rows


def each(argument, load):
    """Parametrizes a test over the dict that `load` reads from the shared folder."""
    if not SHARED.is_dir():
        return pytest.mark.parametrize(argument, [pytest.param(None, marks=needs_shared)])
    values = load()
    return pytest.mark.parametrize(argument, values.values(), ids=values.keys())


def each_page(*sets):
    """Runs a test for every `page`, as bytes."""
    return each("page", lambda: pages(*sets))


def each_shape():
    """Runs a test for every `shape`, a function from a size to bytes."""
    return each("shape", shapes)


def each_case(name, **fields):
    """Runs a test for every `case` that `cases` gives."""

    def load():
        rows = cases(name, **fields)
        return {f"{number}-{row.get('name', name)}": row for number, row in enumerate(rows)}

    return each("case", load)


def chunked(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def randomly_chunked(data, seed=0, longest=4096):
    """Cuts into pieces of which many are tiny and some are empty."""
    generator, pieces, start = random.Random(seed), [], 0
    while start < len(data):
        size = generator.randint(0, generator.choice((2, min(16, longest), longest)))
        pieces.append(data[start : start + size])
        start += size
    return pieces


def chunkings(data):
    """Several lists of chunks that join to `data`. Long input is spared the finest cuts."""
    short = len(data) <= 4096
    yield [data]
    for size in (1, 2, 3, 7, 64) if short else (509, 65536):
        yield chunked(data, size)
    yield randomly_chunked(data, longest=16 if short else 4096)


COMMAND = (sys.executable, "-m", "tagloom")


def run_cli(*arguments, stdin=b"", cwd=None, env=None):
    """Runs `tagloom` in a new process. The result has `returncode`, and bytes in `stdout` and
    `stderr`. A traceback fails the test."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=300,
    )
    assert b"Traceback" not in result.stderr, result.stderr.decode(errors="replace")
    return result


def run_in_process(*arguments, stdin=b""):
    """Like `run_cli`, but in this process, which is much quicker."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)))),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = main([str(argument) for argument in arguments])
    return subprocess.CompletedProcess(
        arguments, status, out.buffer.getvalue(), err.buffer.getvalue()
    )
