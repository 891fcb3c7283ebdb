"""SIGTERM and SIGHUP end a command as Ctrl-C does, so that it tidies up."""

import contextlib
import os
import signal
import sys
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
    usual_hook = sys.unraisablehook

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal is_ending
        if os.getpid() != process:  # A forked worker just dies.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        # A closing terminal signals twice, and the second must not cut the tidying short.
        if not is_ending:
            is_ending = True
            raise Terminated(number)

    def try_again(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception in a finalizer, or in a hook that runs after a fork."""
        interruption = dropped.exc_value
        if not isinstance(interruption, KeyboardInterrupt):
            usual_hook(dropped)
            return

        def raise_it(frame: FrameType, *_: object) -> None:
            if frame.f_code is not try_again.__code__:
                raise interruption

        sys.setprofile(raise_it)  # It runs at the next call or return, and raising removes it.

    with contextlib.ExitStack() as stack:
        stack.callback(setattr, sys, "unraisablehook", usual_hook)
        sys.unraisablehook = try_again
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                with contextlib.suppress(ValueError):  # Only the main thread has signals.
                    stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield
