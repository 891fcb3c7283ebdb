"""The patterns that statements are known by, such as "for ... in ..." and "endNAME"."""

import re
from functools import cached_property
from typing import NamedTuple

STRING = r""""(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\]|\\.)*+'?"""
_FIRST_WORD = re.compile(r"\w+|\S|")
_WORD_OR_SIGN = re.compile(r"\w+|\S")
_WILDCARD = re.compile(r"NAME|\.\.\.")
_PARENTHESIS = re.compile(r"[()]")


class Match(NamedTuple):
    name: str  # what NAME stands for
    rest: str  # what the last ... stands for


class Pattern:
    """`...` is any text and NAME any name. Spaces only matter between words."""

    def __init__(self, text: str, *, is_prefix: bool = False, ignores_case: bool = False) -> None:
        self.text = text
        self._ignores_case = ignores_case
        self._is_prefix = is_prefix and not text.startswith("...")
        self.literal = text.replace("...", "").replace("NAME", "").replace(" ", "")
        start = first_word(text.strip())
        # What every statement that fits starts with, if that is a whole word or a sign.
        self.first_word = None if "NAME" in start or text.startswith("...") else start
        # What every such statement contains: looking for that is much quicker than matching.
        self.clue = max(_WORD_OR_SIGN.findall(_WILDCARD.sub(" ", text)), key=len, default="")
        if ignores_case:
            self.first_word, self.clue = self.first_word and start.lower(), self.clue.lower()

    def match(self, statement: str) -> Match | None:
        """The statement's white space must be single spaces."""
        if not (found := self._expression.fullmatch(statement)):
            return None
        parts = found.groupdict("")
        rest = parts.get("rest", "").strip()
        if "(...)" in self.text and not stays_within_parentheses(rest):
            return None
        name = parts.get("name", "")
        return Match(name.lower() if self._ignores_case else name, rest)

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        first, *others = map(_literal_expression, self.text.split("..."))
        first = first.replace("NAME", r"(?P<name>[\w-]++)", 1)
        # Taking the first place that fits, for good, keeps the time linear.
        middle = "".join(f"(?>.*?{piece})" for piece in others[:-1])
        last = f"(?P<rest>.*){others[-1]}" if others else ""
        ending = r"(?!(?<=\w)-).*" if self._is_prefix else ""
        expression = f"{first}{middle}{last}{ending}".replace("NAME", r"[\w-]++")
        return re.compile(expression, re.IGNORECASE * self._ignores_case)


def _literal_expression(text: str) -> str:
    words: list[str] = []
    for word in text.split():
        parts = _WORD_OR_SIGN.findall(word)
        words += (rf"\b{part}\b" if re.match(r"\w", part) else re.escape(part) for part in parts)
    # `each` is not the start of `each-in`.
    return " ?".join(words) + r"(?!-\w)" * (text.rstrip()[-1:].isalnum())


def first_word(statement: str) -> str:
    return _FIRST_WORD.match(statement)[0]  # type: ignore[index]


def stays_within_parentheses(text: str) -> bool:
    """Not so `a) or (b`."""
    if ")" not in text:
        return True
    depth = 0
    for sign in _PARENTHESIS.findall(re.sub(STRING, "", text)):
        depth += 1 if sign == "(" else -1
        if depth < 0:
            return False
    return True
