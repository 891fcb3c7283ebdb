"""Unified diffs of bytes, which `patch -p0` applies exactly in any encoding."""

import difflib
import io
import itertools
import os
import re
from collections.abc import Iterator


def unified_diff(name: str, old: bytes, new: bytes) -> bytes:
    """The changes from `old` to `new`; empty if there are none."""
    if old == new:
        return b""
    # Like patch, and unlike splitlines, this ends a line at LF alone.
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    label = _label(os.fsencode(name))
    output = [b"--- %s\n+++ %s\n" % (label, label)]
    for hunk in _LinearMatcher(before, after).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        output.append(b"@@ -%s +%s @@\n" % (_range(first[1], last[2]), _range(first[3], last[4])))
        for operation, old_start, old_end, new_start, new_end in hunk:
            output += _marked(b" " if operation == "equal" else b"-", before[old_start:old_end])
            if operation != "equal":
                output += _marked(b"+", after[new_start:new_end])
    return b"".join(output)


def _label(name: bytes) -> bytes:
    """A name as patch reads it: up to a tab if it has spaces, or else in the quotes of C."""
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], name)
    if escaped != name or name != name.strip():
        return b'"%s"' % escaped
    return name + b"\t" * (b" " in name)


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


class _LinearMatcher(difflib.SequenceMatcher[bytes]):
    """After a difference, takes up again at the nearest common line. difflib's own search for
    the longest match takes quadratic time on a page with many small edits."""

    def __init__(self, before: list[bytes], after: list[bytes]) -> None:
        super().__init__(None, before, after)
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[difflib.Match]:
        before, after = self._before, self._after
        blocks = []
        old = new = 0
        while common := self._nearest_common_line(old, new):
            old, new = common
            while old < len(before) and new < len(after) and before[old] == after[new]:
                old, new = old + 1, new + 1
            blocks.append(difflib.Match(*common, old - common[0]))
        return [*blocks, difflib.Match(len(before), len(after), 0)]

    def _nearest_common_line(self, old_start: int, new_start: int) -> tuple[int, int] | None:
        before, after = self._before, self._after
        seen_before: dict[bytes, int] = {}
        seen_after: dict[bytes, int] = {}
        for old, new in itertools.zip_longest(
            range(old_start, len(before)), range(new_start, len(after))
        ):
            if old is not None and new is not None and before[old] == after[new]:
                return old, new
            if old is not None:
                if before[old] in seen_after:
                    return old, seen_after[before[old]]
                seen_before.setdefault(before[old], old)
            if new is not None:
                if after[new] in seen_before:
                    return seen_before[after[new]], new
                seen_after.setdefault(after[new], new)
        return None
