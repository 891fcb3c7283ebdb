"""Edit pages, and change nothing else in them.

The rule files apply first, then the other edits. The result goes to standard output unless you
ask for a diff or for the files to be changed.

examples:
  tagloom edit page.html --remove .ad --set img loading=lazy
  tagloom edit templates/ --grammar jinja --rename-class .btn btn button --diff
  tagloom edit site/ --rules https.toml --in-place
"""

import argparse
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagloom._io.folders import url_under
from tagloom._limits import Limits
from tagloom.cli._console import INPUT_ERRORS, UsageError, describe
from tagloom.cli._diff import unified_diff
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._rules import add_rule_options, print_skipped_rules, reloader_of
from tagloom.cli._streams import OutputError
from tagloom.filters import Chain, stock
from tagloom.filters._trace import Tracer
from tagloom.rewrite import Rewriter

_NOT_THE_USERS = {"tagloom", *sys.stdlib_module_names}
_ASSIGNMENT = "NAME=VALUE"
# Each flag's stock filter, what follows its selector, and its help.
_EDITS: dict[str, tuple[Callable[..., object], tuple[str, ...], str]] = {
    "--remove": (stock.drop_elements, (), "remove the elements that match, with their contents"),
    "--set": (stock.set_attribute, (_ASSIGNMENT,), "set an attribute to text"),
    "--set-code": (stock.set_code, (_ASSIGNMENT,), "set one to template code, such as {{ nonce }}"),
    "--remove-attribute": (stock.remove_attribute, ("NAME",), "remove an attribute"),
    "--rename-attribute": (stock.rename_attribute, ("OLD", "NEW"), "rename an attribute"),
    "--add-class": (stock.add_class, ("NAME",), "add a class"),
    "--remove-class": (stock.remove_class, ("NAME",), "remove a class"),
    "--rename-class": (stock.rename_class, ("OLD", "NEW"), "rename a class"),
}


class _Edit(argparse.Action):
    """Collects the edits in the order of the command line."""

    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        args.edits = [*args.edits, (self.option_strings[0], values)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    edits = parser.add_argument_group("edits, each of which may be repeated")
    for flag, (_, names, purpose) in _EDITS.items():
        edits.add_argument(
            flag,
            action=_Edit,
            dest="edits",
            default=[],
            nargs=1 + len(names),
            metavar=("SELECTOR", *names),
            help=purpose,
        )
    parser.add_argument("--url", help="the URL of the page or folder, for rules that depend on it")
    parser.add_argument(
        "--context",
        metavar="TAG",
        help="read the files as fragments within this element; template suits any",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="print the changes as a unified diff")
    output.add_argument(
        "-i", "--in-place", action="store_true", help="change the files, each whole or not at all"
    )
    add_rule_options(parser, required=False)


def run(args: argparse.Namespace) -> int:
    chain = _chain_of(args)
    if args.skipped_rules:
        return print_skipped_rules(chain)
    inputs = Inputs(args.paths, args.grammar, writes=args.in_place)
    folders = [Path(path) for path in args.paths if os.path.isdir(path)]
    limits = Limits(**dict(args.limit))
    tracer = Tracer(lambda line: print(f"tagloom: {line}", file=sys.stderr))

    def edit(source: Input) -> None:
        url = args.url and _url_of(source, args.url, folders)
        filters = chain
        if args.trace:
            tracer.subject, filters = source.name, tracer.traced(chain)
            if url and not chain.applies_to(url):
                tracer.note(url, "passed over: no filter applies to its URL")
        with _filter_faults_as_errors():
            if not (args.diff or args.in_place):
                with source.open() as file:
                    sys.stdout.buffer.writelines(filters.stream(file, url=url))
                return
            old = source.read_text(limits, args.encoding)
            new = filters.rewrite(old, url=url)
        if args.diff:
            sys.stdout.buffer.write(unified_diff(source.name, old, new))
        elif new != old:
            source.replace(new, old)

    return inputs.process(edit)


def _chain_of(args: argparse.Namespace) -> Chain:
    rules = reloader_of(args).chain
    options: dict[str, Any] = {**rules._options}
    if args.context is not None:
        options["context"] = args.context
    try:
        return Chain(rules, *_own_edits(args), **options)
    except ValueError as error:
        raise UsageError(describe(error)) from None


def _url_of(source: Input, url: str, folders: list[Path]) -> str:
    for folder in folders:
        if source.path and source.path.is_relative_to(folder):
            return url_under(url, source.path.relative_to(folder).as_posix())
    return url


def _own_edits(args: argparse.Namespace) -> list[Rewriter]:
    rewriter = Rewriter()
    for flag, arguments in args.edits:
        for argument in arguments:
            if re.search("[\ud800-\udfff]", argument):  # how Python passes on undecodable bytes
                raise UsageError(
                    f"{os.fsencode(argument)!r} is not text in the locale's encoding, "
                    f"{sys.getfilesystemencoding()}; set LC_ALL to match, or use a rule file"
                )
        add_to, names, _ = _EDITS[flag]
        if names == (_ASSIGNMENT,):
            name, equals, value = arguments[1].partition("=")
            if not equals:
                raise UsageError(f"{name!r} is not NAME=VALUE, such as loading=lazy or hidden=")
            arguments = [arguments[0], name, value]
        rewriter._label = flag
        add_to(rewriter, *arguments)
    return [rewriter] if args.edits else []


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
        if isinstance(error, BrokenPipeError | OutputError) or (
            isinstance(error, INPUT_ERRORS) and not places
        ):
            raise
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"a filter failed{''.join(places[-1:])}: {cause}") from None
