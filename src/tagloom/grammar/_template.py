"""A template's structure, as a view beside its tree. All spans index the template's text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Span = tuple[int, int]
Role = Literal["open", "may_open", "continue", "close"]
Item = Literal["first", "last", "some"]
Kind = Literal["statement", "expression", "comment", "front_matter", "opaque"]


@dataclass(slots=True, eq=False)
class Code:
    """A piece of template code. Its kind is "opaque" if the grammar does not say what it is."""

    span: Span
    kind: Kind
    # What stands between its marks, without white space and trim marks.
    text: str
    # What its statements do to blocks, in order. One that may open has no end in this text.
    roles: tuple[Role, ...] = ()
    # It has a trim mark on that side, as `{%-` and `~}}` do.
    trims_before: bool = False
    trims_after: bool = False
    # The engine drops one line end after it, as PHP does after `?>`.
    eats_line_end: bool = False
    # The tags that it is known to write, such as "<form>". "<*>" stands for any.
    writes: str = ""
    # The block that it opens, continues or closes; of several, the last.
    block: Block | None = field(default=None, repr=False)


class Condition(NamedTuple):
    """A condition and its negation have the same text."""

    text: str
    negated: bool = False
    # The item of the innermost loop that it holds for. It picks "some" by counting them.
    item: Item | None = None
    # For one such as `a and b`: the conditions that it is made of, and how many must hold.
    parts: tuple[Condition, ...] = ()
    needs: Literal["all", "any"] = "all"


@dataclass(slots=True, eq=False)
class Branch:
    """The contents of a block, from one of its statements to the next."""

    block: Block = field(repr=False)
    statement: Code | None
    span: Span
    # Few conditions are ever asked for.
    _read_condition: Callable[[], Condition] | None = field(default=None, init=False, repr=False)
    # Not so what comes before the first case of a choice.
    renders: bool = True
    blocks: list[Block] = field(default_factory=list)

    @property
    def condition(self) -> Condition | None:
        """What selects it, if no earlier branch is taken; for a loop, what it runs over."""
        return self._read_condition() if self._read_condition else None


@dataclass(slots=True, eq=False)
class Block:
    """From an `{% if %}` or the like to its end, or elements with `v-if` or the like.

    A "branch" renders at most one of its branches, and a "block" exactly one. A "loop" repeats the
    first, and renders a second if it has no items. What stands "apart" is rendered elsewhere.
    """

    kind: Literal["branch", "loop", "apart", "block"]
    span: Span
    exact: bool = False
    element: str | None = None  # which it renders around its contents
    attribute: str | None = None  # which makes it; it then has no statements
    branches: list[Branch] = field(default_factory=list)
    end: Code | None = None
    parent: Branch | None = field(default=None, repr=False)

    @property
    def marks(self) -> list[Code]:
        """Its statements, with its end."""
        marks = [*(branch.statement for branch in self.branches), self.end]
        return [mark for mark in marks if mark]


@dataclass(slots=True, eq=False)
class Template:
    """What `Grammar.template` gives. Each list is in source order."""

    code: list[Code] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # The regions whose exact text matters. They do not overlap.
    exact: list[Span] = field(default_factory=list)
    # For each statement that lacks its partner: a finding's code, the statement and a message.
    faults: list[tuple[str, Code, str]] = field(default_factory=list)
    # It extends another template, which decides where its blocks go.
    has_parent: bool = False
