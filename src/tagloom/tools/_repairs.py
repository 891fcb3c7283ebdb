"""A page's repairs one by one. `Document.repairs` can take fifty times the page's memory."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import tagloom
from tagloom import Repair

_CHUNK = 1 << 14


def repairs_of(page: bytes | str, options: dict[str, Any]) -> Iterator[Repair]:
    """As in any stream, their `opened` has a line and a column but no offset."""
    repairs: list[Repair] = []
    parser = tagloom.Parser(events=SimpleNamespace(repair=repairs.append), **options)
    for start in range(0, len(page), _CHUNK):
        parser.feed(page[start : start + _CHUNK])
        yield from repairs
        repairs.clear()
    parser.close()
    yield from repairs
