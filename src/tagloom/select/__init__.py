"""CSS selectors, compiled to programs that the core runs over a tree or a stream."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tagloom._core.select import Program
from tagloom.select._conditions import AllOf
from tagloom.select._errors import SelectorError
from tagloom.select._parser import Parser, named
from tagloom.select._program import Assembler, Layout

__all__ = ["SelectorError"]

# Nearly all of a filter list's many thousand selectors are no more than a name, classes and an id,
# with no escapes. These need no parser.
_NAME = r"-?[a-zA-Z_][-a-zA-Z0-9_]*"
_PLAIN = re.compile(rf"[.#]?{_NAME}(?:[.#]{_NAME})*")
_PLAIN_PART = re.compile(rf"([.#]?)({_NAME})")


@lru_cache(maxsize=512)
def compile_selector(selector: str, gives_values: bool = False) -> Program:
    """Return a selector list's program, for a tree. If it gives values, it may end in ::text."""
    return Program(lay_out([_checked(selector)], gives_values=gives_values))


def compile_streaming(selectors: Iterable[str]) -> Program:
    """Return one program for several selector lists, refusing any that needs the future."""
    return _compile_streaming(tuple(map(_checked, selectors)))


def check_streaming(selector: str) -> None:
    """Raise what compile_streaming would for a selector list, at less cost."""
    if not _PLAIN.fullmatch(_checked(selector)):
        _compile_streaming((selector,))


def lay_out(
    selectors: Sequence[str], *, streaming: bool = False, gives_values: bool = False
) -> Layout:
    assembler = Assembler(streaming=streaming)
    for number, text in enumerate(selectors):
        if streaming and _PLAIN.fullmatch(text):
            parts = _PLAIN_PART.findall(text)
            condition = named(*parts[0]) if len(parts) == 1 else AllOf([named(*p) for p in parts])
            assembler.add_clause(condition, number)
        else:
            Parser(text, assembler, gives_values=gives_values).compile(number)
    return assembler.finish(len(selectors))


def _checked(selector: object) -> str:
    if not isinstance(selector, str):
        raise TypeError(f"a selector is a str, not {type(selector).__name__}")
    return selector


@lru_cache(maxsize=512)
def _compile_streaming(selectors: tuple[str, ...]) -> Program:
    return Program(lay_out(selectors, streaming=True))
