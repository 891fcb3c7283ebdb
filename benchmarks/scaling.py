"""Time against size on awkward shapes, and how quickly the limits refuse."""

import ctypes
import functools
import itertools
import resource
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import tagloom
from benchmarks import awkward
from benchmarks.measure import Figure, WrongResultError, best_times, in_fresh_process

_MOST_GROWTH = 15
_MEMORY_CAP = 1 << 30
_LIBC = ctypes.CDLL(None)

_TOOLS = {
    "fix": lambda page: tagloom.fix(page).decode(),
    "fmt": lambda page: tagloom.reformat(page).decode(),
}


def run_cold(job: Callable[..., Any], page: bytes) -> None:
    """Gives freed memory back. glibc would keep a small job's and return a large one's, so that
    only the large one paid for fresh pages."""
    job(page)
    _LIBC.malloc_trim(0)


def growth(job: Callable[..., Any], shape: Callable[[int], bytes], size: int, rounds: int) -> float:
    """How many times as long a job takes on ten times the input."""
    pages = {"small": shape(size), "large": shape(10 * size)}
    output = job(pages["large"])
    if isinstance(output, str) and output.count("Z") < pages["large"].count(b"Z"):
        raise WrongResultError("text is lost")
    runs = {name: functools.partial(run_cold, job, page) for name, page in pages.items()}
    seconds = best_times(runs, 1)
    if seconds["large"] > _MOST_GROWTH * seconds["small"]:
        seconds = best_times(runs, rounds)  # It may have been noise.
    return seconds["large"] / seconds["small"] * 10 * len(pages["small"]) / len(pages["large"])


def table(jobs: Mapping[str, Callable[..., Any]], size: int, rounds: int) -> Iterator[str]:
    yield f"{'':32}" + "".join(f"{name:>9}" for name in jobs)
    excesses = 0
    for name, shape in awkward.all_shapes().items():
        cells = []
        for job_name, job in jobs.items():
            try:
                factor = growth(job, shape, size, rounds)
                excesses += factor > _MOST_GROWTH
                cells.append(f"{factor:.1f}{'!' if factor > _MOST_GROWTH else ' '}")
            except tagloom.LimitError:
                cells.append("limit ")
            except WrongResultError as error:
                raise WrongResultError(f"{job_name} on {name}: {error}") from None
        yield f"{name:32}" + "".join(f"{cell:>9}" for cell in cells)
    yield f"{excesses} above {_MOST_GROWTH}"


def refuse(limit: str) -> float:
    """The CPU seconds in which endless input meets a limit, with little memory to do it in."""
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
    opening, units = {
        "open_elements": (b"", itertools.repeat(b"<div>" * 1000)),
        "attributes": (b"<p", (b" a%d" % number for number in itertools.count())),
        "held_bytes": (b"<!--", itertools.repeat(b"x" * 65536)),
        "cloned_bytes": (b'<p><b title="%s">' % (b"x" * 100_000), itertools.repeat(b"<p>x" * 1000)),
        "tree_bytes": (b"", itertools.repeat(b"x" * 65536)),
    }[limit]
    chunks = itertools.chain([opening], units)
    start = time.process_time()
    try:
        if limit == "tree_bytes":
            tagloom.parse(chunks, limits=tagloom.Limits(tree_bytes=_MEMORY_CAP // 4))
        else:
            list(tagloom.extract_links(chunks, "https://example.com/"))
    except tagloom.LimitError as error:
        if error.limit == limit:
            return time.process_time() - start
    raise WrongResultError(f"the limit {limit} did not refuse")


def refusals(_rounds: int) -> Iterator[str]:
    for limit in ("open_elements", "attributes", "held_bytes", "cloned_bytes", "tree_bytes"):
        yield f"{limit:16}{in_fresh_process(refuse, limit):6.2f} s"


JOBS = [
    Figure(
        "shapes",
        "Time for 300 KB over time for 30 KB",
        functools.partial(table, awkward.JOBS, 30_000),
        slow=True,
    ),
    Figure(
        "tools",
        "Time for 50 KB over time for 5 KB",
        functools.partial(table, _TOOLS, 5_000),
        slow=True,
    ),
    Figure("limits", "Time to refuse endless input, within 1 GiB of address space", refusals),
]
