"""A generator as a sweep scores it: its retargeting error, and what linear probes read from each of its parts."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from acton.corpora.corpus import Take
from acton.methods.base import Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.cross_pairs import PairSource, partners
from acton.methods.lac_generator import LacGenerator
from acton.methods.poses.bodies import bones_of, from_bones
from acton.motion.geometry import heading, turned
from acton.settings import require
from acton.tasks.retargeting.latents import (
    SCORING_VARIETY,
    Latents,
    as_generator,
    grid_latents,
    pose_errors,
    scoring_bank,
)

FIGURE = "latents.png"
BATCH_PAIRS = 16
SQUARE_CENTIMETRES = 1e4


@dataclass(kw_only=True)
class RetargetingConfig:
    pairs: int = 512
    """The number of pairs of clips, each of which is retargeted onto the other."""
    motions: int = 40
    """The number of motions that the probes tell apart."""
    bodies: int = 4
    """Each motion is shown on this many bodies, from seven views."""

    def __post_init__(self) -> None:
        require(1 <= self.pairs <= 100_000, "retargeting.pairs must be from 1 to 100,000.")
        require(2 <= self.motions <= 200, "retargeting.motions must be from 2 to 200.")
        require(2 <= self.bodies <= 16, "retargeting.bodies must be from 2 to 16.")


def score_retargeting(
    generator: Method, takes: Sequence[Take], config: RetargetingConfig, folder: Path
) -> dict[str, float]:
    """`takes` must be ones that it was not trained on. The t-SNE figure is written into `folder`."""
    from acton.tasks.retargeting.figures import write_latents

    generator = as_generator(generator)
    with scoring_bank(generator, takes) as bank:
        errors = retargeting_errors(generator, bank, config.pairs)
        latents = grid_latents(generator, bank, config.motions, config.bodies)
    write_latents(latents, folder / FIGURE)
    return errors | probe_accuracies(latents)


def retargeting_errors(generator: LacGenerator, bank: MotionBank, pairs: int) -> dict[str, float]:
    """In square centimetres. Most of copying's error is the view, so pairs that share theirs are also scored apart."""
    source, errors = PairSource(bank, generator.body.dims, SCORING_VARIETY), defaultdict(list)
    for done in range(0, pairs, BATCH_PAIRS):
        own, truth, views = source.draw(min(BATCH_PAIRS, pairs - done), generator.config.frames)
        motion, static = generator.split(own.to(generator.mean_pose.device))
        guesses = {"retarget": generator.generate(motion, partners(static)).cpu(), "copy": own}
        guesses["directions"] = copied_directions(own)
        for name, guess in guesses.items():
            errors[f"{name}_mse"].append(each := pose_errors(guess, truth))
            errors[f"same_view_{name}_mse"].append(each[views == partners(views)])
        errors["still_mse"].append(pose_errors(partners(own).mean(1, keepdim=True), truth))
    joined = {name: torch.cat(parts) for name, parts in errors.items()}
    return {name: each.mean().item() * SQUARE_CENTIMETRES for name, each in joined.items() if len(each)}


def copied_directions(clips: Tensor) -> Tensor:
    """Retargeting with no network: each clip's bones get its partner's lengths, and in 3D it is turned to its view."""
    directions, lengths = bones_of(clips)
    facing = heading(clips.mean(1))
    return turned(from_bones(directions, partners(lengths)), (partners(facing) - facing)[:, None])


def probe_accuracies(latents: Latents) -> dict[str, float]:
    """The view is read on motions that the probe has not seen, and the motion's identity on bodies that it has not.

    The motion part is a sequence, so it is tried both whole and averaged over time, and the better one counts.
    """
    parts = {
        "static": [latents.static],
        "motion": [latents.motion.mean(1), latents.motion.reshape(len(latents.view), -1)],
    }
    targets = {"view": (latents.view, latents.identity % 2 == 0), "identity": (latents.identity, latents.body % 2 == 0)}
    return {
        f"{target}_from_{part}": max(_accuracy(features, labels, taught) for features in forms)
        for target, (labels, taught) in targets.items()
        for part, forms in parts.items()
    }


def _accuracy(features: np.ndarray, labels: np.ndarray, taught: np.ndarray) -> float:
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return float(probe.fit(features[taught], labels[taught]).score(features[~taught], labels[~taught]))
