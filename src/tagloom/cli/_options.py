"""The options that say how pages are parsed."""

import argparse
import re
from typing import Any

import tagloom
from tagloom.cli._console import UsageError, describe

_LIMITS = tuple(vars(tagloom.Limits()))
_MULTIPLES = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


def add_parsing_options(
    parser: argparse.ArgumentParser,
    *,
    grammar: str | None = None,
    default: str = "parse as a browser does",
) -> None:
    """Declares them. `grammar` is the command's default; `default` says what it does with none."""
    group = parser.add_argument_group("parsing")
    group.add_argument(
        "--encoding",
        metavar="LABEL",
        help="the pages' encoding, where it is not the one that they declare",
    )
    group.add_argument(
        "--grammar",
        metavar="NAME",
        default=grammar,
        help="parse by a shipped grammar, such as html, jinja or twig, or by a file "
        f"(default: {grammar or default})",
    )
    group.add_argument(
        "--scripting",
        action="store_true",
        help="read <noscript> as text, like a browser that runs scripts",
    )
    group.add_argument(
        "--recover-quotes",
        action="store_true",
        help="end an attribute value that lacks its end quote at the tag's >",
    )
    group.add_argument(
        "--limit",
        action="append",
        default=[],
        type=_limit,
        metavar="NAME=N",
        help=f"change a limit ({', '.join(_LIMITS)}); N may end in K, M or G",
    )


def parsing_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for any entry point. A wrong one is a usage error, before any page is read."""
    try:
        options = {
            "encoding": args.encoding,
            "grammar": None if args.grammar is None else tagloom.Grammar.load(args.grammar),
            "scripting": args.scripting,
            "recover_quotes": args.recover_quotes,
            "limits": tagloom.Limits(**dict(args.limit)),
        }
        tagloom.parse(b"", encoding=args.encoding)
    except (OSError, LookupError, ValueError) as error:
        raise UsageError(describe(error)) from None
    return options


def _limit(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"([\w-]+)=(\d[\d,_]*)(?:([kmg])(?:i?b)?)?", text.lower())
    if match is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=N, such as open_elements=500000")
    name = match[1].replace("-", "_")
    if name not in _LIMITS:
        raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(_LIMITS)}")
    return name, int(re.sub("[,_]", "", match[2])) * _MULTIPLES[match[3] or ""]
