"""A page's repairs and tags one by one. A list of them can take fifty times the page's memory."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import tagloom
from tagloom import Repair, Token

_CHUNK = 1 << 14


def repairs_of(page: bytes | str, options: dict[str, Any]) -> Iterator[Repair]:
    """As in any stream, their `opened` has a line and a column but no offset."""
    return _events(page, ("repair",), options)


def markup_of(page: bytes | str, options: dict[str, Any]) -> Iterator[Token]:
    """All tokens but the text, with the tags that the parser supplies."""
    kinds = ("doctype", "start_tag", "end_tag", "comment", "instruction", "cruft")
    return _events(page, kinds, options | {"balanced": True})


def _events(page: bytes | str, kinds: tuple[str, ...], options: dict[str, Any]) -> Iterator[Any]:
    events: list[Any] = []
    parser = tagloom.Parser(
        events=SimpleNamespace(**dict.fromkeys(kinds, events.append)), **options
    )
    for start in range(0, len(page), _CHUNK):
        parser.feed(page[start : start + _CHUNK])
        yield from events
        events.clear()
    parser.close()
    yield from events
