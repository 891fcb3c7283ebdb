"""Reading elements as the standard does."""

import re
from collections.abc import Collection, Iterator

from tagloom import Element

SPACE = "\t\n\f\r "

_INTEGER = re.compile(rf"[{SPACE}]*(?:\+?0*([0-9]{{1,9}})|-0+(?![0-9]))")
_WORD = re.compile(rf"[^{SPACE}]+")


def expect(element: object, tag: str) -> None:
    if not isinstance(element, Element):
        raise TypeError(f"expected a <{tag}> element, not {type(element).__name__}")
    if element.tag.lower() != tag:
        raise ValueError(f"expected a <{tag}> element, not <{element.tag}>")


def children_named(parent: Element, tags: Collection[str]) -> Iterator[Element]:
    return (node for node in parent if isinstance(node, Element) and node.tag.lower() in tags)


class Closest:
    """As `Element.closest`, but many calls together look at each element once, however deep."""

    def __init__(self, selector: str) -> None:
        self._selector = selector
        self._known: dict[object, Element | None] = {}

    def __call__(self, node: object) -> Element | None:
        passed = []
        while isinstance(node, Element) and node not in self._known:
            if node.matches(self._selector):
                self._known[node] = node
                break
            passed.append(node)
            node = node.parent
        found = self._known.get(node)
        self._known.update(dict.fromkeys(passed, found))
        return found


def whole_number(text: str | None) -> int | None:
    """https://html.spec.whatwg.org/#rules-for-parsing-non-negative-integers, to nine digits."""
    match = _INTEGER.match(text or "")
    return int(match[1] or 0) if match else None


def collapsed(text: str) -> str:
    return " ".join(_WORD.findall(text))
