"""A project's settings, in tagloom.toml or under [tool.tagloom] in pyproject.toml."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tagloom
from tagloom._io.options import advice, check_keys, check_type, strings
from tagloom._io.patterns import Patterns
from tagloom.cli._console import describe

VERSION = 1
INDENTS = range(9)

_OWN_FILE = "tagloom.toml"
_SHARED_FILE = "pyproject.toml"
_CHOICES = ("grammar", "ignore", "faults", "indent")


@dataclass(frozen=True)
class Choices:
    """What the settings say about a file."""

    grammar: "tagloom.Grammar | None" = None
    # A pattern such as *.tpl gave it the grammar, which therefore need not know the suffix.
    is_chosen_by_suffix: bool = False
    ignore: frozenset[str] = frozenset()
    # The warnings that count as faults.
    faults: frozenset[str] = frozenset()
    indent: int | None = None


@dataclass(frozen=True)
class Settings:
    # The folder that the patterns start from. It is empty where there is no file.
    folder: str = ""
    exclude: Patterns = field(default_factory=lambda: Patterns("", ()))
    gitignore: bool = True
    general: Choices = Choices()
    overrides: tuple[tuple[Patterns, Choices], ...] = ()

    def choices_for(self, path: str) -> Choices:
        """For an absolute path. Codes add up; otherwise the last override that matches wins."""
        choices = self.general
        for patterns, more in self.overrides:
            if not patterns.verdict(path):
                continue
            if more.grammar:
                suffix = os.path.splitext(path)[1]
                is_named = bool(suffix) and any(line.endswith(suffix) for line in patterns.lines)
                choices = replace(choices, grammar=more.grammar, is_chosen_by_suffix=is_named)
            choices = replace(
                choices,
                ignore=choices.ignore | more.ignore,
                faults=choices.faults | more.faults,
                indent=choices.indent if more.indent is None else more.indent,
            )
        return choices


def settings_in(folder: str) -> Settings | None:
    """Those that this very folder has."""
    own, shared = (os.path.join(folder, name) for name in (_OWN_FILE, _SHARED_FILE))
    if os.path.isfile(own):
        return read_settings(own)
    # Another tool's file may be broken, or a template itself. That is not ours to report.
    if os.path.isfile(shared) and b"tagloom" in Path(shared).read_bytes().replace(b"\0", b""):
        return read_settings(shared)
    return None


def read_settings(path: str) -> Settings | None:
    """None for a pyproject.toml without our table. A fault raises ValueError, naming the file."""
    from tagloom._io.toml import read_toml, take_version

    try:
        table = read_toml(path)
        if os.path.basename(path) == _SHARED_FILE or "tool" in table:
            tools = table.get("tool")
            if not isinstance(tools, dict) or "tagloom" not in tools:
                return None
            table = tools["tagloom"]
            if not isinstance(table, dict):
                raise ValueError("tool.tagloom: start the settings with [tool.tagloom]")
        table.setdefault("version", 1)
        take_version(table, VERSION)
        return _settings_of(table, os.path.dirname(os.path.abspath(path)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def known_codes(names: tuple[str, ...]) -> frozenset[str]:
    """The codes in lower case. An unknown one raises ValueError."""
    if not names:
        return frozenset()
    from tagloom.tools.check import CODES

    codes = frozenset(name.strip().lower() for name in names)
    for code in sorted(codes.difference(CODES)):
        hint = advice(code, CODES)
        hint = hint if hint.endswith("?") else "a finding ends with its code, in brackets"
        raise ValueError(f"there is no code {code!r}; {hint}")
    return codes


def _settings_of(table: dict[str, Any], folder: str) -> Settings:
    check_keys(table, (*_CHOICES, "exclude", "gitignore", "overrides"))
    gitignore = table.get("gitignore", True)
    check_type("gitignore", gitignore, bool)
    return Settings(
        folder,
        _patterns("exclude", table, folder),
        gitignore,
        _choices_of(table, folder),
        tuple(_overrides(table.get("overrides", []), folder)),
    )


def _overrides(tables: Any, folder: str) -> Iterator[tuple[Patterns, Choices]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("overrides: start each with [[overrides]], in double brackets")
    for number, table in enumerate(tables, 1):
        try:
            check_keys(table, ("paths", *_CHOICES))
            if "paths" not in table:
                raise ValueError("paths: this key is missing")
            yield _patterns("paths", table, folder), _choices_of(table, folder)
        except ValueError as error:
            raise ValueError(f"override {number}: {error}") from None


def _patterns(key: str, table: dict[str, Any], folder: str) -> Patterns:
    lines = strings(key, table.get(key))
    try:
        return typed_patterns(folder, lines)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def typed_patterns(folder: str, lines: tuple[str, ...]) -> Patterns:
    """People also write ./vendor and old\\pages, which in .gitignore would match nothing."""
    slashed = (line.strip().replace("\\", "/") for line in lines)
    return Patterns(folder, (line[1:] if line.startswith("./") else line for line in slashed))


def _choices_of(table: dict[str, Any], folder: str) -> Choices:
    name, indent = table.get("grammar"), table.get("indent")
    check_type("grammar", name, str | None)
    check_type("indent", indent, int | None)
    if indent is not None and indent not in INDENTS:
        raise ValueError(f"indent: this must be from 0 to {INDENTS[-1]}, not {indent}")
    ignore, faults = (_codes(key, table) for key in ("ignore", "faults"))
    grammar = None if name is None else _grammar(name, folder)
    return Choices(grammar, ignore=ignore, faults=faults, indent=indent)


def _codes(key: str, table: dict[str, Any]) -> frozenset[str]:
    names = strings(key, table.get(key))
    try:
        return known_codes(names)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _grammar(name: str, folder: str) -> "tagloom.Grammar":
    if not name.strip():
        raise ValueError("grammar: this is empty; name one, or leave the key out")
    beside = os.path.join(folder, name.replace("\\", "/"))
    try:
        return tagloom.Grammar.load(beside if os.path.isfile(beside) else name)
    except (OSError, ValueError) as error:
        raise ValueError(f"grammar: {describe(error)}") from None
