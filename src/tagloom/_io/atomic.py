"""Writing a file so that it appears whole or not at all."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from typing import Any, BinaryIO

TEMPORARY_PREFIX = ".tagloom-"


@contextlib.contextmanager
def written_atomically(path: str, filesystem: Any = None) -> Iterator[BinaryIO]:
    """Until it is complete, the file has a hidden name beside its own. `filesystem` is fsspec's.

    A local file keeps its permissions, its symbolic links and, if allowed, its owner. A device or
    a pipe is simply written to.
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
        target, create, rename, remove = os.path.realpath(path), open, os.replace, os.remove
    temporary = os.path.join(os.path.dirname(target), TEMPORARY_PREFIX + os.urandom(16).hex())
    try:
        with create(temporary, "wb") as file:
            if filesystem is None and os.path.exists(target):
                _copy_access(target, temporary)
            yield file
            if filesystem is None:
                file.flush()
                os.fsync(file.fileno())
        rename(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            remove(temporary)
        if isinstance(error, OSError) and error.filename == temporary:
            error.filename = path
        raise


def _copy_access(old: str, new: str) -> None:
    status = os.stat(old)
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(new, status.st_uid, status.st_gid)
    os.chmod(new, stat.S_IMODE(status.st_mode))
