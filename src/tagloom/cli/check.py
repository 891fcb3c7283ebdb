"""Report unclosed, misnested, stray and misplaced tags, missing quotes and other faults.

Each file's template language is known by its name, its marks and its neighbours.

--fix writes missing end tags and drops stray ones, and touches nothing else. It never changes
the tree that a browser builds; what cannot be fixed so is left, and reported.

examples:
  tagloom check .
  tagloom check --grammar jinja --ignore misplaced-start-tag templates/
  tagloom check --output-format sarif . > tagloom.sarif
  tagloom check --diff page.html
"""

import argparse
import sys
from collections import Counter
from typing import NamedTuple

import tagloom
from tagloom.cli._console import FAILURE, UsageError, counted, report
from tagloom.cli._diff import unified_diff
from tagloom.cli._findings import Finding, FindingPrinter, add_output_options
from tagloom.cli._inputs import Input, add_jobs, add_paths
from tagloom.cli._languages import GUESSED, Languages, other_format
from tagloom.cli._options import add_parsing_options
from tagloom.cli._project import add_project_options
from tagloom.cli._settings import known_codes
from tagloom.tools._text import text_of
from tagloom.tools.check import CODES


class _Outcome(NamedTuple):
    findings: list[Finding]
    # The text that they are about, if that is to be shown.
    text: str
    # The page before and after, if it is to be fixed and has changed or is to be printed.
    versions: tuple[bytes, bytes] | None
    why_left: str | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_output_options(parser)
    parser.add_argument(
        "--json",
        action="store_const",
        const="json",
        dest="output_format",
        help="the same as --output-format json",
    )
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
    add_jobs(parser)
    add_project_options(parser)
    add_parsing_options(parser, default=GUESSED)


def run(args: argparse.Namespace) -> int:
    if args.diff and args.output_format != "text":
        raise UsageError(f"--diff cannot be printed as {args.output_format.upper()}")
    fixes = args.fix or args.diff
    is_filter = args.fix and "-" in (args.paths or ["-"])
    languages = Languages(args)
    inputs = languages.inputs(is_cautious=fixes, writes=fixes and not args.diff and not is_filter)
    # Where the output is a diff or a page, the findings are only messages.
    output = sys.stderr if args.diff or is_filter else sys.stdout
    printer = FindingPrinter(args.output_format, output, CODES)
    totals: Counter[str] = Counter()

    def examine(source: Input) -> _Outcome:
        page = fixed = languages.read(source)
        options, choices = languages.options_for(source, page), languages.choices_for(source)
        ignore = choices.ignore.union(args.ignore)
        found = tagloom.check(page, ignore=ignore, **options)
        why_left = None
        if fixes and not all(each.is_warning for each in found):
            from tagloom.tools.fix import why_left as find_obstacle

            why_left = other_format(source, options) or find_obstacle(page, **options)
            fixed = page if why_left else tagloom.fix(page, ignore=ignore, **options)
        current = page if args.diff else fixed
        if current != page:
            found = tagloom.check(current, ignore=ignore, **options)
        findings = [
            Finding(
                f.line, f.column, f.code, f.message, f.is_warning and f.code not in choices.faults
            )
            for f in found
        ]
        text = text_of(current, options) if findings and printer.shows_source else ""
        is_wanted = fixed != page or (args.fix and source.path is None)
        return _Outcome(findings, text, (page, fixed) if is_wanted else None, why_left)

    def act(source: Input, outcome: _Outcome) -> None:
        if outcome.versions:
            page, fixed = outcome.versions
            if args.diff:
                sys.stdout.buffer.write(unified_diff(source.name, page, fixed))
                sys.stdout.flush()
            elif source.path is None:
                sys.stdout.buffer.write(fixed)
            else:
                source.replace(fixed, page)
            totals["to fix" if args.diff else "fixed"] += fixed != page
        printer.add(source.name, outcome.findings, outcome.text)
        if outcome.why_left:
            report(f"{source.name}: not fixed: {outcome.why_left}")

    with printer:
        status = inputs.process_on_cores(examine, act, args.jobs)
        printer.has_failures = bool(status)
    if sys.stderr.isatty() or totals["fixed"]:
        changes = "".join(f", {totals[key]} {key}" for key in ("fixed", "to fix") if totals[key])
        warned = f", {counted(printer.warnings, 'warning')}" if printer.warnings else ""
        files, found = counted(len(inputs), "file"), counted(printer.faults, "finding")
        print(f"{files} checked{changes}: {found}{warned}", file=sys.stderr)
    return FAILURE if printer.faults else status


def _codes(text: str) -> frozenset[str]:
    try:
        return known_codes(tuple(text.replace(",", " ").split()))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
