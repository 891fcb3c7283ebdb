"""The grammar of XPath 1.0, by recursive descent."""

import difflib
from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from tagloom.xpath import _paths
from tagloom.xpath._codes import Axis, Kind, Test, Type
from tagloom.xpath._errors import MisuseError, XPathError
from tagloom.xpath._functions import FUNCTIONS
from tagloom.xpath._operations import CONTEXT, ROOT, Operation, compare, convert, joined, literal
from tagloom.xpath._tokens import Token, tokens_of

DEEPEST_NESTING = 50

_LEVELS = ["or", "and", "= !=", "< <= > >=", "+ -", "* div mod"]
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_LOGIC = {"or": Kind.OR, "and": Kind.AND}
_ARITHMETIC = {
    "+": Kind.ADD,
    "-": Kind.SUBTRACT,
    "*": Kind.MULTIPLY,
    "div": Kind.DIVIDE,
    "mod": Kind.MODULO,
}
_STEP_SIGNS = ("@", ".", "..")
_AXES = {axis.name.lower().replace("_", "-"): axis for axis in Axis}
_NODE_TYPES = {
    "node": Test.ANY_NODE,
    "text": Test.ANY_TEXT,
    "comment": Test.ANY_COMMENT,
    "processing-instruction": Test.ANY_INSTRUCTION,
}

_Result = TypeVar("_Result")


def _calculate(left: Operation, sign: str, right: Operation) -> Operation:
    operands = convert(left, Type.NUMBER), convert(right, Type.NUMBER)
    return Operation(_ARITHMETIC[sign], Type.NUMBER, operands)


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    similar = difflib.get_close_matches(name[:40], list(known), 1, 0.75)
    return f"XPath 1.0 has no {kind} {name}" + "".join(f"; did you mean {s}?" for s in similar)


class Parser:
    def __init__(self, expression: str, variables: Iterable[tuple[str, Type]]) -> None:
        self._text = expression
        self._variables = {name: (index, kind) for index, (name, kind) in enumerate(variables)}
        self._ahead = tokens_of(expression)[::-1]
        self._nesting = 0

    def parse(self) -> Operation:
        result = self._build(self._next, self._expression)
        if self._next.kind != "end":
            self._expected("an operator")
        return result

    @property
    def _next(self) -> Token:
        return self._ahead[-1]

    def _accept(self, sign: str) -> bool:
        return self._next.text == sign and bool(self._ahead.pop())

    def _fail(self, reason: str, token: Token) -> NoReturn:
        raise XPathError(reason, self._text, token.position) from None

    def _expected(self, what: str) -> NoReturn:
        found = "the end" if self._next.kind == "end" else self._next.text[:20]
        self._fail(f"expected {what}, but found {found}", self._next)

    def _close(self, opening: Token, sign: str) -> None:
        if self._next.kind == "end":
            self._fail(f"this {opening.text} is never closed", opening)
        if not self._accept(sign):
            self._expected(sign)

    def _build(self, at: Token, build: Callable[..., _Result], *arguments: object) -> _Result:
        try:
            return build(*arguments)
        except MisuseError as error:
            self._fail(str(error), at)

    def _nested(self) -> Operation:
        self._nesting += 1
        if self._nesting > DEEPEST_NESTING:
            self._fail(f"brackets are nested more than {DEEPEST_NESTING} deep", self._next)
        result = self._expression()
        self._nesting -= 1
        return result

    def _expression(self) -> Operation:
        """Operators wait on a stack, so that Python's own is spent only on brackets."""
        operands: list[Operation] = [self._unary()]
        waiting: list[Token] = []
        while True:
            level = _PRECEDENCE.get(self._next.text, -1)
            while waiting and _PRECEDENCE[waiting[-1].text] >= level:
                if waiting[-1].text == self._next.text and self._next.text in _LOGIC:
                    break
                self._reduce(operands, waiting)
            if level < 0:
                return operands[0]
            waiting.append(self._ahead.pop())
            operands.append(self._unary())

    def _reduce(self, operands: list[Operation], waiting: list[Token]) -> None:
        sign, count = waiting.pop(), 2
        if sign.text in _LOGIC:
            while waiting and waiting[-1].text == sign.text:
                sign, count = waiting.pop(), count + 1
            result = self._build(sign, joined, _LOGIC[sign.text], Type.BOOLEAN, operands[-count:])
        else:
            build = _calculate if sign.text in _ARITHMETIC else compare
            result = self._build(sign, build, operands[-2], sign.text, operands[-1])
        operands[-count:] = [result]

    def _unary(self) -> Operation:
        signs = 0
        while self._accept("-"):
            signs += 1
        paths = [(self._next, self._path())]
        while self._accept("|"):
            paths.append((self._next, self._path()))
        result = paths[0][1]
        if len(paths) > 1:
            parts = [self._build(at, convert, part, Type.NODES) for at, part in paths]
            result = joined(Kind.UNION, Type.NODES, parts)
        return _calculate(literal((-1.0) ** signs), "*", result) if signs else result

    def _path(self) -> Operation:
        first, steps = self._next, []
        if first.text in ("/", "//"):
            start = ROOT
            following = self._ahead[-2]
            if first.text == "/" and not (
                following.kind == "name" or following.text in _STEP_SIGNS
            ):
                self._ahead.pop()
                return ROOT
        elif first.text in _STEP_SIGNS or (first.kind == "name" and not self._is_call()):
            start, steps = CONTEXT, [self._step()]
        else:
            start = self._primary()
            if predicates := self._predicates():
                nodes = self._build(first, convert, start, Type.NODES)
                start = Operation(Kind.FILTER, Type.NODES, (nodes, *predicates))
        while self._next.text in ("/", "//"):
            start = self._build(first, convert, start, Type.NODES)
            if self._ahead.pop().text == "//":
                steps.append(_paths.ANYWHERE)
            steps.append(self._step())
        return _paths.path(start, steps)

    def _is_call(self) -> bool:
        return self._ahead[-2].text == "(" and self._next.text not in _NODE_TYPES

    def _step(self) -> Operation:
        if self._accept("."):
            return _paths.SELF
        if self._accept(".."):
            return _paths.PARENT
        axis = Axis.ATTRIBUTE if self._accept("@") else Axis.CHILD
        if axis == Axis.CHILD and self._next.kind == "name" and self._ahead[-2].text == "::":
            name = self._ahead.pop()
            if name.text not in _AXES:
                self._fail(_unknown("axis", name.text, _AXES), name)
            axis = _AXES[name.text]
            self._ahead.pop()
        return _paths.step(axis, *self._node_test(), self._predicates())

    def _node_test(self) -> tuple[Test, str]:
        if self._next.kind != "name":
            self._expected("a name, * or a test such as text()")
        if self._is_call():
            self._fail(f"a function cannot be a step; write {self._next.text}(path)", self._next)
        name = self._ahead.pop().text
        if self._next.text != "(":
            if name.endswith("*"):
                return Test.PREFIXED if name[:-1] else Test.ANY_NAME, name[:-1]
            return Test.NAMED, name
        opening = self._ahead.pop()
        test, target = _NODE_TYPES[name], ""
        if test == Test.ANY_INSTRUCTION and self._next.kind == "literal":
            test, target = Test.NAMED_INSTRUCTION, self._ahead.pop().text[1:-1]
        self._close(opening, ")")
        return test, target

    def _predicates(self) -> list[Operation]:
        predicates = []
        while self._next.text == "[":
            opening = self._ahead.pop()
            predicates.append(_paths.predicate(self._nested()))
            self._close(opening, "]")
        return predicates

    def _primary(self) -> Operation:
        if self._next.kind in ("sign", "end") and self._next.text != "(":
            self._expected("a path or a value")
        token = self._ahead.pop()
        if token.kind == "number":
            return literal(float(token.text))
        if token.kind == "literal":
            return literal(token.text[1:-1])
        if token.kind == "name":
            return self._call(token)
        if token.kind == "variable":
            if token.text[1:] not in self._variables:
                self._fail(f"{token.text} has no value; pass it as {token.text[1:]}=", token)
            index, kind = self._variables[token.text[1:]]
            return Operation(Kind.VARIABLE, kind, number=index)
        result = self._nested()
        self._close(token, ")")
        return result

    def _call(self, name: Token) -> Operation:
        if name.text not in FUNCTIONS:
            self._fail(_unknown("function", name.text, FUNCTIONS), name)
        opening, arguments = self._ahead.pop(), []
        if self._next.text != ")" and self._next.kind != "end":
            arguments.append(self._nested())
            while self._accept(","):
                arguments.append(self._nested())
        self._close(opening, ")")
        return self._build(name, FUNCTIONS[name.text].call, name.text, arguments)
