"""Finds the faults in a page."""

from collections.abc import Collection
from typing import Any

import tagloom
from tagloom import Document, ParseError
from tagloom.tools._templates import is_statement, parts, renderings
from tagloom.tools._text import decode

# The codes that are about an element, and not about the token at which they are found.
LEFT_OPEN = ("unclosed-element", "misnested-tag")


def check(page: bytes, options: dict[str, Any], ignored: Collection[str] = ()) -> list[ParseError]:
    """The faults of a page, in source order. A template that seems faulty is judged by what it
    renders, because the branches of an {% if %} may each open the same element."""
    document = parse_for_checking(page, options)
    faults = findings(document, ignored)
    if not faults or not any(map(is_statement, document.descendants())):
        return faults
    text, options = decode(page, document.encoding), options | {"encoding": None}
    distinct = {
        (fault.offset, fault.code, fault.opened if fault.code in LEFT_OPEN else None): fault
        for part in parts(parse_for_checking(text, options), text)
        for rendering in renderings(parse_for_checking(part, options), part)
        for fault in findings(parse_for_checking(rendering, options), ignored)
    }
    return sorted(distinct.values(), key=lambda fault: fault.offset)


def parse_for_checking(page: bytes | str, options: dict[str, Any]) -> Document:
    """Always recovers missing quotes: a browser's rules would hide the place of one, and blame the
    sound markup that follows."""
    options = options | {"recover_quotes": True}
    return tagloom.parse(page, **options)


def findings(document: Document, ignored: Collection[str] = ()) -> list[ParseError]:
    """The faults in source order, without those whose codes are ignored."""
    wanted = (error for error in document.errors if error.code not in ignored)
    return sorted(wanted, key=lambda error: error.offset)
