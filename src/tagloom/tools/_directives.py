"""Comments that speak to the tools: `tagloom: ignore[code]`, `tagloom: fmt off` and `fmt on`."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_DIRECTIVE = re.compile(
    r"(<!--\s*+)?\btagloom:\s*+"
    r"(?:ignore\b(?:\s*+\[([\w\s,-]*+)\]|(?!\s*\[|-\w))|fmt[:\s]\s*+(off|on)\b)"
    r"(?(1)(?:(?!<!--|-->).)*+-->)",
    re.IGNORECASE | re.DOTALL,
)
_LINE_END = re.compile(r"\r\n?|\n")
_BLANK = re.compile(r"[\s\ufeff]*")
_BEFORE_NEXT_LINE = re.compile(r"[ \t]*+[\r\n]\s*")
_EVERY_CODE = "*"


class Silence:
    """The findings that a page's comments silence. `code` has the spans of its template code."""

    def __init__(self, text: str, code: Iterable[Span] = ()) -> None:
        self._silenced: set[tuple[int, str]] = set()
        directives = [each for each in _directives(text, code) if not each[1][3]]
        if not directives:
            return
        starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        for (start, end), match in directives:
            first, last = bisect(starts, start), bisect(starts, end)
            gap = _BEFORE_NEXT_LINE.match(text, end)
            # Alone on its line, it is about the next that is not blank.
            if gap and _BLANK.fullmatch(text, starts[first - 1], start):
                last = bisect(starts, gap.end())
            codes = (match[2] or _EVERY_CODE).lower().replace(",", " ").split()
            self._silenced.update((each, code) for each in (first, last) for code in codes)

    def covers(self, code: str, *lines: int) -> bool:
        """Whether a finding that is about any of these lines is silenced."""
        return any((line, each) in self._silenced for line in lines for each in (code, _EVERY_CODE))


def kept_from_fmt(text: str, code: Iterable[Span] = ()) -> Iterator[Span]:
    """From the end of each `fmt off` to the start of the next `fmt on`, or to the end."""
    opened = None
    for (start, end), match in _directives(text, code):
        switch = (match[3] or "").lower()
        if switch == "off" and opened is None:
            opened = end
        elif switch == "on" and opened is not None:
            yield opened, max(opened, start)
            opened = None
    if opened is not None:
        yield opened, len(text)


def _directives(text: str, code: Iterable[Span]) -> Iterator[tuple[Span, re.Match[str]]]:
    """Each with the span of its comment. Words in the page's own text are no directive."""
    if "tagloom:" not in text.lower():
        return
    spans = list(code)
    for match in _DIRECTIVE.finditer(text):
        index = bisect(spans, match.span()) - 1
        if match[1]:
            yield match.span(), match
        elif index >= 0 and spans[index][1] >= match.end():
            yield spans[index], match
