"""Parse, repair, rewrite and mine the web's real, broken HTML."""

import importlib

from tagloom import _hooks as _hooks
from tagloom._core.attributes import Attributes
from tagloom._core.dom import (
    Comment,
    Cruft,
    Doctype,
    Document,
    Element,
    Instruction,
    Node,
    Text,
    parse,
    parse_fragment,
)
from tagloom._limits import LimitError, Limits

TYPE_CHECKING = False  # The typing module is slow to import.
if TYPE_CHECKING:
    from tagloom import data as data
    from tagloom import urls as urls
    from tagloom._core.source import Token
    from tagloom._parser import Parser, tokenize
    from tagloom._reports import ParseError, Repair
    from tagloom._tree_handler import TreeHandler
    from tagloom.extract import Extractor
    from tagloom.grammar import Grammar, GrammarError, transform
    from tagloom.links import Link, LinkExtractor, extract_links
    from tagloom.rewrite import Rewriter
    from tagloom.select import SelectorError
    from tagloom.tools.check import Finding, check
    from tagloom.tools.fix import fix
    from tagloom.tools.fmt import reformat
    from tagloom.xpath import XPathError

    __version__: str

__all__ = [
    "Attributes",
    "Comment",
    "Cruft",
    "Doctype",
    "Document",
    "Element",
    "Extractor",
    "Finding",
    "Grammar",
    "GrammarError",
    "Instruction",
    "LimitError",
    "Limits",
    "Link",
    "LinkExtractor",
    "Node",
    "ParseError",
    "Parser",
    "Repair",
    "Rewriter",
    "SelectorError",
    "Text",
    "Token",
    "TreeHandler",
    "XPathError",
    "check",
    "extract_links",
    "fix",
    "parse",
    "parse_fragment",
    "reformat",
    "tokenize",
    "transform",
]

# Each of these loads when it is first used.
_LAZY_MODULES = {
    "Extractor": "tagloom.extract",
    "Finding": "tagloom.tools.check",
    "Grammar": "tagloom.grammar",
    "GrammarError": "tagloom.grammar",
    "Link": "tagloom.links",
    "LinkExtractor": "tagloom.links",
    "ParseError": "tagloom._reports",
    "Parser": "tagloom._parser",
    "Repair": "tagloom._reports",
    "Rewriter": "tagloom.rewrite",
    "SelectorError": "tagloom.select",
    "Token": "tagloom._core.source",
    "TreeHandler": "tagloom._tree_handler",
    "XPathError": "tagloom.xpath",
    "check": "tagloom.tools.check",
    "extract_links": "tagloom.links",
    "fix": "tagloom.tools.fix",
    "reformat": "tagloom.tools.fmt",
    "tokenize": "tagloom._parser",
    "transform": "tagloom.grammar",
}
_LAZY_SUBMODULES = ("data", "urls")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY_SUBMODULES:
            return importlib.import_module(f"{__name__}.{name}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(__name__)
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(_LAZY_MODULES[name]), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_LAZY_SUBMODULES, "__version__"})
