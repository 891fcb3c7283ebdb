"""Elements that one item of a loop opens and a later one closes, as when a tree is written flat."""

import re
from collections import Counter
from collections.abc import Collection

from tagloom.grammar import Block, Branch, Template
from tagloom.tools._conditions import is_about_items
from tagloom.tools._renderings import DEEPEST_BLOCKS

TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)")


def counted_elements(markup: str, template: Template, names: Collection[str]) -> dict[str, int]:
    """Of these names, each whose tags cannot be partners within one item, and where that starts.

    So it is if one alternative in a loop opens it and another closes it; or if one loop opens it
    and a loop within or after that one closes it; or if only every so many items open or close it.
    """
    tally = _Tally(markup, names)
    for block in template.blocks:
        if block.parent is None and not block.attribute:
            tally.of_block(block, None, 0)
    return tally.counted


class _Tally:
    """Counts how many more start tags than end tags there are of each name."""

    def __init__(self, markup: str, names: Collection[str]) -> None:
        self._markup, self._names = markup, names
        self._first_opened: dict[str, int] = {}
        self.counted: dict[str, int] = {}

    def of_block(self, block: Block, loop: Block | None, depth: int) -> Counter[str]:
        if depth > DEEPEST_BLOCKS or (block.kind == "apart" and loop):
            return Counter()
        loop = loop or (block if block.kind == "loop" else None)
        opened, closed = Counter[str](), Counter[str]()
        for branch in block.branches:
            surplus = self._of_branch(branch, loop, depth)
            opened |= +surplus
            closed |= -surplus
        if loop and not any(is_about_items(branch.condition) for branch in block.branches):
            for name in opened:
                self._first_opened.setdefault(name, loop.span[0])
            partners = self._first_opened if block.kind == "loop" else opened
            if starts := [self._first_opened[name] for name in closed if name in partners]:
                # What is closed together, as in </ul></li>, is counted together.
                for name in closed:
                    self.counted.setdefault(name, starts[0])
        if loop and any(is_about_items(branch.condition, ("some",)) for branch in block.branches):
            for name in opened + closed:
                self.counted.setdefault(name, loop.span[0])
        opened.subtract(closed)
        return opened

    def _of_branch(self, branch: Branch, loop: Block | None, depth: int) -> Counter[str]:
        surplus = Counter[str]()
        at, end = branch.span
        for block in branch.blocks:
            if not block.attribute:
                self._count(surplus, at, block.span[0], loop)
                surplus.update(self.of_block(block, loop, depth + 1))
                at = block.span[1]
        self._count(surplus, at, end, loop)
        return surplus

    def _count(self, surplus: Counter[str], start: int, end: int, loop: Block | None) -> None:
        for slash, name in TAG.findall(self._markup, start, end) if loop else ():
            if name.lower() in self._names:
                surplus[name.lower()] += -1 if slash else 1
