"""Where a page holds URLs, and changing them without touching what lies between."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from tagloom.links import EXTENDED_TAGS
from tagloom.links._urls import BLANKS, Base, parse_absolute
from tagloom.links._values import IMAGE_CANDIDATE, REFRESH
from tagloom.rewrite import Element, Rewriter, Text

Change: TypeAlias = Callable[[str], str]

# These names hold URLs on whichever element has them, so that custom elements and SVG count too.
_ON_ANY_ELEMENT = ("href", "xlink:href", "src", "background", "style")
_PLACES = {
    *(("*", name) for name in _ON_ANY_ELEMENT),
    *(tuple(place.split(".")) for place in EXTENDED_TAGS if "." in place),
}
HOLDERS = ", ".join(sorted(f"{tag}[{name}]".replace(":", r"\:") for tag, name in _PLACES))

_WORD = re.compile(r"([^\t\n\f\r ]+)")
_LISTS = {
    "srcset": IMAGE_CANDIDATE,
    "imagesrcset": IMAGE_CANDIDATE,
    "ping": _WORD,
    "archive": re.compile(r"([^,\t\n\f\r ]+)"),
}
_REFRESH = re.compile(rf"\A{REFRESH.pattern}", REFRESH.flags)
_WHOLE = re.compile(r"\A(.*)", re.DOTALL)
# Comments and other strings are matched so as to be passed over. So is a URL with escapes.
_IN_CSS = re.compile(
    r"""(?<![\w-])url\(\s*+([^\s"'()\\]++)\s*+\)"""
    r"""|(?:(?<![\w-])url\(|@import)\s*+(?:"([^"\\\n]*+)"|'([^'\\\n]*+)')"""
    r"""|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""",
    re.DOTALL | re.IGNORECASE,
)
# What would end a URL that is only part of a value, or of a style element.
_ENDS_PART = re.compile(r"""[\0- "'<\\]""")
_ENDS_CSS_URL = re.compile(r"""[\0- "'<\\()]""")


def url_attributes(element: Element) -> Iterator[tuple[str, str]]:
    """The names and values of the attributes that hold URLs."""
    tag = element.tag.lower()
    attributes = {name.lower(): (name, value) for name, value in element.attrs.items()}
    for key, attribute in attributes.items():
        if key == "http-equiv":
            if attribute[1].strip().lower() == "refresh" and "content" in attributes:
                yield attributes["content"]
        elif (tag, key) in _PLACES or ("*", key) in _PLACES:
            yield attribute


def change_urls(name: str, value: str, change: Change) -> str:
    """The value of such an attribute, or for "style" any CSS, with each URL changed."""
    name = name.lower()
    if name == "style":
        return _substitute(_IN_CSS, value, change, _ENDS_CSS_URL)
    if name == "content":
        return _substitute(_REFRESH, value, change, _ENDS_PART)
    if name in _LISTS:
        return _substitute(_LISTS[name], value, change, _ENDS_PART, BLANKS + ",")
    return _substitute(_WHOLE, value, change, None)


def urls_in(name: str, value: str) -> list[str]:
    urls = []

    def note(url: str) -> str:
        urls.append(url)
        return url

    change_urls(name, value, note)
    return urls


def _substitute(
    pattern: re.Pattern[str],
    value: str,
    change: Change,
    unsafe: re.Pattern[str] | None,
    padding: str = BLANKS,
) -> str:
    def changed(match: re.Match[str]) -> str:
        url = match[match.lastindex].strip(padding) if match.lastindex else ""
        if not url or (new := change(url)) == url:
            return match[0]
        if unsafe is not None:
            new = unsafe.sub(lambda character: f"%{ord(character[0]):02X}", new)
        start = value.index(url, match.start(match.lastindex or 0))
        return value[match.start() : start] + new + value[start + len(url) : match.end()]

    return pattern.sub(changed, value)


def on_each_url(rewriter: Rewriter, change: Callable[[str, Element | Text], str]) -> None:
    """Has every URL in attributes and style elements replaced by `change(url, node)`."""

    @rewriter.on_late_tag
    @rewriter.on(HOLDERS, templates=True)
    def in_attributes(element: Element) -> None:
        for name, value in url_attributes(element):
            element.attrs[name] = change_urls(name, value, lambda url: change(url, element))

    @rewriter.on_text("style", templates=True)
    def in_style_sheet(text: Text) -> None:
        text.text = change_urls("style", text.text, lambda url: change(url, text))


class Resolver:
    """Resolves each page's URLs against its first <base>, and its own URL or else `base`."""

    def __init__(self, rewriter: Rewriter, base: str | None = None) -> None:
        if base is not None and parse_absolute(base) is None:
            raise ValueError(f"base: {base!r} is not an absolute URL")
        self._base = base
        rewriter.on("base[href]", self._note_base)

    def resolve(self, url: str, node: Element | Text) -> str | None:
        """The absolute URL; None if it is malformed, or relative to nothing."""
        own, declared = self._bases(node)
        is_base = isinstance(node, Element) and node.tag == "base"
        # The query stays as it is written, since a browser encodes it as the page is encoded.
        path, mark, query = url.partition("?")
        absolute = (own if is_base else declared or own).resolve(path + mark)
        return absolute and absolute + query

    def _bases(self, node: Element | Text) -> tuple[Base, Base | None]:
        if self not in node.state:
            url = parse_absolute(self._base or node.state.get("url", ""))
            node.state[self] = Base(url or ""), None
        return node.state[self]  # type: ignore[no-any-return]

    def _note_base(self, element: Element) -> None:
        own, declared = self._bases(element)
        if declared is None and element.namespace == "html":
            element.state[self] = own, Base(own.resolve(element.attrs["href"]) or own.url)
