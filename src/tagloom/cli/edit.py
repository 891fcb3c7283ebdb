"""Edit pages, and change nothing else in them.

The rule files apply first, then --remove and --set. The result goes to standard output unless you
ask for a diff or for the files to be changed.

examples:
  tagloom edit page.html --remove .ad --set img loading=lazy
  tagloom edit site/ --rules https.toml --diff
  tagloom edit site/ --rules https.toml --in-place
"""

import argparse
import itertools
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagloom._io.folders import url_under
from tagloom._limits import Limits
from tagloom.cli._console import INPUT_ERRORS, UsageError, describe
from tagloom.cli._diff import unified_diff
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._rules import add_rule_options, chain_of
from tagloom.filters import stock
from tagloom.rewrite import Rewriter

_NOT_THE_USERS = {"tagloom", *sys.stdlib_module_names}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--remove",
        action="append",
        default=[],
        metavar="SELECTOR",
        help="remove the elements that match, with their contents",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        nargs=2,
        metavar=("SELECTOR", "NAME=VALUE"),
        help="set an attribute on the elements that match",
    )
    parser.add_argument("--url", help="the URL of the page or folder, for rules that depend on it")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="print the changes as a unified diff")
    output.add_argument(
        "-i", "--in-place", action="store_true", help="change the files, each whole or not at all"
    )
    add_rule_options(parser, required=False)


def run(args: argparse.Namespace) -> int:
    chain = chain_of(args, *_own_edits(args))
    inputs = Inputs(args.paths, args.grammar, writes=args.in_place)
    folders = [Path(path) for path in args.paths if os.path.isdir(path)]
    limits = Limits(**dict(args.limit))

    def edit(source: Input) -> None:
        url = args.url and _url_of(source, args.url, folders)
        with _filter_faults_as_errors():
            if not (args.diff or args.in_place):
                with source.open() as file:
                    sys.stdout.buffer.writelines(chain.stream(file, url=url))
                return
            old = source.read_text(limits, args.encoding)
            new = chain.rewrite(old, url=url)
        if args.diff:
            sys.stdout.buffer.write(unified_diff(source.name, old, new))
        elif new != old:
            source.replace(new, old)

    return inputs.process(edit)


def _url_of(source: Input, url: str, folders: list[Path]) -> str:
    for folder in folders:
        if source.path and source.path.is_relative_to(folder):
            return url_under(url, source.path.relative_to(folder).as_posix())
    return url


def _own_edits(args: argparse.Namespace) -> list[Rewriter]:
    if not (args.remove or args.set):
        return []
    for argument in itertools.chain(args.remove, *args.set):
        if re.search("[\ud800-\udfff]", argument):  # how Python passes on undecodable bytes
            raise UsageError(
                f"{os.fsencode(argument)!r} is not text in the locale's encoding, "
                f"{sys.getfilesystemencoding()}; set LC_ALL to match, or use a rule file"
            )
    rewriter = Rewriter()
    try:
        for selector in args.remove:
            stock.drop_elements(rewriter, selector)
        for selector, assignment in args.set:
            name, equals, value = assignment.partition("=")
            if not equals:
                raise UsageError(
                    f"{assignment!r} is not NAME=VALUE, such as loading=lazy or hidden="
                )
            stock.set_attribute(rewriter, selector, name, value)
    except ValueError as error:
        raise UsageError(describe(error)) from None
    return [rewriter]


@contextmanager
def _filter_faults_as_errors() -> Iterator[None]:
    """A user's filter may raise anything. That fails one page, and says where it was raised."""
    try:
        yield
    except Exception as error:
        places = [
            f" at {frame.f_code.co_filename}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_USERS
        ]
        if isinstance(error, BrokenPipeError) or (isinstance(error, INPUT_ERRORS) and not places):
            raise
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"a filter failed{''.join(places[-1:])}: {cause}") from None
