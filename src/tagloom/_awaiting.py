"""Async handlers under a parser that cannot wait.

The parse runs on a greenlet: a stack of its own, on the event loop's thread. An async handler
leaves that stack, is awaited by the task that began the parse, and comes back.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")

ONLY_WHEN_SERVED = "an async handler runs only under ASGIMiddleware or the proxy"


def is_async(function: object) -> bool:
    """Whether calling it gives a coroutine. An object may have an async `__call__`."""
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def waiting_task() -> Any:
    """The greenlet that is within `run_handlers`, to which an awaitable can be handed."""
    from greenlet import getcurrent

    if not hasattr(parse := getcurrent(), "runs_handlers"):
        raise TypeError(ONLY_WHEN_SERVED)
    return parse.parent


def waiting_for(handler: Callable[[Any], Any]) -> Callable[[Any], None]:
    """A plain handler that returns once the async one has."""

    @functools.wraps(handler)
    def wait(node: Any) -> None:
        waiting_task().switch(handler(node))

    return wait


async def run_handlers(step: Callable[..., _Result], *arguments: object) -> _Result:
    """Calls `step`, and awaits each async handler that it comes to."""
    from greenlet import getcurrent, greenlet

    parse: Any = greenlet(step)
    parse.runs_handlers = True
    parse.gr_context = getcurrent().gr_context  # Both kinds of handler see the task's variables.
    outcome = parse.switch(*arguments)
    while not parse.dead:
        try:
            await outcome
        except BaseException as error:
            outcome = parse.throw(error)
        else:
            outcome = parse.switch()
    return outcome  # type: ignore[no-any-return]
