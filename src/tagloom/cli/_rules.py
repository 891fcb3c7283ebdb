"""The options of the commands that run filters."""

import argparse

from tagloom.cli._console import UsageError, describe
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.filters import Chain, Filter, RuleError, load_rules


def add_rule_options(parser: argparse.ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        required=required,
        metavar="FILE",
        help="apply the filters of a TOML rule file; may be given more than once",
    )
    add_parsing_options(parser)


def chain_of(args: argparse.Namespace, *further: Filter) -> Chain:
    """The rule files' filters and then the further ones. A faulty file is a usage error."""
    # What the command line leaves unsaid must not override the defaults of a user's Rewriter.
    options = {name: value for name, value in parsing_options(args).items() if value}
    if not args.limit:
        del options["limits"]
    try:
        return Chain(*map(load_rules, args.rules), *further, **options)
    except (OSError, RuleError) as error:
        raise UsageError(describe(error)) from None
