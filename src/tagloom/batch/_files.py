"""Finding input files and writing output files, here or wherever fsspec reaches."""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tagloom._io.atomic import TEMPORARY_PREFIX, refuse_to_replace, written_atomically
from tagloom._io.folders import PAGE_SUFFIXES, names_under, url_under, wanted
from tagloom.batch._storage import STANDARD_INPUT, filesystem_of, is_on_web, is_url, retried
from tagloom.urls._resolving import parse_absolute

ARCHIVE_SUFFIXES = (".warc", ".warc.zst", ".arc", ".wacz")
SUFFIXES = (*PAGE_SUFFIXES, *ARCHIVE_SUFFIXES)

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class InputFile:
    location: str
    # The page's own URL, if the file is one page.
    url: str
    size: int = 0
    # Whether that is only where the file was asked for, which a redirect overrules.
    follows_redirects: bool = False

    @property
    def name(self) -> str:
        return "<stdin>" if self.location == STANDARD_INPUT else without_password(self.location)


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
                retried(functools.partial(_remote, location, base_url))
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
    if is_on_web(location):
        return [InputFile(location, base_url or page_url(location), 0, not base_url)]
    filesystem, path = filesystem_of(location)
    # In "simplecache::zip://pages::crawl.zip", the folder is named between the two "::".
    layers, scheme, rest = location.partition("://")
    folder, chained, container = rest.partition("::")
    if "*" in path:
        folder, root = (re.sub(r"[^/]*[*?[].*", "", each) for each in (folder, path))
        details = filesystem.glob(path, detail=True)
    elif filesystem.isdir(path):
        root, details = path, filesystem.find(path, detail=True)
    else:
        return [InputFile(location, base_url or page_url(location), filesystem.size(path) or 0)]
    sizes = {
        name.removeprefix(root).lstrip("/"): each["size"]
        for name, each in details.items()
        if each["type"] != "directory"
    }
    folder = f"{layers}{scheme}{folder}".removesuffix("/")
    paths = {name: f"{folder}/{name}{chained}{container}" for name in wanted(sizes, SUFFIXES)}
    return [
        InputFile(path, _under(base_url, name) or page_url(path), sizes[name] or 0)
        for name, path in paths.items()
    ]


def without_password(location: str) -> str:
    """It would otherwise be in every row and message."""
    return re.sub("(?<=://)[^/]*@", "", location) if is_url(location) else location


def page_url(location: str) -> str:
    return parse_absolute(without_password(location)) or ""


def _file_url(path: str) -> str:
    return Path(os.path.abspath(path)).as_uri()


def _under(base_url: str | None, name: str) -> str | None:
    return url_under(base_url, name) if base_url else None


def output_file(
    location: str, prefix: str = TEMPORARY_PREFIX
) -> contextlib.AbstractContextManager[BinaryIO]:
    """A file that appears whole or not at all. Until then, its name starts with `prefix`."""
    if location.startswith("file://"):
        location = _holder(location)
    filesystem, path = filesystem_of(location) if is_url(location) else (None, location)
    return written_atomically(path, filesystem, prefix)


def refuse_input_as_output(output: str, files: list[InputFile]) -> None:
    """`output` may be "-", for standard output."""
    holders = [_holder(file.location) for file in files]
    if is_url(output) and output in holders:
        raise ValueError(f"{without_password(output)} is both an input and the output")
    refuse_to_replace(_holder(output), holders)


def _holder(location: str) -> str:
    """The file that has the bytes, such as the ZIP of a member: by its path, if it is local."""
    if is_url(location) and not is_on_web(location):
        location = location.rpartition("::")[2]
    return filesystem_of(location)[1] if location.startswith("file://") else location


def reachable_anywhere(location: str) -> str:
    """The same place, for a process with another working directory."""
    inner, chained, container = location.rpartition("::")
    if is_url(location) and chained and not is_on_web(location):
        return f"{inner}::{absolute(container)}"
    return absolute(location)
