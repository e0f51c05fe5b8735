"""Which consecutive loops are repetitions of one movement. A loop that is like none of its neighbours is in no bout."""

import numpy as np

from acton.motion.geometry import unit
from acton.tasks.counting.comparisons import Comparisons, beside_twins, nearest, nearest_later
from acton.tasks.counting.loops import find_loops
from acton.tasks.counting.shapes import Shapes
from acton.tasks.counting.trace import RATE, Trace

LONGEST_REST_SECONDS = 15
MEMORY, NEIGHBOURS = 6, 3
"""How many earlier loops of its bout a loop is measured against, and how many on each side count as its neighbours."""
TOLERANCE, OPENING_COST = 1.55, 0.74
"""A loop adds to a bout by how far the log of its difference lies under the first. A bout must earn the second."""
NEAREST_SHARE = 0.64
"""The weight of the most similar earlier repetition, beside the mean of them all."""
MOST_UNLIKENESS, ODD_UNLIKENESS = 2.6, 4.0
"""Of a bout's typical repetition, and of a loop that is so unlike all its neighbours that it is another movement."""
CHANCE_METRES = 0.078
"""A loop of this size is charged 1 of unlikeness, and a smaller one more: swaying and fidgeting agree by chance."""
LEAST_LIKENESS = 0.5
"""The correlation of two shapes, below which they are not one movement."""
FIDGET_SHARE, MOST_FIDGETS = 0.45, 4


def find_bouts(trace: Trace) -> list[np.ndarray]:
    """For each, (repetitions, 2): their first and last frames."""
    loops = _without_fidgets(Shapes.of(trace, find_loops(trace)))
    if len(loops) < 2:
        return []
    spans, compared = np.array([trace.without_rests(*span) for span in loops.spans]), Comparisons.of(trace, loops)
    costs = _joining_costs(trace, loops, compared) + _contrast_costs(compared.differences)
    costs[1:][spans[1:, 0] - spans[:-1, 1] > LONGEST_REST_SECONDS * RATE] = np.inf
    firsts = _likeliest_firsts(beside_twins(compared.differences, 0.53)[:, :MEMORY], costs)
    groups = np.split(np.arange(len(loops)), np.flatnonzero(firsts)[1:])
    unlikeness = beside_twins(compared.unlikeness, 1.3)[:, 0] + CHANCE_METRES / loops.sizes
    repeating = [group for group in groups if len(group) > 1 and np.median(unlikeness[group[1:]]) < MOST_UNLIKENESS]
    return [spans[members] for group in repeating if len(members := _members(loops, group)) > 1]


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


def _joining_costs(trace: Trace, loops: Shapes, compared: Comparisons) -> np.ndarray:
    """For each loop and the one before: of the motion between them, of either being odd, and of being brief."""
    starts, ends = loops.spans.T
    strayed = np.r_[0, [trace.distances(end, start, start).max() for end, start in zip(ends, starts[1:], strict=False)]]
    covered = np.r_[0, trace.progress[starts[1:]] - trace.progress[ends[:-1]]]
    relative = np.minimum(covered / (trace.progress[ends] - trace.progress[starts] + 0.01), 3)
    oddness = np.maximum(nearest(compared.unlikeness[:, :NEIGHBOURS]) - ODD_UNLIKENESS, 0)
    return np.asarray(0.5 * strayed + 0.84 * relative + 3.1 * (oddness + np.roll(oddness, 1)) + 0.07 / compared.seconds)


def _contrast_costs(differences: np.ndarray) -> np.ndarray:
    """For each loop and the one before: of each side keeping to itself, as where two similar exercises meet."""
    across = np.full(len(differences), np.inf)
    for ahead in range(min(NEIGHBOURS, len(differences))):
        reaching = differences[ahead:, ahead : ahead + NEIGHBOURS].min(1)
        across[: len(reaching)] = np.minimum(across[: len(reaching)], reaching)
    near = differences[:, :NEIGHBOURS]
    within = np.minimum(near.min(1)[:-1], across[1:]) * np.minimum(nearest_later(near)[1:], across[1:])
    return np.asarray(np.r_[0, 0.88 * np.maximum(np.log(across[1:] / np.sqrt(within)) - 0.26, 0)])


def _likeliest_firsts(differences: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi, where a loop's state is how many earlier loops its bout has, up to MEMORY."""
    means, least = differences.cumsum(1) / np.arange(1, MEMORY + 1), np.minimum.accumulate(differences, 1)
    gains = TOLERANCE - np.log((1 - NEAREST_SHARE) * means + NEAREST_SHARE * least) - costs[:, None]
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
