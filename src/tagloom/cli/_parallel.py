"""A map over all cores whose workers only compute, so that they can be killed at any moment."""

import os
import signal
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

# Handing results over one by one would cost as much as a small file does.
_MOST_IN_TASK = 16


def map_in_order(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[Result, None, None]:
    """Close the generator to end the workers. They are forked, so `function` need not pickle."""
    workers = min(workers, len(items) - 1)
    if workers < 2 or not hasattr(os, "fork"):
        yield from map(function, items)
        return
    import multiprocessing

    # What the first item imports and compiles, the workers inherit.
    yield function(items[0])
    items = items[1:]
    size = max(1, min(_MOST_IN_TASK, len(items) // (workers * 4)))
    tasks = [items[start : start + size] for start in range(0, len(items), size)]
    context = multiprocessing.get_context("fork")
    receivers: list[Connection] = []
    processes = []

    def work(share: Sequence[Sequence[Item]], sender: "Connection") -> None:
        # Ctrl-C reaches every process, and is the parent's to act on. If that is killed, the next
        # result finds no reader.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        for receiver in receivers:
            receiver.close()
        for task in share:
            sender.send([function(item) for item in task])

    try:
        for number in range(workers):
            receiver, sender = context.Pipe()
            receivers.append(receiver)
            processes.append(context.Process(target=work, args=(tasks[number::workers], sender)))
            with sender:
                processes[-1].start()
        for number in range(len(tasks)):
            try:
                results = receivers[number % workers].recv()
            except (EOFError, OSError):
                raise ChildProcessError("a worker died, perhaps for lack of memory") from None
            yield from results
    finally:
        for process in processes:
            if process.pid is not None:
                process.kill()
                process.join()
        for receiver in receivers:
            receiver.close()
