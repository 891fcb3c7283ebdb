"""Links from a parsed document or element."""

from collections.abc import Iterator

from tagloom._core.dom import Comment, Document, Element, Node, Text
from tagloom._core.links import LONGEST_CONTENT, Candidate
from tagloom._vocabulary import BLOCKS, RAW_TEXT, TABLE_CELLS, UNRENDERED, VOID
from tagloom.links._link import Content, Link, Snapshot
from tagloom.links._policy import PageLinks, Policy
from tagloom.links._stream import Streamer

_PARTING = BLOCKS | TABLE_CELLS | {"br", "img"}


def links_in_tree(
    top: Document | Element, policy: Policy, streamer: Streamer, page: PageLinks, encoding: str
) -> Iterator[Link]:
    """`streamer` must ignore the selectors: here the tree answers them."""
    options, document = policy.options, top.document
    for directive in document.select(", ".join(f"{t}[{name}]" for t, name in policy.directives)):
        if directive.namespace == "html":
            page.obey(_snapshot(directive, False), encoding)
    has_regions = bool(options.between or options.not_between)
    void_bodies = {tag for tag, attribute in policy.pairs if attribute is None} & VOID
    written = _as_written(document, streamer) if has_regions or void_bodies else {}
    for node in _in_source_order(_selected(top, policy)):
        if isinstance(node, Comment):
            for candidates in _in_comment(node, streamer, written, has_regions, encoding):
                yield from page.links_in_all(candidates)
            continue
        tag = node.tag.lower()
        start = node.start_tag if written else None
        candidate = None if start is None else written.pop((start.line, start.column), None)
        if candidate is None and has_regions:
            continue
        has_body = None in policy.wanted(tag)
        element = _snapshot(node, has_body or (options.link_data and tag not in UNRENDERED))
        if candidate is not None and tag in void_bodies:
            element = element._replace(inside=candidate.content())
        yield from page.links_in(element, encoding)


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


def _in_comment(
    comment: Comment,
    streamer: Streamer,
    written: dict[tuple[int, int], Candidate],
    has_regions: bool,
    encoding: str,
) -> Iterator[list[Candidate]]:
    for batch in streamer.in_comment(
        comment.html, comment.line or 1, comment.column or 1, 0, encoding
    ):
        yield [each for each in batch if not has_regions or (each.line, each.column) in written]


def _matches(top: Document | Element, selectors: tuple[str, ...]) -> set[Element]:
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


def _selected(top: Document | Element, policy: Policy) -> Iterator[Element | Comment]:
    """The nearest match decides, and an exclusion counts only within what is selected."""
    options = policy.options
    kept, excluded = (_matches(top, tuple(each)) for each in (options.select, options.not_select))
    waiting: list[tuple[Node, bool]] = [(top, not options.select)]
    while waiting:
        node, is_selected = waiting.pop()
        if isinstance(node, Element):
            is_selected = (is_selected or node in kept) and node not in excluded
            if is_selected and policy.wanted(node.tag.lower()):
                yield node
        elif is_selected and options.comments and isinstance(node, Comment):
            yield node
        waiting += ((child, is_selected) for child in reversed(node.children))


def _in_source_order(nodes: Iterator[Element | Comment]) -> list[Element | Comment]:
    """Repairs move elements. One that was added later stays after the one before it."""
    placed, offset = [], 0
    for node in nodes:
        span = node.span
        offset = offset if span is None else span[0]
        placed.append((offset, node))
    return [node for _, node in sorted(placed, key=lambda pair: pair[0])]


def _snapshot(element: Element, with_content: bool) -> Snapshot:
    inside: Content = _content(element) if with_content else ([], [], True)
    return Snapshot(element.tag.lower(), dict(element.attrs), element.line, element.column, inside)


def _content(element: Element) -> Content:
    """What a stream would collect, within the same bound, which also keeps nests linear."""
    if element.tag in RAW_TEXT and element.namespace == "html":
        return [element.text], [], True
    texts, alts, room = [""], [], LONGEST_CONTENT
    waiting: list[Node | None] = [*reversed(element.children)]  # None is where a block ends.
    while waiting and room >= 0:
        node = waiting.pop()
        room -= 1
        if node is None:
            texts.append("")
        elif isinstance(node, Text):
            text = node.text
            texts[-1] += text[: room + 1]
            room -= len(text) - 1
        elif isinstance(node, Element) and (tag := node.tag.lower()) not in UNRENDERED:
            if tag == "img":
                alts.append(node.attrs.get("alt", "")[: room + 1])
                room -= len(alts[-1])
            if tag in _PARTING:
                texts.append("")
                waiting.append(None)
            waiting += reversed(node.children)
    return texts, alts, room >= 0
