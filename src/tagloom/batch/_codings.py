"""Undoing HTTP's transfer and content codings, chunk by chunk."""

import functools
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from typing import Any

from tagloom._extras import require
from tagloom._folders import GZIP_MAGIC

CHUNK_SIZE = 1 << 18

_CHUNK_HEADER = re.compile(rb"[0-9A-Fa-f]+[ \t]*(;[^\r\n]*)?\r\n")
_READERS = {"br": "BrotliReader", "chunked": "ChunkedReader", "zstd": "ZstdReader"}


def decode(chunks: Iterator[bytes], coding: str) -> Iterator[bytes]:
    """As in a browser, a name that is no coding, such as "none" or "utf-8", changes nothing."""
    head = next(chunks, b"")
    if not head:
        return
    chunks = itertools.chain([head], chunks)
    if coding in ("gzip", "x-gzip"):
        yield from inflate(chunks, "gzip")
    elif coding == "deflate":
        has_header = head[0] & 0x0F == 8 and int.from_bytes(head[:2]) % 31 == 0
        yield from inflate(chunks, "zlib" if has_header else "raw")
    # Many crawlers store the joined chunks, and keep the header.
    elif coding in _READERS and (coding != "chunked" or _CHUNK_HEADER.match(head)):
        reader = getattr(require("fastwarc.stream_io", "batch"), _READERS[coding])(_File(chunks))
        yield from iter(functools.partial(reader.read, CHUNK_SIZE), b"")
    else:
        yield from chunks


def inflate(chunks: Iterator[bytes], wrapping: str) -> Iterator[bytes]:
    """Unlike the archive library's reader, this notices data that is cut short."""
    bits = {"gzip": 16 + zlib.MAX_WBITS, "zlib": zlib.MAX_WBITS, "raw": -zlib.MAX_WBITS}[wrapping]
    inflater = zlib.decompressobj(bits)
    for data in chunks:
        while data:
            if inflater.eof:
                if wrapping != "gzip" or not GZIP_MAGIC.startswith(data[:2]):
                    return
                inflater = zlib.decompressobj(bits)
            try:
                yield inflater.decompress(data, CHUNK_SIZE)
            except zlib.error as error:
                raise OSError(f"the {wrapping} data is damaged ({error})") from None
            data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise EOFError(f"the {wrapping} data is cut short")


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
