"""XPath 1.0, compiled to programs that the core runs over a tree."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tagloom._core.dom import Node
from tagloom._core.xpath import Program
from tagloom.xpath._codes import Type
from tagloom.xpath._errors import XPathError
from tagloom.xpath._parser import Parser
from tagloom.xpath._program import assemble

__all__ = ["XPathError"]


def evaluate(node: Node, expression: str, variables: Mapping[str, Any]) -> Any:
    """What `Node.xpath` gives."""
    if not variables:
        return compile_xpath(expression).run(node, ())
    values = [[value] if isinstance(value, Node) else value for value in variables.values()]
    types = tuple(zip(variables, map(_type_of, variables, values), strict=True))
    return compile_xpath(expression, types).run(node, tuple(values))


@lru_cache(maxsize=512)
def compile_xpath(expression: str, variables: tuple[tuple[str, Type], ...] = ()) -> Program:
    """The program for an expression whose variables have these types, in this order."""
    if not isinstance(expression, str):
        raise TypeError(f"an XPath expression is a str, not {type(expression).__name__}")
    return Program(assemble(Parser(expression, variables).parse()))


def _type_of(name: str, value: object) -> Type:
    if isinstance(value, str):
        return Type.STRING
    if isinstance(value, bool):
        return Type.BOOLEAN
    if isinstance(value, int | float):
        return Type.NUMBER
    if isinstance(value, list | tuple) and all(isinstance(item, Node) for item in value):
        return Type.NODES
    raise TypeError(
        f"${name} must be a str, a number, a bool, a node or a list of nodes, not {value!r:.60}"
    )
