"""What the commands that run over many pages share: their inputs, outputs, progress and summary."""

import argparse
import re
import sys
import time
from collections.abc import Mapping
from typing import Any

from tagloom._io.atomic import refuse_to_replace
from tagloom.batch._formats import Columns, Format
from tagloom.batch._job import Job, Summary
from tagloom.batch._map import run_job
from tagloom.batch._storage import STANDARD_INPUT
from tagloom.cli._console import UsageError, counted, report, with_option
from tagloom.urls._resolving import parse_absolute

_BAR_WIDTH = 30
_SECONDS_BETWEEN_DRAWINGS = 0.1


def add_batch_options(parser: argparse.ArgumentParser, formats: Mapping[str, str]) -> None:
    """`formats` has the suffix of each."""
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a page, or a WARC, ARC or WACZ archive; a folder of them; a URL; "
        "or - for standard input (the default)",
    )
    add("--base-url", metavar="URL", help="the URL of a page or folder; a WARC record has its own")
    add("-o", "--output", metavar="NAME", help=f"a file: {', '.join(formats.values())}")
    add("--format", choices=formats, help="the format, where the output's name does not say")
    add(
        "--status",
        action="extend",
        type=names_in,
        metavar="A,B",
        help="read only responses with these statuses, such as 200 or 2xx (default: all)",
    )
    add("-j", "--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on Dask; the output is a folder of parts")
    add("-q", "--quiet", action="store_true", help="show no progress and no summary")


def names_in(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text)


def output_name(args: argparse.Namespace) -> str:
    """Empty for standard output."""
    return "" if args.output in (None, "-") else str(args.output)


def checked_format(args: argparse.Namespace, name: str | None, columns: Columns) -> Format:
    """The output's format, once the options are known to fit together. Raises ValueError."""
    output = output_name(args)
    format = Format.choose(name, output, columns)
    if not args.paths and sys.stdin.isatty():
        raise UsageError("name a file or folder, or pipe a page in")
    if args.base_url and not parse_absolute(args.base_url):
        raise ValueError(f"--base-url must be absolute, like https://example.com/: {args.base_url}")
    if args.jobs is not None and args.jobs < 1:
        raise ValueError("--jobs must be at least 1")
    if args.scheduler and (not output or STANDARD_INPUT in (args.paths or [STANDARD_INPUT])):
        raise ValueError(
            "--scheduler needs inputs and a folder after -o that its workers can reach"
        )
    if format.name == "parquet" and not output and sys.stdout.isatty():
        raise ValueError("Parquet is binary; name a file after -o")
    settings = (vars(args).get(option) for option in ("config", "schema", "grammar"))
    refuse_to_replace(output or "-", filter(None, settings))
    return format


def run_batch(
    args: argparse.Namespace, job: Job, settings: Mapping[str, Any], noun: str
) -> Summary:
    """Runs the job and tells of it. `noun` is what a row is called."""
    output = output_name(args)
    progress = _Progress(noun, not args.quiet and (bool(output) or not sys.stdout.isatty()))
    try:
        summary = run_job(
            job,
            args.paths or [STANDARD_INPUT],
            output or sys.stdout.buffer,
            base_url=args.base_url,
            workers=args.jobs,
            scheduler=args.scheduler,
            settings=settings,
            progress=progress,
        )
    finally:
        progress.erase()
    sys.stdout.flush()
    if not args.quiet:
        others = "types or statuses" if args.status else "types"
        print(_closing(summary, progress.seconds, noun, others), file=sys.stderr)
    return summary


class _Progress:
    """Reports problems as they come, and on a terminal draws a bar below them."""

    def __init__(self, noun: str, shows_bar: bool) -> None:
        self._noun = noun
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
            report(with_option(str(problem)))
            self._reported += 1
        if self._shows_bar and self.seconds >= self._next_drawing:
            self._next_drawing = self.seconds + _SECONDS_BETWEEN_DRAWINGS
            share = min(1, summary.bytes_read / summary.bytes_total) if summary.bytes_total else 0
            bar = ("#" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
            counts = f"{summary.pages:,} pages, {summary.rows:,} {self._noun}s"
            print(f"\r[{bar}] {share:4.0%}  {counts}\x1b[K", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._shows_bar:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _closing(summary: Summary, seconds: float, noun: str, others: str) -> str:
    parts = [
        f"{counted(summary.rows, noun)} from {counted(summary.pages, 'page')} "
        f"in {counted(summary.files, 'file')}, {seconds:.1f} s"
    ]
    if summary.reused:
        parts.append(f"{counted(summary.reused, 'part')} already finished")
    if summary.skipped:
        parts.append(f"{counted(summary.skipped, 'record')} of other {others} skipped")
    if summary.problems:
        parts.append(f"{len(summary.problems):,} damaged or failed")
    return "; ".join(parts)
