"""Documents aimed at tagloom's own weak points, and the jobs that must be linear on any shape.

SHAPES[name](n) gives about n bytes. Each "Z" is payload, which a job must keep.
"""

from collections.abc import Callable, Iterator
from typing import Any

import lxml.html

import tagloom
from benchmarks import corpus, grammar_shapes
from benchmarks.measure import WrongResultError
from tagloom.adapters import to_lxml

# The standard's own rules make their output quadratic, so they meet the limit on cloning.
CLONING = ("reconstruct", "reconstruct_big_attr")


def _repeated(unit: bytes, opening: bytes = b"") -> Callable[[int], bytes]:
    return lambda size: opening + unit * (size // len(unit))


def _colliding(
    pattern: bytes, opening: bytes = b"", closing: bytes = b""
) -> Callable[[int], bytes]:
    """Names that share their length, their ends and their hash by multiples of 33."""

    def name(number: int) -> bytes:
        middle = b"".join(b"a~" if number >> bit & 1 else b"b]" for bit in range(16))
        return b"same-end" + middle + b"same-end"

    def shape(size: int) -> bytes:
        count = size // len(pattern.replace(b"*", name(0)))
        return opening + b"".join(pattern.replace(b"*", name(n)) for n in range(count)) + closing

    return shape


SHAPES = {
    "colliding_tags": _colliding(b"<*>Z"),
    "colliding_attributes": _colliding(b" *=Z", b"<p", b">"),
    "colliding_formatting": _colliding(b"<b *>Z"),
    "missing_quotes": _repeated(b'Z<img alt="x><br>'),
    "quotes_of_two_kinds": lambda size: b'Z<a b="><>' + _repeated(b"<i c='><>")(size),
    "unended_delimiters": _repeated(b"<p>Z{% {{ {#"),
    "delimiters_in_a_tag": lambda size: _repeated(b"{{x}}", b"Z<a ")(size) + b">",
    "deep_anchors": _repeated(b"<a href=x><object>Z"),
    "many_siblings": _repeated(b"<i>Z</i><b></b>", b"<div>"),
    **grammar_shapes.SHAPES,
}

# Each makes a naive matcher walk the ancestors, the siblings or the descendants of every element.
STREAMING_SELECTORS = ("x div", "x " + "* " * 20, "x ~ * ~ *", "*:nth-child(2n of :not(x *))")
SELECTORS = (
    *STREAMING_SELECTORS,
    ":has(x)",
    ":has(~ x)",
    ":has(* * > x) *",
    ":nth-last-of-type(3n)",
)

# Asked of each element in turn, these would meet the same nodes again and again.
_FROM_EACH = ("x", "x ~ * *", ":nth-child(odd) x", "~ x", "> x::text", "::attr(x)")
# The first has a match early on, which is not final until the page ends.
FIRST_VALUES = {"last": "body > :last-child", "text": "body ::text", "none": "x::attr(id)"}

# The same for XPath's axes.
PATHS = (
    "//*//*//x",
    "//*/ancestor::x",
    "//*/following::x",
    "//*/preceding::x",
    "//*/following-sibling::x",
    "//*/preceding-sibling::*[1]/self::x",
    "//*[last()]/parent::x",
    "//*[ancestor::x]",
)


def all_shapes() -> dict[str, Callable[[int], bytes]]:
    return corpus.shapes() | SHAPES


def selected(page: bytes) -> list[list[tagloom.Element]]:
    document = tagloom.parse(page)
    return [document.select(selector) for selector in SELECTORS]


def _from_each(page: bytes) -> None:
    for element in tagloom.parse(page).select("*"):
        found = [element.closest("x"), element.get("x"), *map(element.select_value, _FROM_EACH)]
        if any(found) or "x" in element.classes:
            raise WrongResultError("a selector has found an x that is not there")


def records(page: bytes) -> list[dict[str, Any]]:
    """Each way in which an Extractor reads: in place, in slices and to the end."""
    early = tagloom.Extractor(FIRST_VALUES)
    whole = tagloom.Extractor(FIRST_VALUES | {"each": ("*", {"own": [":scope::text"]})})
    return [early(page), early(_chunks(page)), whole(page)]


def _extract(page: bytes) -> None:
    records(page)


def _paths(page: bytes) -> str:
    document = tagloom.parse(page)
    if any(document.xpath(path) for path in PATHS) and not document.select("x"):
        raise WrongResultError("XPath has found an <x> that is not there")
    comments = (node.text for node in document.xpath("//comment()"))
    return "".join([*document.xpath("//text() | //@*"), *comments])


def _through_lxml(page: bytes) -> str:
    return lxml.html.tostring(to_lxml(page).getroottree(), encoding="unicode")


def _rewrite(page: bytes) -> str:
    rewriter = tagloom.Rewriter()
    for selector in STREAMING_SELECTORS[:3]:
        rewriter.remove(selector)
    rewriter.on(STREAMING_SELECTORS[3], lambda element: element.attrs.update(seen=""))
    return rewriter.rewrite(page).decode()


def _chunks(page: bytes) -> Iterator[bytes]:
    return (page[start : start + 16] for start in range(0, len(page), 16))


def _stream(page: bytes) -> str:
    return b"".join(tagloom.Rewriter().stream(_chunks(page))).decode()


def links(page: bytes) -> list[tagloom.Link]:
    return list(tagloom.extract_links(page, "https://example.com/", not_select=["x div"]))


def _errors(page: bytes) -> None:
    for grammar in (None, "html"):
        len(tagloom.parse(page, grammar=grammar).errors)


def _read(page: bytes) -> None:
    tagloom.parse(page).readable_text(exclude=":has(x)")


def _serializer(**settings: Any) -> Callable[[bytes], str]:
    return lambda page: tagloom.parse(page, **settings).html


# Each takes a page, and returns its result if it has any.
JOBS: dict[str, Callable[[bytes], object]] = {
    "browser": _serializer(),
    "grammar": _serializer(grammar="html"),
    "jinja": _serializer(grammar="jinja", recover_quotes=True),
    "errors": _errors,
    "text": _read,
    "select": selected,
    "each": _from_each,
    "records": _extract,
    "xpath": _paths,
    "lxml": _through_lxml,
    "rewrite": _rewrite,
    "chunks": _stream,
    "links": links,
}
