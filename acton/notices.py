"""Telling the user what was guessed, repaired or left out: a line for each kind, however many files it is true of."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("acton")
MOST_NAMED = 3

Pending = dict[tuple[str, str], dict[str, None]]
"""By notice, the files that it is true of, in order."""
_pending: ContextVar[Pending | None] = ContextVar("pending", default=None)


def notify(origin: str, notice: str, alone: bool = False) -> None:
    """`notice` suits one file and many, and has no full stop. With `alone`, each file gets a line of its own."""
    with gathered() as pending:
        pending.setdefault((notice, origin * alone), {})[origin] = None


@contextmanager
def gathered() -> Iterator[Pending]:
    """The outermost block logs the notices given within it as it ends, unless it fails: an error stands alone."""
    if (pending := _pending.get()) is not None:
        yield pending
        return
    with silenced() as pending:
        yield pending
    for (notice, _), origins in pending.items():
        names = list(origins)
        others = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        log.warning("%s%s: %s.", ", ".join(names[:MOST_NAMED]), others, notice)


@contextmanager
def silenced() -> Iterator[Pending]:
    """For work on motion that the user never gave, such as copies with faults."""
    pending: Pending = {}
    token = _pending.set(pending)
    try:
        yield pending
    finally:
        _pending.reset(token)
