"""One self-contained page that shows a page's source beside its tree, and the rule for each repair.

Everything that comes from the page is escaped, and the report's policy forbids scripts and
requests besides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from tagloom import Document, Element, Grammar, Node, ParseError, Repair
from tagloom.tools._text import parse_decoded
from tagloom.tools._walk import DEEPEST_INDENT, walk
from tagloom.tools.check import check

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
    document, text = parse_decoded(page, options)
    faults = check(page, options)
    rows = _rows(document, text, options["grammar"])
    counts = Counter(repair.kind == "cruft" for repair in document.repairs)
    template = Template(files(__package__).joinpath("explain.html").read_text(encoding="utf-8"))
    return template.substitute(
        name=_inert(name),
        virtual=counts[False],
        cruft=counts[True],
        faults=len(faults),
        fault_list="\n".join(map(_fault_html, faults)),
        rows="\n".join(_rows_html(rows)),
    )


def _rows(document: Document, text: str, grammar: Grammar) -> list[_Row]:
    # Both the repairs and the walk are in source order, so each kind pairs up one by one.
    repairs: defaultdict[str, list[Repair]] = defaultdict(list)
    for repair in reversed(document.repairs):
        repairs[repair.kind].append(repair)

    rows = [_Row(1)]
    for node, depth, is_leaving in walk(document):
        if len(rows[-1].tree) >= _MOST_NODES_IN_ROW:
            rows.append(_Row(rows[-1].line))
        kind, span, label = _describe(node, is_leaving)
        reason = ""
        if pending := repairs[kind]:
            is_due = kind == "cruft" or (
                isinstance(node, Element) and pending[-1].element == node.tag
            )
            due_at = node.span[1] if is_leaving else node.span[0]
            if is_due and pending[-1].span[0] == due_at:
                reason = _reason_html(pending.pop(), grammar)
        if kind.startswith("virtual") and not reason:
            continue  # The element is void or closes itself.
        if label:
            indent = min(depth, DEEPEST_INDENT)
            rows[-1].tree.append(
                f'<div class="node"><span style="padding-left:{indent}em">'
                f"{_span(kind, label)}</span>{reason}</div>"
            )
        first, *further = _lines(text[span[0] : span[1]]) if span else [label]
        rows[-1].source.append(_span(kind, first))
        for line in further:
            rows.append(_Row(rows[-1].line + 1, [_span(kind, line)]))
    return rows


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


def _fault_html(fault: ParseError) -> str:
    place = f'<a href="#L{fault.line}">{fault.line}:{fault.column}</a>'
    return f"<li>{place} {_inert(fault.message)} <cite>{fault.code}</cite></li>"


def _rows_html(rows: list[_Row]) -> Iterator[str]:
    line = 0
    for row in rows:
        number = f'<a id="L{row.line}">{row.line}</a>' if row.line > line else "<a></a>"
        line = row.line
        yield (
            f'<div class="row">{number}<div class="source">{"".join(row.source)}</div>'
            f'<div class="tree">{"".join(row.tree)}</div></div>'
        )
