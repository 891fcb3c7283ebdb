"""The pages in a file, which may be one page or an archive of them, and may be compressed."""

import contextlib
import functools
import itertools
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, cast

from tagloom._encoding.content_type import known_charset, media_type
from tagloom._io.codings import GZIP_MAGIC, PIECE, decode, starts_zstd_frame
from tagloom._io.kinds import format_of
from tagloom.batch._files import ARCHIVE_SUFFIXES, InputFile, Location, find_files, page_url
from tagloom.batch._headers import Headers
from tagloom.batch._members import Seekable, pieces_of
from tagloom.batch._page import Body, Choice, Page, Statuses
from tagloom.batch._records import Archive, Record, is_arc, is_warc
from tagloom.batch._response import Response, is_text
from tagloom.batch._storage import StorageError, StoredFile
from tagloom.links._options import HTML_TYPES

OnError = Callable[[str, Exception], None]

_KINDS = ("response", "resource", "continuation")
_HEAD = 1 << 12
_ZIP_MAGIC = b"PK\x03\x04"
# What zipfile raises for a damaged, encrypted or strangely compressed member.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
# Text in which crawlers and browsers keep pages or lists of them.
_OTHER_TEXT = {
    "an HTTP Archive (HAR)": rb'\{\s*"log"\s*:',
    "JSON": rb'(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    "an MHTML file": rb"(?i:From: <Saved by|MIME-Version: 1)",
    "a CDX index": rb"CDX [A-Za-z] |\S+\)/\S* \d{14} ",
}


def read_pages(
    inputs: Location | Iterable[Location],
    *,
    base_url: str | None = None,
    content_types: Iterable[str] = HTML_TYPES,
    statuses: Statuses | None = None,
) -> Iterator[Page]:
    """The pages of files, folders and archives, in this process. Damage raises OSError."""

    def fail(name: str, error: Exception) -> None:
        raise OSError(f"{name}: {error}") from error

    choice = Choice.of(content_types, statuses)
    for file in find_files(inputs, base_url, fail):
        try:
            for page in Reading(file, choice, fail):
                cast(Body, page.source).name_in_errors = page.name
                yield page
        except (StorageError, RefusedError) as error:
            fail(file.name, error)


class RefusedError(OSError):
    """The file is plainly neither a page nor an archive of pages."""


class Reading:
    """One pass over a file's pages. Damage to an archive goes to `on_damage`, and a body's own is
    raised when it is read. Any other exception means that the file could not be read to its end."""

    def __init__(self, file: InputFile, choice: Choice, on_damage: OnError) -> None:
        self._file, self._choice, self._on_damage = file, choice, on_damage
        self._has_type = functools.lru_cache(64)(choice.has_type)
        # How many documents were not chosen.
        self.skipped = 0
        # Whether the file, so far, is more than a page or a WARC of well-formed responses
        # and URLs.
        self.is_irregular = False
        self.position = 0

    def __iter__(self) -> Iterator[Page]:
        with contextlib.closing(StoredFile(self._file.location)) as stored:
            self._stored = stored
            for page in self._pages():
                try:
                    yield page
                finally:
                    cast(Body, page.source).expire()
                stored.check()

    @property
    def has_failed(self) -> bool:
        """Whether the storage, and not the current page, is why that could not be read."""
        return self._stored.failure is not None

    def _pages(self) -> Iterator[Page]:
        stored, name = self._stored, self._file.name
        start = stored.read(_HEAD)
        coding = _coding_of(start, name)
        chunks = itertools.chain([start], iter(functools.partial(stored.read, PIECE), b""))
        # What a zstd file holds shows only after its dictionary, so it is opened as an archive is.
        head = _inflated(start) if coding == "gzip" else start
        if not (coding == "zstd" or _is_archive(head, name) or start.startswith(_ZIP_MAGIC)):
            yield from self._one_page(head, chunks, coding)
            return
        with contextlib.ExitStack() as stack:
            file: Seekable = stored
            if not stored.seekable():
                # Getting past damage takes going back.
                file = copy = stack.enter_context(tempfile.TemporaryFile())
                copy.write(start)
                shutil.copyfileobj(stored, copy)
            if coding == "zstd":
                head = next((piece.content for piece in pieces_of(file, coding)), b"")[:_HEAD]
            if start.startswith(_ZIP_MAGIC):
                yield from self._zip(file, name, may_nest=True)
            elif _is_archive(head, name):
                yield from self._archive(file, name, coding, head, seeks_quickly=True)
            else:
                file.seek(0)
                self.is_irregular = True
                chunks_again = iter(functools.partial(file.read, PIECE), b"")
                yield from self._one_page(head, chunks_again, coding)

    def _one_page(self, head: bytes, chunks: Iterator[bytes], coding: str | None) -> Iterator[Page]:
        file, response = self._file, self._stored.response
        chunks = decode(chunks, coding, is_file=True) if coding else chunks
        if response is None:
            self._refuse_other_formats(head, None)
            yield Page(file.url, Body(chunks), None, file.name)
            return
        import email.utils  # It is large, and only a page from the web needs it.

        self.is_irregular = True
        headers = Headers(b"".join(b"\n%s: %s" % field for field in response.raw_headers))
        content_type = headers.get("content-type")
        # The type of sitemap.xml.gz is that of its wrapping.
        if re.search("gzip|zstd", media_type(content_type or "")) or (
            coding and not is_text(content_type)
        ):
            content_type = None
        self._refuse_other_formats(head, content_type)
        if not self._choice.has_status(response.status):
            self.skipped += 1
            return
        url = page_url(str(response.url)) if response.history and file.follows_redirects else None
        yield Page(
            url or file.url,
            Body(chunks),
            content_type,
            file.name,
            status=response.status,
            headers=headers,
            date=_date(headers.get("date", ""), email.utils.parsedate_to_datetime),
        )

    def _refuse_other_formats(self, head: bytes, content_type: str | None) -> None:
        kinds = self._choice.content_types
        if not is_text(content_type) and not self._has_type(content_type):
            kind = media_type(content_type or "")
            raise RefusedError(f"the server says that this is {kind}, not a page or an archive")
        found = format_of(head, known_charset(content_type or "")) or _other_text(head)
        if found is None or (found.startswith("UTF-16") and self._choice.knows_encoding):
            return
        wants_only_text = kinds and all(map(is_text, kinds))
        if wants_only_text or re.search("archive|(?<!binary) data", found):
            advice = "; pass --encoding" * found.startswith("UTF-16")
            raise RefusedError(f"this is {found}{advice or ', not a page or a web archive'}")

    def _zip(self, file: Seekable, name: str, may_nest: bool) -> Iterator[Page]:
        """A WACZ is a ZIP of WARC files, or of other WACZ files."""
        self.is_irregular = True
        try:
            package = zipfile.ZipFile(cast(IO[bytes], file))
        except _ZIP_ERRORS as error:
            self._stored.check()
            raise RefusedError(f"this is a damaged ZIP archive ({error})") from None
        with package:
            members = [each for each in package.infolist() if _has_archive_name(each.filename)]
            if not members:
                raise RefusedError(
                    "this is a ZIP archive with no WARC file in it; "
                    "to read the pages in it, name zip://::FILE"
                )
            for member in members:
                inner = f"{name}, {member.filename}"
                try:
                    with package.open(member) as stream:
                        yield from self._zip_member(stream, inner, may_nest)
                except _ZIP_ERRORS as error:
                    self._stored.check()
                    if error.__cause__:  # `on_damage` raised it.
                        raise
                    self._on_damage(inner, OSError(str(error) or "the member is cut short"))

    def _zip_member(self, stream: Seekable, name: str, may_nest: bool) -> Iterator[Page]:
        start = stream.read(_HEAD)
        if may_nest and start.startswith(_ZIP_MAGIC):
            return self._zip(stream, name, may_nest=False)
        return self._archive(stream, name, _coding_of(start, name), start, seeks_quickly=False)

    def _archive(
        self, file: Seekable, name: str, coding: str | None, head: bytes, seeks_quickly: bool
    ) -> Iterator[Page]:
        def on_damage(position: int, message: str) -> None:
            self._on_damage(f"{name}, at or after byte {position}", OSError(message))

        self.is_irregular |= coding == "zstd" or not head.startswith(b"WARC/")
        found = format_of(head) or ""
        if re.search("(?:bzip2|xz|LZ4) data|(?:tar|7-Zip|RAR) archive", found):
            raise RefusedError(f"this is {found}; unpack it first")
        for record in Archive(file, coding, _KINDS, on_damage, seeks_quickly):
            if record.kind == "continuation":
                on_damage(
                    record.position, "the rest of a page, in a record of its own, is not read"
                )
            else:
                self.position = self._stored.tell()
                yield from self._record(record, name)

    def _record(self, record: Record, name: str) -> Iterator[Page]:
        field = record.fields.find
        url = (field(b"\nwarc-target-uri") or "").strip("<> ")
        name = f"{name}, record at byte {record.position} ({url})"
        content_type, response = field(b"\ncontent-type") or None, None
        if (content_type or "").lower().startswith("application/http") or (
            record.kind == "response" and url[:4].lower() == "http"
        ):
            try:
                response = Response(record.block)
            except StorageError:
                raise
            except OSError as error:
                self._on_damage(name, error)
                return
            content_type = response.content_type
        status = response.status if response else None
        if self._has_type(content_type) and self._choice.has_status(status):
            truncated = field(b"\nwarc-truncated")
            truncated = "unspecified" if truncated == "" else truncated
            yield Page(
                url,
                Body(_body(record, response, truncated is not None)),
                content_type,
                name,
                status=status,
                headers=response.headers if response and status else None,
                date=_date(field(b"\nwarc-date") or "", datetime.fromisoformat),
                record_id=field(b"\nwarc-record-id"),
                truncated=truncated,
            )
        else:
            self.skipped += 1
        if not url.isascii() or (response and (response.is_irregular or url[:4] != "http")):
            self.is_irregular = True


def _body(record: Record, response: Response | None, is_truncated: bool) -> Iterator[bytes]:
    try:
        yield from response.body() if response else record.block
    except StorageError:
        raise
    except (OSError, EOFError):
        # A coding ends early if the crawler cut the body, or damage that is reported anyway.
        if not is_truncated and not record.block.is_cut:
            raise


def _coding_of(start: bytes, name: str) -> str | None:
    """The name counts only if the start shows nothing, as when it is damaged."""
    if start.startswith(GZIP_MAGIC):
        return "gzip"
    if starts_zstd_frame(start):
        return "zstd"
    if format_of(start) != "binary data":
        return None
    return "gzip" if name.lower().endswith(".gz") else "zstd" if name.endswith(".zst") else None


def _inflated(start: bytes) -> bytes:
    head = b""
    with contextlib.suppress(OSError, EOFError):
        for piece in decode([start], "gzip"):
            if len(head := head + piece) >= _HEAD:
                break
    return head[:_HEAD]


def _is_archive(head: bytes, name: str) -> bool:
    if is_warc(head) or is_arc(head):
        return True
    # Other formats use ".arc" too.
    return _has_archive_name(name) and not name.lower().endswith(".arc")


def _has_archive_name(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(ARCHIVE_SUFFIXES) and "/._" not in name


def _other_text(head: bytes) -> str | None:
    head = head.lstrip(b"\xef\xbb\xbf\t\n\r ")
    return next((name for name, start in _OTHER_TEXT.items() if re.match(start, head)), None)


def _date(text: str, parse: Callable[[str], datetime]) -> datetime | None:
    try:
        date = parse(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
