"""A table as a grid: https://html.spec.whatwg.org/#forming-a-table"""

import itertools
from collections.abc import Iterator

from tagloom import Element
from tagloom._vocabulary import TABLE_CELLS, TABLE_SECTIONS
from tagloom.data._elements import children_named, expect, whole_number

_MOST_COLUMNS_SPANNED = 1000
_MOST_ROWS_SPANNED = 65534


def table_rows(table: Element, *, max_cells: int = 10_000_000) -> list[list[str]]:
    """The readable text of each cell, repeated in every place that it spans, in rows of one length.

    Footers come last. A table within a cell is left out of its text. Spans can make a grid far
    larger than its markup, so one of more than `max_cells` places raises ValueError.
    """
    expect(table, "table")
    groups = list(_row_groups(table))
    height = sum(map(len, groups))
    grid: list[list[str | None]] = []
    for rows in groups:
        slots: list[list[str | None]] = [[] for _ in rows]
        for y, row in enumerate(rows):
            x = 0
            for cell in children_named(row, TABLE_CELLS):
                while x < len(slots[y]) and slots[y][x] is not None:
                    x += 1
                width, depth = _spans(cell)
                if (x + width) * height > max_cells:
                    raise ValueError(
                        f"the table spans more than {max_cells:,} cells; "
                        "to allow more, pass max_cells"
                    )
                text = cell.readable_text(exclude="table")
                for covered in slots[y : y + depth if depth else None]:
                    _cover(covered, x, width, text)
                x += width
        grid += slots
    longest = max(map(len, grid), default=0)
    return [[text or "" for text in row] + [""] * (longest - len(row)) for row in grid]


def _row_groups(table: Element) -> Iterator[list[Element]]:
    """No cell spans two of them."""
    footers = []
    children = children_named(table, TABLE_SECTIONS | {"tr"})
    for tag, run in itertools.groupby(children, lambda child: child.tag.lower()):
        if tag == "tr":
            yield list(run)
            continue
        groups = [list(children_named(section, ["tr"])) for section in run]
        if tag == "tfoot":
            footers += groups
        else:
            yield from groups
    yield from footers


def _spans(cell: Element) -> tuple[int, int]:
    """Columns and rows. No rows stands for all that are left in the group."""
    columns, rows = whole_number(cell.get("colspan")), whole_number(cell.get("rowspan"))
    return (
        min(columns or 1, _MOST_COLUMNS_SPANNED),
        1 if rows is None else min(rows, _MOST_ROWS_SPANNED),
    )


def _cover(row: list[str | None], start: int, width: int, text: str) -> None:
    """Where cells overlap, the earlier one stays."""
    row += [None] * (start + width - len(row))
    row[start : start + width] = [
        text if old is None else old for old in row[start : start + width]
    ]
