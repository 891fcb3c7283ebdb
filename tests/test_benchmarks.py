"""The benchmark's own machinery, which must not report a figure that means nothing."""

import re
from xml.etree import ElementTree

import pytest

from benchmarks import chart
from benchmarks.__main__ import AREAS, find_jobs
from benchmarks.measure import Race, WrongResultError, memory_growth
from support import ROOT


def test_a_race_needs_results_that_agree():
    inputs = ["A", "b", "C", "D"]
    with pytest.raises(WrongResultError, match="1 of 4"):
        Race("case", "Case", str.upper, {"peer": str}).speeds(inputs, 1)
    tolerant = Race("case", "Case", str.upper, {"peer": str}, tolerance=0.25)
    assert tolerant.speeds(inputs, 1).keys() == {"tagloom", "peer"}


def allocate(size):
    len(b"x" * size * 2)  # Preparation does not count.
    return lambda: len(b"x" * size)


def test_memory_growth_sees_the_jobs_peak_alone():
    growth, size = memory_growth(allocate, 40_000_000)
    assert growth == pytest.approx(size, rel=0.1)


def test_the_charts_bars_are_to_scale_and_a_loss_points_the_other_way():
    svg = ElementTree.fromstring(chart.draw({"tree.parse": {"news": 4.0, "dense": 0.5}}))
    *_, win, loss = (
        (float(bar.get("x")), float(bar.get("width"))) for bar in svg.findall("{*}rect[@x]")
    )
    assert win[1] == pytest.approx(2 * loss[1], abs=0.2)
    assert sum(loss) == pytest.approx(win[0], abs=0.2)
    assert {"4.0×", "0.50×"} <= set(svg.itertext())


def test_the_chart_and_the_manual_name_jobs_that_exist_and_every_race_has_its_figure():
    jobs = dict(find_jobs([], with_slow=True))
    page = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    named = set(re.findall(rf"`((?:{'|'.join(AREAS)})\.\w+)`", page))
    assert {name for group in chart.SHOWN.values() for name in group} <= named <= jobs.keys()
    assert {name for name, job in jobs.items() if isinstance(job, Race)} <= named
