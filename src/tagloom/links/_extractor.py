"""The extractor's public face. A page goes one way: a Streamer or a Walker finds its candidates,
and PageLinks makes links of them."""

import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from tagloom._core.dom import Document, Element
from tagloom._encoding.content_type import is_among, known_charset
from tagloom.links._link import Link
from tagloom.links._normalizer import UrlNormalizer
from tagloom.links._options import make_options, read_toml
from tagloom.links._page import PageLinks
from tagloom.links._policy import Policy
from tagloom.links._stream import Streamer
from tagloom.links._tree import Walker
from tagloom.urls._resolving import Base, parse_absolute

if TYPE_CHECKING:
    from tagloom._sources import Source


class LinkExtractor:
    """The options of `extract_links`, checked and compiled once. It can be pickled, and shared
    between threads."""

    _keeps_all_text = False

    def __init__(self, **options: Any) -> None:
        self._options = make_options(options)
        self._policy = Policy(self._options, self._keeps_all_text)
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
        own = parse_absolute(base_url) if base_url else ""
        if own is None:
            raise ValueError(
                f"the page's URL must be absolute, like https://example.com/: {base_url!r}"
            )
        content_type = content_type or self._options.content_type
        if content_type and not is_among(content_type, self._options.content_types):
            return _no_links()
        if isinstance(source, (Document, Element)):
            streamer, batches = self._walker.streamer, self._walker.batches(source)
        else:
            charset = known_charset(content_type) if content_type else None
            streamer = self._streamer
            batches = streamer.batches(source, self._options.encoding or charset)
        return PageLinks(self._policy, streamer.in_nested_page, base_url, Base(own)).links(batches)

    __call__ = extract

    # Built on use, since a selector that cannot stream is an error only for a stream.
    @functools.cached_property
    def _streamer(self) -> Streamer:
        return Streamer(self._policy, selects=True)

    @functools.cached_property
    def _walker(self) -> Walker:
        return Walker(self._policy)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self.options), ()

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{type(self).__name__}({options})"


def _no_links() -> Iterator[Link]:
    yield from ()


def _is_plain(option: object) -> bool:
    if type(option) is tuple:
        return all(type(each) is str for each in option)
    return isinstance(option, str | int | UrlNormalizer | None)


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
    options = {name: tuple(each) if type(each) is list else each for name, each in options.items()}
    is_plain = not options or all(map(_is_plain, options.values()))
    extractor = (_recent_extractor if is_plain else LinkExtractor)(**options)
    return extractor.extract(source, base_url, content_type=content_type)
