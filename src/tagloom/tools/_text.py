"""A page as characters, for the tools that show or count its source."""

import re
from bisect import bisect
from functools import cached_property
from typing import Any

import tagloom
from tagloom import Document
from tagloom.charsets import decode, encode
from tagloom.grammar import Template

__all__ = ["Lines", "decode", "encode", "for_text", "parse_decoded", "read_whole", "text_of"]

UNREAD_FRONT_MATTER = "it starts with front matter that this grammar does not read"

_LINE_END = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"[ \t]*")
_FENCE = re.compile(r"\ufeff?(([-+;=])\2\2)\w*[ \t]*[\r\n]")


def parse_decoded(page: bytes, options: dict[str, Any]) -> tuple[Document, str]:
    """The page's text, and a tree whose spans index that text."""
    text = text_of(page, options)
    return tagloom.parse(text, **for_text(options)), text


def for_text(options: dict[str, Any]) -> dict[str, Any]:
    """The options of `parse` that still apply once a page is decoded."""
    return {key: options[key] for key in options.keys() - {"encoding", "content_type"}}


def read_whole(source: Any, options: dict[str, Any]) -> str | bytes:
    """Any source that `parse` takes, in one piece."""
    if isinstance(source, str | bytes):
        return source
    return tagloom.parse(source, **options).to_source()


def text_of(page: str | bytes, options: dict[str, Any]) -> str:
    if isinstance(page, str):
        return page
    if is_surely_ascii(page, options):
        return page.decode()
    return decode(page, tagloom.parse(page, **options).encoding)


def is_surely_ascii(page: bytes, options: dict[str, Any]) -> bool:
    """Then there is no need to find its encoding. UTF-16 has zeros, and ISO-2022-JP escapes."""
    is_named = options.get("encoding") or options.get("content_type")
    return not is_named and page.isascii() and b"\0" not in page and b"\x1b" not in page


def has_unread_front_matter(text: str, template: Template) -> bool:
    """Between lines such as +++ or ---js, which the template's grammar does not know."""
    fence = _FENCE.match(text)
    if not fence or (template.code and template.code[0].kind == "front_matter"):
        return False
    return any(line_end + fence[1] in text for line_end in "\r\n")


class Lines:
    """The lines of a text, asked about by offset."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._indents: dict[int, tuple[int, int]] = {}

    @cached_property
    def starts(self) -> list[int]:
        first = self._text.startswith("\ufeff")
        return [first, *(end.end() for end in _LINE_END.finditer(self._text))]

    def number(self, offset: int) -> int:
        return max(bisect(self.starts, offset), 1)

    def place(self, offset: int) -> tuple[int, int]:
        line = self.number(offset)
        return line, offset - self.starts[line - 1] + 1

    def indent(self, offset: int) -> int:
        """The width of the white space that the line starts with."""
        return self._indent(offset)[0]

    def is_first(self, offset: int) -> bool:
        """Whether only white space comes before it on its line."""
        return self._indent(offset)[1] == offset

    def _indent(self, offset: int) -> tuple[int, int]:
        start = self.starts[self.number(offset) - 1]
        if start not in self._indents and (found := _INDENT.match(self._text, start)):
            self._indents[start] = len(found[0].expandtabs(8)), found.end()
        return self._indents[start]
