"""Print the HTML, the text or an attribute of each match of a CSS selector or of XPath.

examples:
  tagloom select 'a[href]' page.html
  tagloom select --attr href 'a[href^="https:"]' site/
  tagloom select --text --first h1 --with-filename site/
  tagloom select 'a::attr(href)' page.html
  tagloom select --xpath '//tr[td="Warp"]/td[2]/text()' page.html
"""

import argparse
import re
from collections.abc import Callable, Sequence

import tagloom
from tagloom import Document, Element, Node
from tagloom.cli._console import UsageError, printable
from tagloom.cli._inputs import Input, Inputs, add_paths
from tagloom.cli._options import add_parsing_options, parsing_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "selector",
        metavar="SELECTOR",
        help="a CSS selector, which may end in ::text or ::attr(NAME)",
    )
    add_paths(parser)
    parser.add_argument("-x", "--xpath", action="store_true", help="SELECTOR is XPath 1.0")
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "-t", "--text", action="store_true", help="print each match's text, on one line"
    )
    part.add_argument(
        "-a", "--attr", metavar="NAME", help="print this attribute of each match that has it"
    )
    parser.add_argument(
        "--hidden", action="store_true", help="with --text, keep the text of hidden elements"
    )
    parser.add_argument("--first", action="store_true", help="only each page's first match")
    parser.add_argument(
        "-H", "--with-filename", action="store_true", help="put file:line:column before each match"
    )
    add_parsing_options(parser)


def run(args: argparse.Namespace) -> int:
    options = parsing_options(args)
    if args.hidden and not args.text:
        raise UsageError("--hidden is for --text")
    query = _query(args)

    def show(source: Input) -> None:
        page = source.read_text(options["limits"], args.encoding)
        matches = query(tagloom.parse(page, **options))
        for match in matches[: 1 if args.first else None]:
            value = _value(match, args)
            if value is not None and args.with_filename:
                place = "" if isinstance(match, str | Document) else f"{match.line}:{match.column}:"
                print(f"{printable(source.name)}:{place} {value}")
            elif value is not None:
                print(value)

    return Inputs(args.paths, args.grammar).process(show)


def _query(args: argparse.Namespace) -> Callable[[Document], Sequence[Node | str]]:
    """A wrong one is a usage error, before any page is read."""
    empty = tagloom.parse(b"")
    try:
        (empty.xpath if args.xpath else empty.select_values)(args.selector)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if args.xpath:
        return lambda document: _listed(document, document.xpath(args.selector))
    try:
        empty.select(args.selector)
    except ValueError:  # It ends in a pseudo-element.
        if args.attr is not None:
            raise UsageError("--attr needs elements, and this selector gives strings") from None
        return lambda document: document.select_values(args.selector)
    return lambda document: document.select(args.selector)


def _listed(document: Document, result: object) -> Sequence[Node | str]:
    """A number or a truth value is spelt as XPath spells it."""
    return result if isinstance(result, list) else [document.xpath("string($v)", v=result)]


def _value(match: Node | str, args: argparse.Namespace) -> str | None:
    if args.attr is not None:
        return match.attrs.get(args.attr) if isinstance(match, Element) else None
    if not args.text:
        return match if isinstance(match, str) else match.html
    if isinstance(match, Element | Document):
        match = match.readable_text(hidden=args.hidden)
    return re.sub(r"[\t\n\f\r ]+", " ", match if isinstance(match, str) else match.text).strip(" ")
