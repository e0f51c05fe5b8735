"""Exact nearest neighbours. This is the only module that imports faiss."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from acton.lexicon.distances import blocks_of, squared_distances
from acton.methods.encoder import Device
from acton.parallel import usable_cores

FAISS_CARDS = (7, 0), (9, 0)
"""The first and last compute capability in faiss-gpu's wheel. On another card it aborts the process."""
GPU_WORKSPACE = 256 << 20
"""Bytes. The default takes gigabytes, on a card that trials may share."""
SHARED_PRODUCTS = 1 << 29
"""A smaller search is over before several threads have paid for themselves."""


class Neighbours:
    """With faiss: on `device` while that can be done, and otherwise on the CPU.

    On macOS, faiss and torch each bring their own libomp, and a process that starts both aborts. Torch searches there.
    """

    def __init__(self, device: Device = "cpu") -> None:
        kind, _, number = str(device).partition(":")
        self._card = int(number or 0)
        self._gpu = _gpu_resources(device) if kind == "cuda" and sys.platform != "darwin" else None

    def search(self, queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The squared distances to each query's nearest keys, and their rows: both (queries, count), nearest first."""
        if sys.platform == "darwin":
            return _search_with_torch(queries, keys, count)
        import faiss

        if self._gpu:
            from acton.hardware import is_crowded

            try:
                index = faiss.index_cpu_to_gpu(self._gpu, self._card, faiss.IndexFlatL2(keys.shape[1]))
                index.add(keys)
                return index.search(queries, count)
            except RuntimeError as error:
                if not is_crowded(error):
                    raise
                self._gpu = None
        with _threads(usable_cores() if len(queries) * keys.size > SHARED_PRODUCTS else 1):
            return faiss.knn(queries, keys, count)


def _search_with_torch(queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    import torch

    blocks = (torch.from_numpy(squared_distances(block, keys)) for block in blocks_of(queries, len(keys)))
    squares, rows = zip(*(block.topk(count, largest=False) for block in blocks), strict=True)
    return torch.cat(squares).numpy(), torch.cat(rows).numpy()


def _gpu_resources(device: Device) -> Any:
    """None where faiss would abort: on a card that it has no kernels for, or with no room for its handles."""
    import faiss
    import torch

    if not faiss.get_num_gpus() or not FAISS_CARDS[0] <= torch.cuda.get_device_capability(device) <= FAISS_CARDS[1]:
        return None
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info(device)[0] < 2 * GPU_WORKSPACE:
        return None
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(GPU_WORKSPACE)
    return resources


@contextmanager
def _threads(count: int) -> Iterator[None]:
    import faiss

    found = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(found)
