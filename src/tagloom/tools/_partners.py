"""Tags whose partners are written elsewhere: by code, a macro, another file or another item."""

import re
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator
from math import inf

from tagloom import Document
from tagloom.grammar import Block, Template
from tagloom.tools._counting import TAG, counted_elements
from tagloom.tools._stretches import LEFT_OPEN, Fault

_SKELETON_TAG = re.compile(r"</?(?:html|head|body)(?![\w-])", re.IGNORECASE)


class Partners:
    """`markup` is the template's text without its code, and has the same offsets."""

    def __init__(self, markup: str, template: Template, faults: list[Fault]) -> None:
        self._markup, self._faults = markup, faults
        self._starts, self._ends = _halves_in_code(template)
        self._counted = counted_elements(markup, template, {_name(fault) for fault in faults})
        self._edges, self._bodies = _bodies_apart(template)
        # By name, the bodies that leave an element open, and those that end one they did not open.
        self._opening: defaultdict[str, set[Block | None]] = defaultdict(set)
        self._closing: defaultdict[str, set[Block | None]] = defaultdict(set)
        for fault in faults:
            if fault.error.code in LEFT_OPEN and fault.opened is not None:
                self._opening[_name(fault)].add(self._body_at(fault.opened))
            elif fault.error.code == "stray-end-tag":
                self._closing[_name(fault)].add(self._body_at(fault.offset))
        skeleton = {tag.lower() for tag in _SKELETON_TAG.findall(markup)}
        self._is_header = {"</head", "<body"} <= skeleton and not {"</body", "</html"} & skeleton
        self._is_footer = "</body" in skeleton and not {"<html", "<head", "<body"} & skeleton

    def unexplained(self) -> Iterator[Fault]:
        """The faults, which must be in order, without those that a partner may set right."""
        for fault in self._faults:
            if self._is_counted(fault):
                is_explained = True
            elif fault.error.code == "stray-end-tag":
                is_explained = self._has_start(fault)
            elif fault.error.code in LEFT_OPEN and fault.opened is not None:
                is_explained = self._has_end(fault, fault.opened)
            else:
                is_explained = False
            if not is_explained:
                yield fault

    def is_left_to_footer(self, fault: Fault) -> bool:
        return self._is_header and fault.offset == len(self._markup)

    def _is_counted(self, fault: Fault) -> bool:
        """Past a loop that keeps its own count of an element, it is unknown how many are open."""
        error = fault.error
        if error.code == "misplaced-start-tag":
            names = [error.token_name, error.element]
        else:
            names = [_name(fault)] * (error.code in (*LEFT_OPEN, "stray-end-tag"))
        return any(self._counted.get((n or "").lower(), inf) <= fault.offset for n in names)

    def _has_start(self, fault: Fault) -> bool:
        name, body = _name(fault), self._body_at(fault.offset)
        return (
            any(start < fault.offset for start in self._starts[name][:1])
            or _has_other(self._opening[name], body)
            or self._is_a_captured_tag(body)
            or (self._is_footer and fault.error.element in (None, "html", "body"))
        )

    def _has_end(self, fault: Fault, opened: int) -> bool:
        name, body = _name(fault), self._body_at(opened)
        if fault.error.token_kind == "end_tag":
            starts = self._starts[(fault.error.token_name or "").lower()]
            if bisect(starts, opened) < bisect_left(starts, fault.offset):
                # That end tag is the code's. This element's own is to come, and will seem stray.
                self._starts[name].insert(bisect(self._starts[name], opened), opened)
                return True
        return (
            any(end > opened for end in self._ends[name][-1:])
            or _has_other(self._closing[name], body)
            or self._is_a_captured_tag(body)
        )

    def _body_at(self, offset: int) -> Block | None:
        return self._bodies[bisect(self._edges, offset)]

    def _is_a_captured_tag(self, body: Block | None) -> bool:
        if body is None or not body.exact:
            return False
        first = self._markup.find("<", *body.span)
        return self._markup.find("<", first + 1, body.span[1]) < 0


def is_xml(text: str, document: Document) -> bool:
    """Whether it is a feed or the like. Code may write its declaration."""
    if "<?xml" not in text:
        return False
    root = next((element for element in document.select("*") if element.start_tag), None)
    return root is not None and root.tag not in ("html", "svg") and "<?xml" in text[: root.span[0]]


def _name(fault: Fault) -> str:
    error = fault.error
    return ((error.element if error.code in LEFT_OPEN else error.token_name) or "").lower()


def _has_other(bodies: set[Block | None], body: Block | None) -> bool:
    return len(bodies) > (body in bodies)


def _halves_in_code(template: Template) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """By name, where code has start tags that no code ends, and end tags that none starts."""
    starts: defaultdict[str, list[int]] = defaultdict(list)
    ends: defaultdict[str, list[int]] = defaultdict(list)
    for code in template.code:
        if code.kind not in ("statement", "expression"):
            continue
        for slash, name in TAG.findall(f"{code.text} {code.writes}".lower()):
            if slash and starts[name]:
                starts[name].pop()
            else:
                (ends if slash else starts)[name].append(code.span[0])
    return starts, ends


def _bodies_apart(template: Template) -> tuple[list[int], list[Block | None]]:
    """Offsets, and the innermost body that stands apart before the first and after each."""
    edges: list[int] = []
    around: list[Block] = []
    bodies: list[Block | None] = [None]
    for block in (*(each for each in template.blocks if each.kind == "apart"), None):
        while around and (block is None or around[-1].span[1] < block.span[1]):
            edges.append(around.pop().span[1])
            bodies.append(around[-1] if around else None)
        if block:
            edges.append(block.span[0])
            bodies.append(block)
            around.append(block)
    return edges, bodies
