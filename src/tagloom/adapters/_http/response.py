"""One response on its way through the filters."""

import logging
from collections.abc import Callable, Iterator
from typing import TypeAlias

from tagloom._limits import LimitError
from tagloom.adapters._http.codings import BodyError, Coding
from tagloom.filters import ChainSession

Headers: TypeAlias = list[tuple[str, str]]

logger = logging.getLogger("tagloom.filters")

LONGEST_HELD_BODY = 64 << 20

ERROR_PAGE = b"This page could not be filtered. The log has the cause.\n"
ERROR_HEADERS = (
    ("Content-Type", "text/plain; charset=utf-8"),
    ("Content-Length", str(len(ERROR_PAGE))),
    ("Cache-Control", "no-store"),
)

# These describe the origin's bytes. A validator, even a weak one, would keep a page in caches
# after the filters have changed, and let a range of the origin's bytes complete a filtered page.
_OUTDATED = frozenset(
    [
        "accept-ranges",
        "content-digest",
        "content-length",
        "content-md5",
        "digest",
        "etag",
        "last-modified",
        "repr-digest",
    ]
)


class FilteringError(Exception):
    """The response cannot be completed. The cause has been logged."""


class FilteredResponse:
    """Takes a body as the origin coded it, and gives it filtered and coded in the same way.

    Send `headers` only with the first piece, and ERROR_PAGE if FilteringError comes before that.
    If it comes later, break the connection. A response that `is_held` gives no piece before
    `close`, and then has a Content-Length.
    """

    def __init__(
        self,
        url: str,
        headers: Headers,
        *,
        session: ChainSession,
        coding: Coding,
        length: int | None,
        is_held: bool,
    ) -> None:
        self.headers = [field for field in headers if field[0].lower() not in _OUTDATED]
        self.is_held = is_held
        self._url = url
        self._session: ChainSession | None = session
        self._coding = coding
        self._length = length
        self._received = 0
        self._held = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The output that a further part of the body makes ready. No piece is empty."""
        return self._run(lambda session: self._filter(session, data), is_last=False)

    def close(self) -> Iterator[bytes]:
        """The rest of the output."""
        return self._run(self._finish, is_last=True)

    def _run(
        self, step: Callable[[ChainSession], Iterator[bytes]], *, is_last: bool
    ) -> Iterator[bytes]:
        session, self._session = self._session, None
        if session is None:
            raise FilteringError(f"the response for {self._url} has ended")
        try:
            for piece in filter(None, step(session)):
                if self.is_held:
                    self._hold(piece)
                else:
                    yield piece
        except Exception as error:
            is_filters_fault = not isinstance(error, BodyError | LimitError)
            logger.error("cannot filter %s: %s", self._url, error, exc_info=is_filters_fault)
            raise FilteringError(f"cannot filter {self._url}") from None
        if not is_last:
            self._session = session
        elif self.is_held:
            self.headers.append(("Content-Length", str(len(self._held))))
            if self._held:
                yield bytes(self._held)

    def _filter(self, session: ChainSession, data: bytes) -> Iterator[bytes]:
        self._received += len(data)
        needs_flush = False
        for content in self._coding.decode(data):
            if output := session.feed(content):
                needs_flush = not self.is_held
                yield self._coding.encode(output)
        if needs_flush:
            yield self._coding.flush()

    def _finish(self, session: ChainSession) -> Iterator[bytes]:
        # The client no longer has the origin's length, so it is checked here.
        if self._length not in (None, self._received):
            raise BodyError(f"the body has {self._received} bytes, but declares {self._length}")
        if self._received:
            self._coding.check_complete()
            yield self._coding.encode(session.close()) + self._coding.finish()

    def _hold(self, piece: bytes) -> None:
        self._held += piece
        if len(self._held) > LONGEST_HELD_BODY:
            raise BodyError(f"it must be sent whole, but has over {LONGEST_HELD_BODY:,} bytes")
