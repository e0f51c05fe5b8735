"""Sharing work among threads, for work whose time goes on NumPy and compiled loops, which release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice
from threading import Lock
from typing import Any

import numpy as np

from acton.notices import Pending, notify, silenced

MOST_THREADS = 4
"""With more, they mostly wait for the GIL."""
_is_worker = ContextVar("is_worker", default=False)


def usable_cores() -> int:
    """Workers of joblib and Ray are told their share through OMP_NUM_THREADS."""
    from joblib import cpu_count  # which knows a container's quota too

    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(share) if share.isdecimal() else cpu_count(), 1)


def in_threads[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    sharing: Callable[[int], AbstractContextManager[object]] = nullcontext,
) -> Iterator[Result]:
    """As `map`, with results, notices and errors in order. `items` are drawn on the caller's thread, a few ahead.

    `sharing` is entered, with the number of threads, for as long as there are several.
    """
    rest = iter(items)
    items = chain(first := list(islice(rest, 2)), rest)
    if len(first) < 2 or _is_worker.get() or (threads := min(usable_cores(), MOST_THREADS)) == 1:
        yield from map(work, items)
        return

    def run(item: Item) -> tuple[Result, Pending]:
        _is_worker.set(True)
        with silenced() as notices:
            return work(item), notices

    def finished(future: Future[tuple[Result, Pending]]) -> Result:
        result, notices = future.result()
        for kind in notices.values():
            for origin, notice in kind.items():
                notify(origin, notice)
        return result

    pool, waiting = ThreadPoolExecutor(threads), deque[Future[tuple[Result, Pending]]]()
    with sharing(threads):
        try:
            for item in items:
                waiting.append(pool.submit(copy_context().run, run, item))
                if len(waiting) > 2 * threads:
                    yield finished(waiting.popleft())
            while waiting:
                yield finished(waiting.popleft())
        finally:
            pool.shutdown(cancel_futures=True)


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` on this thread alone. OpenBLAS's idle threads would spin against ours and torch's."""
    with one_blas_thread:
        return np.asarray(left @ right)


class _OneBlasThread:
    """The limit is the whole process's, so it holds from the first thread that enters until the last has left."""

    def __init__(self) -> None:
        self._lock, self._inside, self._found = Lock(), 0, list[int]()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._found = [library.get_num_threads() for library in _numpys_blas()]
                for library in _numpys_blas():
                    library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, threads in zip(_numpys_blas(), self._found, strict=True):
                    library.set_num_threads(threads)


@cache
def _numpys_blas() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(threading_layer="pthreads").lib_controllers)


one_blas_thread = _OneBlasThread()
