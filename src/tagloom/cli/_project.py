"""The project around a file: its settings, and what a search of its folders leaves out."""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import cache

from tagloom._io.patterns import Patterns
from tagloom.cli._console import UsageError, describe
from tagloom.cli._settings import Choices, Settings, read_settings, settings_in, typed_patterns

# Other people's code. An exclude with a ! takes one back.
_INSTALLED = ("node_modules", "site-packages")


def add_project_options(parser: argparse.ArgumentParser, *, gitignore: bool = True) -> None:
    group = parser.add_argument_group("project")
    group.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave these out of a folder's search, as a line of .gitignore would",
    )
    if gitignore:
        group.add_argument(
            "--no-gitignore", action="store_true", help="also search what .gitignore leaves out"
        )
    else:
        parser.set_defaults(no_gitignore=True)
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--settings",
        metavar="FILE",
        help="use these, not each file's nearest tagloom.toml or [tool.tagloom]",
    )
    source.add_argument("--isolated", action="store_true", help="read no settings")


class Project:
    """Reads each file of settings or patterns once. A faulty one is a usage error."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._heeds_git = not args.no_gitignore
        self._given = Settings() if args.isolated else None
        try:
            self._exclude = typed_patterns(os.getcwd(), tuple(args.exclude))
            if args.settings is not None:
                self._given = read_settings(args.settings)
                if self._given is None:
                    raise ValueError(f"{args.settings}: it has no [tool.tagloom]")
        except (OSError, ValueError) as error:
            raise UsageError(describe(error)) from None
        self._settings_for = cache(self._find_settings)
        self._whole = cache(os.path.abspath)
        self._gitignores = cache(self._find_gitignores)
        self._repository_of = cache(self._find_repository)

    def choices_for(self, path: str | os.PathLike[str]) -> Choices:
        settings = self._settings_for(self._whole(os.path.dirname(path)))
        return (
            settings.choices_for(os.path.abspath(path)) if settings.overrides else settings.general
        )

    def top_of(self, folder: str) -> str | None:
        """The root of the repository that an absolute path is in, or else its settings' folder."""
        if repository := self._repository_of(folder):
            return repository
        own = self._settings_for(folder).folder
        return own if own and _is_within(folder, own) else None

    def skips(self, folder: str) -> Callable[[str, bool], bool]:
        """What `names_under` is to leave out of a folder. The folder itself was asked for, so
        patterns that leave out all of it do not count."""
        named = os.path.abspath(folder)
        top = self.top_of(named) or named
        within = os.path.join(named, "any")
        # --exclude also speaks of folders outside the current one.
        is_outside = not _is_within(named, os.getcwd())
        given = Patterns(named, self._exclude.lines) if is_outside else self._exclude

        @cache
        def patterns_in(parent: str) -> list[Patterns]:
            parent = self._whole(parent)
            settings = self._settings_for(parent)
            lists = [given, settings.exclude]
            if self._heeds_git and settings.gitignore:
                lists += self._gitignores(parent, top)
            return [
                patterns
                for patterns in lists
                if patterns.lines and (patterns.folder == named or not patterns.verdict(within))
            ]

        def skips(path: str, is_folder: bool) -> bool:
            parent, name = os.path.split(path)
            for patterns in patterns_in(parent):
                if (verdict := patterns.verdict(os.path.abspath(path), is_folder)) is not None:
                    return verdict
            return is_folder and name in _INSTALLED

        return skips

    def _find_repository(self, folder: str) -> str | None:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        parent = os.path.dirname(folder)
        return None if parent == folder else self._repository_of(parent)

    def _find_gitignores(self, folder: str, top: str) -> list[Patterns]:
        """The nearest comes first."""
        names = (".gitignore", ".git/info/exclude") if folder == top else (".gitignore",)
        own = [each for name in names if (each := Patterns.read(folder, name)).lines]
        parent = os.path.dirname(folder)
        return own if folder in (top, parent) else own + self._gitignores(parent, top)

    def _find_settings(self, folder: str) -> Settings:
        if self._given is not None:
            return self._given
        try:
            own = settings_in(folder)
        except (OSError, ValueError) as error:
            raise UsageError(describe(error)) from None
        parent = os.path.dirname(folder)
        return own or (Settings() if parent == folder else self._settings_for(parent))


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def upwards(folder: str) -> Iterator[str]:
    """An absolute path, and each folder above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
