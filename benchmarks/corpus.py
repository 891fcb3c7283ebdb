"""What benchmarks and tests read: `shared` beside the checkout, and other projects' releases."""

import contextlib
import functools
import gzip
import runpy
import shutil
import subprocess
import sys
import tempfile
import types
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
DOWNLOADS = ROOT / "build" / "downloads"
PAGE_SETS = ("news", "dense", "legacy")


def page_paths(*sets: str) -> list[Path]:
    """The gzipped pages of the given sets, or of all."""
    folders = [SHARED / "pages" / name for name in sets or PAGE_SETS]
    return [path for folder in folders for path in sorted(folder.glob("*.html.gz"))]


@functools.cache
def read_page(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes())


@functools.cache
def shapes() -> dict[str, Callable[[int], bytes]]:
    """Generators of awkward documents, each of about the size that it is given."""
    generators: dict[str, Callable[[int], bytes]] = runpy.run_path(str(SHARED / "shapes.py"))[
        "SHAPES"
    ]
    return generators


@functools.cache
def workloads() -> types.SimpleNamespace:
    """The selectors, paths and pages of the everyday jobs."""
    return types.SimpleNamespace(**runpy.run_path(str(SHARED / "workloads.py")))


def downloaded(requirement: str, *, sdist: bool = False) -> Path:
    """The folder of a release from PyPI, such as "django==6.1.4", unpacked and not installed.

    Raises OSError if it cannot be had.
    """
    folder = DOWNLOADS / (requirement.replace("==", "-") + "-source" * sdist)
    if folder.is_dir():
        return folder
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    kind = ["--no-binary" if sdist else "--only-binary", requirement.partition("==")[0]]
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as work:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--ignore-requires-python"]
        done = subprocess.run([*pip, *kind, "-d", work, requirement], capture_output=True)
        if done.returncode:
            raise OSError(f"pip cannot download {requirement}: {done.stderr.decode()[-300:]}")
        [archive] = Path(work).iterdir()
        unpacked = Path(work, "unpacked")
        shutil.unpack_archive(archive, unpacked, "gztar" if sdist else "zip")
        with contextlib.suppress(OSError):  # Another process was quicker.
            (next(unpacked.iterdir()) if sdist else unpacked).rename(folder)
    return folder
