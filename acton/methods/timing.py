"""How quick a corpus's movements are, found without labels."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from acton.methods.smoothing import hann_mean, velocity
from acton.motion.body import Body
from acton.motion.geometry import core_joints, hip_centre

SMOOTHING_SECONDS = 0.13
STILL_METRES_PER_SECOND = 0.15
"""Slower joints count for little, since a tracker's noise would make any corpus look quick."""
CORRELATION = 0.25
STROKES_PER_ACTON = 4.3
SHORTEST_SECONDS, LONGEST_SECONDS = 0.4, 3.0
FEWEST_INSTANCES = 6
"""That a corpus must have room for. At slow motion's own pace, a short clip would be one or two segments."""
MOST_FRAMES = 60_000


def natural_seconds(motions: Sequence[Tensor], body: Body) -> float:
    """How long an acton of this motion should last: about as long as a joint takes to go somewhere and back.

    That is a multiple of the lag at which the joints' velocities stop resembling themselves.
    """
    lags = round(LONGEST_SECONDS / STROKES_PER_ACTON * body.rate) + 2
    share, speeds = min(MOST_FRAMES / sum(map(len, motions)), 1), []
    for motion in motions:
        count = max(round(share * len(motion)), 2 * lags)
        motion = motion[max(len(motion) - count, 0) // 2 :][:count].cpu()
        poses = core_joints(motion, body.skeleton) - hip_centre(motion, body.skeleton)[:, None]
        moves = velocity(hann_mean(poses[None], round(SMOOTHING_SECONDS * body.rate)), body.rate)[0]
        squares = moves.square()
        speeds += [(moves * squares / (squares + STILL_METRES_PER_SECOND**2)).flatten(1)]
        speeds += [torch.zeros(lags, speeds[-1].shape[1])]
    joined = torch.cat(speeds)
    products = np.array([float(joined[lag:].flatten() @ joined[: len(joined) - lag].flatten()) for lag in range(lags)])
    falling = np.minimum.accumulate(products / max(products[0], 1e-30))
    stroke = np.interp(-CORRELATION, -falling, np.arange(lags)) / body.rate
    seconds = min(STROKES_PER_ACTON * stroke, sum(map(len, motions)) / body.rate / FEWEST_INSTANCES)
    return float(np.clip(seconds, SHORTEST_SECONDS, LONGEST_SECONDS))
