"""Telling the user what was guessed, repaired or left out: a line for each kind, however many files it is true of."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

log = logging.getLogger("acton")
MOST_NAMED = 3
PARTICULARS = re.compile(r"\d+(?:[,.]\d+)*(?: to \d+)?|(?<![\w'])-?[xyz]\b")
"""Notices that differ only in their numbers and axes are of one kind."""

Pending = dict[str, dict[str, str]]
"""By kind, the files that it is true of, in order, each with its own wording."""
_pending: ContextVar[Pending | None] = ContextVar("pending", default=None)


def notify(origin: str, notice: str) -> None:
    """`notice` suits one file and many, and has no full stop."""
    with gathered() as pending:
        pending.setdefault(_kind(notice), {})[origin] = notice


@contextmanager
def gathered() -> Iterator[Pending]:
    """The outermost block logs the notices given within it as it ends, unless it fails: an error stands alone."""
    if (pending := _pending.get()) is not None:
        yield pending
        return
    with silenced() as pending:
        yield pending
    for line in lines_of(pending):
        log.warning("%s", line.encode(errors="backslashreplace").decode())  # a file's name need not be UTF-8


def lines_of(pending: Pending) -> Iterator[str]:
    for notices in pending.values():
        first = next(iter(notices.values()))
        alike = [origin for origin, notice in notices.items() if notice == first]
        others = [origin for origin, notice in notices.items() if notice != first]
        yield f"{_listed(alike)}: {first}." + (f" Likewise {_listed(others)}." if others else "")


@contextmanager
def silenced() -> Iterator[Pending]:
    """For work on motion that the user never gave, such as copies with faults."""
    pending: Pending = {}
    token = _pending.set(pending)
    try:
        yield pending
    finally:
        _pending.reset(token)


@lru_cache(256)
def _kind(notice: str) -> str:
    return PARTICULARS.sub("#", notice)


def _listed(origins: Sequence[str]) -> str:
    more = len(origins) - MOST_NAMED
    return ", ".join(origins[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
