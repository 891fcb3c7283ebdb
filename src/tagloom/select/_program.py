"""Conditions on an element, and how they become the jumps of core/select/program.h."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from tagloom._core.select import ACCEPT, FIRST_TEST, REJECT, Folding, Kind


class Test(NamedTuple):
    kind: Kind
    name: str = ""
    value: str = ""
    folding: Folding = Folding.NEVER
    operand: int = REJECT
    barrier: int = REJECT
    step: int = 0
    first: int = 0


@dataclass(frozen=True)
class AllOf:
    parts: list["Condition"]


@dataclass(frozen=True)
class AnyOf:
    parts: list["Condition"]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition: TypeAlias = Test | AllOf | AnyOf | Not

ANYTHING = AllOf([])
NOTHING = AnyOf([])


class Branch(NamedTuple):
    test: Test
    if_true: int
    if_false: int


class Assembler:
    """Lays conditions out from their last test to their first, so every jump leads back."""

    def __init__(self) -> None:
        self.branches: list[Branch] = []
        self._depths = [0] * FIRST_TEST

    def add(self, condition: Condition, if_true: int = ACCEPT, if_false: int = REJECT) -> int:
        """Return the index at which the condition starts."""
        match condition:
            case Not(part):
                return self.add(part, if_false, if_true)
            case AllOf(parts):
                for part in reversed(parts):
                    if_true = self.add(part, if_true, if_false)
                return if_true
            case AnyOf(parts):
                for part in reversed(parts):
                    if_false = self.add(part, if_true, if_false)
                return if_false
            case Test():
                inner = max(self.depth(condition.operand), self.depth(condition.barrier))
                self._depths.append(max(inner + 1, self.depth(if_true), self.depth(if_false)))
                self.branches.append(Branch(condition, if_true, if_false))
                return len(self._depths) - 1

    def depth(self, entry: int) -> int:
        """Return how many operands lie within one another from an entry on."""
        return self._depths[entry]
