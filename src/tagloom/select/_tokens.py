"""A selector's tokens, as CSS Syntax Level 3 reads them, and where each one lies in the text."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tagloom.select._errors import SelectorError

TokenType: TypeAlias = Literal["space", "ident", "function", "hash", "string", "block", "literal"]

_NEWLINE = r"\r\n|[\r\n\f]"
_ESCAPE = rf"\\(?:([0-9a-fA-F]{{1,6}})(?:{_NEWLINE}|[ \t])?|([^\r\n\f]))"
_NAME_START = rf"(?:[a-zA-Z_]|[^\x01-\x7f]|{_ESCAPE})"
_NAME_PART = rf"(?:[-a-zA-Z0-9_]+|[^\x01-\x7f]|{_ESCAPE})"
_IDENT = rf"(?:--|-?{_NAME_START}){_NAME_PART}*"
_TOKEN = re.compile(
    rf"""(?P<function>(?=(?P<name>{_IDENT}))(?P=name)\() | (?P<ident>{_IDENT})
    | (?P<space>[ \t\r\n\f]+)
    | (?P<hash>\#(?P<id>{_IDENT})) | (?P<bad_hash>\#{_NAME_PART}+)
    | (?P<string>(?P<quote>["'])
        (?P<text>(?:[^"'\\\r\n\f]+|(?!(?P=quote))["']|\\(?:{_NEWLINE})|{_ESCAPE})*)
        (?P<end>(?P=quote))?)
    | (?P<comment>/\*.*?\*/) | (?P<open_comment>/\*)
    | (?P<block>\[) | (?P<literal>[~|^$*!]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_RESPELLED = re.compile(rf"{_ESCAPE}|\\(?:{_NEWLINE})|\0")
_CLOSERS = {"function": ")", "block": "]"}


@dataclass(slots=True)
class Token:
    type: TokenType
    value: str  # with its escapes read; a function's name
    position: int
    inside: list["Token"] = field(default_factory=list)  # a function's or a block's

    @property
    def word(self) -> str:
        """The value as a keyword, whose ASCII letter case does not count."""
        return self.value.lower() if self.value.isascii() else self.value


class Tokens:
    """A cursor over the tokens of a selector, or of one of its brackets."""

    def __init__(self, selector: str, items: list[Token], owner: Token | None = None) -> None:
        self._selector = selector
        self._items = items
        self._owner = owner
        self._index = 0

    @classmethod
    def of(cls, selector: str) -> "Tokens":
        """Unlike a browser, this refuses what the end leaves open, which hides a typing error."""
        top: list[Token] = []
        items = top
        brackets: list[Token] = []
        for match in _TOKEN.finditer(selector):
            if (token := _token(match)) is None:
                continue
            if brackets and token.type == "literal" and token.value == _CLOSERS[brackets[-1].type]:
                brackets.pop()
                items = brackets[-1].inside if brackets else top
                continue
            items.append(token)
            if token.type in _CLOSERS:
                brackets.append(token)
                items = token.inside
        if brackets:
            raise SelectorError("this is never closed", selector, brackets[0].position)
        return cls(selector, top)

    def inside(self, block: Token) -> "Tokens":
        return Tokens(self._selector, block.inside, block)

    def peek(self, ahead: int = 0) -> Token | None:
        """Return a coming token, or None past the last."""
        index = self._index + ahead
        return self._items[index] if index < len(self._items) else None

    def literal(self, ahead: int = 0) -> str:
        """Return a coming token's punctuation; "" if it is anything else."""
        token = self.peek(ahead)
        return token.value if token is not None and token.type == "literal" else ""

    def take(self, *types: TokenType) -> Token | None:
        """Take the next token if it has one of these types."""
        token = self.peek()
        if token is None or token.type not in types:
            return None
        self._index += 1
        return token

    def take_literal(self, *literals: str) -> str:
        found = self.literal()
        if found not in literals:
            return ""
        self._index += 1
        return found

    def take_word(self, *words: str) -> str:
        token = self.peek()
        if token is None or token.type != "ident" or token.word not in words:
            return ""
        self._index += 1
        return token.word

    def expect(self, what: str, *types: TokenType) -> Token:
        if (token := self.take(*types)) is None:
            raise self.expected(what)
        return token

    def expect_end(self, what: str) -> None:
        self.skip_space()
        if self.peek() is not None:
            raise self.expected(what)

    def skip_space(self) -> bool:
        start = self._index
        while self.take("space"):
            pass
        return self._index > start

    def expected(self, what: str) -> SelectorError:
        return self.error(f"expected {what}", self.peek() or self._owner)

    def error(self, reason: str, token: Token | None) -> SelectorError:
        """Return an error that points at a token, or for None at the end."""
        position = len(self._selector) if token is None else token.position
        return SelectorError(reason, self._selector, position)


def _token(match: re.Match[str]) -> Token | None:
    text, position = match[0], match.start()
    match match.lastgroup:
        case "ident":
            return Token("ident", _unescaped(text), position)
        case "literal":
            return Token("literal", text, position)
        case "space":
            return Token("space", " ", position)
        case "block":
            return Token("block", text, position)
        case "function":
            return Token("function", _unescaped(match["name"]), position)
        case "hash":
            return Token("hash", _unescaped(match["id"]), position)
        case "string" if match["end"]:
            return Token("string", _unescaped(match["text"]), position)
        case "comment":
            return None
        case "string":
            reason = "this string is never closed"
        case "bad_hash":
            reason = f'this is no CSS name; write [id="{_unescaped(text[1:])}"]'
            if match.string[:position].rstrip().endswith("="):
                reason = "put any value but a plain name in quotes"
        case _:
            reason = "this is never closed"
    raise SelectorError(reason, match.string, position)


def _unescaped(text: str) -> str:
    return _RESPELLED.sub(_character, text) if "\\" in text or "\0" in text else text


def _character(match: re.Match[str]) -> str:
    if match[1]:
        code = int(match[1], 16)
        return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
    return "\ufffd" if match[0].endswith("\0") else match[2] or ""
