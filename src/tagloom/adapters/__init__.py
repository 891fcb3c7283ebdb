"""tagloom under the tools that people already use. Each adapter loads when it is first used."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.adapters.html_parser import HTMLParser

__all__ = ["HTMLParser"]

_MODULES = {
    "HTMLParser": "html_parser",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
