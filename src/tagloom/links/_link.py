"""What an extractor yields."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tagloom._core.links import Candidate, LinkFields


class Snapshot(NamedTuple):
    """A link's data, decoded."""

    tag: str
    attrs: Mapping[str, str]
    line: int | None
    column: int | None
    text: str
    rel: tuple[str, ...]

    @classmethod
    def of(cls, element: "Candidate | Snapshot", text: str) -> "Snapshot":
        return cls(element.tag, element.attrs, element.line, element.column, text, element.rel)


class Link(LinkFields):
    """An absolute `url`, and as `referrer` the URL of the page that has it. Immutable.

    The other fields are the link data, which is decoded when it is read. Without it they are empty.
    """

    __slots__ = ()

    _element: Candidate | Snapshot | None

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
    def line(self) -> int | None:
        """Where the element starts, from 1."""
        return None if self._element is None else self._element.line

    @property
    def column(self) -> int | None:
        return None if self._element is None else self._element.column

    def as_dict(self) -> dict[str, Any]:
        """Every field by name."""
        element = self._element
        return {
            "url": self.url,
            "referrer": self.referrer,
            "tag": element and element.tag,
            "attribute": self._attribute,
            "attrs": self.attrs,
            "rel": self.rel,
            "line": element and element.line,
            "column": element and element.column,
            "text": self.text,
        }

    def __reduce__(self) -> tuple[type["Link"], tuple[Any, ...]]:
        element = self._element and Snapshot.of(self._element, self._element.text)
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
