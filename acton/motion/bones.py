"""A pose as a root and bones, for poses of shape (..., joints, 2 or 3)."""

from collections.abc import Sequence

import numpy as np

from acton.motion.gaps import fill_gaps
from acton.motion.geometry import leftward
from acton.motion.skeleton import Skeleton

FLOOR_QUANTILE = 0.1
"""Of the heights of each frame's lowest joint."""


def tree_order(parents: Sequence[int]) -> list[int]:
    """Depth first from the first root. Joints that it does not lead to are left out."""
    order, waiting = [], [joint for joint, parent in enumerate(parents) if parent < 0][:1]
    while waiting:
        order.append(waiting.pop())
        waiting += reversed(children_of(parents, order[-1]))
    return order


def children_of(parents: Sequence[int], joint: int) -> list[int]:
    return [child for child, parent in enumerate(parents) if parent == joint]


def bone_vectors(poses: np.ndarray, parents: Sequence[int]) -> np.ndarray:
    """From each joint's parent to it; zero for a root."""
    return poses - poses[..., [joint if parent < 0 else parent for joint, parent in enumerate(parents)], :]


def norms(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Zero stays zero."""
    return vectors / np.maximum(norms(vectors), 1e-12)[..., None]


def heading(poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Radians about Y, from facing +Z. Always 0 in 2D."""
    left = leftward(poses, skeleton)
    return np.arctan2(-left[..., 2], left[..., 0]) if poses.shape[-1] == 3 else np.zeros(poses.shape[:-2])


def turned(vectors: np.ndarray, angle: np.ndarray | float) -> np.ndarray:
    """About Y. `angle` broadcasts against all axes but the last."""
    if vectors.shape[-1] == 2:
        return vectors
    cos, sin, x, z = np.cos(angle), np.sin(angle), vectors[..., 0], vectors[..., 2]
    return np.stack([cos * x + sin * z, vectors[..., 1], cos * z - sin * x], -1)


def without_gaps(poses: np.ndarray) -> np.ndarray:
    """(frames, joints, dims) with every gap filled, however long. A joint that is never seen stays NaN."""
    return fill_gaps(poses[None], len(poses))[0]
