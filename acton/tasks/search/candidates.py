"""Where in an index a query is worth aligning, by nearest neighbours of its short blocks."""

import numpy as np
import torch
from torch.nn.functional import avg_pool1d

from acton.lexicon.neighbours import Neighbours
from acton.tasks.search.parts import LONGEST_WHOLE

BLOCK = 4
"""Rows that are averaged into one key."""
BLOCKS_AT_ONCE = 4096
PROBES = 16
NEIGHBOURS = 256


class Candidates:
    def __init__(self, codes: np.ndarray) -> None:
        self._rows, step = len(codes), BLOCK * BLOCKS_AT_ONCE
        self._keys = np.empty((-(-len(codes) // BLOCK), codes.shape[1]), np.float32)
        for start in range(0, len(codes), step):
            self._keys[start // BLOCK :][:BLOCKS_AT_ONCE] = _block_means(codes[start : start + step], BLOCK)

    def near(self, query: np.ndarray, places: int, barred: np.ndarray) -> np.ndarray:
        """Which rows lie around the likeliest `places`, as flags. Rows that are `barred` never do."""
        blocks = _block_means(query, 1)
        offsets = np.unique(np.linspace(0, len(blocks) - 1, PROBES).round().astype(int))
        wanted = min(max(NEIGHBOURS, places) + int(barred.sum()) // BLOCK, len(self._keys))
        squares, keys = Neighbours().search(blocks[offsets], self._keys, wanted)
        # Each neighbour votes for where the match's middle would be, by how much nearer it is than the last.
        votes = np.sqrt(squares[:, -1:]) - np.sqrt(squares) + 1
        votes[barred[keys * BLOCK]] = 0
        half = max(len(query) // 2, 1)
        bins = np.clip(keys * BLOCK - offsets[:, None] + half, 0, self._rows - 1) // half
        voted, which = np.unique(bins, return_inverse=True)
        by_probe = np.zeros((len(offsets), len(voted)))
        np.maximum.at(by_probe, (np.arange(len(offsets))[:, None], which.reshape(bins.shape)), votes)
        flags = np.zeros(self._rows, bool)
        for best in voted[np.argsort(-by_probe.sum(0), kind="stable")[:places]]:
            # At half the tempo, a match reaches a query's length either side of a middle that is itself uncertain.
            flags[max(best - 3, 0) * half : (best + 4) * half] = True
        if len(query) > LONGEST_WHOLE:
            # A recording that holds only a part of the query gets the votes of few probes.
            nearest = np.where(barred[keys * BLOCK], np.inf, squares).argsort(axis=1, kind="stable")
            for key in np.unique(np.take_along_axis(keys, nearest[:, : places // 2], 1)):
                flags[max(key * BLOCK - LONGEST_WHOLE, 0) : key * BLOCK + LONGEST_WHOLE] = True
        return flags & ~barred


def _block_means(codes: np.ndarray, stride: int) -> np.ndarray:
    columns = torch.tensor(codes, dtype=torch.float32).T[None]
    return avg_pool1d(columns, min(BLOCK, len(codes)), stride, ceil_mode=True)[0].T.contiguous().numpy()
