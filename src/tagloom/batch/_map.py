"""The public map."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO

from tagloom._workers import available_cores
from tagloom.batch._files import Location, find_files, output_file, refuse_input_as_output
from tagloom.batch._formats import Columns, Format, Row
from tagloom.batch._job import Job, Summary
from tagloom.batch._local import run_here
from tagloom.batch._page import Choice, Page, Statuses
from tagloom.links._options import HTML_TYPES


def map_pages(
    function: Callable[[Page], Iterable[Row] | None],
    inputs: Location | Iterable[Location],
    output: Location | BinaryIO,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    base_url: str | None = None,
    content_types: Iterable[str] = HTML_TYPES,
    statuses: Statuses | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    settings: Mapping[str, Any] | None = None,
    progress: Callable[[Summary], None] | None = None,
) -> Summary:
    """Calls `function` on every page of the inputs, and writes the dicts that it yields as rows.

    The format is "urls", "jsonl", "csv" or "parquet", by default from the output's name; the last
    two need `columns`, a type for each name. `statuses`, such as `[200, "3xx"]`, leaves out other
    responses. Damage, the function's exceptions and rows that cannot be written do not stop the
    run: they are listed in the summary. `progress` is shown that summary as it grows.

    With `scheduler`, a Dask address or client, the output is a folder of parts, and a rerun skips
    those that are finished. It is refused if `settings` differ, or without those, the function.
    """
    chosen = Format.choose(format, _name_of(output), columns)
    return run_job(
        Job(function, chosen, Choice.of(content_types, statuses)),
        inputs,
        output,
        base_url=base_url,
        workers=workers,
        scheduler=scheduler,
        settings={"function": function} if settings is None else settings,
        progress=progress,
    )


def _name_of(output: Location | BinaryIO) -> str:
    return os.fspath(output) if isinstance(output, str | os.PathLike) else ""


def run_job(
    job: Job,
    inputs: Location | Iterable[Location],
    output: Location | BinaryIO,
    *,
    base_url: str | None,
    workers: int | None,
    scheduler: Any,
    settings: Mapping[str, Any],
    progress: Callable[[Summary], None] | None,
) -> Summary:
    if workers is not None and workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    location = _name_of(output)
    summary = Summary()
    files = find_files(inputs, base_url, summary._note)
    summary.bytes_total = sum(file.size for file in files)
    if location or output is getattr(sys.stdout, "buffer", None):
        refuse_input_as_output(location or "-", files)

    def on_progress() -> None:
        if progress is not None:
            progress(summary)

    on_progress()
    if scheduler is not None:
        from tagloom.batch._cluster import run_on_cluster

        if not location:
            raise ValueError("a cluster needs the name of a folder as its output")
        options = {"base_url": base_url, "settings": dict(settings)}
        run_on_cluster(job, files, location, scheduler, options, summary, on_progress)
    # With every input missing, an earlier run's output is worth more than an empty one.
    elif files or not summary.problems:
        with contextlib.ExitStack() as stack:
            if isinstance(output, str | os.PathLike):
                output = stack.enter_context(output_file(location))
            writer = stack.enter_context(job.format.writer(output))
            run_here(job, files, writer, workers or available_cores(), summary, on_progress)
    on_progress()
    return summary
