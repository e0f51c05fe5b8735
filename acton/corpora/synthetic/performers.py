"""Who dances: a build, and a manner of their own for every part."""

from dataclasses import astuple, dataclass

import numpy as np

from acton.corpora.synthetic.figure import Build
from acton.corpora.synthetic.parts import ARMS, LEGS, Region

# Deviations between performers. With dances.INCONSISTENCY they set how hard the corpus is.
HEIGHT = 0.06
PROPORTIONS = 0.05
AMPLITUDE = 0.15
ASYMMETRY = 0.12
POSTURE = 0.18
INTERPRETATION = 0.25
LAG_BEATS = 0.08
LARGEST_SWING_BEATS = 0.05


@dataclass(frozen=True, eq=False)
class Manner:
    """How one performer dances the parts of one region."""

    region: Region
    parts: np.ndarray
    lag: float
    """Beats behind the music."""


@dataclass(frozen=True, eq=False)
class Performer:
    build: Build
    arms: Manner
    legs: Manner
    swing: float
    """Beats by which they rush the first half of each beat and drag the second."""


def draw_performer(rng: np.random.Generator, arm_parts: np.ndarray, leg_parts: np.ndarray) -> Performer:
    build, swing = _draw_build(rng), rng.uniform(-LARGEST_SWING_BEATS, LARGEST_SWING_BEATS)
    return Performer(build, _draw_manner(rng, ARMS, arm_parts), _draw_manner(rng, LEGS, leg_parts), swing)


def _draw_build(rng: np.random.Generator) -> Build:
    lengths = np.array(astuple(Build()))
    return Build(*(lengths * rng.lognormal(0, HEIGHT) * rng.lognormal(0, PROPORTIONS, len(lengths))))


def _draw_manner(rng: np.random.Generator, region: Region, vocabulary: np.ndarray) -> Manner:
    parts = vocabulary + INTERPRETATION * region.random_curves(rng, len(vocabulary))
    parts[:, 0] += rng.normal(0, POSTURE, len(region.ranges))
    parts[:, 1:] *= np.exp(rng.normal(0, AMPLITUDE) + rng.normal(0, ASYMMETRY) * region.leftness)
    return Manner(region, parts, rng.normal(0, LAG_BEATS))
