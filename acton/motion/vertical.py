"""Which of a file's axes points up, going by its rest pose and by its poses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acton.motion.axes import TO_Y_UP, finite_mean, unit_or_nan
from acton.motion.layouts import SIDES
from acton.motion.proportions import core_poses
from acton.motion.skeleton import Skeleton

FLOOR_METRES = 0.12
"""How much the lowest core joint rises and falls while the body stays on the floor."""
HIGHEST_ANKLE_METRES = 0.2
USUAL_AXES = ("y", "z", "-y")
"""The last is a camera's, which has no floor at zero."""
CLOSE_MARGIN, CLEAR_MARGIN = 0.25, 1.1
"""Between two scores. Standing along an axis gives at most 1, which someone lying down does too."""


@dataclass(frozen=True)
class Evidence:
    """That one signed axis points up."""

    upright: float
    """From -1 to 1: how far the trunk and legs run along it."""
    steady: float = 0.0
    """From 0 to 1: how well the lowest joint keeps to one level across it, as it does in floor work too."""
    stands_on_zero: bool = False
    rests_on_zero: bool = False
    """The lowest joint is at the level zero, and the hips above it."""
    lies_on_zero: bool = False
    """It rests there all the time, on its arms and on its legs."""

    @property
    def score(self) -> float:
        return self.upright + self.steady + self.lies_on_zero


class Verdict(NamedTuple):
    possible: tuple[str, ...]
    """The axes that can't be ruled out, the likeliest first."""
    sure: bool


def weigh_axes(poses: np.ndarray, skeleton: Skeleton) -> dict[str, Evidence]:
    """For each signed axis, the best first, given poses in metres."""
    core = core_poses(poses, skeleton)
    hips, shoulders = _middle(core, "hip"), _middle(core, "shoulder")
    legs = [hips - core[f"{side}_ankle"] for side in SIDES]
    upright = finite_mean(unit_or_nan(np.concatenate([shoulders - hips] * 2 + legs)))
    if not upright.any():
        upright = finite_mean(unit_or_nan(core["head"] - shoulders))
    points = np.stack(list(core.values()))
    seen, usual_hips = np.isfinite(points[..., 0]).any(0), finite_mean(hips)
    evidence = {}
    for name, ((_, axis, _), (_, sign, _)) in TO_Y_UP.items():
        if axis >= poses.shape[-1]:
            continue
        along = sign * float(upright[axis])
        if poses.shape[-1] == 2 or not seen.any():  # a camera's perspective leaves no level floor in 2D
            evidence[name] = Evidence(along)
            continue
        lowest = np.sort(np.fmin.reduce(sign * points[..., axis])[seen])
        floor, height = float(lowest[len(lowest) // 4]), sign * float(usual_hips[axis])
        steady = float(np.exp(-(((lowest - floor) / FLOOR_METRES) ** 2)).mean())
        rests = -0.03 < floor < HIGHEST_ANKLE_METRES and height > 0.06
        lies = rests and floor < FLOOR_METRES and height > 0.08 and steady > 0.98 and _on_both_ends(core, axis, sign)
        evidence[name] = Evidence(along, steady, rests and along > 0.7 and steady > 0.5, rests, lies)
    return dict(sorted(evidence.items(), key=lambda item: -item[1].score))


def rest_axis(rest: np.ndarray, skeleton: Skeleton) -> str | None:
    """The axis that a rig's (joints, 3) stand along. None where they make no body, as with all bones along X."""
    core = core_poses(rest[None].astype(float), skeleton)
    lines = [_middle(core, "shoulder") - _middle(core, "hip")]
    lines += [core[f"{side}_hip"] - core[f"{side}_ankle"] for side in SIDES]
    directions = unit_or_nan(np.concatenate(lines))
    standing = (name for name, (axes, signs) in TO_Y_UP.items() if (signs[1] * directions[:, axes[1]] > 0.8).all())
    return next(standing, None)


def judge_up(evidence: dict[str, Evidence], said: str | None) -> Verdict:
    """`said` is the axis that the file states, or that its rest pose shows."""
    by_poses = _by_poses(evidence)
    if said not in evidence:
        return by_poses
    best, own = by_poses.possible[0], evidence[said]
    standing = next((axis for axis, its in evidence.items() if its.stands_on_zero and axis != said), None)
    if standing and not own.rests_on_zero:  # as when an exporter turns a rig's root
        return Verdict((standing, said), standing in USUAL_AXES)
    refuted = evidence[best].score - own.score >= CLEAR_MARGIN and not own.rests_on_zero
    rivals = [axis for axis in (standing, *by_poses.possible) if axis]
    return Verdict(tuple(dict.fromkeys([said, *rivals])), not (standing or refuted))


def _by_poses(evidence: dict[str, Evidence]) -> Verdict:
    best, first = next(iter(evidence.items()))
    close = [axis for axis, its in evidence.items() if first.score - its.score < CLOSE_MARGIN]
    if "z" not in evidence:  # in an image, someone who stands along X is more often lying down
        others = [] if "y" in best else ["-y", "y"]
    elif best in USUAL_AXES[:2] and (first.stands_on_zero or first.lies_on_zero):
        others = [axis for axis, its in evidence.items() if its.stands_on_zero or its.lies_on_zero]
    else:  # someone who stands on the spot looks like someone lying on a bed
        others = [axis for axis, its in evidence.items() if its.steady > 0.7 and its.upright > -0.5]
    possible = tuple(dict.fromkeys([*close, *others]))
    return Verdict(possible, len(possible) == 1 and best in USUAL_AXES)


def _middle(core: dict[str, np.ndarray], part: str) -> np.ndarray:
    return (core[f"left_{part}"] + core[f"right_{part}"]) / 2


def _on_both_ends(core: dict[str, np.ndarray], axis: int, sign: int) -> bool:
    """Nearly always, and on both sides: on the wrist or shoulder, and on the knee or ankle."""
    touching = [
        np.fmin.reduce([sign * core[f"{side}_{part}"][:, axis] for part in parts]) < 1.3 * FLOOR_METRES
        for side in SIDES
        for parts in (("wrist", "shoulder"), ("knee", "ankle"))
    ]
    return bool(np.all(touching, 0).mean() > 0.9)
