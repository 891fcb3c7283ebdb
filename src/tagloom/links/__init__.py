"""Links as a browser resolves them, from a stream or a tree."""

from tagloom.links._extractor import LinkExtractor, extract_links
from tagloom.links._link import Link
from tagloom.links._normalizer import UrlNormalizer
from tagloom.urls._places import DEFAULT_TAGS, EXTENDED_TAGS

__all__ = [
    "DEFAULT_TAGS",
    "EXTENDED_TAGS",
    "Link",
    "LinkExtractor",
    "UrlNormalizer",
    "extract_links",
]
