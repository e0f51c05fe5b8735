"""Walking, sitting and lying, made from motion that has little of them. Clips are (clips, steps, core joints, 3)."""

import math

import torch
from torch import Tensor

from acton.methods.poses.bodies import bones_of, from_bones
from acton.motion.figure import BONES, SIDES
from acton.motion.geometry import heading, turned

AT = {end: bone for bone, end in enumerate(BONES)}


def walking(clips: Tensor, step_seconds: float) -> Tensor:
    """From a stroll to a run, on a path that bends. A third keep their own arms, as if they carried or waved."""
    directions, lengths = _facing_forward(clips)
    own_arms, seconds = directions.clone(), torch.arange(clips.shape[1], device=clips.device) * step_seconds
    vigour = _between(clips, 0, 1) ** 2
    phase = math.tau * (seconds * (_between(clips, 0.65, 1.0) + 0.5 * vigour) + _between(clips, 0, 1))
    stride, swing = _between(clips, 0.2, 0.42) + 0.15 * vigour, _between(clips, 0.05, 0.45)
    elbow, lean = _between(clips, 0.1, 0.6) + 1.3 * vigour, _between(clips, -0.05, 0.15) + 0.1 * vigour
    directions[:, :, AT["neck"]] = _pointing(math.pi - lean, 0.03 * phase.sin())
    directions[:, :, AT["head"]] = _pointing(math.pi - lean - _between(clips, 0, 0.5), 0.02 * phase.sin())
    for side, sign in SIDES.items():
        beat = phase + (sign < 0) * math.pi
        hip = 0.1 + 0.15 * vigour + stride * beat.sin()
        knee = 0.12 + 0.3 * vigour + (0.9 + 0.5 * vigour) * ((beat + 0.2).cos().clamp(min=0)) ** 2
        arm = -swing * beat.sin() - 0.3 * vigour
        _set_limb(directions, side, ("knee", "ankle"), hip, hip - knee, _between(clips, -0.04, 0.06))
        _set_limb(directions, side, ("elbow", "wrist"), arm, arm + elbow, _between(clips, 0.05, 0.25))
        for part, twist in (("hip", 0.1), ("shoulder", -0.1)):
            directions[:, :, AT[f"{side}_{part}"]] = _pointing(torch.full_like(beat, math.pi / 2), sign * math.pi / 2)
            directions[:, :, AT[f"{side}_{part}"], 2] = twist * beat.sin()
    arms = [AT[f"{side}_{part}"] for side in SIDES for part in ("elbow", "wrist")]
    directions[::3, :, arms] = own_arms[::3, :, arms]
    return turned(from_bones(directions, lengths), 0.3 * _between(clips, -1, 1) ** 3 * seconds * math.pi)


def sitting(clips: Tensor, step_seconds: float) -> Tensor:
    """The clips' own trunk and arms, on a chair or the floor. Half of them stand up and sit down again."""
    directions, lengths = _facing_forward(clips)
    seconds = torch.arange(clips.shape[1], device=clips.device) * step_seconds
    wave = 0.5 + 0.9 * (math.tau * (seconds / _between(clips, 3, 8) + _between(clips, 0, 1))).sin()
    seated = torch.where(_between(clips, 0, 1) < 0.5, 1, wave.clamp(0, 1))
    hip, spread = _between(clips, 1.2, 1.8), _between(clips, 0, 0.7) ** 2
    knee = torch.where(_between(clips, 0, 1) < 0.75, _between(clips, 1.2, 2), _between(clips, 0, 2.4))
    for side in SIDES:
        thigh = seated * (hip + _between(clips, -0.1, 0.1))
        shin = thigh - seated * (knee + _between(clips, -0.2, 0.2))
        _set_limb(directions, side, ("knee", "ankle"), thigh, shin, 0.04 + seated * spread, 0.04)
    upper = [bone for end, bone in AT.items() if not end.endswith(("hip", "knee", "ankle"))]
    lean = seated * _between(clips, -0.25, 0.3) + 2.4 * seated * (1 - seated)
    directions[:, :, upper] = _pitched(directions[:, :, upper], lean)
    return from_bones(directions, lengths)


def lying(clips: Tensor, step_seconds: float) -> Tensor:
    """The clips' own motion on the back, the front or a side, flat or propped up as in a plank."""
    quarters = torch.randint(4, (len(clips), 1), device=clips.device) * math.pi / 2
    return _pitched(turned(clips, quarters - heading(clips)), _between(clips, 1.2, 1.6))


def _facing_forward(clips: Tensor) -> tuple[Tensor, Tensor]:
    return bones_of(turned(clips, -heading(clips)))


def _between(clips: Tensor, low: float, high: float) -> Tensor:
    """(clips, 1)"""
    return low + (high - low) * torch.rand(len(clips), 1, device=clips.device)


def _set_limb(
    directions: Tensor,
    side: str,
    ends: tuple[str, str],
    upper: Tensor,
    lower: Tensor,
    spread: Tensor,
    lower_spread: float = 0.0,
) -> None:
    directions[:, :, AT[f"{side}_{ends[0]}"]] = _pointing(upper, SIDES[side] * spread)
    directions[:, :, AT[f"{side}_{ends[1]}"]] = _pointing(lower, SIDES[side] * lower_spread)


def _pointing(forward: Tensor, left: Tensor | float) -> Tensor:
    """A bone that hung straight down, and has swung forward and to the left by these radians."""
    forward, aside = torch.broadcast_tensors(forward, torch.as_tensor(left, device=forward.device))
    return torch.stack([aside.sin(), -aside.cos() * forward.cos(), aside.cos() * forward.sin()], -1)


def _pitched(points: Tensor, radians: Tensor) -> Tensor:
    """Tipped forward."""
    (x, y, z), cos, sin = points.unbind(-1), radians.cos()[..., None], radians.sin()[..., None]
    return torch.stack([x, cos * y - sin * z, sin * y + cos * z], -1)
