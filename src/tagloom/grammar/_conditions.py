"""Reading a condition, as far as is needed to tell that two are the same or opposite."""

import re
from functools import cached_property

from tagloom.grammar._patterns import STRING, Pattern, stays_within_parentheses
from tagloom.grammar._sentences import Habit
from tagloom.grammar._template import Condition, Item

_DEEPEST = 8
_MOST_PARTS = 32


def negation(condition: Condition) -> Condition:
    return condition._replace(negated=not condition.negated)


class ConditionReader:
    def __init__(self, habits: dict[Habit, list[str]], opposites: list[tuple[str, str]]) -> None:
        self._habits, self._opposites = habits, opposites
        self._items: list[tuple[Pattern, Item]] = [
            *((Pattern(text), "first") for text in habits[Habit.FIRST]),
            *((Pattern(text), "last") for text in habits[Habit.LAST]),
            *((Pattern(text), "some") for text in habits[Habit.SOME]),
        ]
        joining = (Habit.BOTH, Habit.EITHER, Habit.JOINTS, Habit.NEGATIONS)
        self._signs = ["(", *(w for habit in joining for w in habits[habit]), *dict(opposites)]

    @cached_property
    def _any_sign(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_expression, self._signs)))

    def condition(self, text: str, is_negated: bool) -> Condition:
        return negation(self.read(text)) if is_negated else self.read(text)

    def read(self, text: str, depth: int = 0) -> Condition:
        text = " ".join(text.split())
        if depth == _DEEPEST:
            return Condition(text)
        if not self._any_sign.search(text):
            return Condition(text, item=self._item(text))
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

    def _item(self, text: str) -> Item | None:
        for pattern, item in self._items:
            if pattern.clue in text and pattern.match(text):
                return item
        return None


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
    return [found.span() for found in re.finditer(_expression(word), text)]


def _expression(word: str) -> str:
    return rf"(?<![\w.$-]){re.escape(word)}\b" if word[0].isalpha() else re.escape(word)
