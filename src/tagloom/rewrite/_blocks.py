"""A template's open blocks as it streams by, so that no edit drops only a part of one."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.grammar import Grammar

# Statements that only might open a block pile up, so only the latest are kept in mind.
_MOST_UNSURE = 64


class _Statement:
    def __init__(self, text: str, raw: bytes, offset: int) -> None:
        self.text, self.raw, self.offset = text, raw, offset
        self.is_dropped = False


class _Block:
    def __init__(self, opener: _Statement | None) -> None:
        self.statements = [opener] if opener else []
        self.unsure: list[_Statement] = []


class Blocks:
    """Each token with template code is met, and then settled."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._open = [_Block(None)]
        self._latest = _Statement("", b"", 0)
        self._partners: list[_Statement] = []

    def meet(self, text: str, raw: bytes, offset: int) -> tuple[int | None, bool, int | None]:
        """Where the outermost branch that it ends began; whether it starts another; and where the
        branch that is then innermost began."""
        statement = self._latest = _Statement(text, raw, offset)
        self._partners = []
        continues = False
        for role in _roles(self._grammar, text):
            block = self._open[-1]
            if role == "open":
                continues = bool(self._partners)  # As in "} else {".
                self._open.append(_Block(statement))
            elif role == "may_open":
                block.unsure = [*block.unsure[-_MOST_UNSURE:], statement]
            elif role == "close":
                self._close(block, statement)
            elif block.statements:
                continues = True
                self._partners.append(block.statements[-1])
                block.statements.append(statement)
        self._partners = [partner for partner in self._partners if partner is not statement]
        innermost = self._open[-1].statements
        return (
            min((partner.offset for partner in self._partners), default=None),
            continues,
            innermost[-1].offset if innermost else None,
        )

    def settle(self, is_dropped: bool) -> None:
        """Raises ValueError if the token last met has another fate than the rest of its block."""
        self._latest.is_dropped = is_dropped
        for partner in self._partners:
            if partner.is_dropped != is_dropped:
                pair = (partner, self._latest) if partner.is_dropped else (self._latest, partner)
                gone, left = (" ".join(statement.text.split())[:60] for statement in pair)
                raise ValueError(
                    f"an edit would cut a block of template code: it takes {gone} and leaves {left}"
                )

    def restore(self, offset: int) -> bytes:
        """The statements of open blocks that were dropped from `offset` on. They count as kept."""
        restored: dict[int, bytes] = {}
        for block in reversed(self._open):
            if not block.statements or block.statements[-1].offset < offset:
                break
            for statement in block.statements:
                if statement.is_dropped and not statement.raw[1:2].isalpha():  # not in a tag
                    statement.is_dropped = False
                    restored[statement.offset] = statement.raw
        return b"".join(raw for _, raw in sorted(restored.items()))

    def _close(self, block: _Block, closer: _Statement) -> None:
        for index, opener in reversed(list(enumerate(block.unsure))):
            if _are_a_pair(self._grammar, opener.text, closer.text):
                self._partners.append(opener)
                del block.unsure[index:]
                return
        if block.statements:
            self._partners.append(self._open.pop().statements[-1])


@lru_cache(maxsize=4096)
def _roles(grammar: Grammar, text: str) -> tuple[str, ...]:
    return tuple(role for code in grammar.template(text).code for role in code.roles)


@lru_cache(maxsize=4096)
def _are_a_pair(grammar: Grammar, opener: str, closer: str) -> bool:
    return any(block.end for block in grammar.template(opener + closer).blocks)
