"""One self-contained page that shows a page's source beside its tree, and the rule for each repair.

Everything that comes from the page is escaped, and the report's policy forbids scripts and
requests besides.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from tagloom import Document, Element, Grammar, Node, Repair
from tagloom.tools._streamed import repairs_of
from tagloom.tools._text import for_text, parse_decoded
from tagloom.tools._walk import DEEPEST_INDENT, walk
from tagloom.tools.check import Finding, check

# A row is a line of source, but a minified page's one line is spread over many.
_MOST_NODES_IN_ROW = 6
_LONGEST_LABEL = 40


@dataclass
class _Row:
    line: int
    source: list[str] = field(default_factory=list)
    tree: list[str] = field(default_factory=list)


def explain(name: str, page: bytes, options: dict[str, Any]) -> str:
    """The report on a page: its tree by the options' grammar, and the faults that `check` finds."""
    return "".join(report_pieces(name, page, options))


def report_pieces(name: str, page: bytes, options: dict[str, Any]) -> Iterator[str]:
    """The same, a row at a time. A report is many times as long as its page."""
    document, text = parse_decoded(page, options)
    faults = check(page, **options)
    options = for_text(options)
    counts = Counter(repair.kind == "cruft" for repair in repairs_of(text, options))
    frame = files(__package__).joinpath("explain.html").read_text(encoding="utf-8")
    opening, _, closing = frame.partition("$rows\n")
    yield Template(opening).substitute(
        name=_inert(name),
        virtual=counts[False],
        cruft=counts[True],
        faults=len(faults),
        fault_list="\n".join(map(_fault_html, faults)),
    )
    yield from _rows_html(_rows(document, text, options))
    yield closing


class _Repairs:
    """Both the repairs and the walk are in source order, so each kind pairs up one by one."""

    def __init__(self, repairs: Iterator[Repair]) -> None:
        self._unread = repairs
        self._read_to = -1
        kinds = ("virtual_start", "virtual_end", "cruft")
        self._pending: dict[str, deque[Repair]] = {kind: deque() for kind in kinds}

    def take(self, kind: str, node: Node, is_leaving: bool) -> Repair | None:
        """The repair behind this step of the walk, if there is one."""
        pending = self._pending.get(kind)
        if pending is None:
            return None
        offset = node.span[is_leaving]
        while not pending and self._read_to <= offset and (repair := next(self._unread, None)):
            self._pending[repair.kind].append(repair)
            self._read_to = repair.span[0]
        is_due = pending and pending[0].span[0] == offset
        if is_due and (not isinstance(node, Element) or pending[0].element == node.tag):
            return pending.popleft()
        return None


def _rows(document: Document, text: str, options: dict[str, Any]) -> Iterator[_Row]:
    repairs = _Repairs(repairs_of(text, options))
    row = _Row(1)
    for node, depth, is_leaving in walk(document):
        if len(row.tree) >= _MOST_NODES_IN_ROW:
            yield row
            row = _Row(row.line)
        kind, span, label = _describe(node, is_leaving)
        repair = repairs.take(kind, node, is_leaving)
        reason = _reason_html(repair, options["grammar"]) if repair else ""
        if kind.startswith("virtual") and not reason:
            continue  # The element is void or closes itself.
        if label:
            indent = min(depth, DEEPEST_INDENT)
            row.tree.append(
                f'<div class="node"><span style="padding-left:{indent}em">'
                f"{_span(kind, label)}</span>{reason}</div>"
            )
        first, *further = _lines(text[span[0] : span[1]]) if span else [label]
        row.source.append(_span(kind, first))
        for line in further:
            yield row
            row = _Row(row.line + 1, [_span(kind, line)])
    yield row


def _describe(node: Node, is_leaving: bool) -> tuple[str, tuple[int, int] | None, str]:
    """A step's kind, which is also its CSS class; its source, if any; and its line in the tree."""
    if not isinstance(node, Element):
        label = " ".join((node.text if node.kind == "text" else node.html)[:200].split())
        label = label[:_LONGEST_LABEL] + "…" * (len(label) > _LONGEST_LABEL)
        return node.kind, node.span, f"“{label}”" if node.kind == "text" and label else label
    tag = node.end_tag if is_leaving else node.start_tag
    label = f"</{node.tag}>" if is_leaving else f"<{node.tag}>"
    if tag is None:
        return "virtual_end" if is_leaving else "virtual_start", None, label
    return "tag", tag.span, "" if is_leaving else label


def _lines(source: str) -> list[str]:
    return source.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _inert(text: str) -> str:
    return escape(text).replace("\0", "\ufffd")


def _span(kind: str, text: str) -> str:
    return f'<span class="{kind}">{_inert(text)}</span>' if text else ""


def _reason_html(repair: Repair, grammar: Grammar) -> str:
    cited = ""
    if repair.rule:
        rule = grammar.rule(repair.rule)
        cited = f"<code>{_inert(rule.sentence)}</code> <cite>{_inert(rule.file)}:{rule.line}</cite>"
    return f'<span class="reason">{_inert(repair.message)}<br>{cited}</span>'


def _fault_html(fault: Finding) -> str:
    place = f'<a href="#L{fault.line}">{fault.line}:{fault.column}</a>'
    return f"<li>{place} {_inert(fault.message)} <cite>{fault.code}</cite></li>"


def _rows_html(rows: Iterator[_Row]) -> Iterator[str]:
    line = 0
    for row in rows:
        number = f'<a id="L{row.line}">{row.line}</a>' if row.line > line else "<a></a>"
        line = row.line
        yield (
            f'<div class="row">{number}<div class="source">{"".join(row.source)}</div>'
            f'<div class="tree">{"".join(row.tree)}</div></div>\n'
        )
