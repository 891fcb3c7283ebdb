"""Write a report on one page: its source beside its tree, with the rule behind each repair.

The report is one HTML file that needs nothing else. The page's own markup is only text in it.

examples:
  tagloom explain page.html -o report.html
  tagloom explain --grammar email newsletter.html -o report.html
"""

import argparse
import os
import sys
from pathlib import Path

from tagloom._io.atomic import refuse_to_replace, written_atomically
from tagloom.cli._console import UsageError
from tagloom.cli._inputs import Input, Inputs
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.tools.explain import report_pieces


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "page", nargs="?", metavar="PAGE", help="a page, gzipped or not (default: standard input)"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="where to write (default: the output)"
    )
    add_parsing_options(parser, grammar="html")


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    inputs = Inputs([] if args.page is None else [args.page])
    if len(inputs) != 1:
        raise UsageError(f"a report is about one page, but {args.page} has {len(inputs)}")

    def write_report(source: Input) -> None:
        if args.output is not None:
            try:
                refuse_to_replace(os.path.abspath(args.output), [source.location])
            except ValueError as error:
                raise UsageError(str(error)) from None
        pieces = report_pieces(source.name, source.read(options["limits"]), options)
        report = (piece.encode(errors="replace") for piece in pieces)
        if args.output is None:
            sys.stdout.buffer.writelines(report)
        else:
            with written_atomically(str(args.output)) as file:
                file.writelines(report)

    return inputs.process(write_report)
