"""How each loop differs from those before it: in where the body is, and in how it moves."""

from dataclasses import dataclass

import numpy as np

from acton.motion.geometry import norms, unit
from acton.tasks.counting.shapes import STEPS, Shapes
from acton.tasks.counting.trace import RATE, Trace

REACH = 12
"""How many earlier loops each is compared with."""
PLAIN_WINDING = 8
"""The length of a path that goes out and back, in multiples of its size."""


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each array is (loops, REACH), where column 0 is for the loop just before. It is infinite where there is none."""

    differences: np.ndarray
    """Mostly of poses, which one person keeps to within an exercise. They tell one bout from the next."""
    unlikeness: np.ndarray
    """Mostly of movement. It tells repetitions from whatever else is done in one pose."""
    seconds: np.ndarray
    """(loops,): how long each is in motion."""

    @classmethod
    def of(cls, trace: Trace, loops: Shapes) -> Comparisons:
        count, steps = len(loops), loops.shapes.reshape(len(loops), STEPS, -1)
        earlier = np.arange(count)[:, None] - 1 - np.arange(REACH)
        before = np.maximum(earlier, 0)

        def angles(own: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
            """1 less the cosine."""
            own, others = (unit(each.reshape(count, -1)) for each in (own, own if others is None else others))
            return 1 - np.stack([np.einsum("nd,nd->n", own, others[column]) for column in before.T], 1)

        def apart(points: np.ndarray) -> np.ndarray:
            """Without the hips' height, which drifts."""
            return norms(points[:, None, :-1] - points[before, :-1])

        def shared(values: np.ndarray) -> np.ndarray:
            return np.asarray(np.sqrt(values[:, None] * values[before]))

        shape = np.min([angles(steps, np.roll(steps, shift, 1)) for shift in (-1, 0, 1)], 0)
        # The longer a path winds, the more its parts average out, so two medleys agree in all but their shapes.
        lengths = np.diff(trace.progress[loops.spans])[:, 0]
        winding = shape * np.maximum(shared(lengths / loops.sizes) / PLAIN_WINDING - 1, 0)
        rests, efforts = trace.points[loops.spans].mean(1), (steps**2).sum(1)
        rest_metres = apart(rests)
        relative_rest = np.minimum(rest_metres / shared(loops.sizes), 3)
        seconds = np.diff(trace.busy_seconds[loops.spans])[:, 0] + 1 / RATE
        differences = (
            0.37
            + 3.3 * apart(loops.means)
            + 2.9 * np.minimum(rest_metres, 0.4)
            + 0.06 * relative_rest
            + 0.6 * angles(np.sqrt(efforts))  # which bones move, and along which axes
            + 0.2 * shape
            + 0.57 * winding
        )
        ways_out = steps * (loops.sizes * STEPS**0.5)[:, None, None] + (loops.means - rests)[:, None]
        unlikeness = (
            shape
            + 5.6 * winding
            + 0.95 * angles(ways_out)
            + 4.3 * angles(np.sqrt(efforts[:, :-1].reshape(count, -1, 3).sum(2)))  # which bones move
            + 1.55 * np.abs(np.log(seconds[:, None] / seconds[before]))
            + 0.43 * relative_rest
        )
        return cls(np.where(earlier < 0, np.inf, differences), np.where(earlier < 0, np.inf, unlikeness), seconds)


def nearest_later(values: np.ndarray) -> np.ndarray:
    """For each loop, the least of the values with which later loops are compared with it."""
    least = np.full(len(values), np.inf)
    for back, column in enumerate(values.T, 1):
        least[:-back] = np.minimum(least[:-back], column[back:])
    return least


def nearest(values: np.ndarray) -> np.ndarray:
    """For each loop, the least value with an earlier or a later one."""
    return np.asarray(np.minimum(values.min(1), nearest_later(values)))


def beside_twins(values: np.ndarray, weight: float) -> np.ndarray:
    """Raised as far as the two loops have closer matches nearby, which shows them to be two movements that recur."""
    least = nearest(values)
    before = np.maximum(np.arange(len(values))[:, None] - 1 - np.arange(values.shape[1]), 0)
    return np.asarray(values + weight * (values - (least[:, None] + least[before]) / 2))
