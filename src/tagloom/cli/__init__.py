"""The `tagloom` command.

Each subcommand is the module of its name, imported only when it runs. Its docstring is its help,
`add_arguments(parser)` declares its options, and `run(args)` returns the exit status. The modules
whose names start with an underscore hold what all commands have in common.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from tagloom.cli._console import FAILURE, INPUT_ERRORS, UsageError, describe, report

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
    "links": "list the links of pages and WARC archives",
}

# As a shell reports a process that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        try:
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
        finally:
            _flush()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        report(str(stop.code))  # from sys.exit("why") in a user's filter
        return FAILURE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (*INPUT_ERRORS, ImportError) as error:
        report(describe(error))
        return FAILURE


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Otherwise Python tries again on its way out, and complains.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _dispatch(argv: list[str]) -> int:
    name = _choose_command(argv[:1])
    command = importlib.import_module(f"{__name__}.{name}")
    description, heading, examples = (command.__doc__ or "").partition("\nexamples:\n")
    parser = argparse.ArgumentParser(
        prog=f"tagloom {name}",
        description=description,
        epilog=(heading + examples).strip(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    try:
        status: int = command.run(parser.parse_intermixed_args(argv[1:]))
    except UsageError as error:
        parser.error(str(error))
    return status


def _choose_command(argv: list[str]) -> str:
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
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

        print("tagloom", version("tagloom"))
        parser.exit()
    if args.command is None:
        parser.exit(2, parser.format_help())
    return str(args.command)
