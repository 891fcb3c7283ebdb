"""Finding input files and writing output files, here or wherever fsspec reaches."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from tagloom._extras import require
from tagloom._io.atomic import written_atomically
from tagloom._io.folders import PAGE_SUFFIXES, names_under, url_under, wanted
from tagloom.links._urls import parse_absolute

SUFFIXES = (*PAGE_SUFFIXES, ".warc")
STANDARD_INPUT = "-"

Location = str | os.PathLike[str]

_WEB = ("http://", "https://")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def filesystem_of(location: str) -> tuple[Any, str]:
    """An fsspec file system, and the path in it."""
    filesystem, path = require("fsspec", "batch").core.url_to_fs(location)
    return filesystem, path


@dataclass(frozen=True)
class InputFile:
    location: str
    # The page's own URL, if the file is one page.
    url: str
    size: int = 0

    @property
    def name(self) -> str:
        return "<stdin>" if self.location == STANDARD_INPUT else self.location

    @property
    def is_on_web(self) -> bool:
        return self.location.lower().startswith(_WEB)

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        if self.location == STANDARD_INPUT:
            yield sys.stdin.buffer
        elif is_url(self.location):
            filesystem, path = filesystem_of(self.location)
            # Not every web server can send a part of a file, so it is fetched in one go.
            with filesystem.open(path, "rb", block_size=0 if self.is_on_web else None) as file:
                yield file
        else:
            with open(self.location, "rb") as file:
                yield file


def find_files(
    locations: Location | Iterable[Location],
    base_url: str | None,
    on_error: Callable[[str, Exception], None],
) -> list[InputFile]:
    """The files that are named, and those of a known kind in the folders, each once."""
    if base_url and not parse_absolute(base_url):
        raise ValueError(f"base_url must be absolute, like https://example.com/: {base_url!r}")
    if isinstance(locations, str | os.PathLike):
        locations = [locations]
    found: dict[str, InputFile] = {}
    for location in [os.fspath(each) for each in locations]:
        try:
            files = (
                _remote(location, base_url)
                if is_url(location)
                else _local(location, base_url, on_error)
            )
            for file in files:
                found.setdefault(absolute(file.location), file)
        except ImportError:
            raise
        except Exception as error:  # Each of fsspec's back ends has its own exceptions.
            on_error(location, error)
    return list(found.values())


def absolute(location: str) -> str:
    return location if is_url(location) or location == STANDARD_INPUT else os.path.abspath(location)


def _local(
    location: str, base_url: str | None, on_error: Callable[[str, Exception], None]
) -> list[InputFile]:
    if location == STANDARD_INPUT:
        return [InputFile(location, base_url or "")]
    if not os.path.isdir(location):
        return [InputFile(location, base_url or _file_url(location), os.path.getsize(location))]
    files = []
    for name in wanted(names_under(location, lambda e: on_error(e.filename, e)), SUFFIXES):
        path = os.path.join(location, name)
        size = os.path.getsize(path) if os.path.exists(path) else 0  # It may be a broken link.
        files.append(InputFile(path, _under(base_url, name) or _file_url(path), size))
    return files


def _remote(location: str, base_url: str | None) -> list[InputFile]:
    # To fsspec a web page with links looks like a folder, and its query like a pattern.
    if location.lower().startswith(_WEB):
        return [InputFile(location, base_url or _page_url(location))]
    filesystem, path = filesystem_of(location)
    # In "zip://pages::crawl.zip", the folder is named before the "::".
    folder, chained, container = location.partition("::")
    if "*" in path:
        folder, root = (each.partition("*")[0].rpartition("/")[0] for each in (folder, path))
        details = filesystem.glob(path, detail=True)
    elif filesystem.isdir(path):
        root, details = path, filesystem.find(path, detail=True)
    else:
        return [InputFile(location, base_url or _page_url(location), filesystem.size(path) or 0)]
    sizes = {name.removeprefix(root).lstrip("/"): each["size"] for name, each in details.items()}
    paths = {
        name: f"{folder.removesuffix('/')}/{name}{chained}{container}"
        for name in wanted(sizes, SUFFIXES)
    }
    return [
        InputFile(path, _under(base_url, name) or _page_url(path), sizes[name] or 0)
        for name, path in paths.items()
    ]


def _page_url(location: str) -> str:
    """Without any password, which would otherwise be in every row."""
    return parse_absolute(re.sub("(?<=//)[^/]*@", "", location)) or ""


def _file_url(path: str) -> str:
    return Path(os.path.abspath(path)).as_uri()


def _under(base_url: str | None, name: str) -> str | None:
    return url_under(base_url, name) if base_url else None


def output_file(location: str) -> contextlib.AbstractContextManager[BinaryIO]:
    """A file that appears whole or not at all."""
    filesystem, path = filesystem_of(location) if is_url(location) else (None, location)
    return written_atomically(path, filesystem)
