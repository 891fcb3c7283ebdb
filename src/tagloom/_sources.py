"""Paths, files and iterables as chunks. The binding takes a str or bytes without coming here."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, Protocol, TypeAlias


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


Chunk: TypeAlias = str | bytes | bytearray | memoryview
Source: TypeAlias = Chunk | os.PathLike[str] | os.PathLike[bytes] | BinaryFile | Iterable[Chunk]

CHUNK_SIZE = 1 << 18


def chunks_of(source: Any) -> Iterator[Chunk]:
    """The chunks of a source. A wrong type or a file that cannot be opened raises at once."""
    if isinstance(source, os.PathLike):
        chunks = _read_path(source)
        next(chunks)
        return chunks
    if isinstance(source, io.TextIOBase) and not isinstance(source, io.StringIO):
        raise TypeError(
            f"{getattr(source, 'name', '') or type(source).__name__!r} is a text file; open it in "
            "binary mode ('rb'), so that the page's own encoding applies, or pass its text"
        )
    if hasattr(source, "read"):
        return _read_file(source)
    if not isinstance(source, Mapping | Set):
        try:
            return iter(source)  # type: ignore[no-any-return]
        except TypeError:
            pass
    raise TypeError(
        "a source must be a str, a bytes-like object, a path, a binary file or an iterable of "
        f"chunks, not {type(source).__name__}"
    )


def known_size(source: object) -> int:
    """How many bytes a source has at least, without reading it."""
    return os.path.getsize(source) if isinstance(source, os.PathLike) else 0


def _read_path(path: os.PathLike[Any]) -> Iterator[Chunk]:
    with open(path, "rb") as file:
        yield b""  # From here on, dropping the generator closes the file.
        yield from _read_file(file)


def _read_file(file: BinaryFile) -> Iterator[Chunk]:
    # On a pipe or a socket, read1 returns what has arrived and does not wait for a full chunk.
    read = file.read1 if type(file) is io.BufferedReader else file.read
    while chunk := read(CHUNK_SIZE):
        yield chunk
    if chunk is None:
        raise BlockingIOError("the file is non-blocking; give its chunks to Parser.feed instead")
