"""Typed operations, XPath's conversions and comparisons among them: see core/xpath/program.h."""

import enum
from dataclasses import dataclass, field

from tagloom.xpath._codes import DEEPEST, Axis, Kind, Outcome, Test, Type
from tagloom.xpath._errors import MisuseError

TYPE_NAMES = {
    Type.NODES: "nodes",
    Type.STRING: "a string",
    Type.NUMBER: "a number",
    Type.BOOLEAN: "a boolean",
}
RELATIONS = {
    "=": int(Outcome.EQUAL),
    "!=": Outcome.LESS | Outcome.GREATER | Outcome.UNORDERED,
    "<": int(Outcome.LESS),
    "<=": Outcome.LESS | Outcome.EQUAL,
    ">": int(Outcome.GREATER),
    ">=": Outcome.GREATER | Outcome.EQUAL,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Uses(enum.IntEnum):
    """How much of the context an operation looks at."""

    NOTHING = 0
    NODE = 1
    POSITION = 2


_OWN_USES = {
    Kind.CONTEXT: Uses.NODE,
    Kind.ATTRIBUTE: Uses.NODE,
    Kind.POSITION: Uses.POSITION,
    Kind.LAST: Uses.POSITION,
}


@dataclass(slots=True)
class Operation:
    kind: Kind
    type: Type
    operands: tuple["Operation", ...] = ()
    text: str = ""
    number: float = 0
    relation: int = 0
    axis: Axis = Axis.SELF
    test: Test = Test.ANY_NODE
    uses: Uses = field(init=False)
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        uses = [operand.uses for operand in self.operands[: self.first_predicate]]
        self.uses = max(uses, default=_OWN_USES.get(self.kind, Uses.NOTHING))
        self.depth = 1 + max((operand.depth for operand in self.operands), default=0)
        if self.depth > DEEPEST:
            raise MisuseError(f"the expression is more than {DEEPEST} operations deep")

    @property
    def first_predicate(self) -> int:
        """The operands from here on have contexts of their own."""
        if self.kind == Kind.STEP:
            return 0
        return 1 if self.kind == Kind.FILTER else len(self.operands)


CONTEXT = Operation(Kind.CONTEXT, Type.NODES)
ROOT = Operation(Kind.ROOT, Type.NODES)
POSITION = Operation(Kind.POSITION, Type.NUMBER)


def literal(value: str | float | bool) -> Operation:
    if isinstance(value, str):
        return Operation(Kind.LITERAL, Type.STRING, text=value)
    kind = Type.BOOLEAN if isinstance(value, bool) else Type.NUMBER
    return Operation(Kind.LITERAL, kind, number=value)


def _attribute_name(nodes: Operation) -> str | None:
    """The name, if the nodes are just @name."""
    if nodes.kind != Kind.PATH or len(nodes.operands) != 2:
        return None
    start, step = nodes.operands
    is_bare = (step.axis, step.test, step.operands) == (Axis.ATTRIBUTE, Test.NAMED, ())
    return step.text if is_bare and start.kind == Kind.CONTEXT else None


def convert(operand: Operation, wanted: Type) -> Operation:
    if operand.type == wanted:
        return operand
    if wanted == Type.NODES:
        raise MisuseError(f"nodes are needed here, not {TYPE_NAMES[operand.type]}")
    if wanted == Type.NUMBER and operand.type == Type.NODES:
        operand = convert(operand, Type.STRING)
    elif name := _attribute_name(operand):
        return Operation(Kind.ATTRIBUTE, wanted, text=name)
    return Operation(Kind.CONVERT, wanted, (operand,))


def joined(kind: Kind, of: Type, parts: list[Operation]) -> Operation:
    """And, or, a union or a concatenation, however long, as one operation."""
    operands: list[Operation] = []
    for part in parts:
        operands += part.operands if part.kind == kind else [convert(part, of)]
    return Operation(kind, of, tuple(operands))


def compare(left: Operation, sign: str, right: Operation) -> Operation:
    """Section 3.4 of the standard, decided once from the types."""
    # Nodes go on the left, and of two node-sets, the one that changes with the context.
    if right.type == Type.NODES and (left.type != Type.NODES or left.uses < right.uses):
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    types, is_equality = {left.type, right.type}, sign in ("=", "!=")

    def relate(kind: Kind, first: Operation, second: Operation) -> Operation:
        return Operation(kind, Type.BOOLEAN, (first, second), relation=RELATIONS[sign])

    if Type.BOOLEAN in types and (is_equality or Type.NODES in types):
        left, right = convert(left, Type.BOOLEAN), convert(right, Type.BOOLEAN)
    if left.type != Type.NODES:
        common = Type.STRING if is_equality and types == {Type.STRING} else Type.NUMBER
        return relate(Kind.COMPARE, convert(left, common), convert(right, common))
    if not is_equality:
        if right.type == Type.NODES:
            extreme = Kind.GREATEST if "<" in sign else Kind.LEAST
            right = Operation(extreme, Type.NUMBER, (right,))
        return relate(Kind.COMPARE_ANY, left, convert(right, Type.NUMBER))
    if right.type == Type.NODES:
        return relate(Kind.AMONG if sign == "=" else Kind.DIFFER, left, right)
    if sign == "=" and right.type == Type.STRING:
        if left.uses < right.uses:
            return relate(Kind.AMONG, right, left)
        # An absent attribute reads as the empty string.
        if right.kind == Kind.LITERAL and right.text and _attribute_name(left):
            return relate(Kind.COMPARE, convert(left, Type.STRING), right)
    return relate(Kind.COMPARE_ANY, left, right)
