"""An archive's compression. Crawlers compress each record alone, so damage costs only that one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from tagloom._extras import require
from tagloom._io.codings import GZIP_MAGIC, ZSTD_MAGIC, decode, zstd_module

_READ_SIZE = 1 << 17
_INPUT = 1 << 14
# The libraries allocate all that they are allowed to give, and most records are short.
_FIRST_PIECE = 1 << 16
_LONGEST_PIECE = 1 << 18
# https://iipc.github.io/warc-specifications/specifications/warc-zstd/
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_TRAINED_DICTIONARY = b"\x37\xa4\x30\xec"
_LONGEST_DICTIONARY = 32 << 20
# How many times over the search for a member may read the file, so that it stays linear.
_MOST_REREADINGS = 16
_PADDING = re.compile(rb"[\0\r\n]+")


class Seekable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...
    def seek(self, offset: int, whence: int = ..., /) -> int: ...
    def tell(self) -> int: ...


@dataclass(slots=True)
class Piece:
    """Some content, or else the damage that ends a member."""

    # Of its member, in the file.
    position: int
    is_first: bool
    content: bytes
    damage: str | None = None


def pieces_of(file: Seekable, coding: str | None) -> Iterator[Piece]:
    """The content of a whole file, in "gzip", in "zstd" or in no coding."""
    file.seek(0)
    if coding is None:
        return (Piece(0, False, data) for data in iter(lambda: file.read(_LONGEST_PIECE), b""))
    return iter(_Gzip(file) if coding == "gzip" else _Zstd(file))


class _DamageError(Exception):
    pass


class _Members:
    _name: str
    _magic: bytes
    _error: type[Exception]

    def __init__(self, file: Seekable) -> None:
        self._file = file
        # What has been read from the file, of which the part from `_start` is still to be used.
        self._data, self._start = b"", 0
        self._reread = 0

    def __iter__(self) -> Iterator[Piece]:
        while self._find_content():
            position, is_first = self._position(), True
            try:
                member = self._open()
                while member is not None and not member.eof:
                    data = self._take() if member.needs_input else b""
                    content = member.decompress(data, _FIRST_PIECE if is_first else _LONGEST_PIECE)
                    if member.eof:
                        self._give_back(member.unused_data)
                    if content:
                        yield Piece(position, is_first, content)
                        is_first = False
                    elif member.needs_input and not member.eof and not self._fill(1):
                        raise _DamageError(f"the {self._name} data is cut short")
            except _DamageError as error:
                damage = str(error)
            except self._error as error:
                damage = f"the {self._name} data is damaged ({error})"
            else:
                continue
            yield Piece(position, is_first, b"", damage)
            self._find_member(position)

    def _open(self) -> Any:
        """A decompressor for the member that comes next, or None if that was no content."""
        raise NotImplementedError

    def _position(self) -> int:
        return self._file.tell() - len(self._data) + self._start

    def _fill(self, size: int) -> int:
        """Has that many bytes ready unless the file ends first, and says how many are."""
        if (ready := len(self._data) - self._start) < size:
            self._data = self._data[self._start :] + self._file.read(max(size - ready, _READ_SIZE))
            self._start = 0
        return len(self._data) - self._start

    def _take(self) -> memoryview:
        """A little, since a decompressor copies what it does not use."""
        if self._start == len(self._data):
            self._fill(1)
        data = memoryview(self._data)[self._start : self._start + _INPUT]
        self._start += len(data)
        return data

    def _give_back(self, data: bytes) -> None:
        if len(data) <= self._start:
            self._start -= len(data)
        else:
            self._data, self._start = data + self._data[self._start :], 0

    def _find_content(self) -> bool:
        """Passes over padding. ISA-L must then get the whole of a gzip header at once."""
        while self._fill(_INPUT):
            if not (padding := _PADDING.match(self._data, self._start)):
                return True
            self._start = padding.end()
        return False

    def _find_member(self, damaged: int) -> None:
        """A damaged member may have run on into the ones after it, so this goes back if it can."""
        reached = max(self._position(), damaged + 1)
        buffered_from = self._file.tell() - len(self._data)
        self._start = reached - buffered_from
        if self._reread < _MOST_REREADINGS * max(reached, 1 << 22):
            self._reread += reached - damaged
            self._start = damaged + 1 - buffered_from
            if self._start < 0:
                self._file.seek(damaged + 1)
                self._data, self._start = b"", 0
        while self._fill(len(self._magic)) >= len(self._magic):
            if (start := self._data.find(self._magic, self._start)) >= 0:
                self._start = start
                return
            self._start = len(self._data) - len(self._magic) + 1
        self._start = len(self._data)


class _Gzip(_Members):
    _name, _magic = "gzip", GZIP_MAGIC + b"\x08"

    def __init__(self, file: Seekable) -> None:
        super().__init__(file)
        # Inflating is the greatest cost of reading an archive, and ISA-L takes half of zlib's time.
        self._isal = require("isal.igzip_lib", "batch")
        self._error = self._isal.IsalError

    def _open(self) -> Any:
        return self._isal.IgzipDecompressor(self._isal.DECOMP_GZIP)


class _Zstd(_Members):
    _name, _magic = "zstd", ZSTD_MAGIC

    def __init__(self, file: Seekable) -> None:
        super().__init__(file)
        self._zstd = zstd_module()
        self._error = self._zstd.ZstdError
        self._dictionary: Any = None

    def _open(self) -> Any:
        if not self._data.startswith(_DICTIONARY_FRAME, self._start):
            return self._zstd.ZstdDecompressor(self._dictionary)
        length = int.from_bytes(self._data[self._start + 4 : self._start + 8], "little")
        try:
            if length > _LONGEST_DICTIONARY or self._fill(8 + length) < 8 + length:
                raise EOFError("it is cut short, or too long")
            dictionary = self._data[self._start + 8 : self._start + 8 + length]
            self._start += 8 + length
            content, is_packed = bytearray(), dictionary.startswith(ZSTD_MAGIC)
            for piece in decode([dictionary], "zstd" if is_packed else "identity"):
                content += piece
                if len(content) > _LONGEST_DICTIONARY:
                    raise ValueError(f"it has over {_LONGEST_DICTIONARY:,} bytes")
            is_raw = not content.startswith(_TRAINED_DICTIONARY)
            self._dictionary = self._zstd.ZstdDict(content, is_raw=is_raw)
        except (OSError, EOFError, ValueError) as error:
            raise _DamageError(f"the zstd dictionary cannot be read: {error}") from None
        return None
