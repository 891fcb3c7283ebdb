"""Running a job on this machine's cores, into one output in the order of the inputs."""

import os
import signal
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from tagloom.batch._files import STANDARD_INPUT, InputFile
from tagloom.batch._formats import Writer
from tagloom.batch._job import Job, Summary

# Small files go to a worker together, so that handing them over costs little.
_BYTES_PER_TASK = 1 << 20
_TASKS_AHEAD_PER_WORKER = 4

_worker_job: Job


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_here(
    job: Job,
    files: list[InputFile],
    writer: Writer,
    workers: int,
    summary: Summary,
    on_progress: Callable[[], None],
) -> None:
    tasks = list(_tasks(files))
    workers = min(workers, len(tasks))
    if workers < 2 or any(file.location == STANDARD_INPUT for file in files):
        writer.write(job.rows_of_all(files, summary, on_progress))
        return
    running: deque[tuple[Future[Summary], str]] = deque()

    def join_oldest() -> None:
        future, path = running.popleft()
        summary._add(future.result())
        with open(path, "rb") as piece:
            writer.join(piece)
        os.remove(path)
        on_progress()

    with tempfile.TemporaryDirectory(prefix="tagloom-") as folder:
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,))
        try:
            for number, task in enumerate(tasks):
                path = os.path.join(folder, str(number))
                running.append((pool.submit(_write_piece, task, path), path))
                if len(running) >= workers * _TASKS_AHEAD_PER_WORKER:
                    join_oldest()
            while running:
                join_oldest()
        except BrokenExecutor:
            raise ChildProcessError("a worker process died, perhaps for lack of memory") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _tasks(files: list[InputFile]) -> Iterator[list[InputFile]]:
    task, size = [], 0
    for file in files:
        task.append(file)
        size += file.size or _BYTES_PER_TASK  # A remote file's size may be unknown.
        if size >= _BYTES_PER_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _start_worker(job: Job) -> None:
    global _worker_job
    _worker_job = job
    # Ctrl-C reaches every process. Workers just die, and the parent tidies up.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _write_piece(files: list[InputFile], path: str) -> Summary:
    summary = Summary()
    with open(path, "wb") as piece:
        _worker_job.format.write_piece(_worker_job.rows_of_all(files, summary, lambda: None), piece)
    return summary
