"""What a browser makes of a page that a grammar has read, so that a tool can keep it so."""

import re
from functools import lru_cache
from typing import Any

import tagloom
from tagloom import Document, Element, Grammar

SKELETON = ("html", "head", "body")


@lru_cache(maxsize=256)
def is_known(name: str, grammar: Grammar) -> bool:
    """Whether it is the grammar's or a custom element's, and not that of a <T> or an <a@b.org>."""
    unknown = grammar.element("x-unknown")
    is_custom = re.fullmatch(r"[a-zA-Z]\w*-[\w-]*", name) is not None
    # The grammar says no more of these than of an unknown element.
    return is_custom or grammar.element(name) != unknown or name in ("a", "del", "ins", "slot")


def parse_as_browser(page: bytes, options: dict[str, Any]) -> Document:
    options = options | {"grammar": None, "recover_quotes": False}
    return tagloom.parse(page, **options)


class Browser:
    """Predicts which tags can be written or dropped. It is seldom wrong, and saves most of the
    parses that would otherwise be needed to find out. Elements go by their start offsets."""

    def __init__(self, document: Document) -> None:
        self._ends: set[tuple[int | None, int]] = set()
        self._reopened: set[int | None] = set()
        self._ignored: set[tuple[int, int]] = set()
        for repair in document.repairs:
            start = repair.opened.offset if repair.opened else None
            if repair.kind == "virtual_end":
                self._ends.add((start, repair.span[0]))
            elif repair.kind == "reopened":
                self._reopened.add(start)
            elif repair.kind == "cruft":
                self._ignored.add(repair.span)

    def ignores(self, span: tuple[int, int]) -> bool:
        return span in self._ignored

    def ends_for_good(self, start: int, end: int) -> bool:
        """Whether it too closes this element there, and never opens it again."""
        return (start, end) in self._ends and start not in self._reopened


def lacks_end_tag(element: Element) -> bool:
    """Not so <div/>: its author means it to end there, and in XHTML it does."""
    return not element.end_tag and not (element.start_tag and element.start_tag.self_closing)


def end_tag_for(element: Element) -> str:
    """In capitals if the start tag is."""
    tag = element.start_tag
    name = bytes(tag)[1 : len(element.tag) + 1] if tag else b""
    return f"</{element.tag.upper() if name == element.tag.upper().encode() else element.tag}>"
