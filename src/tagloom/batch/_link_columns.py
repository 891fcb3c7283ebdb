"""Links on their way to Parquet, as columns, with no dict for each."""

import itertools
from collections.abc import Iterator
from typing import Any

from tagloom._extras import require
from tagloom.batch._formats import Batch, Format
from tagloom.batch._job import Gatherer, Job, Summary
from tagloom.links._columns import LinkColumns

_BYTES_PER_BATCH = 1 << 20
# A link's text and attributes may be long, so the size is looked at after every few.
_LINKS_AT_ONCE = 128


class LinkColumnsJob(Job):
    """Its function gives links in place of rows, and its format is Parquet."""

    def gatherer(self, summary: Summary) -> Gatherer:
        return _ColumnGatherer(self.format, summary)


class _ColumnGatherer(Gatherer):
    def __init__(self, format: Format, summary: Summary) -> None:
        super().__init__(format, summary)
        self._columns = LinkColumns()

    def add(self, name: str, rows: Iterator[Any]) -> Iterator[Batch]:
        added = _LINKS_AT_ONCE
        while added == _LINKS_AT_ONCE:
            before = len(self._columns)
            self._columns.extend(itertools.islice(rows, _LINKS_AT_ONCE))
            added = len(self._columns) - before
            if self._columns.nbytes >= _BYTES_PER_BATCH:
                yield from self.flush()

    def flush(self) -> Iterator[Batch]:
        if count := len(self._columns):
            self._summary.rows += count
            arrays, schema = self._columns.take(), self._format.schema
            chosen = [arrays[name] for name in schema.names]
            yield require("pyarrow", "batch").RecordBatch.from_arrays(chosen, schema=schema)
