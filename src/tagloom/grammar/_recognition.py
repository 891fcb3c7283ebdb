"""Telling a file's language by its name and its marks, without compiling any grammar."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from tagloom._io.folders import PAGE_SUFFIXES
from tagloom.grammar._files import SHIPPED, shipped_text
from tagloom.grammar._sentences import Habit, read_sentences

# What these hold is a sample, or a script's own business.
_QUOTED = re.compile(
    r"(<(code|pre|samp|kbd|tt|textarea|script|style)(?![^\s>])[^>]*+>?).*?(?:</\2|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_ABOUT_FILES = re.compile(r"\n(?:files |code counts |front matter )(?:.*,\n)*.*")
_LONGEST_GAP = 200
_SPACING = r"[\s~+-]{0,32}+"
_OPENING_AND_WORD = re.compile(r"([^\w\s.]+) (?!\.\.\.)(\w+(?=\W)|[^\w\s~+-])")


class _Marks:
    """In a mark, `...` is some text on one line, and a space is any spacing and trim marks."""

    def __init__(self, marks: Iterable[str]) -> None:
        # Most are like "{% if ", and one search finds the words that follow such an opening.
        self._by_opening: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        self._others: list[tuple[str, str]] = []
        for mark in marks:
            if match := _OPENING_AND_WORD.match(mark):
                self._by_opening[match[1]].setdefault(match[2], []).append(mark)
            else:
                self._others.append((max(mark.replace("...", " ").split(), key=len), mark))

    def found_in(self, page: str) -> frozenset[str]:
        # Looking for one character is many times faster than looking for several.
        found = [
            mark
            for longest, mark in self._others
            if longest[0] in page and longest in page and _expression(mark).search(page)
        ]
        for opening, by_word in self._by_opening.items():
            if opening[-1] in page:
                for word in by_word.keys() & _word_after(opening).findall(page):
                    for mark in by_word[word]:
                        if mark == f"{opening} {word} " or _expression(mark).search(page):
                            found.append(mark)
        return frozenset(found)


@cache
def _word_after(opening: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(opening)}{_SPACING}(\w+|[^\w\s])")


@cache
def _expression(mark: str) -> re.Pattern[str]:
    pieces = {"...": f".{{0,{_LONGEST_GAP}}}?", " ": rf"(?!(?<=\w)\w){_SPACING}"}
    words = re.split(r"(\.\.\.| )", mark)
    return re.compile("".join(pieces.get(word) or re.escape(word) for word in words))


class _Signs(NamedTuple):
    names: list[str]
    # By kind. A server's language is the "outer" one, around any "inner" one that a browser runs.
    marks: dict[str, list[str]]
    fences: tuple[str, ...]


@cache
def _signs() -> dict[str, _Signs]:
    signs = {}
    for grammar in SHIPPED:
        file = shipped_text(grammar)
        sentences = read_sentences("".join(_ABOUT_FILES.findall(file.text)), file.file)
        names, marks, hints, fences = (
            [word for s in sentences if s.habit is habit for word in s.subjects.words]
            for habit in (Habit.NAMES, Habit.MARKS, Habit.HINTS, Habit.FENCE)
        )
        is_outer = any(sentence.habit is Habit.EVERYWHERE for sentence in sentences)
        outer, inner = (marks, []) if is_outer else ([], marks)
        kinds = {"outer": outer, "inner": inner, "hints": hints}
        signs[grammar] = _Signs(names, kinds, tuple(f + end for f in fences for end in "\r\n"))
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
    page = _QUOTED.sub(itemgetter(1), text)
    for kind in ("outer", "inner", "hints"):
        if found := _marks(kind).found_in(page):
            return list(_fitting(kind, found))
    return [name for name, signs in _signs().items() if text.startswith(signs.fences)] or ["html"]


@cache
def _marks(kind: str) -> _Marks:
    return _Marks({mark for signs in _signs().values() for mark in signs.marks[kind]})


@lru_cache(maxsize=1024)
def _fitting(kind: str, found: frozenset[str]) -> list[str]:
    scores = {name: len(found.intersection(signs.marks[kind])) for name, signs in _signs().items()}
    enough = 1 if kind == "hints" else max(scores.values())
    return [name for name, score in scores.items() if score >= enough]
