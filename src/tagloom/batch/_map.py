"""The public map."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO

from tagloom.batch._files import Location, absolute, find_files, output_file
from tagloom.batch._formats import Columns, Format, Row
from tagloom.batch._job import Job, Summary
from tagloom.batch._local import available_cores, run_here
from tagloom.batch._pages import Page
from tagloom.links._options import HTML_TYPES
from tagloom.links._values import media_types


def map_pages(
    function: Callable[[Page], Iterable[Row] | None],
    inputs: Location | Iterable[Location],
    output: Location | BinaryIO,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    base_url: str | None = None,
    content_types: Iterable[str] = HTML_TYPES,
    workers: int | None = None,
    scheduler: Any = None,
    settings: Mapping[str, Any] | None = None,
    progress: Callable[[Summary], None] | None = None,
) -> Summary:
    """Calls `function` on every page of the inputs, and writes the dicts that it yields as rows.

    The format is "urls", "jsonl", "csv" or "parquet", by default from the output's name; the last
    two need `columns`, a type for each name. Damage and the function's exceptions do not stop the
    run: they are listed in the summary. `progress` is shown that summary as it grows.

    With `scheduler`, a Dask address or client, the output is a folder of parts, and a rerun skips
    those that are finished. It is refused if `settings` differ, or without those, the function.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    location = os.fspath(output) if isinstance(output, str | os.PathLike) else ""
    job = Job(function, Format.choose(format, location, columns), media_types(content_types))
    summary = Summary()
    files = find_files(inputs, base_url, summary._note)
    summary.bytes_total = sum(file.size for file in files)
    if location and absolute(location) in (absolute(file.location) for file in files):
        raise ValueError(f"{location} is both an input and the output")

    def on_progress() -> None:
        if progress is not None:
            progress(summary)

    on_progress()
    if scheduler is not None:
        from tagloom.batch._cluster import run_on_cluster

        if not location:
            raise ValueError("a cluster needs the name of a folder as its output")
        identity = {"function": function} if settings is None else dict(settings)
        options = {"base_url": base_url, "settings": identity}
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
