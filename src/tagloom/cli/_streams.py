"""Standard streams that lose nothing in silence, and through which a page cannot command a
terminal."""

import codecs
import contextlib
import errno
import io
import os
import select
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO, TextIO, cast

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# The surrogates stand for the bytes that are controls to a terminal of eight bits.
_CONTROLS = dict.fromkeys(
    {*range(0x20), *range(0x7F, 0xA0), *range(0xDC80, 0xDCA0)} - {ord("\t"), ord("\n")}, "\ufffd"
)


class OutputError(OSError):
    """Standard output takes no more. That ends the run, and is no input's fault."""


def stand_in_for_closed_streams() -> None:
    """Reading or writing results then fails as on any bad file, and messages go nowhere."""
    for name, access, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))


@contextlib.contextmanager
def guarded_output() -> Iterator[None]:
    """Makes `sys.stdout` write UTF-8, whole and harmless. On leaving, all of it is written."""
    original = sys.stdout
    original.flush()
    if not isinstance(original, io.TextIOWrapper):  # A caller's StringIO, say.
        yield
        return
    # Beneath Python's buffer, which would otherwise try a failed write again on the way out.
    outlet = _Outlet(cast(BinaryIO, getattr(original.buffer, "raw", original.buffer)))
    is_eager = original.write_through or outlet.isatty()
    sys.stdout = guarded = io.TextIOWrapper(
        cast(BinaryIO, outlet) if is_eager else io.BufferedWriter(outlet),
        encoding="utf-8",
        errors="surrogateescape",
        newline="\n",
        write_through=True,  # so that text and bytes stay in order
    )
    try:
        yield
    except KeyboardInterrupt:
        outlet.is_abandoned = not original.seekable()  # Nobody may be reading a pipe.
        raise
    finally:
        sys.stdout = original
        try:
            guarded.flush()
        finally:
            outlet.is_abandoned = True
            guarded.close()


def write_painted(stream: TextIO, text: str) -> None:
    """Writes text that has our own colours in it, and is otherwise `printable`."""
    outlet = getattr(stream, "buffer", None)
    if type(outlet) is _Outlet and outlet.isatty():
        outlet.write_unchanged(text.encode(errors="replace"))
    else:
        stream.write(text)


class _Outlet(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self.is_abandoned = False
        self._file = file
        self._is_terminal = file.isatty()
        # A lone carriage return would let a line hide the one before it.
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder("utf-8")("surrogateescape"), translate=True
        )

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._is_terminal

    def fileno(self) -> int:
        return self._file.fileno()

    def write(self, data: "ReadableBuffer", /) -> int:
        view = memoryview(data).cast("B")
        self.write_unchanged(self._harmless(bytes(view)) if self._is_terminal else view)
        return len(view)

    def write_unchanged(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        try:
            while rest and not self.is_abandoned:
                written: int | None = self._file.write(rest)
                if written is None:  # Another program has made the pipe non-blocking.
                    select.select([], [self._file], [])
                else:
                    rest = rest[written:]
        except OSError as error:
            self.is_abandoned = True
            if error.errno == errno.EPIPE:
                raise
            raise OutputError(error.errno, error.strerror, "standard output") from None

    def _harmless(self, data: bytes) -> bytes:
        return self._decoder.decode(data).translate(_CONTROLS).encode(errors="surrogateescape")
