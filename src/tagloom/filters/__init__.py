"""Token filters, chains of filters, and the rule files that describe chains."""

from tagloom._core.filters import EditableToken, Tag
from tagloom.filters._chain import Chain, ChainSession, Filter
from tagloom.filters._rules import RuleError, load_rules
from tagloom.filters._tokens import TokenFilter, Tokens

__all__ = [
    "Chain",
    "ChainSession",
    "EditableToken",
    "Filter",
    "RuleError",
    "Tag",
    "TokenFilter",
    "Tokens",
    "load_rules",
]
