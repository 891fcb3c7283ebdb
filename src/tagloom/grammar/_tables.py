"""A compiled grammar as plain data. core/slippers/grammar.h explains each field."""

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from typing import NamedTuple

NAMESPACES = ("html", "svg", "math")
LAST_RESORT = 0xFFFE


class Token(IntEnum):
    """The symbols that come before those of names."""

    NONE = 0
    TEXT = 1
    UNKNOWN = 2
    END_OF_INPUT = 3
    END_TAG = 4


class Flag(IntFlag):
    VOID = 1
    MAY_SELF_CLOSE = 2
    MAY_OMIT_START = 4
    MAY_OMIT_END = 8
    INLINE = 16
    RAW_WITH_SCRIPTING = 32
    STRICT = 64
    SECTION = 128


class CodeKind(IntEnum):
    OPAQUE = 0
    STATEMENT = 1
    EXPRESSION = 2
    EITHER = 3
    COMMENT = 4


class Reading(IntFlag):
    STRINGS = 1
    COMMENTS = 2
    BRACKETS = 4
    MAY_RUN_OUT = 8
    ANY_SPACING = 16
    ONLY_IN_TEXT = 32
    ENDS_VALUE = 64
    MARKS = 128  # The core has no use for this.


class DelimiterRow(NamedTuple):
    """As core/base/context.h has it."""

    open: str
    close: str
    words: str
    traits: int
    kind: int


class SymbolRow(NamedTuple):
    barred_by: int
    start_ranking: int
    end_ranking: int
    definitions: tuple[int, ...]


class DefinitionRow(NamedTuple):
    bars: int
    passes: int
    model: int
    flags: int
    space: int
    content: int


class ModelRow(NamedTuple):
    next: int
    only_tag: int
    rule: int
    is_complete: bool
    is_transparent: bool
    fits: dict[int, tuple[int, int]]  # by symbol: the definition, and the rule that tolerates it


class RankingRow(NamedTuple):
    rule: int
    starts: tuple[int, ...]
    end_ranks: dict[int, int]  # by definition


@dataclass(slots=True)
class Tables:
    names: list[str] = field(default_factory=list)
    symbols: list[SymbolRow] = field(default_factory=list)
    definitions: list[DefinitionRow] = field(default_factory=list)
    models: list[ModelRow] = field(default_factory=list)
    rankings: list[RankingRow] = field(default_factory=list)
    reporting_exclusions: int = 0
    exclusion_rules: list[int] = field(default_factory=list)
    last_resort_rule: int = 0
    fragment_model: int = 0
    chooser_rule: int = 0
    keeps_case: bool = False
    delimiters: tuple[DelimiterRow, ...] = ()
    fence: str = ""
    language_attribute: str = ""
    markup_language: str = ""
