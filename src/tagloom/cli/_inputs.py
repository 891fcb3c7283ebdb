"""Files, folders, gzip and standard input."""

import argparse
import contextlib
import io
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import tagloom
from tagloom._io.atomic import refuse_to_replace, written_atomically
from tagloom._io.codings import GZIP_MAGIC
from tagloom._io.folders import PAGE_SUFFIXES, names_under
from tagloom._io.kinds import require_text
from tagloom._limits import _LONGEST_TREE_INPUT, LimitError, Limits
from tagloom._sources import chunks_of
from tagloom._workers import available_cores
from tagloom.cli._console import (
    FAILURE,
    INPUT_ERRORS,
    SUCCESS,
    UsageError,
    counted,
    describe,
    report,
)
from tagloom.cli._parallel import map_in_order
from tagloom.cli._streams import OutputError

# Below this many bytes in all, starting workers takes longer than the work.
_WORTH_WORKERS = 1 << 18

Result = TypeVar("Result")
Skips = Callable[[str, bool], bool]


@dataclass(frozen=True)
class Input:
    """A file, or standard input if `path` is None."""

    path: Path | None

    @cached_property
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
        with self._stored() as stored:
            if self._is_gzipped(stored):
                import gzip

                with gzip.open(stored) as unpacked:
                    yield cast(BinaryIO, unpacked)
            else:
                yield stored

    def read(self, limits: Limits | None = None) -> bytes:
        """The whole page. One that is too long for a tree is refused before it is in memory."""
        limits = limits or Limits()
        most = min(limits.tree_bytes, _LONGEST_TREE_INPUT)
        with self.open() as file:
            is_stored = self.path and type(file) is io.BufferedReader
            size = os.fstat(file.fileno()).st_size if is_stored else 0
            if size > most:
                raise LimitError("tree_bytes", limits, 1, 1)
            start = file.read(size + 1) if size else b""
            if 0 < len(start) <= size:
                return start
            # It is a pipe, or gzipped, or still growing.
            page = io.BytesIO()
            for chunk in itertools.chain([start], cast(Iterator[bytes], chunks_of(file))):
                if page.tell() + len(chunk) > most:
                    raise LimitError("tree_bytes", limits, 1, 1)
                page.write(chunk)
        return page.getvalue()

    def read_text(self, limits: Limits | None = None, encoding: str | None = None) -> bytes:
        """The same, but a file that is no text, or is an archive of pages, is refused."""
        page = self.read(limits)
        require_text(page, encoding)
        return page

    def replace(self, page: bytes, original: bytes | None = None) -> None:
        """Saves a page in place, whole or not at all, unless the file no longer has the `original`
        from which that was made. Call it only if the page has changed."""
        if self.path is None:
            raise UsageError("standard input cannot be changed in place")
        if not self.path.is_file():
            raise OSError("only a regular file can be changed in place")
        if original is not None and self.read(Limits(tree_bytes=_LONGEST_TREE_INPUT)) != original:
            raise OSError("another program has just changed it, so it is left")
        with self._stored() as old:
            if self._is_gzipped(old):
                import gzip

                page = gzip.compress(page)
        with written_atomically(self.name) as file:
            file.write(page)

    def _stored(self) -> contextlib.AbstractContextManager[BinaryIO]:
        if self.path is None:
            return contextlib.nullcontext(sys.stdin.buffer)
        return open(self.name, "rb", buffering=io.DEFAULT_BUFFER_SIZE)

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


def add_jobs(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if not text.isdecimal() or int(text) < 1:
            raise argparse.ArgumentTypeError(f"this must be at least 1, not {text!r}")
        return int(text)

    parser.add_argument(
        "-j",
        "--jobs",
        type=count,
        metavar="N",
        help="worker processes (default: one for each core)",
    )


def is_plain_page(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith(PAGE_SUFFIXES)


@dataclass(frozen=True)
class _Failure:
    message: str


class Inputs:
    """What the paths of a command line stand for. A folder is searched, in order of name and
    without its hidden parts, for the files that the grammar reads, gzipped or not."""

    def __init__(
        self,
        paths: Sequence[str],
        grammar: str | None = None,
        *,
        writes: bool = False,
        visits: Callable[[str], bool] | None = None,
        skips: Callable[[str], Skips] = lambda folder: lambda path, is_folder: False,
    ) -> None:
        """A command that `writes` in place gets each file once, however many links lead to it.
        `visits(path)` chooses files in the grammar's stead, and `skips(folder)` prunes a search."""
        if not paths and sys.stdin.isatty():
            raise UsageError("name a file or folder, or pipe a page in")
        self.failures = 0
        self._visits = visits or (tagloom.Grammar.load(grammar).reads if grammar else is_plain_page)
        self._skips = skips
        self._unvisited: list[str] = []
        self._found = [found for path in paths or ["-"] for found in self._expand(path)]
        if writes:
            if any(source.path is None for source in self):
                raise UsageError("standard input cannot be changed in place")
            files: dict[str, Input] = {}
            for source in self:
                files.setdefault(os.path.realpath(source.name), source)
            self._found = list(files.values())
            self.report_passed_over()

    def __iter__(self) -> Iterator[Input]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def report_passed_over(self) -> None:
        """Says, once, how many templates of other kinds the folders have."""
        if self._unvisited:
            from tagloom.grammar import is_page

            if names := list(filter(is_page, self._unvisited)):
                report(
                    f"passed over {counted(len(names), 'template')} of another kind, such as "
                    f"{min(names)}; choose a grammar that reads them, or name them"
                )
        self._unvisited = []

    def process(self, job: Callable[[Input], object]) -> int:
        """Runs a job on each input, going on after those that fail. Returns the exit status."""
        for source in self:
            self._attempt(job, source)
        return FAILURE if self.failures else SUCCESS

    def process_on_cores(
        self,
        work: Callable[[Input], Result],
        act: Callable[[Input, Result], object],
        workers: int | None,
    ) -> int:
        """The same in two steps. `work` may run in another process, and must write nothing."""

        def guarded(source: Input) -> Result | _Failure:
            try:
                return work(source)
            except INPUT_ERRORS as error:
                return _Failure(describe(error, source.name))

        results = map_in_order(guarded, self._found, self._workers(workers))
        with contextlib.closing(results):
            for source, result in zip(self, results, strict=True):
                if isinstance(result, _Failure):
                    self.failures += 1
                    report(result.message)
                else:
                    self._attempt(act, source, result)
        return FAILURE if self.failures else SUCCESS

    def _workers(self, wanted: int | None) -> int:
        if any(source.path is None for source in self):
            return 1
        sizes = (os.path.getsize(each.name) for each in self if os.path.isfile(each.name))
        is_worth_it = any(total > _WORTH_WORKERS for total in itertools.accumulate(sizes))
        return wanted or (available_cores() if is_worth_it else 1)

    def _attempt(self, job: Callable[..., object], source: Input, *arguments: object) -> None:
        try:
            job(source, *arguments)
        except (BrokenPipeError, OutputError):
            raise
        except INPUT_ERRORS as error:
            self._fail(error, source.name)

    def _fail(self, error: BaseException, name: str | None = None) -> None:
        self.failures += 1
        report(describe(error, name))

    def _expand(self, path: str) -> list[Input]:
        if path == "-":
            return [Input(None)]
        if not os.path.isdir(path):
            return [Input(Path(path))]
        found = []
        for name in sorted(names_under(path, self._fail, self._skips(path))):
            if "/." in f"/{name}":
                continue
            file = os.path.join(path, name)
            if self._visits(file):
                found.append(Input(Path(file)))
            else:
                self._unvisited.append(file)
        if not found:
            report(f"{path}: there is no page here to read")
        return found
