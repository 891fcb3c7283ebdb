"""Links from a parsed document or element."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tagloom._core.dom import Comment, Document, Element, Node, Text
from tagloom._core.links import BREAK, HIDDEN_END, HIDDEN_START, LONGEST_CONTENT, Candidate
from tagloom._vocabulary import BLOCKS, RAW_TEXT, TABLE_CELLS, UNRENDERED, VOID
from tagloom.links._content import image
from tagloom.links._link import Link, Snapshot
from tagloom.links._policy import PageLinks, Policy
from tagloom.links._stream import Streamer

_MARKS_AROUND = dict.fromkeys(BLOCKS | TABLE_CELLS | {"br"}, (BREAK, BREAK)) | dict.fromkeys(
    UNRENDERED, (HIDDEN_START, HIDDEN_END)
)


def links_in_tree(
    top: Document | Element, policy: Policy, streamer: Streamer, page: PageLinks, encoding: str
) -> Iterator[Link]:
    """`streamer` must ignore the selectors: here the tree answers them."""
    options, document = policy.options, top.document
    directives = ", ".join(f"{tag}[{attribute}]" for tag, attribute in policy.directives)
    for directive in document.select(directives):
        if directive.namespace == "html":
            page.obey(_snapshot(directive), encoding)
    has_regions = bool(options.between or options.not_between)
    void_bodies = {tag for tag, attribute in policy.pairs if attribute is None} & VOID
    written = _as_written(document, streamer) if has_regions or void_bodies else {}
    walk = _Walk(top, policy)
    for found in walk.in_source_order():
        node = found.node
        if isinstance(node, Comment):
            for batch in streamer.in_comment(
                node.html, node.line or 1, node.column or 1, 0, encoding
            ):
                kept = [
                    one for one in batch if not has_regions or (one.line, one.column) in written
                ]
                yield from page.links_in_all(kept)
            continue
        start = node.start_tag if written else None
        candidate = None if start is None else written.pop((start.line, start.column), None)
        if candidate is not None and node.tag in void_bodies:
            yield from page.links_in(
                _snapshot(node, candidate.content, candidate.is_whole), encoding
            )
        elif candidate is not None or not has_regions:
            yield from page.links_in(_snapshot(node, *walk.content_of(found)), encoding)


def _snapshot(element: Element, content: str = "", is_whole: bool = True) -> Snapshot:
    attrs = dict(element.attrs)
    return Snapshot(element.tag.lower(), attrs, element.line, element.column, content, is_whole)


def _as_written(document: Document, streamer: Streamer) -> dict[tuple[int, int], Candidate]:
    """By position, the tags within the regions of the source, which a tree knows nothing of."""
    source = document.source
    finder = streamer.open(source, None if isinstance(source, str) else document.encoding)
    return {
        (candidate.line, candidate.column): candidate
        for batch in streamer.candidates(finder, None)
        for candidate in batch
        if candidate.is_link and not candidate.is_copy
    }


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


@dataclass
class _Found:
    node: Element | Comment
    offset: int
    # Its part of the walk's text.
    start: int
    end: int


class _Walk:
    """One pass that finds the candidates and their text, as the finder does for a stream."""

    def __init__(self, top: Document | Element, policy: Policy) -> None:
        self._policy, options = policy, policy.options
        self._kept = _matches(top, options.select)
        self._excluded = _matches(top, options.not_select)
        self._found: list[_Found] = []
        self._pieces: list[str] = []
        self._length = 0
        # A node, whether what is around it is selected, and whether a candidate wants its text.
        self._waiting: list[tuple[Node | _Found | str, bool, bool]] = [
            (top, not options.select, False)
        ]
        while self._waiting:
            self._visit(*self._waiting.pop())
        self._text = "".join(self._pieces)

    def in_source_order(self) -> list[_Found]:
        return sorted(self._found, key=lambda found: found.offset)

    def content_of(self, found: _Found) -> tuple[str, bool]:
        is_raw = isinstance(found.node, Element) and found.node.tag in RAW_TEXT
        end = found.end if is_raw else min(found.end, found.start + LONGEST_CONTENT)
        return self._text[found.start : end], end == found.end

    def _visit(self, item: Node | _Found | str, is_selected: bool, is_read: bool) -> None:
        if isinstance(item, Text):
            if is_read:
                self._add(item.text.replace("\0", "\ufffd"))
        elif isinstance(item, Element):
            self._enter(item, is_selected, is_read)
        elif isinstance(item, str):
            self._add(item)
        elif isinstance(item, _Found):
            item.end = self._length
        elif isinstance(item, Comment):
            if is_selected and self._policy.options.comments:
                self._note(item)
        else:
            self._waiting += [(child, is_selected, is_read) for child in reversed(item.children)]

    def _enter(self, element: Element, is_selected: bool, is_read: bool) -> None:
        tag, policy = element.tag.lower(), self._policy
        # The nearest match decides, and an exclusion counts only within what is selected.
        is_selected = (is_selected or element in self._kept) and element not in self._excluded
        if is_read and tag == "img":
            self._add(image(element.attrs.get("alt", "")))
        elif is_read and tag in _MARKS_AROUND:
            before, after = _MARKS_AROUND[tag]
            self._add(before)
            self._waiting.append((after, False, False))
        is_read = is_read and tag not in UNRENDERED
        if is_selected and policy.may_hold_links(tag, element.attrs):
            self._waiting.append((self._note(element), False, False))
            is_read = None in policy.wanted(tag) or tag not in UNRENDERED
        self._waiting += [(child, is_selected, is_read) for child in reversed(element.children)]

    def _note(self, node: Element | Comment) -> _Found:
        # A node that an edit added has no place in the source, and stays after the one before it.
        span = node.span
        offset = span[0] if span else self._found[-1].offset if self._found else 0
        self._found.append(_Found(node, offset, self._length, self._length))
        return self._found[-1]

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
