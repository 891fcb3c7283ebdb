"""Which of a folder's files are read, and as what URLs."""

import os
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from urllib.parse import quote

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")


def names_under(
    folder: str,
    on_error: Callable[[OSError], None],
    skips: Callable[[str, bool], bool] = lambda path, is_folder: False,
) -> Iterator[str]:
    """The path from a folder to each file within it, with slashes. Hidden folders stay shut, and
    so does whatever `skips(path, is_folder)` is true of. Pipes, sockets and devices are no files,
    but a broken link is given, so that reading it fails."""
    waiting = [(folder, "")]
    while waiting:
        parent, within = waiting.pop()
        try:
            with os.scandir(parent) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            on_error(error)
            continue
        folders = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith(".") and not skips(entry.path, True):
                    folders.append((entry.path, f"{within}{entry.name}/"))
            elif _is_file(entry) and not skips(entry.path, False):
                yield within + entry.name
        waiting += reversed(folders)


def _is_file(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink():
        return os.path.isfile(entry) or not os.path.exists(entry)
    return entry.is_file()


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
