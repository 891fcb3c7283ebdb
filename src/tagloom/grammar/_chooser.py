"""A Python function in place of a grammar's rules of thumb."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias, overload

from tagloom._core.source import Token
from tagloom.grammar._rules import Rule

Chooser: TypeAlias = Callable[[Token, Sequence[str], Sequence[str]], str | None]
# An open element's name, and the link of its parent.
Link: TypeAlias = "tuple[str, Link] | None"


class OpenElements(Sequence[str]):
    """The names of the open elements, outermost first. The innermost are the cheapest to read."""

    __slots__ = ("_innermost", "_length")

    def __init__(self, innermost: Link, length: int) -> None:
        self._innermost = innermost
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __reversed__(self) -> Iterator[str]:
        link = self._innermost
        while link:
            name, link = link
            yield name

    def __iter__(self) -> Iterator[str]:
        return reversed([*reversed(self)])

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [*self][index]
        outwards = self._length - 1 - range(self._length)[index]
        return next(islice(reversed(self), outwards, None))

    def __repr__(self) -> str:
        return f"OpenElements({[*self]!r})"


def ask(choose: Chooser, token: Token, link: Link, depth: int, candidates: tuple[str, ...]) -> int:
    """Put the engine's question, and return the index of the answer among the candidates."""
    answer = choose(token, OpenElements(link, depth), candidates)
    if answer is None:
        return len(candidates)
    if answer not in candidates:
        raise ValueError(
            f"{token.line}:{token.column}: {rule_for(choose).sentence} gave {answer!r}, "
            "but must return one of its candidates, or None"
        )
    return candidates.index(answer)


def rule_for(choose: Chooser) -> Rule:
    name = getattr(choose, "__qualname__", type(choose).__qualname__)
    code = getattr(choose, "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else ("<python>", 1)
    return Rule(file, line, f"the function {name}")
