"""Indent pages and templates, without changing the text that they render.

Each file's template language is known by its name, its marks and its neighbours. A template gets
only white space; a plain page also gets the tags that it leaves to the parser. A file keeps its
encoding and its line ends. Formatting it again changes nothing.

examples:
  tagloom fmt page.html
  tagloom fmt --check .
  tagloom fmt --in-place --grammar jinja templates/
"""

import argparse
import io
import itertools
import operator
import sys
from typing import NamedTuple

from tagloom.cli._console import FAILURE, UsageError, report
from tagloom.cli._findings import Finding, FindingPrinter, add_output_options
from tagloom.cli._inputs import Input, add_jobs, add_paths
from tagloom.cli._languages import GUESSED, Languages, other_format
from tagloom.cli._options import add_parsing_options
from tagloom.cli._project import add_project_options
from tagloom.cli._settings import INDENTS
from tagloom.tools.fmt import INDENT, DoubtError, format_page

_CODE, _MESSAGE = "unformatted", "fmt would change this file"


class _Outcome(NamedTuple):
    page: bytes
    formatted: bytes
    why_left: str | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--indent", type=int, choices=INDENTS, metavar="N", help=f"spaces a level ({INDENT})"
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
    parser.add_argument(
        "--check",
        action="store_true",
        help="change nothing; name the files that would change, and exit with 1 if there are any",
    )
    add_output_options(parser)
    add_jobs(parser)
    add_project_options(parser)
    add_parsing_options(parser, default=GUESSED)


def run(args: argparse.Namespace) -> int:
    lists = args.check and not args.diff
    if args.output_format != "text" and not lists:
        raise UsageError("--output-format is for --check")
    # --check outweighs --in-place, so that it can be added to the hook's command line.
    writes = args.in_place and not args.check
    prints_pages = not (writes or args.diff or args.check)
    languages = Languages(args)
    inputs = languages.inputs(is_cautious=True, writes=writes)
    printer = FindingPrinter(args.output_format, sys.stdout, {_CODE: _MESSAGE})
    differing = []

    def reformat(source: Input) -> _Outcome:
        page = languages.read(source)
        options = languages.options_for(source, page)
        if not prints_pages and (why_left := other_format(source, options)):
            return _Outcome(page, page, why_left)
        indents = (args.indent, languages.choices_for(source).indent, INDENT)
        indent = next(each for each in indents if each is not None)
        try:
            formatted = format_page(
                page, options, indent=indent, supply=not args.no_supply, mark=args.mark
            )
        except DoubtError as doubt:
            return _Outcome(page, page, str(doubt))
        return _Outcome(page, formatted, None)

    def act(source: Input, outcome: _Outcome) -> None:
        page, formatted, why_left = outcome
        if why_left:
            report(f"{source.name}: not formatted: {why_left}")
        if prints_pages:
            sys.stdout.buffer.write(formatted)
        elif formatted != page and writes:
            source.replace(formatted, page)
        elif formatted != page:
            differing.append(source)
            if lists:
                printer.add(source.name, [_first_change(page, formatted)])
            else:
                from tagloom.cli._diff import unified_diff

                sys.stdout.buffer.write(unified_diff(source.name, page, formatted))

    with printer:
        status = inputs.process_on_cores(reformat, act, args.jobs)
        printer.has_failures = bool(status)
    return FAILURE if differing else status


def _first_change(page: bytes, formatted: bytes) -> Finding:
    same = itertools.takewhile(bool, map(operator.eq, io.BytesIO(page), io.BytesIO(formatted)))
    return Finding(sum(same) + 1, 1, _CODE, _MESSAGE)
