"""The pages in a file, which may be gzipped and may be a WARC archive."""

import contextlib
import functools
import itertools
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

from tagloom._io.folders import GZIP_MAGIC
from tagloom._io.inflate import GZIP_BITS
from tagloom.batch._codings import CHUNK_SIZE, inflate
from tagloom.batch._files import InputFile, Location, find_files
from tagloom.links._options import HTML_TYPES
from tagloom.links._values import is_among, media_types

OnError = Callable[[str, Exception], None]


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

    def read(self) -> bytes:
        """The whole body."""
        return b"".join(self.source)


class _Body:
    """Chunks that refuse a second or late reading, which would find an empty page."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks: Iterator[bytes] | None = chunks

    def __iter__(self) -> Iterator[bytes]:
        chunks, self._chunks = self._chunks, None
        if chunks is None:
            raise RuntimeError(
                "a page can be read once, and only before the next is asked for; "
                "to use it again, keep the bytes from page.read()"
            )
        return chunks

    def expire(self) -> None:
        self._chunks = None


def read_pages(
    inputs: Location | Iterable[Location],
    *,
    base_url: str | None = None,
    content_types: Iterable[str] = HTML_TYPES,
) -> Iterator[Page]:
    """The pages of files, folders and WARC archives, in this process. Damage raises OSError."""

    def fail(name: str, error: Exception) -> None:
        raise OSError(f"{name}: {error}") from error

    def naming_damage(page: Page) -> Iterator[bytes]:
        try:
            yield from page.source
        except (OSError, EOFError) as error:
            fail(page.name, error)

    kinds = media_types(content_types)
    for file in find_files(inputs, base_url, fail):
        with file.open() as stream:
            for page in pages_in(file, stream, fail):
                if is_among(page.content_type, kinds):
                    yield replace(page, source=_Body(naming_damage(page)))


def pages_in(file: InputFile, stream: BinaryIO, on_error: OnError) -> Iterator[Page]:
    for page in _documents_in(file, stream, on_error):
        body = _Body(iter(page.source))
        yield replace(page, source=body)
        body.expire()


def _documents_in(file: InputFile, stream: BinaryIO, on_error: OnError) -> Iterator[Page]:
    head = stream.read(4096)
    if not _is_archive(file, head):
        chunks: Iterator[bytes] = itertools.chain(
            [head], iter(functools.partial(stream.read, CHUNK_SIZE), b"")
        )
        is_gzipped = head.startswith(GZIP_MAGIC) or file.name.lower().endswith(".gz")
        yield Page(file.url, inflate(chunks, "gzip") if is_gzipped else chunks, None, file.name)
        return
    from tagloom.batch._warc import responses

    with contextlib.ExitStack() as stack:
        if file.is_on_web or not stream.seekable():
            # Getting past a damaged record takes going back.
            pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            stream.write(head)
            shutil.copyfileobj(pipe, stream)
        for response in responses(stream, file.name, on_error):
            yield Page(response.url, response.body(), response.content_type, response.name)


def _is_archive(file: InputFile, head: bytes) -> bool:
    if head.startswith(GZIP_MAGIC):
        with contextlib.suppress(zlib.error):
            head = zlib.decompressobj(GZIP_BITS).decompress(head, 16)
    return head.startswith(b"WARC/") or file.name.lower().endswith((".warc", ".warc.gz"))
