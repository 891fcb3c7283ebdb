"""Turn pages, folders, web archives and URLs into records, by a schema of CSS selectors.

examples:
  tagloom extract page.html --field title=title::text --list 'images=img::attr(src)'
  tagloom extract shop/ --each li.product --field name=h3 --field price=.price -o products.csv
  tagloom extract s3://crawl/warcs/ --schema products.toml -o products.parquet --status 2xx
"""

import argparse
import re
from typing import Any

from tagloom._limits import Limits
from tagloom.batch._formats import SUFFIXES, Format
from tagloom.batch._job import Job
from tagloom.batch._page import Choice
from tagloom.batch._schemas import RowSchema, SchemaRows, read_schema
from tagloom.cli._batch import (
    add_batch_options,
    checked_format,
    names_in,
    output_name,
    run_batch,
)
from tagloom.cli._console import FAILURE, SUCCESS, UsageError, describe
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.links._options import HTML_TYPES

_FORMATS = {name: suffix for name, suffix in SUFFIXES.items() if name != "urls"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_batch_options(parser, _FORMATS)
    add = parser.add_argument_group("schema").add_argument
    add("--schema", metavar="FILE", help="read it from TOML; the flags add to it, or override it")
    named: dict[str, Any] = {"action": "append", "dest": "fields", "metavar": "NAME=CSS"}
    add("--field", type=_first_value, help="a column with the first value", **named)
    add("--list", type=_all_values, help="a column with all the values", **named)
    add("--each", metavar="CSS", help="give a row for each match, and not for each page")
    add(
        "--no-stop-early",
        action="store_false",
        dest="stop_early",
        help="read each page to its end, even when every field has its value",
    )
    add(
        "--content-types",
        action="extend",
        type=names_in,
        metavar="A,B",
        help="the types to read; '' for all (default: the HTML types)",
    )
    add_parsing_options(parser)


def _first_value(text: str) -> tuple[str, str]:
    # The sign in a[href=x] ends no name.
    if not (match := re.fullmatch(r"\s*([^\s=[][^=[]*)=(.*)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=CSS, such as title=h1")
    return match[1].rstrip(), match[2]


def _all_values(text: str) -> tuple[str, list[str]]:
    name, selector = _first_value(text)
    return name, [selector]


def run(args: argparse.Namespace) -> int:
    parsing = {name: value for name, value in parsing_options(args).items() if value}
    if parsing["limits"] == Limits():
        del parsing["limits"]
    try:
        schema = _schema(args)
        name = Format.name_for(args.format, output_name(args), _FORMATS)
        format = checked_format(args, name, schema.columns(for_arrow=name == "parquet"))
        rows = SchemaRows(schema, parsing, stop_early=args.stop_early, is_flat=name == "csv")
        types = HTML_TYPES if args.content_types is None else args.content_types
        job = Job(rows, format, Choice.of(types, args.status, bool(args.encoding)))
    except (OSError, ValueError) as error:
        raise UsageError(describe(error)) from None
    settings = vars(schema) | {"stop_early": args.stop_early} | parsing
    return FAILURE if run_batch(args, job, settings, "row").problems else SUCCESS


def _schema(args: argparse.Namespace) -> RowSchema:
    if not (args.schema or args.fields):
        raise UsageError("name what to extract with --field, --list or --schema")
    fields: dict[str, Any] = {}
    for name, field in args.fields or ():
        if fields.setdefault(name, field) is not field:
            raise UsageError(f"there are two fields named {name!r}")
    saved = read_schema(args.schema) if args.schema else RowSchema({})
    return RowSchema({**saved.fields, **fields}, saved.each if args.each is None else args.each)
