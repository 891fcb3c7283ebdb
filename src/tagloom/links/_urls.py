"""The former home of these names."""

from tagloom.urls._resolving import BLANKS, Base, parse_absolute

__all__ = ["BLANKS", "Base", "parse_absolute"]
