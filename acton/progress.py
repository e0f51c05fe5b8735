"""Lets long work deep inside a call show its progress, where the program has said how."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Update = Callable[[float, float], None]
"""Is called with how much is done, and the total."""
Display = Callable[[str], AbstractContextManager[Update]]
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def progress_of(title: str) -> AbstractContextManager[Update]:
    return display(title) if (display := _display.get()) else nullcontext(lambda done, total: None)


@contextmanager
def showing_progress(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
