"""A page as characters, for the tools that show or count its source."""

from typing import Any

import tagloom
from tagloom import Document
from tagloom._encoding.charsets import charset_named


def decode(page: bytes, encoding: str) -> str:
    return charset_named(encoding).decode(page).removeprefix("\ufeff")


def encode(markup: str, encoding: str) -> bytes:
    charset = charset_named(encoding)
    return charset.encode(charset.fit(markup, references=True))


def parse_decoded(page: bytes, options: dict[str, Any]) -> tuple[Document, str]:
    """The page's text, and a tree whose spans index that text."""
    text = decode(page, tagloom.parse(page, **options).encoding)
    options = options | {"encoding": None}
    return tagloom.parse(text, **options), text
