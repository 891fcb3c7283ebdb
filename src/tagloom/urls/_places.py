"""The table of the places where HTML and SVG hold URLs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tagloom._core.urls import CSS, LIST, MARKUP, ONE_URL, REFRESH, SRCSET, WORDS

# Pages within pages, such as a srcdoc in a srcdoc, are read again at each level.
DEEPEST_PAGE = 16


class Place(NamedTuple):
    """An attribute, or with None an element's body. "*" is any name."""

    tag: str
    attribute: str | None
    syntax: int = ONE_URL
    is_only_in_svg: bool = False
    # The tag must also have this attribute, with this value in any letter case.
    if_attribute: str = ""
    if_value: str = ""


def _pairs(tags_by_attribute: Mapping[str, str]) -> Iterator[str]:
    for attribute, tags in tags_by_attribute.items():
        yield from (f"{tag}.{attribute}" for tag in tags.split())


DEFAULT_TAGS = ("a.href", "frame.src", "iframe.src", "img.src", "meta.http-equiv")
EXTENDED_TAGS = (
    *DEFAULT_TAGS,
    *_pairs(
        {
            "href": "area base link",
            "src": "audio embed input script source video",
            "cite": "blockquote del ins q",
            "longdesc": "frame iframe img",
            "usemap": "img input object",
            "formaction": "button input",
            "archive": "applet object",
            "codebase": "applet object",
            "classid": "object",
            "data": "object",
            "background": "body",
            "icon": "command",
            "action": "form",
            "profile": "head",
            "manifest": "html",
            "poster": "video",
            "srcset": "img source",
            "imagesrcset": "link",
            "ping": "a area",
            "style": "*",
        }
    ),
    "style",
)
_REMAINING_TAGS = {
    # These count on whichever element has them: tables, SVG, MathML and custom elements.
    "href": "*",
    "xlink:href": "*",
    "src": "*",
    "background": "*",
    "srcdoc": "iframe",
    "attributionsrc": "a area img script",
    "altimg": "math",
    "action": "isindex",
    "dynsrc": "img input",
    "icon": "menuitem",
    "lowsrc": "img input",
    "pluginspage": "embed",
}
# SVG has these CSS properties as attributes too.
_SVG_PROPERTIES = "clip-path cursor fill filter marker-end marker-mid marker-start mask stroke"

# By the attribute's name. Every other one holds one URL.
_SYNTAXES = {
    "archive": LIST,
    "attributionsrc": WORDS,
    "imagesrcset": SRCSET,
    "ping": WORDS,
    "srcdoc": MARKUP,
    "srcset": SRCSET,
    "style": CSS,
}


def places_named(names: Iterable[str]) -> Iterator[Place]:
    """Takes "tag.attribute", "tag" and "@all"."""
    for name in names:
        tag, _, attribute = name.partition(".")
        if name == "@all":
            yield from ALL_PLACES
            continue
        if tag in ("meta", "*") and attribute in ("http-equiv", "*"):
            yield Place("meta", "content", REFRESH, if_attribute="http-equiv", if_value="refresh")
        if attribute == "*":
            yield from (Place(tag, other, syntax) for other, syntax in _SYNTAXES.items())
        if name == "*":
            yield Place("style", None, CSS)
        if not attribute:
            yield Place(tag, None, CSS if tag == "style" else ONE_URL)
        elif name != "meta.http-equiv":
            yield Place(tag, attribute, _SYNTAXES.get(attribute, ONE_URL))


ALL_PLACES: tuple[Place, ...] = (
    *places_named([*EXTENDED_TAGS, *_pairs(_REMAINING_TAGS)]),
    *(Place("*", name, CSS, is_only_in_svg=True) for name in _SVG_PROPERTIES.split()),
)
# For a browser that runs scripts this is text, which others read as markup.
RAW_NOSCRIPT = Place("noscript", None, MARKUP)

# A further start tag for one of these gives the element only the attributes that it lacks.
MERGING_TAGS = ("html", "body")


def check_depth(depth: int) -> None:
    if depth > DEEPEST_PAGE:
        raise ValueError(f"srcdoc attributes are nested more than {DEEPEST_PAGE} deep")
