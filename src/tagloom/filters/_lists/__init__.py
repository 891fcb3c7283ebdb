"""Filter lists in the format of Adblock Plus, such as EasyList."""

from tagloom.filters._lists.reading import FilterList, SkippedRule
from tagloom.filters._lists.removing import filter_list

__all__ = ["FilterList", "SkippedRule", "filter_list"]
