"""Grammars that say how markup nests, and handlers that turn a lossless tree into a value."""

from tagloom.grammar._grammar import ElementFacts, Grammar
from tagloom.grammar._handlers import Component, transform
from tagloom.grammar._rules import GrammarError, Rule

__all__ = ["Component", "ElementFacts", "Grammar", "GrammarError", "Rule", "transform"]
