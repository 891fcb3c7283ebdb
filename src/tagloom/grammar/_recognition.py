"""Telling a file's language by its name and its marks, without compiling any grammar."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from operator import itemgetter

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
_SPACING = r"[\s~+-]{0,32}+"
_OPENING_AND_WORD = re.compile(r"([^\w\s.]+) (\w+) ")


class _Marks:
    """In a mark, `...` is some text on one line, and a space is any spacing and trim marks."""

    def __init__(self, marks: Iterable[str]) -> None:
        self._by_sign: defaultdict[str, _Family] = defaultdict(_Family)
        for mark in marks:
            if match := _OPENING_AND_WORD.fullmatch(mark):
                self._by_sign[match[1]].by_word[match[2]] = mark
            else:
                first, *rest = mark.replace("...", " ").split()
                self._by_sign[first].others.append((max([first, *rest], key=len), mark))

    def found_in(self, page: str) -> set[str]:
        found: set[str] = set()
        for sign, family in self._by_sign.items():
            if sign not in page:
                continue
            if family.by_word:
                words = family.by_word.keys() & _word_after(sign).findall(page)
                found.update(map(family.by_word.__getitem__, words))
            for longest, mark in family.others:
                if longest in page and _expression(mark).search(page):
                    found.add(mark)
        return found


class _Family:
    """Marks that start alike. Most are like "{% if ", and one search finds all of those."""

    def __init__(self) -> None:
        self.by_word: dict[str, str] = {}
        self.others: list[tuple[str, str]] = []


@cache
def _word_after(sign: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(sign)}{_SPACING}(\w+)")


@cache
def _expression(mark: str) -> re.Pattern[str]:
    pieces = {"...": f".{{0,{_LONGEST_GAP}}}?", " ": rf"(?!(?<=\w)\w){_SPACING}"}
    words = re.split(r"(\.\.\.| )", mark)
    return re.compile("".join(pieces.get(word) or re.escape(word) for word in words))


@dataclass(frozen=True)
class _Signs:
    names: list[str]
    marks: list[str]
    hints: list[str]
    # A server's language is the outer one, around any that a browser runs.
    is_outer: bool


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
    return list(_fitting(frozenset(_all_marks().found_in(_QUOTED.sub(itemgetter(1), text)))))


@lru_cache(maxsize=1024)
def _fitting(found: frozenset[str]) -> list[str]:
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
def _all_marks() -> _Marks:
    return _Marks({mark for signs in _signs().values() for mark in (*signs.marks, *signs.hints)})
