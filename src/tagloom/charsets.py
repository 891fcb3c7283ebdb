"""Text to and from the web's encodings, for tools that work on a page's source."""

from tagloom._encoding.charsets import charset_named

__all__ = ["decode", "encode"]


def decode(page: bytes, encoding: str) -> str:
    """The text that the parser sees in a page of this `Document.encoding`, without a BOM."""
    return charset_named(encoding).decode(page).removeprefix("\ufeff")


def encode(markup: str, encoding: str) -> bytes:
    """Characters that the encoding lacks become character references."""
    charset = charset_named(encoding)
    return charset.encode(charset.fit(markup, references=True))
