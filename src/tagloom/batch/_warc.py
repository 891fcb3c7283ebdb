"""The documents in a WARC archive. FastWARC reads the records; this gets past damaged ones."""

import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from tagloom._extras import require
from tagloom._io.folders import GZIP_MAGIC
from tagloom.batch._codings import CHUNK_SIZE, decode
from tagloom.links._values import listed

_LONGEST_HEADERS = 1 << 20
# A record up to this long is held until the next one's header has shown that its length was right.
_LONGEST_HELD = 16 << 20
_GZIP_MEMBER = re.compile(GZIP_MAGIC + b"\x08")
_RECORD_START = re.compile(rb"WARC/1\.\d\r\n")


class _Block:
    """What is left of a record. Damage ends it early; `skip_rest` then raises the error."""

    def __init__(self, record: Any) -> None:
        self._reader = record.reader
        self._left: int = record.content_length
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[bytes]:
        while self._left and not self.error:
            try:
                chunk = self._reader.read(min(self._left, CHUNK_SIZE))
            except OSError as error:
                self.error = error
                return
            self._left -= len(chunk)
            if not chunk:  # FastWARC does not mind if the file ends first.
                self.error = EOFError("the record is cut short")
            yield chunk

    def skip_rest(self) -> None:
        for _ in self:
            pass
        if self.error:
            raise self.error


class Response:
    """A response or resource record."""

    def __init__(self, record: Any, name: str) -> None:
        headers = record.headers
        self.url: str = headers.get("WARC-Target-URI", "").strip("<> ")
        self.name = f"{name} ({self.url})"
        self._is_truncated = "WARC-Truncated" in headers
        self._codings: list[str] = []
        if record.is_http or (self.url.startswith("http") and _kind(record) == "response"):
            record.is_http = True
            record.parse_http("none", _LONGEST_HEADERS, quirks_mode=True)
            headers = record.http_headers
            for header in ("Content-Encoding", "Transfer-Encoding"):
                self._codings += listed(",".join(headers.get_multiple(header)).lower())
        self.content_type = ", ".join(headers.get_multiple("Content-Type")) or None
        self.block = _Block(record)
        self.held = b"".join(self.block) if record.content_length <= _LONGEST_HELD else None

    def drop_swallowed_records(self) -> None:
        """If its length was too great, it holds the start of the records that follow."""
        if self.held and (match := _RECORD_START.search(self.held)):
            self.held = self.held[: match.start()]

    def body(self) -> Iterator[bytes]:
        chunks = iter(self.block if self.held is None else [self.held])
        for coding in reversed(self._codings):
            chunks = decode(chunks, coding)
        try:
            yield from chunks
        except (OSError, EOFError):
            # A coding ends early if the crawler cut the body, or damage that is reported anyway.
            if not self._is_truncated and not self.block.error:
                raise


def responses(
    stream: BinaryIO, name: str, on_error: Callable[[str, Exception], None]
) -> Iterator[Response]:
    """The documents of a seekable archive. A body's own damage is raised when it is read."""
    fastwarc = require("fastwarc.warc", "batch")
    stream.seek(0)
    head = stream.read(2)
    is_gzipped = head == GZIP_MAGIC or (head != b"WA" and name.lower().endswith(".gz"))
    start: int | None = 0
    is_reported = False  # Places that only look like a record's start are the same damage.
    while start is not None:
        position, held = start, list[Response]()
        stream.seek(start)
        try:
            for record in fastwarc.ArchiveIterator(
                _From(stream, start), parse_http=False, max_header_len=_LONGEST_HEADERS
            ):
                position = max(position, start + record.stream_pos)
                if not _kind(record) or not record.headers.get("Content-Length", "").isdigit():
                    raise OSError("a record's header is incomplete")
                is_reported = False
                if held:
                    yield held.pop()
                if _kind(record) not in ("response", "resource"):
                    _Block(record).skip_rest()
                    continue
                response = Response(record, f"{name}, record at byte {position}")
                if response.held is None:
                    yield response
                else:
                    held.append(response)
                response.block.skip_rest()
            if is_gzipped and not is_reported:
                _check_ending(stream, position)
            start = None
        except (OSError, EOFError) as error:
            for response in held:
                response.drop_swallowed_records()
                yield response
            if not is_reported:
                on_error(f"{name}, at or after byte {position}", error)
            is_reported = True
            start = _find(stream, position + 1, _GZIP_MEMBER if is_gzipped else _RECORD_START)
        else:
            yield from held


def _kind(record: Any) -> str:
    return str(record.headers.get("WARC-Type", "")).lower()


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
