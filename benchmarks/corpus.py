"""The pages and shapes that benchmarks and tests read, from `shared` beside the checkout."""

import functools
import gzip
import runpy
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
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
