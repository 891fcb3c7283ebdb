"""The kinds of job that an area's module lists in its JOBS, and ways to measure."""

import gc
import math
import multiprocessing
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks import corpus

OURS = "tagloom"
_SHORTEST_LAP = 0.05  # seconds


class WrongResultError(Exception):
    """A job's result is wrong, so its speed means nothing."""


def page_set(name: str) -> list[bytes]:
    return [corpus.read_page(path) for path in corpus.page_paths(name)]


def _page_sets() -> dict[str, list[bytes]]:
    return {name: page_set(name) for name in ("news", "dense")}


@dataclass(frozen=True)
class Race:
    """One job, done to each input by us and by each peer."""

    name: str
    title: str
    ours: Callable[[Any], Any]
    peers: Mapping[str, Callable[[Any], Any]]
    # The least ratio to the fastest peer that the project aims at.
    target: float | None = None
    # Named lists of bytes or str; by default the news pages and the dense pages.
    inputs: Callable[[], Mapping[str, Sequence[Any]]] = _page_sets
    # Says, outside the timing, whether our result and a peer's agree.
    agree: Callable[[Any, Any], bool] = field(default=lambda ours, theirs: bool(ours == theirs))
    # The share of inputs on which a peer may differ, for peers that depart from the standard.
    tolerance: float = 0.0

    def speeds(self, inputs: Sequence[Any], rounds: int) -> dict[str, float]:
        """Megabytes per CPU second for each contestant, once their results agree."""
        for peer, job in self.peers.items():
            differing = sum(not self.agree(self.ours(item), job(item)) for item in inputs)
            if differing > self.tolerance * len(inputs):
                raise WrongResultError(f"{peer} differs on {differing} of {len(inputs)} inputs")

        def over_inputs(job: Callable[[Any], Any]) -> Callable[[], None]:
            def lap() -> None:
                for item in inputs:
                    job(item)

            return lap

        laps = {name: over_inputs(job) for name, job in {OURS: self.ours, **self.peers}.items()}
        megabytes = sum(map(len, inputs)) / 1e6
        return {name: megabytes / seconds for name, seconds in best_times(laps, rounds).items()}


@dataclass(frozen=True)
class Comparison:
    """A line of a figure that says how many times as fast we are as a peer."""

    line: str
    ratio: float

    def __str__(self) -> str:
        return self.line


@dataclass(frozen=True)
class Figure:
    """Any other measurement. `measure` takes the number of rounds and yields lines to print."""

    name: str
    title: str
    measure: Callable[[int], Any]
    # It takes minutes, so it runs only when it is named.
    slow: bool = False


def best_times(
    jobs: Mapping[str, Callable[[], object]],
    rounds: int,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """The least seconds that each job takes. They take turns, so that noise meets them alike."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            gc.collect()
            start, calls = clock(), 0
            while (elapsed := clock() - start) < _SHORTEST_LAP:
                job()
                calls += 1
            best[name] = min(best[name], elapsed / calls)
    return best


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a module-level function in a new interpreter."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def memory_growth(prepare: Callable[..., Callable[[], Any]], *arguments: Any) -> tuple[int, Any]:
    """In a fresh process, calls `prepare(*arguments)` and then the job that it returns.

    Gives the bytes by which the job alone raised resident memory at its peak, and the job's
    result. It needs Linux.
    """
    growth, result = in_fresh_process(_measure_growth, prepare, arguments)
    return growth, result


def _measure_growth(prepare: Callable[..., Callable[[], Any]], arguments: Any) -> tuple[int, Any]:
    job = prepare(*arguments)
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_memory()
    result = job()
    return _peak_memory() - before, result


def _peak_memory() -> int:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
