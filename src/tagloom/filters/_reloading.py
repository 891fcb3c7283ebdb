"""Rules that are read again when one of their files changes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from tagloom.filters._chain import Chain
from tagloom.rewrite import Rewriter

_Stamp: TypeAlias = tuple[int, ...] | None


class Reloader:
    """`load` makes the chain, and calls its argument with each file that it reads."""

    def __init__(self, load: Callable[[Callable[[Path], object]], Chain]) -> None:
        self._load = load
        self._stamps: dict[str, _Stamp] = {}
        self.chain = self.reload()

    def is_stale(self) -> bool:
        return any(_stamp_of(file) != stamp for file, stamp in self._stamps.items())

    def reload(self) -> Chain:
        """Raises if the rules are faulty. They are then not stale until they change once more."""
        stamps: dict[str, _Stamp] = {}
        try:
            chain = self._load(lambda path: stamps.setdefault(str(path), _stamp_of(path)))
        finally:
            self._stamps = stamps
        for stage, _ in chain._stages(None, {}):
            if isinstance(stage, Rewriter):
                stage._plan()  # Left to the first page, a long list would hold up the event loop.
        self.chain = chain
        return chain


def _stamp_of(file: str | Path) -> _Stamp:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
