"""Pushing chunks into token filters, which pull.

A filter is a plain function with a loop of its own, so it needs a stack of its own: a thread. The
two sides take turns, and never run at once.
"""

import contextvars
import queue
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tagloom._sources import Chunk

_END = object()
_ABANDONED = object()


class _Reply(NamedTuple):
    pieces: list[Any]
    is_last: bool = False
    error: BaseException | None = None


class PushedStream:
    """Gives `feed` and `close` to a function from chunks to pieces. Dropping it ends its thread."""

    def __init__(self, stream: Callable[[Iterator[Chunk]], Iterator[Any]]) -> None:
        self._chunks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[_Reply] = queue.SimpleQueue()
        self._nothing: Any = b""
        self._has_ended = False
        weakref.finalize(self, self._chunks.put, _ABANDONED).atexit = False
        threading.Thread(
            target=contextvars.copy_context().run,
            args=(_serve, stream, self._chunks, self._replies),
            name="tagloom filters",
            daemon=True,
        ).start()

    def feed(self, chunk: Chunk) -> Any:
        self._nothing = "" if isinstance(chunk, str) else b""
        return self._exchange(chunk)

    def close(self) -> Any:
        return self._exchange(_END)

    def _exchange(self, message: object) -> Any:
        if self._has_ended:  # A filter may return before it has read everything.
            return self._nothing
        self._chunks.put(message)
        pieces, self._has_ended, error = self._replies.get()
        if error is not None:
            raise error
        return self._nothing.join(pieces)


def _serve(
    stream: Callable[[Iterator[Chunk]], Iterator[Any]],
    messages: queue.SimpleQueue[Any],
    replies: queue.SimpleQueue[_Reply],
) -> None:
    pieces: list[Any] = []

    def chunks() -> Iterator[Chunk]:
        while (message := messages.get()) is not _END:
            if message is _ABANDONED:
                raise SystemExit  # Unwinds the filters, past any `except Exception`.
            yield message
            ready = pieces.copy()
            pieces.clear()
            replies.put(_Reply(ready))

    try:
        for piece in stream(chunks()):
            pieces.append(piece)
    except BaseException as error:
        replies.put(_Reply([], True, error))
    else:
        replies.put(_Reply(pieces, True))
