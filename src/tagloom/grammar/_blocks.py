"""Pairing a template's statements into blocks."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from tagloom.grammar._language import BlockRule, Language, Meaning, Pairing
from tagloom.grammar._template import Block, Branch, Code, Role, Template

Statement = tuple[Code, Meaning]


@dataclass(slots=True)
class _Open:
    block: Block
    pairing: Pairing
    opening: Statement


def new_branch(
    language: Language,
    block: Block,
    code: Code | None,
    at: int,
    condition: str | None,
    is_negated: bool = False,
) -> Branch:
    branch = Branch(block, code, (at, at))
    if condition is not None and block.kind in ("branch", "loop"):
        branch._read_condition = partial(language.condition, condition, is_negated)
    block.branches.append(branch)
    return branch


class Pairer:
    """Adds the blocks of some statements to a template, and the faults of those left over."""

    def __init__(self, template: Template, text: str, language: Language) -> None:
        self._template, self._text, self._language = template, text, language
        self._stack: list[_Open] = []
        self._pairings: defaultdict[Pairing, int] = defaultdict(int)
        self._rules: defaultdict[BlockRule, int] = defaultdict(int)
        self._last_closed: _Open | None = None

    def pair(self, statements: list[Statement]) -> None:
        ended = _optional_starts_with_ends(statements)
        for index, statement in enumerate(statements):
            if role := self._take(statement, index in ended):
                code = statement[0]
                code.roles += (role,)
                if code.kind == "expression" and role != "may_open":
                    code.kind = "statement"
        while self._stack:
            self._abandon(len(self._text), "the end of the input")
        self._template.faults.sort(key=lambda fault: fault[1].span)

    def _take(self, statement: Statement, has_end: bool) -> Role | None:
        code, meaning = statement
        closed, self._last_closed = self._last_closed, None
        if meaning.names_parent:
            self._template.has_parent = True
        if closed and closed.pairing[0] in meaning.follows and self._adjoins(closed.block, code):
            # The end of one branch and the start of the next are one step, in two statements.
            closed.block.end = None
            self._push(closed)
            self._continue(code, meaning.follows[closed.pairing[0]])
            return "open"
        if meaning.opens:
            if meaning.opens[0].is_optional and not has_end:
                return "may_open"
            self._open(statement, meaning.opens)
            return "open"
        if meaning.continues and any(map(self._rules.get, meaning.continues)):
            while self._stack[-1].pairing[0] not in meaning.continues:
                self._abandon(code.span[0], self._quoted(statement))
            self._continue(code, meaning.continues[self._stack[-1].pairing[0]])
            return "continue"
        if any(map(self._pairings.get, meaning.closes)):
            while self._stack[-1].pairing not in meaning.closes:
                self._abandon(code.span[0], self._quoted(statement))
            self._last_closed = self._close(code.span[0], code)
            return "close"
        return self._take_leftover(statement)

    def _take_leftover(self, statement: Statement) -> Role | None:
        code, meaning = statement
        if meaning.follows:
            # What it follows may have had no braces.
            self._open(statement, (next(iter(meaning.follows)), ""))
            return "open"
        if meaning.closes and meaning.closes[0][1] and " " in meaning.text:
            return None  # such as {% endless_list items %}
        if not meaning.closes and not meaning.continues:
            return None
        verb = "close" if meaning.closes else "continue"
        message = f"{self._quoted(statement)} has no block to {verb}"
        if self._stack:
            message += f" in {self._quoted(self._stack[-1].opening)}"
        self._template.faults.append(("stray-statement", code, message))
        return "close" if meaning.closes else "continue"

    def _adjoins(self, block: Block, code: Code) -> bool:
        return not self._text[block.span[1] : code.span[0]].strip()

    def _open(self, statement: Statement, pairing: Pairing) -> None:
        (code, meaning), rule = statement, pairing[0]
        block = code.block = Block(rule.kind, code.span, rule.is_exact, rule.sentence.element)
        if self._stack:
            block.parent = self._stack[-1].block.branches[-1]
        condition = meaning.condition or meaning.text
        branch = new_branch(self._language, block, code, code.span[1], condition, rule.is_negated)
        branch.renders = not rule.is_choice
        self._template.blocks.append(block)
        self._push(_Open(block, pairing, statement))

    def _push(self, entry: _Open) -> None:
        self._stack.append(entry)
        self._pairings[entry.pairing] += 1
        self._rules[entry.pairing[0]] += 1

    def _continue(self, code: Code, condition: str | None) -> None:
        block = code.block = self._stack[-1].block
        first = block.branches[0]
        if not first.renders and first.condition and condition is not None:
            condition = f"{first.condition.text} == {condition}"
        if block.span[1] == block.branches[-1].span[0]:
            self._end_branch(block, code.span[0])
        new_branch(self._language, block, code, code.span[1], condition)
        block.span = block.span[0], code.span[1]

    def _close(self, at: int, code: Code | None) -> _Open:
        entry = self._stack.pop()
        self._pairings[entry.pairing] -= 1
        self._rules[entry.pairing[0]] -= 1
        block = entry.block
        self._end_branch(block, at)
        block.span = block.span[0], code.span[1] if code else max(at, block.span[1])
        if code:
            block.end, code.block = code, block
        return entry

    @staticmethod
    def _end_branch(block: Block, at: int) -> None:
        start = block.branches[-1].span[0]
        block.branches[-1].span = start, max(start, at)

    def _abandon(self, at: int, cause: str) -> None:
        opening = self._close(at, None).opening
        message = f"{self._quoted(opening)} is never closed; {cause} ends it"
        self._template.faults.append(("unclosed-block", opening[0], message))

    def _quoted(self, statement: Statement) -> str:
        start, end = statement[0].span
        text = " ".join(self._text[start:end].split()) if end - start < 60 else statement[1].text
        return text if len(text) < 60 else f"{text[:50]}..."


def _optional_starts_with_ends(statements: list[Statement]) -> set[int]:
    """An end belongs to the nearest start of its kind that has none yet."""
    ended: set[int] = set()
    closed = {pairing for _, m in statements for pairing in m.closes if pairing[0].is_optional}
    if closed.isdisjoint([meaning.opens for _, meaning in statements]):
        return ended
    waiting: defaultdict[Pairing, list[int]] = defaultdict(list)
    for index, (_, meaning) in enumerate(statements):
        if meaning.opens:
            waiting[meaning.opens].append(index)
        elif starts := [waiting[pairing] for pairing in meaning.closes if waiting[pairing]]:
            ended.add(max(starts, key=lambda indexes: indexes[-1]).pop())
    return ended
