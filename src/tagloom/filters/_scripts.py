"""The stock filter that drops scripts."""

import functools

from tagloom._core.urls import MARKUP, Table
from tagloom.rewrite import Element, Rewriter
from tagloom.urls._places import ALL_PLACES, check_depth

_HAS_EVENTS = ":-tagloom-attribute-prefix(on)"
# A browser reads a URL without its tabs and line ends, and CSS has escapes. So these selectors find
# a few elements too many, and spare all others a call.
_SIGNS = ("script:", r"\9 ", r"\a ", r"\d ", "\\\\")
_PLACES = [place for place in ALL_PLACES if place.attribute and place.syntax != MARKUP]
_ATTRIBUTES = sorted({str(place.attribute) for place in _PLACES})
_MAY_HOLD_SCRIPT_URL = ", ".join(
    f'[{name}*="{sign}" i]'
    for name in (attribute.replace(":", r"\:") for attribute in _ATTRIBUTES)
    for sign in _SIGNS
)


def drop_scripts(rewriter: Rewriter) -> None:
    """Drops scripts, event attributes and javascript: URLs.

    This is no sanitizer: a hostile page has other ways to run code.
    """
    _add_handlers(rewriter, depth=0)


def _add_handlers(rewriter: Rewriter, depth: int) -> None:
    places = Table(_PLACES)

    def drop_events(element: Element) -> None:
        element.attrs._remove_prefixed(b"on")

    def drop_urls(element: Element) -> None:
        for name in places.with_scheme(element.attrs, b"javascript:"):
            del element.attrs[name]

    def drop_within(frame: Element) -> None:
        if page := frame.get("srcdoc"):
            setting = frame._document
            frame["srcdoc"] = _for_inner_pages(depth + 1).rewrite(
                page, grammar=setting.grammar, limits=setting.limits
            )

    rewriter.remove("script", templates=True)
    rewriter.on_late_tag(rewriter.on(_HAS_EVENTS, drop_events, templates=True))
    rewriter.on_late_tag(rewriter.on(_MAY_HOLD_SCRIPT_URL, drop_urls, templates=True))
    rewriter.on("iframe[srcdoc]", drop_within, templates=True)


@functools.cache
def _for_inner_pages(depth: int) -> Rewriter:
    check_depth(depth)
    rewriter = Rewriter()
    _add_handlers(rewriter, depth)
    return rewriter
