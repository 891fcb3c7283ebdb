"""A selector's CSS tokens, from tinycss2, and where each one lies in the text."""

import re
from typing import Any, TypeAlias

import tinycss2

from tagloom.select._errors import SelectorError

Token: TypeAlias = Any  # tinycss2 has no type annotations

# tinycss2 takes the "u+a" of a selector for a range of code points. An escaped "u" is only a name.
_RANGE_START = re.compile(r"(?<!\\)[uU](?=\+)")
# tinycss2 turns each of these into one line feed before it counts positions.
_RESPELLED = re.compile(rf"{_RANGE_START.pattern}|\r\n?|\f")
# CSS closes what the end of input leaves open, and so hides a typing error. This mark shows it.
_END_MARK = "\n;"


def _respell(match: re.Match[str]) -> str:
    return f"\\{ord(match[0]):x} " if match[0] in "uU" else "\n"


class Tokens:
    """A cursor over the tokens of a selector, or of one of its brackets."""

    def __init__(self, selector: str, items: list[Token], owner: Token = None) -> None:
        self._selector = selector
        self._items = items
        self._owner = owner
        self._index = 0

    @classmethod
    def of(cls, selector: str) -> "Tokens":
        text = _RESPELLED.sub(_respell, selector) + _END_MARK
        try:
            items = tinycss2.parse_component_value_list(text)
        except ValueError:
            raise SelectorError("a number has too many digits", selector, 0) from None
        tokens = cls(selector, items)
        if items[-1] != ";":
            raise tokens.error("this is never closed", items[-1])
        tokens._items = _without_comments(items[:-1])
        return tokens

    def inside(self, block: Token) -> "Tokens":
        items = block.arguments if block.type == "function" else block.content
        return Tokens(self._selector, _without_comments(items), block)

    def peek(self, ahead: int = 0) -> Token:
        """Return a coming token, or None past the last."""
        index = self._index + ahead
        return self._items[index] if index < len(self._items) else None

    def next_is(self, *types: str) -> bool:
        return self.peek() is not None and self.peek().type in types

    def take(self) -> Token:
        token = self.peek()
        self._index += 1
        return token

    def take_literal(self, literal: str) -> bool:
        found = bool(self.peek() == literal)
        self._index += found
        return found

    def expect(self, what: str, *types: str) -> Token:
        if not self.next_is(*types):
            raise self.expected(what)
        return self.take()

    def expect_end(self, what: str) -> None:
        self.skip_space()
        if self.peek() is not None:
            raise self.expected(what)

    def skip_space(self) -> bool:
        start = self._index
        while self.next_is("whitespace"):
            self._index += 1
        return self._index > start

    def expected(self, what: str) -> SelectorError:
        if self.next_is("error") and self.peek().kind == "bad-string":
            return self.error("this string is never closed", self.peek())
        return self.error(f"expected {what}", self.peek() or self._owner)

    def error(self, reason: str, token: Token) -> SelectorError:
        """Return an error that points at a token, or for None at the end."""
        position = len(self._selector) if token is None else self._position(token)
        return SelectorError(reason, self._selector, position)

    def _position(self, token: Token) -> int:
        lines = _RESPELLED.sub(_respell, self._selector).split("\n")[: token.source_line - 1]
        position: int = sum(len(line) + 1 for line in lines) + token.source_column - 1
        for match in _RESPELLED.finditer(self._selector):
            if match.start() < position:
                position -= len(_respell(match)) - len(match[0])
        return min(position, len(self._selector))


def _without_comments(items: list[Token]) -> list[Token]:
    return [item for item in items if item.type != "comment"]
