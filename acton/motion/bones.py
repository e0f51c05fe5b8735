"""A pose as a root and bones, for poses of shape (..., joints, 2 or 3)."""

from collections.abc import Sequence

import numpy as np

from acton.motion.gaps import fill_gaps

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


def without_gaps(poses: np.ndarray) -> np.ndarray:
    """(frames, joints, dims) with every gap filled, however long. A joint that is never seen stays NaN."""
    return fill_gaps(poses[None], len(poses))[0]
