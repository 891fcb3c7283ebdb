"""The parts of a stream of text that `between` and `not_between` keep.

The text is searched in windows at fixed places, so results cannot depend on how it arrives.
"""

import re
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LONGEST_MARKER = 4096
# A region that is still open after this many characters is taken to end later.
PATIENCE = 1 << 20

_WINDOW = 1 << 14
_NEVER = sys.maxsize

_PATTERN_PIECE = re.compile(r"((?:\\? )+|\\s)|\\N\{.*?\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)

Markers = tuple[re.Pattern[str], re.Pattern[str]]


def compile_marker(marker: str | re.Pattern[str]) -> re.Pattern[str]:
    """A pattern in which a dot matches anything, and a space any run of white space."""
    plain = re.compile(marker)
    flags = plain.flags | re.DOTALL

    def widen(piece: re.Match[str]) -> str:
        is_layout = flags & re.VERBOSE and piece[0].isspace()
        return r"(?:\s++)" if piece[1] and not is_layout else piece[0]

    try:
        return re.compile(_PATTERN_PIECE.sub(widen, plain.pattern), flags)
    except re.error:  # A look-behind must keep its fixed width.
        return re.compile(plain.pattern, flags)


class _Window(NamedTuple):
    """Markers that start from `start` to before `end` lie within `text`, which is at `offset`."""

    start: int
    end: int
    offset: int
    text: str


class _Pair:
    """Finds the regions of one pair of markers."""

    def __init__(self, markers: Markers) -> None:
        self._markers = markers
        self._position = 0
        self._opened_at: int | None = None
        self._is_presumed = False
        self.regions: deque[tuple[int, int]] = deque()

    @property
    def undecided_from(self) -> int:
        return _NEVER if self._opened_at is None or self._is_presumed else self._opened_at

    def search(self, window: _Window, start: int, end: int) -> None:
        """Reads the part of a window from `start` to `end`."""
        self._position = max(self._position, start)
        while span := self._find(self._markers[self._opened_at is not None], window, end):
            if self._opened_at is None:
                self._opened_at, self._position = span
                continue
            if self._is_presumed:
                self.regions.pop()
            self.regions.append((self._opened_at, span[1]))
            self._position = max(span[1], self._opened_at + 1)
            self._opened_at, self._is_presumed = None, False

    def pass_to(self, position: int) -> None:
        if position - self.undecided_from >= PATIENCE:
            self.regions.append((self.undecided_from, _NEVER))
            self._is_presumed = True

    def end(self) -> None:
        self._opened_at = None

    def _find(self, marker: re.Pattern[str], window: _Window, end: int) -> tuple[int, int] | None:
        text, offset = window.text, window.offset
        index, stop = self._position - offset, min(end - offset, len(text))
        while index <= stop and (match := marker.search(text, index, stop)):
            index = match.start()
            if index + offset >= window.end:
                break
            if match.end() - index > LONGEST_MARKER:
                match = marker.match(text, index, index + LONGEST_MARKER)
            if match:
                return index + offset, match.end() + offset
            index += 1
        return None


def _forget(regions: deque[tuple[int, int]], position: int) -> None:
    while regions and regions[0][1] <= position:
        regions.popleft()


def _union(pairs: Iterable[_Pair], start: int, end: int) -> list[tuple[int, int]]:
    """The stretches of the pairs' regions between two positions."""
    spans = []
    for pair in pairs:
        _forget(pair.regions, start)
        for first, last in pair.regions:
            if first >= end:
                break
            spans.append((max(first, start), min(last, end)))
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged


class Regions:
    """Takes text through `feed`, and knows what is kept before `decided`."""

    def __init__(self, between: Sequence[Markers], not_between: Sequence[Markers]) -> None:
        self._including = [_Pair(markers) for markers in between]
        self._excluding = [_Pair(markers) for markers in not_between]
        self._text, self._offset, self._searched = "", 0, 0
        # Exclusions are looked for only in what is included, so their windows wait for that.
        self._waiting: deque[_Window] = deque()
        self._included: deque[tuple[int, int]] = deque()
        self.decided = 0

    def feed(self, text: str) -> None:
        self._text += text
        while self._offset + len(self._text) > self._searched + _WINDOW + LONGEST_MARKER:
            self._search(self._searched + _WINDOW)
        unneeded = max(0, self._searched - LONGEST_MARKER - self._offset)
        self._text = self._text[unneeded:]
        self._offset += unneeded

    def close(self) -> None:
        self._search(_NEVER)

    def kept_until(self, position: int) -> int:
        """How far from a position all is kept; no further than it, if it is not kept itself.
        Ask in rising order."""
        self.forget(position)
        if not self._included or self._included[0][0] > position:
            return position
        end = self._included[0][1]
        for pair in self._excluding:
            if pair.regions and pair.regions[0][0] < end:
                end = pair.regions[0][0]
        return end

    def forget(self, position: int) -> None:
        """No span before this will be asked about."""
        _forget(self._included, position)
        for pair in self._excluding:
            _forget(pair.regions, position)

    def _search(self, end: int) -> None:
        offset = max(0, self._searched - LONGEST_MARKER)
        stop = min(end + LONGEST_MARKER + 1, _NEVER)
        text = self._text[offset - self._offset : stop - self._offset]
        window = _Window(self._searched, end, offset, text)
        self._searched = end
        self._waiting.append(window)
        for pair in self._including:
            pair.search(window, window.start, _NEVER)
        known = self._settle(self._including, end)
        while self._waiting and min(self._waiting[0].end + LONGEST_MARKER, _NEVER) <= known:
            self._exclude_within(self._waiting.popleft())

    def _exclude_within(self, window: _Window) -> None:
        reach = min(window.end + LONGEST_MARKER, _NEVER)
        everything = [(window.start, reach)]
        for start, end in (
            _union(self._including, *everything[0]) if self._including else everything
        ):
            if start >= window.end:
                break
            for pair in self._excluding:
                pair.search(window, start, end)
            if self._included and start <= self._included[-1][1]:
                start = self._included.pop()[0]
            self._included.append((start, end))
        self.decided = self._settle(self._excluding, window.end)

    @staticmethod
    def _settle(pairs: list[_Pair], position: int) -> int:
        """How far the pairs' regions are known, once the text before `position` is searched."""
        for pair in pairs:
            if position == _NEVER:
                pair.end()
            else:
                pair.pass_to(position)
        return min(position, *(pair.undecided_from for pair in pairs), _NEVER)
