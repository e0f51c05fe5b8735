"""From recordings to a fitted method, or to one that is ready to train."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from acton.corpora.corpus import Take
from acton.errors import ActonError, error_context
from acton.hardware import seeded
from acton.methods.base import LearnedMethod, Method
from acton.methods.batches.bank import MotionBank
from acton.methods.poses.isolation import isolated, part_body
from acton.motion.body import Body, Stretch
from acton.motion.recording import Recording
from acton.recipe import Recipe
from acton.settings import require
from acton.training.loop import Trainer

Stretches = Callable[[Body, Recording], list[Stretch]]
"""`Body.stretches`, or a cache of it that the steps of one fit share."""


class TrainingMotion(NamedTuple):
    """Per stretch."""

    motions: list[np.ndarray]
    performers: list[int]
    """Where it is not known who is moving, each recording has a number of its own."""
    names: list[str]


def training_motion(body: Body, takes: Sequence[Take], stretches: Stretches = Body.stretches) -> TrainingMotion:
    """In an order that depends on the motion alone, so that the files' names and order don't change a fit."""
    found, numbers = TrainingMotion([], [], []), dict[tuple[str | int, int], int]()
    for index, take in enumerate(sorted(takes, key=lambda take: (take.recording.fingerprint, take.subject))):
        for stretch in stretches(body, take.recording):
            found.motions.append(stretch.motion)
            found.performers.append(numbers.setdefault((take.subject or index, stretch.person), len(numbers)))
            found.names.append(motion_name(take))
    origin, others = takes[0].recording.origin, " or in any other training recording" * (len(takes) > 1)
    require(found.motions, f"{origin}: too little of a body is tracked in every frame of it{others}.")
    require(
        not all(map(body.is_still, found.motions)), f"{origin}: nothing moves in it{others}, so there are no actons."
    )
    return found


def motion_name(take: Take) -> str:
    """MOTION, of a take named CHARACTER/MOTION whose performer is known; otherwise empty."""
    return take.name.rpartition("/")[2].casefold() if take.subject and "/" in take.name else ""


def motion_bank(
    body: Body,
    takes: Sequence[Take],
    device: torch.device,
    stretches: Stretches = Body.stretches,
    joints: Sequence[str] = (),
) -> MotionBank:
    """For a 3D `body` without a lifter, of the 3D takes alone. With `joints`, the others are held still."""
    if not (usable := [take for take in takes if body.has_depth_for(take.recording)]):
        raise ActonError(
            f"{takes[0].recording.origin} is 2D, and so are the others, but other bodies and views are made from 3D"
            " motion; use a 3D corpus. A generator fitted on one with dims=2 takes 2D files."
        )
    motions, performers, names = training_motion(body, usable, stretches)
    return MotionBank([isolated(one, joints) for one in motions] if joints else motions, device, performers, names)


def begin_fit(
    recipe: Recipe,
    takes: Sequence[Take],
    device: torch.device,
    upstream: Mapping[str, Method],
    stretches: Stretches = Body.stretches,
) -> tuple[Method, Trainer | None]:
    """Of each take, only its motion, performer and `motion_name` are read. A method that learns gets a trainer."""
    method = recipe.new_method(recipe.body_for([take.recording for take in takes]), device)
    bank = motion_bank(method.training_body, takes, device, stretches)
    _prepare(method, bank, upstream, recipe.seed)
    return method, Trainer(method, bank, recipe.train, recipe.seed) if isinstance(method, LearnedMethod) else None


def fit_method(
    recipe: Recipe,
    takes: Sequence[Take],
    device: torch.device,
    given: Mapping[str, Method],
    on_progress: Callable[[int, int], None] | None,
    stretches: Stretches,
) -> Method:
    """Trained to the end, after any method that it needs and is not `given`."""
    upstream = dict(given)
    for role, name in recipe.method_class.needs(recipe.model_config).items():
        if role not in upstream:
            # What the method itself refuses is said now, rather than after the other's training.
            recipe.new_method(recipe.body_for([take.recording for take in takes]), torch.device("cpu"))
            alike = {key: getattr(recipe, key) for key in ("size", "seed", "rate", "dims")}
            with error_context(f"the {role} that method={recipe.method} needs"):
                needed = Recipe.resolve(alike | {"method": name})
                upstream[role] = fit_method(needed, takes, device, {}, on_progress, stretches)
    method, trainer = begin_fit(recipe, takes, device, upstream, stretches)
    if trainer:
        trainer.finish(on_progress)
    return method


def part_method(
    recipe: Recipe,
    whole: Method,
    joints: Sequence[str],
    takes: Sequence[Take],
    device: torch.device,
    stretches: Stretches,
) -> Method:
    """What encodes the part that `joints` make up."""
    if not whole.prepared_per_part:
        return whole
    method = recipe.new_method(whole.body, device)
    _prepare(method, motion_bank(part_body(whole.body), takes, device, stretches, joints), {}, recipe.seed)
    return method


def _prepare(method: Method, bank: MotionBank, upstream: Mapping[str, Method], seed: int) -> None:
    with seeded(seed, bank.device):
        method.prepare(bank, upstream)
