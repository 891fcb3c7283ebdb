"""Cuts a template into pieces, and finds how deep each lies among its elements and blocks.

No one tree is a template's, so this follows the open elements through each branch and merges what
the branches leave.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import tagloom
from tagloom import Token
from tagloom.grammar import Block, Code, Template
from tagloom.tools._browser import SKELETON, is_known
from tagloom.tools._spacing import (
    CRUFT_MARK,
    INVISIBLE,
    STRUCTURAL,
    SUPPLIED_MARK,
    VERBATIM,
    Stretches,
)
from tagloom.tools._streamed import markup_of
from tagloom.tools._styles import EXACT_WORDS, KEEPS_SPACE, LEAVES_FLOW, styled_elements, tells_of
from tagloom.vocabulary import FORMATTING, PREFORMATTED, TABLE_PARTS

Span = tuple[int, int]

# No search goes further up the open elements than this, which keeps the time linear.
_FURTHEST = 64
_BLANKS = " \t\r\n"
_SUPPLIED, _CRUFT = SUPPLIED_MARK.decode(), CRUFT_MARK.decode()
_HOLDERS_OF_ROWS = {"table", *TABLE_PARTS} - {"caption", "td", "th"}
_SANE_NAME = re.compile(r"[\w:.-]+")
_VERBATIM_TAG = re.compile(rf"<(?:{'|'.join(VERBATIM)})\b", re.IGNORECASE)
_PREFORMATTED_TAG = re.compile(
    rf"<(/?)(?:{'|'.join(PREFORMATTED | {'textarea'})})\b", re.IGNORECASE
)
_LAST_TAGS = re.compile(r"\s|(?:</html>)?\s*\Z", re.IGNORECASE)
_UNSTYLED = [frozenset[int]()] * 2
_QUOTES = tuple("\"'`")
# The start of a string, the end of a call, or the start of a body.
_SCRIPT_SIGN = re.compile(r"""(?: =|[(+])\s*+["'`]|(?:\);|\)\s*+\{)[ \t]*+(?:[\r\n]|\Z)""")
_SECOND_WORD = re.compile(r"\W*+\w++\W++(\w+)")
_WORD_AND_SIGNS = re.compile(r"""(["']?)(\w+)([("']?)""")


class DoubtError(Exception):
    """Formatting might change what the page renders. The message says why."""

    @classmethod
    def at(cls, text: str, offset: int, reason: str) -> "DoubtError":
        line = len(re.findall(r"\r\n?|\n", text[:offset])) + 1
        return cls(f"in line {line}, {reason}")


@dataclass(slots=True)
class Piece:
    """A tag, a comment, a piece of code, or a run of text without the white space at its ends."""

    start: int
    end: int
    depth: int
    kind: str
    code: Code | None = None
    # For a tag, the code in it.
    inner_code: list[Code] | None = None
    # What the code does to blocks, in order: "close", "continue" or "open".
    steps: list[tuple[str, Block]] | None = None
    # In every rendering a line ends on that side, so that white space there is not rendered.
    is_free_before: bool = False
    is_free_after: bool = False
    # The layout would like a line break there.
    break_before: bool = False
    break_after: bool = False


@dataclass(slots=True, eq=False)
class _Branch:
    """The branch being read, with what the earlier ones of its block have left open."""

    block: Block | None
    around: "_Branch | None"
    # The depths of the block's first statement, and of this branch's contents.
    outer: int
    depth: int
    entry: "_Open | None"
    tags_before: int
    ends: "list[_Open | None]"


@dataclass(slots=True, eq=False)
class _Open:
    """An open element. Branches share these, so none is ever changed."""

    name: str
    tag: Piece
    parent: "_Open | None"
    height: int
    branch: _Branch
    # The depth of its contents.
    inner: int
    blocks_before: int
    is_block: bool
    is_verbatim: bool
    is_foreign: bool
    # It is open in every rendering that gets here.
    is_sure: bool = True


class Nesting:
    """`pieces` are in order. The white space inside each of the `fixed` spans must stay. `marks`
    are what `mark` asks to insert, and where."""

    def __init__(
        self, text: str, template: Template, options: dict[str, Any], *, mark: bool
    ) -> None:
        self.pieces: list[Piece] = []
        self.fixed: list[Span] = [*template.exact, *_written_by_code(template.code, len(text))]
        self._exact = list(self.fixed)
        self.marks: list[tuple[int, str]] = []
        self._is_marking = mark
        self.is_html = False
        self._text, self._grammar = text, options["grammar"]
        self._steps = _steps_of(template)
        self._optional = {
            branch.span[0]
            for block in template.blocks
            if block.attribute
            for branch in block.branches
        }
        self._keeping_space, self._restyled = (
            _styled_by_sheets(text, options) if "<style" in text.lower() else _UNSTYLED
        )
        self._top: _Open | None = None
        self._branch = _Branch(None, None, 0, 0, None, 0, [])
        self._names: set[str] = set()
        self._code_in_tags: set[Code] = set()
        self._done = self._tags = self._blocks = self._last_code = 0
        self._read(markup_of(text, options), template.code)
        if macros := [block for block in template.blocks if block.kind in ("apart", "block")]:
            self._keep_those_used_exactly(macros, template.code)

    def _read(self, tokens: Iterable[Token], code: list[Code]) -> None:
        starts = [*(each.span[0] for each in code), len(self._text) + 1]
        taken = 0
        for token in tokens:
            start, end = token.span
            while starts[taken] < start:
                self._add_code(code[taken])
                taken += 1
            if start == end:  # The parser supplied it.
                if self._top and self._top.name == token.name and token.kind == "end_tag":
                    self._imply_end(self._top, start)
            elif start >= self._done and starts[taken] != start:
                piece = self._add(start, end, token.kind)
                if starts[taken] < end:
                    piece.inner_code = code[taken : (taken := bisect_left(starts, end, taken))]
                    self._code_in_tags.update(piece.inner_code)
                    # A > in the code may seem to end a doctype or the like.
                    piece.end = self._done = max(end, piece.inner_code[-1].span[1])
                self._add_token(piece, token)
        for each in code[taken:]:
            self._add_code(each)
        self._add_text_until(len(self._text))
        while self._top:
            self._pop(self._top, len(self._text) + 1)

    @property
    def _depth(self) -> int:
        top, branch = self._top, self._branch
        return top.inner if top and top.branch is branch else branch.depth

    def _add(self, start: int, end: int, kind: str) -> Piece:
        top, branch = self._top, self._branch
        depth = top.inner if top and top.branch is branch else branch.depth  # as in _depth
        if start > self._done and self._text[self._done : start].strip(_BLANKS):
            self._add_text_until(start)
        self.pieces.append(piece := Piece(start, end, depth, kind))
        self._done = end
        return piece

    def _add_text_until(self, end: int) -> None:
        run = self._text[self._done : end]
        if words := run.strip(_BLANKS):
            start = self._done + run.index(words[0])
            self.pieces.append(Piece(start, start + len(words), self._depth, "text"))
            self._done = end
            if self._top is None:
                if _SCRIPT_SIGN.search(words):
                    self._keep_as_script()
            elif self._top.name in _HOLDERS_OF_ROWS:
                self._doubt(start, "text stands between a table's cells, and a browser moves it")

    def _keep_as_script(self) -> None:
        """Another template puts this text in a script, so its tags are in strings."""
        branch = self._branch
        for _ in range(_FURTHEST):
            if branch.block and branch.block.kind in ("apart", "block"):
                self.fixed.append(branch.block.span)
                return
            branch = branch.around or branch
        self.fixed.append((0, len(self._text)))

    def _doubt(self, offset: int, reason: str) -> NoReturn:
        raise DoubtError.at(self._text, offset, reason)

    # Elements

    def _add_token(self, piece: Piece, token: Token) -> None:
        start, end, kind, name = piece.start, piece.end, piece.kind, token.name or ""
        # A block that cuts the token hides some other markup in it.
        steps = self._steps_across(piece.inner_code, start, end) if piece.inner_code else None
        # Only the first tag of a file or a block is of interest.
        is_first = not self.is_html or self._tags == self._branch.tags_before
        if is_first and kind in ("start_tag", "end_tag") and _SANE_NAME.fullmatch(name):
            is_sure = kind == "end_tag" or name in STRUCTURAL or token.self_closing
            self._tags += is_sure or is_known(name, self._grammar)  # Not so List<T>.
            self.is_html |= is_sure
        if kind == "start_tag":
            is_closed = token.self_closing and (
                name not in VERBATIM
                or self._grammar.element(name).self_closing
                or bool(self._top and self._top.is_foreign)
            )
            self._start(piece, name, is_closed, is_cut=bool(steps))
        elif kind == "end_tag":
            self._end(piece, name)
        elif kind == "doctype":
            piece.is_free_after = piece.break_after = self._top is None
        if steps:
            if _VERBATIM_TAG.search(self._text, start + 1, end):
                self._doubt(start, "a block cuts a tag whose contents must stay as they are")
            self.fixed += (block.span for _, block in steps)
            piece.is_free_before = piece.is_free_after = False
            piece.steps = steps
            self._take(piece, steps)

    def _steps_across(self, code: list[Code], start: int, end: int) -> list[tuple[str, Block]]:
        return [
            (step, block)
            for each in code
            for step, block in self._steps.get(each.span[0], ())
            if block.span[0] < start or block.span[1] > end
        ]

    def _start(self, piece: Piece, name: str, is_closed: bool, is_cut: bool) -> None:
        top, branch = self._top, self._branch
        is_block = not is_cut and self._is_block(name)
        keeps_space, leaves_flow = tells_of(self._text[piece.start : piece.end])
        if is_block and name not in SKELETON:
            is_block = not (leaves_flow or piece.start in self._restyled)
        is_void = name in self._grammar.void_elements
        self.is_html |= is_void
        if top is None and self._text.endswith(_QUOTES, 0, piece.start):
            self._keep_as_script()
        if is_block:
            # An element that an attribute may leave out ends no line around it.
            piece.is_free_before = piece.break_before = piece.start not in self._optional
            piece.is_free_after = True
            self._blocks += 1
        if is_closed or is_void:
            piece.is_free_after = piece.break_after = piece.is_free_before
            return
        self._names.add(name)
        is_verbatim = name in VERBATIM or name in self._grammar.raw_text_elements
        self._top = _Open(
            name,
            piece,
            top,
            top.height + 1 if top else 1,
            branch,
            piece.depth + 1,
            self._blocks,
            is_block,
            is_verbatim or keeps_space or piece.start in self._keeping_space,
            name == "svg" or bool(top and top.is_foreign),
        )

    def _is_block(self, name: str) -> bool:
        """Whether a browser makes a block of it here, and does not ignore the tag."""
        top = self._top
        if top is None:
            return name in STRUCTURAL and name != "dialog"
        if top.name == "head":
            return name in INVISIBLE or name in STRUCTURAL
        if name not in STRUCTURAL or name == "dialog" or top.is_foreign:
            return False
        if name in SKELETON:
            return top.name == "html"
        if name in TABLE_PARTS:
            return top.name in _HOLDERS_OF_ROWS or top.name == "template"
        return name != "form" or self._find(name) is None

    def _find(self, name: str) -> _Open | None:
        element = self._top
        for _ in range(_FURTHEST):
            if element is None or element.name == name:
                return element
            element = element.parent
        return None

    def _end(self, piece: Piece, name: str) -> None:
        if self._text.startswith(_SUPPLIED, piece.end):
            piece.end = self._done = piece.end + len(_SUPPLIED)
        top = self._top
        element = top if top and top.name == name else self._find(name)
        if element is None:
            if name in VERBATIM:  # Another file has opened it.
                self.fixed.append((0, piece.end))
            elif self._is_marking and name not in self._names:
                is_marked = self._text.endswith(_CRUFT, 0, piece.start)
                self.marks += [] if is_marked else [(piece.start, _CRUFT)]
            return
        is_plain = element is top and element.is_sure
        while self._top is not element:
            assert self._top
            may_end = element.is_block and element.is_sure and self._top.name not in FORMATTING
            if may_end and self._top.parent is element and not self._top.is_block:
                self._supply(self._top, piece.start)
            # A browser may well ignore this end tag, and leave the inner element open.
            self._pop(self._top, len(self._text) + 1)
        self._pop(element, piece.end)
        if element.parent is None and self._is_section(element):
            self.fixed.append((element.tag.start, piece.end))
        if element.branch is self._branch:
            piece.depth = element.tag.depth if element.is_sure else self._depth
        holds_blocks = self._blocks > element.blocks_before
        element.tag.break_after = piece.break_before = holds_blocks
        if name in ("body", "html") and not _LAST_TAGS.match(self._text, piece.end):
            return  # A browser lets the text run on.
        if is_plain and element.is_block:
            piece.is_free_before = True
            piece.is_free_after = piece.break_after = element.tag.start not in self._optional

    def _is_section(self, element: _Open) -> bool:
        """Such as <route> beside a component's <template>: it may hold any language."""
        text, tag = self._text, element.tag
        has_tags = text.find("<", tag.end) < self.pieces[-1].start
        if self._branch.block or (has_tags and "lang=" not in text[tag.start : tag.end]):
            return False
        return "-" in element.name or not is_known(element.name, self._grammar)

    def _imply_end(self, top: _Open, offset: int) -> None:
        """The tree, which reads every branch, has ended an element without its tag."""
        if self._grammar.element(top.name).omit_end:
            self._add_text_until(offset)
            top.tag.break_after = self._blocks > top.blocks_before
            if offset < len(self._text):
                self._supply(top, self.pieces[-1].end if top.is_block else offset)
            self._pop(top, offset + 1)

    def _supply(self, element: _Open, offset: int) -> None:
        if not self._is_marking:
            return
        # Code may render a block, which ends a paragraph; then </p> would make another.
        may_have_ended = element.name == "p" and self._last_code > element.tag.start
        is_here = element.branch is self._branch and element.is_sure
        if is_here and not (may_have_ended or element.is_verbatim or element.name in SKELETON):
            self.marks.append((offset, f"</{element.name}>{_SUPPLIED}"))

    def _pop(self, element: _Open, end: int) -> None:
        self._top = element.parent
        if element.is_verbatim:
            self.fixed.append((element.tag.start, end))
            self._exact.append((element.tag.start, end))

    # Blocks

    def _add_code(self, code: Code) -> None:
        start, end = code.span
        if start < self._done:  # It began within the token before.
            piece = self._add(self._done, max(end, self._done), "code")
        else:
            piece = self._add(start, end, "code")
        piece.code, self._last_code = code, start
        if start and self._text[start - 1] == "<":  # <{{ name }} title="..."> is a tag too.
            self.fixed.append((start, self._text.find(">", end, end + 4096) + 1 or end))
        if steps := self._steps.get(start):
            piece.steps = steps
            self._take(piece, steps)

    def _take(self, piece: Piece, steps: list[tuple[str, Block]]) -> None:
        for step, block in steps:
            if step == "open":
                depth = self._depth
                branch = _Branch(block, self._branch, depth, depth + 1, self._top, self._tags, [])
            else:
                branch = self._branch
                if branch.block is not block or branch.around is None:
                    self._doubt(piece.start, "blocks overlap")
                self._branch = branch.around
                branch.ends.append(self._top)
                # The cases of a choice lie within it.
                is_case = step == "continue" and _has_cases(block)
                if piece.code:
                    piece.depth = branch.outer + is_case
                if step == "close":
                    self._close(branch, block, piece)
                    continue
                branch.depth = branch.outer + is_case + 1
                before = self.pieces[-2]
                if before.code and "close" in before.code.roles and not before.steps:
                    before.depth = piece.depth  # It is the brace of "} else {".
            self._branch = branch
            self._top = None if block.kind == "apart" else branch.entry

    def _close(self, branch: _Branch, block: Block, closer: Piece) -> None:
        if self._tags == branch.tags_before or block.element or block.exact or _is_quoting(block):
            self._keep(block)
        ends = branch.ends
        is_exhaustive = block.kind == "block" or (
            block.kind == "branch" and len(ends) > 1 and block.branches[-1].condition is None
        )
        if block.kind == "apart":
            for end in ends:
                self._merged([None, end], branch, closer)
            self._top = branch.entry
        else:
            self._top = self._merged(
                ends if is_exhaustive else [*ends, branch.entry], branch, closer
            )

    def _keep(self, block: Block) -> None:
        """If its first and last statements are aligned, they stay so."""
        start, end = block.span
        indentation = self._indentation(block.end.span[0]) if block.end else None
        if indentation is not None and indentation == self._indentation(start):
            start -= len(indentation) + 1
        self.fixed.append((start, end))

    def _keep_those_used_exactly(self, macros: list[Block], code: list[Code]) -> None:
        """Those that are called in a <pre>, in an attribute or the like, or by such a one."""
        starts = [each.span[0] for each in code]

        def code_in(span: Span) -> list[Code]:
            return code[bisect_left(starts, span[0]) : bisect_left(starts, span[1])]

        callers = self._code_in_tags.union(*map(code_in, Stretches(self._exact)))
        named = defaultdict(list)
        for block in macros if callers else ():
            opener = block.branches[0].statement
            if opener and (name := _SECOND_WORD.match(opener.text)):
                named[name[1], block.kind == "apart"].append(block)
        seen: set[Code] = set()
        while callers and named:
            seen |= callers
            writers = (each for each in callers if not (each.block and each.block.kind == "branch"))
            calls, callers = " ".join([each.text for each in writers]), set()
            # A variable often has a block's name, so only a call or a string means the block.
            for before, word, after in set(_WORD_AND_SIGNS.findall(calls)):
                means_block = after == "(" or (after and after == before)
                blocks = named.pop((word, False), []) if means_block else []
                for block in blocks + named.pop((word, True), []):
                    self._keep(block)
                    callers.update(code_in(block.span)[1:])
            callers -= seen

    def _indentation(self, offset: int) -> str | None:
        """That of the line which starts with what is at the offset, if one does."""
        before = self._text[max(0, offset - 256) : offset]
        line_end = before.rstrip(" \t")
        return before[len(line_end) :] if line_end.endswith(("\n", "\r")) else None

    def _merged(self, ends: list[_Open | None], branch: _Branch, closer: Piece) -> _Open | None:
        """The open elements after a block, from those at the end of each way through it."""
        entry = branch.entry
        if ends.count(entry) == len(ends):
            return entry
        # What each way has open above the elements that none of them has touched, outermost first.
        tops = [entry, *ends]
        lists: list[list[_Open]] = [[] for _ in tops]
        while any(top is not tops[0] for top in tops):
            height = max(top.height for top in tops if top)
            for index, top in enumerate(tops):
                if top and top.height == height:
                    if top.is_verbatim:
                        self._doubt(top.tag.start, f"<{top.name}> ends in another branch")
                    if len(lists[index]) > _FURTHEST:
                        self._doubt(closer.start, "a block leaves too many elements open")
                    lists[index].insert(0, top)
                    tops[index] = top.parent
        before, *ways = lists
        # What only some renderings had open is taken to be closed by those same ones.
        closes_unsure = (
            bool(before) and not before[-1].is_sure and min(map(len, ways)) < len(before)
        )
        chosen = min(ways, key=len) if closes_unsure else max(ways, key=len)
        top, outer = tops[0], self._branch
        is_shared = True
        for index, element in enumerate(chosen):
            alike = [
                way[index] for way in ways if index < len(way) and way[index].name == element.name
            ]
            is_shared &= len(alike) == len(ways)
            is_sure = is_shared and all(each.is_sure for each in alike)
            is_block = all(each.is_block for each in alike)
            if index < len(before) and before[index].name == element.name:
                element = before[index]
            else:
                inner = top.inner if top and top.branch is outer else outer.depth
                element = replace(element, branch=outer, inner=element.inner if is_sure else inner)
            top = replace(element, parent=top, is_sure=is_sure, is_block=is_block)
        return top


def _is_quoting(block: Block) -> bool:
    """Such as `content_tag :pre do`."""
    opener = block.branches[0].statement
    return block.kind == "apart" and bool(opener and EXACT_WORDS.search(opener.text.lower()))


def _written_by_code(code: list[Code], length: int) -> Iterator[Span]:
    """From code that writes a <pre> or the like, to code that writes its end tag."""
    start = None
    for each in code:
        if ("<" in each.text or each.writes) and each.kind != "comment":
            for tag in _PREFORMATTED_TAG.finditer(each.text + each.writes):
                if not tag[1]:
                    start = each.span[0] if start is None else start
                elif start is not None:
                    yield start, each.span[1]
                    start = None
    if start is not None:
        yield start, length + 1


def _has_cases(block: Block) -> bool:
    first, second = block.branches[:2]
    return not first.renders and first.statement is not second.statement


def _steps_of(template: Template) -> dict[int, list[tuple[str, Block]]]:
    """By the offset of each statement. One may close inner blocks, go on to a branch, and open."""
    steps: defaultdict[int, list[tuple[str, Block]]] = defaultdict(list)
    for block in template.blocks:
        opener = block.branches[0].statement
        if opener is None or block.end is None:
            continue
        first, last = opener.span[0], block.end.span[0]
        steps[first].append(("open", block))
        steps[last].insert(0, ("close", block))
        if len(block.branches) > 1:
            for start in {mark.span[0] for mark in block.marks} - {first, last}:
                steps[start].insert(0, ("continue", block))
    return steps


def _styled_by_sheets(text: str, options: dict[str, Any]) -> list[frozenset[int]]:
    """The offsets of the elements that keep white space, and of those that leave the flow."""
    groups = styled_elements(tagloom.parse(text, **options), KEEPS_SPACE, LEAVES_FLOW)
    return [frozenset(element.span[0] for element in group) for group in groups]
