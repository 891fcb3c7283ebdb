"""Telling a page from a fragment by how its body starts."""

import codecs
import enum

import tagloom
from tagloom._vocabulary import TABLE_PARTS

# With these, htmx and Turbo ask for a part of a page.
FRAGMENT_HEADERS = ("HX-Request", "Turbo-Frame")
LONGEST_PROLOGUE = 1 << 16

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A chunk's end can leave a tag's start or half a character, which read as text.
_BLANK_OR_CUT = "\t\n\f\r \ufeff\ufffd</"


class Start(enum.Enum):
    PAGE = enum.auto()
    TABLE_PART = enum.auto()
    OTHER_TAG = enum.auto()
    TEXT = enum.auto()  # and no tag yet
    NOTHING = enum.auto()  # but white space and comments


def start_of(body: bytes, encoding: str | None) -> Start:
    found = Start.NOTHING
    if any(mark.startswith(body) for mark in _MARKS):
        return found
    for token in tagloom.tokenize(body, encoding=encoding):
        if token.kind == "text" and (token.text or "").strip(_BLANK_OR_CUT):
            found = Start.TEXT
        elif token.kind == "doctype":
            return Start.PAGE
        elif token.kind == "start_tag":
            if token.name in ("html", "head", "body"):
                return Start.PAGE
            return Start.TABLE_PART if token.name in TABLE_PARTS else Start.OTHER_TAG
    return found
