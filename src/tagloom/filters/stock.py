"""Ready filters. Each adds its handlers to a `Rewriter`, so any number of them share one parse.

A rule file names them with `use`, and its other keys are their keywords.
"""

import html
import re
from collections.abc import Mapping, Sequence

from tagloom.filters._attributes import (
    add_class,
    remove_attribute,
    remove_class,
    rename_attribute,
    rename_class,
    set_attribute,
    set_code,
)
from tagloom.filters._chain import regex_for
from tagloom.filters._contents import inject, replace_text
from tagloom.filters._css import declarations, without_properties
from tagloom.filters._lists import filter_list
from tagloom.filters._nonces import csp_nonce, with_nonces
from tagloom.filters._scripts import drop_scripts
from tagloom.filters._urls import absolute_urls, drop_urls, map_urls, rewrite_urls
from tagloom.rewrite import Comment, Element, Rewriter, Text

__all__ = [
    "absolute_urls",
    "add_class",
    "csp_nonce",
    "drop_banners",
    "drop_elements",
    "drop_scripts",
    "drop_urls",
    "filter_list",
    "inject",
    "lazy_images",
    "link_terms",
    "map_urls",
    "remove_attribute",
    "remove_class",
    "rename_attribute",
    "rename_class",
    "replace_text",
    "rewrite_urls",
    "set_attribute",
    "set_code",
    "set_colours",
    "set_font",
    "strip_colours",
    "strip_comments",
    "strip_fonts",
]

# The common sizes of display advertisements.
_BANNER_SIZES = ("468x60", "450x40", "234x60", "728x90", "970x90", "320x50", "120x600", "160x600")
_PIXELS = re.compile(r"\s*0*([0-9]{1,9})(?:px)?\s*", re.IGNORECASE)
_NO_PLACE_FOR_LINKS = (
    "a, button, code, kbd, math, noscript, option, pre, samp, select, svg, textarea, title"
)


def drop_elements(rewriter: Rewriter, selector: str) -> None:
    """Drops the elements that match, with their contents."""
    rewriter.remove(selector, templates=True)


def drop_banners(
    rewriter: Rewriter, *, sizes: Sequence[str] = _BANNER_SIZES, keep: str = "button|map"
) -> None:
    """Drops images and frames of these sizes, or of a banner's shape: at least 50 pixels high,
    and seven times as wide. Image maps and sources that fit `keep` stay."""
    spares = regex_for("keep", keep).search
    unwanted = set()
    for size in sizes:
        if not (match := re.fullmatch(r"\s*([0-9]+)\s*[xX×]\s*([0-9]+)\s*", size)):
            raise ValueError(f"sizes: {size!r} is not a size such as '468x60'")
        unwanted.add((int(match[1]), int(match[2])))

    @rewriter.on(":is(img, iframe, embed, object)[width][height]:not([usemap])", templates=True)
    def drop(element: Element) -> None:
        found = [_PIXELS.fullmatch(element.attrs.get(name, "")) for name in ("width", "height")]
        width, height = (int(match[1]) if match else 0 for match in found)
        is_banner = (width, height) in unwanted or (height >= 50 and width >= 7 * height)
        if is_banner and not (keep and spares(element.attrs.get("src", ""))):
            element.remove()


def lazy_images(rewriter: Rewriter, *, skip: int = 0) -> None:
    """Has images load only when they come into view, except the first `skip` of a page."""

    @rewriter.on("img")
    def defer(image: Element) -> None:
        notes = image._document.notes
        notes[defer] = notes.get(defer, 0) + 1
        if notes[defer] > skip:
            image.attrs.setdefault("loading", "lazy")


def strip_comments(rewriter: Rewriter, *, keep: str | None = None) -> None:
    """Drops comments, except those in which the regular expression `keep` is found."""
    kept = None if keep is None else regex_for("keep", keep)

    @rewriter.on_comment(templates=True)
    def strip(comment: Comment) -> None:
        if kept is None or not kept.search(comment.text):
            comment.remove()


def strip_colours(rewriter: Rewriter) -> None:
    """Drops colours and backgrounds from attributes, style attributes included."""
    _strip_attributes(rewriter, "*", "bgcolor background bordercolor")
    _strip_attributes(rewriter, "body", "text link alink vlink")
    _strip_attributes(rewriter, "basefont, font, hr", "color")
    _strip_properties(rewriter, r"color|background(-.*)?")


def strip_fonts(rewriter: Rewriter) -> None:
    """Drops typefaces and sizes from attributes, and the <font> tags that then say nothing."""
    _strip_attributes(rewriter, "basefont, font", "face size")
    _strip_properties(rewriter, r"font(-family|-size)?")

    @rewriter.on("font", templates=True)
    def unwrap(font: Element) -> None:
        if not font.attrs:
            font.unwrap()


def set_colours(
    rewriter: Rewriter,
    *,
    text: str | None = None,
    background: str | None = None,
    link: str | None = None,
) -> None:
    """Overrides a page's colours with these CSS values."""
    page = declarations(text=("color", text), background=("background-color", background))
    _add_style(rewriter, {"*": page, "a[href],a[href] *": declarations(link=("color", link))})


def set_font(rewriter: Rewriter, *, family: str | None = None, size: str | None = None) -> None:
    """Overrides a page's typeface, and the size of its body text, with these CSS values."""
    rules = {
        "*": declarations(family=("font-family", family)),
        "body": declarations(size=("font-size", size)),
    }
    _add_style(rewriter, rules)


def link_terms(rewriter: Rewriter, terms: Mapping[str, str], *, once: bool = False) -> None:
    """Links each term, as whole words in any letter case, to its URL; with `once`, only where it
    first occurs in a page. Links, code and form controls are left alone."""
    if not terms or not all(term.split() for term in terms):
        raise ValueError("terms: give at least one term, and no empty one")
    longest_first = sorted(terms, key=len, reverse=True)
    phrases = "|".join(r"\s+".join(map(re.escape, term.split())) + "()" for term in longest_first)
    finder = re.compile(rf"(?<!\w)(?:{phrases})(?!\w)", re.IGNORECASE)

    @rewriter.on_text(outside=_NO_PLACE_FOR_LINKS)
    def link(text: Text) -> None:
        if text.is_raw:
            return
        linked = text._document.notes.setdefault(link, set())
        words, done = text.text, 0
        for match in finder.finditer(words):
            term = longest_first[(match.lastindex or 0) - 1]
            if not (once and term in linked):
                linked.add(term)
                text.before(words[done : match.start()])
                text.before(html=f'<a href="{html.escape(terms[term])}">')
                text.before(match[0])
                text.before(html="</a>")
                done = match.end()
        text.text = words[done:]


def _strip_attributes(rewriter: Rewriter, selector: str, names: str) -> None:
    holders = ", ".join(f"[{name}]" for name in names.split())

    @rewriter.on(f":is({selector}):is({holders})", templates=True)
    def strip(element: Element) -> None:
        for name in names.split():
            element.attrs.pop(name, None)

    if selector in ("*", "body"):
        rewriter.on_late_tag(strip)


def _strip_properties(rewriter: Rewriter, pattern: str) -> None:
    @rewriter.on_late_tag
    @rewriter.on("[style]", templates=True)
    def strip(element: Element) -> None:
        style = element.attrs.get("style", "")
        if rest := without_properties(style, re.compile(pattern).fullmatch):
            element.attrs["style"] = rest
        elif style:
            del element.attrs["style"]


def _add_style(rewriter: Rewriter, rules: Mapping[str, str]) -> None:
    sheet = "".join(f"{selector}{{{body}}}" for selector, body in rules.items() if body)
    if not sheet:
        raise ValueError("give at least one value to set")
    # Within a layer, an important declaration outranks the page's, however specific those are.
    style = f"<style>@layer{{{sheet}}}</style>"
    rewriter.on("head", lambda head: head.append(html=with_nonces(style, rewriter, head.state)))
