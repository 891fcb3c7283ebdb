"""Rule files: a chain of filters, described in TOML."""

import difflib
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tagloom._io.toml import read_versioned
from tagloom.filters import stock
from tagloom.filters._chain import Chain, Filter, regex_for
from tagloom.rewrite import Rewriter
from tagloom.select import SelectorError

VERSION = 1

_TOP_KEYS = ("version", "urls", "skip_urls", "filter")
_KINDS = ("use", "handlers", "python")


def _are_strings(values: Any) -> bool:
    return all(isinstance(value, str) for value in values)


# For each annotation of a keyword: what a value must be, and the test for it.
_TYPES: dict[object, tuple[str, Callable[[Any], bool]]] = {
    str: ("a string", lambda value: isinstance(value, str)),
    str | None: ("a string", lambda value: isinstance(value, str)),
    int: ("a whole number", lambda value: type(value) is int),
    bool: ("true or false", lambda value: isinstance(value, bool)),
    Sequence[str]: (
        "a list of strings",
        lambda value: isinstance(value, list) and _are_strings(value),
    ),
    Mapping[str, str]: (
        "a table of strings",
        lambda value: isinstance(value, dict) and _are_strings(value.values()),
    ),
}


class RuleError(ValueError):
    """A fault in the rule file `file`. Its `cause` starts with the key, where there is one."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


def load_rules(path: str | os.PathLike[str]) -> Chain:
    """The chain that a rule file describes. The file may name Python code, which is run."""
    path = Path(path)
    try:
        return _chain_of(read_versioned(path, VERSION), path.parent)
    except ValueError as error:
        raise RuleError(str(path), str(error)) from error.__cause__


def _chain_of(rules: dict[str, Any], folder: Path) -> Chain:
    _check_keys(rules, _TOP_KEYS)
    tables = rules.get("filter", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("filter: start each filter with [[filter]], in double brackets")

    filters: list[Filter] = []
    shared: Rewriter | None = None
    for number, table in enumerate(tables, 1):
        try:
            kind, name = _take_kind(table)
            scope = _take_scope(table)
            if kind == "python":
                part: Filter = _token_filter(_import(kind, name, folder), table)
            else:
                function = _stock(name) if kind == "use" else _import(kind, name, folder)
                part = shared if shared is not None and not scope else Rewriter()
                _add_handlers(function, part, table)
        except ValueError as error:
            raise ValueError(f"filter {number}: {error}") from error.__cause__
        if part is not shared:
            filters.append(Chain(part, **scope) if scope else part)
        shared = part if isinstance(part, Rewriter) and kind != "python" and not scope else None
    return Chain(*filters, **_take_scope(rules))


def _take_kind(table: dict[str, Any]) -> tuple[str, str]:
    kinds = [kind for kind in _KINDS if kind in table]
    if len(kinds) != 1:
        raise ValueError(f"give exactly one of the keys {', '.join(_KINDS)}")
    name = table.pop(kinds[0])
    _check_type(kinds[0], name, str)
    return kinds[0], name


def _take_scope(table: dict[str, Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    for key in ("urls", "skip_urls"):
        if key in table:
            patterns = table.pop(key)
            patterns = [patterns] if isinstance(patterns, str) else patterns
            _check_type(key, patterns, Sequence[str])
            scope[key] = [regex_for(key, pattern) for pattern in patterns]
    return scope


def _stock(name: str) -> Any:
    if name not in stock.__all__:
        raise ValueError(f"use: there is no stock filter {name!r}; {_advice(name, stock.__all__)}")
    return getattr(stock, name)


def _add_handlers(function: Any, rewriter: Rewriter, keywords: dict[str, Any]) -> None:
    _check_keywords("handlers", function, keywords)
    if inspect.iscoroutinefunction(function):
        raise ValueError("handlers: this must be a plain function; an async one never runs")
    if inspect.isgeneratorfunction(function):
        raise ValueError("handlers: this is a token filter; name it with the key python")
    try:
        function(rewriter, **keywords)
    except SelectorError as error:
        raise ValueError(f"selector: {error}") from None
    except ValueError:
        raise
    except Exception as error:
        raise ValueError(f"handlers: {type(error).__name__}: {error}") from error


def _token_filter(found: Any, keywords: dict[str, Any]) -> Filter:
    if isinstance(found, Rewriter | Chain):
        _check_keys(keywords, ())
        return found
    _check_keywords("python", found, keywords)
    try:
        Chain(found)
    except TypeError:
        raise ValueError(
            "python: this must be a plain function of tokens; name one that adds handlers to a "
            "Rewriter with the key handlers"
        ) from None
    return functools.partial(found, **keywords) if keywords else found


def _import(key: str, reference: str, folder: Path) -> Any:
    """What "file.py:name" or "package.module:name" refers to. A file is relative to `folder`."""
    where, _, name = reference.rpartition(":")
    if not where or not name.isidentifier():
        raise ValueError(f"{key}: {reference!r} is neither 'file.py:name' nor 'module:name'")
    try:
        if where.lower().endswith(".py"):
            module = _run_file((folder / where.replace("\\", "/")).resolve())
        else:
            module = importlib.import_module(where)
        return getattr(module, name)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"{key}: cannot load {reference}: {cause}") from error


def _run_file(path: Path) -> Any:
    name = "tagloom_rules_" + re.sub(r"\W", "_", path.stem)
    if getattr(sys.modules.get(name), "__file__", None) == str(path):
        return sys.modules[name]
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _check_keywords(key: str, function: Any, keywords: dict[str, Any]) -> None:
    """Checks them against the parameters that follow the function's first."""
    if not callable(function):
        raise ValueError(f"{key}: this must name a function, not a {type(function).__name__}")
    parameters = list(inspect.signature(function).parameters.values())[1:]
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters):
        _check_keys(keywords, named)
    for name, parameter in named.items():
        if name in keywords:
            _check_type(name, keywords[name], parameter.annotation)
        elif parameter.default is parameter.empty:
            raise ValueError(f"{name}: this key is missing")


def _check_keys(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise ValueError(f"{key}: unknown key; {_advice(key, known)}")


def _check_type(key: str, value: object, annotation: object) -> None:
    if annotation in _TYPES and not _TYPES[annotation][1](value):
        raise ValueError(f"{key}: this must be {_TYPES[annotation][0]}, not {value!r}")


def _advice(word: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(word.lower(), list(known), 1):
        return f"did you mean {close[0]}?"
    return f"the choices are {', '.join(known)}" if known else "this filter takes none"
