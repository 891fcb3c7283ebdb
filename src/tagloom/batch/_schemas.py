"""The schemas of `tagloom extract`: their TOML file, their columns and their rows."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tagloom._extras import require
from tagloom._io.options import OptionError, check_keys, check_type
from tagloom._io.toml import read_versioned
from tagloom.batch._formats import Columns, Row
from tagloom.batch._page import Page
from tagloom.extract import Extractor
from tagloom.select import SelectorError, compile_selector

SCHEMA_VERSION = 1
PAGE_COLUMN = "page_url"
# Arrow, which writes Parquet, reads no type that is much deeper.
DEEPEST_RECORDS = 20


@dataclass(frozen=True)
class RowSchema:
    # As an Extractor takes them.
    fields: Mapping[str, Any]
    # With this selector, each match is a row. Without it, each page is.
    each: str | None = None

    def check(self) -> None:
        """Raises ValueError, which names the field as the user did."""
        if PAGE_COLUMN in self.fields:
            raise ValueError(f"every row has the column {PAGE_COLUMN}; give the field another name")
        Extractor(self.fields)
        if self.each is not None:
            try:
                compile_selector(self.each)
            except SelectorError as error:
                raise ValueError(f"each: {error}") from None

    def columns(self, *, for_arrow: bool) -> Columns:
        kinds = {
            name: _arrow_type(field) if for_arrow else str for name, field in self.fields.items()
        }
        return {PAGE_COLUMN: str, **kinds}


def _arrow_type(field: Any) -> Any:
    arrow = require("pyarrow", "batch")
    if isinstance(field, str):
        return arrow.string()
    if len(field) == 1:
        return arrow.list_(arrow.string())
    return arrow.list_(arrow.struct({name: _arrow_type(each) for name, each in field[1].items()}))


def read_schema(path: str | os.PathLike[str]) -> RowSchema:
    """A fault in the file raises ValueError, which names the file and the key."""
    try:
        schema = _schema_in(read_versioned(path, SCHEMA_VERSION), 0)
        schema.check()
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    return schema


def _schema_in(table: Mapping[str, Any], depth: int) -> RowSchema:
    check_keys(table, ("each", "fields"))
    check_type("each", each := table.get("each", ""), str)
    if depth and "each" not in table:
        raise OptionError("each: this key is missing; it selects the element of each record")
    fields = table.get("fields")
    if not (fields and isinstance(fields, dict)):
        raise OptionError("fields: this must be a table with at least one field")
    fields = {name: _field(name, given, depth) for name, given in fields.items()}
    return RowSchema(fields, each if "each" in table else None)


def _field(name: str, given: object, depth: int) -> object:
    match given:
        case str() | [str()]:
            return given
        case dict() if depth < DEEPEST_RECORDS:
            try:
                inner = _schema_in(given, depth + 1)
            except OptionError as error:
                raise OptionError(f"fields.{name}.{error}") from None
            return inner.each, inner.fields
        case dict():
            raise OptionError(f"fields.{name}: records may nest at most {DEEPEST_RECORDS} deep")
    raise OptionError(
        f"fields.{name}: this must be a selector, a list of one selector, "
        "or a table with each and fields"
    )


class SchemaRows:
    """Gives a page's rows. With `is_flat`, a list is JSON text, which a cell of CSV can hold."""

    def __init__(
        self, schema: RowSchema, parsing: Mapping[str, Any], *, stop_early: bool, is_flat: bool
    ) -> None:
        schema.check()
        self._has_many = schema.each is not None
        fields = schema.fields if schema.each is None else {"each": (schema.each, schema.fields)}
        self._extractor = Extractor(fields, stop_early=stop_early)
        self._parsing = parsing
        lists = [name for name, field in schema.fields.items() if not isinstance(field, str)]
        self._as_text = lists if is_flat else []

    def __call__(self, page: Page) -> list[Row]:
        found = self._extractor(page.source, content_type=page.content_type, **self._parsing)
        records = found["each"] if self._has_many else [found]
        for name in self._as_text:
            for record in records:
                record[name] = json.dumps(record[name], ensure_ascii=False)
        return [{PAGE_COLUMN: page.url, **record} for record in records]
