"""Print the HTML, the text or an attribute of each element that a CSS selector matches.

examples:
  tagloom select 'a[href]' page.html
  tagloom select --attr href 'a[href^="https:"]' site/
  tagloom select --text --first h1 --with-filename site/
"""

import argparse
import re

import tagloom
from tagloom.cli._console import UsageError, printable
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help="a CSS selector")
    add_paths(parser)
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "-t", "--text", action="store_true", help="print each match's text, on one line"
    )
    part.add_argument(
        "-a", "--attr", metavar="NAME", help="print this attribute of each match that has it"
    )
    parser.add_argument(
        "--hidden", action="store_true", help="with --text, keep the text of hidden elements"
    )
    parser.add_argument("--first", action="store_true", help="only each page's first match")
    parser.add_argument(
        "-H", "--with-filename", action="store_true", help="put file:line:column before each match"
    )
    add_parsing_options(parser)


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    try:
        tagloom.parse(b"").select(args.selector)
    except ValueError as error:
        raise UsageError(str(error)) from None

    def show(source: Input) -> None:
        matches = tagloom.parse(source.read(options["limits"]), **options).select(args.selector)
        for element in matches[: 1 if args.first else None]:
            if args.attr is not None:
                value = element.attrs.get(args.attr)
            elif args.text:
                value = re.sub(
                    r"[\t\n\f\r ]+", " ", element.readable_text(hidden=args.hidden)
                ).strip(" ")
            else:
                value = element.html
            if value is not None and args.with_filename:
                print(f"{printable(source.name)}:{element.line}:{element.column}: {value}")
            elif value is not None:
                print(value)

    return Inputs(args.paths, args.grammar).process(show)
