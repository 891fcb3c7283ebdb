"""A page, and the choice of which pages a job wants."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

import tagloom
from tagloom._encoding.content_type import is_among, media_types

if TYPE_CHECKING:
    from tagloom._core.dom import Document

Statuses = int | str | Iterable[int | str]

_STATUS = re.compile(r"[1-9](?:\d\d|xx)", re.ASCII)


@dataclass(frozen=True)
class Page:
    """One document. It can be read once, and only until the next page is asked for."""

    url: str
    # The body in chunks, freed of its content encoding: a source for any entry point.
    source: Iterable[bytes]
    # The Content-Type header, if there was one.
    content_type: str | None
    # For messages: the file, and in an archive the record.
    name: str
    # The rest are None where a file has none.
    status: int | None = field(default=None, kw_only=True)
    # The response's, by name in any letter case. A repeated one has its values joined by commas.
    headers: Mapping[str, str] | None = field(default=None, kw_only=True, hash=False)
    # When it was fetched.
    date: datetime | None = field(default=None, kw_only=True)
    record_id: str | None = field(default=None, kw_only=True)
    # Why the crawler kept only the start of the body, such as "length".
    truncated: str | None = field(default=None, kw_only=True)

    def read(self) -> bytes:
        """The whole body."""
        return b"".join(self.source)

    def parse(self, **parsing: Any) -> "Document":
        """The page's tree, read in its header's charset. The keywords are `tagloom.parse`'s."""
        return tagloom.parse(self.source, **{"content_type": self.content_type, **parsing})


class Body:
    """Chunks that refuse a second or late reading, which would find an empty page."""

    # With this, damage is raised as an OSError that starts with it.
    name_in_errors: str | None = None

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks: Iterator[bytes] | None = chunks
        self._is_expired = False

    def __iter__(self) -> Iterator[bytes]:
        chunks, self._chunks = self._chunks, None
        if chunks is None:
            raise self._misuse()
        return self._while_current(chunks)

    def expire(self) -> None:
        self._chunks, self._is_expired = None, True

    def _while_current(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            while not self._is_expired:
                if (chunk := next(chunks, None)) is None:
                    return
                yield chunk
        except (OSError, EOFError) as error:
            if self.name_in_errors is None:
                raise
            raise OSError(f"{self.name_in_errors}: {error}") from error
        raise self._misuse()

    def _misuse(self) -> RuntimeError:
        return RuntimeError(
            "a page can be read once, and only before the next is asked for; "
            "to use it again, keep the bytes from page.read()"
        )


@dataclass(frozen=True)
class Choice:
    """Which documents are pages. What has no type or no status is not judged by it."""

    content_types: tuple[str, ...]
    statuses: frozenset[int] | None = None
    # Whether whoever reads the pages can be expected to know an encoding that they do not show.
    knows_encoding: bool = True

    @classmethod
    def of(
        cls, content_types: Iterable[str], statuses: Statuses | None, knows_encoding: bool = True
    ) -> Self:
        if isinstance(statuses, int | str):
            statuses = [statuses]
        codes = None if statuses is None else frozenset().union(*map(_codes, statuses))
        return cls(media_types(content_types), codes, knows_encoding)

    def has_type(self, content_type: str | None) -> bool:
        return is_among(content_type, self.content_types)

    def has_status(self, status: int | None) -> bool:
        return status is None or self.statuses is None or status in self.statuses


def _codes(status: int | str) -> range:
    text = str(status).strip().lower()
    if not _STATUS.fullmatch(text):
        raise ValueError(f"a status is a code such as 200 or a class such as 2xx, not {status!r}")
    return range(int(text.replace("x", "0")), int(text.replace("x", "9")) + 1)
