"""Checks on the options that people write, as keywords or in TOML. Each message starts with the
key."""

import types
import typing
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

_NOUNS: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    Sequence[str]: "a list of strings",
    Mapping[str, str]: "a table of strings",
}


class OptionError(TypeError, ValueError):
    """A wrong keyword is a TypeError to a caller, and the same key in a file is a ValueError."""


def check_keys(table: Iterable[str], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise OptionError(f"{key}: unknown key; {advice(key, known)}")


def advice(word: str, known: Collection[str]) -> str:
    """What to write in place of an unknown word."""
    import difflib

    if close := difflib.get_close_matches(word.lower(), list(known), 1):
        return f"did you mean {close[0]}?"
    return f"the choices are {', '.join(known)}" if known else "none is allowed here"


def check_type(key: str, value: object, annotation: object) -> None:
    """Knows classes, lists and tables of strings, and unions of those. Anything else passes."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    kinds = typing.get_args(annotation) if is_union else (annotation,)
    if not any(_fits(value, kind) for kind in kinds):
        nouns = (
            _NOUNS.get(kind) or f"a {kind.__name__}" for kind in kinds if kind is not types.NoneType
        )
        raise OptionError(f"{key}: this must be {' or '.join(nouns)}, not {value!r}")


def strings(key: str, value: Any) -> tuple[str, ...]:
    """Any collection of strings, as a tuple. A lone string is a list of one, and None of none."""
    if value is None or isinstance(value, str):
        return () if value is None else (value,)
    listed = list(value) if isinstance(value, Iterable) else value
    check_type(key, value if isinstance(value, Mapping | bytes) else listed, Sequence[str])
    return tuple(sorted(listed) if isinstance(value, set | frozenset) else listed)


def _fits(value: object, kind: object) -> bool:
    if kind == Sequence[str]:
        return isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
    if kind == Mapping[str, str]:
        return isinstance(value, Mapping) and all(isinstance(each, str) for each in value.values())
    if kind is int:
        return isinstance(value, int) and not isinstance(value, bool)
    return kind is Any or not isinstance(kind, type) or isinstance(value, kind)
