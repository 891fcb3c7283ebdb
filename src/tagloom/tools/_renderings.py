"""Following all that a template can render at once, without listing the renderings."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import tagloom
from tagloom import Document, Element, Grammar, Node
from tagloom.grammar import Block, Branch, Template
from tagloom.tools._conditions import (
    ALWAYS,
    NEVER,
    Conditions,
    Item,
    TooIntricateError,
    is_about_items,
)
from tagloom.tools._stretches import Piece, Point, Stretch

MOST_STATES = 256
DEEPEST_BLOCKS = 64
# The work allowed, in characters parsed. A parse costs as much as this many more.
_WORK, _WORK_PER_CHARACTER, _WORK_PER_PARSE = 1 << 22, 64, 256

_SKELETON_TAG = re.compile(r"</?(?:html|head|body|frameset)\b|<!doctype", re.IGNORECASE)
_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")

# By its likeness: each point that renderings have come to, and the formula of those renderings.
States = dict[object, tuple[Point, int]]


class Renderings:
    """`follow` shows a function each stretch of markup, at each point that it can be read from."""

    def __init__(self, text: str, template: Template, options: dict[str, Any]) -> None:
        self._template, self._options = template, options
        self._original = text
        self._text = _with_harmless_code(text, template, options["grammar"])
        self.whole = Stretch(Point(), [Piece(self._text, 0)], options, is_last=True)
        # Where some renderings were given up, and why.
        self.shortfall: tuple[int, str] | None = None

    def follow(self, see: Callable[[Stretch], None]) -> None:
        if self._reads_straight_through:
            see(self.whole)
            return
        self._see, self._conditions = see, Conditions()
        self._work = _WORK + _WORK_PER_CHARACTER * len(self._text)
        self._at = 0
        self._ends: dict[tuple[Point, Piece, bool], Point] = {}
        try:
            whole = 0, len(self._text)
            self._contents(self._start(), whole, self._forks[None], None, 0, is_last=True)
        except TooIntricateError:
            self.shortfall = self.shortfall or (self._at, "its blocks are too intricate to follow")

    @cached_property
    def _forks(self) -> dict[Branch | None, list[Block]]:
        """The blocks that can make a difference to the markup, by the branch of one that holds
        them. The rest are read as if all of them were rendered."""
        blocks = [block for block in self._template.blocks if block.end]
        forks = {block for block in blocks if block.element or block.kind == "apart"}
        for block in reversed(blocks):
            is_plain = block.kind == "block" and len(block.branches) == 1
            if not is_plain and (block in forks or self._holds_markup(block)):
                forks.add(block)
            if block in forks and block.parent and block.parent.block.kind != "block":
                forks.add(block.parent.block)
        holders: dict[Block, Branch | None] = {}
        found: dict[Branch | None, list[Block]] = {None: []}
        for block in self._template.blocks:
            parent = block.parent
            is_held = parent is None or parent in found
            holders[block] = parent if is_held or not parent else holders[parent.block]
            if block in forks and block.end:
                found[holders[block]].append(block)
                found.update((branch, []) for branch in block.branches)
        return found

    @cached_property
    def literal_text(self) -> str:
        return _replaced(self._original, ((c.span, "") for c in self._template.code))

    def _holds_markup(self, block: Block) -> bool:
        text = self.literal_text
        for start, end in (branch.span for branch in block.branches):
            if text.find("<", start, end) >= 0 or text.find(">", start, end) >= 0:
                return True
            if text.count('"', start, end) % 2 or len(_QUOTE.findall(text, start, end)) % 2:
                return True
        return False

    @cached_property
    def _reads_straight_through(self) -> bool:
        """So it does if that shows no fault, and each branch ends in the element it began in: then
        leaving a branch out or repeating it changes nothing for the rest."""
        forks = [block for blocks in self._forks.values() for block in blocks]
        if not forks:
            return True
        document = self.whole.document
        if document.errors:
            return False
        places = {n.span[0]: n for n in document.descendants() if n.kind == "instruction"}
        for block in forks:
            marks = [places.get(mark.span[0]) for mark in block.marks]
            holders = {mark and _written_parent(mark) for mark in marks}
            if block.element or len(holders) > 1 or not self._is_steady(holders.pop(), block):
                return False
        return True

    def _is_steady(self, holder: Node | None, block: Block) -> bool:
        """Whether what may come next in it does not depend on what has come."""
        if isinstance(holder, Document) or (isinstance(holder, Element) and holder.tag == "html"):
            return not self._has_skeleton
        return holder is not None or not self._holds_markup(block)

    @cached_property
    def _has_skeleton(self) -> bool:
        return _SKELETON_TAG.search(self._text) is not None

    def _start(self) -> States:
        """Where all is in a supplied <body>, it does not matter which branch first needed that."""
        head, body = self.whole.document.head, self.whole.document.body
        if self._has_skeleton or head is None or body is None or head.select_one("*"):
            return _at(Point())
        return _at(Point(tuple(Piece(tag, None) for tag in ("<html>", "<head></head>", "<body>"))))

    def _contents(
        self,
        states: States,
        span: tuple[int, int],
        blocks: list[Block],
        item: Item | None,
        depth: int,
        *,
        is_last: bool = False,
    ) -> States:
        if depth > DEEPEST_BLOCKS:
            raise TooIntricateError
        at, end = span
        for block in blocks:
            states = self._read(states, Piece(self._text[at : block.span[0]], at))
            self._at = block.span[0]
            states = self._block(states, block, item, depth + 1)
            at = block.span[1]
        return self._read(states, Piece(self._text[at:end], at), is_last=is_last)

    def _branch(self, states: States, branch: Branch, item: Item | None, depth: int) -> States:
        return states and self._contents(states, branch.span, self._forks[branch], item, depth)

    def _block(self, states: States, block: Block, item: Item | None, depth: int) -> States:
        if block.element:
            states = self._read(states, Piece(f"<{block.element}>", block.span[0]))
        if block.kind == "branch":
            states = self._choose(states, block.branches, item, depth)
        elif block.kind == "loop":
            states = self._repeat(states, block, item, depth)
        elif block.kind == "block":
            states = self._union(self._branch(states, b, item, depth) for b in block.branches)
        else:
            for branch in block.branches:
                self._contents(
                    _at(Point()), branch.span, self._forks[branch], item, depth, is_last=True
                )
        if block.element and block.end:
            states = self._read(states, Piece(f"</{block.element}>", block.end.span[0]))
        return states

    def _choose(
        self, states: States, branches: list[Branch], item: Item | None, depth: int
    ) -> States:
        outcomes = []
        for branch in branches:
            if branch.renders:
                holds, fails = self._conditions.sides(branch.condition, item)
                outcomes.append(self._branch(self._given(states, holds), branch, item, depth))
                states = self._given(states, fails)
        # The cases of a choice are taken to cover all that can happen.
        is_choice = len(branches) > 2 and not branches[0].renders
        return self._union(outcomes if is_choice and any(outcomes) else [*outcomes, states])

    def _repeat(self, states: States, block: Block, item: Item | None, depth: int) -> States:
        """Three items show all that more would: a first, a middle one and a last."""
        body, *others = block.branches
        has_items, has_none = self._conditions.sides(body.condition)
        without = self._choose(self._given(states, has_none), others, item, depth)
        states = self._given(states, has_items)
        one = self._branch(states, body, Item(first=True, last=True), depth)
        if body in self._counting:
            states = self._branch(states, body, Item(first=True, last=False), depth)
        elif _formulas(one) == _formulas(states):
            return self._union([without, one])
        else:
            states = one
        middle = self._branch(states, body, Item(first=False, last=False), depth)
        last = self._branch(self._union([states, middle]), body, Item(False, last=True), depth)
        return self._union([without, one, last])

    @cached_property
    def _counting(self) -> set[Branch]:
        """The branches that hold a test for the first or last item."""
        counting: set[Branch] = set()
        for block in reversed(self._template.blocks):
            if block.parent and any(
                is_about_items(b.condition) or b in counting for b in block.branches
            ):
                counting.add(block.parent)
        return counting

    def _given(self, states: States, condition: int) -> States:
        both = self._conditions.both
        narrowed = ((key, point, both(when, condition)) for key, (point, when) in states.items())
        return {key: (point, when) for key, point, when in narrowed if when != NEVER}

    def _union(self, outcomes: Iterable[States]) -> States:
        states: States = {}
        for outcome in outcomes:
            for key, (point, when) in outcome.items():
                if key in states:
                    states[key] = states[key][0], self._conditions.either(states[key][1], when)
                elif len(states) < MOST_STATES:
                    states[key] = point, when
                elif not self.shortfall:
                    why = f"its branches leave elements open in more than {MOST_STATES} ways"
                    self.shortfall = self._at, why
        return states

    def _read(self, states: States, piece: Piece, *, is_last: bool = False) -> States:
        is_blank = not is_last and not piece.markup.strip(" \t\n\r")
        outcomes: list[States] = []
        for point, when in states.values():
            self._work -= _WORK_PER_PARSE
            if self._work < 0:
                raise TooIntricateError
            if is_blank and not point.unfinished:
                outcomes.append({point.likeness: (point, when)})
                continue
            # The items of a loop mostly read the same stretch from the same point.
            if (end := self._ends.get((point, piece, is_last))) is None:
                stretch = Stretch(point, [piece], self._options, is_last=is_last)
                self._work -= stretch.size
                self._see(stretch)
                end = self._ends[point, piece, is_last] = stretch.end
            self._work -= 16 * len(point.tags)
            outcomes.append({end.likeness: (end, when)})
        return self._union(outcomes)


def _at(point: Point) -> States:
    return {point.likeness: (point, ALWAYS)}


def _formulas(states: States) -> dict[object, int]:
    return {key: when for key, (_, when) in states.items()}


def _written_parent(node: Node) -> Node | None:
    parent = node.parent
    while isinstance(parent, Element) and parent.start_tag is None:
        parent = parent.parent
    return parent


def _with_harmless_code(text: str, template: Template, grammar: Grammar) -> str:
    """Code in a script or a comment is plain text to the parser, so any that could pass for markup
    gives way to a stand-in of its length."""

    def stand_ins() -> Iterator[tuple[tuple[int, int], str]]:
        for code in template.code:
            source = text[code.span[0] : code.span[1]]
            has_sign = "<" in source or ">" in source or "&" in source
            if not has_sign or code.kind == "opaque":
                continue
            if code.kind == "front_matter":  # After a stretch's supplied tags it would be markup.
                yield code.span, re.sub(r"[^\r\n]", " ", source)
                continue
            opening, closing = _plainest_marks(grammar)
            if (room := code.span[1] - code.span[0] - len(opening + closing)) >= 0 and opening:
                yield code.span, opening + "_" * room + closing

    return _replaced(text, stand_ins())


@lru_cache(maxsize=32)
def _plainest_marks(grammar: Grammar) -> tuple[str, str]:
    def encloses_anything(marks: tuple[str, str]) -> bool:
        document = tagloom.parse(f"<a b={'_ _'.join(marks)}>", grammar=grammar)
        return any(a.attrs.get("b") == "_ _".join(marks) for a in document.select("a"))

    pairs = filter(encloses_anything, grammar.delimiters)
    return min(pairs, key=lambda marks: len("".join(marks)), default=("", ""))


def _replaced(text: str, replacements: Iterable[tuple[tuple[int, int], str]]) -> str:
    """Each replacement is padded to the length of its span."""
    pieces: list[str] = []
    done = 0
    for (start, end), new in replacements:
        pieces += text[done:start], new.ljust(end - start, "_")
        done = end
    return "".join([*pieces, text[done:]])
