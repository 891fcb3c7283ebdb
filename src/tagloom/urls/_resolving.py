"""Resolving references by the URL standard."""

import re

from tagloom._core.urls import PlainBase

# What the URL parser trims from both ends.
BLANKS = "".join(map(chr, range(0x21)))

_SURROGATE = re.compile("[\ud800-\udfff]")
_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_DROPPED = re.compile(r"[\t\n\r]")
# Other schemes, and pages in these encodings, always have their queries in UTF-8.
_SCHEMES_WITH_LEGACY_QUERIES = ("http:", "https:", "ftp:", "file:")
_ENCODINGS_WITH_UTF8_QUERIES = frozenset({"utf-8", "utf-16le", "utf-16be", "replacement"})
_ESCAPED_IN_QUERY = re.compile(rb"""[\0- "#'<>\x7f-\xff]""")
_NOT_BASES = ("data:", "javascript:")
_NO_BASE = PlainBase("")


def parse_url(reference: str, base: str = "") -> str | None:
    """The serialized URL, or None if it is malformed."""
    import ada_url  # Many pages never need it.

    if not reference.isascii():
        reference = _SURROGATE.sub("\ufffd", reference)
    try:
        return ada_url.join_url(base, reference) if base else ada_url.URL(reference).href
    except ValueError:
        return None


def parse_absolute(url: str) -> str | None:
    return _NO_BASE.join(url) or parse_url(url)


class Base:
    """A serialized URL to resolve against. With an empty one, only absolute URLs resolve."""

    __slots__ = ("plain", "url")

    def __init__(self, url: str) -> None:
        self.url = url
        self.plain = PlainBase(url)

    def resolve(self, reference: str, encoding: str = "utf-8") -> str | None:
        """The URL that a reference means in a page of that encoding; None if it is malformed."""
        url = self.plain.join(reference) or parse_url(reference, self.url)
        if url is None or reference.isascii() or encoding in _ENCODINGS_WITH_UTF8_QUERIES:
            return url
        parts = _QUERY.match(_DROPPED.sub("", reference.strip(BLANKS)))
        if parts is None or not url.startswith(_SCHEMES_WITH_LEGACY_QUERIES):
            return url
        return parse_url(parts[1] + _percent_encode(parts[2], encoding) + parts[3], self.url)

    def declared(self, href: str, encoding: str) -> "Base":
        """The base of a page at this URL whose first <base> has that href."""
        url = self.resolve(href, encoding)
        return Base(self.url if not url or url.startswith(_NOT_BASES) else url)


def checked_base(url: str | None) -> Base:
    """The base that an option called `base` names."""
    parsed = "" if url is None else parse_absolute(url)
    if parsed is None:
        raise ValueError(f"base: {url!r} is not an absolute URL")
    return Base(parsed)


def _percent_encode(query: str, encoding: str) -> str:
    """ada knows only UTF-8, so it is given other encodings' bytes already escaped."""
    from tagloom._encoding.charsets import charset_named

    encoded = charset_named(encoding).encode_query(query)
    return _ESCAPED_IN_QUERY.sub(lambda byte: b"%%%02X" % byte[0][0], encoded).decode()
