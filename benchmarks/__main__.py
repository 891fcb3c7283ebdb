"""Measures tagloom beside its peers, in one run. A ratio above 1 means that tagloom is faster."""

import argparse
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import chart, corpus
from benchmarks.measure import OURS, Comparison, Figure, Race, WrongResultError

# Each is a module here with a list of JOBS.
AREAS = [
    "tree",
    "queries",
    "xpath",
    "grammar",
    "templates",
    "events",
    "adapters",
    "rewriting",
    "filters",
    "traffic",
    "links",
    "batch",
    "dead_links",
    "scaling",
]


def find_jobs(names: list[str], *, with_slow: bool) -> Iterator[tuple[str, Race | Figure]]:
    for name in names or AREAS:
        area, _, wanted = name.partition(".")
        jobs = importlib.import_module(f"benchmarks.{area}").JOBS if area in AREAS else []
        jobs = [job for job in jobs if wanted in ("", job.name)]
        if not jobs:
            sys.exit(f"there is no job {name}; --list names them")
        for job in jobs:
            if wanted or with_slow or not (isinstance(job, Figure) and job.slow):
                yield f"{area}.{job.name}", job


def run_race(race: Race, rounds: int) -> dict[str, float]:
    """Prints the figures, and returns our ratio to the fastest peer for each set of inputs."""
    ratios = {}
    for label, inputs in race.inputs().items():
        speeds = race.speeds(inputs, rounds)
        ours = speeds.pop(OURS)
        ratios[label] = ours / max(speeds.values())
        print(f"  {label:10}{OURS:28}{ours:8.1f} MB/s")
        for peer, speed in speeds.items():
            print(f"  {'':10}{peer:28}{speed:8.1f} MB/s {ours / speed:7.2f}x")
        if race.target is not None and ratios[label] < race.target:
            print(f"  {'':10}short of the target, {race.target}x the fastest peer")
    return ratios


def run_figure(figure: Figure, rounds: int) -> dict[str, float]:
    """Prints its lines, and returns our ratio to a peer if it has one."""
    ratios = {}
    for line in figure.measure(rounds):
        print(f"  {line}", flush=True)
        if isinstance(line, Comparison):
            ratios[figure.name] = line.ratio
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="AREA[.JOB]", help="by default, all")
    parser.add_argument("--list", action="store_true", help="name the jobs, and run none")
    parser.add_argument("--slow", action="store_true", help="include the jobs that take minutes")
    parser.add_argument("--rounds", type=int, default=5, help="take the best of so many (5)")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the README's chart")
    args = parser.parse_args()
    if not args.list and not corpus.SHARED.is_dir():
        sys.exit(f"the pages are not at {corpus.SHARED}")

    status, results = 0, {}
    for name, job in find_jobs(args.jobs, with_slow=args.slow or args.list):
        print(f"{name}: {job.title}", flush=True)
        if args.list:
            continue
        try:
            run = run_figure if isinstance(job, Figure) else run_race
            if ratios := run(job, args.rounds):
                results[name] = ratios
        except WrongResultError as error:
            print(f"  WRONG RESULT: {error}")
            status = 1
    if args.chart:
        if not any(results.keys() & jobs for jobs in chart.SHOWN.values()):
            sys.exit("none of these jobs is in the chart")
        args.chart.write_text(chart.draw(results), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
