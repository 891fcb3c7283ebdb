"""Patterns of paths, as .gitignore has them."""

import contextlib
import os
from collections.abc import Iterable


class Patterns:
    """The lines of a .gitignore file in `folder`. A malformed one raises ValueError."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self.folder = folder
        self.lines = tuple(lines)
        self._prefix = os.path.join(folder, "")
        if self.lines:  # The library is slow to import.
            import re

            from pathspec import GitIgnoreSpec

            try:
                self._spec = GitIgnoreSpec.from_lines(self.lines)
            except re.error as error:
                raise ValueError(f"a pattern is malformed: {error.msg}") from None

    @classmethod
    def read(cls, folder: str, name: str) -> "Patterns":
        """Those of a file, which may be missing. Like Git, it passes over malformed lines."""
        path = os.path.join(folder, name)
        if not os.path.isfile(path):
            return cls(folder, ())
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            lines = file.read().split("\n")
        with contextlib.suppress(ValueError):
            return cls(folder, lines)
        sound: list[str] = []
        for line in lines:
            with contextlib.suppress(ValueError):
                sound += cls(folder, [line]).lines
        return cls(folder, sound)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """For an absolute path: True if a line matches it, False if a ! takes that back, and None
        if no line speaks of it."""
        if not (self.lines and path.startswith(self._prefix)):
            return None
        return self._spec.check_file(path.removeprefix(self._prefix) + "/" * is_folder).include
