"""The function library: XPath 1.0's, EXSLT's re:test and re:replace, and parsel's has-class."""

import math
import re
import string
from collections.abc import Callable
from dataclasses import dataclass

from tagloom.xpath._codes import Axis, Kind, Test, Type
from tagloom.xpath._errors import MisuseError
from tagloom.xpath._operations import CONTEXT, Operation, convert, joined, literal
from tagloom.xpath._paths import path, predicate, step

_NODES, _STRING, _NUMBER, _BOOLEAN = Type.NODES, Type.STRING, Type.NUMBER, Type.BOOLEAN


@dataclass(frozen=True)
class _Function:
    build: Callable[..., Operation]
    parameters: tuple[Type | None, ...] = ()  # None takes any type
    optional: int = 0  # a function's only parameter, if optional, is the context node
    repeats: bool = False  # the last parameter

    def call(self, name: str, arguments: list[Operation]) -> Operation:
        least = len(self.parameters) - self.optional
        most = math.inf if self.repeats else len(self.parameters)
        if not least <= len(arguments) <= most:
            counts = f"at least {least}" if self.repeats else f"{least}"
            counts += f" or {most}" * self.optional
            noun = "argument" if counts.split()[-1] == "1" else "arguments"
            raise MisuseError(f"{name}() takes {counts} {noun}, not {len(arguments)}")
        if not arguments and self.parameters:
            arguments = [CONTEXT]
        types = self.parameters + self.parameters[-1:] * len(arguments)
        return self.build(
            *(a if t is None else convert(a, t) for a, t in zip(arguments, types, strict=False))
        )


def _core(kind: Kind, result: Type) -> Callable[..., Operation]:
    return lambda *arguments: Operation(kind, result, arguments)


def _same(argument: Operation) -> Operation:
    return argument


def _attribute(name: str) -> Operation:
    return Operation(Kind.ATTRIBUTE, _STRING, text=name)


def _concat(*parts: Operation) -> Operation:
    return joined(Kind.CONCAT, _STRING, list(parts))


def _id(argument: Operation) -> Operation:
    words = argument if argument.type == _NODES else convert(argument, _STRING)
    return Operation(Kind.ID, _NODES, (words,))


def _contains(text: Operation, part: Operation) -> Operation:
    """Knows contains(concat(' ', normalize-space(x), ' '), ' word '), the idiom for a class."""
    word = part.text.strip()
    if (
        part == literal(f" {word} ")
        and len(word.split()) == 1
        and text.kind == Kind.CONCAT
        and len(text.operands) == 3
        and text.operands[0] == text.operands[2] == literal(" ")
        and text.operands[1].kind == Kind.NORMALIZE_SPACE
    ):
        return Operation(Kind.HAS_WORD, _BOOLEAN, (*text.operands[1].operands, literal(word)))
    return Operation(Kind.CONTAINS, _BOOLEAN, (text, part))


def _has_class(*names: Operation) -> Operation:
    if any(name.type != _STRING for name in names):
        raise MisuseError("has-class arguments must be strings")
    tests = [Operation(Kind.HAS_CLASS, _BOOLEAN, (_attribute("class"), name)) for name in names]
    return joined(Kind.AND, _BOOLEAN, tests)


def _lang(wanted: Operation) -> Operation:
    """HTML's lang counts like xml:lang."""

    def comparable(language: Operation) -> Operation:
        cases = literal(string.ascii_uppercase), literal(string.ascii_lowercase)
        return Operation(Kind.TRANSLATE, _STRING, (_concat(language, literal("-")), *cases))

    def declared(*steps: Operation) -> list[Operation]:
        names = ("xml:lang", "lang")
        return [path(CONTEXT, [*steps, step(Axis.ATTRIBUTE, Test.NAMED, name)]) for name in names]

    nearest = [joined(Kind.OR, _BOOLEAN, declared()), predicate(literal(1.0))]
    found = joined(
        Kind.UNION, _NODES, declared(step(Axis.ANCESTOR_OR_SELF, Test.ANY_NAME, "", nearest))
    )
    languages = comparable(convert(found, _STRING)), comparable(wanted)
    return joined(Kind.AND, _BOOLEAN, [found, Operation(Kind.STARTS_WITH, _BOOLEAN, languages)])


def _regex(pattern: str, flags: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE if "i" in flags else 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def _test(text: str, pattern: str, flags: str = "") -> str:
    return "true" if _regex(pattern, flags).search(text) else ""


def _replace(text: str, pattern: str, flags: str, replacement: str) -> str:
    try:
        return _regex(pattern, flags).sub(replacement, text, 0 if "g" in flags else 1)
    except (re.error, IndexError) as error:
        raise ValueError(f"{replacement!r} is not a replacement: {error}") from None


CALLBACKS: dict[str, Callable[..., str]] = {"re:test": _test, "re:replace": _replace}


def _regex_function(name: str, result: Type) -> Callable[..., Operation]:
    def build(*arguments: Operation) -> Operation:
        if arguments[1].kind == Kind.LITERAL:
            try:
                _regex(arguments[1].text, "")
            except ValueError as error:
                raise MisuseError(str(error)) from None
        return Operation(Kind.CALLBACK, result, arguments, name)

    return build


_TWO_STRINGS = (_STRING, _STRING)
FUNCTIONS = {
    "last": _Function(_core(Kind.LAST, _NUMBER)),
    "position": _Function(_core(Kind.POSITION, _NUMBER)),
    "count": _Function(_core(Kind.COUNT, _NUMBER), (_NODES,)),
    "id": _Function(_id, (None,)),
    "local-name": _Function(_core(Kind.NAME, _STRING), (_NODES,), 1),
    "namespace-uri": _Function(lambda nodes: literal(""), (_NODES,), 1),
    "name": _Function(_core(Kind.NAME, _STRING), (_NODES,), 1),
    "string": _Function(_same, (_STRING,), 1),
    "concat": _Function(_concat, _TWO_STRINGS, repeats=True),
    "starts-with": _Function(_core(Kind.STARTS_WITH, _BOOLEAN), _TWO_STRINGS),
    "contains": _Function(_contains, _TWO_STRINGS),
    "substring-before": _Function(_core(Kind.BEFORE, _STRING), _TWO_STRINGS),
    "substring-after": _Function(_core(Kind.AFTER, _STRING), _TWO_STRINGS),
    "substring": _Function(_core(Kind.SUBSTRING, _STRING), (_STRING, _NUMBER, _NUMBER), 1),
    "string-length": _Function(_core(Kind.LENGTH, _NUMBER), (_STRING,), 1),
    "normalize-space": _Function(_core(Kind.NORMALIZE_SPACE, _STRING), (_STRING,), 1),
    "translate": _Function(_core(Kind.TRANSLATE, _STRING), (_STRING,) * 3),
    "boolean": _Function(_same, (_BOOLEAN,)),
    "not": _Function(_core(Kind.NOT, _BOOLEAN), (_BOOLEAN,)),
    "true": _Function(lambda: literal(True)),
    "false": _Function(lambda: literal(False)),
    "lang": _Function(_lang, (_STRING,)),
    "number": _Function(_same, (_NUMBER,), 1),
    "sum": _Function(_core(Kind.SUM, _NUMBER), (_NODES,)),
    "floor": _Function(_core(Kind.FLOOR, _NUMBER), (_NUMBER,)),
    "ceiling": _Function(_core(Kind.CEILING, _NUMBER), (_NUMBER,)),
    "round": _Function(_core(Kind.ROUND, _NUMBER), (_NUMBER,)),
    "re:test": _Function(_regex_function("re:test", _BOOLEAN), (_STRING,) * 3, 1),
    "re:replace": _Function(_regex_function("re:replace", _STRING), (_STRING,) * 4),
    "has-class": _Function(_has_class, (None,), repeats=True),
}
