"""Exact nearest neighbours. This is the only module that imports faiss."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from acton.hardware import CPU, is_crowded

FAISS_CARDS = (7, 0), (9, 0)
"""The first and last compute capability in faiss-gpu's wheel. On another card it aborts the process."""
GPU_WORKSPACE = 256 << 20
"""Bytes. The default takes gigabytes, on a card that trials may share."""
BLOCK_DISTANCES = 1 << 22
"""Held at once."""


class Neighbours:
    """With faiss: on `device` while that can be done, and otherwise on the CPU.

    On macOS, faiss and torch each bring their own libomp, and a process that starts both aborts. Torch searches there.
    """

    def __init__(self, device: torch.device = CPU) -> None:
        self._card = device.index or 0
        self._gpu = _gpu_resources(device) if device.type == "cuda" and sys.platform != "darwin" else None

    def search(self, queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The squared distances to each query's nearest keys, and their rows: both (queries, count), nearest first."""
        if sys.platform == "darwin":
            return _search_with_torch(queries, keys, count)
        import faiss

        if self._gpu:
            try:
                index = faiss.index_cpu_to_gpu(self._gpu, self._card, faiss.IndexFlatL2(keys.shape[1]))
                index.add(keys)
                return index.search(queries, count)
            except RuntimeError as error:
                if not is_crowded(error):
                    raise
                self._gpu = None
        with _torchs_threads():
            return faiss.knn(queries, keys, count)


def blocks_of(rows: np.ndarray, columns: int) -> list[np.ndarray]:
    """Few enough rows at a time for their distances to `columns` points to take little memory."""
    count = max(BLOCK_DISTANCES // columns, 1)
    return [rows[first : first + count] for first in range(0, len(rows), count)]


def squared_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    of_rows, of_columns = (torch.from_numpy(np.einsum("ij,ij->i", each, each)) for each in (rows, columns))
    distances = of_rows[:, None] + of_columns
    return distances.addmm_(torch.from_numpy(rows), torch.from_numpy(columns).T, alpha=-2).clamp_(min=0).numpy()


def nearest_columns(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the nearest of `columns` and the squared distance to it."""
    offsets, weights = torch.from_numpy(np.einsum("ij,ij->i", columns, columns)), torch.from_numpy(columns).T
    nearest, least = [], []
    for block in blocks_of(rows, len(columns)):
        scores = torch.addmm(offsets, torch.from_numpy(block), weights, alpha=-2).numpy()
        nearest.append(scores.argmin(1))
        least.append(scores[np.arange(len(block)), nearest[-1]] + np.einsum("ij,ij->i", block, block))
    return np.concatenate(nearest), np.maximum(np.concatenate(least), 0)


def _search_with_torch(queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    blocks = (torch.from_numpy(squared_distances(block, keys)) for block in blocks_of(queries, len(keys)))
    squares, rows = zip(*(block.topk(count, largest=False) for block in blocks), strict=True)
    return torch.cat(squares).numpy(), torch.cat(rows).numpy()


def _gpu_resources(device: torch.device) -> Any:
    """None where faiss would abort: on a card that it has no kernels for, or with no room for its handles."""
    import faiss

    if not faiss.get_num_gpus() or not FAISS_CARDS[0] <= torch.cuda.get_device_capability(device) <= FAISS_CARDS[1]:
        return None
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info(device)[0] < 2 * GPU_WORKSPACE:
        return None
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(GPU_WORKSPACE)
    return resources


@contextmanager
def _torchs_threads() -> Iterator[None]:
    import faiss

    found = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(torch.get_num_threads())
    try:
        yield
    finally:
        faiss.omp_set_num_threads(found)
