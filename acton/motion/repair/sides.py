"""Putting back left and right limbs that a tracker exchanged for a moment.

An exchange turns round the vector from a right joint to its left one within a frame, which real motion, however fast,
does smoothly. So Viterbi finds the exchanges that leave this vector the least acceleration. Displacement would not do:
at a low frame rate, legs that pass each other are nearer to where the other one was.
"""

import numpy as np
from numba import njit

from acton.motion.skeleton import CORE_JOINTS

LIMBS = np.array(
    [
        [[CORE_JOINTS.index(f"{side}_{joint}") for side in ("left", "right")] for joint in limb]
        for limb in (("wrist", "elbow", "shoulder"), ("ankle", "knee", "hip"))
    ]
)
"""(limbs, pairs from the tip inwards, sides). In state n, a limb's first n pairs are exchanged."""
STATES = 4
LONGEST_SECONDS = 0.4
"""A frame is decided this long after it. By then, an exchange that has not ended is taken for a cut."""
SWITCH_METRES = 0.15
"""The least acceleration, in metres per frame squared, that starting or ending an exchange must save."""
LEAST_RATE = 8.0
"""Below it, a frame says too little about the next."""


def restore_sides(poses: np.ndarray, fps: float) -> np.ndarray:
    """Changes (frames, core joints, dims) in place. Returns which frames had an exchange."""
    exchanged = np.zeros(len(poses), bool)
    for pairs in LIMBS if fps >= LEAST_RATE else ():
        states = _exchanges(poses, pairs, int(LONGEST_SECONDS * fps), SWITCH_METRES * max(30 / fps, 1))
        if states.any():
            exchanged |= states > 0
            for depth, pair in enumerate(pairs):
                frames = np.flatnonzero(states > depth)[:, None]
                poses[frames, pair] = poses[frames, pair[::-1]]
    return exchanged


@njit(cache=True, nogil=True)
def _exchanges(poses: np.ndarray, pairs: np.ndarray, lag: int, switch: float) -> np.ndarray:
    """Each frame's state, on the best path up to `lag` frames later."""
    frames, dims = len(poses), poses.shape[2]
    costs, following = np.zeros((STATES, STATES)), np.empty((STATES, STATES))  # by the last two frames' states
    came_from, best = np.zeros((frames, STATES, STATES), np.int8), np.zeros((frames, 2), np.int8)
    bends, rents = np.zeros((len(pairs), 2, 2)), np.zeros(STATES)
    for frame in range(frames):
        for pair in range(len(pairs)):
            left, right = pairs[pair, 0], pairs[pair, 1]
            bends[pair], apart = 0.0, 0.0
            for axis in range(dims):
                now = poses[frame, left, axis] - poses[frame, right, axis]
                apart += now * now
                if frame >= 2:
                    last = poses[frame - 1, left, axis] - poses[frame - 1, right, axis]
                    first = poses[frame - 2, left, axis] - poses[frame - 2, right, axis]
                    # By whether the first and the present frame are exchanged relative to the one between them.
                    bends[pair, 0, 0] += (first - 2 * last + now) ** 2
                    bends[pair, 0, 1] += (first - 2 * last - now) ** 2
                    bends[pair, 1, 0] += (first + 2 * last - now) ** 2
                    bends[pair, 1, 1] += (first + 2 * last + now) ** 2
            for before in range(2):
                for after in range(2):
                    bend = bends[pair, before, after]
                    bends[pair, before, after] = np.sqrt(bend) if bend > 0 else 0.0  # 0 for NaN too
            # One leap saves 4 times the distance, which the rent of staying exchanged uses up within the lag.
            rents[pair + 1] = rents[pair] + 4 * (np.sqrt(apart) if apart > 0 else 0.3) / lag
        least = np.inf
        for middle in range(STATES):
            for state in range(STATES):
                lowest = np.inf
                for earliest in range(STATES):
                    cost = costs[earliest, middle]
                    for pair in range(STATES - 1):
                        kept = middle > pair
                        cost += bends[pair, int((earliest > pair) != kept), int((state > pair) != kept)]
                    if cost < lowest:
                        lowest, came_from[frame, middle, state] = cost, earliest
                lowest += rents[state] + switch * (state != middle) * (frame > 0)
                following[middle, state] = lowest
                if lowest < least:
                    least, best[frame, 0], best[frame, 1] = lowest, middle, state
        for middle in range(STATES):
            for state in range(STATES):
                costs[middle, state] = following[middle, state] - least
    states = np.zeros(frames, np.int8)
    for frame in range(frames):
        end = min(frame + lag, frames - 1)
        middle, state = best[end, 0], best[end, 1]
        for later in range(end, frame, -1):
            middle, state = came_from[later, middle, state], middle
        states[frame] = state
    return states
