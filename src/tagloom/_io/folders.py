"""Which of a folder's files are read, and as what URLs."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
GZIP_MAGIC = b"\x1f\x8b"


def names_under(
    folder: str,
    on_error: Callable[[OSError], None],
    skips: Callable[[str, bool], bool] = lambda path, is_folder: False,
) -> Iterator[str]:
    """The path from a folder to each file within it, with slashes. Hidden folders stay shut, and
    so does whatever `skips(path, is_folder)` is true of. Pipes, sockets and devices are no files,
    but a broken link is given, so that reading it fails."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not skips(os.path.join(parent, name), True)
        )
        within = Path(parent).relative_to(folder).as_posix()
        for name in sorted(names):
            path = os.path.join(parent, name)
            if (os.path.isfile(path) or not os.path.exists(path)) and not skips(path, False):
                yield name if within == "." else f"{within}/{name}"


def wanted(names: Iterable[str], suffixes: tuple[str, ...]) -> list[str]:
    """Those with one of the suffixes, gzipped or not, and no hidden part, in order of name.
    Raises FileNotFoundError if there is none."""
    found = [
        name
        for name in names
        if name.lower().removesuffix(".gz").endswith(suffixes) and "/." not in f"/{name}"
    ]
    if not found:
        raise FileNotFoundError(f"no file here ends in {', '.join(suffixes)}")
    return sorted(found)


def url_under(folder_url: str, name: str) -> str:
    """The URL of a file, given its folder's and its path from there."""
    return f"{folder_url.rstrip('/')}/{quote(os.fsencode(name.removesuffix('.gz')))}"
