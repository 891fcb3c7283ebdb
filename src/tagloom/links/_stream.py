"""Links from a stream, in flat memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tagloom._core.links import Candidate, Finder, Query
from tagloom.links._link import Link
from tagloom.links._policy import PageLinks, Policy, is_one_url
from tagloom.links._regions import Regions, compile_marker

if TYPE_CHECKING:
    from tagloom._sources import Source

# A base or a robots meta within this much input also applies to the links before it.
HOLD = 1 << 20


class Streamer:
    """Finds a policy's candidates in sources. If `selects` is false, it ignores the selectors."""

    def __init__(self, policy: Policy, selects: bool) -> None:
        self._options = options = policy.options
        self._markers = [
            [(compile_marker(start), compile_marker(end)) for start, end in pairs]
            for pairs in (options.between, options.not_between)
        ]
        self._has_regions = any(self._markers)
        rules = [
            (tag, attribute, attribute if is_one_url(tag, attribute) else None)
            for tag, attribute in policy.pairs
        ]
        program, selecting = None, 0
        if selects and (options.select or options.not_select):
            from tagloom.select import compile_streaming

            program = compile_streaming([*options.select, *options.not_select])
            selecting = len(options.select)
        wants_data = options.link_data or not selects
        self._query = Query(
            rules, policy.directives, program, selecting, wants_data, options.comments
        )
        self._query_in_comments = Query(rules, [], None, 0, wants_data, False)

    def open(self, source: "Source", encoding: str | None) -> Finder:
        options = self._options
        return Finder(
            self._query,
            source,
            self._has_regions,
            encoding,
            options.grammar,
            options.scripting,
            options.recover_quotes,
            options.limits,
        )

    def links(self, finder: Finder, page: PageLinks) -> Iterator[Link]:
        for candidates in self.candidates(finder, page):
            yield from page.links_in_all(candidates)
            if page.is_forbidden:
                return

    def candidates(self, finder: Finder, page: PageLinks | None) -> Iterator[list[Candidate]]:
        """Batches of the candidates within the regions. Those in comments replace the comment."""
        regions = Regions(*self._markers) if self._has_regions else None
        while not finder.has_ended:
            try:
                finder.step()
            except Exception:
                # What was read before the failure is still good.
                if page is not None and not finder.settled_at:
                    self._settle(finder, page)
                yield from self._ready(finder, regions)
                raise
            if regions is not None:
                regions.feed(finder.transcript())
                if finder.has_ended:
                    regions.close()
            if page is None or finder.settled_at or self._settle(finder, page):
                yield from self._ready(finder, regions)

    def _ready(self, finder: Finder, regions: Regions | None) -> Iterator[list[Candidate]]:
        while batch := finder.take() if regions is None else finder.take(regions.decided):
            if self._options.comments:
                yield from self._with_comments_opened(batch, regions)
            else:
                yield _within(regions, batch)
        if regions is not None:
            regions.forget(min(regions.decided, finder.queued_from))

    def _settle(self, finder: Finder, page: PageLinks) -> bool:
        """Obeys the early directives. True once nothing further can change the links so far."""
        for directive in finder.directives():
            if directive.offset < HOLD:
                page.obey(directive, directive.encoding)
                if page.is_forbidden or (page.has_base and not self._options.robots):
                    finder.settled_at = directive.offset + 1
                    return True
        if finder.has_ended or finder.offset >= HOLD:
            finder.settled_at = HOLD
        return finder.settled_at > 0

    def _with_comments_opened(
        self, batch: list[Candidate], regions: Regions | None
    ) -> Iterator[list[Candidate]]:
        for candidate in batch:
            if not candidate.is_comment:
                yield _within(regions, [candidate])
                continue
            place = candidate.line, candidate.column, candidate.span[0], candidate.encoding
            for inner in self.in_comment(candidate.value, *place):
                yield _within(regions, inner)

    def in_comment(
        self, comment: str, line: int, column: int, start: int, encoding: str
    ) -> Iterator[list[Candidate]]:
        """The candidates among the tags in a comment, which is given with its delimiters."""
        if "<" not in comment[1:]:
            return
        # Blanks in place of the delimiters keep every position as it is.
        markup = " " + comment.replace("<!--", "<   ")[1:]
        markup = markup[:-3] if markup.endswith("-->") else markup
        options = self._options
        finder = Finder(
            self._query_in_comments,
            markup,
            self._has_regions,
            recover_quotes=options.recover_quotes,
            limits=options.limits,
        )
        while finder.step():
            while batch := finder.take():
                for candidate in batch:
                    candidate.place_at(line, column, start, encoding)
                yield batch


def _within(regions: Regions | None, candidates: list[Candidate]) -> list[Candidate]:
    if regions is None:
        return candidates
    kept, kept_until = [], 0
    for candidate in candidates:
        start, end = candidate.span
        if end > kept_until:
            kept_until = regions.kept_until(start)
        # Markers cut the source, where a repair's copy of an element has no tag.
        if end <= kept_until and not candidate.is_copy:
            kept.append(candidate)
        elif candidate.is_directive:
            candidate.disqualify()
            kept.append(candidate)
    return kept
