"""List the links of pages, folders, web archives and URLs, as absolute URLs.

With --check, report the dead links of a built site instead.

examples:
  tagloom links page.html --base-url https://example.com/
  tagloom links crawl/ -o links.parquet --select main --not-select .ad
  tagloom links s3://crawl/warcs/ -o s3://graph/links.parquet --scheduler tcp://head:8786
  tagloom links --check public/
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tagloom._encoding.content_type import known_charset
from tagloom.batch._formats import SUFFIXES
from tagloom.batch._job import Job
from tagloom.batch._link_columns import LinkColumnsJob
from tagloom.batch._page import Choice, Page
from tagloom.cli._batch import add_batch_options, checked_format, names_in, run_batch
from tagloom.cli._console import FAILURE, SUCCESS, UsageError, counted, describe, report
from tagloom.cli._dead_links import add_check_options, check_sites, refuse_misplaced_options
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.links import Link, LinkExtractor
from tagloom.links._normalizer import STEPS
from tagloom.links._options import HTML_TYPES, read_toml

_BARE_COLUMNS = {"url": str, "referrer": str}
_COLUMNS = _BARE_COLUMNS | {
    "tag": str,
    "attribute": str,
    "attrs": dict[str, str],
    "rel": list[str],
    "line": int,
    "column": int,
    "text": str,
}
_LINK_OPTIONS = (
    *("tags", "schemes", "ignore_nofollow", "robots", "comments", "unique", "link_data"),
    *("max_length", "between", "not_between", "select", "not_select"),
    *("content_type", "content_types", "normalize"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_batch_options(parser, SUFFIXES)
    parser.add_argument(
        "--config", metavar="FILE", help="read options from TOML; those given here override them"
    )
    _add_link_options(parser)
    add_check_options(parser)
    add_parsing_options(parser)


def _add_link_options(parser: argparse.ArgumentParser) -> None:
    """Each is named as the extractor's option, and is None unless it is given."""
    group = parser.add_argument_group("links")

    def switch(name: str, help: str) -> None:
        group.add_argument(name, action=argparse.BooleanOptionalAction, help=help)

    def names(name: str, help: str) -> None:
        group.add_argument(name, action="extend", type=names_in, metavar="A,B", help=help)

    names("--tags", "tag.attribute, tag (for its body), @default, @extended or @all")
    names("--schemes", "the schemes to keep, or * (default: http,https,ftp)")
    switch("--ignore-nofollow", "keep anchors with rel=nofollow")
    switch("--robots", "give no links for a page whose robots meta tag says nofollow")
    switch("--comments", "also read the tags in comments")
    switch("--unique", "give each URL once for each page")
    switch("--link-data", "give the tag, text and so on (default: on)")
    group.add_argument("--max-length", type=int, metavar="N", help="of a URL (default: 2048)")
    for prefix, verb in (("", "keep only"), ("not-", "leave out")):
        group.add_argument(
            f"--{prefix}between",
            action="append",
            nargs=2,
            metavar=("START", "END"),
            help=f"{verb} the links between two regular expressions",
        )
        group.add_argument(
            f"--{prefix}select", action="append", metavar="CSS", help=f"{verb} the links in these"
        )
    group.add_argument("--content-type", metavar="HEADER", help="for pages that have none")
    names("--content-types", "the types to read; '' for all (default: the HTML types)")
    switch("--normalize", "normalize each URL, which removes its fragment")
    names("--normalize-steps", f"steps to switch on, or with no- off: {', '.join(STEPS)}")


def run(args: argparse.Namespace) -> int:
    refuse_misplaced_options(args, add_arguments)
    if args.check:
        return check_sites(args)
    try:
        extractor = LinkExtractor(**_extractor_options(args))
        job = _job(args, extractor.options)
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(describe(error)) from None
    # What a rerun must share leaves out link data for plain URLs, which never have it.
    settings = extractor.options | ({"link_data": False} if job.format.name == "urls" else {})
    summary = run_batch(args, job, settings, "link")
    keeps_files = {"file", "*"} & {*extractor.options.get("schemes", ())}
    if summary.unplaced and not (args.base_url or keeps_files):
        pages = counted(summary.unplaced, "page")
        report(f"{pages} had no URL, so any relative links there are left out; pass --base-url")
    return FAILURE if summary.problems else SUCCESS


def _job(args: argparse.Namespace, options: dict[str, Any]) -> Job:
    has_data = options.get("link_data", True)
    format = checked_format(args, args.format, _COLUMNS if has_data else _BARE_COLUMNS)
    # Plain URLs need no link data, and they are found sooner without it.
    has_data &= format.name != "urls"
    header = options.get("content_type")
    knows_encoding = bool(options.get("encoding") or known_charset(header or ""))
    choice = Choice.of(options.get("content_types", HTML_TYPES), args.status, knows_encoding)
    # The job chooses the pages, since a URL that is named is read even if it is a sitemap.
    extractor = LinkExtractor(**options | {"link_data": has_data, "content_types": ()})
    extractor.extract(b"", "")  # refuses selectors that cannot stream
    reads_untyped = choice.has_type(header)
    if format.name == "parquet":
        return LinkColumnsJob(_Rows(extractor, None, reads_untyped), format, choice)
    return Job(_Rows(extractor, Link.as_dict if has_data else _bare, reads_untyped), format, choice)


def _extractor_options(args: argparse.Namespace) -> dict[str, Any]:
    options = read_toml(args.config) if args.config else {}
    parsing = parsing_options(args)
    if not args.limit:
        del parsing["limits"]
    options |= {name: value for name, value in parsing.items() if value}
    options |= {name: value for name in _LINK_OPTIONS if (value := getattr(args, name)) is not None}
    if args.normalize_steps:
        steps = (name.replace("-", "_") for name in args.normalize_steps)
        switches = {step.removeprefix("no_"): not step.startswith("no_") for step in steps}
        for step in switches.keys() - STEPS:
            raise ValueError(f"{step!r} is none of the steps: {', '.join(STEPS)}")
        options["normalize"] = switches
    return options


@dataclass(frozen=True)
class _Rows:
    extractor: LinkExtractor
    # Without it, the links themselves are the rows.
    row_of: Callable[[Link], dict[str, Any]] | None
    # Whether the type that is assumed for a page with no header is one to read.
    reads_untyped: bool

    def __call__(self, page: Page) -> Iterator[Any]:
        if page.content_type is None and not self.reads_untyped:
            return iter(())
        links = self.extractor.extract(page.source, page.url, content_type=page.content_type)
        return links if self.row_of is None else map(self.row_of, links)


def _bare(link: Link) -> dict[str, Any]:
    return {"url": link.url, "referrer": link.referrer}
