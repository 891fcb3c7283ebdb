"""Marpa's measure of how complex a page's markup is."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from tagloom import Document, Element
from tagloom.tools._walk import walk

CRUFT = "[CRUFT]"
_NO_WHITE_SPACE = str.maketrans("", "", " \t\n\f\r")


@dataclass
class Row:
    """The elements of one name. A size is in characters of source, tags and descendants included,
    white space and comments left out."""

    nesting: int = 0
    count: int = 0
    size: int = 0

    def add(self, size: int, nesting: int) -> None:
        self.nesting = max(self.nesting, nesting)
        self.count += 1
        self.size += size


@dataclass(frozen=True)
class Score:
    score: float
    depth: int
    rows: dict[str, Row]


def score(document: Document, text: str) -> Score:
    """Scores the document that was parsed from `text`."""

    def size(span: tuple[int, int]) -> int:
        return len(text[span[0] : span[1]].translate(_NO_WHITE_SPACE))

    rows: defaultdict[str, Row] = defaultdict(Row)
    nesting: Counter[str] = Counter()
    read_before: list[int] = []
    read = deepest = whole = 0
    for node, depth, is_leaving in walk(document):
        if not isinstance(node, Element):
            if node.kind == "cruft":
                rows[CRUFT].add(size(node.span), nesting=1)
            if node.kind != "comment":
                read += size(node.span)
        elif not is_leaving:
            read_before.append(read)
            read += size(node.start_tag.span) if node.start_tag else 0
            nesting[node.tag] += 1
            deepest = max(deepest, depth + 1)
        else:
            read += size(node.end_tag.span) if node.end_tag else 0
            own = read - read_before.pop()
            rows[node.tag].add(own, nesting[node.tag])
            nesting[node.tag] -= 1
            whole += own if depth == 0 else 0
    total = sum(row.size for row in rows.values())
    value = total / (whole * math.log(whole)) if whole > 1 else 0.0
    return Score(value, deepest, dict(sorted(rows.items())))
