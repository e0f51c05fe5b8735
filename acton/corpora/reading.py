"""Reading many files: through the parse cache, and in parallel where that pays."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np

from acton.corpora.parse_cache import Slot
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.readers.loading import read_recording
from acton.readers.lookalikes import Lookalikes
from acton.readers.precedence import RankedHints
from acton.video.extra import is_video

Request = tuple[Path | np.ndarray, str, RankedHints]
"""The file or array, the name to give its recording, and how to read it."""
Outcome = Recording | ActonError
OnProgress = Callable[[int, int], None]
OnError = Callable[[ActonError], None]

BYTES_PER_WORKER = 24 * 2**20
"""Parsing this much takes about as long as starting a process."""
OVERHEAD_BYTES = 2**18
"""What opening and converting any file costs, in bytes of parsing."""
BATCH_BYTES = 2**29
"""How far the workers may run ahead of whoever takes the recordings."""
MOST_WORKERS = 8
LONG_VIDEO_BYTES = 2**24
"""A longer one uses every core by itself, and shows its progress."""


def read_each(requests: Sequence[Request]) -> Iterator[Outcome]:
    """In order, each by itself, a few at a time. A file that can't be read gives its error in its place."""
    slots = [Slot.of(source, hints) if isinstance(source, Path) else None for source, _, hints in requests]
    stale = [not (slot and slot.is_current()) for slot in slots]
    parsed = _parse_all([(request, slot) for request, slot, due in zip(requests, slots, stale, strict=True) if due])
    for request, slot, due in zip(requests, slots, stale, strict=True):
        outcome = next(parsed) if due else None
        if outcome is None and slot and isinstance(request[0], Path):
            outcome = slot.fetch(request[0], request[1])
        yield outcome or read_one(request)  # the cache may be emptied at any time
    next(parsed, None)  # lets the workers go


def _parse_all(jobs: Sequence[tuple[Request, Slot | None]]) -> Iterator[Outcome | None]:
    costs = [_cost(path) for (path, _, _), _ in jobs]
    workers = min(sum(costs) // BYTES_PER_WORKER, len(jobs), MOST_WORKERS)
    if workers < 2 or any(_is_long_video(path) for (path, _, _), _ in jobs):
        yield from (_parse(*job) for job in jobs)
        return
    # Unlike multiprocessing, joblib neither forks torch's threads nor runs the user's script again.
    from joblib import Parallel, cpu_count, delayed

    try:
        with Parallel(min(workers, cpu_count()), return_as="generator") as pool:
            for batch in _batches(costs):
                yield from pool(delayed(_parse)(*job) for job in jobs[batch])
    except BrokenProcessPool as error:
        raise ActonError("a process that was reading files was killed, most likely for lack of memory.") from error


def _batches(costs: Sequence[int]) -> Iterator[slice]:
    start, total = 0, 0
    for end, cost in enumerate(costs, 1):
        total += cost
        if total >= BATCH_BYTES or end == len(costs):
            yield slice(start, end)
            start, total = end, 0


def _cost(path: Path | np.ndarray) -> int:
    if not isinstance(path, Path) or path.suffix.lower() == ".npy":
        return 0
    if is_video(path):
        return BYTES_PER_WORKER
    try:
        return OVERHEAD_BYTES + sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    except OSError:
        return 0


def _is_long_video(path: Path | np.ndarray) -> bool:
    return isinstance(path, Path) and is_video(path) and path.is_file() and path.stat().st_size > LONG_VIDEO_BYTES


def _parse(request: Request, slot: Slot | None) -> Outcome | None:
    """None once the recording is in its slot."""
    outcome = read_one(request)
    return None if isinstance(outcome, Recording) and slot and slot.store(outcome) else outcome


def read_one(request: Request, lookalikes: Lookalikes | None = None) -> Outcome:
    try:
        return read_recording(*request, lookalikes)
    except ActonError as error:
        return ActonError(str(error))  # without the traceback, which holds on to the file's contents
    except MemoryError:
        return ActonError(
            f"{request[0] if isinstance(request[0], Path) else request[1]}: there is not enough memory to read it."
        )
