"""Indent pages, and write out the tags that they leave to the parser.

The rendered text stays the same, and so does everything in pre, textarea and script. A page keeps
its encoding and its line ends. Formatting it again changes nothing.

examples:
  tagloom fmt page.html
  tagloom fmt --mark page.html
  tagloom fmt --in-place --grammar jinja templates/
"""

import argparse
import sys

from tagloom.cli._console import FAILURE, UsageError
from tagloom.cli._diff import unified_diff
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.tools.fmt import format_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--indent", type=int, choices=range(9), default=2, metavar="N", help="spaces a level (2)"
    )
    parser.add_argument(
        "--mark", action="store_true", help="put a comment after supplied tags and before cruft"
    )
    parser.add_argument("--no-supply", action="store_true", help="write no tags, only white space")
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("--in-place", action="store_true", help="change the files themselves")
    destination.add_argument(
        "--diff", action="store_true", help="show the changes, and exit with 1 if there are any"
    )
    add_parsing_options(parser, grammar="html")


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    inputs = Inputs(args.paths, args.grammar)
    if args.in_place and any(source.path is None for source in inputs):
        raise UsageError("standard input cannot be changed in place")
    differing = []

    def reformat(source: Input) -> None:
        page = source.read_text(options["limits"], args.encoding)
        formatted = format_page(
            page, options, indent=args.indent, supply=not args.no_supply, mark=args.mark
        )
        if not args.diff and not args.in_place:
            sys.stdout.buffer.write(formatted)
        elif formatted != page and args.in_place:
            source.replace(formatted)
        elif formatted != page:
            differing.append(source)
            sys.stdout.buffer.write(unified_diff(source.name, page, formatted))

    status = inputs.process(reformat)
    return FAILURE if differing else status
