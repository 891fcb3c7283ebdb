"""The documents in a WARC archive. FastWARC reads the records; this gets past damaged ones."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from tagloom._extras import require
from tagloom.batch._codings import CHUNK_SIZE, GZIP_MAGIC, decode

# Its URL, body, content type, and name in messages.
Response = tuple[str, Iterator[bytes], str | None, str]

_LONGEST_HEADERS = 1 << 20
_GZIP_MEMBER = re.compile(GZIP_MAGIC + b"\x08")
_PLAIN_RECORD = re.compile(rb"WARC/1\.\d\r\n")


def responses(
    stream: BinaryIO, name: str, on_error: Callable[[str, Exception], None]
) -> Iterator[Response]:
    """The response and resource records. A body's own damage is raised when it is read."""
    fastwarc = require("fastwarc.warc", "batch")
    stream.seek(0)
    is_gzipped = stream.read(2) == GZIP_MAGIC or name.lower().endswith(".gz")
    start: int | None = 0
    is_reported = False
    while start is not None:
        last, block = start, None
        stream.seek(start)
        try:
            records = fastwarc.ArchiveIterator(
                _From(stream, start), parse_http=False, max_header_len=_LONGEST_HEADERS
            )
            for record in records:
                last, block = max(last, start + record.stream_pos), None
                if "WARC-Type" not in record.headers or "Content-Length" not in record.headers:
                    raise OSError("a record's header is incomplete")
                is_reported = False
                response = None
                if record.headers["WARC-Type"].lower() in ("response", "resource"):
                    response, block = _response(record, f"{name}, record at byte {last}")
                    yield response
                block = block or _Block(record)
                block.skip_rest()
            if is_gzipped and not is_reported:
                _check_ending(stream, last)
            return
        except (OSError, EOFError) as error:
            if not is_reported and not (block and block.has_told_reader):
                on_error(f"{name}, at or after byte {last}", error)
            is_reported = True
        start = _find(stream, last + 1, _GZIP_MEMBER if is_gzipped else _PLAIN_RECORD)


def _response(record: Any, name: str) -> tuple[Response, "_Block"]:
    headers, codings = record.headers, []
    url = headers.get("WARC-Target-URI", "").strip("<> ")
    if record.is_http or (url.startswith("http") and headers["WARC-Type"].lower() == "response"):
        record.is_http = True
        record.parse_http("none", _LONGEST_HEADERS, quirks_mode=True)
        for header in ("Content-Encoding", "Transfer-Encoding"):
            codings += ",".join(record.http_headers.get_multiple(header)).lower().split(",")
        content_type = record.http_headers.get("Content-Type")
    else:
        content_type = headers.get("Content-Type")
    block = _Block(record)
    body = block.chunks()
    for coding in filter(None, map(str.strip, reversed(codings))):
        body = decode(body, coding)
    if "WARC-Truncated" in headers:
        body = _as_far_as_it_goes(body, block)
    return (url, body, content_type, f"{name} ({url})"), block


def _as_far_as_it_goes(body: Iterator[bytes], block: "_Block") -> Iterator[bytes]:
    """The crawler cut this body on purpose, so its coding ends early."""
    with contextlib.suppress(EOFError, OSError):
        yield from body
    block.has_told_reader = False


class _Block:
    """What is left of a record. FastWARC does not mind if the file ends before that does."""

    def __init__(self, record: Any) -> None:
        self._reader = record.reader
        self._left: int = record.content_length
        self._is_broken = False
        self.has_told_reader = False

    def chunks(self) -> Iterator[bytes]:
        try:
            while self._left:
                chunk = self._reader.read(min(self._left, CHUNK_SIZE))
                self._count(len(chunk))
                yield chunk
        except (OSError, EOFError):
            self._is_broken = self.has_told_reader = True
            raise

    def skip_rest(self) -> None:
        while self._left or self._is_broken:
            self._count(0 if self._is_broken else self._reader.consume(self._left))

    def _count(self, length: int) -> None:
        if not length:
            raise EOFError("the record is cut short")
        self._left -= length


class _From:
    """A file that seems to begin at an offset, and that its reader cannot close."""

    def __init__(self, stream: BinaryIO, start: int) -> None:
        self._stream, self._start = stream, start
        self.read = stream.read

    def tell(self) -> int:
        return self._stream.tell() - self._start

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset + (0 if whence else self._start), whence) - self._start

    def close(self) -> None:
        pass


def _check_ending(stream: BinaryIO, last: int) -> None:
    """A file that ends early in a gzip member gives FastWARC nothing, and so no error."""
    stream.seek(last)
    chunks = iter(lambda: stream.read(CHUNK_SIZE), b"")
    if stream.read(2) == GZIP_MAGIC:
        stream.seek(last)
        for _ in decode(chunks, "gzip"):
            pass


def _find(stream: BinaryIO, position: int, pattern: re.Pattern[bytes]) -> int | None:
    """The next place where a record may begin."""
    size, overlap = 1 << 14, 16
    while True:
        stream.seek(position)
        data = stream.read(size + overlap)
        if match := pattern.search(data):
            return position + match.start()
        if len(data) <= overlap:
            return None
        position += len(data) - overlap
