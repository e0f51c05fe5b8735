"""Retargeting, combining, and moving along a direction of the dictionary."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from acton.arguments import checks_arguments
from acton.corpora.loading import load
from acton.corpora.resolver import Motion
from acton.methods.lac_generator import LacGenerator
from acton.methods.poses.bodies import VIEW_DEGREES
from acton.settings import require
from acton.tasks.retargeting.latents import as_generator, pose_errors
from acton.tasks.retargeting.performance import Generated, Performance, performed
from acton.tokenizer import Tokenizer

USUAL_REACH_METRES, MOST_REACH_METRES = 0.1, 0.5
CALIBRATION_ROUNDS = 4


@checks_arguments
@torch.no_grad()
def retarget(
    model: Tokenizer,
    recording: Motion,
    onto: Motion | None = None,
    view: float | None = None,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Generated:
    """Gives one recording's motion the body and view of another, or shows it from another side.

    Args:
        model: A tokenizer that was fitted with method="lac_generator".
        recording: The motion, as one recording in any form. Its first person is used.
        onto: The recording whose body and view to take.
        view: Degrees to be seen from instead, where 0 is the front.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The generated motion, with its `recording` and `save`. In a notebook it plays.

    Raises:
        ActonError: The model is no generator, neither `onto` nor `view` is given, or no frame has a whole body.

    Example:
        >>> acton.retarget(generator, corpus[0], onto=corpus[4]).recording.frames == recording.frames
        True
    """
    generator = as_generator(model.method)
    require(onto is not None or view is not None, "give a recording to retarget onto, a view, or both.")
    widest = 180 if generator.body.dims == 3 else VIEW_DEGREES[-1]
    require(view is None or abs(view) <= widest, f"view={view}: expected degrees from -{widest} to {widest}.")
    given = [recording] if onto is None else [recording, onto]
    inputs = [Performance.of(load(each, fps=fps, layout=layout, **hints), generator) for each in given]
    source, target = inputs[0], inputs[-1]
    static, facing = target.static.mean(1), target.facing
    if view is not None and generator.body.dims == 3:
        facing = math.radians(view)
    elif view is not None:
        static = _in_view(generator, static, view)
    made = replace(source, static=static, heading=source.heading + facing - source.facing)
    return Generated(performed(generator, made, [source], target, "retargeted"), tuple(x.seen for x in inputs))


@checks_arguments
@torch.no_grad()
def combine(
    model: Tokenizer,
    first: Motion,
    second: Motion,
    share: float = 0.5,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Generated:
    """Performs two motions at once, on the body and in the view of the first.

    Args:
        model: A tokenizer that was fitted with method="lac_generator".
        first: One recording, in any form. Its first person is used.
        second: Likewise. The result lasts as long as the shorter.
        share: From 0, for the first alone, to 1 for the second alone. At 0.5, both have their full size.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The generated motion, with its `recording` and `save`. In a notebook it plays.

    Raises:
        ActonError: The model is no generator, `share` is out of range, or no frame has a whole body.

    Example:
        >>> acton.combine(generator, arrays[0][:60], arrays[1], fps=30, layout="coco17").recording.frames
        60
    """
    generator = as_generator(model.method)
    require(0 <= share <= 1, f"share={share}: expected a number from 0 to 1.")
    a, b = (Performance.of(load(each, fps=fps, layout=layout, **hints), generator) for each in (first, second))

    def mixed(x: Tensor, y: Tensor) -> Tensor:
        return torch.lerp(x[:, : y.shape[1]], y[:, : x.shape[1]], share)

    heading = mixed(a.heading, b.heading - b.heading[:, :1] + a.heading[:, :1])
    # The paper's mean of the two would halve each movement, so only the postures are averaged.
    x, y = a.motion[:, : b.motion.shape[1]], b.motion[:, : a.motion.shape[1]]
    postures = [each.mean(1, keepdim=True) for each in (x, y)]
    motion = mixed(*postures) + min(2 - 2 * share, 1) * (x - postures[0]) + min(2 * share, 1) * (y - postures[1])
    made = replace(a, motion=motion, static=a.static[:, : motion.shape[1]], heading=heading, path=mixed(a.path, b.path))
    return Generated(performed(generator, made, [a, b], a, "combined"), (a.seen, b.seen))


@checks_arguments
@torch.no_grad()
def move_along(
    model: Tokenizer,
    recording: Motion,
    direction: int,
    reach: float = USUAL_REACH_METRES,
    still: bool = False,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> Generated:
    """Shows what one of the generator's motion directions does, by letting its magnitude grow steadily.

    Args:
        model: A tokenizer that was fitted with method="lac_generator".
        recording: The motion to add it to, as one recording in any form.
        direction: The direction's number, from 0.
        reach: How far it moves the joints either way, in metres, up to 0.5.
        still: Whether to add it to the recording's mean rather than to its own motion.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The generated motion, with its `recording` and `save`. In a notebook it plays.

    Raises:
        ActonError: The model is no generator, a value is out of range, or no frame has a whole body.

    Example:
        >>> acton.move_along(generator, recording, direction=0, still=True).recording.name
        'direction 0'
    """
    generator = as_generator(model.method)
    count = generator.network.sizes[0]
    require(0 <= direction < count, f"direction={direction}: this generator's are numbered from 0 to {count - 1}.")
    require(0 < reach <= MOST_REACH_METRES, f"reach={reach}: expected metres above 0, up to {MOST_REACH_METRES}.")
    made = source = Performance.of(load(recording, fps=fps, layout=layout, **hints), generator)
    mean, static = source.motion.mean(1, keepdim=True), source.static.mean(1)
    if still:
        heading, path = torch.full_like(source.heading, source.facing), torch.zeros_like(source.path)
        made = replace(source, motion=mean.expand_as(source.motion), static=static, heading=heading, path=path)
    shift = torch.eye(count, device=mean.device)[direction]
    rest = generator.generate(mean, static)
    for _ in range(CALIBRATION_ROUNDS):  # magnitudes have no unit, and the decoder is not linear
        ends = generator.generate(torch.cat([mean - shift, mean + shift]), static.expand(2, -1))
        shift *= reach / (pose_errors(ends, rest).mean() * generator.body.dims).sqrt().clamp(min=1e-6)
    ramp = torch.linspace(-1, 1, made.motion.shape[1], device=mean.device)
    made = replace(made, motion=made.motion + ramp[:, None] * shift)
    return Generated(performed(generator, made, [source], source, f"direction {direction}"), (source.seen,))


def _in_view(generator: LacGenerator, static: Tensor, degrees: float) -> Tensor:
    """Moved by the difference between that view's usual static part, and the usual one nearest to it."""
    usual = generator.view_statics
    weights = [np.interp(degrees, VIEW_DEGREES, row) for row in np.eye(len(usual))]
    return static - usual[torch.cdist(static, usual).argmin()] + usual.new_tensor(weights) @ usual
