"""gzip, deflate, Brotli and zstd, undone and redone a bounded piece at a time.

Damage raises OSError, and data that ends early EOFError. Brotli and zstd come from extras, which
are imported when a decoder or an encoder is made.
"""

import functools
import importlib.util
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tagloom._extras import require

PIECE = 1 << 16
GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
GZIP_BITS = 16 + zlib.MAX_WBITS
NAMES = ("gzip", "deflate", "br", "zstd")

_FIXED_GZIP_HEADER = 10
_LONGEST_GZIP_HEADER = 1 << 17
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16  # RFC 1952, 2.3.1


def codings_in(header: str) -> list[str]:
    """Those of NAMES in a Content-Encoding header, in the order that they were applied. As in a
    browser, a word that is no coding, such as "none" or "utf-8", changes nothing."""
    words = (word.strip() for word in header.lower().replace("x-gzip", "gzip").split(","))
    return [word for word in words if word in NAMES]


@functools.cache
def is_installed(coding: str) -> bool:
    try:
        decoder_for(coding)
    except ImportError:
        return False
    return True


def zstd_module() -> Any:
    return require("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", "zstd")


def starts_zstd_frame(data: bytes) -> bool:
    """Whether of content or skippable (RFC 8878, 3.1)."""
    return data.startswith(ZSTD_MAGIC) or (data[1:4] == b"\x2a\x4d\x18" and data[0] >> 4 == 5)


def has_zlib_header(data: bytes) -> bool:
    """RFC 1950, 2.2."""
    return len(data) > 1 and data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0


class Encoder:
    """This one is the identity."""

    def encode(self, content: bytes) -> bytes:
        return content

    def flush(self) -> bytes:
        """What a reader needs to decode all the content so far."""
        return b""

    def finish(self) -> bytes:
        return b""


class Decoder:
    """This one is the identity."""

    # Whether something followed the data that is no part of it. Browsers ignore that.
    has_surplus = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The content, in pieces of about PIECE bytes, however far the data expands."""
        # The libraries copy the input that they have not used, so they get little at a time.
        for start in range(0, len(data), PIECE):
            yield from self._expand(data[start : start + PIECE])

    def check_complete(self) -> None:
        """Raises EOFError unless the data so far is whole."""

    def encoder(self, *, is_lean: bool = False) -> Encoder:
        """One that codes other content in the same way. For gzip, it repeats the header that this
        decoder has read by then, since servers pad that to hide a page's length.

        A lean one compresses less well, and takes under 200 KB where another may take a megabyte.
        """
        return Encoder()

    def _expand(self, data: bytes) -> Iterator[bytes]:
        yield data


def decoder_for(coding: str) -> Decoder:
    """`coding` is one of NAMES, or "identity"."""
    return _DECODERS[coding]()


def decode(chunks: Iterable[bytes], coding: str, *, is_file: bool = False) -> Iterator[bytes]:
    """The content of whole data. In a file, a surplus is damage: it may be the rest of the page."""
    decoder = decoder_for(coding)
    for data in chunks:
        yield from decoder.feed(data)
        if is_file and decoder.has_surplus:
            raise OSError(f"the {coding} data is damaged (something else follows it)")
    decoder.check_complete()


class _Members(Decoder):
    """Data in members, each with a decompressor of its own."""

    _name: str
    _damage: type[Exception]
    # How many bytes show what a member is.
    _start_length: int

    def __init__(self) -> None:
        self._member: Any = None
        self._start = b""

    def check_complete(self) -> None:
        if self._member is None or not self._member.eof or self._may_start_member(self._start):
            raise EOFError(f"the {self._name} data is cut short")

    def _expand(self, data: bytes) -> Iterator[bytes]:
        while not self.has_surplus:
            if self._member is None or self._member.eof:
                data, self._start = self._start + data, b""
                if self._member is not None:
                    data = data.lstrip(b"\0\r\n")
                    if data and not self._may_start_member(data):
                        self.has_surplus = True
                        return
                if len(data) < self._start_length:
                    self._start = data
                    return
                self._member = self._open(data)
            try:
                content = self._member.decompress(data, PIECE)
            except self._damage as error:
                raise OSError(f"the {self._name} data is damaged ({error})") from None
            data = self._member.unused_data if self._member.eof else self._unconsumed()
            if content:
                yield content
            if not data and len(content) < PIECE:
                return

    def _open(self, start: bytes) -> Any:
        raise NotImplementedError

    def _may_start_member(self, data: bytes) -> bool:
        return False

    def _unconsumed(self) -> bytes:
        return bytes(self._member.unconsumed_tail)


class _Deflate(_Members):
    """With or without its zlib header, as browsers read it."""

    _name, _damage, _start_length = "deflate", zlib.error, 2

    def encoder(self, *, is_lean: bool = False) -> Encoder:
        return _ZlibEncoder(zlib.MAX_WBITS, is_lean)

    def _open(self, start: bytes) -> Any:
        return zlib.decompressobj(zlib.MAX_WBITS if has_zlib_header(start) else -zlib.MAX_WBITS)


class _Gzip(_Members):
    _name, _damage, _start_length = "gzip", zlib.error, 2

    def __init__(self) -> None:
        super().__init__()
        self._head = bytearray()

    def encoder(self, *, is_lean: bool = False) -> Encoder:
        return _GzipEncoder(self._head, is_lean)

    def _expand(self, data: bytes) -> Iterator[bytes]:
        if len(self._head) < _LONGEST_GZIP_HEADER and not _gzip_header(self._head):
            self._head += data
            if header := _gzip_header(self._head):
                del self._head[len(header) :]
        return super()._expand(data)

    def _open(self, start: bytes) -> Any:
        # ISA-L takes some headers for damage if they come in pieces.
        library = _quickest_zlib() if _gzip_header(start) else zlib
        self._damage = library.error
        return library.decompressobj(GZIP_BITS)

    def _may_start_member(self, data: bytes) -> bool:
        return bool(data) and GZIP_MAGIC.startswith(data[:2])


class _Zstd(_Members):
    _name, _start_length = "zstd", 4

    def __init__(self) -> None:
        super().__init__()
        self._zstd = zstd_module()
        self._damage = self._zstd.ZstdError

    def encoder(self, *, is_lean: bool = False) -> Encoder:
        keys = self._zstd.CompressionParameter
        sizes = {keys.window_log: 14, keys.hash_log: 12, keys.chain_log: 12} if is_lean else None
        return _ZstdEncoder(self._zstd.ZstdCompressor(options=sizes))

    def _open(self, start: bytes) -> Any:
        return self._zstd.ZstdDecompressor()

    def _may_start_member(self, data: bytes) -> bool:
        return bool(data) and (len(data) < self._start_length or starts_zstd_frame(data))

    def _unconsumed(self) -> bytes:
        return b""  # The decompressor keeps it.


class _Brotli(Decoder):
    def __init__(self) -> None:
        self._brotli = require("brotli", "brotli")
        self._decompressor = self._brotli.Decompressor()
        if not hasattr(self._decompressor, "can_accept_more_data"):
            raise ImportError("this needs brotli 1.2 or later, which can bound its output")

    def check_complete(self) -> None:
        if not self._decompressor.is_finished():
            raise EOFError("the br data is cut short")

    def encoder(self, *, is_lean: bool = False) -> Encoder:
        return _BrotliEncoder(self._brotli.Compressor(quality=0 if is_lean else 4, lgwin=20))

    def _expand(self, data: bytes) -> Iterator[bytes]:
        # It may want more input while it still has output, so only an empty result ends this.
        while not self._decompressor.is_finished():
            try:
                content = self._decompressor.process(data, output_buffer_limit=PIECE)
            except self._brotli.error as error:
                raise OSError(f"the br data is damaged ({error})") from None
            if not content:
                return
            yield content
            data = b""
        self.has_surplus |= bool(data)


class _ZlibEncoder(Encoder):
    def __init__(self, window_bits: int, is_lean: bool) -> None:
        self._compressor = (
            zlib.compressobj(wbits=window_bits, memLevel=5)
            if is_lean
            else _quickest_zlib().compressobj(wbits=window_bits)
        )

    def encode(self, content: bytes) -> bytes:
        return self._framed(self._compressor.compress(content))

    def flush(self) -> bytes:
        return self._framed(self._compressor.flush(zlib.Z_SYNC_FLUSH))

    def finish(self) -> bytes:
        return self._framed(self._compressor.flush())

    def _framed(self, data: bytes) -> bytes:
        return data


@functools.cache
def _quickest_zlib() -> Any:
    """zlib takes longer to compress a page than filters take to edit it. ISA-L, which the proxy's
    extra brings, takes a tenth of that, for a seventh more output, and inflates twice as fast."""
    return importlib.import_module("isal.isal_zlib") if importlib.util.find_spec("isal") else zlib


class _GzipEncoder(_ZlibEncoder):
    def __init__(self, original: bytearray, is_lean: bool) -> None:
        super().__init__(GZIP_BITS, is_lean)
        self._original: bytearray | None = original

    def _framed(self, data: bytes) -> bytes:
        """zlib's first output has the whole of its own header."""
        if data and self._original is not None:
            header, self._original = _gzip_header(self._original), None
            if header:
                return header + data[_FIXED_GZIP_HEADER:]
        return data


def _gzip_header(data: bytes | bytearray) -> bytes:
    """The header that the data starts with, or nothing unless it is whole."""
    if len(data) < _FIXED_GZIP_HEADER:
        return b""
    flags, end = data[3], _FIXED_GZIP_HEADER
    if flags & _HAS_EXTRA:
        end += 2 + int.from_bytes(data[end : end + 2], "little")
    for field in (_HAS_NAME, _HAS_COMMENT):
        if flags & field and not (end := data.find(0, end) + 1):
            return b""
    end += 2 * bool(flags & _HAS_CHECKSUM)
    return bytes(data[:end]) if end <= len(data) else b""


class _BrotliEncoder(Encoder):
    def __init__(self, compressor: Any) -> None:
        self._compressor = compressor

    def encode(self, content: bytes) -> bytes:
        return bytes(self._compressor.process(content))

    def flush(self) -> bytes:
        return bytes(self._compressor.flush())

    def finish(self) -> bytes:
        return bytes(self._compressor.finish())


class _ZstdEncoder(Encoder):
    def __init__(self, compressor: Any) -> None:
        self._compressor = compressor

    def encode(self, content: bytes) -> bytes:
        return bytes(self._compressor.compress(content))

    def flush(self) -> bytes:
        return bytes(self._compressor.flush(self._compressor.FLUSH_BLOCK))

    def finish(self) -> bytes:
        return bytes(self._compressor.flush())


_DECODERS: dict[str, Callable[[], Decoder]] = {
    "identity": Decoder,
    "gzip": _Gzip,
    "deflate": _Deflate,
    "br": _Brotli,
    "zstd": _Zstd,
}
