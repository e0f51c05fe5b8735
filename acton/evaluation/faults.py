"""Copies of a recording with the faults of real capture. Each fault is a function of (frames, joints, dims)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from acton.motion.body import poses_at
from acton.motion.bones import bone_vectors, tree_order
from acton.motion.layouts import SIDES, index_of
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE, CORE_JOINTS, Skeleton

ARM, LEG = ("elbow", "wrist"), ("knee", "ankle")
NOISE_METRES, DRIFT_SECONDS = 0.01, 0.1
EXCHANGED_SHARES, LONGEST_EXCHANGE = {LEG: 0.05, ARM: 0.02}, 4
THROWN_SHARE, THROWN_METRES = 0.01, 0.2
TILT_DEGREES = (10, 20)
BONE_SPREAD, WIDER_SPREADS = 0.1, {"hip": 0.3, "shoulder": 0.2, "collar": 0.2, "head": 0.3}
"""Of the logarithm of a bone's length, by the joint at which it ends."""
SLOW_RATE = 12
HIDDEN_FROM, HIDDEN_FOR, HIDDEN_EVERY = 1.5, 1.0, 4.0


def with_fault(recording: Recording, fault: str, rng: Generator) -> Recording:
    people = [FAULTS[fault](track.astype(float), recording, rng) for track in recording.positions]
    return replace(recording, positions=np.array(people, np.float32))


def _jitter(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """White noise and as much again that drifts, both twice as strong in depth."""
    white, steps = rng.normal(0, NOISE_METRES, (2, *track.shape)) * [1, 1, 2][: recording.dims]
    kept = np.exp(-1 / (DRIFT_SECONDS * recording.fps))
    return np.asarray(track + white + lfilter([(1 - kept**2) ** 0.5], [1, -kept], steps, axis=0))


def _glitches(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """Limbs exchanged for a few frames, and joints thrown off for one."""
    result = track.copy()
    for limb, share in EXCHANGED_SHARES.items():
        left, right = (_joints(recording, side, limb) for side in SIDES)
        starts = np.flatnonzero(rng.random(len(track)) < 2 * share / (1 + LONGEST_EXCHANGE))
        for start, count in zip(starts, rng.integers(LONGEST_EXCHANGE, size=len(starts)) + 1, strict=True):
            if len(left) == len(right):
                result[start : start + count, left + right] = track[start : start + count, right + left]
    limbs = [joint for side in SIDES for joint in _joints(recording, side, ARM + LEG)]
    leaps = rng.normal(0, THROWN_METRES / recording.dims**0.5, (len(track), len(limbs), recording.dims))
    result[:, limbs] += leaps * (rng.random((len(track), len(limbs), 1)) < THROWN_SHARE)
    return result


def _tilt(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """A camera that looks down from any side or, in 2D, is rolled."""
    bearing = rng.uniform(0, 360) if recording.dims == 3 else rng.choice([0, 180])
    turn = Rotation.from_euler("yzy", [-bearing, rng.uniform(*TILT_DEGREES), bearing], degrees=True).as_matrix()
    return np.asarray(track @ turn[: recording.dims, : recording.dims].T)


def _rig(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """Other lengths for the file's own bones, alike in paired limbs. A file without bones gets the core body's."""
    skeleton, leaders = recording.skeleton, np.array(recording.skeleton.core_leaders)
    if {joint for point in skeleton.core for joint in point} <= set(tree_order(skeleton.parents)):
        return np.asarray(track + _moves_to_other_bones(track, skeleton, rng))
    moves = _moves_to_other_bones(core_body(track, skeleton), CORE, rng)
    return np.asarray(track + moves[:, leaders] * (leaders >= 0)[:, None])


def _moves_to_other_bones(track: np.ndarray, skeleton: Skeleton, rng: Generator) -> np.ndarray:
    kinds = {joint: part for (_, part), joint in index_of(skeleton.joints).items()}
    for name, point in zip(CORE_JOINTS, skeleton.core, strict=True):
        kinds |= dict.fromkeys(point, name.rpartition("_")[2])
    bones, moves = np.nan_to_num(bone_vectors(track, skeleton.parents)), np.zeros_like(track)
    scale = cache(lambda kind: rng.lognormal(0, WIDER_SPREADS.get(kind, BONE_SPREAD)))
    for joint in tree_order(skeleton.parents)[1:]:
        kind = kinds.get(joint, skeleton.joints[joint])
        moves[:, joint] = moves[:, skeleton.parents[joint]] + (scale(kind) - 1) * bones[:, joint]
    return moves


def _slow(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """Sampled at a low rate, and interpolated."""
    frames = np.arange(len(track))
    kept = np.union1d(np.arange(0, len(track) - 1, recording.fps / SLOW_RATE).round().astype(int), frames[-1:])
    return poses_at(track[kept], np.interp(frames, kept, np.arange(len(kept))))


def _all(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    for fault in (_rig, _slow, _glitches, _jitter, _tilt):
        track = fault(track, recording, rng)
    return track


def _hidden(track: np.ndarray, recording: Recording, rng: Generator) -> np.ndarray:
    """One forearm is lost now and then."""
    frames = np.flatnonzero((np.arange(len(track)) / recording.fps - HIDDEN_FROM) % HIDDEN_EVERY < HIDDEN_FOR)
    track[frames[:, None], _joints(recording, str(rng.choice(list(SIDES))), ARM)] = np.nan
    return track


def _joints(recording: Recording, side: str, parts: tuple[str, ...]) -> list[int]:
    """The file's joints that make up those parts of a limb, or hang from its tip."""
    wanted, leaders = [CORE_JOINTS.index(f"{side}_{part}") for part in parts], recording.skeleton.core_leaders
    return [joint for leader in wanted for joint, its in enumerate(leaders) if its == leader]


FAULTS: dict[str, Callable[[np.ndarray, Recording, Generator], np.ndarray]] = {
    "jitter": _jitter,
    "glitches": _glitches,
    "tilt": _tilt,
    "rig": _rig,
    "slow": _slow,
    "hidden": _hidden,
    "all": _all,
}
