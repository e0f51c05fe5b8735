"""A library's takes as points, with their mirror images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from acton.tasks.tagging.summary import Aspect, Summary

WEIGHTS = {
    "features": 0.35,
    "coordination": 0.37,
    "energy": 0.01,
    "pose": 0.02,
    "order": 0.3,
    "turn": 0.6,
    "travel": 0.05,
}
"""Of each aspect's squared distance. Two unrelated takes come out about 1 apart."""
MOVEMENT = {"features": 0.25, "coordination": 0.25, "energy": 0.1, "pose": 0.025}
"""For telling whether two takes are the same kind of thing at all."""
WIDTH = 128
BLOCK = 512


@dataclass(frozen=True, eq=False)
class Space:
    aspects: Mapping[str, Aspect]
    """Each part is (takes, at most WIDTH)."""

    @classmethod
    def of(cls, summaries: Sequence[Summary]) -> Space:
        aspects = {}
        for name in WEIGHTS:
            even, odd = (np.stack(part) for part in zip(*(each.aspects[name] for each in summaries), strict=True))
            even -= even.mean(0)
            aspects[name] = Aspect(_narrowed(even), _narrowed(odd))
        return cls(aspects)

    def __len__(self) -> int:
        return len(self.aspects["turn"].odd)

    def __getitem__(self, takes: np.ndarray | slice) -> Space:
        return Space({name: Aspect(even[takes], odd[takes]) for name, (even, odd) in self.aspects.items()})

    def distances(self, other: Space, weights: Mapping[str, float] = WEIGHTS) -> np.ndarray:
        """(2, takes, other's takes) squared: to those takes as they are, and to their mirror images."""
        (even, odd), (other_even, other_odd) = self._joined(weights), other._joined(weights)
        lengths = [np.square(a).sum(1) + np.square(b).sum(1) for a, b in ((even, odd), (other_even, other_odd))]
        shared, sided = lengths[0][:, None] + lengths[1] - 2 * even @ other_even.T, 2 * odd @ other_odd.T
        return np.maximum([shared - sided, shared + sided], 0)

    def neighbours(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Twice (takes, 2, count): the distances to the nearest other takes and mirror images, and their places."""
        count, nearest, places = min(count, len(self) - 1), [], []
        for start in range(0, len(self), BLOCK):
            distances = self[start : start + BLOCK].distances(self).swapaxes(0, 1)
            distances[np.arange(len(distances)), :, start + np.arange(len(distances))] = np.inf
            few = distances.argpartition(count)[..., :count]
            places.append(np.take_along_axis(few, np.take_along_axis(distances, few, 2).argsort(), 2))
            nearest.append(np.take_along_axis(distances, places[-1], 2))
        return np.concatenate(nearest), np.concatenate(places)

    def _joined(self, weights: Mapping[str, float]) -> list[np.ndarray]:
        scaled = [[part * np.float32(weight**0.5) for part in self.aspects[name]] for name, weight in weights.items()]
        return [np.concatenate(parts, 1) for parts in zip(*scaled, strict=True)]


def _narrowed(rows: np.ndarray) -> np.ndarray:
    """Along their WIDTH principal axes, as one round of a randomised decomposition finds them."""
    if rows.shape[1] <= WIDTH:
        return rows
    mixes = np.random.default_rng(0).standard_normal((WIDTH, len(rows)), np.float32)
    axes = rows if len(rows) <= WIDTH else np.linalg.qr(rows @ (mixes @ rows).T).Q.T @ rows
    return np.asarray(rows @ np.linalg.qr(axes.T).Q)
