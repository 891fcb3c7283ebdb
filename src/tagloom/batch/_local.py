"""Running a job on this machine's cores, into one output in the order of the inputs."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import Connection

from tagloom.batch._files import InputFile
from tagloom.batch._formats import Writer
from tagloom.batch._job import Job, Summary
from tagloom.batch._storage import STANDARD_INPUT

# Small files go to a worker together, so that handing them over costs little.
_BYTES_PER_TASK = 1 << 20
_TASKS_AHEAD_PER_WORKER = 4

_worker_job: Job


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
        writer.write(job.batches(files, summary, on_progress))
        return
    running: deque[tuple[Future[Summary], str]] = deque()

    def join_oldest() -> None:
        future, path = running.popleft()
        summary._add(future.result())
        with open(path, "rb") as piece:
            writer.join(piece)
        os.remove(path)
        on_progress()

    with tempfile.TemporaryDirectory(prefix="tagloom-") as folder, _pool(job, workers) as pool:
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


@contextlib.contextmanager
def _pool(job: Job, workers: int) -> Iterator[ProcessPoolExecutor]:
    """Its workers end at once when a pipe closes: on an exception, or if this process is killed."""
    watched, lifeline = multiprocessing.Pipe(duplex=False)
    with watched, lifeline:
        pool = ProcessPoolExecutor(workers, None, _start_worker, (job, watched, lifeline))
        try:
            yield pool
        except BaseException:
            lifeline.close()
            raise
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


def _start_worker(job: Job, watched: Connection, lifeline: Connection) -> None:
    global _worker_job
    _worker_job = job
    # A signal may reach every process. Workers just die, and the parent tidies up.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    lifeline.close()
    threading.Thread(target=_end_with, args=(watched,), daemon=True).start()


def _end_with(watched: Connection) -> None:
    watched.poll(None)
    os._exit(1)


def _write_piece(files: list[InputFile], path: str) -> Summary:
    summary = Summary()
    with open(path, "wb") as piece:
        _worker_job.format.write_piece(_worker_job.batches(files, summary), piece)
    return summary
