"""How well two performances of one movement line up in a feature space."""

import numpy as np
from scipy.spatial.distance import cdist


def kendalls_tau(first: np.ndarray, second: np.ndarray) -> float:
    """The TAN paper's equation 5, on (frames, features) arrays. Two frames with the same neighbour are discordant."""
    neighbours = cdist(first, second, "sqeuclidean").argmin(1)
    concordant = np.triu(neighbours[:, None] < neighbours, 1).sum()
    pairs = len(first) * (len(first) - 1) / 2
    return float((2 * concordant - pairs) / pairs)
