"""Undoing gzip and deflate a bounded piece at a time, for HTTP bodies, archives and files."""

import zlib
from collections.abc import Iterator

from tagloom._io.folders import GZIP_MAGIC

GZIP_BITS = 16 + zlib.MAX_WBITS
_PIECE = 1 << 16


class Inflater:
    """Reads "gzip", or "deflate" with or without its zlib header, as browsers do."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._decoder: zlib._Decompress | None = None
        self._start = b""  # of the next member, until it shows what it is
        self._ignores_rest = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The content, however far the data expands. Damage raises OSError."""
        # zlib copies the input that it has not used, so it gets little at a time.
        for start in range(0, len(data), _PIECE):
            try:
                yield from self._inflate(data[start : start + _PIECE])
            except zlib.error as error:
                raise OSError(f"the {self._coding} data is damaged ({error})") from None

    def check_complete(self) -> None:
        """Raises EOFError unless the data so far is whole."""
        if self._decoder is None or not self._decoder.eof or self._start == GZIP_MAGIC[:1]:
            raise EOFError(f"the {self._coding} data is cut short")

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while not self._ignores_rest:
            if self._decoder is None or self._decoder.eof:
                data, self._start = self._start + data, b""
                if self._decoder:
                    data = data.lstrip(b"\0\r\n")
                if len(data) < 2:
                    self._start = data
                    return
                # A gzip file may have further members. Whatever else follows is no content.
                if self._decoder and not (self._coding == "gzip" and data.startswith(GZIP_MAGIC)):
                    self._ignores_rest = True
                    return
                self._decoder = zlib.decompressobj(self._window_bits(data))
            content = self._decoder.decompress(data, _PIECE)
            data = self._decoder.unused_data if self._decoder.eof else self._decoder.unconsumed_tail
            if content:
                yield content
            if not data and len(content) < _PIECE:
                return

    def _window_bits(self, start: bytes) -> int:
        if self._coding == "gzip":
            return GZIP_BITS
        has_header = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
        return zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS  # RFC 1950, 2.2
