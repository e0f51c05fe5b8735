"""The frames between two instances. Bones turn from one pose to the next, a foot stays put, and the other steps."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from acton.errors import ActonError
from acton.motion.geometry import norms, unit
from acton.motion.rigs.contacts import LEVEL, eased, soles
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.quaternions import UP, about, product, rotated, twist_angle, unbroken
from acton.motion.rigs.rig import Animation, Pose
from acton.tasks.composition.library import ClipLibrary, joint_speeds

SHORTEST_SECONDS, STEP_SECONDS, STEERED_SECONDS, LONGEST_SECONDS = 0.15, 0.3, 2, 30
GROWTH = 1.3
MOMENTA = (1.0, 0.85, 0.7, 0.5, 0.25)
"""The share of each side's velocity that runs on into a join, at each try. Later tries have none."""
COASTING_SECONDS = 0.1
MARGIN = 0.98
"""Of the speed limit, so that rounding in a file can't cross it."""
DOWN_METRES = 0.04
"""A foot that is nearer to the floor would be seen to slide, even if it is not planted."""
OVERSHOOT_METRES = 0.01
"""How far its velocity may carry a foot that is about to land, or has just left."""
HELD_METRES, HELD_RADIANS, LETTING_GO_SECONDS = 0.1, 0.4, 0.15
"""How far the stance, and a foot's direction, may differ from the instance's own until that foot is next lifted."""
LIFT_METRES, LIFTING = (0.05, 0.08), 0.25
"""Of the shortest and the longest step; and the share of a join in which the foot only rises, or only sinks."""


class Piece(NamedTuple):
    animation: Animation
    planted: np.ndarray
    """(frames, side)"""
    turn: float = 0.0
    """Radians by which a join turned it, so that a foot need not swivel."""


def join(before: Piece, after: Piece, library: ClipLibrary, frames: int | None = None) -> tuple[Animation, Piece]:
    """The frames that lead from `before` to `after`, and `after` moved to where they end.

    Unless their number is given, they are the fewest in which no joint is faster than the corpus.
    """
    leaving = before.animation.at(np.array([-min(len(before.animation), 2), -1]))
    opening, legs, fps = np.array([0, min(len(after.animation) - 1, 1)]), library.legs, library.fps
    start, end = leaving.pose(), after.animation.at(opening).pose()
    down, is_anchored, seconds = None, False, SHORTEST_SECONDS
    if legs:
        heights = soles(np.stack([legs.feet(start)[1], legs.feet(end)[0]]), library.arch) - library.floor
        down = np.stack([before.planted[-1], after.planted[0]]) | (heights < DOWN_METRES)
        if is_anchored := bool(down.any()):
            after, takes_a_step = _in_the_footprints(start, end, after, heights, down, legs, fps)
            end, seconds = after.animation.at(opening).pose(), STEP_SECONDS if takes_a_step else seconds
    hips = [library.hips(start), library.hips(end)]
    drift = LEVEL * (hips[0][1] - hips[0][0] + hips[1][1] - hips[1][0]) / 2
    for steps, momentum in _tries(seconds, fps) if frames is None else [(frames + 1, 1.0)]:
        shift = np.zeros(3) if is_anchored else LEVEL * (hips[0][1] - hips[1][0]) + momentum * steps * drift
        coming = after.animation.at(opening).moved(library.carrier, shift)
        # A knee that bends the other way at each end would snap however long the join, unless the legs are let go.
        steered = down if steps <= STEERED_SECONDS * fps and leaving.rig.dims == 3 else None
        bridge = _bridge(leaving, coming, start, _Curve(steps, momentum, fps), steered, library)
        if frames is not None or (joint_speeds(bridge.joint_positions(), fps) <= MARGIN * library.speed_limits).all():
            return bridge.at(slice(1, -1)), after._replace(animation=after.animation.moved(library.carrier, shift))
    raise ActonError(f"it moves too little: at its speeds, a join would take over {LONGEST_SECONDS} s.")


def _tries(seconds: float, fps: float) -> Iterator[tuple[int, float]]:
    steps, momenta = max(round(seconds * fps), 2), iter(MOMENTA)
    while steps <= LONGEST_SECONDS * fps:
        yield steps, next(momenta, 0.0)
        steps = math.ceil(GROWTH * steps)


def _in_the_footprints(
    start: Pose, end: Pose, after: Piece, heights: np.ndarray, down: np.ndarray, legs: Legs, fps: float
) -> tuple[Piece, bool]:
    """`after` with a foot where it was, or both if their stance is alike; and whether the other has to take a step."""
    first, last, stays = legs.feet(start)[1], legs.feet(end)[0], down.all(0)
    anchor, toes = int((heights.sum(0) - down.sum(0)).argmin()), [LEVEL * (x[:, 1] - x[:, 0]) for x in (last, first)]
    yaws = twist_angle(UP, *toes) * (np.minimum(*map(norms, toes)) > DOWN_METRES) * (after.animation.rig.dims == 3)
    turn = stays[anchor] * (yaws[anchor] - yaws[anchor].clip(-HELD_RADIANS, HELD_RADIANS))
    apart, yaws = LEVEL * (first[:, 0] - rotated(about(UP, turn), last[:, 0])), yaws - turn
    is_alike = norms(apart[0] - apart[1]) <= HELD_METRES and abs(yaws[1 - anchor]) <= HELD_RADIANS
    held = stays & (stays.all() and is_alike)
    shift = apart.mean(0) if held.any() else apart[anchor]
    held[anchor] = stays[anchor]
    animation = after.animation.moved(legs.carrier, shift, about(UP, turn))
    if held.any():
        pose, lifted = animation.pose(), ~after.planted
        lifted[0] = False
        holding = held * eased(1 - np.cumsum(lifted, 0) / (LETTING_GO_SECONDS * fps))
        goals = pose.positions[:, legs.ankles] + holding[..., None] * (apart - shift)
        feet = product(about(UP, holding * yaws), pose.rotations[:, legs.ankles])
        animation = legs.reaching(animation, pose, goals, feet, smoothing=round(COASTING_SECONDS * fps))
    return Piece(animation, after.planted, float(turn)), bool(stays.all() and not held.all())


class _Curve:
    """From the last of two frames to the first of two others, both included. A short one is a Hermite curve."""

    def __init__(self, steps: int, momentum: float, fps: float) -> None:
        self.time = time = np.linspace(0, 1, steps + 1)
        fading = max(steps / (COASTING_SECONDS * fps), 2)
        self.carried = momentum * steps * np.c_[time * (1 - time) ** fading, (time - 1) * time**fading]

    def coasting(self, leaving: np.ndarray, coming: np.ndarray) -> np.ndarray:
        return np.tensordot(self.carried, np.stack([leaving[1] - leaving[0], coming[1] - coming[0]]), 1)

    def through(self, leaving: np.ndarray, coming: np.ndarray) -> np.ndarray:
        return leaving[1] + np.multiply.outer(eased(self.time), coming[0] - leaving[1]) + self.coasting(leaving, coming)

    def turning(self, leaving: np.ndarray, coming: np.ndarray) -> np.ndarray:
        return unit(self.through(*np.split(unbroken(np.concatenate([leaving, coming])), 2)))


def _bridge(
    leaving: Animation, coming: Animation, start: Pose, curve: _Curve, down: np.ndarray | None, library: ClipLibrary
) -> Animation:
    end, rig, legs = coming.pose(), leaving.rig, library.legs
    if rig.is_derived:  # its bones' twists are arbitrary, and must not swing the bones below them about
        rotations = rig.to_local(curve.turning(start.rotations, end.rotations))
    else:
        rotations = curve.turning(leaving.rotations, coming.rotations)
    bridge = leaving.changed(rotations, curve.through(leaving.translations, coming.translations))
    pose = bridge.pose()
    shift = curve.through(library.hips(start), library.hips(end)) - library.hips(pose)
    bridge, pose = bridge.moved(library.carrier, shift), Pose(pose.rotations, pose.positions + shift[:, None])
    if legs is None or down is None:
        return bridge
    # A foot that is down brings no velocity into the join.
    places, turns = [], []
    for is_down, edge, nearer in [(down[0], start, 1), (down[1], end, 0)]:
        points, world = legs.feet(edge), edge.rotations[:, legs.ankles]
        points[:, is_down], world[:, is_down] = points[nearer, is_down], world[nearer, is_down]
        places.append(points)
        turns.append(world)
    first, last = places
    feet, time = curve.turning(*turns), curve.time[:, None]
    distance = norms(LEVEL * (last[0, :, 0] - first[1, :, 0]))
    progress = eased((time - LIFTING * down[0]) / (1 - LIFTING * down.sum(0)))[..., None]
    coasting = curve.coasting(first[:, :, 0], last[:, :, 0])
    coasting /= np.hypot(1, down.any(0) * norms(coasting) / OVERSHOOT_METRES)[..., None]
    goals = first[1, :, 0] + progress * (last[0, :, 0] - first[1, :, 0]) + coasting
    heights = [soles(each, library.arch) for each in (first, last)]
    ends = np.stack([heights[0][1], heights[1][0]])
    lowest, ground = ends.min(0), np.where(down, ends, ends.min(0)).max(0)
    lift = (ground - lowest + np.clip(distance / 4, *LIFT_METRES)) * (distance > 2e-3) * down.any(0)
    sole = np.maximum(curve.through(*heights), lowest + lift * eased(time / LIFTING) * eased((1 - time) / LIFTING))
    goals[..., 1] = sole + legs.ankle_heights(pose, feet, library.arch)
    return legs.reaching(bridge, pose, goals, feet)
