"""CSS selectors, compiled to programs that the core runs over a tree or a stream."""

from collections.abc import Iterable
from functools import lru_cache

from tagloom._core.select import Program
from tagloom.select._errors import SelectorError
from tagloom.select._parser import Parser
from tagloom.select._program import Assembler

__all__ = ["SelectorError"]


def compile_selector(selector: str) -> Program:
    """Return the program of a selector list, for a tree."""
    return _compile((_checked(selector),), False)


def compile_streaming(selectors: Iterable[str]) -> Program:
    """Return one program for several selector lists, refusing any that needs the future."""
    return _compile(tuple(map(_checked, selectors)), True)


def _checked(selector: object) -> str:
    if not isinstance(selector, str):
        raise TypeError(f"a selector is a str, not {type(selector).__name__}")
    return selector


@lru_cache(maxsize=512)
def _compile(selectors: tuple[str, ...], streaming: bool) -> Program:
    assembler = Assembler()
    entries = tuple(Parser(text, assembler, streaming=streaming).compile() for text in selectors)
    return Program(tuple(assembler.branches), entries)
