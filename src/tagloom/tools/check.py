"""Finds the faults in a page."""

from collections.abc import Collection, Iterator
from typing import Any

import tagloom
from tagloom import Document, ParseError
from tagloom.tools._browser import SKELETON
from tagloom.tools._expressions import with_stand_ins
from tagloom.tools._templates import extends_another, parts, renderings
from tagloom.tools._text import decode

# The codes that are about an element, and not about the token at which they are found.
LEFT_OPEN = ("unclosed-element", "misnested-tag")


def check(page: bytes, options: dict[str, Any], ignored: Collection[str] = ()) -> list[ParseError]:
    """The faults of a page, in source order."""
    document = parse_for_checking(page, options)
    faults = findings(document, ignored)
    if not faults or not options["grammar"].delimiters:
        return faults
    text = decode(page, document.encoding)
    rendered = _rendered_faults(text, options | {"encoding": None}, ignored)
    distinct = {identity(fault): fault for fault in rendered}
    return sorted(distinct.values(), key=lambda fault: fault.offset)


def identity(fault: ParseError) -> object:
    """What stays the same about a fault in every reading of a page."""
    opened = fault.opened[:2] if fault.opened and fault.code in LEFT_OPEN else None
    return fault.line, fault.column, fault.code, opened


def _rendered_faults(
    text: str, options: dict[str, Any], ignored: Collection[str]
) -> Iterator[ParseError]:
    """A template that seems faulty is judged by what it renders, because the branches of an
    {% if %} may each open the same element."""
    text = with_stand_ins(text, options["grammar"], {"<": "_", "}": "_"})
    openings = tuple(opening for opening, _ in options["grammar"].delimiters)
    whole = parse_for_checking(text, options)
    is_child = extends_another(whole)
    for part in parts(whole, text):
        for rendering in renderings(parse_for_checking(part, options), part):
            for fault in findings(parse_for_checking(rendering, options), ignored):
                # The parent template decides where a child's blocks go.
                may_fit_there = is_child and _is_extra_skeleton(fault)
                if not may_fit_there and not _is_filled_in(fault, text, openings):
                    yield fault


def _is_extra_skeleton(fault: ParseError) -> bool:
    return fault.code in ("misplaced-start-tag", "stray-end-tag") and fault.token_name in SKELETON


def _is_filled_in(fault: ParseError, text: str, openings: tuple[str, ...]) -> bool:
    """Whether the template writes the rest of a character reference or a doctype."""
    if "character-reference" in fault.code:
        return text.startswith(openings, fault.offset)
    is_within_doctype = fault.token_kind == "doctype" and fault.code != "misplaced-doctype"
    return is_within_doctype and any(mark in text[slice(*fault.span)] for mark in openings)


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
