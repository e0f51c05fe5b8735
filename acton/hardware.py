"""Which device and number format to compute with."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from acton.errors import ActonError


def pick_device(wanted: str = "auto") -> torch.device:
    if wanted == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = wanted.partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdigit():
        raise ActonError(f"device={wanted}: expected auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ActonError(f"device={wanted}: torch finds {torch.cuda.device_count()} GPUs on this machine.")
    return torch.device(wanted)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so only real instructions count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    instructions = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return bool(instructions and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def arithmetic(device: torch.device, precision: str = "auto") -> torch.autocast:
    """A context in which matrix products use `precision`: float32, bfloat16, or auto for the faster."""
    reduced = has_fast_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=reduced)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Torch's random numbers follow from `seed`, on the host and on `device`. The caller's own go on afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


@cache
def keep_freed_memory() -> None:
    """Stops glibc from returning every large tensor to the kernel, only to fault it back in at the next step."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 64 << 20)


def release_freed_memory() -> None:
    """Returns what `keep_freed_memory` has kept, once the work that would reuse it is over."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def keep_few_kernels() -> None:
    """For a network whose shapes differ at every step. It counts only before the process's first bfloat16 product.

    oneDNN keeps a kernel for each shape. Scattered over the heap, even a hundred stop gigabytes from being reused.
    """
    for cache_size in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(cache_size, "16")
