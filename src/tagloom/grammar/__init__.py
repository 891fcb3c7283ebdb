"""Grammars that say how markup nests, the blocks of templates, and handlers for lossless trees."""

from tagloom.grammar._files import SHIPPED
from tagloom.grammar._grammar import ElementFacts, Grammar
from tagloom.grammar._handlers import Component, transform
from tagloom.grammar._recognition import is_other_format, is_page, recognize
from tagloom.grammar._rules import GrammarError, Rule
from tagloom.grammar._template import Block, Branch, Code, Condition, Template

__all__ = [
    "SHIPPED",
    "Block",
    "Branch",
    "Code",
    "Component",
    "Condition",
    "ElementFacts",
    "Grammar",
    "GrammarError",
    "Rule",
    "Template",
    "is_other_format",
    "is_page",
    "recognize",
    "transform",
]
