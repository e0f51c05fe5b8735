"""Which consecutive loops are repetitions of one movement. A loop that is like none of its neighbours is in no bout."""

import numpy as np

from acton.motion.geometry import norms, unit
from acton.tasks.counting.loops import find_loops
from acton.tasks.counting.shapes import STEPS, Shapes
from acton.tasks.counting.trace import RATE, Trace

LONGEST_REST_SECONDS = 15
MEMORY = 6
"""How many earlier loops each is compared with."""
TOLERANCE, OPENING_COST = 1.38, 0.91
"""A loop adds to a bout by how far its difference lies under the first. A bout must earn the second."""
NEAREST_SHARE = 0.4
"""The weight of the most similar earlier repetition, beside the mean of them all."""
CONTRAST_RATIO, CONTRAST_FLOOR = 2.1, 0.25
"""Two steady exercises are parted where they differ so many times as much as each varies, and by so much more."""
LEAST_LIKENESS = 0.5
"""The correlation of two shapes, below which they are not one movement."""
FIDGET_SHARE, MOST_FIDGETS = 0.45, 4


def find_bouts(trace: Trace) -> list[np.ndarray]:
    """For each, (repetitions, 2): their first and last frames."""
    loops = _without_fidgets(Shapes.of(trace, find_loops(trace)))
    if len(loops) < 2:
        return []
    spans = np.array([trace.without_rests(*span) for span in loops.spans])
    likeness, differences = _compared(trace, loops)
    costs = _joining_costs(trace, loops)
    costs[1:][spans[1:, 0] - spans[:-1, 1] > LONGEST_REST_SECONDS * RATE] = np.inf
    firsts = _parted(differences, _likeliest_firsts(differences, costs))
    groups = np.split(np.arange(len(loops)), np.flatnonzero(firsts)[1:])
    # Somebody who stands and fidgets keeps to one pose too, but not to one shape.
    kept = [
        _members(loops, group) for group in groups if len(group) > 1 and np.median(likeness[group[1:]]) > LEAST_LIKENESS
    ]
    return [spans[group] for group in kept if len(group) > 1]


def _without_fidgets(loops: Shapes) -> Shapes:
    """Small, unlike loops between two that are alike happened during a rest."""
    kept = np.ones(len(loops), bool)
    for first in range(len(loops)):
        likeness = loops.shapes[first + 1 : first + 2 + MOST_FIDGETS] @ loops.shapes[first]
        if kept[first] and len(alike := np.flatnonzero(likeness > LEAST_LIKENESS)):
            second = first + 1 + alike[0]
            if (loops.sizes[first + 1 : second] < FIDGET_SHARE * loops.sizes[[first, second]].min()).all():
                kept[first + 1 : second] = False
    return loops.at(kept)


def _members(loops: Shapes, group: np.ndarray) -> np.ndarray:
    """Without any fidgets that remain, such as one before the first repetition."""
    sizes, shapes = loops.sizes[group], loops.shapes[group]
    is_unlike = shapes @ unit(sizes @ shapes) < LEAST_LIKENESS
    return np.asarray(group[~(is_unlike & (sizes < FIDGET_SHARE * np.median(sizes)))])


def _compared(trace: Trace, loops: Shapes) -> tuple[np.ndarray, np.ndarray]:
    """Each loop's likeness in shape to the one before, and (loops, MEMORY) its difference from those before."""
    count, steps = len(loops), loops.shapes.reshape(len(loops), STEPS, -1)
    before = np.maximum(np.arange(count)[:, None] - 1 - np.arange(MEMORY), 0)

    def cosines(own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.stack([np.einsum("nd,nd->n", own, others[column]) for column in before.T], 1)

    def apart(points: np.ndarray, most: float) -> np.ndarray:
        """Without the hips' height, which drifts."""
        return np.asarray(np.minimum(norms(points[:, None, :-1] - points[before, :-1]), most))

    likeness = np.max([cosines(loops.shapes, np.roll(steps, shift, 1).reshape(count, -1)) for shift in (-1, 0, 1)], 0)
    rests = trace.points[loops.spans].mean(1)
    paths = unit(
        (steps * (loops.sizes * STEPS**0.5)[:, None, None] + (loops.means - rests)[:, None]).reshape(count, -1)
    )
    efforts = unit(np.sqrt((steps[..., :-1].reshape(count, STEPS, -1, 3) ** 2).sum((1, 3))))
    differences = (
        0.7 * (1 - likeness)
        + 0.2 * (1 - cosines(paths, paths))  # the way out from the resting pose
        + 0.8 * (1 - cosines(efforts, efforts))  # which bones move
        + 1.15 * apart(loops.means, 0.6)
        + 1.55 * apart(rests, 0.4)
        + 0.27 * np.abs(np.log(loops.sizes[:, None] / loops.sizes[before]))
    )
    return likeness[:, 0], differences


def _joining_costs(trace: Trace, loops: Shapes) -> np.ndarray:
    """For each loop: of the motion since the one before, and of being so brief or small as to match by chance."""
    starts, ends = loops.spans.T
    between = np.r_[0, [trace.distances(end, start, start).max() for end, start in zip(ends, starts[1:], strict=False)]]
    relative = between / np.sqrt(loops.sizes * np.roll(loops.sizes, 1))
    seconds = trace.busy_seconds[ends] - trace.busy_seconds[starts] + 1 / RATE
    return np.asarray(
        0.34 * np.minimum(relative, 3) + 0.83 * np.minimum(between, 0.4) + 0.08 / seconds + 0.002 / loops.sizes
    )


def _likeliest_firsts(differences: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi, where a loop's state is how many earlier loops its bout has, up to MEMORY."""
    means, nearest = differences.cumsum(1) / np.arange(1, MEMORY + 1), np.minimum.accumulate(differences, 1)
    gains = TOLERANCE - means - NEAREST_SHARE * (nearest - means) - costs[:, None]
    gains[:, 0] -= OPENING_COST
    totals, came_from = np.r_[0, np.full(MEMORY, -np.inf)], np.tile(np.arange(-1, MEMORY), (len(gains), 1))
    for loop in range(1, len(gains)):
        came_from[loop, 0] = totals.argmax()
        came_from[loop, -1] += totals[-1] > totals[-2]
        totals = totals[came_from[loop]]
        totals[1:] += gains[loop]
    firsts, state = np.zeros(len(gains), bool), int(totals.argmax())
    for loop in reversed(range(len(gains))):
        firsts[loop], state = state == 0, came_from[loop, state]
    return firsts


def _parted(differences: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """With a new bout wherever one steady exercise gives way to a similar one."""
    firsts = np.r_[firsts, True]

    def contrast(loop: int) -> float:
        if firsts[loop - 1 : loop + 2].any():
            return 0.0
        low, high = loop - 1, loop + 1
        while not firsts[low] and loop - low < MEMORY - 1:
            low -= 1
        while not firsts[high] and high - loop < MEMORY - 1:
            high += 1
        later = np.arange(low, high)[:, None]
        earlier = later - 1 - np.arange(MEMORY)
        inside, across, near = earlier >= low, (earlier < loop) & (later >= loop), differences[low:high]
        return float(near[inside & across].mean() - CONTRAST_RATIO * near[inside & ~across].mean() - CONTRAST_FLOOR)

    contrasts = {loop: contrast(loop) for loop in range(1, len(differences))}
    for loop in sorted(contrasts, key=lambda loop: -contrasts[loop]):
        firsts[loop] |= contrasts[loop] > 0 and contrast(loop) > 0
    return firsts[:-1]
