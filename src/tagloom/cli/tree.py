"""Show the tree of each page: as an outline, as HTML or as JSON.

In the outline, + marks a virtual tag, one that the page lacks and the parser supplied, and
! marks cruft, which a grammar keeps although it fits nowhere.

examples:
  tagloom tree page.html
  tagloom tree --grammar jinja templates/base.html
  echo '<b>one<p>two</b>' | tagloom tree --html
"""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

import tagloom
from tagloom import Doctype, Document, Element, Instruction, Node
from tagloom._vocabulary import VOID
from tagloom.cli._console import in_colour, paint, printable, to_json
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.cli._streams import write_painted
from tagloom.tools._walk import DEEPEST_INDENT, walk

_LONGEST_EXCERPT = 72


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--html", action="store_true", help="print HTML, as a browser serializes it")
    form.add_argument("--json", action="store_true", help="print one line of JSON for each page")
    form.add_argument(
        "--full", action="store_true", help="in the outline, keep long text and white space"
    )
    add_parsing_options(parser)


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    inputs = Inputs(args.paths, args.grammar)
    void = options["grammar"].void_elements if options["grammar"] else VOID

    def show(source: Input) -> None:
        document = tagloom.parse(source.read(options["limits"]), **options)
        if args.html:
            print(document.html)
        elif args.json:
            sys.stdout.writelines(_json_pieces(document, source.name))
        else:
            if len(inputs) > 1:
                print(f"==> {printable(source.name)} <==")
            colour = in_colour(sys.stdout)
            for depth, line, style in _outline(document, void, args.full):
                line = paint(printable(line), style, colour) if style else printable(line)
                level = f"[{depth}] " if depth > DEEPEST_INDENT else ""
                write_painted(sys.stdout, f"{'  ' * min(depth, DEEPEST_INDENT)}{level}{line}\n")

    return inputs.process(show)


def _outline(
    document: Document, void: frozenset[str], full: bool
) -> Iterator[tuple[int, str, str | None]]:
    """The depth, text and style of each line."""

    def shortened(text: str) -> str:
        return text if full or len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "…"

    def quoted(text: str) -> str:
        return to_json(shortened(text))

    for node, depth, is_leaving in walk(document):
        if not isinstance(node, Element):
            if node.kind != "text":
                markup = shortened(node.html).replace("\n", "\\n")
                yield (
                    (depth, f"!{markup}", "red") if node.kind == "cruft" else (depth, markup, "dim")
                )
            elif full or node.text.strip(" \t\n\f\r"):
                yield depth, quoted(node.text), None
        elif not is_leaving:
            attributes = "".join(f" {name}={quoted(value)}" for name, value in node.attrs.items())
            tag = f"<{node.tag}{attributes}>"
            yield (depth, f"+{tag}", "yellow") if node.start_tag is None else (depth, tag, "cyan")
        elif node.end_tag is None and not _takes_no_end_tag(node, void):
            yield depth, f"+</{node.tag}>", "yellow"


def _takes_no_end_tag(element: Element, void: frozenset[str]) -> bool:
    if element.namespace == "html" and element.tag in void:
        return True
    return element.start_tag is not None and element.start_tag.self_closing and not element.children


def _json_pieces(document: Document, name: str) -> Iterator[str]:
    """Written piece by piece, because the json module would recurse on a deep tree."""

    def opening(fields: dict[str, Any]) -> str:
        return to_json(fields)[:-1] + ', "children": ['

    yield opening({"kind": "document", "file": name, "encoding": document.encoding})
    separator = ""
    for node, _, is_leaving in walk(document):
        if is_leaving:
            yield "]}"
            separator = ", "
        elif isinstance(node, Element):
            yield separator + opening(_fields(node))
            separator = ""
        else:
            yield separator + to_json(_fields(node))
            separator = ", "
    yield "]}\n"


def _fields(node: Node) -> dict[str, Any]:
    fields: dict[str, Any] = {"kind": node.kind, "line": node.line, "column": node.column}
    if isinstance(node, Element):
        return fields | {
            "tag": node.tag,
            "namespace": node.namespace,
            "attrs": dict(node.attrs),
            "virtual_start": node.start_tag is None,
            "virtual_end": node.end_tag is None,
        }
    if isinstance(node, Doctype):
        return fields | {
            "name": node.name,
            "public_id": node.public_id,
            "system_id": node.system_id,
        }
    if isinstance(node, Instruction):
        fields["target"] = node.target
    return fields | {"text": node.html if node.kind == "cruft" else node.text}
