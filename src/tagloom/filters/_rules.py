"""Rule files: a chain of filters, described in TOML."""

import functools
import importlib
import inspect
import os
import re
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tagloom._io.options import advice, check_keys, check_type, strings
from tagloom._io.toml import read_versioned
from tagloom.filters import stock
from tagloom.filters._chain import Chain, Filter, regex_for
from tagloom.filters._facts import digest_of, facts_of
from tagloom.rewrite import Rewriter
from tagloom.select import SelectorError

# Version 2 only adds keys and filters, so one reader serves both.
VERSION = 2

_TOP_KEYS = ("version", "urls", "skip_urls", "context", "filter")
_KINDS = ("use", "handlers", "python")
_CHECKED = (str, str | None, int, bool, Sequence[str], Mapping[str, str])
# map_urls takes a function, which TOML cannot hold.
_USABLE = [name for name in stock.__all__ if name != "map_urls"]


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
    return load_watched(path, lambda file: None)


def load_watched(path: str | os.PathLike[str], watch: Callable[[Path], object]) -> Chain:
    """The same. `watch` hears of each file before it is read."""
    try:
        return _RuleFile(Path(path), watch).load()
    except ValueError as error:
        raise RuleError(os.fspath(path), str(error)) from error.__cause__


class _RuleFile:
    def __init__(self, path: Path, watch: Callable[[Path], object]) -> None:
        self._path = path
        self._watch = watch
        self._digests: list[str] = []

    def load(self) -> Chain:
        self._watch(self._path)
        rules = read_versioned(self._path, VERSION)
        self._digests.append(digest_of(self._path.read_bytes() + ascii(rules).encode()))
        check_keys(rules, _TOP_KEYS)
        tables = rules.get("filter", [])
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise ValueError("filter: start each filter with [[filter]], in double brackets")
        chain = Chain(*self._filters_of(tables), **_take_scope(rules), **_take_context(rules))
        chain._digests = self._digests
        return chain

    def _filters_of(self, tables: list[dict[str, Any]]) -> list[Filter]:
        filters: list[Filter] = []
        shared: Rewriter | None = None
        for number, table in enumerate(tables, 1):
            try:
                kind, name = _take_kind(table)
                scope = _take_scope(table)
                if kind == "python":
                    part: Filter = _token_filter(self._import(kind, name), table)
                else:
                    part = shared if shared is not None and not scope else _declared_rewriter()
                    part._label = f"{self._path.name}, filter {number} ({name})"
                    self._add_to(part, kind, name, table)
            except ValueError as error:
                raise ValueError(f"filter {number}: {error}") from error.__cause__
            if part is not shared:
                filters.append(Chain(part, **scope) if scope else part)
            shared = part if isinstance(part, Rewriter) and kind != "python" and not scope else None
        return filters

    def _add_to(self, rewriter: Rewriter, kind: str, name: str, keywords: dict[str, Any]) -> None:
        if kind == "handlers":
            facts_of(rewriter).is_declared = False
            _add_handlers(self._import(kind, name), rewriter, keywords)
            return
        if name not in _USABLE:
            raise ValueError(f"use: there is no stock filter {name!r}; {advice(name, _USABLE)}")
        if "path" in keywords:
            paths = [str(self._beside(each)) for each in strings("path", keywords["path"])]
            keywords["path"] = paths[0] if len(paths) == 1 else paths
        _add_handlers(getattr(stock, name), rewriter, keywords)

    def _beside(self, name: str) -> Path:
        path = self._path.parent / name.replace("\\", "/")
        self._watch(path)
        return path

    def _import(self, key: str, reference: str) -> Any:
        found, source = find_code(key, reference, self._beside)
        self._digests.append(digest_of(source))
        return found


def find_code(key: str, reference: str, locate: Callable[[str], Path]) -> tuple[Any, bytes]:
    """What "file.py:name" or "package.module:name" refers to, and the source of its module."""
    where, _, name = reference.rpartition(":")
    if not where or not name.isidentifier():
        raise ValueError(f"{key}: {reference!r} is neither 'file.py:name' nor 'module:name'")
    try:
        if where.lower().endswith(".py"):
            path = locate(where).resolve()
            module = _run_file(path, source := path.read_bytes())
        else:
            module = importlib.import_module(where)
            file = getattr(module, "__file__", None) or ""
            source = Path(file).read_bytes() if os.path.isfile(file) else b""
        return getattr(module, name), source
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"{key}: cannot load {reference}: {cause}") from error


def _declared_rewriter() -> Rewriter:
    rewriter = Rewriter()
    facts_of(rewriter).is_declared = True
    return rewriter


def _take_context(rules: dict[str, Any]) -> dict[str, Any]:
    if "context" not in rules:
        return {}
    check_type("context", rules["context"], str)
    return {"context": rules["context"]}


def _take_kind(table: dict[str, Any]) -> tuple[str, str]:
    kinds = [kind for kind in _KINDS if kind in table]
    if len(kinds) != 1:
        raise ValueError(f"give exactly one of the keys {', '.join(_KINDS)}")
    name = table.pop(kinds[0])
    check_type(kinds[0], name, str)
    return kinds[0], name


def _take_scope(table: dict[str, Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    for key in ("urls", "skip_urls"):
        if key in table:
            patterns = table.pop(key)
            patterns = [patterns] if isinstance(patterns, str) else patterns
            check_type(key, patterns, Sequence[str])
            scope[key] = [regex_for(key, pattern) for pattern in patterns]
    return scope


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
    except OSError as error:
        raise ValueError(
            f"{error.filename}: {error.strerror}" if error.filename else error
        ) from None
    except ImportError as error:
        raise ValueError(error) from None
    except Exception as error:
        raise ValueError(f"handlers: {type(error).__name__}: {error}") from error


def _token_filter(found: Any, keywords: dict[str, Any]) -> Filter:
    if isinstance(found, Rewriter | Chain):
        check_keys(keywords, ())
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


def _run_file(path: Path, source: bytes) -> types.ModuleType:
    """A file is run again only if it has changed. Python's own cache of compiled files would miss
    a change within the same second."""
    name = "tagloom_rules_" + re.sub(r"\W", "_", path.stem)
    origin = (path, digest_of(source))
    if getattr(sys.modules.get(name), "__origin__", None) == origin:
        return sys.modules[name]
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(__file__=str(path), __origin__=origin)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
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
        check_keys(keywords, named)
    for name, parameter in named.items():
        if name in keywords:
            if parameter.annotation in _CHECKED:
                check_type(name, keywords[name], parameter.annotation)
        elif parameter.default is parameter.empty:
            raise ValueError(f"{name}: this key is missing")
