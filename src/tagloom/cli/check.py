"""Report unclosed, misnested, stray and misplaced tags, missing quotes and other faults.

--fix writes missing end tags and drops stray ones, and touches nothing else. It never changes
the tree that a browser builds; what cannot be fixed so is left, and reported.

examples:
  tagloom check site/
  tagloom check --grammar jinja --ignore misplaced-start-tag templates/
  tagloom check --diff page.html
"""

import argparse
import json
import re
import sys
import unicodedata
from collections import Counter
from typing import TextIO

from tagloom import ParseError
from tagloom._error_codes import ERROR_CODES
from tagloom.cli._console import FAILURE, UsageError, counted, in_colour, paint, printable, report
from tagloom.cli._diff import unified_diff
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.cli._streams import write_painted
from tagloom.tools._text import parse_decoded
from tagloom.tools.check import check
from tagloom.tools.fix import fix

# Characters of a long source line that are shown on each side of a fault.
_CONTEXT = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each finding")
    parser.add_argument(
        "--ignore",
        action="extend",
        default=[],
        type=_codes,
        metavar="CODE[,CODE]",
        help="neither report nor fix findings with these codes",
    )
    parser.add_argument(
        "--fix", action="store_true", help="fix files in place, or standard input to the output"
    )
    parser.add_argument("--diff", action="store_true", help="show the fixes, and change no file")
    add_parsing_options(parser, grammar="html")


def run(args: argparse.Namespace) -> int:
    if args.json and args.diff:
        raise UsageError("--diff cannot be printed as JSON")
    options = parsing_options(args)
    totals: Counter[str] = Counter()

    def check_file(source: Input) -> None:
        page = source.read_text(options["limits"], args.encoding)
        fixed = fix(page, options, args.ignore) if args.fix or args.diff else page
        # Where the output is a diff or a page, the findings are only messages.
        output = sys.stderr if args.diff or (args.fix and source.path is None) else sys.stdout
        if args.diff:
            sys.stdout.buffer.write(unified_diff(source.name, page, fixed))
            sys.stdout.flush()
        elif args.fix and source.path is None:
            sys.stdout.buffer.write(fixed)
        elif fixed != page:
            source.replace(fixed)
        totals["to fix" if args.diff else "fixed"] += fixed != page

        current = page if args.diff else fixed
        faults = check(current, options, args.ignore)
        if faults:
            text = parse_decoded(current, options)[1]
            totals["findings"] += len(faults)
            totals["templates"] += "{%" in text and not options["grammar"].delimiters
            _print_findings(source.name, text, faults, output, as_json=args.json)

    inputs = Inputs(args.paths, args.grammar)
    status = inputs.process(check_file)
    if sys.stderr.isatty() or totals["fixed"]:
        changes = "".join(f", {totals[key]} {key}" for key in ("fixed", "to fix") if totals[key])
        files, found = counted(len(inputs), "file"), counted(totals["findings"], "finding")
        print(f"{files} checked{changes}: {found}", file=sys.stderr)
    if totals["templates"]:
        report("for Jinja, Django or Liquid templates, pass --grammar jinja")
    return FAILURE if totals["findings"] else status


def _codes(text: str) -> list[str]:
    codes = text.lower().replace(",", " ").split()
    for code in codes:
        if code not in ERROR_CODES:
            raise argparse.ArgumentTypeError(
                f"there is no code {code!r}; a finding ends with its code, in brackets"
            )
    return codes


def _print_findings(
    name: str, text: str, faults: list[ParseError], output: TextIO, *, as_json: bool
) -> None:
    lines = re.split("\r\n?|\n", text) if output.isatty() and not as_json else []
    colour = in_colour(output)
    for fault in faults:
        write_painted(
            output, (_as_json(name, fault) if as_json else _as_text(name, fault, colour)) + "\n"
        )
        if lines:
            write_painted(output, _excerpt(lines[fault.line - 1], fault.column, colour) + "\n")


def _as_text(name: str, fault: ParseError, colour: bool) -> str:
    place = paint(f"{printable(name)}:{fault.line}:{fault.column}:", "bold", colour)
    return f"{place} {printable(fault.message)} {paint(f'[{fault.code}]', 'dim', colour)}"


def _as_json(name: str, fault: ParseError) -> str:
    fields = {key: getattr(fault, key) for key in ("line", "column", "code", "message")}
    return json.dumps({"file": name, **fields})


def _excerpt(line: str, column: int, colour: bool) -> str:
    """The source line, and a caret under the column."""
    index = column - 1
    before, after = line[max(0, index - _CONTEXT) : index].lstrip(), line[index : index + _CONTEXT]
    width = sum(
        (not unicodedata.combining(character)) + (unicodedata.east_asian_width(character) in "WF")
        for character in before
    )
    shown = printable(before + after).replace("\t", " ")
    return f"    {shown}\n    {' ' * width}{paint('^', 'red', colour)}"
