"""An archive's compression. Crawlers compress each record alone, so damage costs only that one."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from tagloom._extras import require
from tagloom._io.codings import GZIP_MAGIC, ZSTD_MAGIC, decode, zstd_module

_READ_SIZE = 1 << 16
_LONGEST_PIECE = 1 << 18
# ISA-L must get the whole of a gzip header at once.
_LEAST_INPUT = 1 << 12
# https://iipc.github.io/warc-specifications/specifications/warc-zstd/
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_TRAINED_DICTIONARY = b"\x37\xa4\x30\xec"
_LONGEST_DICTIONARY = 32 << 20
# How many times over the search for a member may read the file, so that it stays linear.
_MOST_REREADINGS = 16
_PADDING = re.compile(rb"[\0\r\n]*")


class Seekable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...
    def seek(self, offset: int, whence: int = ..., /) -> int: ...
    def tell(self) -> int: ...


class Piece(NamedTuple):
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
        self._unused = b""
        self._reread = 0

    def __iter__(self) -> Iterator[Piece]:
        while self._find_content():
            position, is_first = self._file.tell() - len(self._unused), True
            try:
                member = self._open()
                while member is not None and not member.eof:
                    data, self._unused = self._unused, b""
                    if not data and member.needs_input:
                        data = self._file.read(_READ_SIZE)
                    content = member.decompress(data, _LONGEST_PIECE)
                    if content:
                        yield Piece(position, is_first, content)
                        is_first = False
                    elif not data and not member.eof and member.needs_input:
                        if not (data := self._file.read(_READ_SIZE)):
                            raise _DamageError(f"the {self._name} data is cut short")
                        self._unused = data
                    if member.eof:
                        self._unused = member.unused_data
            except (_DamageError, self._error) as error:
                damage = f"the {self._name} data is damaged ({error})"
                yield Piece(
                    position, is_first, b"", str(error) if type(error) is _DamageError else damage
                )
                self._find_member(position)

    def _open(self) -> Any:
        """A decompressor for the member that comes next, or None if that was no content."""
        raise NotImplementedError

    def _find_content(self) -> bool:
        """Passes over padding."""
        while True:
            if len(self._unused) < _LEAST_INPUT:
                self._unused += self._file.read(_READ_SIZE)
            padding = _PADDING.match(self._unused)
            if not padding or not padding.end():
                return bool(self._unused)
            self._unused = self._unused[padding.end() :]

    def _find_member(self, damaged: int) -> None:
        """A damaged member may have run on into the ones after it, so this goes back if it can."""
        reached, self._unused = self._file.tell(), b""
        if self._reread < _MOST_REREADINGS * max(reached, 1 << 22):
            self._reread += reached - damaged
            self._file.seek(damaged + 1)
        while data := self._file.read(_LEAST_INPUT):
            data = self._unused + data
            if (start := data.find(self._magic)) >= 0:
                self._unused = data[start:]
                return
            self._unused = data[-len(self._magic) :]
        self._unused = b""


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
        if not self._unused.startswith(_DICTIONARY_FRAME):
            return self._zstd.ZstdDecompressor(self._dictionary)
        end = 8 + min(int.from_bytes(self._unused[4:8], "little"), _LONGEST_DICTIONARY + 1)
        frame = self._unused + self._file.read(max(0, end - len(self._unused)))
        dictionary, self._unused = frame[8:end], frame[end:]
        try:
            if len(frame) < end:
                raise EOFError("it is cut short")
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
