"""Lays a template out: each line's indentation, and line breaks beside block-level tags."""

import itertools
import re
from collections.abc import Iterator
from functools import cache, cached_property

from tagloom.grammar import Block
from tagloom.tools._nesting import Piece
from tagloom.tools._spacing import Stretches
from tagloom.tools._walk import DEEPEST_INDENT

_LINE_END = re.compile(r"\r\n?|\n")
_ONE_LINE_END = re.compile(r"(?:\r\n?|\n)[ \t]*")
_INDENTATION = re.compile(r"(?<=[\r\n])[ \t]*+(?![\r\n])")
_WITHIN_TAG = re.compile(
    r"""=\s*+(?:"[^"]*+"|'[^']*+')|(\0)?(?:\r\n?|\n)([ \t]*+)(?![\r\n])|(["'])"""
)
_REST_IS_BLANK = re.compile(r"[ \t]*+(?:[\r\n]|\Z)")


class Indenter:
    def __init__(self, text: str, pieces: list[Piece], fixed: Stretches, indent: str) -> None:
        self._text, self._fixed, self._indent = text, fixed, indent
        self._pieces = [Piece(0, 0, 0, "edge"), *pieces, Piece(len(text), len(text), 0, "edge")]
        first_line_end = _LINE_END.search(text)
        self._line_end = first_line_end[0] if first_line_end else "\n"

    def laid_out(self) -> str:
        result = bytearray()  # A list of the parts, or a StringIO, takes many times the memory.
        done = 0
        for start, end, new in self._changes():
            result += (self._text[done:start] + new).encode("utf-8", "surrogatepass")
            done = end
        return result.decode("utf-8", "surrogatepass") + self._text[done:]

    def _changes(self) -> Iterator[tuple[int, int, str]]:
        text, is_fixed = self._text, self._fixed.overlaps
        indentations = _indentations(self._indent)
        for index, (piece, following) in enumerate(itertools.pairwise(self._pieces)):
            start, end = following.start, following.end
            gap, depth = text[piece.end : start], following.depth
            indentation = indentations[depth if depth < DEEPEST_INDENT else -1]
            if gap or piece.is_free_after or following.is_free_before:
                new = self._gap(index, gap, indentation)
                if new != gap and not is_fixed(piece.end, start):
                    yield piece.end, start, new
                    if (
                        following.kind == "start_tag"
                        and self._may_move(following)
                        and gap.strip(" \t")
                    ):
                        old, new = _indentation_in(gap), _indentation_in(new)
                        yield start, end, _shifted(following, text[start:end], old, new)
            if following.kind == "text" and self._may_move(following):
                yield start, end, _INDENTATION.sub(indentation, text[start:end])

    def _may_move(self, piece: Piece) -> bool:
        """Whether it has further lines, and they are not fixed."""
        source = self._text[piece.start : piece.end]
        has_lines = "\n" in source or "\r" in source
        return has_lines and not self._fixed.overlaps(piece.start, piece.end)

    def _gap(self, index: int, gap: str, indentation: str) -> str:
        piece, following = self._pieces[index], self._pieces[index + 1]
        line_ends = gap.rstrip(" \t")
        if piece.is_free_after or following.is_free_before:
            if index == 0:
                return ""
            if following.kind == "edge":
                return self._line_end
            if line_ends == self._line_end:
                return line_ends + indentation
            if line_ends:
                return self._line_end * min(len(_LINE_END.findall(gap)), 2) + indentation
            wants_break = piece.break_after or following.break_before
            if wants_break and not self._stays_at_line_end(following):
                return self._line_end + indentation
            return gap
        if not line_ends or following.kind == "edge":
            return gap
        is_flush = line_ends == gap
        if piece.code and is_flush == bool(indentation) and self._shows_indentation(index, gap):
            return gap
        return line_ends + indentation

    def _stays_at_line_end(self, piece: Piece) -> bool:
        """A comment there is about that line. And some engines drop a line that has only a
        statement, which would take the first line end from a macro."""
        opens_macro = any(step == "open" and b.kind == "apart" for step, b in piece.steps or ())
        return (opens_macro or _is_comment(piece)) and bool(
            _REST_IS_BLANK.match(self._text, piece.end)
        )

    def _shows_indentation(self, index: int, gap: str) -> bool:
        """An engine may eat the line end after its code. The indentation is then all that parts
        two words, unless white space has just been rendered anyway."""
        piece, following = self._pieces[index], self._pieces[index + 1]
        if not _may_vanish(piece, gap) or (following.code and following.code.trims_before):
            return False
        # PHP allows no output between a switch and its first case.
        is_first_case = any(
            step == "open" and not block.branches[0].renders for step, block in piece.steps or ()
        )
        is_forbidden = is_first_case and piece.code and piece.code.eats_line_end
        return bool(is_forbidden) or not self._is_spaced[index]

    @cached_property
    def _is_spaced(self) -> list[bool]:
        """For each piece, whether every rendering has white space or a line's end just there."""
        unspaced_loops: set[int] = set()
        list(self._follow_space(unspaced_loops))  # The first round finds how each loop ends.
        return list(self._follow_space(unspaced_loops))

    def _follow_space(self, unspaced_loops: set[int]) -> Iterator[bool]:
        # For each open block: the state before it, and whether all its branches end spaced.
        blocks: list[tuple[bool, bool]] = []
        is_spaced = True
        for piece, following in itertools.pairwise(self._pieces):
            code = piece.code
            for step, block in piece.steps or ():
                entry, so_far = (is_spaced, True) if step == "open" else blocks.pop()
                so_far &= is_spaced or step == "open"
                if step == "close":
                    if block.kind == "loop" and not so_far:
                        unspaced_loops.add(block.span[0])
                    is_spaced = entry and (so_far or block.kind == "apart") and not _renders(block)
                    is_spaced |= so_far and block.kind == "block" and not _renders(block)
                else:
                    blocks.append((entry, so_far))
                    starts_anywhere = block.kind == "apart" or block.span[0] in unspaced_loops
                    is_spaced = entry and not starts_anywhere
            if code is None:
                is_spaced = piece.is_free_after or (is_spaced and piece.kind in ("comment", "edge"))
            elif not (piece.steps or _is_comment(piece)):
                is_spaced &= code.kind != "expression" and not code.eats_line_end
            yield is_spaced
            gap = self._text[piece.end : following.start]
            is_trimmed = (code and code.trims_after) or (
                following.code and following.code.trims_before
            )
            is_spaced |= bool(gap) and not is_trimmed and not _may_vanish(piece, gap)


@cache
def _indentations(indent: str) -> list[str]:
    return [indent * depth for depth in range(DEEPEST_INDENT + 1)]


def _indentation_in(gap: str) -> str:
    return gap[len(gap.rstrip(" \t")) :]


def _shifted(tag: Piece, source: str, old: str, new: str) -> str:
    """A tag's further lines move with its first, except those that start in a value or in code."""
    masked = list(source)
    for code in tag.inner_code or ():
        start, end = (min(offset, tag.end) - tag.start for offset in code.span)
        masked[start:end] = "\0" * (end - start)
    parts: list[str] = []
    done = 0
    for match in _WITHIN_TAG.finditer("".join(masked)):
        after_code, indentation, stray_quote = match.groups()
        if stray_quote:
            return source
        if indentation is not None and indentation.startswith(old):
            moved = new + indentation.removeprefix(old)
            if bool(moved) == bool(indentation) or not after_code or source[match.end()] in "/>":
                parts += source[done : match.start(2)], moved
                done = match.end()
    return "".join([*parts, source[done:]])


def _is_comment(piece: Piece) -> bool:
    return (piece.code.kind if piece.code else piece.kind) == "comment"


def _renders(block: Block) -> bool:
    """Whether it may render something other than its contents."""
    return block.exact and block.kind != "apart"


def _may_vanish(piece: Piece, gap: str) -> bool:
    """Jinja eats the line end after any statement or comment, if it is set to."""
    code = piece.code
    if code is None or (code.kind == "expression" and not (code.eats_line_end or code.trims_after)):
        return False
    return bool(_ONE_LINE_END.fullmatch(gap))
