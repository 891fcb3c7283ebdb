"""When a selectedcontent is filled and emptied. The expected trees are Chromium's."""

import pytest

import tagloom
from tagloom.adapters import to_etree

FILLED = "<select><option>a</option><div><selectedcontent>old</selectedcontent></div>"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        # A selected option empties it on opening, and so removes itself if it lies within.
        ("<select><selectedcontent>old<option>a", ""),
        ("<select><selectedcontent><div><option>a</option><option>b</div>c", "c"),
        ("<select><selectedcontent><option>a</selectedcontent><option>b", "b"),
        ("<select><option>a</option><selectedcontent><option>b", "ab"),
        # The adoption agency inserts a block anew, with all that it holds.
        ("<select><b><button><selectedcontent>old</b>", ""),
        ("<select><selectedcontent><b><div><option>a</b>", "a"),
        (f"<b><div>{FILLED}</select></b>", "a"),
        (f"<b>{FILLED}</select><div></b>", "aold"),
    ],
)
def test_its_text(page, text):
    assert tagloom.parse(page).select_one("selectedcontent").text == text
    assert "".join(next(to_etree(page).iter("selectedcontent")).itertext()) == text


def test_in_a_template_only_the_end_of_an_option_fills_it():
    page = (
        "<template><select><selectedcontent></selectedcontent><option>a</option><selectedcontent>"
    )
    html = tagloom.parse(page).html
    assert "<selectedcontent>a</selectedcontent><option>a</option><selectedcontent></" in html


def test_refilling_counts_as_cloning():
    page = "<b><i><u>" * 40 + "<div><select>" + "<selectedcontent></selectedcontent>" * 500
    with pytest.raises(tagloom.LimitError, match="cloned_bytes"):
        tagloom.parse(
            page + "</select>" + "</u></i></b>" * 40,
            limits=tagloom.Limits(cloned_bytes=10_000, cloned_ratio=0),
        )


def test_refills_are_not_counted_as_part_of_the_option():
    page = "<select>" + "<selectedcontent></selectedcontent>" * 14
    page += "<selectedcontent><b><i><u><s><div><option selected>x</b></i></u></s>"
    assert len(tagloom.parse(page, limits=tagloom.Limits(cloned_bytes=10_000)).html) < 1000
