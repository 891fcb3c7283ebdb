"""`fmt` and `check` on real Django templates, and the memory that `fmt` and `explain` take."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tagloom
from benchmarks import corpus
from benchmarks.measure import Comparison, Figure, WrongResultError

DJANGO_SET = (
    "django==6.1.4",
    "django-oscar==4.2.1",
    "wagtail==8.1.1",
    "django-allauth==65.23.2",
    "djangorestframework==3.18.3",
)
JINJA_SET = (
    "sphinx==9.1.1",
    "mkdocs-material==9.8.3",
    "flask-admin==2.2.1",
    "furo==2025.12.19",
    "pydata-sphinx-theme==0.24.0",
    "jupyterhub==6.1.1",
    "nbconvert==7.17.2",
)

_OURS = (sys.executable, "-m", "tagloom")
_PEER = os.path.join(sysconfig.get_path("scripts"), "djangofmt")
# The peak that wait4 gives would include this process's own.
_NOTING_PEAK = (
    "import sys, tagloom.cli; status = tagloom.cli.main(); "
    "open('status', 'w').write(open('/proc/self/status').read()); sys.exit(status)"
)
_PAGE_SIZE = 650_000
_DENSE_ROWS = {
    "paragraphs": b"<p><a href=/x>x</a></p>\n",
    "open cells": b"<table><tr><td>a<td><a href=/x>x</a>\n<tr><td>b<td>c</table>",
}


def templates_of(requirement: str) -> list[Path]:
    folder = corpus.downloaded(requirement)
    return sorted([*folder.rglob("*.html"), *folder.rglob("*.html.j2")])


class _Run(NamedTuple):
    seconds: float
    status: int
    output: bytes


def _run(command: Sequence[str], folder: str) -> _Run:
    """The CPU time is that of the whole command, from its start and with its workers."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return _Run(seconds, process.returncode, output.read(1 << 20))


def against_djangofmt(
    arguments: Sequence[str], target: int, rounds: int
) -> Iterator[str | Comparison]:
    """The peer's job is to format, in both cases. Neither command writes."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [path for requirement in DJANGO_SET for path in templates_of(requirement)]
        for path in paths:
            copy = Path(folder, path.relative_to(corpus.DOWNLOADS))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        commands = ((*_OURS, *arguments, "."), (_PEER, "--check", "."))
        runs = [[_run(command, folder) for command in commands] for _ in range(rounds)]
    ours, theirs = (min(each) for each in zip(*runs, strict=True))
    if not (ours.status == 1 and ours.output and theirs.status):
        raise WrongResultError("a command found nothing to report in these templates")
    yield f"{len(paths):,} files; {len(ours.output.splitlines()):,} lines of findings"
    yield f"{'tagloom':12}{ours.seconds:7.2f} s"
    ratio = ours.seconds / theirs.seconds
    line = f"{'djangofmt':12}{theirs.seconds:7.2f} s; we take {ratio:.1f}x (at most {target}x)"
    yield Comparison(line, 1 / ratio)


def memory(_rounds: int) -> Iterator[str]:
    largest = max(map(corpus.read_page, corpus.page_paths("dense")), key=len)
    pages = {"the standard": largest[:_PAGE_SIZE]}
    pages |= {name: row * (_PAGE_SIZE // len(row)) for name, row in _DENSE_ROWS.items()}
    with tempfile.TemporaryDirectory() as folder:
        for name, page in pages.items():
            Path(folder, "page.html").write_bytes(page)
            for arguments in ("fmt", "fmt --grammar jinja", "explain"):
                run = _run(
                    (sys.executable, "-c", _NOTING_PEAK, *arguments.split(), "page.html"), folder
                )
                if run.status or not tagloom.parse(run.output).select_one("a"):
                    raise WrongResultError(f"{arguments} failed on {name}")
                peak = int(Path(folder, "status").read_text().split("VmHWM:")[1].split()[0])
                yield f"{name:14}{arguments:22}{peak * 1024 / 1e6:6.0f} MB"


JOBS = [
    Figure("fmt", "CPU time of fmt --check", partial(against_djangofmt, ["fmt", "--check"], 5)),
    Figure("check", "CPU time of check", partial(against_djangofmt, ["check"], 3)),
    Figure("memory", "Peak memory for a page of 650 KB (target: at most 60 MB)", memory),
]
