"""How conditions become the jumps and clauses of core/select/program.h."""

from typing import NamedTuple

from tagloom._core.select import ACCEPT, ANY_KEY, FIRST_TEST, REJECT, Kind
from tagloom.select._conditions import AllOf, AnyOf, Condition, Not, Test
from tagloom.select._keys import keys_of, name_of

_RELATIONS = {Kind.PARENT, Kind.ANCESTOR, Kind.PREVIOUS, Kind.EARLIER, Kind.NTH}


class Reach(NamedTuple):
    """Where in a tree a clause's matches can lie, seen from the node that is searched."""

    regions: int = 0
    depth: int = 0
    siblings: int = 0


class Clause(NamedTuple):
    outcome: int
    entry: int
    key: int
    name: int
    around: int = ANY_KEY
    regions: int = 0


class Layout(NamedTuple):
    """All that the core needs to know of a program."""

    branches: list[tuple[Test, int, int]]  # each with where to go if it holds, and if not
    clauses: list[Clause]
    streams: bool
    selector_count: int
    relations: dict[tuple[Kind, int, int], int]  # numbered by kind, operand and barrier
    depth: int
    siblings: int


class Assembler:
    """Lays conditions out from their last test to their first, so every jump leads back.

    What several selectors have in common is laid out once.
    """

    def __init__(self, *, streaming: bool) -> None:
        self.streaming = streaming
        self.deepest = 0  # how many operands lie within one another
        self._branches: dict[tuple[Test, int, int], int] = {}
        self._depths = [0] * FIRST_TEST
        self._operands: dict[int, Condition] = {}
        self._clauses: list[Clause] = []
        self._reaches = {Reach()}

    def add(self, condition: Condition, if_true: int = ACCEPT, if_false: int = REJECT) -> int:
        """Return the index at which the condition starts."""
        match condition:
            case Test():
                return self._add_test(condition, if_true, if_false)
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

    def add_operand(self, condition: Condition) -> int:
        """The same, for a condition that a test runs on an element's relatives."""
        entry = self.add(condition)
        self._operands[entry] = condition
        return entry

    def add_clause(
        self, condition: Condition, outcome: int, around: int = ANY_KEY, reach: Reach | None = None
    ) -> None:
        entry = self.add(condition)
        if entry == REJECT:
            return
        name, regions = name_of(condition), reach.regions if reach else 0
        for key in keys_of(condition, streaming=self.streaming):
            self._clauses.append(Clause(outcome, entry, key, name, around, regions))
        if reach:
            self._reaches.add(reach)

    def finish(self, selector_count: int) -> Layout:
        relations = self._add_relations(selector_count) if self.streaming else {}
        return Layout(
            list(self._branches),
            sorted(set(self._clauses)),
            self.streaming,
            selector_count,
            relations,
            max(reach.depth for reach in self._reaches),
            max(reach.siblings for reach in self._reaches),
        )

    def _add_test(self, test: Test, if_true: int, if_false: int) -> int:
        depths = self._depths
        index = self._branches.setdefault((test, if_true, if_false), len(depths))
        if index == len(depths):
            inner = max(depths[test.operand], depths[test.barrier])
            depths.append(max(inner + 1, depths[if_true], depths[if_false]))
            self.deepest = max(self.deepest, depths[index])
        return index

    def _add_relations(self, first_outcome: int) -> dict[tuple[Kind, int, int], int]:
        """A stream cannot go back to a relative, so each operand is a clause of its own."""
        found = dict.fromkeys(
            (test.kind, test.operand, test.barrier)
            for test, _, _ in self._branches
            if test.kind in _RELATIONS
        )
        for number, (_, operand, barrier) in enumerate(found):
            for outcome, entry in enumerate((barrier, operand), first_outcome + 2 * number):
                if entry != REJECT:
                    self.add_clause(self._operands[entry], outcome)
        return {relation: number for number, relation in enumerate(found)}
