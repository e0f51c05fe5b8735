"""The start of a fit: from recordings to a method that is ready to train."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from acton.corpora.corpus import Take
from acton.errors import ActonError
from acton.methods.bank import MotionBank
from acton.methods.base import LearnedMethod, Method
from acton.motion.body import Body
from acton.motion.recording import Recording
from acton.recipe import Recipe
from acton.training.loop import Trainer


def tracked_motion(body: Body, recordings: Sequence[Recording]) -> list[np.ndarray]:
    motions = [stretch.motion for recording in recordings for stretch in body.stretches(recording)]
    if not motions:
        raise ActonError(
            f"{recordings[0].origin}: no frame of it, or of any other training recording, has a whole body."
        )
    return motions


def begin_fit(
    recipe: Recipe, takes: Sequence[Take], device: torch.device, upstream: Mapping[str, Method]
) -> tuple[Method, Trainer | None]:
    """Of each take, only its motion and its performer are read. A method that does not learn gets no trainer."""
    method = recipe.new_method(recipe.body_for([take.recording for take in takes]), device)
    motions, performers = [], []
    numbers: dict[tuple[str | int, int], int] = {}
    for index, take in enumerate(takes):
        for stretch in method.body.stretches(take.recording):
            motions.append(stretch.motion)
            performers.append(numbers.setdefault((take.subject or index, stretch.person), len(numbers)))
    bank = MotionBank(motions, device, performers)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(recipe.seed)
        method.prepare(bank, upstream)
    return method, Trainer(method, bank, recipe.train, recipe.seed) if isinstance(method, LearnedMethod) else None
