"""A Rewriter's handlers, arranged for the binding. A plan never changes, so threads share it."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tagloom.rewrite._blocks import Blocks
from tagloom.rewrite._markup import encode_markup
from tagloom.select import compile_streaming

if TYPE_CHECKING:
    from tagloom.grammar import Grammar

Handler: TypeAlias = Callable[[Any], object]


class Target(enum.Enum):
    ELEMENTS = enum.auto()
    TEXTS = enum.auto()
    LINES = enum.auto()  # texts, which may be handed over a few lines at a time
    COMMENTS = enum.auto()
    LATE_TAGS = enum.auto()
    END = enum.auto()


class Rule(NamedTuple):
    target: Target
    handler: Handler
    label: str | None
    selector: str | None = None
    outside: str | None = None
    whole: bool = False
    templates: bool = False


class Scope:
    """The handlers for the text and comments within elements that match certain selectors."""

    def __init__(self, rules: Sequence[Rule], matched: frozenset[str], in_template: bool) -> None:
        self.matched, self.in_template = matched, in_template
        rules = [rule for rule in rules if self._admits(rule)]
        for_texts = [rule for rule in rules if rule.target is not Target.COMMENTS]
        self.texts = tuple(rule.handler for rule in for_texts)
        self.comments = tuple(rule.handler for rule in rules if rule.target is Target.COMMENTS)
        self.takes_lines = all(rule.target is Target.LINES for rule in for_texts)

    def _admits(self, rule: Rule) -> bool:
        if rule.selector is None and rule.outside is None:
            return True
        return (
            (rule.templates or not self.in_template)
            and (rule.selector is None or rule.selector in self.matched)
            and rule.outside not in self.matched
        )


class Plan:
    """The program's selectors are first those of elements' handlers, then those of scopes."""

    encode_markup = staticmethod(encode_markup)

    def __init__(self, rules: Sequence[Rule]) -> None:
        def aimed_at(*targets: Target) -> list[Rule]:
            return [rule for rule in rules if rule.target in targets]

        self._for_leaves = aimed_at(Target.TEXTS, Target.LINES, Target.COMMENTS)
        for_elements = aimed_at(Target.ELEMENTS)
        scopes = dict.fromkeys(
            selector
            for rule in self._for_leaves
            for selector in (rule.selector, rule.outside)
            if selector is not None
        )
        self._selectors = [*(rule.selector or "" for rule in for_elements), *scopes]
        self.program = compile_streaming(self._selectors)
        self.handlers = (*(rule.handler for rule in for_elements), *scopes.values())
        self.wants_whole = bytes(bool(rule.whole) for rule in for_elements) + bytes(len(scopes))
        self.enters_templates = bytes(bool(rule.templates) for rule in for_elements)
        self.for_late_tags = tuple(rule.handler for rule in aimed_at(Target.LATE_TAGS))
        self.at_end = tuple(rule.handler for rule in aimed_at(Target.END))
        self.has_scopes = bool(scopes)
        self._scopes: dict[tuple[frozenset[str], bool], Scope] = {}
        self.top_scope = self._scope(frozenset(), False)
        self.template_scope = self._scope(frozenset(), True)

    def scope_within(self, outer: Scope, number: int) -> Scope:
        """The scope within an element that matches one of the program's selectors."""
        return self._scope(outer.matched | {self._selectors[number]}, outer.in_template)

    def blocks_for(self, grammar: Grammar) -> Blocks | None:
        return Blocks(grammar) if grammar.delimiters else None

    def _scope(self, matched: frozenset[str], in_template: bool) -> Scope:
        if scope := self._scopes.get((matched, in_template)):
            return scope
        scope = Scope(self._for_leaves, matched, in_template)
        if len(self._scopes) >= _MOST_SCOPES:
            return scope
        return self._scopes.setdefault((matched, in_template), scope)


_MOST_SCOPES = 1024
