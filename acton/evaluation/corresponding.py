"""Which spans of two takes of one movement show the same part of it, judged from the poses and the tempo alone."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from acton.corpora.corpus import Take
from acton.motion.body import Body
from acton.motion.geometry import heading, hip_centre, turned, unit
from acton.motion.skeleton import CORE

RATE, MOST_SECONDS = 30.0, 30
SHORTEST_CYCLE_SECONDS = 0.5
ALIKE = 0.5
"""The correlation of poses from which a movement counts as repeated, and two spans as the same movement."""
SINGLE_SHARE = 0.6
"""How much is taken of a movement that does not repeat, so that the other take has room for it."""
TEMPO_RATIOS = np.geomspace(0.6, 1 / 0.6, 27)
COMPARED_POSES = 24


class Span(NamedTuple):
    """In frames of the source file."""

    take: Take
    start: int
    end: int


class Movement:
    """The poses of a take's longest tracked stretch, whichever way the body faces."""

    def __init__(self, take: Take) -> None:
        self.take, is_partial = take, bool(take.recording.skeleton.lacking)
        body = Body(CORE, RATE, take.recording.dims, core=True, repair=is_partial)
        stretches = [stretch for stretch in body.stretches(take.recording) if stretch.person == 0]
        self.poses, self.first, self.step = np.zeros((0, 0), np.float32), 0, 1.0
        if longest := max(stretches, key=lambda stretch: len(stretch.motion), default=None):
            motion = longest.motion[: round(MOST_SECONDS * RATE)]
            poses = turned(motion - hip_centre(motion, CORE)[:, None], -heading(motion))
            self.poses = poses.reshape(len(poses), -1)
            self.first, self.step = longest.start, longest.step

    def span(self, start: float, length: float) -> Span:
        return Span(self.take, *(self.first + round(time * self.step) for time in (start, start + length)))

    @cached_property
    def cycle(self) -> int | None:
        """The fewest frames after which the movement comes round again."""
        centred = self.poses - self.poses.mean(0)
        products = centred @ centred.T
        likeness = np.array([products.diagonal(lag).mean() for lag in range(len(centred) * 2 // 3)])
        peaks, _ = find_peaks(likeness, height=ALIKE * likeness[0], prominence=ALIKE / 2 * likeness[0])
        return next((int(lag) for lag in peaks if lag >= SHORTEST_CYCLE_SECONDS * RATE), None)


def corresponding_spans(one: Movement, other: Movement, rng: np.random.Generator) -> tuple[Span, Span] | None:
    """One whole cycle from a random place in `one`, and where `other` does the same. None if it does not.

    A repeated movement is matched in another repetition, so that the time since the start says nothing.
    """
    if (
        min(len(one.poses), len(other.poses)) < SHORTEST_CYCLE_SECONDS * RATE
        or one.poses[0].shape != other.poses[0].shape
    ):
        return None
    cycle = one.cycle
    length = cycle or int(SINGLE_SHARE * len(one.poses))
    start, phases = int(rng.integers(len(one.poses) - length)), np.linspace(0, length, COMPARED_POSES)
    wanted = _shapes(one.poses[start + phases.round().astype(int)])
    best, found = ALIKE, None
    for ratio in [one.take.tempo / other.take.tempo] if one.take.tempo and other.take.tempo else TEMPO_RATIOS:
        starts = np.arange(int(len(other.poses) - 1 - ratio * length))
        if cycle:
            starts = starts[abs(starts - ratio * start) >= ratio * length / 2]
        likeness = _shapes(other.poses[starts[:, None] + (ratio * phases).round().astype(int)]) @ wanted
        if len(starts) and likeness.max() > best:
            best, found = (
                likeness.max(),
                (one.span(start, length), other.span(starts[likeness.argmax()], ratio * length)),
            )
    return found


def _shapes(spans: np.ndarray) -> np.ndarray:
    """(..., poses, coordinates) -> unit vectors, without the posture that is held throughout."""
    moves = (spans - spans.mean(-2, keepdims=True)).reshape(*spans.shape[:-2], spans.shape[-2] * spans.shape[-1])
    return unit(moves)
