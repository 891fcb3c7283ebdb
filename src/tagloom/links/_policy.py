"""Options, arranged for use on any number of pages."""

import functools
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from tagloom._core.links import Candidate, Query
from tagloom._core.urls import ONE_URL, Table
from tagloom.links._options import Options
from tagloom.urls._places import RAW_NOSCRIPT, places_named

if TYPE_CHECKING:
    from tagloom._core.select import Program

LONGEST_TEXT = 1024

_listed: Callable[[str], list[str]] = re.compile(r"[^,\t\n\f\r ]+").findall


# The same few values come again and again.
@functools.lru_cache(256)
def _rel_words(rel: str) -> tuple[str, ...]:
    return tuple(_listed(rel.lower()))


def _directives(robots: bool) -> list[tuple[str, str]]:
    return [("base", "href"), *([("meta", "name")] if robots else [])]


@functools.cache
def directive_query(robots: bool) -> Query:
    return Query(Table(()), [], _directives(robots), _rel_words, LONGEST_TEXT)


class Policy:
    """What counts as a link. `keeps_all_text` is for those who read a candidate's raw text."""

    def __init__(self, options: Options, keeps_all_text: bool = False) -> None:
        self.options = options
        places = [*dict.fromkeys(places_named(options.tags))]
        if options.scripting and "@all" in options.tags:
            places.append(RAW_NOSCRIPT)
        in_attributes = [place for place in places if place.attribute]
        # By tag, the syntax of the bodies that hold links.
        self.bodies = {place.tag: place.syntax for place in places if not place.attribute}
        self.prefixes = tuple("" if scheme == "*" else f"{scheme}:" for scheme in options.schemes)
        self.max_length = min(options.max_length or sys.maxsize, sys.maxsize)
        self.keeps_web_urls = all(each.startswith(self.prefixes) for each in ("http:", "https:"))
        self.refuses_rel = functools.lru_cache(256)(self._refuses_rel)
        self.refuses_scheme = functools.lru_cache(256)(self._refuses_scheme)
        self._keeps_all_text = keeps_all_text
        self._table = Table(in_attributes)
        self._notes = [
            place.attribute if place.syntax == ONE_URL and place.attribute != "*" else None
            for place in in_attributes
        ]

    def query(
        self,
        *,
        program: "Program | None" = None,
        wants_data: bool = True,
        in_comment: bool = False,
    ) -> Query:
        """`program` has the selectors of `select`, and then those of `not_select`."""
        options = self.options
        bodies = [(tag, "") for tag in self.bodies]
        return Query(
            self._table,
            self._notes,
            bodies if in_comment else bodies + _directives(options.robots),
            _rel_words,
            LONGEST_TEXT,
            program=program,
            selecting=0 if program is None else len(options.select),
            wants_data=wants_data,
            wants_all_text=self._keeps_all_text,
            wants_comments=options.comments and not in_comment,
        )

    def _refuses_rel(self, tag: str, rel: tuple[str, ...]) -> bool:
        return tag == "a" and not self.options.ignore_nofollow and "nofollow" in rel

    def _refuses_scheme(self, scheme: str) -> bool:
        return not scheme.lower().startswith(self.prefixes)


def declared_base(directive: Candidate) -> str | None:
    """The href, if it is a <base>."""
    return _attribute(directive, "href") if directive.tag == "base" else None


def forbids_following(directive: Candidate) -> bool:
    if directive.tag != "meta" or _attribute(directive, "name").strip().lower() != "robots":
        return False
    words = _listed(_attribute(directive, "content").lower().replace(";", ","))
    # In "max-image-preview: none", the second word is a value.
    pairs = zip(["", *words], words, strict=False)
    return any(word in ("nofollow", "none") and not before.endswith(":") for before, word in pairs)


def _attribute(element: Candidate, name: str) -> str:
    """In any letter case, even under a grammar that keeps it."""
    return next((value for key, value in element.attrs.items() if key.lower() == name), "")
