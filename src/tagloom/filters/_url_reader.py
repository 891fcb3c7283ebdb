"""The URLs of a page that streams through a Rewriter, and what they resolve against."""

from collections.abc import Callable
from dataclasses import dataclass

from tagloom._core.urls import CSS, ONE_URL, Table
from tagloom.rewrite import Element, Rewriter, Session, Text
from tagloom.urls._code import TemplateCode
from tagloom.urls._mapping import Holder
from tagloom.urls._places import ALL_PLACES, check_depth
from tagloom.urls._resolving import Base, checked_base, parse_absolute

_IN_ATTRIBUTES = [place for place in ALL_PLACES if place.attribute]
TABLE = Table(_IN_ATTRIBUTES)


def selector_of_holders(by_value: bool, unless_starting: tuple[str, ...]) -> str:
    """It matches each element that has an attribute with a place. `by_value` leaves out CSS with no
    function, and a value that is one URL and starts in one of these ways."""
    everywhere = {place.attribute for place in _IN_ATTRIBUTES if place.tag == "*"}
    selectors = set()
    for place in _IN_ATTRIBUTES:
        name = str(place.attribute).replace(":", r"\:")
        selector = "*" if place.attribute in everywhere else place.tag
        selector += f'[{name}*="("]' if by_value and place.syntax == CSS else f"[{name}]"
        if place.if_attribute:
            selector += f'[{place.if_attribute}="{place.if_value}" i]'
        if by_value and place.syntax == ONE_URL:
            selector += "".join(f':not([{name}^="{start}"])' for start in unless_starting)
        selectors.add(selector)
    return ", ".join(sorted(selectors))


@dataclass(slots=True)
class Page:
    """What one filter knows of one page."""

    # The page's URL, or for a page within another the base around it.
    own: Base
    base: Base
    code: TemplateCode
    depth: int = 0
    # What a long text's next piece continues: the unread end of a style sheet, and its index; or
    # the page in a noscript.
    rest_of_sheet: tuple[str, int] = ("", 0)
    noscript: Session | None = None

    def inner(self) -> "Page":
        check_depth(self.depth + 1)
        return Page(self.base, self.base, self.code, self.depth + 1)


class UrlReader:
    """Resolves against each page's first <base>, and `base` or else the page's own URL."""

    def __init__(self, rewriter: Rewriter, base: str | None = None) -> None:
        self._given = None if base is None else checked_base(base)
        rewriter.on("base[href]", self._note_base)

    def page_of(self, node: Element | Text) -> Page:
        notes = node._document.notes
        page: Page | None = notes.get(self)
        if page is None:
            page = notes[self] = node.state if type(node.state) is Page else self._new_page(node)
        return page

    def holders(self, element: Element) -> list[Holder]:
        """The attributes that have a place."""
        page, tag = self.page_of(element), element.tag.lower()
        base, encoding = page.own if tag == "base" else page.base, element._document.encoding
        return [
            Holder(value, syntax, page.code, base, encoding, tag, name)
            for name, syntax, value in TABLE.values(element.attrs)
        ]

    def resolved(
        self, element: Element, guess: Callable[[str], str]
    ) -> list[tuple[str, list[str]]]:
        """Attributes with their absolute URLs, even those that end in template code. `guess` gets
        any that cannot be resolved. The element must not be a <base>."""
        page = self.page_of(element)
        if (plain := TABLE.plain_urls(element.attrs, page.base.plain, page.code.marks)) is not None:
            return plain
        return [
            (
                str(holder.attribute),
                [each.absolute or guess(each.url) for each in holder.urls(True)],
            )
            for holder in self.holders(element)
        ]

    def _new_page(self, node: Element | Text) -> Page:
        url = node.state.get("url") if isinstance(node.state, dict) else None
        own = self._given or Base((url and parse_absolute(url)) or "")
        return Page(own, own, TemplateCode(node._document.grammar))

    def _note_base(self, element: Element) -> None:
        page, href = self.page_of(element), element.attrs.get("href")
        if page.base is page.own and element.namespace == "html" and href is not None:
            is_unknown = len(page.code.pieces(href)) > 1
            encoding = element._document.encoding
            page.base = Base("") if is_unknown else page.own.declared(href, encoding)
