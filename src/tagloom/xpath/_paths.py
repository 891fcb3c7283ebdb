"""Steps and paths, rearranged so that the core visits few nodes."""

from collections.abc import Iterable
from dataclasses import replace

from tagloom.xpath._codes import Axis, Kind, Test, Type
from tagloom.xpath._operations import POSITION, Operation, Uses, compare, convert

_ELEMENT_TESTS = (Test.ANY_NAME, Test.PREFIXED, Test.NAMED)


def predicate(condition: Operation) -> Operation:
    if condition.type == Type.NUMBER:
        return compare(POSITION, "=", condition)
    return convert(condition, Type.BOOLEAN)


def step(axis: Axis, test: Test, name: str = "", predicates: Iterable[Operation] = ()) -> Operation:
    return Operation(Kind.STEP, Type.NODES, tuple(predicates), name, axis=axis, test=test)


ANYWHERE = step(Axis.DESCENDANT_OR_SELF, Test.ANY_NODE)  # what // stands for
SELF = step(Axis.SELF, Test.ANY_NODE)
PARENT = step(Axis.PARENT, Test.ANY_NODE)
_ANY_ELEMENT = step(Axis.DESCENDANT_OR_SELF, Test.ANY_NAME)


def path(start: Operation, steps: Iterable[Operation]) -> Operation:
    kept: list[Operation] = []
    for following in steps:
        if following != SELF:
            kept[-1:] = _shortcut(kept, following) or [*kept[-1:], following]
    return Operation(Kind.PATH, Type.NODES, (convert(start, Type.NODES), *kept)) if kept else start


def _shortcut(before: list[Operation], following: Operation) -> list[Operation] | None:
    """Steps that do the work of // and the next one, without listing every node."""
    # From elements, as in translated CSS, descendant-or-self::* has the children that // has.
    if before[-1:] != [ANYWHERE] and not (
        before[-1:] == [_ANY_ELEMENT] and before[:-1] and before[-2].test in _ELEMENT_TESTS
    ):
        return None
    if following.axis == Axis.ATTRIBUTE:
        return [_ANY_ELEMENT, following]
    if following.axis != Axis.CHILD:
        return None
    if all(condition.uses < Uses.POSITION for condition in following.operands):
        return [replace(following, axis=Axis.DESCENDANT)]
    # Positions count among siblings, so find the parents first.
    return [replace(following, axis=Axis.DESCENDANT, operands=()), PARENT, following]
