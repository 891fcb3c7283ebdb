"""Ids that one rendering repeats."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tagloom import Document, Element, Node
from tagloom.grammar import Block, Branch, Condition, Template
from tagloom.tools._conditions import ALWAYS, NEVER, Conditions, Item

_MIDDLE_ITEM = Item(first=False, last=False)
_Held = tuple[Element, Element | None]


class _Place(NamedTuple):
    """How something comes to be rendered."""

    when: int = ALWAYS
    apart: Branch | None = None  # the body that it is rendered with
    loops: int = 0  # how many of those around it can repeat it


def repeated_ids(
    text: str, document: Document, template: Template
) -> Iterator[tuple[str, int, int]]:
    """Each repeated id, its element's offset, and the first one's: in a loop, the same."""
    if document.select_one("template"):
        elements = [*_holders(document)]
    else:
        elements = [(element, None) for element in document.select("[id]")]
    if not (elements := _suspects(elements, text, template)):
        return
    places = _Places(template)
    earlier: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
    taken: defaultdict[object, int] = defaultdict(lambda: NEVER)
    for element, holder in elements:
        name, start = element.attrs["id"], element.span[0]
        place = places.at(start)
        key = name, place.apart, holder
        if places.conditions.both(taken[key], place.when) != NEVER:
            both = places.conditions.both
            yield name, start, next(at for at, when in earlier[key] if both(when, place.when))
            continue
        if place.loops and place.when != NEVER:
            yield name, start, start
        taken[key] = places.conditions.either(taken[key], place.when)
        earlier[key].append((start, place.when))


def _suspects(elements: list[_Held], text: str, template: Template) -> list[_Held]:
    """Those whose id is written out, and that have a namesake or stand in a loop."""
    if not elements:
        return []
    counts = Counter(element["id"] for element, _ in elements)
    edges: list[int] = []  # of the outermost loops
    for block in template.blocks:
        if block.kind == "loop" and (not edges or edges[-1] <= block.span[0]):
            edges += block.span
    starts = [code.span[0] for code in template.code]
    return [
        (element, holder)
        for element, holder in elements
        if (counts[element["id"]] > 1 or bisect(edges, element.span[0]) % 2)
        and element["id"]
        and element.start_tag
        and not _is_templated(element, text, template, starts)
    ]


def _is_templated(element: Element, text: str, template: Template, starts: list[int]) -> bool:
    """Whether code writes part of its id, or may leave that out."""
    start, end = element.start_tag.span if element.start_tag else element.span
    within = template.code[bisect(starts, start) : bisect(starts, end - 1)]
    if not within:
        return False
    value = element.attrs["id"]
    if any(text[slice(*code.span)].splitlines()[0] in value for code in within):
        return True
    # A block among the attributes is an attribute of its own.
    names = {name.lower() for name in element.attrs}
    return any(code.block and text[slice(*code.span)].lower() in names for code in within)


def _holders(document: Document) -> Iterator[_Held]:
    """Each element with an id, and the <template> whose separate tree it is in."""
    waiting: list[tuple[Node, Element | None]] = [(document, None)]
    while waiting:
        node, holder = waiting.pop()
        if isinstance(node, Element):
            if "id" in node.attrs:
                yield node, holder
            # With attributes such as v-if, a framework renders it in place.
            if node.tag == "template" and node.attrs.keys() <= {"id", "shadowrootmode"}:
                holder = node
        waiting += ((child, holder) for child in reversed(node.children) if child.kind == "element")


class _Places:
    def __init__(self, template: Template) -> None:
        self.conditions = Conditions()
        self._places: dict[Branch | None, _Place] = {None: _Place()}
        edges: list[tuple[int, int, Branch | None]] = []
        for number, block in enumerate(template.blocks):
            self._add(block)
            edges += ((branch.span[0], number, branch) for branch in block.branches)
            edges.append((block.span[1], -number - 1, block.parent))
        edges.sort(key=lambda edge: edge[:2])
        self._offsets = [edge[0] for edge in edges]
        self._branches = [None, *(edge[2] for edge in edges)]

    def at(self, offset: int) -> _Place:
        return self._places[self._branches[bisect(self._offsets, offset)]]

    def _add(self, block: Block) -> None:
        around, both = self._places[block.parent], self.conditions.both
        remaining = around.when
        for number, branch in enumerate(block.branches):
            if block.kind == "apart":
                self._places[branch] = _Place(apart=branch)
            elif not branch.renders:
                self._places[branch] = _Place(NEVER)
            else:
                holds, fails = self._sides(branch, number)
                is_once = self.conditions.sides(branch.condition, _MIDDLE_ITEM)[0] == NEVER
                loops = around.loops + (block.kind == "loop" and number == 0) - is_once
                self._places[branch] = _Place(both(remaining, holds), around.apart, max(loops, 0))
                remaining = both(remaining, fails)

    def _sides(self, branch: Branch, number: int) -> tuple[int, int]:
        block = branch.block
        if block.kind == "block" and number + 1 < len(block.branches):
            # Which of its branches is taken is its own secret.
            return self.conditions.sides(Condition(str(branch.span)))
        return self.conditions.sides(branch.condition)
