"""An expression's tokens. Whether a name is an operator is for the parser to say."""

import re
from typing import NamedTuple

from tagloom.xpath._errors import XPathError

_NAME = r"(?:[A-Za-z_]|[^\x00-\xbf\s])(?:[-.\w]|[^\x00-\xb6\s])*"
_TOKEN = re.compile(
    rf"""[ \t\r\n]*(?:
        (?P<number>[0-9]+(?:\.[0-9]*)?|\.[0-9]+)
      | (?P<literal>"[^"]*"|'[^']*')
      | (?P<variable>\${_NAME}(?::{_NAME})?)
      | (?P<name>{_NAME}(?::(?:{_NAME}|\*))?|\*)
      | (?P<sign>//|::|\.\.|[!<>]=|[-()\[\].@,/|+=<>])
      | (?P<end>\Z)
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def tokens_of(expression: str) -> list[Token]:
    """The last is of kind "end"."""
    tokens = []
    for match in _TOKEN.finditer(expression):
        kind = match.lastgroup or ""
        token = Token(kind, match[kind], match.start(kind))
        if kind == "stray":
            is_quote = token.text in "'\""
            reason = "this string is never closed" if is_quote else f"{token.text!r} is not XPath"
            raise XPathError(reason, expression, token.position)
        tokens.append(token)
    return tokens
