"""Motion that belongs to no rig: each part's rotation away from the neutral pose (see `character`)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from acton.motion.bones import without_gaps
from acton.motion.geometry import norms, unit
from acton.motion.layouts import SIDES, index_of
from acton.motion.rigs.character import LIMBS, Character, torso
from acton.motion.rigs.contacts import LEVEL, eased
from acton.motion.rigs.legs import named_toe
from acton.motion.rigs.quaternions import (
    FORWARD,
    LEFT,
    UP,
    about,
    arc,
    blended,
    cross,
    inverse,
    oriented,
    product,
    rotated,
    twist_angle,
)
from acton.motion.rigs.rig import Animation
from acton.motion.skeleton import CORE_JOINTS, Skeleton

MID_RANGE = {"shoulder": (0.6, -0.4, 0.7), "hip": (0.15, -0.85, 0.5)}
"""A left limb's direction. Twist is measured from here, so that it is undefined only where no limb can point."""
CLEAR_BENDING, WIDEST_TWIST = (0.15, 0.5), {"shoulder": 2.8, "hip": 1.8}
"""The sines between which a limb's bending starts to show its twist; and radians."""
SMOOTHING_SECONDS = 0.06
FLAT_FOOT_METRES = (0.04, 0.2)
"""An ankle's height above the other's. Between these, a foot without a toe goes from flat to following its shin."""


@dataclass(frozen=True, eq=False)
class Moves:
    parts: dict[str, np.ndarray]
    """(frames, 4) each."""
    spine: dict[float, np.ndarray]
    """The same for what lies between pelvis and chest, by how far along it is."""
    neck: dict[float, np.ndarray]
    hips: np.ndarray
    """(frames, 3)"""
    torso: np.ndarray
    """(frames, 3): its direction, less the lean that it has in the neutral pose."""
    feet: np.ndarray
    """(frames, side, ankle and toe, 3)"""
    leg_length: float


def moves_from_rotations(animation: Animation, character: Character) -> Moves:
    pose, nodes = animation.pose(), character.parts

    def turn(node: int) -> np.ndarray:
        return product(pose.rotations[:, node], inverse(character.neutral[node]))

    parts = {part: turn(node) for part, node in nodes.items()}
    for limb in LIMBS:
        for start, end in pairwise(limb):
            # A twist bone within the limb, or a joint that slides, makes it point elsewhere than its first node.
            if animation.rig.parents[nodes[end]] != nodes[start] or nodes[end] in animation.movers:
                bone = pose.positions[:, nodes[end]] - pose.positions[:, nodes[start]]
                parts[start] = product(arc(rotated(parts[start], -UP), bone), parts[start])
    spine, neck = ({at: turn(node) for node, at in chain.items()} for chain in (character.spine, character.neck))
    upright = unit(torso(animation.rig, pose.positions)) + rotated(parts["chest"], UP - character.lean)
    legs = character.legs
    return Moves(parts, spine, neck, legs.hips(pose), upright, legs.feet(pose), character.leg_length)


def moves_from_positions(core: np.ndarray, extras: dict[str, np.ndarray], fps: float) -> Moves:
    """`core` is (frames, core joints, 3) without gaps, and `extras` are from `telling_points`."""
    points = dict(zip(CORE_JOINTS, core.astype(float).swapaxes(0, 1), strict=True))
    hips, neck = ((points[f"left_{part}"] + points[f"right_{part}"]) / 2 for part in ("hip", "shoulder"))
    up, hip_line = unit(neck - hips, UP), points["left_hip"] - points["right_hip"]
    parts = {"pelvis": oriented(cross(cross(hip_line, up), hip_line), hip_line)}
    parts["chest"] = oriented(up, points["left_shoulder"] - points["right_shoulder"])
    # Layouts put the head's point in different places, so its usual place counts as straight.
    usual = np.median(rotated(inverse(parts["chest"]), unit(points["head"] - neck)), 0)
    parts["head"] = product(arc(rotated(parts["chest"], usual), points["head"] - neck), parts["chest"])
    if "left_ear" in extras and "right_ear" in extras:
        parts["head"] = oriented(rotated(parts["head"], UP), _smoothed(extras["left_ear"] - extras["right_ear"], fps))
    for (top, middle, end), bending in LIMBS.items():
        upper, lower = unit(points[middle] - points[top], -UP), unit(points[end] - points[middle], -UP)
        parts[top] = _upper_part(top, parts["chest" if bending < 0 else "pelvis"], upper, lower * bending, fps)
        parts[middle] = parts[end] = product(arc(upper, lower), parts[top])
    ankles = np.stack([points[f"{side}_ankle"] for side in SIDES], 1)
    toes = np.stack([extras.get(f"{side}_toe", points[f"{side}_ankle"]) for side in SIDES], 1)
    for at, side in enumerate(SIDES):
        raised = ankles[:, at, 1] - ankles[..., 1].min(1)
        parts[f"{side}_ankle"] = _foot(parts[f"{side}_knee"], raised, toes[:, at] - ankles[:, at], fps)
    bones = [points[f"{side}_knee"] - points[f"{side}_{end}"] for side in SIDES for end in ("hip", "ankle")]
    leg_length = sum(float(np.median(norms(bone))) for bone in bones) / 2
    return Moves(parts, {}, {}, hips, up, np.stack([ankles, toes], 2), leg_length)


def telling_points(track: np.ndarray, skeleton: Skeleton) -> dict[str, np.ndarray]:
    """The ears and toes, which show how the head and feet are turned, if they are nearly always tracked."""
    index, found = index_of(skeleton.joints), dict[str, int | None]()
    for side in SIDES:
        ankle = skeleton.core[CORE_JOINTS.index(f"{side}_ankle")]
        toe = named_toe(skeleton.joints, side, ankle[0]) if ankle else None
        found |= {f"{side}_ear": index.get((side, "ear")), f"{side}_toe": toe}
    return {
        name: without_gaps(track[:, [joint]])[:, 0].astype(float)
        for name, joint in found.items()
        if joint is not None and np.isfinite(track[:, joint, 0]).mean() > 0.95
    }


def _upper_part(name: str, parent: np.ndarray, upper: np.ndarray, bent: np.ndarray, fps: float) -> np.ndarray:
    """Twisted so that the limb bends about its hinge. While it is straight, it relaxes towards no twist."""
    side, joint = name.split("_")
    middle = np.array(MID_RANGE[joint]) * [1 if side == "left" else -1, 1, 1]
    untwisted = product(arc(rotated(parent, middle), upper), parent, arc(-UP, middle))
    hinge = cross(upper, bent)
    angles, (least, full) = twist_angle(upper, rotated(untwisted, LEFT), hinge), CLEAR_BENDING
    weights = eased((norms(hinge) - least) / (full - least)) * (np.abs(angles) < WIDEST_TWIST[joint])
    shown = np.c_[np.cos(angles), np.sin(angles)] * weights[:, None]
    x, y = (_smoothed(shown, fps) + 0.05 * _smoothed(shown, 8 * fps) + [0.005, 0]).T
    return product(about(upper, np.arctan2(y, x)), untwisted)


def _foot(shin: np.ndarray, raised: np.ndarray, to_toe: np.ndarray, fps: float) -> np.ndarray:
    low, high = FLAT_FOOT_METRES
    on_floor = eased((high - raised) / (high - low)) * eased(2 * rotated(shin, UP)[:, 1])
    foot = blended(shin, oriented(UP, rotated(shin, LEFT)), _smoothed(on_floor, fps)[:, None])
    if np.median(norms(to_toe * LEVEL)) < 0.03:
        return foot
    to_toe = _smoothed(unit(to_toe), fps)
    sine = np.median(unit(to_toe)[on_floor >= np.median(on_floor), 1])
    return product(arc(rotated(foot, UP * sine + FORWARD * np.sqrt(1 - sine**2)), to_toe), foot)


def _smoothed(values: np.ndarray, fps: float) -> np.ndarray:
    return gaussian_filter1d(values, SMOOTHING_SECONDS * fps, 0, mode="nearest")
