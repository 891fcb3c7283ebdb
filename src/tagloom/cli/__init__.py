"""The `tagloom` command.

Each subcommand is the module of its name, imported only when it runs. Its docstring is its help,
`add_arguments(parser)` declares its options, and `run(args)` returns the exit status. The modules
whose names start with an underscore hold what all commands have in common.
"""

import argparse
import contextlib
import gc
import importlib
import signal
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from tagloom.cli._console import FAILURE, INPUT_ERRORS, UsageError, describe, inert, report
from tagloom.cli._signals import Terminated, signals_as_interrupts
from tagloom.cli._streams import guarded_output, stand_in_for_closed_streams, write_painted

COMMANDS = {
    "tree": "show the tree of a page",
    "select": "print what a CSS selector matches",
    "check": "report faults in markup, and fix those that are safe to fix",
    "fmt": "indent a page without changing its rendered text",
    "score": "measure how complex a page's markup is",
    "explain": "write a report that shows each repair and its rule",
    "tokens": "print a page's tokens as JSON Lines",
    "edit": "edit pages, and change nothing else in them",
    "proxy": "run a proxy that filters pages",
    "links": "list the links of pages and WARC archives, or find a site's dead ones",
    "extract": "turn pages and WARC archives into records, by a schema",
}

# A shell reports a process that a signal has ended as this plus the signal's number.
_SIGNALLED = 128
_PIPE_CLOSED = _SIGNALLED + 13
# Marks an argument after `--`. No real argument can have this character.
_OPERAND = "\0"


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    stand_in_for_closed_streams()
    try:
        with signals_as_interrupts(), _seldom_collecting():
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        report(str(stop.code))  # from sys.exit("why") in a user's filter
        return FAILURE
    except KeyboardInterrupt as stop:
        return _SIGNALLED + (stop.number if isinstance(stop, Terminated) else signal.SIGINT)
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (*INPUT_ERRORS, ImportError) as error:
        report(describe(error))
        return FAILURE


@contextlib.contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Modules stay, and most of a file's objects die with it: few searches for cycles pay."""
    thresholds = gc.get_threshold()
    gc.set_threshold(20_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _dispatch(argv: list[str]) -> int:
    name = _choose_command(argv[:1])
    command = importlib.import_module(f"{__name__}.{name}")
    description, heading, examples = (command.__doc__ or "").partition("\nexamples:\n")
    parser = _Parser(
        prog=f"tagloom {name}",
        description=description,
        epilog=(heading + examples).strip(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    args = _parse(parser, argv[1:])
    try:
        with guarded_output():
            status: int = command.run(args)
    except UsageError as error:
        parser.error(str(error))
    return status


def _parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Options may follow paths, but not `--`. On its own, argparse allows only one of the two."""
    end = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_intermixed_args(argv[:end] + [_OPERAND + each for each in argv[end + 1 :]])

    def unmarked(value: object) -> object:
        if isinstance(value, list):
            return list(map(unmarked, value))
        return value.removeprefix(_OPERAND) if isinstance(value, str) else value

    return argparse.Namespace(**{name: unmarked(value) for name, value in vars(args).items()})


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(inert(message.replace(_OPERAND, "")))

    def print_help(self, file: object = None) -> None:
        _print_whole(self.format_help())


def _print_whole(text: str) -> None:
    """argparse's own printing passes over a failed write."""
    with guarded_output():
        write_painted(sys.stdout, text)


def _choose_command(argv: list[str]) -> str:
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="tagloom",
        usage="%(prog)s [--help] [--version] COMMAND ...",
        description=f"Parse, repair, rewrite and mine HTML.\n\ncommands:\n{listing}",
        epilog="Run `tagloom COMMAND --help` for a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("command", nargs="?", choices=COMMANDS, help=argparse.SUPPRESS)
    args = parser.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        _print_whole(f"tagloom {version('tagloom')}\n")
        parser.exit()
    if args.command is None:
        parser.exit(2, parser.format_help())
    return str(args.command)
