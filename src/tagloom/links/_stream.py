"""The candidates of a stream, in flat memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tagloom._core.links import Candidate, Finder
from tagloom.links._policy import Policy, declared_base, forbids_following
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
        self.has_regions = any(self._markers)
        program = None
        if selects and (options.select or options.not_select):
            from tagloom.select import compile_streaming

            program = compile_streaming([*options.select, *options.not_select])
        wants_data = options.link_data or not selects
        self._query = policy.query(program=program, wants_data=wants_data)
        self._query_in_comments = policy.query(wants_data=wants_data, in_comment=True)
        self._query_in_nested_pages = policy.query(wants_data=wants_data)

    def batches(self, source: "Source", encoding: str | None) -> Iterator[list[Candidate]]:
        """The candidates within the regions, after the early directives. Those in a comment replace
        the comment. A wrong source is refused at once."""
        options = self._options
        finder = Finder(
            self._query,
            source,
            self.has_regions,
            encoding,
            options.grammar,
            options.scripting,
            options.recover_quotes,
            options.limits,
        )
        return self._batches(finder, Regions(*self._markers) if self.has_regions else None)

    def in_nested_page(self, markup: str, encoding: str) -> Iterator[list[Candidate]]:
        """The same for markup such as a srcdoc, which goes or stays whole with its element."""
        options = self._options
        finder = Finder(
            self._query_in_nested_pages,
            markup,
            encoding=encoding,
            grammar=options.grammar,
            recover_quotes=options.recover_quotes,
            limits=options.limits,
        )
        return self._batches(finder, None)

    def in_comment(self, comment: Candidate) -> Iterator[list[Candidate]]:
        """The candidates among the tags in a comment."""
        written = comment.value
        if "<" not in written[1:]:
            return
        # Blanks in place of the delimiters keep every position as it is.
        markup = " " + written.replace("<!--", "<   ")[1:]
        markup = markup[:-3] if markup.endswith("-->") else markup
        options = self._options
        finder = Finder(
            self._query_in_comments,
            markup,
            self.has_regions,
            recover_quotes=options.recover_quotes,
            limits=options.limits,
        )
        place = comment.line or 1, comment.column or 1, comment.span[0], comment.encoding
        while finder.step():
            while batch := finder.take():
                for candidate in batch:
                    candidate.place_at(*place)
                yield batch

    def _batches(self, finder: Finder, regions: Regions | None) -> Iterator[list[Candidate]]:
        while not finder.has_ended:
            try:
                finder.step()
            except Exception:
                # What was read before the failure is still good.
                if not finder.settled_at:
                    yield self._early_directives(finder)
                yield from self._ready(finder, regions)
                raise
            if regions is not None:
                regions.feed(finder.transcript())
                if finder.has_ended:
                    regions.close()
            if not finder.settled_at and (directives := self._early_directives(finder)):
                yield directives
            if finder.settled_at:
                yield from self._ready(finder, regions)

    def _early_directives(self, finder: Finder) -> list[Candidate]:
        """Sets `settled_at` once nothing further can change the links so far."""
        early = []
        for directive in finder.directives():
            if directive.offset < HOLD:
                directive.disqualify()
                early.append(directive)
                is_last_word = not self._options.robots and declared_base(directive) is not None
                if is_last_word or forbids_following(directive):
                    finder.settled_at = directive.offset + 1
                    return early
        if finder.has_ended or finder.offset >= HOLD:
            finder.settled_at = HOLD
        return early

    def _ready(self, finder: Finder, regions: Regions | None) -> Iterator[list[Candidate]]:
        while batch := finder.take() if regions is None else finder.take(regions.decided):
            if not self._options.comments:
                yield _within(regions, batch)
                continue
            for candidate in batch:
                for inner in self.in_comment(candidate) if candidate.is_comment else [[candidate]]:
                    yield _within(regions, inner)
        if regions is not None:
            regions.forget(min(regions.decided, finder.queued_from))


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
