"""Settings of the whole process that make it faster. They are for its owner to ask for: a library call sets none."""

import ctypes
import os
import sys

from acton.arguments import checks_arguments

TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3
_tuned = False


@checks_arguments
def tune_process() -> None:
    """Makes training and encoding on a CPU faster, and their memory steadier, for the rest of this process.

    The `acton` command and a sweep's workers call it. In a program of your own, call it first. On Linux it stops glibc
    from returning every large tensor to the kernel, only to fault it back in at the next step. It also lets TAN, TCN
    and TCC shrink oneDNN's caches.

    Example:
        >>> acton.tune_process()
    """
    global _tuned
    _tuned = True
    _call_glibc("mallopt", TRIM_THRESHOLD, 1 << 30)
    _call_glibc("mallopt", MMAP_THRESHOLD, 64 << 20)


def release_freed_memory() -> None:
    """Returns freed memory to the kernel, once the work that would reuse it is over."""
    _call_glibc("malloc_trim", 0)


def keep_few_kernels() -> None:
    """For a network whose shapes differ at every step. It counts only before the process's first bfloat16 product.

    oneDNN keeps a kernel for each shape. Scattered over the heap, even a hundred stop gigabytes from being reused.
    """
    for cache_size in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY") if _tuned else ():
        os.environ.setdefault(cache_size, "16")


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
