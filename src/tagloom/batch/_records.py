"""The records of a WARC or ARC archive, and the way past damaged ones.

A *run* is content in which each record's length leads to the next. One starts at each compressed
member that starts with a record, and after damage, so a wrong length reaches no further than that.
"""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

from tagloom._io.codings import PIECE
from tagloom.batch._headers import HEADER_END, LONGEST_HEADER, Headers
from tagloom.batch._members import Piece, Seekable, pieces_of

# A record up to this long is held until what follows has shown that its length was right.
_LONGEST_HELD = 4 << 20
# Enough to show whether a record starts at a place. An ARC record starts with its URL.
_GLANCE = 1 << 13
_BLANK_STARTS = b"\0\r\n\t \xef"
_BLANK = re.compile(rb"(?:[\0\r\n\t ]|\xef\xbb\xbf)*+")
_WARC_START = re.compile(rb"WARC/[01]\.\d\d?\r?\n")
# URL, address, date and type; in version 2, five more fields; and the length.
_ARC_START = re.compile(
    rb"^([A-Za-z][^\n]{0,8000}?) \S{1,64} (\d{12,17}) (\S{1,200})[^\n]{0,500} (\d{1,18})\r?\n", re.M
)


@dataclass(slots=True)
class Record:
    position: int
    # Such as "response".
    kind: str
    # By the names that WARC gives them.
    fields: Headers
    # It can be read until the next record is asked for.
    block: "Block"


def is_warc(head: bytes) -> bool:
    return head.startswith(b"WARC/", _after_blanks(head, 0))


def is_arc(head: bytes) -> bool:
    return head.startswith(b"filedesc://")


def _after_blanks(data: bytes, start: int) -> int:
    return blanks.end() if (blanks := _BLANK.match(data, start)) else start


class _Runs:
    """A window on the current run: `data` from `start` is still to be read."""

    def __init__(self, pieces: Iterator[Piece]) -> None:
        self._pieces = pieces
        self._ahead = next(pieces, None)
        self.first_content = self._ahead.content if self._ahead else b""
        self.record_start = _ARC_START if is_arc(self.first_content) else _WARC_START
        self.data, self.start = b"", 0
        self.position = 0
        # How much of the run came before `data`.
        self.passed = 0
        self.damage: str | None = None
        self._has_ended = True

    def next_run(self) -> bool:
        if self._ahead is None:
            return False
        self.data, self.start, self.passed = self._ahead.content, 0, 0
        self.position, self.damage = self._ahead.position, self._ahead.damage
        self._has_ended, self._ahead = bool(self.damage), next(self._pieces, None)
        return True

    def fill(self, size: int) -> int:
        """Brings that many bytes into view unless the run ends first, and says how many are."""
        held = len(self.data) - self.start
        if held >= size or self._has_ended:
            return held
        pieces = []
        while held < size and not self._has_ended:
            piece = self._ahead
            if piece is None or (
                piece.is_first and (piece.damage or self.record_start.match(piece.content))
            ):
                self._has_ended = True
                break
            pieces.append(piece.content)
            held += len(piece.content)
            self.damage, self._has_ended = piece.damage, bool(piece.damage)
            self._ahead = next(self._pieces, None)
        if pieces:
            self.passed += self.start
            self.data, self.start = b"".join([memoryview(self.data)[self.start :], *pieces]), 0
        return held

    def skip_blanks(self) -> bool:
        """Whether anything else is left."""
        while self.fill(_GLANCE):
            if self.data[self.start] not in _BLANK_STARTS:
                return True
            start, self.start = self.start, _after_blanks(self.data, self.start)
            if start == self.start:
                return True
        return False

    def skip_to_record(self) -> None:
        while (held := self.fill(2 * _GLANCE)) and not (
            match := self.record_start.search(self.data, self.start)
        ):
            self.start += held if held < 2 * _GLANCE else held - _GLANCE
        if held and match:
            self.start = match.start()

    def ends_after(self, length: int) -> bool:
        """Whether the rest of the run is just a block of that length, and its two line ends."""
        if length > _LONGEST_HELD:
            return False
        return self.fill(length + _GLANCE) == length + 4 and self.data.endswith(b"\r\n\r\n")

    def is_in_zeros(self) -> bool:
        """As where a file was given its full size, and then not written to its end."""
        return self.start > 0 and self.data.startswith(b"\0\0", self.start - 1)

    def ends_record(self, data: bytes, end: int) -> bool:
        following = _after_blanks(data, end)
        return following == len(data) or bool(self.record_start.match(data, following))


class Block:
    """A record's content. Damage to the archive ends it early, and is reported apart from it."""

    __slots__ = ("_left", "_may_overrun", "_runs", "is_cut")

    def __init__(self, runs: _Runs, length: int, may_overrun: bool) -> None:
        self._runs, self._left, self._may_overrun = runs, length, may_overrun
        self.is_cut = False

    def peek(self, size: int) -> bytes:
        runs = self._runs
        size = self._available(size)
        return runs.data[runs.start : runs.start + size]

    def skip(self, size: int) -> None:
        """Passes over what `peek` has shown."""
        self._runs.start += size
        self._left -= size

    def __iter__(self) -> Iterator[bytes]:
        while self._left and (chunk := self.peek(4 * PIECE)):
            self.skip(len(chunk))
            yield chunk

    def finish(self) -> None:
        while self._left and (size := self._available(4 * PIECE)):
            self.skip(size)

    def _available(self, size: int) -> int:
        runs = self._runs
        if size > self._left:
            size = self._left
        if size <= len(runs.data) - runs.start and not self._may_overrun:
            return size
        held = runs.fill(size + _GLANCE)
        end = runs.start + size + _GLANCE
        if self._may_overrun and (next_one := runs.record_start.search(runs.data, runs.start, end)):
            held = next_one.start() - runs.start
            if held < self._left:
                self._left, self.is_cut = held, True
            self._may_overrun = False
        elif held < size:
            self._left, self.is_cut = held, True
        return min(size, held)


@dataclass
class Archive:
    """Each stretch of damage is reported once, with its position in the file."""

    file: Seekable
    coding: str | None
    # Those of the records to give.
    kinds: Container[str]
    on_damage: Callable[[int, str], None]
    # Whether it costs little to look far ahead.
    seeks_quickly: bool = True

    def __iter__(self) -> Iterator[Record]:
        runs = _Runs(pieces_of(self.file, self.coding))
        is_reported = has_records = False
        while runs.next_run():
            position, damage = runs.position, None
            while True:
                if damage and not is_reported:
                    self.on_damage(position, runs.damage or damage)
                    is_reported = True
                if not runs.skip_blanks():
                    break
                if self.coding is None:
                    position = runs.passed + runs.start
                header = _warc_header(runs) if runs.record_start is _WARC_START else _arc_line(runs)
                if isinstance(header, str):
                    damage = header
                    runs.skip_to_record()
                    continue
                (kind, length, fields), is_reported, has_records = header, False, True
                if runs.ends_after(length):  # As most do, it has a compressed member to itself.
                    if kind in self.kinds:
                        yield Record(position, kind, fields, Block(runs, length, False))
                    break
                block = Block(runs, length, not self._is_right(runs, length))
                if kind in self.kinds:
                    yield Record(position, kind, fields, block)
                block.finish()
                damage = "the record is cut short" if block.is_cut or runs.is_in_zeros() else None
            if runs.damage and not is_reported:
                self.on_damage(position, runs.damage)
                is_reported = True
        if not (has_records or is_reported) and self._starts_with_zero():
            self.on_damage(0, "there is no record, only zeros")

    def _starts_with_zero(self) -> bool:
        self.file.seek(0)
        return self.file.read(1) == b"\0"

    def _is_right(self, runs: _Runs, length: int) -> bool:
        """Whether the next record comes where this length says, as far as can be told."""
        if length <= _LONGEST_HELD:
            held = runs.fill(length + _GLANCE)
            return held >= length and runs.ends_record(runs.data, runs.start + length)
        if self.coding is not None or not self.seeks_quickly:
            return True
        reached = self.file.tell()
        self.file.seek(runs.passed + runs.start + length - 1)
        ending = self.file.read(_GLANCE)
        self.file.seek(reached)
        return bool(ending) and runs.ends_record(ending, 1)


def _warc_header(runs: _Runs) -> tuple[str, int, Headers] | str:
    """Passes over a header. Gives the kind, the length and the fields, or else what is wrong."""
    if not _WARC_START.match(runs.data, runs.start):
        runs.start += 1
        return "this is not the start of a WARC record"
    if not (end := HEADER_END.search(runs.data, runs.start, runs.start + _GLANCE)):
        runs.fill(LONGEST_HEADER)
        end = HEADER_END.search(runs.data, runs.start, runs.start + LONGEST_HEADER)
    stop = end.end() if end else min(len(runs.data), runs.start + LONGEST_HEADER)
    fields = Headers(runs.data[runs.start : stop] if end else b"")
    length = fields.find(b"\ncontent-length") or ""
    # A header that is cut short runs into the next one, and then has some fields twice.
    kind = fields.find(b"\nwarc-type") or ","
    if length.isascii() and length.isdigit() and len(length) < 19 and "," not in kind:
        runs.start = stop
        return kind.lower(), int(length), fields
    runs.start = max(runs.start + 1, runs.data.rfind(b"WARC/", runs.start, stop))
    return "a record's header is incomplete"


def _arc_line(runs: _Runs) -> tuple[str, int, Headers] | str:
    """https://archive.org/web/researcher/ArcFileFormat.php"""
    if not (line := _ARC_START.match(runs.data, runs.start)):
        runs.start += 1
        return "this is not the start of an ARC record"
    runs.start = line.end()
    url, date, content_type, length = line.groups()
    is_http = url.lower().startswith((b"http:", b"https:"))
    kind = "warcinfo" if is_arc(url) else "response" if is_http else "resource"
    fields = b"\nWARC-Target-URI: %s\nWARC-Date: %sT%sZ\nContent-Type: %s"
    return kind, int(length), Headers(fields % (url, date[:8], date[8:14], content_type))
