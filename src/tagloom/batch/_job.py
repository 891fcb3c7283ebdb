"""What is done to each file, wherever that happens, and the account of it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tagloom.batch._files import InputFile
from tagloom.batch._formats import Format, Row
from tagloom.batch._pages import Page, pages_in
from tagloom.links._options import DEFAULT_SCHEMES
from tagloom.links._values import is_among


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
    # Documents of other content types.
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


@dataclass(frozen=True)
class Job:
    function: Callable[[Page], Iterable[Row] | None]
    format: Format
    content_types: tuple[str, ...]

    def rows(
        self, file: InputFile, summary: Summary, on_page: Callable[[], None] = lambda: None
    ) -> Iterator[Row]:
        """A file's rows. Damage goes into the summary, but a file that cannot be read raises
        UnreadableError."""
        read_before = summary.bytes_read
        try:
            with file.open() as stream:
                for page in pages_in(file, stream, summary._note):
                    yield from self._rows_of(page, summary)
                    if file.size and stream.seekable():
                        summary.bytes_read = read_before + stream.tell()
                    on_page()
        except ImportError:
            raise
        except Exception as error:  # Each of fsspec's back ends has its own exceptions.
            summary._note(file.name, error)
            raise UnreadableError from error
        finally:
            summary.files += 1
            summary.bytes_read = read_before + file.size

    def rows_of_all(
        self, files: Iterable[InputFile], summary: Summary, on_page: Callable[[], None]
    ) -> Iterator[Row]:
        for file in files:
            with contextlib.suppress(UnreadableError):
                yield from self.rows(file, summary, on_page)

    def _rows_of(self, page: Page, summary: Summary) -> Iterator[Row]:
        if not is_among(page.content_type, self.content_types):
            summary.skipped += 1
            return
        summary.pages += 1
        summary.unplaced += page.url.partition(":")[0].lower() not in DEFAULT_SCHEMES
        try:
            rows = self.function(page)
            for row in [rows] if isinstance(rows, dict) else rows or ():
                summary.rows += 1
                yield row
        except ImportError:
            raise
        except Exception as error:
            summary._note(page.name, error)


class UnreadableError(Exception):
    """A file could not be read to its end, though another attempt might succeed."""
