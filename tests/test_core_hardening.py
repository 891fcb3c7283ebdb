"""Running out of memory, and what fuzzing has found. The jobs are those of fuzz/."""

import os
import subprocess
import sys

import pytest

from fuzz import targets


@pytest.mark.parametrize("name", targets.TARGETS)
def test_each_allocation_may_fail_and_past_findings_stay_fixed(name, tmp_path):
    inputs = [*targets.write_seeds(tmp_path, 100), *targets.findings(name)]
    command = [*targets.build(name, "fuzz/exhaust.c"), *inputs]
    result = subprocess.run(command, capture_output=True, errors="replace")
    # It names each input before trying it.
    assert result.returncode == 0, result.stderr[result.stderr.rfind(str(tmp_path)) :]
    assert int(result.stdout) > len(inputs)


EXHAUSTING = """
import re, resource, runpy, sys
import tagloom

def cap_memory():
    used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
    resource.setrlimit(resource.RLIMIT_AS, (used + (48 << 20), -1))

limits = tagloom.Limits(held_bytes=1 << 40, open_elements=1 << 30, tree_bytes=1 << 31)
{setup}
cap_memory()
try:
{job}
except MemoryError:
    pass
else:
    sys.exit("memory did not run out")
{aftermath}
assert len(tagloom.parse("<p>" * 100_000).select("p")) == 100_000, "the memory is not back"
"""
REFUSAL = """
try:
    parser.feed("x")
except RuntimeError as error:
    assert "make a new parser" in str(error), error
else:
    sys.exit("the parser went on")
"""
HANDLER = "runpy.run_path(sys.argv[1])['Handler']()"


def exhaust(setup, job, aftermath=""):
    code = EXHAUSTING.format(setup=setup, job=f"    {job}", aftermath=aftermath)
    example = targets.ROOT / "examples" / "tree_handler.py"
    result = subprocess.run([sys.executable, "-c", code, example], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


needs_a_cap = pytest.mark.skipif(
    not os.path.exists("/proc/self/status"), reason="the cap on memory is set as Linux does it"
)


@needs_a_cap
@pytest.mark.parametrize(
    ("options", "start", "piece"),
    [
        ("events=object()", "<!--", "x"),
        ("events=object()", "", "<div>"),
        ("events=object(), grammar='html'", "", "<div>"),
        (f"tree={HANDLER}", "<a title='", "x"),
    ],
)
def test_a_parser_out_of_memory_says_so_frees_it_and_takes_no_more(options, start, piece):
    exhaust(
        f"parser = tagloom.Parser({options}, limits=limits); parser.feed({start!r})",
        f"for _ in range(2000): parser.feed({piece!r} * 100_000)",
        REFUSAL,
    )


@needs_a_cap
@pytest.mark.parametrize(
    ("setup", "job"),
    [
        ("page = b'<br>' * 4_000_000", "tagloom.parse(page)"),
        ("document = tagloom.parse(b'&' * 30_000_000)", "document.html"),
    ],
)
def test_a_tree_out_of_memory_gives_no_partial_result(setup, job):
    exhaust(setup, job)
