"""Reading a condition, as far as is needed to tell that two are the same or opposite."""

import re
from dataclasses import replace
from typing import Literal

from tagloom.grammar._patterns import STRING, Pattern, stays_within_parentheses
from tagloom.grammar._sentences import Habit
from tagloom.grammar._template import Condition

_DEEPEST = 8
_MOST_PARTS = 32


def negation(condition: Condition) -> Condition:
    return replace(condition, negated=not condition.negated)


class ConditionReader:
    def __init__(self, habits: dict[Habit, list[str]], opposites: list[tuple[str, str]]) -> None:
        self._habits, self._opposites = habits, opposites
        self._first = [Pattern(text) for text in habits[Habit.FIRST]]
        self._last = [Pattern(text) for text in habits[Habit.LAST]]

    def read(self, text: str, depth: int = 0) -> Condition:
        text = " ".join(text.split())
        if depth == _DEEPEST:
            return Condition(text)
        if text[:1] + text[-1:] == "()" and stays_within_parentheses(text[1:-1]):
            return self.read(text[1:-1], depth + 1)
        outline = _outline(text)
        both, either, others = (
            [found for word in self._habits[habit] for found in _find(word, outline)]
            for habit in (Habit.BOTH, Habit.EITHER, Habit.JOINTS)
        )
        # Languages differ on what a mixture means.
        if others or (both and either) or len(both + either) > _MOST_PARTS:
            return Condition(text)
        if joints := sorted(both + either):
            edges = [0, *(edge for joint in joints for edge in joint), len(text)]
            spans = zip(edges[::2], edges[1::2], strict=True)
            parts = tuple(self.read(text[start:end], depth + 1) for start, end in spans)
            return Condition(text, needs="all" if both else "any", parts=parts)
        if (positive := self._negated(text, outline)) is not None:
            return negation(self.read(positive, depth + 1))
        return Condition(text, item=self._item(text))

    def _negated(self, text: str, outline: str) -> str | None:
        """The condition that this one negates."""
        for word in self._habits[Habit.NEGATIONS]:
            if text.startswith(word) and (0, len(word)) in _find(word, text):
                return text[len(word) :]
        for word, opposite in self._opposites:
            for start, end in _find(word, outline):
                return text[:start] + opposite + text[end:]
        return None

    def _item(self, text: str) -> Literal["first", "last"] | None:
        if any(pattern.match(text) for pattern in self._first):
            return "first"
        return "last" if any(pattern.match(text) for pattern in self._last) else None


def _outline(text: str) -> str:
    """What is in strings and parentheses neither joins nor negates the whole."""
    if "'" in text or '"' in text:
        text = re.sub(STRING, lambda string: "_" * len(string[0]), text)
    if "(" not in text:
        return text
    depth, signs = 0, []
    for sign in text:
        depth += (sign == "(") - (sign == ")")
        signs.append("_" if depth > (sign == "(") else sign)
    return "".join(signs)


def _find(word: str, text: str) -> list[tuple[int, int]]:
    if word not in text:
        return []
    pattern = rf"(?<![\w.$-]){re.escape(word)}\b" if word[0].isalpha() else re.escape(word)
    return [found.span() for found in re.finditer(pattern, text)]
