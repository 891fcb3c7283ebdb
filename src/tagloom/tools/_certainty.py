"""Whether the place of a missing or stray end tag is beyond doubt."""

import re
from bisect import bisect, bisect_left
from collections import defaultdict

from tagloom import Document, Element, Grammar, Node
from tagloom.grammar import Template
from tagloom.tools._browser import SKELETON, is_known
from tagloom.tools._text import Lines

# Such an expression writes a value. Any other may include a template, with tags of its own.
_VALUE = re.compile(r"[\w.$@]+")


class Certainty:
    """Questions about a document whose spans index the text."""

    def __init__(self, text: str, document: Document, template: Template, grammar: Grammar) -> None:
        self._text, self._lines, self._grammar = text, Lines(text), grammar
        self._exact = template.exact
        active = [code for code in template.code if code.kind not in ("comment", "front_matter")]
        self._active = [code.span[0] for code in active]
        self._unclear = [
            code.span[0]
            for code in active
            if code.writes or not (code.kind == "expression" and _VALUE.fullmatch(code.text))
        ]
        self._namesakes: defaultdict[str, list[int]] = defaultdict(list)
        self._misaligned: defaultdict[str, list[int]] = defaultdict(list)
        self._misaligned_ends: set[int] = set()
        is_half = False
        for node in document.descendants():
            if isinstance(node, Element):
                self._note(node)
                is_half |= node.tag in SKELETON and _is_half(node)
        # Another file may hold the other half of what is open at the start or the end.
        self._is_partial = is_half or bool(grammar.delimiters)
        self._outdents = self._find_outdents()

    def _note(self, element: Element) -> None:
        lines, start = self._lines, element.span[0]
        if element.start_tag:
            self._namesakes[element.tag].append(start)
        if element.start_tag and element.end_tag:
            end = element.end_tag.span[0]
            if lines.is_first(end) and lines.indent(end) != lines.indent(start):
                self._misaligned[element.tag].append(start)
                self._misaligned_ends.add(end)

    def _find_outdents(self) -> dict[int, int]:
        """By a line's number: where the next line starts that is indented no further."""
        outdents: dict[int, int] = {}
        waiting: list[tuple[int, int]] = []
        for found in re.finditer(r"\S[^\r\n]*", self._text):
            indent = self._lines.indent(found.start())
            while waiting and waiting[-1][0] >= indent:
                outdents[waiting.pop()[1]] = found.start()
            waiting.append((indent, self._lines.number(found.start())))
        return outdents

    def may_close(self, element: Element) -> bool:
        """Whether its author meant it to end where the parser ends it."""
        start, end = element.span
        facts = self._grammar.element(element.tag, element.namespace)
        is_foreign = element.namespace != "html"
        if facts.raw_text or not (is_foreign or is_known(element.tag, self._grammar)):
            return False
        # The tag that ends it may be the one at fault, by having lost its own start tag.
        if end in self._misaligned_ends:
            return False
        # Of two links, the first may have been meant to end anywhere before the second.
        if _any_within(self._namesakes[element.tag], end, end + 1):
            return False
        outdent = self._outdents.get(self._lines.number(start), end)
        if outdent < end or self._text.startswith(f"</{element.tag}>", outdent):
            return False
        is_indented = self._lines.number(start) < self._lines.number(self._last_character(end))
        if not is_indented and _any_within(self._namesakes[element.tag], start + 1, end):
            return False
        # A stray end tag in the middle of it is probably its own, misspelt.
        if any(_is_stray(child) and self._has_more(child, end) for child in element.children):
            return False
        return not _any_within(self._misaligned[element.tag], start, end) and self._is_clear(
            element
        )

    def may_drop(self, stray: Node, name: str) -> bool:
        """Whether it is one too many, and not the end of something whose start is missing."""
        start, parent = stray.span[0], stray.parent
        lines = self._lines
        if lines.is_first(start) and lines.indent(self._last_character(start)) > lines.indent(
            start
        ):
            return False
        if isinstance(parent, Element) and parent.start_tag and not parent.end_tag:
            facts = self._grammar.element(parent.tag, parent.namespace)
            if not facts.omit_end and self._has_more(stray, parent.span[1]):
                return False
        if parent is None or _any_within(self._misaligned[name], parent.span[0], start):
            return False
        # Even a plain value may be markup, and hold the start tag.
        if _any_within(self._active, _contents_start(parent), start):
            return False
        return is_known(name, self._grammar) and self._is_clear(stray)

    def _last_character(self, before: int) -> int:
        while before > 0 and self._text[before - 1].isspace():
            before -= 1
        return max(before - 1, 0)

    def _has_more(self, node: Node, end: int) -> bool:
        return self._last_character(end) >= node.span[1]

    def _is_clear(self, node: Node) -> bool:
        """Whether the element around it is whole, and holds no code that could write tags."""
        index = bisect(self._exact, (node.span[0], len(self._text))) - 1
        if index >= 0 and node.span[0] < self._exact[index][1]:
            return False
        parent = node.parent
        while isinstance(parent, Element) and not parent.start_tag:
            parent = parent.parent
        if not isinstance(parent, Element) or not parent.start_tag or parent.tag in SKELETON:
            return not self._is_partial
        if self._is_partial and parent.span[1] == len(self._text) and not parent.end_tag:
            return False
        return not _any_within(self._unclear, parent.start_tag.span[1], parent.span[1])


def _contents_start(node: Node) -> int:
    return node.start_tag.span[1] if isinstance(node, Element) and node.start_tag else node.span[0]


def _is_half(element: Element) -> bool:
    return element.tag != "head" and bool(element.start_tag) != bool(element.end_tag)


def _is_stray(node: Node) -> bool:
    return node.kind == "cruft" and node.html.startswith("</")


def _any_within(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)
