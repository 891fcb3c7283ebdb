"""Every job gets through every awkward shape. Their speed is for `python -m benchmarks scaling`."""

import pytest

import tagloom
from benchmarks import awkward
from support import each


@each("name", lambda: {name: name for name in awkward.all_shapes()})
@pytest.mark.parametrize("job", [job for job in awkward.JOBS if job != "errors"])
def test_no_text_is_lost(name, job):
    page = awkward.all_shapes()[name](300_000)
    try:
        output = awkward.JOBS[job](page)
    except tagloom.LimitError as error:
        assert (name in awkward.CLONING, error.limit) == (True, "cloned_bytes")
    else:
        assert output is None or output.count("Z") >= page.count(b"Z")
