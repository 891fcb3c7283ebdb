"""Writing edited text the way that its source was written, so that a diff shows only the edit."""

import re
from collections.abc import Callable

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_END = re.compile(rb"\r\n?|\n")
_REFERENCE = re.compile(rb"&#?\w+;")


def speller_for(
    source: bytes, decode: Callable[[bytes], str], encode: Callable[[str], bytes]
) -> Callable[[str], list[bytes]]:
    """A function that encodes text in pieces, with the source's bytes for the lines it shares.

    Other lines get the source's line end, and its references for characters beyond ASCII.
    """
    lines = {decode(line): line for line in source.splitlines(keepends=True)}
    references = {decode(reference): reference for reference in _REFERENCE.findall(source)}
    # A page may spell an ordinary letter or a space that way once, but not as its habit.
    spellings = {c: raw for c, raw in references.items() if len(c) == 1 and not c.isascii()}
    line_end = _LINE_END.search(source)
    spellings["\n"] = line_end[0] if line_end else b"\n"
    spelled = re.compile(f"([{re.escape(''.join(spellings))}])")

    def respell(text: str) -> list[bytes]:
        return [
            lines.get(line) or b"".join(spellings.get(p) or encode(p) for p in spelled.split(line))
            for line in _LINE.findall(text)
        ]

    return respell
