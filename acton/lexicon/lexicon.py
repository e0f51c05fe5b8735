"""A lexicon is K centroids; a frame's acton is the nearest one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from acton.lexicon.config import LexiconConfig
from acton.lexicon.kmeans import cluster, squared_distances

BLOCK_FRAMES = 4096


@dataclass(frozen=True, eq=False)
class Lexicon:
    centroids: np.ndarray
    """(K, features). The row is the acton's id, commonest first."""


def decode(pieces: Iterable[np.ndarray], lexicons: Sequence[Lexicon]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Consecutive pieces of one stretch's features -> per lexicon, each frame's acton and squared distance to it."""
    centroids = np.concatenate([lexicon.centroids for lexicon in lexicons])
    bounds = np.cumsum([len(lexicon.centroids) for lexicon in lexicons])[:-1]
    actons: list[list[np.ndarray]] = [[] for _ in lexicons]
    costs: list[list[np.ndarray]] = [[] for _ in lexicons]
    for piece in pieces:
        for index, distances in enumerate(np.split(squared_distances(piece, centroids), bounds, 1)):
            actons[index].append(distances.argmin(1))
            costs[index].append(distances[np.arange(len(piece)), actons[index][-1]])
    return [(np.concatenate(a), np.concatenate(c)) for a, c in zip(actons, costs, strict=True)]


def build_lexicons(
    pieces: Sequence[np.ndarray], config: LexiconConfig, seed: int, device: torch.device
) -> dict[int, Lexicon]:
    """`pieces` are (frames, features) runs of consecutive frames."""
    config.check_frames(sum(map(len, pieces)))
    features = np.concatenate(pieces)
    unordered = [Lexicon(centroids) for centroids in cluster(features, config.sizes, seed, device).values()]
    blocks = (features[start : start + BLOCK_FRAMES] for start in range(0, len(features), BLOCK_FRAMES))
    lexicons = {}
    for size, lexicon, (actons, _) in zip(config.sizes, unordered, decode(blocks, unordered), strict=True):
        lexicons[size] = Lexicon(lexicon.centroids[np.argsort(-np.bincount(actons, minlength=size), kind="stable")])
    return lexicons
