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
    # Each is as long as cells have covered it so far.
    columns: list[list[str]] = []
    group_end = 0
    for rows in groups:
        group_end += len(rows)
        for y, row in enumerate(rows, group_end - len(rows)):
            x = 0
            for cell in children_named(row, TABLE_CELLS):
                while x < len(columns) and len(columns[x]) > y:
                    x += 1
                width, depth = _spans(cell)
                if (x + width) * height > max_cells:
                    raise ValueError(
                        f"the table spans more than {max_cells:,} cells; "
                        "to allow more, pass max_cells"
                    )
                text = cell.readable_text(exclude="table")
                end = min(y + depth, group_end) if depth else group_end
                while len(columns) < x + width:
                    columns.append([])
                for column in columns[x : x + width]:
                    column += [""] * (y - len(column))
                    # Where cells overlap, the earlier one stays.
                    column += [text] * (end - len(column))
                x += width
    grid = [list(row) for row in itertools.zip_longest(*columns, fillvalue="")]
    return grid + [[""] * len(columns) for _ in range(height - len(grid))]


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
