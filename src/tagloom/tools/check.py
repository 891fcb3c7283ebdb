"""Finds the faults in a page."""

from collections.abc import Collection
from typing import Any

import tagloom
from tagloom import Document, ParseError


def parse_for_checking(page: bytes, options: dict[str, Any]) -> Document:
    """Always recovers missing quotes: a browser's rules would hide the place of one, and blame the
    sound markup that follows."""
    options = options | {"recover_quotes": True}
    return tagloom.parse(page, **options)


def findings(document: Document, ignored: Collection[str] = ()) -> list[ParseError]:
    """The faults in source order, without those whose codes are ignored."""
    wanted = (error for error in document.errors if error.code not in ignored)
    return sorted(wanted, key=lambda error: error.offset)
