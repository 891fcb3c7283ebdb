"""Content codings, undone and redone a bounded piece at a time."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from tagloom._io.inflate import GZIP_BITS, Inflater

try:
    import brotli
except ImportError:
    brotli = None

PIECE = 1 << 16


class BodyError(Exception):
    """A body is damaged, cut off or too long."""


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
    def __init__(self, name: str) -> None:
        self._decoder = Inflater(name)
        self._encoder = zlib.compressobj(wbits=GZIP_BITS if name == "gzip" else zlib.MAX_WBITS)

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            yield from self._decoder.feed(data)
        except OSError as error:
            raise BodyError(error) from None

    def check_complete(self) -> None:
        try:
            self._decoder.check_complete()
        except EOFError as error:
            raise BodyError(error) from None

    def encode(self, content: bytes) -> bytes:
        return self._encoder.compress(content)

    def flush(self) -> bytes:
        return self._encoder.flush(zlib.Z_SYNC_FLUSH)

    def finish(self) -> bytes:
        return self._encoder.flush()


class _Brotli(Coding):
    def __init__(self) -> None:
        self._decoder: Any = brotli.Decompressor()
        self._encoder: Any = brotli.Compressor(quality=4, lgwin=20)

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            yield from self._expand(data)
        except brotli.error as error:
            raise BodyError(f"the br data is damaged ({error})") from None

    def _expand(self, data: bytes) -> Iterator[bytes]:
        for piece in super().decode(data):
            # It may want more input while it still has output, so only an empty result ends this.
            while content := self._decoder.process(piece, output_buffer_limit=PIECE):
                yield content
                piece = b""
                if self._decoder.is_finished():
                    break

    def check_complete(self) -> None:
        if not self._decoder.is_finished():
            raise BodyError("the br data is cut short")

    def encode(self, content: bytes) -> bytes:
        return bytes(self._encoder.process(content))

    def flush(self) -> bytes:
        return bytes(self._encoder.flush())

    def finish(self) -> bytes:
        return bytes(self._encoder.finish())


CODINGS: dict[str, Callable[[], Coding]] = {
    "identity": Coding,
    "gzip": lambda: _Zlib("gzip"),
    "x-gzip": lambda: _Zlib("gzip"),
    "deflate": lambda: _Zlib("deflate"),
}
# Before release 1.2, which added this method, Brotli cannot bound its output.
if brotli is not None and hasattr(brotli.Decompressor, "can_accept_more_data"):
    CODINGS["br"] = _Brotli
