"""Lays operations out for the core, with what lets it do less."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from tagloom.xpath._codes import Axis, Key, Kind, Outcome, Test, Type
from tagloom.xpath._functions import CALLBACKS
from tagloom.xpath._operations import POSITION, Operation, Uses

_CHEAP = (Kind.LITERAL, Kind.STEP, Kind.ROOT)
_BY_RARITY = (Key.ATTRIBUTE, Key.NAME, Key.CLASS, Key.ID)
_FAR_POSITION = 2**31


class Row(NamedTuple):
    """The fields of tl_operation."""

    kind: Kind
    type: Type
    axis: Axis = Axis.SELF
    test: Test = Test.ANY_NODE
    relation: int = 0
    is_constant: bool = False
    operands: tuple[int, ...] = ()
    plain_count: int = 0
    last_position: int = 0
    number: float = 0
    text: str = ""
    key: tuple[Key, str] | None = None
    callback: Callable[..., str] | None = None


def assemble(result: Operation) -> list[Row]:
    rows: list[Row] = []
    _add(rows, result, repeats=False)
    return rows


def _add(rows: list[Row], operation: Operation, *, repeats: bool) -> int:
    """Returns the index of its row. What is in a predicate `repeats`, for each node."""
    kind, is_constant = operation.kind, operation.uses == Uses.NOTHING
    is_cheap = kind in _CHEAP or (kind == Kind.VARIABLE and operation.type != Type.NODES)
    is_kept = repeats and is_constant and not is_cheap
    operands = []
    for index, operand in enumerate(operation.operands):
        is_predicate = index >= operation.first_predicate
        operands.append(_add(rows, operand, repeats=is_predicate or (repeats and not is_kept)))
    predicates = operation.operands[operation.first_predicate :]
    plain = itertools.takewhile(lambda condition: condition.uses < Uses.POSITION, predicates)
    plain_count = len(list(plain)) if kind == Kind.STEP else 0
    rows.append(
        Row(
            kind,
            operation.type,
            operation.axis,
            operation.test,
            operation.relation,
            is_constant,
            tuple(operands),
            plain_count,
            _last_position(predicates[plain_count]) if predicates[plain_count:] else 0,
            operation.number,
            operation.text,
            _key_of(operation, predicates[:plain_count]),
            CALLBACKS[operation.text] if kind == Kind.CALLBACK else None,
        )
    )
    if is_kept:
        rows.append(Row(Kind.ONCE, operation.type, is_constant=True, operands=(len(rows) - 1,)))
    return len(rows) - 1


def _last_position(condition: Operation) -> int:
    """For position() = n, < n or <= n, a position beyond which it is false; otherwise 0."""
    if condition.kind != Kind.COMPARE or condition.relation & Outcome.GREATER:
        return 0
    left, right = condition.operands
    is_bound = left == POSITION and right.kind == Kind.LITERAL and right.number < _FAR_POSITION
    return int(right.number) if is_bound else 0


def _key_of(step: Operation, conditions: tuple[Operation, ...]) -> tuple[Key, str] | None:
    """The rarest thing in the selectors' index that each node of a step must have."""
    keys = [(Key.NAME, step.text) if step.test == Test.NAMED else None]
    for condition in conditions:
        keys += map(_key_in, condition.operands if condition.kind == Kind.AND else [condition])
    return max(filter(None, keys), key=lambda key: _BY_RARITY.index(key[0]), default=None)


def _key_in(test: Operation) -> tuple[Key, str] | None:
    if test.kind == Kind.ATTRIBUTE:
        return Key.ATTRIBUTE, test.text
    if len(test.operands) == 2:
        attribute, value = test.operands
        is_word = value.kind == Kind.LITERAL and value.text.split() == [value.text]
        if (attribute.kind, attribute.type) == (Kind.ATTRIBUTE, Type.STRING) and is_word:
            is_equal = test.kind == Kind.COMPARE and test.relation == Outcome.EQUAL
            if is_equal and attribute.text == "id":
                return Key.ID, value.text
            if is_equal or test.kind in (Kind.HAS_WORD, Kind.HAS_CLASS):
                is_class = attribute.text == "class"
                return (Key.CLASS, value.text) if is_class else (Key.ATTRIBUTE, attribute.text)
    return None
