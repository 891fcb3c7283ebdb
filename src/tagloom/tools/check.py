"""Finds the faults in a page."""

from collections.abc import Collection, Iterator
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
    faults = sorted(wanted, key=lambda error: error.offset)
    if any(map(_may_be_conditional, faults)):
        excused = set(_after_conditions(document))
        return [f for f in faults if not (_may_be_conditional(f) and f.span in excused)]
    return faults


def _may_be_conditional(fault: ParseError) -> bool:
    """Whether it is sound straight after <!--[if IE]>: there <!--> ends the comment for other
    readers, and an <html> or <body> tag is one of several alternatives."""
    return fault.code == "abrupt-closing-of-empty-comment" or (
        fault.code == "misplaced-start-tag" and fault.token_name in ("html", "body")
    )


def _after_conditions(document: Document) -> Iterator[tuple[int, int]]:
    """The spans of the nodes that lead a conditional comment, where a grammar reads into one."""
    is_leading = False
    for node in document.descendants():
        if is_leading:
            yield node.span
        if node.kind == "instruction":
            is_leading = node.html.startswith("<!--[if")
        elif is_leading:
            is_leading = node.kind in ("text", "comment") and not node.text.strip()
