"""Files, folders, gzip and standard input."""

import argparse
import contextlib
import gzip
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from tagloom._io.atomic import refuse_to_replace, written_atomically
from tagloom._io.codings import GZIP_MAGIC
from tagloom._io.folders import PAGE_SUFFIXES, names_under, wanted
from tagloom._io.kinds import require_text
from tagloom._limits import _LONGEST_TREE_INPUT, LimitError, Limits
from tagloom._sources import chunks_of
from tagloom.cli._console import FAILURE, INPUT_ERRORS, SUCCESS, UsageError, describe, report
from tagloom.cli._streams import OutputError

_JINJA_SUFFIXES = (".jinja", ".jinja2", ".j2")
_DIALECT_SUFFIXES = {"jinja": (*_JINJA_SUFFIXES, ".liquid"), "components": (".vue",)}


@dataclass(frozen=True)
class Input:
    """A file, or standard input if `path` is None."""

    path: Path | None

    @property
    def name(self) -> str:
        return "<stdin>" if self.path is None else str(self.path)

    @property
    def location(self) -> str:
        """As a command line would name it."""
        return "-" if self.path is None else "./-" if self.name == "-" else self.name

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The page's bytes, decompressed as they are read."""
        refuse_to_replace("-", [self.location])
        with contextlib.ExitStack() as stack:
            stored = stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer
            if self._is_gzipped(stored):
                stored = cast(BinaryIO, stack.enter_context(gzip.open(stored)))
            yield stored

    def read(self, limits: Limits | None = None) -> bytes:
        """The whole page. One that is too long for a tree is refused before it is in memory."""
        limits = limits or Limits()
        most = min(limits.tree_bytes, _LONGEST_TREE_INPUT)
        page = io.BytesIO()
        with self.open() as file:
            is_stored = self.path and not isinstance(file, gzip.GzipFile)
            size = os.fstat(file.fileno()).st_size if is_stored else 0
            for chunk in cast(Iterator[bytes], chunks_of(file)):
                if max(size, page.tell() + len(chunk)) > most:
                    raise LimitError("tree_bytes", limits, 1, 1)
                page.write(chunk)
        return page.getvalue()

    def read_text(self, limits: Limits | None = None, encoding: str | None = None) -> bytes:
        """The same for a command that may rewrite the page: a file that is no text is refused."""
        page = self.read(limits)
        require_text(page, encoding)
        return page

    def replace(self, page: bytes) -> None:
        """Saves a page in place, whole or not at all. Call it only if the page has changed."""
        if self.path is None:
            raise UsageError("standard input cannot be changed in place")
        if not self.path.is_file():
            raise OSError("only a regular file can be changed in place")
        with self.path.open("rb") as old:
            data = gzip.compress(page) if self._is_gzipped(old) else page
        with written_atomically(str(self.path)) as file:
            file.write(data)

    def _is_gzipped(self, stored: BinaryIO) -> bool:
        # A pipe may have only the first byte ready.
        head = cast(io.BufferedReader, stored).peek(2)[:2]
        return head in (GZIP_MAGIC, GZIP_MAGIC[:1]) or self.name.lower().endswith(".gz")


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a page, a gzipped page, a folder of them, or - for standard input (the default)",
    )


def suffixes_for(grammar: str | None) -> str | None:
    return grammar


def _renders_no_markup(name: str) -> bool:
    """Whether it is a template such as nginx.conf.j2. In Liquid, page.about.liquid is a page."""
    path = Path(name.lower().removesuffix(".gz"))
    inner = Path(path.stem).suffix
    if path.suffix == ".liquid":
        return inner in (".css", ".scss", ".js", ".json", ".txt")
    return path.suffix in _JINJA_SUFFIXES and inner not in ("", ".svg", *PAGE_SUFFIXES)


class Inputs:
    """What the paths of a command line stand for. Folders are searched, in order of name and
    without their hidden parts, for files with one of the suffixes, gzipped or not."""

    def __init__(
        self, paths: Sequence[str], grammar: str | None = None, *, writes: bool = False
    ) -> None:
        """A command that `writes` in place gets each file once, however many links lead to it."""
        if not paths and sys.stdin.isatty():
            raise UsageError("name a file or folder, or pipe a page in")
        self.failures = 0
        self._suffixes = PAGE_SUFFIXES + _DIALECT_SUFFIXES.get((grammar or "").lower(), ())
        self._found = [found for path in paths or ["-"] for found in self._expand(path)]
        if writes:
            if any(source.path is None for source in self):
                raise UsageError("standard input cannot be changed in place")
            files: dict[str, Input] = {}
            for source in self:
                files.setdefault(os.path.realpath(source.name), source)
            self._found = list(files.values())

    def __iter__(self) -> Iterator[Input]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def process(self, job: Callable[[Input], object]) -> int:
        """Runs a job on each input, going on after those that fail. Returns the exit status."""
        for source in self:
            try:
                job(source)
            except (BrokenPipeError, OutputError):
                raise
            except INPUT_ERRORS as error:
                self._fail(error, source.name)
        return FAILURE if self.failures else SUCCESS

    def _fail(self, error: BaseException, name: str | None = None) -> None:
        self.failures += 1
        report(describe(error, name))

    def _expand(self, path: str) -> list[Input]:
        if path == "-":
            return [Input(None)]
        if not os.path.isdir(path):
            return [Input(Path(path))]
        try:
            names = wanted(names_under(path, self._fail), self._suffixes)
        except FileNotFoundError as error:
            report(describe(error, path))
            return []
        return [Input(Path(path, name)) for name in names if not _renders_no_markup(name)]
