"""Encodings in which markup cannot be told from text by its bytes: to UTF-8, and the way back."""

import bisect
import codecs
import itertools
import re
from typing import NamedTuple

from tagloom._encoding.indexes import REPLACEMENT, jis0208

# A look-up counts the characters of one run.
_LONGEST_RUN = 256


class _Run(NamedTuple):
    """Characters that each take `width` bytes of the source per UTF-16 code unit."""

    start: int
    source_start: int
    skipped: int  # source bytes before the first character, which stand for none
    width: int
    data: bytes


def _start(run: _Run) -> int:
    return run.start


class Transcoder:
    """Turns the input from `offset` on into UTF-8; all that comes before is plain ASCII.

    It keeps the source's bytes, and the map to them, until it is told to forget.
    """

    def __init__(self, offset: int) -> None:
        self._first = offset
        self._runs: list[_Run] = []
        self._source = bytearray()
        self._source_start = offset
        self._end = self._source_end = offset  # of the runs
        self._skipped = 0
        self._output: list[bytes] = []

    @property
    def held(self) -> int:
        """How many bytes of the source have yielded no output yet."""
        return self._source_start + len(self._source) - self._source_end

    def push(self, data: bytes, is_last: bool) -> bytes:
        self._source += data
        self._read(data, is_last)
        if is_last:
            if self.held and self._end == self._first:
                self._emit(REPLACEMENT, 0)
            self._source_end += self.held
        output = b"".join(self._output)
        self._output.clear()
        return output

    def source_offset(self, offset: int) -> int:
        if offset <= self._first:
            return offset
        if offset >= self._end:
            return self._source_end
        run = self._runs[bisect.bisect_right(self._runs, offset, key=_start) - 1]
        if offset == run.start:
            return run.source_start
        units = len(run.data[: offset - run.start].decode(errors="ignore").encode("utf-16-le")) // 2
        return run.source_start + run.skipped + run.width * units

    def original(self, data: bytes, offset: int) -> bytes:
        """The source's bytes for the output `data`, which lies at `offset`."""
        plain = data[: max(self._first - offset, 0)]
        start, end = offset + len(plain), offset + len(data)
        if start == end:
            return plain
        base = self._source_start
        return (
            plain + self._source[self.source_offset(start) - base : self.source_offset(end) - base]
        )

    def forget(self, offset: int) -> None:
        passed = bisect.bisect_right(self._runs, offset, key=_start) - 1
        if passed > 0:
            del self._runs[:passed]
            del self._source[: self._runs[0].source_start - self._source_start]
            self._source_start = self._runs[0].source_start

    def _read(self, data: bytes, is_last: bool) -> None:
        raise NotImplementedError

    def _emit(self, text: str, width: int) -> None:
        for index in range(0, len(text), _LONGEST_RUN):
            piece = text[index : index + _LONGEST_RUN]
            data = piece.encode()
            self._runs.append(_Run(self._end, self._source_end, self._skipped, width, data))
            self._output.append(data)
            self._end += len(data)
            self._source_end += self._skipped + width * len(piece.encode("utf-16-le")) // 2
            self._skipped = 0


class _Utf16(Transcoder):
    def __init__(self, offset: int, name: str) -> None:
        super().__init__(offset)
        self._decoder = codecs.getincrementaldecoder(name)("replace")

    def _read(self, data: bytes, is_last: bool) -> None:
        self._emit(self._decoder.decode(data, is_last), 2)


class _Replacement(Transcoder):
    """Encodings that browsers refuse to read: the whole input is one error."""

    def _read(self, data: bytes, is_last: bool) -> None:
        pass


def _characters(first: int, last: int, code_point: int) -> str:
    """A charmap in which only the bytes from `first` to `last` have a meaning."""
    shift = code_point - first
    return "".join(chr(b + shift) if first <= b <= last else REPLACEMENT for b in range(256))


_ASCII = re.sub("[\x0e\x0f\x1b]", REPLACEMENT, _characters(0, 0x7F, 0))
_ROMAN = _ASCII.replace("\\", "\xa5").replace("~", "\u203e")
_KATAKANA = _characters(0x21, 0x5F, 0xFF61)
_PAIRS = ""
_SHIFTS = {
    b"\x1b(B": _ASCII,
    b"\x1b(J": _ROMAN,
    b"\x1b(I": _KATAKANA,
    b"\x1b$@": _PAIRS,
    b"\x1b$B": _PAIRS,
}
_SHIFT_OR_RUN = re.compile(rb"\x1b(?:\([BJI]|\$[@B])?|[^\x1b]+")
_PAIRS_OR_ERROR = re.compile(rb"((?:[!-~]{2})++)|[!-~]?.", re.DOTALL)
_PAIR = re.compile(rb"..")
_HIGH_BIT = bytes(byte | 0x80 for byte in range(256))


class _Iso2022Jp(Transcoder):
    """A shift belongs to the characters that need it, so markup can be cut out between them."""

    def __init__(self, offset: int) -> None:
        super().__init__(offset)
        self._state = _ASCII
        self._has_just_shifted = False
        self._unread = b""
        self._last_byte = b""

    def push(self, data: bytes, is_last: bool) -> bytes:
        # A shift that ends the input belongs to the last token, which therefore has to wait.
        output = self._last_byte + super().push(data, is_last)
        self._last_byte = b"" if is_last else output[-1:]
        return output if is_last else output[:-1]

    def _read(self, data: bytes, is_last: bool) -> None:
        data, self._unread = self._unread + data, b""
        if not is_last and data.endswith((b"\x1b", b"\x1b(", b"\x1b$")):
            cut = data.rindex(b"\x1b")
            data, self._unread = data[:cut], data[cut:]
        for match in _SHIFT_OR_RUN.finditer(data):
            run = match[0]
            if run in _SHIFTS:
                self._shift(_SHIFTS[run])
                continue
            self._has_just_shifted = False
            if self._state is _PAIRS:
                self._read_pairs(run, may_continue=not is_last and match.end() == len(data))
            else:
                self._emit(codecs.charmap_decode(run, "strict", self._state)[0], 1)

    def _shift(self, state: str) -> None:
        if self._has_just_shifted:
            self._emit(REPLACEMENT, 3)
        elif self._state in (_ASCII, _ROMAN):
            self._skipped += 3
        else:
            self._source_end += 3
        self._state = state
        self._has_just_shifted = True

    def _read_pairs(self, run: bytes, may_continue: bool) -> None:
        for match in _PAIRS_OR_ERROR.finditer(run):
            if match[1]:
                pairs = _PAIR.findall(match[1].translate(_HIGH_BIT))
                self._emit("".join(map(jis0208().get, pairs, itertools.repeat(REPLACEMENT))), 2)
            elif may_continue and len(match[0]) == 1 and b"!" <= match[0] <= b"~":
                self._unread = match[0] + self._unread
            else:
                self._emit(REPLACEMENT, len(match[0]))


class Joiner:
    """Joins pieces of output that are in the source's encoding again.

    In ISO-2022-JP, an edit can bring two shifts together, which is an error. So a shift that ends
    a piece waits for the next piece, and is dropped if that starts with one.
    """

    def __init__(self, name: str) -> None:
        self._shifts = _SHIFTS if name == "iso-2022-jp" else {}
        self.rest = b""  # to be written after the last piece

    def add(self, piece: bytes) -> bytes:
        """The output that a further piece makes ready."""
        if piece[:3] not in self._shifts:
            piece = self.rest + piece
        self.rest = piece[-3:] if piece[-3:] in self._shifts else b""
        return piece.removesuffix(self.rest)


def transcoder_for(name: str, offset: int) -> Transcoder:
    if name == "iso-2022-jp":
        return _Iso2022Jp(offset)
    return _Replacement(offset) if name == "replacement" else _Utf16(offset, name)
