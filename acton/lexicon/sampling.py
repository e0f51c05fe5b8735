"""The features that a lexicon is built on."""

import math

import numpy as np


class FeatureSample:
    """A run from each piece, end to end. They go straight into one array, so as to be held once."""

    def __init__(self, frames: int, pieces: int, most_frames: int, seed: int) -> None:
        """Of about `frames` in all, which come in at least so many `pieces`."""
        self._share, self._rng = min(most_frames / frames, 1), np.random.default_rng(seed)
        self._room = min(frames, 2 * most_frames + pieces)
        self._features, self._ends = np.empty((0, 0), np.float32), [0]

    def add(self, piece: np.ndarray) -> None:
        if not self._features.size:  # each piece is rounded up, and rows that are never written take no memory
            self._features = np.empty((self._room, piece.shape[1]), piece.dtype)
        end = self._ends[-1]
        count = min(math.ceil(self._share * len(piece)), self._room - end)
        start = int(self._rng.integers(len(piece) - count + 1))
        self._features[end : end + count] = piece[start : start + count]
        self._ends += [end + count] * (count > 0)

    @property
    def features(self) -> np.ndarray:
        return self._features[: self._ends[-1]]

    @property
    def breaks(self) -> list[int]:
        """Where the runs meet."""
        return self._ends[1:-1]
