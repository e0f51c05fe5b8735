"""Groups of alike takes, for a library without labels."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from acton.tasks.tagging.space import BLOCK, Space

SAMPLE = 1000
COARSENESS = 0.4
"""Over the count, it is taken from a mean silhouette, which would otherwise cut most varied libraries in two."""


def group_takes(space: Space, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """For each take, the most typical take of its group, and its silhouette: near 1 deep inside, 0 on a border.

    A take and its mirror image go together. Without a `count`, it is the one with the best mean silhouette.
    """
    drawn = np.sort(np.random.default_rng(0).permutation(len(space))[: max(SAMPLE, count or 0)])
    sample = space[drawn]
    distances = sample.distances(sample).min(0)
    np.fill_diagonal(distances, 0)
    groups = _groups(distances, count)
    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    typical = np.where(members > 0, distances @ members, np.inf).argmin(0)
    blocks = (space[start : start + BLOCK].distances(sample).min(0) for start in range(0, len(space), BLOCK))
    means = np.concatenate([block @ members / members.sum(0) for block in blocks])
    own = means.argmin(1)
    own[drawn] = groups
    scores = _silhouettes(means, own)
    scores[drawn] = _silhouettes_within(distances, groups)
    return drawn[typical][own], np.maximum(scores, 0)


def _groups(distances: np.ndarray, count: int | None) -> np.ndarray:
    together = np.zeros(len(distances), int)
    if len(distances) < 2:
        return together
    tree = linkage(np.sqrt(distances[np.triu_indices(len(distances), 1)]), "ward")
    most = min(len(distances) // 2, 2 * len(distances) ** 0.5 + 2)
    counts = [count] if count else np.unique(np.geomspace(2, max(most, 2), 40).round().astype(int))
    cuts = [fcluster(tree, each, "maxclust") - 1 for each in counts]
    merits = [_silhouettes_within(distances, groups).mean() - COARSENESS / (groups.max() + 1) for groups in cuts]
    return cuts[np.argmax(merits)] if count or max(merits) > 0 else together


def _silhouettes_within(distances: np.ndarray, groups: np.ndarray) -> np.ndarray:
    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    others = members.sum(0) - members
    return np.asarray(_silhouettes(distances @ members / np.maximum(others, 1), groups) * (others.min(1) > 0))


def _silhouettes(means: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """From each take's mean distance to each group. A lone group is compared with an unrelated take."""
    is_own = groups[:, None] == np.arange(means.shape[1])
    inside, outside = means[is_own], np.where(is_own, np.inf, means).min(1) if means.shape[1] > 1 else 1
    return np.asarray((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-9))
