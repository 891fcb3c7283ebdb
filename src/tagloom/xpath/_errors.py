"""The error for an expression that cannot be used."""

from tagloom.select import SelectorError


class XPathError(SelectorError):
    """An XPath expression is wrong. It is in `selector`, with the fault at `position`."""

    __module__ = "tagloom"
    _noun = "expression"


class MisuseError(Exception):
    """An operand or an argument is unfit. The parser adds the position."""
