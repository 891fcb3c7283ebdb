import pickle

import pytest

import tagloom
from support import each_page
from tagloom.links._columns import LinkColumns

pytest.importorskip("pyarrow")

SITE = "https://example.com/"
ODD = (
    b"<a HREF=a rel='Me, next' id=\xff\xc3\xa9 ID=2 \xc3\xa9>\xe2\x82</a><style>a{b:url(c)}</style>"
    b"<svg><a xlink:href=d viewbox=1 /></svg><img src=e alt=f srcset='g 1x'>"
)


def check(links):
    columns = LinkColumns()
    columns.extend(links)
    assert len(columns) == len(links)
    arrays = columns.take()
    for array in arrays.values():
        array.validate(full=True)
    rows = zip(*(array.to_pylist() for array in arrays.values()), strict=True)
    assert [dict(zip(arrays, row, strict=True)) for row in rows] == [
        link.as_dict() | {"attrs": [*link.attrs.items()], "rel": [*link.rel]} for link in links
    ]
    assert (len(columns), columns.nbytes) == (0, 0)


@each_page("legacy")
def test_columns_hold_what_links_do(page):
    check(list(tagloom.extract_links(page, SITE, tags="@all")))


@pytest.mark.parametrize("link_data", [True, False])
def test_every_kind_of_link(link_data):
    links = list(
        tagloom.extract_links(ODD, SITE, tags="@all", encoding="utf-8", link_data=link_data)
    )
    assert len(links) == 5
    check([*links, *pickle.loads(pickle.dumps(links))])
    check([])


def test_the_links_before_a_failure_stay():
    columns, limits = LinkColumns(), tagloom.Limits(open_elements=20)
    with pytest.raises(tagloom.LimitError):
        columns.extend(tagloom.extract_links("<img src=a>" + "<div>" * 50, SITE, limits=limits))
    assert columns.take()["url"].to_pylist() == [SITE + "a"]
