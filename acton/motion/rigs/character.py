"""Which of a rig's nodes is which part of the body, and how each is turned in a pose that all bodies share.

That neutral pose stands facing +Z on flat feet, with the arms hanging and the elbows ready to bend forwards. Motion
passes from one body to another as each part's rotation away from it, so rest poses need not agree.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from acton.errors import ActonError
from acton.motion.geometry import norms, unit
from acton.motion.layouts import SIDES, plain
from acton.motion.proportions import SAMPLE_FRAMES
from acton.motion.rigs.contacts import floor_level, shared_floor
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.quaternions import (
    LEFT,
    UP,
    arc,
    cross,
    dot,
    inverse,
    nearest,
    oriented,
    product,
    rotated,
)
from acton.motion.rigs.rig import Animation, Pose, Rig

LIMBS = {
    tuple(f"{side}_{part}" for part in parts): bending
    for side in SIDES
    for parts, bending in [(("shoulder", "elbow", "wrist"), -1), (("hip", "knee", "ankle"), 1)]
}
"""Each limb's joints, and the sign of its bending about LEFT. A part is named after the joint at which it starts."""
FINGER = re.compile(r"(thumb|index|mid|ring|pinky|little)\D*(\d*)")
UPRIGHT = 0.8
"""The least cosine between two directions that count as in line."""
USUAL_HINGE_WEIGHT = 0.01
"""Against the mean squared sine of a limb's bending in its own motion."""


@dataclass(frozen=True, eq=False)
class Character:
    reference: Animation
    """One frame: the rest pose if that is a body's, and otherwise the mean pose."""
    legs: Legs
    parts: dict[str, int]
    """The node of each part: "pelvis", "chest", the core joints, collars, toes, fingers, and the others by name."""
    spine: dict[int, float]
    """The nodes between pelvis and chest, and how far along each is."""
    neck: dict[int, float]
    neutral: np.ndarray
    """(nodes, 4): each node's rotation in the world, in the neutral pose."""
    lean: np.ndarray
    """The direction from the hips to the shoulders in that pose."""
    leg_length: float
    floor: float

    @property
    def rig(self) -> Rig:
        return self.reference.rig

    @classmethod
    def of(cls, animation: Animation) -> Character:
        """Its own motion shows how its elbows and knees bend, and when its feet are flat."""
        rig, sample = animation.rig, animation.at(slice(None, None, len(animation) // SAMPLE_FRAMES + 1))
        if lacking := rig.skeleton.lacking:
            raise ActonError(f"its rig lacks {', '.join(lacking)}; if it has them under other names, give a mapping.")
        for top, middle, end in LIMBS:
            if rig.node(top) not in rig.path(rig.node(middle))[:-1] or rig.node(middle) not in rig.path(rig.node(end)):
                names = ", ".join(rig.names[rig.node(joint)] for joint in (top, middle, end))
                raise ActonError(f"in its rig, {names} do not each hang from the one before, as in a limb.")
        reference = _reference(sample)
        if not (legs := Legs.of(reference)):
            raise ActonError("in its rig, the arms and legs do not all hang from one trunk.")
        parts, resting, moving = _main_parts(rig, legs), reference.pose(), sample.pose()
        places, body = resting.positions[0].astype(float), _body_frame(rig, resting)
        frames = dict.fromkeys(parts, body)
        for limb, bending in LIMBS.items():
            frames |= zip(
                limb, _limb_frames([parts[joint] for joint in limb], bending, body, resting, moving), strict=True
            )
        for side, name in enumerate(SIDES):
            flat = _foot_frame(rig, legs, side, frames[f"{name}_knee"], resting, moving)
            frames[f"{name}_ankle"] = frames[f"{name}_toe"] = flat
        owners = _owners(rig, parts)
        neutral = product(inverse(np.array([frames[owner] for owner in owners])), resting.rotations[0])
        spine, neck = (
            _chain(rig, places, rig.trunk[-1], parts["chest"]),
            _chain(rig, places, parts["chest"], parts["head"]),
        )
        others = [node for node in range(len(owners)) if node not in {*parts.values(), *spine, *neck, *rig.ends}]
        parts |= {_key(owners[node], rig.names[node]): node for node in others if rig.trunk[-1] in rig.path(node)}
        thighs, shins = places[legs.knees] - places[legs.thighs], places[legs.ankles] - places[legs.knees]
        lean, length = rotated(inverse(body), unit(torso(rig, places))), (norms(thighs) + norms(shins)).mean()
        floor = shared_floor([floor_level(legs.feet(moving))])
        return cls(reference, legs, parts, spine, neck, neutral.astype(np.float32), lean, float(length), floor)


def middle_of(rig: Rig, positions: np.ndarray, part: str) -> np.ndarray:
    """Between the left and the right one."""
    return (positions[..., rig.node(f"left_{part}"), :] + positions[..., rig.node(f"right_{part}"), :]) / 2


def torso(rig: Rig, positions: np.ndarray) -> np.ndarray:
    return middle_of(rig, positions, "shoulder") - middle_of(rig, positions, "hip")


def _reference(sample: Animation) -> Animation:
    """Some exporters lay every bone along one axis, and some keep the true offsets in position channels."""
    rig, translations = sample.rig, np.median(sample.translations, 0, keepdims=True)
    for column, node in enumerate(sample.movers):
        translations[:, column] = rig.offsets[node] if node in rig.trunk else translations[:, column]
    at_rest = replace(rig.at_rest(), movers=sample.movers, translations=translations)
    places = at_rest.pose().positions[0]
    legs = unit(np.array([places[rig.node(f"{side}_hip")] - places[rig.node(f"{side}_ankle")] for side in SIDES]))
    if (legs @ unit(torso(rig, places)) > UPRIGHT).all():
        return at_rest
    mean = unit(nearest(sample.rotations, sample.rotations[0]).mean(0, keepdims=True))
    mean[:, rig.trunk] = rig.rest[rig.trunk]
    return at_rest.changed(mean, translations)


def _main_parts(rig: Rig, legs: Legs) -> dict[str, int]:
    chest = rig.shared_path(rig.node("left_shoulder"), rig.node("right_shoulder"))[-1]
    parts = {"pelvis": rig.shared_path(*legs.thighs)[-1], "chest": chest, "head": rig.node("head")}
    for side, ankle, toe in zip(SIDES, legs.ankles, legs.toes, strict=True):
        above = rig.path(rig.node(f"{side}_shoulder"))[:-1]
        parts |= {f"{side}_collar": above[above.index(chest) + 1]} if chest in above[:-1] else {}
        parts |= {f"{side}_toe": toe} if toe != ankle and toe not in rig.ends else {}
    return parts | {joint: rig.node(joint) for limb in LIMBS for joint in limb}


def _owners(rig: Rig, parts: dict[str, int]) -> list[str]:
    """For each node, the part that it is or hangs from."""
    own, owners = {node: part for part, node in parts.items()}, list[str]()
    for node, parent in enumerate(rig.parents):
        owners.append(own.get(node) or (owners[parent] if parent >= 0 else "pelvis"))
    return owners


def _key(owner: str, name: str) -> str:
    """The same for RightHandMiddle1, middle_01_r and rMid1."""
    name = plain(re.split("[:|]", name)[-1])
    if owner.endswith("wrist") and (finger := FINGER.search(name)) and "end" not in name:
        return f"{owner}/{finger[1].replace('little', 'pinky')}{int(finger[2][:2] or 0)}"
    return f"{owner}/{name}"


def _chain(rig: Rig, places: np.ndarray, first: int, last: int) -> dict[int, float]:
    path = rig.path(last)
    if len(nodes := path[path.index(first) :] if first in path else []) < 3:
        return {}
    distances = np.cumsum(norms(np.diff(places[nodes], axis=0))) + 1e-6 * np.arange(1, len(nodes))
    return dict(zip(nodes[1:-1], ((distances[:-1] + distances[1:]) / 2 / distances[-1]).tolist(), strict=True))


def _body_frame(rig: Rig, resting: Pose) -> np.ndarray:
    """Whoever made a rest pose meant it to stand exactly along an axis."""
    places = resting.positions[0].astype(float)
    up = unit(middle_of(rig, places, "shoulder") - middle_of(rig, places, "ankle"))
    left = sum(places[rig.node(f"left_{part}")] - places[rig.node(f"right_{part}")] for part in ("hip", "shoulder"))
    return oriented(up.round() if np.abs(up).max() > 0.99 else up, np.asarray(left))


def _limb_frames(nodes: list[int], bending: int, body: np.ndarray, resting: Pose, moving: Pose) -> list[np.ndarray]:
    """The rotations of its three parts from the neutral pose to the reference."""
    upper, lower = np.diff(resting.positions[0, nodes].astype(float), axis=0)
    hinge = USUAL_HINGE_WEIGHT * rotated(arc(rotated(body, -UP), upper), rotated(body, LEFT))
    bones = unit(np.diff(moving.positions[:, nodes].astype(float), axis=1))
    axes = rotated(inverse(moving.rotations[:, nodes[0]]), bending * cross(bones[:, 0], bones[:, 1]))
    shown = rotated(resting.rotations[0, nodes[0]], (axes * norms(axes)[:, None] ** 3).mean(0))
    top = oriented(-upper, hinge + shown)
    return [top, *[product(arc(upper, lower), top)] * 2]


def _foot_frame(rig: Rig, legs: Legs, side: int, shin: np.ndarray, resting: Pose, moving: Pose) -> np.ndarray:
    ankle, toe = legs.ankles[side], legs.toes[side]
    heights, up = moving.positions[:, ankle, 1], rotated(shin, UP)
    standing = unit(middle_of(rig, moving.positions, "shoulder") - moving.positions[:, ankle])[:, 1] > UPRIGHT
    if standing.any():
        flat = standing & (heights <= np.quantile(heights[standing], 0.3))
        shown = rotated(inverse(moving.rotations[flat, ankle]), UP).mean(0)
        shown = unit(rotated(resting.rotations[0, ankle], shown))
        up = shown if dot(shown, up) > UPRIGHT else up
    left = cross(up, resting.positions[0, toe] - resting.positions[0, ankle])
    return oriented(up, left if norms(left) > 0.02 else rotated(shin, LEFT))
