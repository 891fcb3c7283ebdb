"""Telling a file's language by its name and its marks, without compiling any grammar."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache

from tagloom._io.folders import PAGE_SUFFIXES
from tagloom.grammar._files import SHIPPED, shipped_text
from tagloom.grammar._sentences import Habit, read_sentences

# What these hold is a sample, or a script's own business.
_QUOTED = re.compile(
    r"(<(code|pre|samp|kbd|tt|textarea|script|style)(?![^\s>])[^>]*+>?).*?(?:</\2|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_ABOUT_FILES = re.compile(r"^(?:files |code counts )(?:.*,\n)*.*", re.MULTILINE)
_LONGEST_GAP = 200


class _Mark:
    """In a mark, `...` is some text on one line, and a space is any spacing and trim marks."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._longest = max(text.replace("...", " ").split(), key=len)

    def is_in(self, page: str) -> bool:
        return self._longest in page and self._expression.search(page) is not None

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        pieces = {"...": f".{{0,{_LONGEST_GAP}}}?", " ": r"(?!(?<=\w)\w)[\s~+-]{0,32}+"}
        words = re.split(r"(\.\.\.| )", self._text)
        return re.compile("".join(pieces.get(word) or re.escape(word) for word in words))


@dataclass(frozen=True)
class _Signs:
    names: list[str]
    marks: list[str]
    hints: list[str]
    # A server's language is the outer one, around any that a browser runs.
    is_outer: bool


_mark = cache(_Mark)


@cache
def _signs() -> dict[str, _Signs]:
    signs = {}
    for grammar in SHIPPED:
        file = shipped_text(grammar)
        sentences = read_sentences("\n".join(_ABOUT_FILES.findall(file.text)), file.file)
        names, marks, hints = (
            [word for s in sentences if s.habit is habit for word in s.subjects.words]
            for habit in (Habit.NAMES, Habit.MARKS, Habit.HINTS)
        )
        is_outer = any(sentence.habit is Habit.EVERYWHERE for sentence in sentences)
        signs[grammar] = _Signs(names, marks, hints, is_outer)
    return signs


def _plain_name(name: str | os.PathLike[str]) -> str:
    return os.path.basename(name).lower().removesuffix(".gz")


@lru_cache(maxsize=256)
def _named_grammar(suffixes: str) -> str | None:
    fitting = (
        (len(pattern), rank, grammar)
        for rank, (grammar, signs) in enumerate(_signs().items())
        for pattern in signs.names
        if fnmatchcase(suffixes, pattern)
    )
    return max(fitting, default=(0, 0, None))[2]


def _grammar_named_by(name: str) -> str | None:
    """The shipped grammars only claim suffixes."""
    return _named_grammar("." + name.partition(".")[2])


def is_other_format(name: str | os.PathLike[str]) -> bool:
    """Whether a file's name says that it is not HTML, as `notes.txt` and `nginx.conf.j2` do."""
    name = _plain_name(name)
    stem, suffix = os.path.splitext(name)
    if _grammar_named_by(name) and suffix not in PAGE_SUFFIXES:
        suffix = os.path.splitext(stem)[1]
    return suffix in _other_suffixes()


@cache
def _other_suffixes() -> frozenset[str]:
    (sentence,) = read_sentences(shipped_text("formats").text, "formats.grammar")
    return frozenset(pattern.removeprefix("*") for pattern in sentence.subjects.words)


def is_named(name: str, patterns: Iterable[str]) -> bool:
    name = _plain_name(name)
    if name.endswith(PAGE_SUFFIXES):
        return True
    suffixes = [
        os.path.splitext(name.removesuffix(p.lower().lstrip("*")))[1]
        for p in patterns
        if fnmatchcase(name, p.lower())
    ]
    return any(suffix not in _other_suffixes() for suffix in suffixes)


def is_page(name: str | os.PathLike[str]) -> bool:
    """Whether a file of this name is a page, or a template of one in any shipped language."""
    name = _plain_name(name)
    if name.endswith(PAGE_SUFFIXES):
        return True
    return _grammar_named_by(name) is not None and not is_other_format(name)


def recognize(name: str | os.PathLike[str], text: str) -> list[str]:
    """The shipped grammars that fit a file best. If there are several, the first is likeliest."""
    if grammar := _grammar_named_by(_plain_name(name)):
        return [grammar]
    page = _QUOTED.sub(r"\1", text)
    found = {mark for mark in _all_marks() if _mark(mark).is_in(page)}
    if not found:
        return ["html"]
    scores = {}
    for grammar, signs in _signs().items():
        if count := len(found.intersection(signs.marks)):
            scores[grammar] = signs.is_outer, count
    if scores:
        return [grammar for grammar, score in scores.items() if score == max(scores.values())]
    return [grammar for grammar, signs in _signs().items() if not found.isdisjoint(signs.hints)]


@cache
def _all_marks() -> frozenset[str]:
    return frozenset(mark for signs in _signs().values() for mark in (*signs.marks, *signs.hints))
