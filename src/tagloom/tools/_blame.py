"""Finding the tag that is truly at fault, where the parser can only notice a later one."""

from bisect import bisect_left, insort
from collections import defaultdict

from tagloom import Element
from tagloom.tools._stretches import Fault, Stretch
from tagloom.tools._text import Lines


class Blame:
    """What the stretches of a page show about the elements that have some names."""

    def __init__(self, lines: Lines, names: set[str | None]) -> None:
        self._lines, self._names = lines, names
        # By name and indentation: end tags that stand left of their start tags, with those.
        self._outdented: defaultdict[tuple[str | None, int], list[tuple[int, int]]]
        self._outdented = defaultdict(list)
        # By name and parent's name: where elements were ended, by what, and their starts.
        self._cut_short: defaultdict[tuple[str | None, str | None], list[tuple[int, str, int]]]
        self._cut_short = defaultdict(list)

    def see(self, stretch: Stretch) -> None:
        unended: dict[int, Element] = {}
        for node in stretch.document.descendants():
            if not (isinstance(node, Element) and node.tag in self._names and node.start_tag):
                continue
            if not node.end_tag:
                unended[node.span[0]] = node
            elif stretch.is_new(node.end_tag.span[0]):
                start, end = map(stretch.offset_of, (node.span[0], node.end_tag.span[0]))
                self._note_pair(node.tag, start, end)
        for repair in stretch.document.repairs if unended else ():
            is_early = repair.kind == "virtual_end" and repair.token_kind == "start_tag"
            opened = repair.opened.offset if is_early and repair.opened else None
            if opened in unended and repair.element == unended[opened].tag:
                self._note_early_end(stretch, unended[opened], repair.token_name or "")

    def _note_pair(self, name: str, start: int | None, end: int | None) -> None:
        lines = self._lines
        if start is None or end is None or not lines.is_first(end):
            return
        if lines.indent(end) < lines.indent(start):
            insort(self._outdented[name, lines.indent(end)], (end, start))

    def _note_early_end(self, stretch: Stretch, element: Element, cause: str) -> None:
        start, end = map(stretch.offset_of, element.span)
        if cause != element.tag and start is not None and end is not None:
            parent = element.parent.tag if isinstance(element.parent, Element) else None
            insort(self._cut_short[element.tag, parent], (end, cause, start))

    def culprit(self, fault: Fault) -> tuple[int, int] | None:
        """If an inner element has taken the end tag of one that is left open: that tag's offset,
        and the inner element's."""
        found = None
        start, end = fault.opened, fault.offset
        while start is not None:
            pairs = self._outdented[fault.error.element, self._lines.indent(start)]
            index = bisect_left(pairs, (start, 0))
            if index == len(pairs) or pairs[index][0] >= end or pairs[index][1] <= start:
                break
            end, start = found = pairs[index]
        return found

    def early_end(self, fault: Fault) -> tuple[int, str, int] | None:
        """For a stray end tag: the start tag that had ended its element, and that element."""
        ends = self._cut_short[fault.error.token_name, fault.error.element]
        index = bisect_left(ends, (fault.offset,)) - 1
        return ends.pop(index) if index >= 0 else None
