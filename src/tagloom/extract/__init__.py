"""Records from pages, by a schema of selectors."""

from tagloom.extract._extractor import Extractor

__all__ = ["Extractor"]
