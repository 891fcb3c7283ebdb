"""Editing a list of classes, which may have template code among them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.grammar import Code, Grammar

_SPACES = "\t\n\f\r "
_WORDS = re.compile(f"([^{_SPACES}]+)")


class ClassList:
    """A class attribute's value, as stretches of text with a piece of code between each two."""

    def __init__(self, value: str, grammar: Grammar | None) -> None:
        self._value = value
        self._code = grammar.template(value).code if grammar and grammar.delimiters else []
        edges = [0]
        for code in self._code:
            start, end = code.span
            # The white space that code trims separates nothing, so it counts as part of the code.
            if code.trims_before:
                start = edges[-1] + len(value[edges[-1] : start].rstrip(_SPACES))
            if code.trims_after:
                end = word.start() if (word := _WORDS.search(value, end)) else len(value)
            edges += max(start, edges[-1]), end
        edges.append(len(value))
        pieces = [value[start:end] for start, end in itertools.pairwise(edges)]
        self._texts, self._between = pieces[::2], [*pieces[1::2], ""]

    def always_has(self, name: str) -> bool:
        depth = 0
        for words, code in zip(self._words(), [*self._code, None], strict=True):
            if not depth and (name, True) in words:
                return True
            depth += code.roles.count("open") - code.roles.count("close") if code else 0
        return False

    def with_added(self, names: Iterable[str]) -> str:
        value, code = self._value, self._code
        if not (new := " ".join(name for name in names if not self.always_has(name))):
            return value
        if not (code and code[-1].trims_after and not self._texts[-1]):
            return value + " " * (value[-1:] not in _SPACES) + new
        if not (code[0].trims_before and not self._texts[0]):
            return f"{new} {value}"
        raise ValueError(f"cannot add a class to {value!r}: its code trims both ends")

    def with_replaced(self, changes: Mapping[str, str]) -> str:
        """An empty replacement removes a class."""
        output: list[str] = []
        for text, words, code in zip(self._texts, self._words(), self._between, strict=True):
            spaces = _WORDS.split(text)[::2]
            kept: list[str] = []
            for (word, is_whole), space in zip(words, spaces[1:], strict=True):
                if word in changes and not is_whole:
                    raise ValueError(
                        f"cannot tell whether {word!r} is a whole class in {self._value!r}"
                    )
                if new := changes.get(word, word):
                    kept += new, space
                elif kept and not space:  # The last word takes the space before it along.
                    kept[-1] = ""
            output += spaces[0], *kept, code
        return "".join(output)

    def _words(self) -> list[list[tuple[str, bool]]]:
        """Those of each text, with whether they stand alone in every rendering."""
        texts, code = self._texts, self._code
        befores = _may_follow_word(texts, code, is_backwards=False)
        afters = _may_follow_word([text[::-1] for text in texts[::-1]], code[::-1], True)[::-1]
        return [
            [
                (
                    word[0],
                    not ((before and not word.start()) or (after and word.end() == len(text))),
                )
                for word in _WORDS.finditer(text)
            ]
            for text, before, after in zip(texts, befores, afters, strict=True)
        ]


def _may_follow_word(texts: Sequence[str], code: Sequence[Code], is_backwards: bool) -> list[bool]:
    """For each text, whether some rendering may put it right after what is not white space."""
    opens, closes = ("close", "open") if is_backwards else ("open", "close")
    found, is_in_word = [False], False
    blocks: list[list[bool]] = []  # the same, at the start of each and at its branches' ends
    for text, piece in zip(texts, code, strict=False):
        if text:
            is_in_word = text[-1] not in _SPACES
        if piece.block is None or piece.block.kind != "branch":
            is_in_word |= piece.kind != "comment"  # It may render anything, or repeat.
        else:
            for role in piece.roles[:: -1 if is_backwards else 1]:
                if role == opens:
                    blocks.append([is_in_word])
                elif not blocks:
                    is_in_word = True
                elif role == closes:
                    is_in_word |= any(blocks.pop())
                else:
                    blocks[-1].append(is_in_word)
                    is_in_word = blocks[-1][0]
        found.append(is_in_word)
    return found
