"""Writing a URL so that it is read back whole, and as nothing more, where it is part of a value."""

import re

from tagloom._core.urls import CSS, LIST, REFRESH, SRCSET, WORDS

# By syntax and quote, what would end the URL. No "<" is written in CSS, lest it end the element.
_ENDINGS = {
    (WORDS, ""): re.compile(r"[\t\n\f\r ]"),
    (LIST, ""): re.compile(r"[\t\n\f\r ,]"),
    (SRCSET, ""): re.compile(r"[\t\n\f\r ]|\A,|,\Z"),
    (REFRESH, '"'): re.compile('"'),
    (REFRESH, "'"): re.compile("'"),
    (CSS, ""): re.compile(r"""[\0- "'()<\\\x7f]"""),
    (CSS, '"'): re.compile(r'[\0-\x1f"<\\\x7f]'),
    (CSS, "'"): re.compile(r"[\0-\x1f'<\\\x7f]"),
}
_READS_AS_REFRESH_SYNTAX = re.compile(r"""\s*(?:url\s*=|[;,"'])""", re.IGNORECASE)
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")


def spelled(url: str, syntax: int, quote: str) -> str:
    if (ending := _ENDINGS.get((syntax, quote))) is not None:
        return ending.sub(_css_escape if syntax == CSS else _percent_escape, url)
    return f"./{url}" if syntax == REFRESH and _READS_AS_REFRESH_SYNTAX.match(url) else url


def needing_no_css_escapes(url: str) -> str:
    return _ENDINGS[CSS, ""].sub(_percent_escape, url)


def css_in_ascii(css: str) -> str:
    return _BEYOND_ASCII.sub(_css_escape, css)


def _percent_escape(character: re.Match[str]) -> str:
    return f"%{ord(character[0]):02X}"


def _css_escape(character: re.Match[str]) -> str:
    is_punctuation = character[0] in "\"'()\\"
    return f"\\{character[0]}" if is_punctuation else f"\\{ord(character[0]):x} "
