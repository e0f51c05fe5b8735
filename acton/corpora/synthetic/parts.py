"""The arm and leg parts that moves are made of.

A part is one cycle of a curve for each of its angles, held as Fourier coefficients of shape (terms, angles).
Curves are unbounded and squashed into joint ranges last, so no style or blend can overbend a joint.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from acton.corpora.synthetic.figure import SIDES, Angles

HARMONICS = np.array([1, 1, 2, 2, 3, 3])
"""Of the terms after the constant one: a sine and a cosine each."""
TERM_SIZES = np.r_[0.6, 0.7 / HARMONICS**1.5][:, None]
POSTURES = 4
"""Parts share a few mean postures, so one pose says little about which part it is from."""

Range = tuple[float, float, float]
"""Lowest, resting and highest, in degrees."""


@dataclass(frozen=True)
class Region:
    """The angles that one kind of part drives: the left limb's, the right limb's, then the central ones."""

    limb: dict[str, Range]
    central: dict[str, Range]

    @property
    def ranges(self) -> dict[str, Range]:
        return {f"{side}_{name}": span for side in SIDES for name, span in self.limb.items()} | self.central

    @property
    def leftness(self) -> np.ndarray:
        return np.repeat([1, -1, 0], [len(self.limb), len(self.limb), len(self.central)])

    def random_curves(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return TERM_SIZES * rng.standard_normal((count, len(TERM_SIZES), len(self.ranges)))

    def vocabulary(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """In turn, the limbs alternate, mirror each other, or go their own ways."""
        parts = self.random_curves(rng, count)
        parts[:, 0] = rng.choice(self.random_curves(rng, POSTURES)[:, 0], count)
        left, right = self.leftness > 0, self.leftness < 0
        half_a_cycle_on = np.r_[1, (-1) ** HARMONICS][:, None]
        parts[0::3, :, right] = parts[0::3, :, left] * half_a_cycle_on
        parts[1::3, :, right] = parts[1::3, :, left]
        return parts

    def angles(self, values: np.ndarray) -> Angles:
        """From the curves' values, (frames, angles), where 0 is at rest."""
        low, rest, high = np.radians(list(self.ranges.values())).T
        radians = low + (high - low) * expit(1.5 * values + logit((rest - low) / (high - low)))
        return dict(zip(self.ranges, radians.T, strict=True))


ARMS = Region(
    limb={"raise": (8, 50, 160), "sweep": (-25, 35, 100), "roll": (-45, 0, 60), "elbow": (3, 55, 135)},
    central={"twist": (-25, 0, 25), "bend": (-14, 0, 14), "look": (-35, 0, 35), "nod": (-15, 0, 20)},
)
LEGS = Region(
    limb={"lift": (0, 10, 65), "spread": (-2, 7, 28)},
    central={
        "crouch": (0, 9, 32),
        "stride": (-25, 0, 25),
        "turnout": (-5, 10, 35),
        "swivel": (-35, 0, 35),
        "lean": (-8, 5, 30),
    },
)


def curve_values(curves: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Each frame's own curves, (frames, terms, angles), at its phase in cycles."""
    waves = np.sin(2 * np.pi * phase[:, None] * HARMONICS + np.resize([0, np.pi / 2], len(HARMONICS)))
    return curves[:, 0] + np.einsum("ft,fta->fa", waves, curves[:, 1:])
