"""Finding each occurrence of a given movement, which need not be a loop."""

from dataclasses import dataclass

import numpy as np

from acton.motion.limbs import mirrored
from acton.settings import require
from acton.tasks.counting.bouts import LONGEST_REST_SECONDS
from acton.tasks.counting.loops import LEAST_METRES, SHORTEST_FRAMES
from acton.tasks.counting.shapes import STEPS, Shapes, describe, distance, dot, kernel
from acton.tasks.counting.trace import BODY, RATE, Trace
from acton.tasks.excerpts import Excerpt

LONGEST_SECONDS = 30
MOST_STRETCH, MOST_SLOWING = 2.0, 3.0
"""How many times longer or shorter than the example's a match's path may be, and its time in motion."""
POSE_COST, SIZE_COST, LEAST_SCORE = 0.3, 0.2, 0.5
"""A score is the correlation of the shapes, less these costs for each metre between mean poses, and for the log ratio
of sizes."""
STARTS_PER_EXAMPLE = 12
OVERLAP = 0.25


@dataclass(frozen=True, eq=False)
class Example:
    versions: list[Shapes]
    """Itself, and perhaps its mirror image."""
    metres: float
    seconds: float

    @classmethod
    def of(cls, excerpt: Excerpt, mirror: bool) -> Example:
        stretch = excerpt.stretch(BODY, LONGEST_SECONDS)
        traces = [Trace.of(motion) for motion in [stretch.motion, *[mirrored(stretch.motion)] * mirror]]
        trace, last = traces[0], len(stretch.motion) - 1
        require(
            trace.distances(0, last, 0).max() >= LEAST_METRES,
            f"{excerpt.recording.origin}: the body hardly moves in frames {stretch.start} to {stretch.end}, so there is"
            " nothing to count.",
        )
        versions = [Shapes.of(each, np.array([[0, last]])) for each in traces]
        return cls(versions, trace.progress[-1], trace.busy_seconds[-1])

    def find_bouts(self, trace: Trace) -> list[np.ndarray]:
        """As `bouts.find_bouts` gives them. A long rest or another movement ends a bout."""
        if not len(spans := self._matches(trace)):
            return []
        ends, starts = spans[:-1, 1], spans[1:, 0]
        moved = np.array([trace.distances(end, start, start).max() for end, start in zip(ends, starts, strict=True)])
        is_break = (starts - ends > LONGEST_REST_SECONDS * RATE) | (moved > 2 * self.versions[0].sizes[0])
        return np.split(spans, np.flatnonzero(is_break) + 1)

    def _matches(self, trace: Trace) -> np.ndarray:
        ticks = np.flatnonzero(np.diff(trace.progress // (self.metres / STARTS_PER_EXAMPLE))) + 1
        stops = np.union1d(trace.stops, ticks)
        found = [
            _best_ends(
                trace.points, trace.progress, trace.busy_seconds, stops,
                version.shapes[0], version.means[0], version.sizes[0], self.metres, self.seconds
            )
            for version in self.versions
        ]  # fmt: skip
        scores, ends = map(np.concatenate, zip(*found, strict=True))
        starts, taken, spans = np.tile(stops, len(found)), np.zeros(len(trace.points), bool), []
        for match in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= LEAST_SCORE)]:
            start, end = starts[match], ends[match]
            # Better matches may hold a little of its path at either end, which it then gives up.
            free = start + np.flatnonzero(~taken[start:end])
            if len(free) and len(free) == free[-1] + 1 - free[0]:
                kept, whole = np.diff(trace.progress[[[free[0], free[-1] + 1], [start, end]]])[:, 0]
                if kept >= (1 - OVERLAP) * whole:
                    taken[free] = True
                    spans.append(trace.without_rests(free[0], free[-1] + 1))
        return np.array(sorted(spans), int).reshape(-1, 2)


@kernel
def _best_ends(
    points: np.ndarray,
    progress: np.ndarray,
    clock: np.ndarray,
    stops: np.ndarray,
    shape: np.ndarray,
    mean: np.ndarray,
    size: float,
    metres: float,
    seconds: float,
) -> tuple[np.ndarray, np.ndarray]:
    """For each stop, the score and the last frame of the best match that starts there."""
    scores, ends = np.full(len(stops), -1.0), stops.copy()
    its_shape, its_mean = np.empty_like(shape), np.empty_like(mean)
    for stop, start in enumerate(stops):
        for end in stops[stop + 1 :]:
            length, time = (progress[end] - progress[start]) / metres, (clock[end] - clock[start]) / seconds
            if length > MOST_STRETCH or time > MOST_SLOWING or end - start > 2 * LONGEST_SECONDS * RATE:
                break
            if length * MOST_STRETCH < 1 or time * MOST_SLOWING < 1 or end - start < SHORTEST_FRAMES:
                continue
            its_size = describe(points, progress, start, end, its_shape, its_mean)
            score = dot(shape, its_shape) / (its_size * np.sqrt(STEPS))
            score -= POSE_COST * distance(mean[:-1], its_mean[:-1]) + SIZE_COST * abs(np.log(its_size / size))
            if score > scores[stop]:
                scores[stop], ends[stop] = score, end
    return scores, ends
