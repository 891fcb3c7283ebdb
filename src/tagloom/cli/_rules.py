"""The options of the commands that run filters."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from tagloom.cli._console import SUCCESS, UsageError, describe, printable
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.filters import Chain, RuleError
from tagloom.filters._reloading import Reloader
from tagloom.filters._rules import load_watched
from tagloom.filters._stages import Stages


def add_rule_options(parser: argparse.ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        required=required,
        metavar="FILE",
        help="apply the filters of a TOML rule file; may be given more than once",
    )
    parser.add_argument(
        "--trace", action="store_true", help="say on standard error which rule changed what"
    )
    parser.add_argument(
        "--skipped-rules",
        action="store_true",
        help="only print the rules of filter lists that cannot be applied, and why",
    )
    add_parsing_options(parser)


def reloader_of(args: argparse.Namespace) -> Reloader:
    """The rule files' filters. A faulty file is a usage error."""
    # What the command line leaves unsaid must not override the defaults of a user's Rewriter.
    options = {name: value for name, value in parsing_options(args).items() if value}
    if not args.limit:
        del options["limits"]

    def load(watch: Callable[[Path], object]) -> Chain:
        chain = Chain(*(load_watched(path, watch) for path in args.rules), **options)
        for rules in Stages(chain, None).filter_lists:
            if rules.skipped and not args.skipped_rules:
                print(printable(f"tagloom: {rules}; --skipped-rules lists them"), file=sys.stderr)
            elif not rules.applied and not rules.skipped:  # as a failed download leaves it
                print(printable(f"tagloom: {rules}; the list is empty"), file=sys.stderr)
        return chain

    try:
        return Reloader(load)
    except (OSError, RuleError) as error:
        raise UsageError(describe(error)) from None


def print_skipped_rules(chain: Chain) -> int:
    for rules in Stages(chain, None).filter_lists:
        for rule in rules.skipped:
            print(printable(f"{rule.file}:{rule.line}: {rule.reason}: {rule.text}"))
    return SUCCESS
