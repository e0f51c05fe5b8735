"""How unlike the training motion a movement is, whatever the method.

An acton's `distance` can't say so: features are made to ignore what did not vary in training, such as which way is up.
So this has a description of its own, the posture and each joint's speed over a few seconds, and finds the nearest of a
sample from training. That distance is ranked among those of the training performers to each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acton.lexicon.distances import least_distances, squared_distances
from acton.methods.statistics import facing_ahead, speeds_of, windowed
from acton.motion.body import Body
from acton.motion.geometry import body_size, hip_centre, norms
from acton.motion.proportions import core_body
from acton.motion.skeleton import CORE

UNLIKE = 0.95
"""A recording is reported when most of it is above this."""
STEP_SECONDS = 0.1
"""Poses are smoothed and taken this often."""
BEHIND_STEPS, AHEAD_STEPS, HEADING_STEPS, STRIDE_STEPS = 32, 12, 3, 4
POSE_WEIGHT, STILL_METRES_PER_SECOND = 2.0, 0.1
EXAMPLES, RANKED, QUANTILES = 1024, 4096, 201


@dataclass(frozen=True, eq=False)
class Familiarity:
    examples: np.ndarray
    """(examples, numbers): descriptions of training motion."""
    usual: np.ndarray
    """Quantiles, from 0 to 1, of the squared distance from training motion to other performers' examples."""

    @classmethod
    def fit(cls, motions: Sequence[np.ndarray], performers: Sequence[int], body: Body, seed: int) -> Familiarity:
        parts = [_descriptions(motion, body) for motion in motions]
        described, owners = np.concatenate(parts), np.repeat(performers, [len(part) for part in parts])
        if len(set(performers)) == 1:
            owners = np.arange(len(owners)) * 4 // len(owners)
        order = np.random.default_rng(seed).permutation(len(described))
        kept, ranked = order[:EXAMPLES], order[-RANKED:]
        distances = squared_distances(described[ranked], described[kept])
        nearest = np.where(owners[ranked, None] == owners[kept], np.inf, distances).min(1)
        known = nearest[np.isfinite(nearest)]
        return cls(described[kept], np.quantile(known if len(known) else [0], np.linspace(0, 1, QUANTILES)))

    def unlikeness(self, motion: np.ndarray, body: Body) -> np.ndarray:
        """Per frame of a stretch: the share of training motion that is nearer to another performer's than this is."""
        distances = least_distances(_descriptions(motion, body), self.examples)
        ranks = np.interp(distances, self.usual, np.linspace(0, 1, len(self.usual))).astype(np.float32)
        return ranks.repeat(reach(body)[2])[: len(motion)]


def reach(body: Body) -> tuple[int, int, int]:
    """In frames: what a frame's value depends on behind it and ahead, and how many frames share one value."""
    step = max(round(STEP_SECONDS * body.rate), 1)
    return (
        step * STRIDE_STEPS * ((BEHIND_STEPS + HEADING_STEPS + 2) // STRIDE_STEPS + 1),
        step * (AHEAD_STEPS + 2),
        step * STRIDE_STEPS,
    )


def _descriptions(motion: np.ndarray, body: Body) -> np.ndarray:
    if not body.core:
        motion = core_body(motion, body.skeleton)
        motion = (motion - hip_centre(motion, CORE)[:, None]) / body_size(motion, CORE)[:, None, None]
    step, frames = reach(body)[2] // STRIDE_STEPS, np.ascontiguousarray(motion, np.float32).reshape(len(motion), -1)
    smooth = windowed(frames, step, step, step).reshape(-1, *motion.shape[1:])
    poses = facing_ahead(smooth, HEADING_STEPS, 1.0)
    speeds = norms(speeds_of(poses, body.rate / step).reshape(smooth.shape))
    means = windowed(np.concatenate([POSE_WEIGHT * poses, speeds], 1), BEHIND_STEPS, AHEAD_STEPS, STRIDE_STEPS)
    means[:, frames.shape[1] :] = np.log(means[:, frames.shape[1] :] + STILL_METRES_PER_SECOND)
    return means
