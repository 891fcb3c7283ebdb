"""The candidates of a parsed document or element."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from tagloom._core.dom import Document, Element
from tagloom._core.links import Candidate, candidates_under, directives_around, notes_on
from tagloom._vocabulary import VOID
from tagloom.links._policy import Policy, declared_base, directive_query, forbids_following
from tagloom.links._stream import Streamer

_ByPosition: TypeAlias = dict[tuple[int | None, int | None], Candidate]


class Walker:
    """Finds a policy's candidates in trees, in time that depends only on the part walked."""

    def __init__(self, policy: Policy) -> None:
        self._options = policy.options
        self._query = policy.query()
        self._void_bodies = policy.bodies.keys() & VOID
        # For what a tree knows nothing of. Here the tree answers the selectors.
        self.streamer = Streamer(policy, selects=False)

    def batches(self, top: Document | Element) -> Iterator[list[Candidate]]:
        """As a Streamer's."""
        options, document = self._options, top.document
        yield _directives(document, options.robots)
        kept = _matches(top, options.select) if options.select else None
        excluded = _matches(top, options.not_select)
        candidates = candidates_under(self._query, top, document.encoding, kept, excluded)
        candidates.sort(key=operator.attrgetter("offset"))
        if options.comments:
            candidates = [*self._with_comments_opened(candidates)]
        if self.streamer.has_regions or self._void_bodies:
            candidates = [*self._as_written(candidates, self._written(document))]
        yield candidates

    def _with_comments_opened(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        for candidate in candidates:
            if candidate.is_comment:
                yield from itertools.chain.from_iterable(self.streamer.in_comment(candidate))
            else:
                yield candidate

    def _as_written(self, candidates: list[Candidate], written: _ByPosition) -> Iterator[Candidate]:
        for candidate in candidates:
            tag = None if candidate.is_copy else written.get((candidate.line, candidate.column))
            if tag is not None and candidate.tag in self._void_bodies:
                candidate.take_content_of(tag)
            if tag is not None or not self.streamer.has_regions:
                yield candidate

    def _written(self, document: Document) -> _ByPosition:
        """The tags within the regions of the source."""
        notes = notes_on(document, lasting=True)
        written: _ByPosition | None = notes.get(self._options)
        if written is None:
            source = document.source
            encoding = None if isinstance(source, str) else document.encoding
            written = notes[self._options] = {
                (candidate.line, candidate.column): candidate
                for batch in self.streamer.batches(source, encoding)
                for candidate in batch
                if candidate.is_link and not candidate.is_copy
            }
        return written


def _directives(document: Document, robots: bool) -> list[Candidate]:
    """Those that count: the first base, and the first meta that forbids following."""
    notes, query = notes_on(document), directive_query(robots)
    counting: list[Candidate] | None = notes.get(query)
    if counting is None:
        directives = directives_around(query, document, document.encoding)
        bases = [each for each in directives if declared_base(each) is not None]
        counting = notes[query] = bases[:1] + [*filter(forbids_following, directives)][:1]
    return counting


def _matches(top: Document | Element, selectors: Sequence[str]) -> set[Element]:
    """Also those in template contents, and the top itself."""
    found: set[Element] = set()
    scopes = [top] if selectors else []
    while scopes:
        scope = scopes.pop()
        scopes += (each for each in scope.select("template") if each.namespace == "html")
        for selector in selectors:
            found.update(scope.select(selector))
    if isinstance(top, Element) and any(map(top.matches, selectors)):
        found.add(top)
    return found
