"""The stock filters for URLs. Each says what becomes of a URL, and _UrlFilter takes it to all."""

import functools
import re
from collections.abc import Callable
from typing import TypeAlias

from tagloom._core.urls import CSS, MARKUP
from tagloom.filters._chain import regex_for
from tagloom.filters._url_reader import TABLE, UrlReader, selector_of_holders
from tagloom.rewrite import Element, Rewriter, Session, Text
from tagloom.urls._mapping import FoundUrl, Holder, Mapper, changes_by
from tagloom.urls._places import MERGING_TAGS, RAW_NOSCRIPT
from tagloom.urls._spelling import css_in_ascii, needing_no_css_escapes

# Of one comment, string or URL in a style sheet, which is held until it ends.
LONGEST_CSS_TOKEN = 1 << 25

_INCIDENTAL = ("attributionsrc", "background", "cite", "longdesc", "ping")


def map_urls(rewriter: Rewriter, function: Mapper) -> None:
    """Replaces each URL with `function(found)`, unless that gives None.

    `found` is a `tagloom.urls.FoundUrl`. URLs with template code are passed over.
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    _UrlFilter("map_urls", rewriter, function)


def rewrite_urls(rewriter: Rewriter, pattern: str, replacement: str) -> None:
    """Substitutes, as `re.sub` does, in each URL as the page spells it, but never in its code."""
    regex = regex_for("pattern", pattern)
    try:
        regex.sub(replacement, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"replacement: {error}") from None

    def substitute(found: FoundUrl) -> str | None:
        url, holder = regex.sub(replacement, found.url), found._holder
        if url == found.url:
            return None
        if found._has_code:
            keeps_code = holder.code.pieces(url)[1::2] == holder.code.pieces(found.url)[1::2]
            return url if keeps_code else None
        return needing_no_css_escapes(url) if holder.syntax == CSS else url

    _UrlFilter("rewrite_urls", rewriter, substitute, with_code=True)


def absolute_urls(rewriter: Rewriter, *, base: str | None = None) -> None:
    """Resolves relative URLs against `base`, or else the page's URL, and its <base> element.

    A bare fragment, which leads within the page, stays. So does a URL with template code.
    """

    def absolute(found: FoundUrl) -> str | None:
        base = found._holder.base
        if not base.plain.is_needed_by(found.url):
            return None
        # The query stays as it is written, since a browser encodes it as the page is encoded.
        path, mark, query = found.url.partition("?")
        url = base.resolve(path + mark)
        return url and url + query

    def join_plain(reader: UrlReader, element: Element) -> bool:
        """Most URLs are so plain that the binding can do the same to them."""
        page = reader.page_of(element)
        base = page.own if element.tag == "base" else page.base
        return TABLE.join_plain(element.attrs, base.plain, page.code.marks)

    staying = ("https://", "http://", "#")
    _UrlFilter("absolute_urls", rewriter, absolute, base, first=join_plain, unless_starting=staying)


def drop_urls(rewriter: Rewriter, pattern: str) -> None:
    """Drops the elements that point at a URL in which a regular expression is found.

    Where the URL only decorates an element, or the element is the page, just the attribute goes.
    In a style element, the URL becomes about:invalid.
    """
    search = regex_for("pattern", pattern).search

    def is_unwanted(found: FoundUrl) -> bool:
        return bool(search((not found._has_code and found.absolute) or found.url))

    def drop(reader: UrlReader, element: Element) -> bool:
        has_inner_page = False
        for holder in reader.holders(element):
            has_inner_page |= holder.syntax == MARKUP
            if any(map(is_unwanted, holder.urls(with_code=True))):
                name = str(holder.attribute)
                only_decorates = holder.syntax == CSS or name.lower() in _INCIDENTAL
                if not only_decorates and holder.tag not in (*MERGING_TAGS, "head"):
                    element.remove()
                    return True
                del element.attrs[name]
        return not has_inner_page

    def invalid(found: FoundUrl) -> str | None:
        return "about:invalid" if is_unwanted(found) else None

    _UrlFilter("drop_urls", rewriter, invalid, first=drop)


# It is true if it has done all that there is to do to the element.
_FirstStep: TypeAlias = Callable[[UrlReader, Element], bool]


class _UrlFilter:
    """Adds the handlers that give `function` each URL of the pages, and of pages within them."""

    def __init__(
        self,
        name: str,
        rewriter: Rewriter,
        function: Mapper,
        base: str | None = None,
        *,
        with_code: bool = False,
        first: _FirstStep | None = None,
        unless_starting: tuple[str, ...] = (),
    ) -> None:
        self._function, self._with_code, self._first = function, with_code, first
        self._copy_to = functools.partial(
            _UrlFilter,
            name,
            function=function,
            with_code=with_code,
            first=first,
            unless_starting=unless_starting,
        )
        # A selector sees the source's values, which an earlier handler may have changed.
        holders = selector_of_holders(not rewriter._registered, unless_starting)
        self._reader = UrlReader(rewriter, base)
        label, rewriter._label = rewriter._label, rewriter._label or name
        rewriter.on(holders, self._in_attributes, templates=True)
        rewriter.on_late_tag(self._in_attributes)
        rewriter.on_text("style", self._in_style_sheet, templates=True)
        rewriter.on_text(RAW_NOSCRIPT.tag, self._in_noscript, templates=True)
        rewriter._label = label

    def _in_attributes(self, element: Element) -> None:
        if self._first is not None and self._first(self._reader, element):
            return
        for holder in self._reader.holders(element):
            if holder.syntax == MARKUP:
                session = self._inner_session(element, "utf-8")
                value = session.feed(holder.value) + session.close()
            else:
                value = holder.changed(changes_by(self._function, holder.urls(self._with_code)))
            if value != holder.value:
                element.attrs[str(holder.attribute)] = value

    def _in_style_sheet(self, text: Text) -> None:
        page, encoding = self._reader.page_of(text), text._document.encoding
        rest, offset = page.rest_of_sheet
        sheet = Holder(rest + text.text, CSS, page.code, page.base, encoding, "style", None, offset)
        urls = sheet.urls(self._with_code)
        if text.continues:
            urls = [found for found in urls if found.offset < offset + sheet.settled]
            sheet.value, rest = sheet.value[: sheet.settled], sheet.value[sheet.settled :]
            if len(rest) > LONGEST_CSS_TOKEN:
                raise ValueError(
                    "a comment, string or URL in a style sheet is longer than "
                    f"{LONGEST_CSS_TOKEN:,} characters"
                )
        page.rest_of_sheet = (rest, offset + sheet.settled) if text.continues else ("", 0)
        finish = str if _takes_any_character(text) else css_in_ascii
        text.text = sheet.changed(changes_by(self._function, urls), finish)

    def _in_noscript(self, text: Text) -> None:
        if not text.is_raw or (text.parent_tag or "").lower() != RAW_NOSCRIPT.tag:
            return
        page = self._reader.page_of(text)
        session = page.noscript or self._inner_session(text, text._document.encoding)
        page.noscript = session if text.continues else None
        markup = session.feed(text.text) + ("" if text.continues else session.close())
        if not markup.isascii() and not _takes_any_character(text):
            new = (ord(each) for each in {*markup} - {*text.text} if not each.isascii())
            markup = markup.translate({code: f"&#{code};" for code in new})
        text.text = markup

    def _inner_session(self, node: Element | Text, encoding: str) -> Session:
        setting, page = node._document, self._reader.page_of(node)
        return self._for_inner_pages.open(
            state=page.inner(),
            encoding=encoding,
            grammar=setting.grammar,
            recover_quotes=setting.recover_quotes,
            limits=setting.limits,
        )

    @functools.cached_property
    def _for_inner_pages(self) -> Rewriter:
        rewriter = Rewriter()
        self._copy_to(rewriter)
        return rewriter


def _takes_any_character(text: Text) -> bool:
    """A page that has been all ASCII so far is called UTF-8, but may yet prove to be otherwise."""
    return text._document.encoding == "utf-8" and not text.text.isascii()
