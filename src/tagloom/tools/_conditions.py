"""Sets of renderings, as formulas over a template's conditions.

A formula is a binary decision diagram: a number that stands for "if this condition, then that
formula, else that one". Equal formulas get equal numbers, and a condition that makes no difference
drops out, so that a thousand harmless `if`s cost no more than one.
"""

from functools import reduce
from typing import NamedTuple

from tagloom.grammar import Condition

NEVER, ALWAYS = 0, 1
_MOST_STEPS = 500_000


class TooIntricateError(Exception):
    """The conditions depend on each other in too many ways."""


class Item(NamedTuple):
    """Which of a loop's items is being rendered."""

    first: bool
    last: bool


def is_about_items(condition: Condition | None, items: tuple[str, ...] = ("first", "last")) -> bool:
    return condition is not None and (
        condition.item in items or any(is_about_items(part, items) for part in condition.parts)
    )


class Conditions:
    def __init__(self) -> None:
        # The latest condition is tested first, since that is the one in use.
        self._ranks: dict[str, int] = {}
        self._nodes = [(0, NEVER, NEVER), (0, ALWAYS, ALWAYS)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[int, int, int], int] = {}

    def sides(self, condition: Condition | None, item: Item | None = None) -> tuple[int, int]:
        """When a condition holds, and when it does not."""
        if condition is None:
            return ALWAYS, NEVER
        if condition.parts:
            needs_all = condition.needs == "all"
            sides = [self.sides(part, item) for part in condition.parts]
            holds = reduce(self.both if needs_all else self.either, (side[0] for side in sides))
            fails = reduce(self.either if needs_all else self.both, (side[1] for side in sides))
        elif item and condition.item in ("first", "last"):
            holds, fails = (ALWAYS, NEVER) if getattr(item, condition.item) else (NEVER, ALWAYS)
        else:
            spelling = condition.text.replace(" ", "").replace("'", '"')
            rank = self._ranks.setdefault(spelling, len(self._ranks) + 1)
            holds, fails = self._node(rank, ALWAYS, NEVER), self._node(rank, NEVER, ALWAYS)
        return (fails, holds) if condition.negated else (holds, fails)

    def both(self, one: int, other: int) -> int:
        return self._combine(NEVER, one, other)

    def either(self, one: int, other: int) -> int:
        return self._combine(ALWAYS, one, other)

    def _combine(self, decisive: int, one: int, other: int, depth: int = 0) -> int:
        if decisive in (one, other):
            return decisive
        if one == other or min(one, other) <= ALWAYS:
            return max(one, other)
        key = decisive, one, other
        if key not in self._results:
            if len(self._results) > _MOST_STEPS or depth > 300:
                raise TooIntricateError
            rank = max(self._nodes[one][0], self._nodes[other][0])
            (a, b), (c, d) = self._cases(one, rank), self._cases(other, rank)
            self._results[key] = self._node(
                rank,
                self._combine(decisive, a, c, depth + 1),
                self._combine(decisive, b, d, depth + 1),
            )
        return self._results[key]

    def _cases(self, formula: int, rank: int) -> tuple[int, int]:
        node = self._nodes[formula]
        return node[1:] if node[0] == rank else (formula, formula)

    def _node(self, rank: int, then: int, otherwise: int) -> int:
        if then == otherwise:
            return then
        node = rank, then, otherwise
        if node not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]
