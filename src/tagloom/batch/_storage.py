"""Reading a file wherever it is kept, and getting past the storage's passing failures."""

import contextlib
import itertools
import os
import re
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tagloom._extras import require
from tagloom._io.codings import PIECE, codings_in, decode
from tagloom.urls._resolving import parse_absolute

STANDARD_INPUT = "-"
# The seconds before each further attempt. The clients of cloud storage make their own as well.
PAUSES = (0.2, 1.0, 3.0)

# A chain, such as "simplecache::s3://", has "://" in it; "std::vector.html" is a file's name.
_URL = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]+::)*[A-Za-z][A-Za-z0-9+.-]+://")
_SECONDS_OF_SILENCE = 60
_LASTING = (
    *(FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError),
    *(ImportError, zipfile.BadZipFile, zlib.error),
)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)

T = TypeVar("T")


class StorageError(OSError):
    """The file could not be read to its end. That says nothing about what is in it."""


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def is_on_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def filesystem_of(location: str) -> tuple[Any, str]:
    """An fsspec file system, and the path in it. It has forgotten what it listed earlier."""
    filesystem, path = require("fsspec", "batch").core.url_to_fs(location)
    filesystem.invalidate_cache()
    return filesystem, path


def retried(action: Callable[[], T]) -> T:
    """Its result, after as many attempts as a passing failure is worth."""
    for pause in PAUSES:
        try:
            return action()
        except Exception as error:  # Each of fsspec's back ends has its own exceptions.
            status = getattr(error, "status", None)
            if isinstance(error, (*_LASTING, StorageError)) or (
                isinstance(status, int) and status not in _PASSING_STATUSES
            ):
                raise
        time.sleep(pause)
    return action()


class _Download:
    """A response's body, decoded. aiohttp's own decoders do not mind data that is cut short."""

    def __init__(self, file: Any) -> None:
        self.close = file.close
        self._pieces, self._rest = filter(None, self._decoded(file)), b""

    def read(self, size: int) -> bytes:
        data = self._rest or next(self._pieces, b"")
        self._rest = data[size:]
        return data[:size]

    @staticmethod
    def _decoded(file: Any) -> Iterator[bytes]:
        if first := file.read(PIECE):
            pieces: Iterator[bytes] = itertools.chain([first], iter(lambda: file.read(PIECE), b""))
            header = ",".join(file.r.headers.getall("Content-Encoding", ()))
            for coding in reversed(codings_in(header)):
                pieces = decode(pieces, coding)
            yield from pieces


class StoredFile:
    """A binary file to read. After a failure it opens the file again and goes on at the same place.
    If that does not help, this read and every later one raises StorageError."""

    # aiohttp's, for a file on the web.
    response: Any = None

    def __init__(self, location: str) -> None:
        self._location = location
        self._position = 0
        self.failure: StorageError | None = None
        self._file: Any = None
        # What shows that a file that is opened again is still the same one.
        self._identity: object = None
        self._size: int | None = None
        self._checksum = 0
        self._has_read = False
        self._is_pipe = False
        self._is_on_web = is_on_web(location)
        retried(self._open)

    def read(self, size: int = -1) -> bytes:
        """That many bytes, unless the file ends first."""
        if size < 0:
            return b"".join(iter(lambda: self.read(PIECE), b""))
        self.check()
        try:
            data = self._read(size) if self._is_pipe else retried(lambda: self._read(size))
        except Exception as error:
            message = getattr(error, "strerror", None) or str(error) or type(error).__name__
            self.failure = StorageError(f"reading failed at byte {self._position}: {message}")
            raise self.failure from error
        self._position += len(data)
        self._has_read = True
        if self._is_on_web:
            self._checksum = zlib.crc32(data, self._checksum)
        return data

    def check(self) -> None:
        """Raises the failure again, in case a reader has swallowed it."""
        if self.failure is not None:
            raise self.failure

    def seekable(self) -> bool:
        return not (self._is_pipe or self._is_on_web)

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size or 0)[whence]
        if position < 0:
            raise OSError("the place is before the start of the file")
        self._position = position
        return position

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None and self._location != STANDARD_INPUT:
            with contextlib.suppress(Exception):  # Nothing was written, so nothing is lost.
                file.close()

    def _read(self, size: int) -> bytes:
        try:
            if self._file is None:
                self._open()
            if self.seekable():
                if self._size is not None and self._position >= self._size:
                    return b""
                if self._file.tell() != self._position:
                    self._file.seek(self._position)
            data = self._gather(size)
            if len(data) < size and self._position + len(data) < (self._size or 0):
                raise ConnectionError(f"the data ended before its {self._size:,} bytes")
        except Exception:
            self.close()
            raise
        return data

    def _gather(self, size: int) -> bytes:
        pieces = []
        while size and (piece := self._file.read(size)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _open(self) -> None:
        if self._location == STANDARD_INPUT:
            self._file, self._is_pipe = sys.stdin.buffer, True
            return
        if self._is_on_web:
            identity = self._open_on_web()
        elif is_url(self._location):
            filesystem, path = filesystem_of(self._location)
            # A ZIP file system closes its members when it is collected.
            self._filesystem, self._file = filesystem, filesystem.open(path, "rb")
            self._is_pipe = not self._file.seekable()
            details = getattr(self._file, "details", {})
            self._size = getattr(self._file, "size", None)
            if self._size is None:
                self._size = filesystem.size(path)
            identity = (self._size, *map(details.get, ("ETag", "etag", "mtime")))
        else:
            self._file = open(self._location, "rb")  # noqa: SIM115
            self._is_pipe = not self._file.seekable()
            status = os.fstat(self._file.fileno())
            self._size, identity = status.st_size or None, (status.st_size, status.st_mtime_ns)
        if self._has_read and identity != self._identity:
            raise StorageError("the file changed while it was being read")
        self._identity = identity

    def _open_on_web(self) -> object:
        """Not every server can send a part of a file, so what was read already is fetched again."""
        # Otherwise fsspec takes "::" for a chain, and aiohttp respells a signed query's escapes.
        filesystem = require("fsspec", "batch").filesystem("http", encoded=True)
        if (url := parse_absolute(self._location)) is None:
            raise StorageError("this is no valid URL")
        # By default aiohttp allows five minutes, however long the file is.
        timeout = require("aiohttp", "batch").ClientTimeout(
            sock_connect=_SECONDS_OF_SILENCE, sock_read=_SECONDS_OF_SILENCE
        )
        # Given no size, fsspec asks for one, and calls any failure of that a missing file.
        try:
            file = filesystem.open(
                url, "rb", block_size=0, size=1, timeout=timeout, auto_decompress=False
            )
        except FileNotFoundError:
            raise FileNotFoundError("the server has no such page (404)") from None
        self._file, self.response, checksum = _Download(file), file.r, 0
        for start in range(0, self._position, PIECE):
            checksum = zlib.crc32(self._gather(min(PIECE, self._position - start)), checksum)
        # A server that labels its versions may also differ in the part that is still to come.
        return checksum == self._checksum, self.response.headers.get("ETag")
