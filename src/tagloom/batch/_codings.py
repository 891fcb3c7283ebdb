"""Undoing HTTP's transfer and content codings, chunk by chunk."""

import functools
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

from tagloom._extras import require
from tagloom._io.inflate import Inflater

CHUNK_SIZE = 1 << 18

# The archive library's readers lose all of a read that meets damage or an early end.
_READ_SIZE = 1 << 12
_CHUNK_HEADER = re.compile(rb"[0-9A-Fa-f]+[ \t]*(;[^\r\n]*)?\r\n")
_READERS = {"br": "BrotliReader", "chunked": "ChunkedReader", "zstd": "ZstdReader"}


def decode(chunks: Iterator[bytes], coding: str) -> Iterator[bytes]:
    """As in a browser, a name that is no coding, such as "none" or "utf-8", changes nothing."""
    head = next(chunks, b"")
    if not head:
        return
    chunks = itertools.chain([head], chunks)
    if coding in ("gzip", "x-gzip", "deflate"):
        yield from inflate(chunks, coding.removeprefix("x-"))
    # Many crawlers store the joined chunks, and keep the header.
    elif coding in _READERS and (coding != "chunked" or _CHUNK_HEADER.match(head)):
        reader = getattr(require("fastwarc.stream_io", "batch"), _READERS[coding])(_File(chunks))
        yield from iter(functools.partial(reader.read, _READ_SIZE), b"")
    else:
        yield from chunks


def inflate(chunks: Iterator[bytes], coding: str) -> Iterator[bytes]:
    """Unlike the archive library's reader, this notices data that is cut short."""
    inflater = Inflater(coding)
    for data in chunks:
        yield from inflater.feed(data)
    inflater.check_complete()


class _File(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._current = io.BytesIO()
        self._position = 0

    def readinto(self, buffer: Any) -> int:
        count = self._current.readinto(buffer)
        if not count:
            self._current = io.BytesIO(next(self._chunks, b""))
            count = self._current.readinto(buffer)
        self._position += count
        return count

    def tell(self) -> int:
        return self._position
