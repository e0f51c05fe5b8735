"""Duration-penalised decoding: the actons that minimise squared distance to the centroids plus a cost per switch.

With one cost for every switch, the best path into an acton either stays in it or comes from the best path overall.
So Viterbi takes O(frames x K) time, and needs to remember only each frame's best last segment.
"""

import numpy as np
from numba import njit


class Decoder:
    """Takes one stretch's distances a piece at a time. A penalty of 0 gives each frame its nearest centroid."""

    def __init__(self, size: int, penalty: float) -> None:
        self.penalty = float(penalty)
        self.frames = 0
        self._costs = np.zeros(size)
        self._starts = np.zeros(size, np.int64)
        self._totals = np.zeros(size)
        self._pieces: list[tuple[np.ndarray, ...]] = []

    def push(self, distances: np.ndarray) -> None:
        """(frames, K) squared distances."""
        self._pieces.append(_advance(distances, self.penalty, self.frames, self._costs, self._starts, self._totals))
        self.frames += len(distances)

    def path(self, lag: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's acton, and the mean squared distance of its segment.

        The exact optimum; or with `lag`, each frame as the best path had it that many frames later.
        """
        if len(self._pieces) > 1:
            self._pieces = [tuple(map(np.concatenate, zip(*self._pieces, strict=True)))]
        actons, starts, means = self._pieces[0]
        if forgotten := self.frames - len(starts):
            starts = np.maximum(starts - forgotten, 0)
        last_frames = _exact(starts) if lag is None else _lagged(starts, lag)
        return actons[last_frames], means[last_frames]

    def settle(self, lag: int, last: bool) -> np.ndarray:
        """The actons of `path(lag)` that later frames can't change. Their frames are forgotten, which bounds memory."""
        actons = self.path(lag)[0]
        count = len(actons) if last else max(len(actons) - lag, 0)
        rest, starts, means = (part[count:].copy() for part in self._pieces[0])
        self._pieces = [(rest, starts, means)]
        return actons[:count]


def best_path(distances: np.ndarray, penalty: float, lag: int | None) -> np.ndarray:
    """Each frame's acton, for a stretch whose (frames, K) distances are all at hand."""
    decoder = Decoder(distances.shape[1], penalty)
    decoder.push(distances)
    return decoder.path(lag)[0]


@njit(cache=True, nogil=True)
def _advance(
    distances: np.ndarray, penalty: float, first: int, costs: np.ndarray, starts: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per frame, the best path's last acton, where that segment began, and its mean distance.

    Per acton, `costs` holds how far the best path ending in it is behind the best of all; `starts` and `totals`
    describe that path's last segment.
    """
    frames, size = distances.shape
    best_actons, best_starts = np.empty(frames, np.int32), np.empty(frames, np.int64)
    means = np.empty(frames, np.float32)
    best, least = 0, 0.0
    for frame in range(frames):
        row, now = distances[frame], first + frame
        for acton in range(size):  # masks in place of branches, so that it is vectorised
            cost, distance = costs[acton] - least, np.float64(row[acton])
            starts[acton] += (now - starts[acton]) & -np.int64(cost > penalty)
            totals[acton] = totals[acton] * (1.0 if cost <= penalty else 0.0) + distance
            costs[acton] = min(cost, penalty) + distance
        # The last frame's best is usually this one's too, which is quicker to check than to find.
        least, rivals = costs[best], 0
        for acton in range(size):
            rivals += costs[acton] <= least
        if rivals > 1:
            best, least = 0, costs[0]
            for acton in range(1, size):
                if costs[acton] < least:
                    best, least = acton, costs[acton]
        best_actons[frame], best_starts[frame] = best, starts[best]
        means[frame] = totals[best] / (now + 1 - starts[best])
    costs -= least
    return best_actons, best_starts, means


@njit(cache=True, nogil=True)
def _exact(starts: np.ndarray) -> np.ndarray:
    """For each frame, the last frame of its segment on the best path."""
    last_frames, last = np.empty(len(starts), np.int64), len(starts) - 1
    while last >= 0:
        for frame in range(starts[last], last + 1):
            last_frames[frame] = last
        last = starts[last] - 1
    return last_frames


@njit(cache=True, nogil=True)
def _lagged(starts: np.ndarray, lag: int) -> np.ndarray:
    last_frames = np.empty(len(starts), np.int64)
    for frame in range(len(starts)):
        last = min(frame + lag, len(starts) - 1)
        while starts[last] > frame:
            last = starts[last] - 1
        last_frames[frame] = last
    return last_frames
