"""Where a page or a style sheet holds URLs, and changing them without touching the rest."""

from tagloom.urls._mapping import FoundUrl, map_css

__all__ = ["FoundUrl", "map_css"]
