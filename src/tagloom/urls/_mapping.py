"""Replacing the URLs in a value or a style sheet."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias, final

from tagloom._core.urls import CSS, SRCSET, spans_in, spans_unless_marked
from tagloom.urls._code import TemplateCode
from tagloom.urls._resolving import Base, checked_base
from tagloom.urls._spelling import spelled


@final
class FoundUrl:
    """A URL in a page or a style sheet.

    `url` is as it is written there, but trimmed, and with references and escapes read. `tag` is
    its element's name, and `attribute` is None in a style element; both are None in a style sheet
    of its own. `offset` is its index in the attribute's value or in the style sheet.
    """

    __slots__ = ("_has_code", "_holder", "_span")

    def __init__(
        self, holder: "Holder", span: tuple[str, int, int, str, bool], has_code: bool = False
    ) -> None:
        self._holder, self._span, self._has_code = holder, span, has_code

    @property
    def url(self) -> str:
        return self._span[0]

    @property
    def absolute(self) -> str | None:
        """What a browser would request; None if it is malformed, or relative to nothing."""
        return self._holder.base.resolve(self._span[0], self._holder.encoding)

    @property
    def tag(self) -> str | None:
        return self._holder.tag

    @property
    def attribute(self) -> str | None:
        return self._holder.attribute

    @property
    def offset(self) -> int:
        return self._holder.offset + self._span[1]

    def __repr__(self) -> str:
        place = ".".join(filter(None, (self.tag, self.attribute)))
        return f"<FoundUrl {self.url!r}{place and ' in '}{place}>"


Mapper: TypeAlias = Callable[[FoundUrl], str | None]
Change: TypeAlias = tuple[FoundUrl, str]


@dataclass(slots=True)
class Holder:
    """An attribute's value or a style sheet, and what its URLs mean there."""

    value: str
    syntax: int
    code: TemplateCode
    base: Base
    encoding: str = "utf-8"
    tag: str | None = None
    attribute: str | None = None
    # Where the value starts, if it is a later piece of a style sheet.
    offset: int = 0
    # Set by `urls`: were the style sheet to go on, it would have to be read again from here.
    settled: int = 0

    def urls(self, with_code: bool = False) -> list[FoundUrl]:
        """Those without template code. `with_code` adds those in which it comes after the start."""
        if plain := spans_unless_marked(self.value, self.syntax, self.code.marks):
            spans, self.settled = plain
            return [FoundUrl(self, span) for span in spans]
        pieces = self.code.pieces(self.value)
        # In place of code stands what parts no URL, and is a number or ends a name as needed.
        filler = "$" if self.syntax == CSS else "1"
        pieces[1::2] = (filler * len(piece) for piece in pieces[1::2])
        spans, self.settled = spans_in("".join(pieces), self.syntax)
        kinds = "".join("tc"[number % 2] * len(piece) for number, piece in enumerate(pieces))
        found = []
        for url, start, end, quote, is_cut in spans:
            code_at = kinds.find("c", start, end)
            if code_at < 0:
                found.append(FoundUrl(self, (url, start, end, quote, is_cut)))
            elif with_code and code_at > start:
                span = self.value[start:end], start, end, quote, is_cut
                found.append(FoundUrl(self, span, has_code=True))
        return found

    def changed(self, changes: Iterable[Change], finish: Callable[[str], str] = str) -> str:
        """The value with new URLs, each of which goes through `finish` once it is escaped."""
        pieces, done = list[str](), 0
        for found, url in changes:
            _, start, end, quote, _ = found._span
            if found._has_code:
                spell = functools.partial(spelled, syntax=self.syntax, quote=quote)
                written = self.code.outside(url, spell)
            elif url or self.syntax != SRCSET:
                written = spelled(url, self.syntax, quote)
            else:
                written = "about:blank"  # Otherwise its descriptor would be taken for a URL.
            pieces += self.value[done:start], finish(written)
            done = end
        return "".join([*pieces, self.value[done:]])


def changes_by(function: Mapper, urls: Iterable[FoundUrl]) -> list[Change]:
    changes = []
    for found in urls:
        url = function(found)
        if url is not None and url != found.url:
            if not isinstance(url, str):
                raise TypeError(f"the function must give a str or None, not {type(url).__name__}")
            changes.append((found, url))
    return changes


def map_css(text: str, function: Mapper, *, base: str | None = None) -> str:
    """A style sheet with each URL replaced by `function(found)`, unless that gives None.

    `base` is the sheet's own URL, for `found.absolute`. URLs with template code are passed over.
    """
    if not isinstance(text, str):
        raise TypeError(f"the style sheet must be a str, not {type(text).__name__}")
    sheet = Holder(text, CSS, TemplateCode(None), checked_base(base))
    return sheet.changed(changes_by(function, sheet.urls()))
