"""Conditions on an element: what a selector says, before it is laid out as a program."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from tagloom._core.select import REJECT, Folding, Kind


class Test(NamedTuple):
    kind: Kind
    name: str = ""
    value: str = ""
    folding: Folding = Folding.NEVER
    operand: int = REJECT
    barrier: int = REJECT
    step: int = 0
    first: int = 0


@dataclass(slots=True)
class AllOf:
    parts: list["Condition"]


@dataclass(slots=True)
class AnyOf:
    parts: list["Condition"]


@dataclass(slots=True)
class Not:
    part: "Condition"


Condition: TypeAlias = Test | AllOf | AnyOf | Not

ANYTHING = AllOf([])
NOTHING = AnyOf([])
