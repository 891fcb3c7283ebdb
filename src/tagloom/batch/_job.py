"""What is done to each file, wherever that happens, and the account of it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tagloom.batch._files import InputFile
from tagloom.batch._formats import Batch, Format, Row
from tagloom.batch._page import Choice, Page
from tagloom.batch._pages import Reading
from tagloom.links._options import DEFAULT_SCHEMES

ROWS_PER_BATCH = 1024
# A page's rows are held until all are known to be good, unless they take more than this.
_MOST_HELD_BYTES = 8 << 20


class Problem(NamedTuple):
    """A file or record that was damaged, or on which the function failed."""

    name: str
    message: str

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


@dataclass
class Summary:
    """What a run has done so far."""

    files: int = 0
    # Those of the files whose parts an earlier run had finished. Their counts are included.
    reused: int = 0
    pages: int = 0
    # Those of the pages whose URL is not on the web, such as files without a base URL.
    unplaced: int = 0
    # Documents of other content types or statuses.
    skipped: int = 0
    rows: int = 0
    bytes_read: int = 0
    bytes_total: int = 0
    problems: list[Problem] = field(default_factory=list)

    def _add(self, other: "Summary") -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value

    def _note(self, name: str, error: BaseException) -> None:
        message = getattr(error, "strerror", None) or str(error)
        if not message or not isinstance(error, OSError | EOFError | ValueError):
            message = f"{type(error).__name__}: {message}".removesuffix(": ")
        self.problems.append(Problem(name, message))


class UnreadableError(Exception):
    """A file could not be read to its end, though another attempt might succeed."""


@dataclass(frozen=True)
class Job:
    function: Callable[[Page], Iterable[Row] | None]
    format: Format
    choice: Choice

    def batches(
        self,
        files: Iterable[InputFile],
        summary: Summary,
        on_page: Callable[[], None] = lambda: None,
        *,
        must_finish: bool = False,
    ) -> Iterator[Batch]:
        """The files' rows, encoded. Whatever goes wrong is noted in the summary; with
        `must_finish`, a file that cannot be read also raises UnreadableError."""
        rows = self.gatherer(summary)
        for file in files:
            read_before = summary.bytes_read
            reading = Reading(file, self.choice, summary._note)
            for page in _readable(reading, file, summary, must_finish):
                summary.pages += 1
                summary.unplaced += page.url.partition(":")[0].lower() not in DEFAULT_SCHEMES
                yield from rows.add(page.name, self._rows_of(page, reading, summary))
                summary.bytes_read = read_before + min(reading.position, file.size)
                on_page()
            summary.bytes_read = read_before + file.size
        yield from rows.flush()

    def gatherer(self, summary: Summary) -> "Gatherer":
        return Gatherer(self.format, summary)

    def _rows_of(self, page: Page, reading: Reading, summary: Summary) -> Iterator[Row]:
        try:
            rows = self.function(page)
            yield from [rows] if isinstance(rows, dict) else rows or ()
        except ImportError:
            raise
        except Exception as error:
            if not reading.has_failed:
                summary._note(page.name, error)


def _readable(
    reading: Reading, file: InputFile, summary: Summary, must_finish: bool
) -> Iterator[Page]:
    try:
        yield from reading
    except ImportError:
        raise
    except Exception as error:  # Each of fsspec's back ends has its own exceptions.
        summary._note(file.name, error)
        if must_finish:
            summary.bytes_read = file.size
            raise UnreadableError from error
    finally:
        summary.files += 1
        summary.skipped += reading.skipped


class Gatherer:
    """Encodes the rows of many pages at once. A row that cannot be written costs only its page."""

    def __init__(self, format: Format, summary: Summary) -> None:
        self._format, self._summary = format, summary
        self._pages: list[tuple[str, list[Row]]] = []
        self._count = 0

    def add(self, name: str, rows: Iterator[Row]) -> Iterator[Batch]:
        first = list(itertools.islice(rows, ROWS_PER_BATCH))
        if len(first) == ROWS_PER_BATCH:
            yield from self.flush()
            yield from self._alone(name, itertools.chain(first, rows))
        elif first:
            self._pages.append((name, first))
            self._count += len(first)
            if self._count >= ROWS_PER_BATCH:
                yield from self.flush()

    def flush(self) -> Iterator[Batch]:
        pages, count, self._pages, self._count = self._pages, self._count, [], 0
        if not pages:
            return
        try:
            batch = self._format.encode([row for _, rows in pages for row in rows])
        except Exception:
            for name, rows in pages:
                yield from self._alone(name, iter(rows))
        else:
            self._summary.rows += count
            yield batch

    def _alone(self, name: str, rows: Iterator[Row]) -> Iterator[Batch]:
        held: list[Batch] = []
        count = size = 0
        while some := list(itertools.islice(rows, ROWS_PER_BATCH)):
            try:
                held.append(self._format.encode(some))
            except Exception as error:  # A row's own methods run, and may raise anything.
                self._summary._note(name, ValueError(f"a row cannot be written: {error}"))
                return
            count, size = count + len(some), size + held[-1].nbytes
            if size > _MOST_HELD_BYTES:
                self._summary.rows += count
                yield from held
                held, count, size = [], 0, 0
        self._summary.rows += count
        yield from held
