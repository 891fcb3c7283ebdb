"""Links as Arrow arrays, with no Python object for each value."""

from collections.abc import Iterable
from typing import Any

from tagloom._core.links import Columns
from tagloom._extras import require
from tagloom.links._link import Link


class LinkColumns:
    """Gathers links, from any number of pages."""

    def __init__(self) -> None:
        self._columns = Columns()

    def __len__(self) -> int:
        return len(self._columns)

    @property
    def nbytes(self) -> int:
        return self._columns.nbytes

    def extend(self, links: Iterable[Link]) -> None:
        """If `links` raises, those that it gave before stay."""
        self._columns.extend(links)

    def take(self) -> dict[str, Any]:
        """An array for each field of `Link.as_dict`. It is then empty."""
        arrow = require("pyarrow", "batch")
        columns, self._columns = self._columns.buffers(), Columns()

        def array(name: str, kind: Any, parts: tuple[int, ...], *children: Any) -> Any:
            length, *buffers = columns[name]
            chosen = [arrow.py_buffer(buffers[part]) for part in parts]
            return arrow.Array.from_buffers(kind, length, chosen, children=children or None)

        def strings(name: str) -> Any:
            return array(name, arrow.string(), (_VALIDITY, _OFFSETS, _DATA))

        def numbers(name: str) -> Any:
            return array(name, arrow.int64(), (_VALIDITY, _DATA))

        mapping = arrow.map_(arrow.string(), arrow.string())
        # PyArrow 16 aborts on keys whose nulls have not been counted.
        count, *buffers = columns["attribute_names"]
        keys = arrow.StringArray.from_buffers(
            count, arrow.py_buffer(buffers[_OFFSETS]), arrow.py_buffer(buffers[_DATA]), null_count=0
        )
        pairs = arrow.StructArray.from_arrays(
            [keys, strings("attribute_values")], fields=[mapping.key_field, mapping.item_field]
        )
        words = arrow.list_(arrow.string())
        return {
            **{name: strings(name) for name in ("url", "referrer", "tag", "attribute")},
            "attrs": array("attrs", mapping, (_VALIDITY, _OFFSETS), pairs),
            "rel": array("rel", words, (_VALIDITY, _OFFSETS), strings("rel_words")),
            "line": numbers("line"),
            "column": numbers("column"),
            "text": strings("text"),
        }


_VALIDITY, _OFFSETS, _DATA = range(3)
