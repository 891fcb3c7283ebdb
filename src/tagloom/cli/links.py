"""List the links of pages, folders, WARC archives and fsspec URLs, as absolute URLs.

examples:
  tagloom links page.html --base-url https://example.com/
  tagloom links crawl/ -o links.parquet --select main --not-select .ad
  tagloom links s3://crawl/warcs/ -o s3://graph/links.parquet --scheduler tcp://head:8786
"""

import argparse
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tagloom.batch import Page, Summary, map_pages
from tagloom.batch._files import STANDARD_INPUT
from tagloom.batch._formats import SUFFIXES, Format
from tagloom.cli._console import FAILURE, SUCCESS, UsageError, counted, describe, report
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.links import LinkExtractor
from tagloom.links._normalizer import STEPS
from tagloom.links._options import HTML_TYPES, read_toml
from tagloom.links._urls import parse_absolute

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
_BAR_WIDTH = 30
_SECONDS_BETWEEN_DRAWINGS = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a page or a WARC, gzipped or not; a folder of them; an fsspec URL; "
        "or - for standard input (the default)",
    )
    add = parser.add_argument
    add("--base-url", metavar="URL", help="the URL of a page or folder; a WARC record has its own")
    add("-o", "--output", metavar="NAME", help="a .txt, .jsonl, .csv or .parquet file")
    add("--format", choices=SUFFIXES, help="the format, where the output's name does not say")
    add("-j", "--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on Dask; the output is a folder of parts")
    add("-q", "--quiet", action="store_true", help="show no progress and no summary")
    add("--config", metavar="FILE", help="read options from TOML; those given here override them")
    _add_link_options(parser)
    add_parsing_options(parser)


def _add_link_options(parser: argparse.ArgumentParser) -> None:
    """Each is named as the extractor's option, and is None unless it is given."""
    group = parser.add_argument_group("links")

    def switch(name: str, help: str) -> None:
        group.add_argument(name, action=argparse.BooleanOptionalAction, help=help)

    def names(name: str, help: str) -> None:
        group.add_argument(name, action="extend", type=_names, metavar="A,B", help=help)

    names("--tags", "tag.attribute, tag (for its body), @default or @extended")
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


def _names(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text)


def run(args: argparse.Namespace) -> int:
    if not args.paths and sys.stdin.isatty():
        raise UsageError("name a file or folder, or pipe a page in")
    output = None if args.output == "-" else args.output
    try:
        options = _extractor_options(args)
        has_data = options.get("link_data", True)
        columns = _COLUMNS if has_data else _BARE_COLUMNS
        format = Format.choose(args.format, output or "", columns).name
        _check_usage(args, output, format)
        extractor = LinkExtractor(**options)
        # Plain URLs need no link data, and they are found sooner without it.
        if format == "urls":
            extractor = LinkExtractor(**options | {"link_data": False})
        extractor.extract(b"", "")  # refuses selectors that cannot stream
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(describe(error)) from None
    progress = _Progress(shows_bar=not args.quiet and (bool(output) or not sys.stdout.isatty()))
    try:
        summary = map_pages(
            _Rows(extractor, has_data and format != "urls"),
            args.paths or [STANDARD_INPUT],
            output or sys.stdout.buffer,
            format=format,
            columns=columns,
            base_url=args.base_url,
            content_types=extractor.options.get("content_types", HTML_TYPES),
            workers=args.jobs,
            scheduler=args.scheduler,
            settings=extractor.options,
            progress=progress,
        )
    finally:
        progress.erase()
    sys.stdout.flush()
    if not args.quiet:
        print(_closing(summary, progress.seconds), file=sys.stderr)
    keeps_files = {"file", "*"} & {*extractor.options.get("schemes", ())}
    if summary.unplaced and not (args.base_url or keeps_files):
        pages = counted(summary.unplaced, "page")
        report(f"{pages} had no URL, so any relative links there are left out; pass --base-url")
    return FAILURE if summary.problems else SUCCESS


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


def _check_usage(args: argparse.Namespace, output: str | None, format: str) -> None:
    if args.base_url and not parse_absolute(args.base_url):
        raise ValueError(f"--base-url must be absolute, like https://example.com/: {args.base_url}")
    if args.jobs is not None and args.jobs < 1:
        raise ValueError("--jobs must be at least 1")
    if args.scheduler and (not output or STANDARD_INPUT in (args.paths or [STANDARD_INPUT])):
        raise ValueError(
            "--scheduler needs inputs and a folder after -o that its workers can reach"
        )
    if format == "parquet" and not output and sys.stdout.isatty():
        raise ValueError("Parquet is binary; name a file after -o")


@dataclass(frozen=True)
class _Rows:
    extractor: LinkExtractor
    has_data: bool

    def __call__(self, page: Page) -> Iterator[dict[str, Any]]:
        links = self.extractor.extract(page.source, page.url, content_type=page.content_type)
        if self.has_data:
            return (link.as_dict() for link in links)
        return ({"url": link.url, "referrer": link.referrer} for link in links)


class _Progress:
    """Reports problems as they come, and on a terminal draws a bar below them."""

    def __init__(self, shows_bar: bool) -> None:
        self._shows_bar = shows_bar and sys.stderr.isatty()
        self._started = time.monotonic()
        self._next_drawing = 0.0
        self._reported = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def __call__(self, summary: Summary) -> None:
        for problem in summary.problems[self._reported :]:
            self.erase()
            report(str(problem))
            self._reported += 1
        if self._shows_bar and self.seconds >= self._next_drawing:
            self._next_drawing = self.seconds + _SECONDS_BETWEEN_DRAWINGS
            share = min(1, summary.bytes_read / summary.bytes_total) if summary.bytes_total else 0
            bar = ("#" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
            counts = f"{summary.pages:,} pages, {summary.rows:,} links"
            print(f"\r[{bar}] {share:4.0%}  {counts}\x1b[K", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._shows_bar:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _closing(summary: Summary, seconds: float) -> str:
    parts = [
        f"{counted(summary.rows, 'link')} from {counted(summary.pages, 'page')} "
        f"in {counted(summary.files, 'file')}, {seconds:.1f} s"
    ]
    if summary.reused:
        parts.append(f"{counted(summary.reused, 'part')} already finished")
    if summary.skipped:
        parts.append(f"{counted(summary.skipped, 'record')} of other types skipped")
    if summary.problems:
        parts.append(f"{len(summary.problems):,} damaged or failed")
    return "; ".join(parts)
