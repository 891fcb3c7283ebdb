"""The extractor's public face."""

import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from tagloom._core.dom import Document, Element
from tagloom.links._link import Link
from tagloom.links._options import make_options, read_toml
from tagloom.links._policy import PageLinks, Policy
from tagloom.links._stream import Streamer
from tagloom.links._values import is_among, known_charset

if TYPE_CHECKING:
    from tagloom._sources import Source


class LinkExtractor:
    """The options of `extract_links`, checked and compiled once. It can be pickled, and shared
    between threads."""

    def __init__(self, **options: Any) -> None:
        self._options = make_options(options)
        self._policy = Policy(self._options)
        for selector in (*self._options.select, *self._options.not_select):
            from tagloom.select import compile_selector

            compile_selector(selector)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> Self:
        """An extractor with the options in a TOML file. Keywords override them."""
        return cls(**read_toml(path) | options)

    @property
    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return self._options.changed()

    def extract(
        self,
        source: "Source | Document | Element",
        base_url: str,
        *,
        content_type: str | None = None,
    ) -> Iterator[Link]:
        """A generator of the links in a source, a document or an element, in source order.

        `base_url` is the page's own URL. If it is empty, only absolute links and those under an
        absolute `<base>` are found. `content_type` is the page's Content-Type header.
        """
        if not isinstance(base_url, str):
            raise TypeError(f"base_url must be a str, not {type(base_url).__name__}")
        page = PageLinks(self._policy, base_url)
        content_type = content_type or self._options.content_type
        if content_type and not is_among(content_type, self._options.content_types):
            return _no_links()
        if isinstance(source, (Document, Element)):
            from tagloom.links._tree import links_in_tree

            encoding = source.document.encoding
            return links_in_tree(source, self._policy, self._streamer_for_trees, page, encoding)
        charset = known_charset(content_type) if content_type else None
        finder = self._streamer.open(source, self._options.encoding or charset)
        return self._streamer.links(finder, page)

    __call__ = extract

    # Built on use, since a selector that cannot stream is an error only for a stream.
    @functools.cached_property
    def _streamer(self) -> Streamer:
        return Streamer(self._policy, selects=True)

    @functools.cached_property
    def _streamer_for_trees(self) -> Streamer:
        return Streamer(self._policy, selects=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self.options), ()

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{type(self).__name__}({options})"


def _no_links() -> Iterator[Link]:
    yield from ()


_recent_extractor = functools.lru_cache(16, typed=True)(LinkExtractor)


def extract_links(
    source: "Source | Document | Element",
    base_url: str,
    *,
    content_type: str | None = None,
    **options: Any,
) -> Iterator[Link]:
    """A generator of a page's links, in source order, that reads the source as it goes.

    `base_url` is the page's own URL. The options are `tags`, `ignore_nofollow`, `robots`,
    `schemes`, `comments`, `max_length`, `unique`, `link_data`, `between`, `not_between`, `select`,
    `not_select`, `normalize`, `content_type`, `content_types`, and those of every parse.
    """
    is_plain = not options or all(isinstance(value, str | int | None) for value in options.values())
    extractor = (_recent_extractor if is_plain else LinkExtractor)(**options)
    return extractor.extract(source, base_url, content_type=content_type)
