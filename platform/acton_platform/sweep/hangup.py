"""Closing the terminal interrupts a sweep as Ctrl-C does, so that its runs are ended."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def hangup_interrupts() -> Iterator[None]:
    """Unless the signal is ignored, as under `nohup`."""
    terminals = [stream for stream in (1, 2) if os.isatty(stream)]

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell sends one, and the kernel another
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            for stream in terminals:  # writing to them would now fail
                os.dup2(nowhere.fileno(), stream)
        raise KeyboardInterrupt

    if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGHUP, interrupt)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGHUP) is interrupt:
            signal.signal(signal.SIGHUP, signal.SIG_DFL)


@contextmanager
def hangup_blocked() -> Iterator[None]:
    """Processes that start in this block never get the signal. Ray's must outlive it, or the driver dies with them."""
    if not hasattr(signal, "SIGHUP"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
