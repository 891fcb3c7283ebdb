"""The benchmark's own machinery, which must not report a figure that means nothing."""

from xml.etree import ElementTree

import pytest

from benchmarks import chart
from benchmarks.measure import Race, WrongResultError, memory_growth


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


def test_the_charts_bars_are_to_scale():
    svg = ElementTree.fromstring(chart.draw({"A<b": {"news": 4.0, "dense": 1.0}}))
    *_, news, dense = svg.findall("{*}rect")
    assert float(news.get("width")) == 4 * float(dense.get("width"))
    assert {"A<b", "4.0×"} <= set(svg.itertext())
