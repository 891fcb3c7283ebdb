"""Writing rows as plain URLs, JSON Lines, CSV or Parquet.

Workers write *pieces*, which one process then joins into the output with little further work.
"""

import contextlib
import csv
import datetime
import functools
import gzip
import io
import json
import numbers
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from tagloom._extras import require

FORMAT_VERSION = 1
SUFFIXES = {"urls": ".txt", "jsonl": ".jsonl", "csv": ".csv", "parquet": ".parquet"}

Row = Mapping[str, Any]
Columns = Mapping[str, Any]
# Some rows, encoded: a memoryview of text, or an Arrow record batch. Both have `nbytes`.
Batch = Any

_BY_SUFFIX = {".urls": "urls", ".ndjson": "jsonl"} | {s: f for f, s in SUFFIXES.items()}
_BYTES_PER_ROW_GROUP = 32 << 20
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# JSON allows these in a string, but many readers end a line at them.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def _as_json_text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"JSON has no {type(value).__name__}")


_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_as_json_text).encode


@dataclass(frozen=True)
class Format:
    name: str
    columns: Columns | None
    is_gzipped: bool = False

    @staticmethod
    def name_for(name: str | None, output: str, among: Mapping[str, str] = SUFFIXES) -> str:
        """That name, or else the format that the output's name ends in, or else the first."""
        suffix = os.path.splitext(output.lower().rstrip("/").removesuffix(".gz"))[1]
        if name is None and suffix and _BY_SUFFIX.get(suffix) not in among:
            endings = ", ".join(among.values())
            raise ValueError(f"{output}: name a format, or end the name in one of {endings}")
        name = name or _BY_SUFFIX.get(suffix) or next(iter(among))
        if name not in among:
            raise ValueError(f"the format must be one of {', '.join(among)}, not {name!r}")
        return name

    @classmethod
    def choose(cls, name: str | None, output: str, columns: Columns | None) -> "Format":
        name = cls.name_for(name, output)
        if name in ("csv", "parquet") and not columns:
            raise ValueError(f"{name} needs columns, such as columns={{'url': str, 'words': int}}")
        if name == "parquet":
            _schema(columns or {})
        is_gzipped = output.lower().rstrip("/").endswith(".gz")
        return cls(name, dict(columns) if columns else None, is_gzipped)

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.name] + (".gz" if self.is_gzipped else "")

    @contextlib.contextmanager
    def writer(self, file: BinaryIO) -> Iterator["Writer"]:
        with contextlib.ExitStack() as stack:
            if self.is_gzipped:
                file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0)))
            kind = _ParquetWriter if self.name == "parquet" else Writer
            yield stack.enter_context(contextlib.closing(kind(self, file)))

    def write_piece(self, batches: Iterable[Batch], file: BinaryIO) -> None:
        if self.name != "parquet":
            for batch in batches:
                file.write(batch)
            return
        with require("pyarrow", "batch").ipc.new_stream(file, self.schema) as stream:
            for batch in batches:
                stream.write_batch(batch)

    @functools.cached_property
    def schema(self) -> Any:
        return _schema(self.columns or {})

    def encode(self, rows: list[Row]) -> Batch:
        """Raises if one of them cannot be written as it is."""
        if self.name == "parquet":
            return _record_batch(rows, self.schema)
        return memoryview(_ENCODERS[self.name](rows, self.columns or {}))


class Writer:
    def __init__(self, format: Format, file: BinaryIO) -> None:
        self._format, self._file = format, file
        if format.name == "csv":
            file.write(format.encode([{name: name for name in format.columns or {}}]))

    def write(self, batches: Iterable[Batch]) -> None:
        self._format.write_piece(batches, self._file)

    def join(self, piece: BinaryIO) -> None:
        shutil.copyfileobj(piece, self._file)

    def close(self) -> None:
        pass


class _ParquetWriter(Writer):
    def __init__(self, format: Format, file: BinaryIO) -> None:
        self._arrow = require("pyarrow", "batch")
        self._parquet = require("pyarrow.parquet", "batch").ParquetWriter(file, format.schema)
        self._group: list[Any] = []
        self._size = 0

    def write(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._add(batch)

    def join(self, piece: BinaryIO) -> None:
        self.write(self._arrow.ipc.open_stream(piece))

    def close(self) -> None:
        self._flush()
        self._parquet.close()

    def _add(self, batch: Any) -> None:
        self._group.append(batch)
        self._size += batch.nbytes
        if self._size >= _BYTES_PER_ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        if self._group:
            self._parquet.write_table(self._arrow.Table.from_batches(self._group))
        self._group, self._size = [], 0


def _record_batch(rows: list[Row], schema: Any) -> Batch:
    arrow, arrays = require("pyarrow", "batch"), []
    for column in schema:
        values = [row.get(column.name) for row in rows]
        try:
            # Arrow would cut off a fraction, and take a text for a list of its characters.
            if arrow.types.is_integer(column.type) and float in set(map(type, values)):
                if any(isinstance(value, float) and not value.is_integer() for value in values):
                    raise ValueError("a number is not whole")
            elif arrow.types.is_list(column.type) and {str, bytes} & set(map(type, values)):
                raise ValueError("a text is not a list")
            arrays.append(arrow.array(values, column.type))
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"in the column {column.name!r} ({column.type}), {error}") from None
    return arrow.RecordBatch.from_arrays(arrays, schema=schema)


def _schema(columns: Columns) -> Any:
    arrow = require("pyarrow", "batch")
    types = {
        str: arrow.string(),
        int: arrow.int64(),
        float: arrow.float64(),
        bool: arrow.bool_(),
        datetime.datetime: arrow.timestamp("us", "UTC"),
        list[str]: arrow.list_(arrow.string()),
        dict[str, str]: arrow.map_(arrow.string(), arrow.string()),
    }
    fields = [(name, types.get(kind, kind)) for name, kind in columns.items()]
    return arrow.schema(fields, metadata={"tagloom.version": str(FORMAT_VERSION)})


def _urls(rows: list[Row], columns: Columns) -> bytes:
    try:
        urls = [row["url"] for row in rows]
    except KeyError:
        raise ValueError("plain URLs need rows that have a 'url'; choose another format") from None
    lines = "".join([f"{url}\n" for url in urls])
    if None in urls or lines.count("\n") != len(urls) or "\r" in lines:
        raise ValueError("a 'url' is missing, or is not one line")
    return lines.encode()


def _json_lines(rows: list[Row], columns: Columns) -> bytes:
    lines = "".join([f"{_to_json(row)}\n" for row in rows])
    lines = _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", lines)
    # JSON alone has a way to write a lone surrogate, and this is it.
    return lines.encode("utf-8", "backslashreplace")


def _csv(rows: list[Row], columns: Columns) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        if value is None or isinstance(value, int | numbers.Number):
            return value
        if isinstance(value, dict):
            return _to_json(value)
        value = " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # The apostrophe keeps a spreadsheet from running a page's text as a formula.
    return f"'{value}" if _FORMULA.match(value) else value


_ENCODERS: dict[str, Callable[[list[Row], Columns], bytes]] = {
    "urls": _urls,
    "jsonl": _json_lines,
    "csv": _csv,
}
