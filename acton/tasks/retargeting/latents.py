"""The two parts of a grid of clips: every motion, on every body, from every view."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from acton.corpora.corpus import Take
from acton.errors import ActonError
from acton.fitting import motion_bank
from acton.hardware import seeded
from acton.methods.base import Method
from acton.methods.batches.bank import MotionBank
from acton.methods.lac_generator import LacGenerator
from acton.methods.poses.bodies import VIEW_DEGREES, bones_of, on_bodies, seen_from, varied
from acton.motion.geometry import hip_centre
from acton.motion.skeleton import CORE

SCORING_SEED = 0
"""Not the trial's seed, so that every generator is scored on the same clips."""
SCORING_VARIETY = 0.3
"""Not the generator's own, for the same reason."""


@dataclass(frozen=True, eq=False)
class Latents:
    """A row per clip."""

    motion: np.ndarray
    """(clips, steps, M)"""
    static: np.ndarray
    """(clips, S)"""
    identity: np.ndarray
    """Which motion it is."""
    body: np.ndarray
    view: np.ndarray
    """In degrees."""


def as_generator(method: Method) -> LacGenerator:
    if not isinstance(method, LacGenerator):
        raise ActonError("this model is not a generator; fit one with method=lac_generator.")
    return method


@contextmanager
def scoring_bank(generator: LacGenerator, takes: Sequence[Take]) -> Iterator[MotionBank]:
    """On the CPU and with a seed of its own, so that what is drawn from it is the same on any device."""
    with seeded(SCORING_SEED), torch.no_grad():
        yield motion_bank(generator.training_body, takes, torch.device("cpu"))


def grid_latents(generator: LacGenerator, bank: MotionBank, motions: int, bodies: int) -> Latents:
    clips = bank.draw_crops(motions, generator.config.frames)
    builds = varied(bones_of(bank.draw_crops(bodies, generator.config.frames))[1], SCORING_VARIETY)
    views = torch.arange(len(VIEW_DEGREES)).repeat_interleave(motions)
    parts = []
    for lengths in builds:
        dressed = on_bodies(clips, lengths.expand(motions, -1)).repeat(len(VIEW_DEGREES), 1, 1, 1)
        parts.append(generator.split(seen_from(dressed, views, generator.body.dims).to(generator.mean_pose.device)))
    motion, static = (torch.cat(part).cpu().numpy() for part in zip(*parts, strict=True))
    body, view, identity = np.indices((bodies, len(VIEW_DEGREES), motions)).reshape(3, -1)
    return Latents(motion, static, identity, body, np.array(VIEW_DEGREES)[view])


def pose_errors(guess: Tensor, truth: Tensor) -> Tensor:
    """Per clip, the mean square over frames, joints and coordinates, with the hips brought together."""
    apart = guess - truth
    return (apart - hip_centre(apart, CORE)[:, :, None]).square().mean((1, 2, 3))
