"""What an extractor yields."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from tagloom._core.links import LinkFields
from tagloom.links._content import one_line, readable
from tagloom.links._values import listed


class Element(Protocol):
    """Where a link reads its data."""

    @property
    def tag(self) -> str: ...
    @property
    def attrs(self) -> Mapping[str, str]: ...
    @property
    def line(self) -> int | None: ...
    @property
    def column(self) -> int | None: ...
    @property
    def content(self) -> str: ...
    @property
    def is_whole(self) -> bool: ...


class Snapshot(NamedTuple):
    """An element's data, apart from any parser or tree."""

    tag: str
    attrs: Mapping[str, str]
    line: int | None
    column: int | None
    content: str = ""
    is_whole: bool = True


def rel_words(rel: str) -> list[str]:
    return listed(rel.lower())


class Link(LinkFields):
    """An absolute `url`, and as `referrer` the URL of the page that has it. Immutable.

    The other fields are the link data, which is decoded when it is read. Without it they are empty.
    """

    __slots__ = ()

    _element: Element | None

    @property
    def tag(self) -> str | None:
        """The element's name, in lower case."""
        return None if self._element is None else self._element.tag

    @property
    def attribute(self) -> str | None:
        """The attribute that holds the URL; None if the element's body does."""
        return self._attribute

    @property
    def attrs(self) -> dict[str, str]:
        """The element's other attributes."""
        if self._element is None:
            return {}
        attrs = dict(self._element.attrs)
        attrs.pop(self._attribute or "", None)
        return attrs

    @property
    def rel(self) -> tuple[str, ...]:
        """The words of the rel attribute, in lower case."""
        return tuple(rel_words(self.attrs.get("rel", "")))

    @property
    def line(self) -> int | None:
        """Where the element starts, from 1."""
        return None if self._element is None else self._element.line

    @property
    def column(self) -> int | None:
        return None if self._element is None else self._element.column

    @property
    def text(self) -> str | None:
        """What a reader sees, on one line; or else alt text. At most 1,024 characters."""
        if self._element is None:
            return None
        if self._element.tag == "style":
            return ""
        return readable(self._element.content) or one_line(self._element.attrs.get("alt", ""))

    def as_dict(self) -> dict[str, Any]:
        """Every field by name."""
        element, attrs = self._element, self.attrs
        return {
            "url": self.url,
            "referrer": self.referrer,
            "tag": element and element.tag,
            "attribute": self._attribute,
            "attrs": attrs,
            "rel": tuple(rel_words(attrs["rel"])) if "rel" in attrs else (),
            "line": element and element.line,
            "column": element and element.column,
            "text": self.text,
        }

    def __reduce__(self) -> tuple[type["Link"], tuple[Any, ...]]:
        element = self._element
        if element is not None:
            text = readable(element.content)
            element = Snapshot(element.tag, element.attrs, element.line, element.column, text)
        return Link, (self.url, self.referrer, self._attribute, element)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Link):
            return NotImplemented
        return self.url == other.url and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash((self.url, self.referrer, self.line, self.column))

    def __repr__(self) -> str:
        data = "" if self._element is None else f" in {self.tag}: {self.text!r}"
        return f"<Link {self.url}{data}>"
