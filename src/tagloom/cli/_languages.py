"""Which grammar `check` and `fmt` read a file by, and which files of a folder they visit."""

import argparse
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import tagloom
from tagloom._io.folders import names_under
from tagloom.cli._console import INPUT_ERRORS
from tagloom.cli._inputs import Input, Inputs, is_plain_page
from tagloom.cli._options import parsing_options
from tagloom.cli._project import Project, upwards
from tagloom.cli._settings import Choices
from tagloom.grammar import Grammar, is_other_format, is_page, recognize
from tagloom.tools._text import decode

GUESSED = "each file's own, by the settings or by a guess"

_PLAIN = "html"
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html)\b", re.IGNORECASE)
# How much is read to learn the language of a folder.
_MOST_NAMES = 2000
_MOST_NEIGHBOURS = 24
_MOST_BYTES = 1 << 15
_ENOUGH_VOTES = 3


class Languages:
    """The command line outweighs the settings, and those the file's name and marks. Its neighbours
    settle what is still in doubt."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._project = Project(args)
        self._options = parsing_options(args)
        self._folders = [os.path.abspath(path) for path in args.paths if os.path.isdir(path)]
        self._votes = cache(self._count_votes)
        self._whole = cache(os.path.abspath)
        self._sure_language = cache(self._find_sure_language)
        # Most neighbours are inputs too.
        self._recognized = lru_cache(maxsize=256)(_recognized)
        self._choices = cache(self._project.choices_for)

    def inputs(self, *, is_cautious: bool, writes: bool) -> Inputs:
        """A command that may write `is_cautious`: it visits no kind of file by a mere guess."""

        def visits(path: str) -> bool:
            grammar = self._chosen(path, is_named=False)
            if grammar is None:
                return is_plain_page(path) if is_cautious else is_page(path)
            return grammar.reads(path) or self._options["grammar"] is None

        inputs = Inputs(self._args.paths, writes=writes, visits=visits, skips=self._project.skips)
        if is_cautious:
            inputs.report_passed_over()
        for source in inputs:  # Faulty settings end the run before any file is changed.
            self.choices_for(source)
        return inputs

    def options_for(self, source: Input, page: bytes) -> dict[str, Any]:
        """The keywords to parse it with."""
        grammar = self._chosen(source.name) or Grammar.load(self._guess(source, page))
        return self._options | {"grammar": grammar}

    def read(self, source: Input) -> bytes:
        return source.read_text(self._options["limits"], self._options["encoding"])

    def choices_for(self, source: Input) -> Choices:
        return self._choices(source.name)

    def _chosen(self, path: str, *, is_named: bool = True) -> Grammar | None:
        given: Grammar | None = self._options["grammar"]
        if given:
            return given
        choices = self._choices(path)
        if choices.grammar is None or choices.is_chosen_by_suffix:
            return choices.grammar
        # A project's grammar for Jinja says nothing about its Vue files or its images.
        is_meant = choices.grammar.reads(path) or (is_named and not is_page(path))
        return choices.grammar if is_meant else None

    def _guess(self, source: Input, page: bytes) -> str:
        encoding = self._options["encoding"]
        recognized = self._recognized if len(page) <= _MOST_BYTES else _recognized
        candidates = recognized(os.path.basename(source.name), page, encoding)
        # A page's part with no marks at all may be a partial in any language.
        is_bare = candidates == [_PLAIN] and not _WHOLE_PAGE.search(_rough_text(page, encoding))
        if source.path is None or not (is_bare or len(candidates) > 1):
            return candidates[0]
        for folder, is_deep in self._surroundings(self._whole(os.path.dirname(source.name))):
            for name in self._votes(folder, is_deep):
                if is_bare or name in candidates:
                    return name
        return candidates[0]

    def _surroundings(self, folder: str) -> Iterator[tuple[str, bool]]:
        """A file's own folder, and then all that is under each folder up to the project's top."""
        yield folder, False
        above = list(upwards(folder))
        tops = set(above).intersection([self._project.top_of(folder), *self._folders])
        height = max(map(above.index, tops), default=-1)
        yield from ((each, True) for each in above[: height + 1])

    def _count_votes(self, folder: str, is_deep: bool) -> list[str]:
        """The template languages that files there are sure of, the commonest first."""
        excluded = self._project.skips(folder)

        def skips(path: str, is_folder: bool) -> bool:
            return (is_folder and not is_deep) or excluded(path, is_folder)

        names = itertools.islice(names_under(folder, lambda error: None, skips), _MOST_NAMES)
        votes: Counter[str] = Counter()
        for name in itertools.islice(filter(is_page, names), _MOST_NEIGHBOURS):
            votes.update(self._sure_language(os.path.join(folder, name)))
            if _ENOUGH_VOTES in votes.values():
                break
        return [name for name, _ in votes.most_common()]

    def _find_sure_language(self, path: str) -> list[str]:
        try:
            with Input(Path(path)).open() as file:
                candidates = self._recognized(os.path.basename(path), file.read(_MOST_BYTES), None)
        except INPUT_ERRORS:
            return []  # If it is an input, it is reported as one.
        return candidates if len(candidates) == 1 and candidates != [_PLAIN] else []


def _recognized(name: str, page: bytes, encoding: str | None) -> list[str]:
    return recognize(name, _rough_text(page, encoding))


def _rough_text(page: bytes, encoding: str | None) -> str:
    """Good enough to find marks in, which are ASCII."""
    if b"\0" not in page:
        return page.decode(errors="replace").removeprefix("\ufeff")
    return decode(page, tagloom.parse(page[:1024], encoding=encoding).encoding)


def other_format(source: Input, options: dict[str, Any]) -> str | None:
    """Why a file that was named is not to be changed, if its name says that it is not HTML."""
    is_other = is_other_format(source.name) and not options["grammar"].reads(source.name)
    return "by its name it is not HTML" if is_other else None
