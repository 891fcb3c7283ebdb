"""Writing a file so that it appears whole or not at all, and never in the place of an input."""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any, BinaryIO

TEMPORARY_PREFIX = ".tagloom-"

_ACCESS_LIST = "system.posix_acl_access"


@contextlib.contextmanager
def written_atomically(
    path: str, filesystem: Any = None, prefix: str = TEMPORARY_PREFIX
) -> Iterator[BinaryIO]:
    """Until it is complete, the file has a hidden name beside its own, which starts with `prefix`.
    `filesystem` is fsspec's.

    A local file keeps its permissions, access list, extended attributes, symbolic links and, if
    allowed, its owner. A device or a pipe is simply written to.
    """
    if filesystem is not None:
        target, create, rename, remove = path, filesystem.open, filesystem.mv, filesystem.rm_file
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
        return
    elif os.path.exists(path) and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only", path)
    else:
        target, rename, remove = os.path.realpath(path), os.replace, os.remove
        create = _create_private if os.path.exists(target) else open
    temporary = os.path.join(os.path.dirname(target), prefix + os.urandom(16).hex())
    try:
        with create(temporary, "wb") as file:
            yield file
            if filesystem is None:
                file.flush()
                if os.path.exists(target):
                    _copy_access(target, temporary)
                os.fsync(file.fileno())
        rename(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            remove(temporary)
        if isinstance(error, OSError) and error.filename == temporary:
            error.filename = path
        raise


def refuse_to_replace(output: str, inputs: Iterable[str]) -> None:
    """Raises ValueError if the output is one of the inputs, under any name. "-" stands for
    standard output or input."""
    if written := _identity(output, sys.stdout):
        for name in inputs:
            if _identity(name, sys.stdin) == written:
                which = "standard input" if name == "-" else name
                raise ValueError(f"the output would overwrite {which}; write it somewhere else")


def _identity(path: str, standard: IO[Any]) -> tuple[int, int] | None:
    """What tells a regular file from every other."""
    try:
        status = os.stat(standard.fileno() if path == "-" else path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _create_private(path: str, mode: str) -> IO[Any]:
    """Nobody else may open it before it has the old file's permissions."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def _copy_access(old: str, new: str) -> None:
    status = os.stat(old)
    if hasattr(os, "chown"):
        # Whoever may not give a file away may still keep its group.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(PermissionError):
                os.chown(new, owner, group)
    if hasattr(os, "listxattr"):
        _copy_attributes(old, new)
    os.chmod(new, stat.S_IMODE(status.st_mode))


def _copy_attributes(old: str, new: str) -> None:
    try:
        names = os.listxattr(old)
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            return
        raise
    if _ACCESS_LIST in os.listxattr(new):  # The folder's default, which the old file may lack.
        os.removexattr(new, _ACCESS_LIST)
    # The access list goes last, since it may take away the right to set the others.
    for name in sorted(names, key=lambda name: name == _ACCESS_LIST):
        try:
            os.setxattr(new, name, os.getxattr(old, name))
        except OSError as error:
            if not name.startswith("security."):  # Those are the system's to give.
                cause = f"its attribute {name} cannot be kept: {error.strerror}"
                raise OSError(error.errno, cause, new) from None
