"""tagloom under the tools that people already use. Each adapter loads when it is first used."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.adapters._http import Exchange
    from tagloom.adapters.asgi import ASGIMiddleware
    from tagloom.adapters.etree import to_etree
    from tagloom.adapters.html_parser import HTMLParser
    from tagloom.adapters.lxml import to_lxml
    from tagloom.adapters.mitmproxy import ProxyAddon
    from tagloom.adapters.parsel import Selector
    from tagloom.adapters.wsgi import WSGIMiddleware

__all__ = [
    "ASGIMiddleware",
    "Exchange",
    "HTMLParser",
    "ProxyAddon",
    "Selector",
    "WSGIMiddleware",
    "to_etree",
    "to_lxml",
]

_MODULES = {
    "ASGIMiddleware": "asgi",
    "Exchange": "_http",
    "HTMLParser": "html_parser",
    "ProxyAddon": "mitmproxy",
    "Selector": "parsel",
    "WSGIMiddleware": "wsgi",
    "to_etree": "etree",
    "to_lxml": "lxml",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
