"""An HTTP response as a crawler stored it, read as a browser would have read it.

Many crawlers store a body decoded and keep its old headers, so a header only says what to look for.
"""

import itertools
import re
from collections.abc import Iterator

from tagloom._encoding.content_type import known_charset, media_type
from tagloom._io.codings import (
    GZIP_MAGIC,
    PIECE,
    ZSTD_MAGIC,
    codings_in,
    decode,
    decoder_for,
    has_zlib_header,
    starts_zstd_frame,
)
from tagloom._io.kinds import format_of
from tagloom.batch._headers import HEADER_END, LONGEST_HEADER, Headers
from tagloom.batch._records import Block

_STATUS_LINE = re.compile(rb"\s{0,4}(?:(?i:HTTP)/?\S*|ICY)[\t ]+(\d{3})|\s{0,4}(?i:HTTP)/")
_CHUNK_LINE = re.compile(rb"([0-9A-Fa-f]{1,16})[\t ]*(?:;[^\r\n]*)?(\r?)\n")
_NEXT_CHUNK_LINE = re.compile(rb"\r?\n" + _CHUNK_LINE.pattern)
_LAST_WORDS = re.compile(rb"[\r\n]*(?:0+\r?)?")
_LONGEST_CHUNK_LINE = 1 << 12
_USUAL_HEADER = 1 << 12
_NO_HEADERS = Headers(b"")
_MAGICS = (GZIP_MAGIC, ZSTD_MAGIC)
# Enough to tell compressed data from text.
_SAMPLE = 512
# https://mimesniff.spec.whatwg.org/#binary-data-byte
_BINARY_BYTE = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]")


class Response:
    """Without a status line, all of the block is the body, and there is no status."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self.status: int | None = None
        self.headers = _NO_HEADERS
        # Whether, so far, anything in it has departed from one reply with headers that hold.
        self.is_irregular = block.peek(5) != b"HTTP/"
        self._read_head()
        while 100 <= (self.status or 0) < 200 and self._read_head():
            self.is_irregular = True
        self.content_type = self.headers.find(b"\ncontent-type") or None

    def body(self) -> Iterator[bytes]:
        """Damage to its codings raises OSError or EOFError, after what could be read."""
        chunks = iter(self._block)
        transfer = self.headers.find(b"\ntransfer-encoding") or ""
        content = self.headers.find(b"\ncontent-encoding") or ""
        if not (transfer or content or self._block.peek(len(ZSTD_MAGIC)).startswith(_MAGICS)):
            return chunks
        if "chunked" in transfer.lower():
            chunks = self._joined(chunks)
        codings = codings_in(f"{content},{transfer}")
        other_coding = "" if codings or content.lower() in ("identity", "none") else content
        while codings:
            chunks = self._decoded(chunks, codings.pop(), is_last=not codings)
        return self._as_text(chunks, other_coding)

    def _read_head(self) -> bool:
        head = self._block.peek(_USUAL_HEADER)
        if not (line := _STATUS_LINE.match(head)):
            return False
        if not (end := HEADER_END.search(head, line.end())):
            head = self._block.peek(LONGEST_HEADER)
            end = HEADER_END.search(head, line.end())
            if not end and len(head) == LONGEST_HEADER:
                raise OSError(f"the HTTP headers have over {LONGEST_HEADER:,} bytes")
        length = end.end() if end else len(head)
        self._block.skip(length)
        self.status = int(line[1] or 200)
        self.headers = Headers(head[line.end() : length])
        return True

    def _joined(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        data = _at_least(2 * PIECE, b"", pieces)
        line = _CHUNK_LINE.match(data)
        if not line or not _is_first_chunk(data, line):
            yield from itertools.chain([data], pieces)
            return
        while line and (left := int(line[1], 16)):
            self.is_irregular |= not line[2]
            start = line.end()
            while len(data) - start < left:
                yield data[start:]
                left -= len(data) - start
                if not (data := next(pieces, b"")):
                    raise EOFError("the body ends within a chunk")
                start = 0
            yield data[start : start + left]
            start += left
            if len(data) - start < _LONGEST_CHUNK_LINE:
                data, start = _at_least(_LONGEST_CHUNK_LINE, data[start:], pieces), 0
            line = _NEXT_CHUNK_LINE.match(data, start)
            if not line and not _LAST_WORDS.fullmatch(data, start):
                yield from itertools.chain([data[start:]], pieces)
                raise OSError("a chunk of the body has the wrong length")

    def _decoded(self, chunks: Iterator[bytes], coding: str, is_last: bool) -> Iterator[bytes]:
        head = _at_least(_SAMPLE, b"", chunks)
        chunks, sample = itertools.chain([head], chunks), head[:_SAMPLE]
        # The headers may name one coding for another, or name several when only some are left.
        if sample.startswith(GZIP_MAGIC):
            yield from decode(chunks, "gzip")
        elif starts_zstd_frame(sample):
            yield from decode(chunks, "zstd")
        elif has_zlib_header(sample) and _decodes_as(sample, "deflate"):
            yield from decode(chunks, "deflate")
        elif coding in ("br", "deflate") and _decodes_as(sample, coding):
            yield from decode(chunks, coding)
        elif is_last and is_text(self.content_type) and format_of(sample) == "binary data":
            raise OSError(f"the {coding} data is damaged")
        else:
            self.is_irregular = True
            yield from chunks

    def _as_text(self, chunks: Iterator[bytes], other_coding: str) -> Iterator[bytes]:
        """What is said to be text may still be in a coding that the headers omit, or in another."""
        head = _at_least(_SAMPLE if other_coding else len(ZSTD_MAGIC), b"", chunks)
        chunks = itertools.chain([head], chunks)
        if head.startswith(_MAGICS) and self._is_said_to_be_text():
            self.is_irregular = True
            chunks = decode(chunks, "gzip" if head.startswith(GZIP_MAGIC) else "zstd")
        elif other_coding and self._is_said_to_be_text() and _is_packed(head, self.content_type):
            raise OSError(f"the body is in the coding {other_coding!r}, which cannot be read")
        yield from chunks

    def _is_said_to_be_text(self) -> bool:
        return bool(self.content_type) and is_text(self.content_type)


def _is_packed(head: bytes, content_type: str | None) -> bool:
    return (format_of(head[:_SAMPLE], known_charset(content_type or "")) or "").endswith(" data")


def is_text(content_type: str | None) -> bool:
    """Whether a header says text or XML, or says nothing."""
    kind = media_type(content_type or "")
    return not kind or kind.startswith("text/") or kind.endswith(("/xml", "+xml"))


def _at_least(size: int, data: bytes, pieces: Iterator[bytes]) -> bytes:
    while len(data) < size and (piece := next(pieces, None)) is not None:
        data += piece
    return data


def _is_first_chunk(data: bytes, line: re.Match[bytes]) -> bool:
    """A body that was stored joined may happen to start with a number."""
    size = int(line[1], 16)
    following = data[line.end() + size :][:2]
    if size == 0:
        return not following or following[0] in b"\r\n" or b"<" not in data
    return following in (b"", b"\r", b"\r\n") or following.startswith(b"\n")


def _decodes_as(sample: bytes, coding: str) -> bool:
    """For codings with no signature. Text may pass for their start, but not for the whole."""
    decoder = decoder_for(coding)
    try:
        if len(list(itertools.islice(decoder.feed(sample), 4))) < 4:
            decoder.check_complete()
            if not decoder.has_surplus:
                return True
    except EOFError:
        pass
    except OSError:
        return False
    return bool(_BINARY_BYTE.search(sample))
