"""Print each token of a page as one line of JSON.

examples:
  tagloom tokens page.html
  tagloom tokens --errors page.html | jq 'select(.kind == "error")'
  tagloom tokens --balanced --with-filename site/
"""

import argparse
import sys
from typing import Any

import tagloom
from tagloom.cli._console import to_json
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--balanced",
        action="store_true",
        help="give every element a start and an end tag, and mark the virtual ones",
    )
    parser.add_argument("--errors", action="store_true", help="print parse errors too")
    parser.add_argument(
        "-H",
        "--with-filename",
        action="store_true",
        help="name the file on each line (the default with several files)",
    )
    add_parsing_options(parser)


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    inputs = Inputs(args.paths, args.grammar)

    def show(source: Input) -> None:
        common = {"file": source.name} if args.with_filename or len(inputs) > 1 else {}
        printer = _ErrorPrinter(common) if args.errors else _Printer(common)
        with source.open() as file:
            tagloom.Parser(events=printer, balanced=args.balanced, **options).parse(file)

    return inputs.process(show)


class _Printer:
    def __init__(self, common: dict[str, str]) -> None:
        self._common = common

    def _print(self, record: dict[str, Any]) -> None:
        sys.stdout.write(to_json(self._common | record) + "\n")

    def _token(self, token: tagloom.Token) -> None:
        record: dict[str, Any] = {"kind": token.kind, "name": token.name}
        if token.kind == "start_tag":
            record |= {"attrs": token.attrs, "self_closing": token.self_closing}
        elif token.kind == "doctype":
            record |= {"public_id": token.public_id, "system_id": token.system_id}
        elif token.text is not None:
            record["text"] = token.text
        if token.container:
            record["container"] = token.container
        if token.virtual:
            record["virtual"] = True
        self._print(record | {"line": token.line, "column": token.column, "span": token.span})

    doctype = start_tag = end_tag = text = comment = instruction = cruft = _token


class _ErrorPrinter(_Printer):
    def error(self, error: tagloom.ParseError) -> None:
        self._print(
            {
                "kind": "error",
                "code": error.code,
                "message": error.message,
                "line": error.line,
                "column": error.column,
            }
        )
