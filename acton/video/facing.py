"""Turning a person back whom the network took, for a while, to face the other way.

Without a clear face it confuses front and back, and so all of left and right, for longer than the general repair of
exchanged limbs can wait. In a real turn the shoulders draw together first; here they change places in one step.
"""

import numpy as np

from acton.motion.layouts import ORDERS

NAMES = ORDERS["mediapipe"].joints
COUNTERPARTS = [
    NAMES.index(name.replace("left", "right") if "left" in name else name.replace("right", "left")) for name in NAMES
]
SHOULDERS, HIPS = [11, 12], [23, 24]
LEAP = 0.35
"""Trunk lengths by which exchanging the shoulders shortens their step. A spin would need five turns a second."""
LONGEST_STEP_SECONDS = 0.1
RENT_PER_SECOND = 1.0
"""For overruling the network, where a leap that stays costs 1. So two leaps are undone if within two seconds."""


def restore_facing(track: np.ndarray, seconds: np.ndarray, shots: np.ndarray) -> np.ndarray:
    """`track` is (poses, 33, 2), and the others give each pose's time and shot."""
    shoulders, steps = track[:, SHOULDERS], np.diff(seconds)
    across = shoulders[:, 0] - shoulders[:, 1]
    trunk = np.fmax(_length(shoulders.mean(1) - track[:, HIPS].mean(1)), _length(across))
    saved = (_length(across[1:] - across[:-1]) - _length(across[1:] + across[:-1])) / 2
    is_linked = np.isfinite(saved) & (np.diff(shots) == 0) & (steps <= LONGEST_STEP_SECONDS)
    if not (leaps := is_linked & (saved > LEAP * trunk[1:])).any():
        return track
    exchanged = _cheapest_states(leaps, is_linked & ~leaps, steps * RENT_PER_SECOND)
    return np.where(exchanged[:, None, None], track[:, COUNTERPARTS], track)


def _cheapest_states(to_stay: np.ndarray, to_switch: np.ndarray, rents: np.ndarray) -> np.ndarray:
    """Viterbi over two states, from each step's costs. Only the second state pays rent."""
    kept, exchanged, switches = 0.0, float(rents[0]), []
    for stay, switch, rent in zip(to_stay.tolist(), to_switch.tolist(), rents.tolist(), strict=True):
        switches.append((exchanged + switch < kept + stay, kept + switch < exchanged + stay))
        kept, exchanged = min(kept + stay, exchanged + switch), min(exchanged + stay, kept + switch) + rent
    states = [exchanged < kept]
    for has_switched in reversed(switches):
        states.append(states[-1] != has_switched[states[-1]])
    return np.array(states[::-1])


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
