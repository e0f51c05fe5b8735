"""A movement's shape: its points at even steps of progress, about their mean. Tempo and pauses leave it as it is."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from acton.motion.geometry import unit
from acton.tasks.counting.trace import Trace

STEPS = 10
kernel = njit(cache=True, nogil=True, fastmath=True)


@dataclass(frozen=True, eq=False)
class Shapes:
    """Of several movements in one trace."""

    spans: np.ndarray
    """(movements, 2): the first and the last frame."""
    shapes: np.ndarray
    """(movements, STEPS * numbers), at unit length."""
    means: np.ndarray
    sizes: np.ndarray
    """The root mean square distance from the mean, in metres."""

    @classmethod
    def of(cls, trace: Trace, spans: np.ndarray) -> Shapes:
        width = trace.points.shape[1]
        shapes, means = np.zeros((len(spans), STEPS * width), np.float32), np.zeros((len(spans), width), np.float32)
        sizes = [
            describe(trace.points, trace.progress, start, end, shape, mean)
            for (start, end), shape, mean in zip(spans, shapes, means, strict=True)
        ]
        return cls(spans, unit(shapes), means, np.array(sizes))

    def __len__(self) -> int:
        return len(self.spans)

    def at(self, which: np.ndarray) -> Shapes:
        return Shapes(self.spans[which], self.shapes[which], self.means[which], self.sizes[which])


@kernel
def describe(
    points: np.ndarray, progress: np.ndarray, start: int, end: int, shape: np.ndarray, mean: np.ndarray
) -> float:
    """Fills `shape` and `mean`, and returns the size."""
    width, frame = points.shape[1], start
    for axis in range(width):
        mean[axis] = 0
    for step in range(STEPS):
        wanted = progress[start] + (progress[end] - progress[start]) * (step + 0.5) / STEPS
        while frame < end - 1 and progress[frame + 1] < wanted:
            frame += 1
        share = np.float32((wanted - progress[frame]) / max(progress[frame + 1] - progress[frame], 1e-9))
        before, after, row = points[frame], points[frame + 1], shape[step * width :]
        for axis in range(width):
            row[axis] = before[axis] + share * (after[axis] - before[axis])
            mean[axis] += row[axis] * np.float32(1 / STEPS)
    for step in range(STEPS):
        row = shape[step * width :]
        for axis in range(width):
            row[axis] -= mean[axis]
    return float(np.sqrt(dot(shape, shape) / STEPS) + 1e-9)


@kernel
def dot(first: np.ndarray, second: np.ndarray) -> float:
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return float(total)


@kernel
def distance(first: np.ndarray, second: np.ndarray) -> float:
    total = np.float32(0)
    for index in range(len(first)):
        gap = first[index] - second[index]
        total += gap * gap
    return float(np.sqrt(total))
