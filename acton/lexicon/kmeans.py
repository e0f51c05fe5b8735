"""K-means for many K at once, with faiss.

Clustering happens in a principal subspace, and each K starts from a smaller one on a fixed ladder, so the
centroids for a K are the same whichever other sizes are asked for.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csc_array

from acton.lexicon.distances import least_distances, nearest_column, squared_distances
from acton.lexicon.neighbours import Neighbours
from acton.methods.encoder import Device
from acton.parallel import one_blas_thread, product

KEPT_VARIANCE = 0.9
MOST_DIMENSIONS = 96
SAMPLE_FRAMES = 8192
"""Enough to find the subspace and to choose new centroids."""
FRAMES_PER_CENTROID = 100
"""Iterations run on a sample this large; the final centroids are means over every frame."""
ITERATIONS = 3
SEED_CANDIDATES = 256
SPARE_CENTROIDS = 15


def cluster(
    features: np.ndarray, sizes: Sequence[int], seed: int, device: Device
) -> Iterator[tuple[int, Callable[[], np.ndarray]]]:
    """(frames, width) float32 -> each size in rising order, with a call that gives its (size, width) centroids.

    The call may be made on another thread, while the next size is climbed to.
    """
    order = np.random.default_rng(seed).permutation(len(features))
    points = _in_principal_subspace(features, order[:SAMPLE_FRAMES])[order]
    neighbours = Neighbours(device)

    def nearest(centroids: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return neighbours.search(queries, centroids, 1)[1][:, 0]

    def refined(centroids: np.ndarray) -> np.ndarray:
        """Lloyd's iterations. A centroid without frames stays where it is."""
        sample = points[: max(SAMPLE_FRAMES, FRAMES_PER_CENTROID * len(centroids))]
        for _ in range(ITERATIONS):
            members = nearest(centroids, sample)
            counts = np.bincount(members, minlength=len(centroids)).astype(np.float32)[:, None]
            sums = _member_sums(sample, members, np.ones(len(sample), np.float32), len(centroids))
            centroids = np.where(counts > 0, sums * (1 / counts.clip(1)), centroids)
        return centroids

    def grow(centroids: np.ndarray, size: int) -> np.ndarray:
        """Overshooting and then merging lets early centroids give way, which mere growth never does."""
        sample = points[: max(SAMPLE_FRAMES, 20 * size)]
        spare = refined(_with_more_centroids(centroids, min(size + SPARE_CENTROIDS, len(sample)), sample, seed))
        counts = np.bincount(nearest(spare, sample), minlength=len(spare))
        return refined(_merged_down(spare, counts, size))

    def in_full_space(centroids: np.ndarray) -> np.ndarray:
        members = np.empty(len(points), int)
        members[order] = nearest_column(points, centroids)
        means, counts = member_means(features, members, len(centroids))
        means[counts == 0] = means[counts.argmax()]  # a copy: never nearer than the original, so never used
        return means

    centroids, rungs = points[:1], _ladder()
    rung = next(rungs)
    for size in sorted(set(sizes)):
        while rung <= size:
            centroids, rung = grow(centroids, rung), next(rungs)
        yield size, partial(in_full_space, centroids if len(centroids) == size else grow(centroids, size))


def member_means(features: np.ndarray, members: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's mean, which is 0 for an empty one, and its number of frames."""
    counts = np.bincount(members, minlength=size).astype(np.float32)
    return _member_sums(features, members, 1 / counts[members], size), counts


def _member_sums(features: np.ndarray, members: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(csc_array((weights, members, np.arange(len(members) + 1)), (size, len(members))) @ features)


def _ladder() -> Iterator[int]:
    size = 10
    while True:
        yield size
        size += 10 if size < 150 else size // 4


def _in_principal_subspace(features: np.ndarray, sample_rows: np.ndarray) -> np.ndarray:
    sample = features[sample_rows]
    centred = sample - sample.mean(0)
    with one_blas_thread:
        variances, axes = np.linalg.eigh(centred.T @ centred)
    kept = np.searchsorted(variances[::-1].cumsum(), KEPT_VARIANCE * variances.sum()) + 1
    basis = np.ascontiguousarray(axes[:, ::-1][:, : min(max(kept, 32), MOST_DIMENSIONS)])
    points = product(features, basis)
    return np.asarray(points - points[sample_rows].mean(0))


def _with_more_centroids(centroids: np.ndarray, size: int, points: np.ndarray, seed: int) -> np.ndarray:
    """Greedy k-means++: of candidates drawn by squared distance, adds those that lower the inertia most."""
    rng = np.random.default_rng([seed, size])
    nearest = least_distances(points, centroids)
    while missing := min(size - len(centroids), SEED_CANDIDATES // 2):
        odds = nearest.astype(np.float64) + 1e-30
        candidates = points[rng.choice(len(points), SEED_CANDIDATES, p=odds / odds.sum())]
        gains = squared_distances(candidates, points)
        np.maximum(np.subtract(nearest, gains, out=gains), 0, out=gains)
        totals, chosen = gains.sum(1), []
        for _ in range(missing):
            chosen.append(int(totals.argmax()))
            taken = np.flatnonzero(gains[chosen[-1]])
            nearest[taken] = np.maximum(nearest[taken] - gains[chosen[-1], taken], 0)
            lost = np.minimum(gains[:, taken], gains[chosen[-1], taken])
            gains[:, taken] -= lost
            totals -= lost.sum(1)
        centroids = np.concatenate([centroids, candidates[chosen]])
    return centroids


def _merged_down(centroids: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """Ward's rule: joins the pair whose union adds the least inertia, until `size` are left."""
    centroids, weights = centroids.copy(), np.float32(1e-3) + counts.astype(np.float32)
    while len(centroids) > size:
        cost = squared_distances(centroids, centroids) * weights * weights[:, None] / (weights + weights[:, None])
        np.fill_diagonal(cost, np.inf)
        kept, dropped = np.unravel_index(cost.argmin(), cost.shape)
        weights[kept] += weights[dropped]
        centroids[kept] += (centroids[dropped] - centroids[kept]) * weights[dropped] / weights[kept]
        centroids, weights = np.delete(centroids, dropped, 0), np.delete(weights, dropped)
    return centroids
