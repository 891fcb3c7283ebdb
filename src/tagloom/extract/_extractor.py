"""Reading a page for as long as a schema needs it."""

import functools
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any

from tagloom._core.dom import (
    Container,
    Document,
    Element,
    Node,
    TreeBuilder,
    final_value_of,
    parse,
    read_until_final,
)
from tagloom._encoding.content_type import known_charset
from tagloom._limits import Limits
from tagloom._sources import Chunk, Source, chunks_of
from tagloom.extract._schema import Schema, compile_schema, record_of, schema_of

if TYPE_CHECKING:
    from tagloom.grammar import Grammar

_CHUNK_TYPES = (bytes, str, bytearray, memoryview)
# Bytes are read where they lie, unless a search of them all for their encoding could take long.
_LONGEST_IN_PLACE = 1 << 20
_FIRST_SLICE = 1024
# Each look at the unfinished tree may walk all of it. Spaced so, they are linear together.
_GROWTH_BETWEEN_LOOKS = 1.25


class Extractor:
    """Turns each page into a dict, by a schema. It never changes, so threads may share it.

    A field of the schema is a selector, for its first value or None; a list of one selector, for
    all its values; or a pair of a selector and a schema, for a dict from within each match.

    If all fields are single values, reading stops once they are final. Only a later `<html>`,
    `<body>` or `<frameset>` tag could still change one; `stop_early=False` reads to the end.
    """

    __module__ = "tagloom"

    def __init__(self, schema: Schema, *, stop_early: bool = True) -> None:
        self._fields = compile_schema(schema)
        self._names = tuple(field.name for field in self._fields)
        self._programs = tuple(field.program for field in self._fields)
        self._stop_early = stop_early
        self._needs_all = not stop_early or any(field.is_list for field in self._fields)

    @property
    def schema(self) -> dict[str, Any]:
        """A copy of the schema, in which each field is a str, a list or a tuple."""
        return schema_of(self._fields)

    def __repr__(self) -> str:
        return f"Extractor({self.schema!r}, stop_early={self._stop_early})"

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(type(self), stop_early=self._stop_early), (self.schema,)

    def __call__(
        self,
        source: Source | Document | Element,
        *,
        encoding: str | None = None,
        content_type: str | None = None,
        grammar: "Grammar | str | PathLike[str] | None" = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
        strict: bool = False,
    ) -> dict[str, Any]:
        """Return the record of a source, read as `tagloom.parse` reads it, or of a parsed node."""
        if isinstance(source, Node):
            if not isinstance(source, Container):
                raise TypeError(f"a {source.kind} node has nothing to select from")
            return record_of(source, self._fields)
        if encoding is None and content_type is not None:
            encoding = known_charset(content_type)
        if not (self._needs_all or strict):
            options = encoding, grammar, scripting, recover_quotes, limits
            if isinstance(source, bytes) and len(source) <= _LONGEST_IN_PLACE:
                found = read_until_final(source, options, self._programs)
                if isinstance(found, list):
                    return dict(zip(self._names, found))  # noqa: B905  It would be slower.
                return record_of(found, self._fields)
            return self._read_slices(TreeBuilder(options, False), source)
        document = parse(
            source,
            encoding=encoding,
            grammar=grammar,
            scripting=scripting,
            recover_quotes=recover_quotes,
            limits=limits,
            strict=strict,
        )
        return record_of(document, self._fields)

    def _read_slices(self, builder: TreeBuilder, source: Source) -> dict[str, Any]:
        fields = self._fields
        record: dict[str, Any] = {}
        length, next_look = 0, 0.0
        for piece in _slices([source] if isinstance(source, _CHUNK_TYPES) else chunks_of(source)):
            builder.add(piece)
            length += len(piece)
            if length < next_look:
                continue
            next_look = length * _GROWTH_BETWEEN_LOOKS
            for field in fields[len(record) :]:
                if (value := final_value_of(builder, field.program)) is None:
                    break
                record[field.name] = value
            else:
                return record
        return record_of(builder.close(), fields)


def _slices(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Cuts long chunks, so that no piece is much longer than all before it."""
    most = _FIRST_SLICE
    for chunk in chunks:
        if isinstance(chunk, memoryview):
            chunk = chunk.tobytes()
        start = 0
        while isinstance(chunk, _CHUNK_TYPES) and len(chunk) - start > most:
            yield chunk[start : start + most]
            start += most
            most *= 2
        yield chunk[start:] if start else chunk
