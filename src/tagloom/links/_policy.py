"""What counts as a link. Streams and trees both bring their elements here."""

import functools
import re
import sys
from collections.abc import Iterable, Iterator, Mapping

from tagloom._core.links import Candidate, Shortcut
from tagloom.links._content import body_of
from tagloom.links._link import Element, Link, rel_words
from tagloom.links._options import Options
from tagloom.links._urls import BLANKS, Base, parse_absolute
from tagloom.links._values import READERS, css_urls, refresh_url

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:")
_NOT_BASES = ("data:", "javascript:")
# A further start tag for one of these gives the element only the attributes that it lacks.
_MERGING = ("html", "body")


class Policy:
    """Options, arranged for use on any number of pages."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.pairs = [
            (tag, attribute or None)
            for tag, _, attribute in (name.partition(".") for name in options.tags)
        ]
        self.directives = [("base", "href"), *([("meta", "name")] if options.robots else [])]
        self.prefixes = tuple("" if scheme == "*" else f"{scheme}:" for scheme in options.schemes)
        self.max_length = min(options.max_length or sys.maxsize, sys.maxsize)
        self.keeps_plain_urls = options.normalize is None and all(
            scheme.startswith(self.prefixes) for scheme in ("http:", "https:")
        )
        # The same few values come again and again.
        self.refuses_rel = functools.lru_cache(256)(self._refuses_rel)
        self.refuses_scheme = functools.lru_cache(256)(self._refuses_scheme)
        anywhere = {attribute for tag, attribute in self.pairs if tag == "*"}
        self._anywhere = frozenset(anywhere)
        self._wanted: dict[str, frozenset[str | None]] = {}
        for tag, attribute in self.pairs:
            self._wanted[tag] = self.wanted(tag) | {attribute}

    def may_hold_links(self, tag: str, attributes: Iterable[str]) -> bool:
        wanted = self.wanted(tag)
        return bool(wanted) and (
            None in wanted or "*" in wanted or not wanted.isdisjoint(map(str.lower, attributes))
        )

    def wanted(self, tag: str) -> frozenset[str | None]:
        """The attributes of an element that hold links, with None for its body."""
        return self._wanted.get(tag, self._anywhere)

    def _refuses_rel(self, tag: str, rel: str) -> bool:
        return tag == "a" and not self.options.ignore_nofollow and "nofollow" in rel_words(rel)

    def _refuses_scheme(self, scheme: str) -> bool:
        return not scheme.lower().startswith(self.prefixes)


def is_one_url(tag: str, attribute: str | None) -> bool:
    """Whether that attribute's value is a link as it stands, whatever else the element has."""
    return tag not in ("*", "base", "meta", *_MERGING) and attribute not in ("*", None, *READERS)


class PageLinks:
    """Turns the elements of one page, taken in order, into links."""

    def __init__(self, policy: Policy, url: str) -> None:
        parsed = parse_absolute(url) if url else ""
        if parsed is None:
            raise ValueError(f"the page's URL must be absolute, like https://example.com/: {url!r}")
        self._policy = policy
        self._options = policy.options
        self._referrer = url
        self._page = self._base = Base(parsed)
        self._seen: set[str] = set()
        self._merged: set[tuple[str, str]] = set()
        self._shortcut = Shortcut(
            Link,
            url,
            policy.max_length,
            policy.refuses_rel,
            policy.refuses_scheme,
            self._options.link_data,
        )
        self.is_forbidden = False
        self._update_shortcut()

    @property
    def has_base(self) -> bool:
        return self._base is not self._page

    def obey(self, directive: Element, encoding: str) -> None:
        """Takes note of a base, or of a meta that may speak to robots."""
        attrs = {name.lower(): value for name, value in reversed([*directive.attrs.items()])}
        if directive.tag == "meta":
            if attrs["name"].strip().lower() == "robots":
                says = rel_words(attrs.get("content", "").replace(";", ","))
                self.is_forbidden |= _forbids_following(says)
        elif not self.has_base:
            url = self._page.resolve(attrs["href"], encoding)
            self._base = Base(self._page.url if not url or url.startswith(_NOT_BASES) else url)
        self._update_shortcut()

    def links_in(self, element: Element, encoding: str) -> list[Link]:
        """Every link of an element, in the order of its attributes."""
        return self._new(self._links_in_element(element, encoding))

    def links_in_all(self, candidates: list[Candidate]) -> list[Link]:
        """The same for a stream's candidates, among which there may be directives."""
        return self._new(self._shortcut.links(candidates, self._links_in_candidate))

    def _update_shortcut(self) -> None:
        is_usable = self._policy.keeps_plain_urls and not self.is_forbidden
        self._shortcut.base = self._base.plain if is_usable else None

    def _new(self, links: list[Link]) -> list[Link]:
        if not self._options.unique:
            return links
        new = []
        for link in links:
            if link.url not in self._seen:
                self._seen.add(link.url)
                new.append(link)
        return new

    def _links_in_element(self, element: Element, encoding: str) -> list[Link]:
        tag, attrs = element.tag, element.attrs
        if self.is_forbidden or self._policy.refuses_rel(tag, attrs.get("rel", "")):
            return []
        base, links = self._page if tag == "base" else self._base, []
        for attribute, references in self._references(element, tag, attrs):
            for reference in references:
                links += self._link(self._resolve(base, reference, encoding), attribute, element)
        return links

    def _links_in_candidate(self, candidate: Candidate) -> list[Link]:
        if candidate.note is None or self.is_forbidden:
            if candidate.is_directive:
                self.obey(candidate, candidate.encoding)
            return (
                self._links_in_element(candidate, candidate.encoding) if candidate.is_link else []
            )
        # It holds one URL and its rel has passed, so its other attributes need not be decoded.
        url = self._resolve(self._base, candidate.value, candidate.encoding)
        return self._link(url, candidate.note, candidate)

    def _references(
        self, element: Element, tag: str, attrs: Mapping[str, str]
    ) -> Iterator[tuple[str | None, Iterable[str]]]:
        wanted = self._policy.wanted(tag)
        for name, value in attrs.items():
            key = name.lower()
            if key not in wanted and "*" not in wanted:
                continue
            if tag in _MERGING:
                if (tag, key) in self._merged:
                    continue
                self._merged.add((tag, key))
            if (tag, key) != ("meta", "http-equiv"):
                yield name, READERS[key](value) if key in READERS else [value]
            elif value.lower() == "refresh":
                yield "content", [refresh_url(attrs.get("content", ""))]
        if None in wanted:
            body, is_whole = body_of(element.content), element.is_whole
            if tag == "style":
                yield None, css_urls(body if is_whole else body[: body.rfind(")") + 1])
            elif is_whole:
                yield None, [body]

    def _resolve(self, base: Base, reference: str, encoding: str) -> str | None:
        reference = reference.strip(BLANKS)
        scheme = _SCHEME.match(reference)
        # Scripts, addresses and inline images are common, and are not worth parsing.
        if not reference or (scheme and self._policy.refuses_scheme(scheme[0])):
            return None
        return base.resolve(reference, encoding)

    def _link(self, url: str | None, attribute: str | None, element: Element) -> list[Link]:
        """One link, or none."""
        options, policy = self._options, self._policy
        if url is None or not url.startswith(policy.prefixes):
            return []
        if options.normalize is not None:
            url = options.normalize(url)
        if len(url) > policy.max_length:
            return []
        data = (attribute, element) if options.link_data else ()
        return [Link(url, self._referrer, *data)]


def _forbids_following(words: list[str]) -> bool:
    # In "max-image-preview: none", the second word is a value.
    pairs = zip(["", *words], words, strict=False)
    return any(word in ("nofollow", "none") and not before.endswith(":") for before, word in pairs)
