"""The last stage: one page's candidates, from a stream or a tree, become links."""

import re
from collections.abc import Callable, Iterable, Iterator

from tagloom._core.links import Candidate, Shortcut
from tagloom._core.urls import CSS, MARKUP, ONE_URL, spans_in
from tagloom.links._link import Link, Snapshot
from tagloom.links._policy import Policy, declared_base, forbids_following
from tagloom.urls._places import MERGING_TAGS, check_depth
from tagloom.urls._resolving import BLANKS, Base

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:")

# From markup and its encoding, the batches of candidates in a page that lies within another.
NestedSearch = Callable[[str, str], Iterable[list[Candidate]]]


class PageLinks:
    """`own` is the page's URL, or for a nested page the base around it."""

    def __init__(
        self, policy: Policy, search: NestedSearch, referrer: str, own: Base, depth: int = 0
    ) -> None:
        self._policy, self._options, self._search = policy, policy.options, search
        self._referrer, self._depth = referrer, depth
        self._own = self._base = own
        self._is_forbidden = False
        self._merged: set[tuple[str, str]] = set()
        self._shortcut = Shortcut(
            Link,
            referrer,
            policy.max_length,
            policy.refuses_rel,
            policy.refuses_scheme,
            self._options.normalize,
            self._options.link_data,
        )
        self._update_shortcut()

    def links(self, batches: Iterable[list[Candidate]]) -> Iterator[Link]:
        """A directive applies to the candidates after it."""
        seen: set[str] = set()
        for candidates in batches:
            links = self._shortcut.links(candidates, self._links_in)
            if self._options.unique:
                for link in links:
                    if link.url not in seen:
                        seen.add(link.url)
                        yield link
            else:
                yield from links
            if self._is_forbidden:
                return

    def _obey(self, directive: Candidate) -> None:
        self._is_forbidden |= forbids_following(directive)
        if self._base is self._own and (href := declared_base(directive)) is not None:
            self._base = self._own.declared(href, directive.encoding)
        self._update_shortcut()

    def _update_shortcut(self) -> None:
        is_usable = self._policy.keeps_web_urls and not self._is_forbidden
        self._shortcut.base = self._base.plain if is_usable else None

    def _links_in(self, element: Candidate) -> list[Link]:
        """Those of a candidate that the shortcut has left, in the order of its attributes."""
        if element.is_directive:
            self._obey(element)
        if self._is_forbidden or not element.is_link:
            return []
        if element.note is not None:
            # It holds one URL and its rel has passed, so its other attributes need not be decoded.
            return self._links_to([element.value.strip(BLANKS)], element.note, element, element)
        tag, links = element.tag, []
        if self._policy.refuses_rel(tag, element.rel):
            return []
        for name, syntax, value in element.values():
            if tag in MERGING_TAGS:
                if (tag, name.lower()) in self._merged:
                    continue
                self._merged.add((tag, name.lower()))
            if syntax == MARKUP:
                links += self._nested_links(value, "utf-8", element)
            else:
                references = [span[0] for span in spans_in(value, syntax)[0]]
                links += self._links_to(references, name, element, element)
        return links + self._links_in_body(element) if element.has_body else links

    def _links_in_body(self, element: Candidate) -> list[Link]:
        syntax, body = self._policy.bodies.get(element.tag, ONE_URL), element.body
        if syntax == MARKUP:
            return self._nested_links(body, element.encoding, element)
        spans = spans_in(body, syntax)[0]
        if not element.is_whole:
            spans = [span for span in spans if syntax == CSS and not span[4]]
        # A style sheet is no text, and its links need not keep it alive.
        data = Snapshot.of(element, "") if syntax == CSS and spans else element
        return self._links_to([span[0] for span in spans], None, element, data)

    def _nested_links(self, markup: str, encoding: str, holder: Candidate) -> list[Link]:
        def batches() -> Iterator[list[Candidate]]:
            for candidates in self._search(markup, encoding):
                for candidate in candidates:
                    candidate.stand_in_for(holder)
                yield candidates

        check_depth(self._depth + 1)
        page = PageLinks(self._policy, self._search, self._referrer, self._base, self._depth + 1)
        return list(page.links(batches()))

    def _links_to(
        self,
        references: list[str],
        attribute: str | None,
        element: Candidate,
        data: Candidate | Snapshot,
    ) -> list[Link]:
        policy, normalize, links = self._policy, self._options.normalize, []
        base = self._own if element.is_directive and element.tag == "base" else self._base
        fields = (attribute, data) if self._options.link_data else ()
        for reference in references:
            url = base.plain.join(reference) or self._parsed(base, reference, element.encoding)
            if url is not None and url.startswith(policy.prefixes):
                url = url if normalize is None else normalize(url)
                if len(url) <= policy.max_length:
                    links.append(Link(url, self._referrer, *fields))
        return links

    def _parsed(self, base: Base, reference: str, encoding: str) -> str | None:
        scheme = _SCHEME.match(reference)
        # Scripts, addresses and inline images are common, and are not worth parsing.
        if not reference or (scheme and self._policy.refuses_scheme(scheme[0])):
            return None
        return base.resolve(reference, encoding)
