"""Content codings, undone and redone a bounded piece at a time."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

try:
    import brotli
except ImportError:
    brotli = None

PIECE = 1 << 16
_CUT_OFF = "the compressed body is cut off"


class BodyError(Exception):
    """A body is cut off or too long."""


# What a body can cause, as opposed to a filter.
BODY_ERRORS = (BodyError, zlib.error, *([brotli.error] if brotli else []))


class Coding:
    """One body's decoder and encoder. This one is the identity."""

    def decode(self, data: bytes) -> Iterator[bytes]:
        """The content, in pieces of about PIECE bytes, however far the data expands."""
        return (data[start : start + PIECE] for start in range(0, len(data), PIECE))

    def check_complete(self) -> None:
        """Raises if the data so far is not a whole body."""

    def encode(self, content: bytes) -> bytes:
        return content

    def flush(self) -> bytes:
        """What a client needs to decode all the content so far."""
        return b""

    def finish(self) -> bytes:
        return b""


class _Zlib(Coding):
    def __init__(self, window_bits: int) -> None:
        self._window_bits = window_bits
        self._decoder = zlib.decompressobj(window_bits)
        self._encoder = zlib.compressobj(wbits=window_bits)

    def decode(self, data: bytes) -> Iterator[bytes]:
        for piece in super().decode(data):
            yield from self._inflate(piece)

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._decoder.eof:
                # Padding may follow, or a further member of a gzip file.
                if not (data := data.lstrip(b"\0\r\n")):
                    return
                self._decoder = zlib.decompressobj(self._window_bits)
            content = self._decoder.decompress(data, PIECE)
            data = self._decoder.unused_data if self._decoder.eof else self._decoder.unconsumed_tail
            yield content
            if not data and len(content) < PIECE:
                return

    def check_complete(self) -> None:
        if not self._decoder.eof:
            raise BodyError(_CUT_OFF)

    def encode(self, content: bytes) -> bytes:
        return self._encoder.compress(content)

    def flush(self) -> bytes:
        return self._encoder.flush(zlib.Z_SYNC_FLUSH)

    def finish(self) -> bytes:
        return self._encoder.flush()


class _Deflate(_Zlib):
    """The zlib format or, as some servers send it and all browsers accept it, its bare contents."""

    def __init__(self) -> None:
        super().__init__(zlib.MAX_WBITS)
        self._start: bytes | None = b""

    def decode(self, data: bytes) -> Iterator[bytes]:
        if self._start is not None:
            data = self._start = self._start + data
            if len(data) < 2:
                return iter(())
            self._start = None
            if data[0] & 0x0F != zlib.DEFLATED or int.from_bytes(data[:2]) % 31:  # RFC 1950, 2.2
                self._decoder = zlib.decompressobj(-zlib.MAX_WBITS)
        return super().decode(data)


class _Brotli(Coding):
    def __init__(self) -> None:
        self._decoder: Any = brotli.Decompressor()
        self._encoder: Any = brotli.Compressor(quality=4, lgwin=20)

    def decode(self, data: bytes) -> Iterator[bytes]:
        for piece in super().decode(data):
            # It may want more input while it still has output, so only an empty result ends this.
            while content := self._decoder.process(piece, output_buffer_limit=PIECE):
                yield content
                piece = b""
                if self._decoder.is_finished():
                    break

    def check_complete(self) -> None:
        if not self._decoder.is_finished():
            raise BodyError(_CUT_OFF)

    def encode(self, content: bytes) -> bytes:
        return bytes(self._encoder.process(content))

    def flush(self) -> bytes:
        return bytes(self._encoder.flush())

    def finish(self) -> bytes:
        return bytes(self._encoder.finish())


def _gzip() -> Coding:
    return _Zlib(16 + zlib.MAX_WBITS)


CODINGS: dict[str, Callable[[], Coding]] = {
    "identity": Coding,
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _Deflate,
}
# Before release 1.2, which added this method, Brotli cannot bound its output.
if brotli is not None and hasattr(brotli.Decompressor, "can_accept_more_data"):
    CODINGS["br"] = _Brotli
