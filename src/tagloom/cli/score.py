"""Measure how complex each page's markup is, and show which elements make it so.

An element's size is its characters of source, without white space and comments. The score is the
sum of all sizes divided by N ln N, where N is the size of <html>: it grows with nesting, and
hardly with length.

examples:
  tagloom score page.html
  tagloom score --json site/
"""

import argparse
import dataclasses
import html

from tagloom.cli._console import printable, to_json
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.tools._text import parse_decoded
from tagloom.tools.score import Score, score

_HEADINGS = ("Element", "Nesting", "Count", "Size", "Average")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--html", action="store_true", help="print an HTML table for each page")
    form.add_argument("--json", action="store_true", help="print one line of JSON for each page")
    add_parsing_options(parser, grammar="html")


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    render = _as_html if args.html else _as_json if args.json else _as_text

    def show(source: Input) -> None:
        print(render(source.name, score(*parse_decoded(source.read(options["limits"]), options))))

    return Inputs(args.paths, args.grammar).process(show)


def _title(name: str, result: Score) -> str:
    return f"{printable(name)}: score {result.score:.3f}, depth {result.depth}"


def _cells(result: Score) -> list[tuple[object, ...]]:
    return [
        (printable(tag), row.nesting, row.count, row.size, row.size // row.count)
        for tag, row in result.rows.items()
    ]


def _as_text(name: str, result: Score) -> str:
    lines = ("{:16}{:>8}{:>9}{:>12}{:>10}".format(*row) for row in [_HEADINGS, *_cells(result)])
    return "\n".join([_title(name, result), *lines])


def _as_html(name: str, result: Score) -> str:
    def line(tag: str, cells: tuple[object, ...]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    title = _title(name.encode(errors="replace").decode(), result)
    caption = f"<table>\n<caption>{html.escape(title)}</caption>"
    rows = (line("td", cells) for cells in _cells(result))
    return "\n".join([caption, line("th", _HEADINGS), *rows, "</table>"])


def _as_json(name: str, result: Score) -> str:
    fields = {"file": name, **dataclasses.asdict(result), "score": round(result.score, 3)}
    return to_json(fields)
