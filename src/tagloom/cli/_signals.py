"""SIGTERM and SIGHUP end a command as Ctrl-C does, so that it tidies up."""

import contextlib
import os
import signal
from collections.abc import Iterator
from types import FrameType

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


@contextlib.contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """Leaves alone a signal that is ignored, or that a caller handles."""
    process = os.getpid()
    is_ending = False

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal is_ending
        if os.getpid() != process:  # A forked worker just dies.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        # A closing terminal signals twice, and the second must not cut the tidying short.
        if not is_ending:
            is_ending = True
            raise Terminated(number)

    with contextlib.ExitStack() as stack:
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                with contextlib.suppress(ValueError):  # Only the main thread has signals.
                    stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield
