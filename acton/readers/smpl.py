"""SMPL's rotations, as AMASS, AIST++ and mesh estimators save them, on the model's mean skeleton."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from acton.errors import ActonError
from acton.motion.bones import tree_order
from acton.motion.layouts import ORDERS
from acton.motion.rigs.quaternions import IDENTITY
from acton.motion.rigs.rig import Animation, Rig
from acton.readers.aistpp import unpickled
from acton.readers.arrays import RATE_KEYS, SMPL_KEYS, TRANSLATION_KEYS, read_archive
from acton.readers.raw import RawMotion, check_size
from acton.readers.rigged import as_raw
from acton.settings import require

BODY = ORDERS["smpl22"]
OFFSETS_MM = (
    (-2, -244, 29), (59, -82, -18), (-60, -91, -14), (4, 124, -38), (44, -387, 8), (-43, -384, -5), (5, 138, 27),
    (-15, -427, -37), (19, -420, -35), (-2, 56, 3), (41, -60, 122), (-35, -62, 130), (-13, 212, -34), (72, 114, -19),
    (-83, 113, -24), (10, 89, 50), (123, 45, -19), (-113, 47, -9), (255, -16, -23), (-260, -14, -31), (266, 13, -7),
    (-269, 7, -6),
)  # fmt: skip
ORDER = tree_order(BODY.parents)
ORIENTATION_KEYS = ("global_orient", "root_orient")
AIST_FPS = 60


def smpl_motion(stored: Mapping[str, Any]) -> RawMotion:
    rates = [np.ravel(stored[key]) for key in RATE_KEYS if key in stored]
    fps = next((float(rate[0]) for rate in rates if rate.size == 1 and rate.dtype.kind in "fiu"), None)
    is_amass, is_aist = any(key.startswith("mocap_") for key in stored), "smpl_scaling" in stored
    up = "z" if is_amass else "y" if is_aist else None
    notes = ("it has no translation, so the body stays in one place",) * stored.keys().isdisjoint(TRANSLATION_KEYS)
    return as_raw(
        _animation(stored), "smpl", fps=fps or (AIST_FPS if is_aist else None), units="m", up=up, rest=None, notes=notes
    )


def read_smpl_rig(path: Path) -> Animation:
    return _animation(read_archive(path) if path.suffix.lower() == ".npz" else unpickled(path))


def _animation(stored: Mapping[str, Any]) -> Animation:
    key = next(key for key in SMPL_KEYS if key in stored)
    turns = _rotations(stored, key)
    if "body" in key:
        root = next((each for each in ORIENTATION_KEYS if each in stored), None)
        require(root, f"it has {key}, but neither {' nor '.join(ORIENTATION_KEYS)}.")
        orientation = _rotations(stored, str(root))
        require(len(orientation) == len(turns), f"its {root} and its {key} differ in their number of frames.")
        turns = np.concatenate([orientation, turns], 1)
    frames, joints = turns.shape[:2]
    require(joints >= len(ORDER), f"its {key} has rotations for {joints} joints, and SMPL's body has {len(ORDER)}.")
    offsets, places = np.array(OFFSETS_MM) / 1000, np.zeros((frames, 3))
    if moved := next((each for each in TRANSLATION_KEYS if each in stored), None):
        places = _numbers(stored, moved)
        require(places.size == 3 * frames, f"its {moved} has the shape {places.shape}, not ({frames}, 3).")
    if "smpl_scaling" in stored:  # AIST++ scales the body to its dancer, in centimetres
        offsets, places = offsets * _numbers(stored, "smpl_scaling").mean() / 100, places / 100
    names = tuple(BODY.joints[joint] for joint in ORDER)
    parents = tuple(ORDER.index(BODY.parents[joint]) if joint else -1 for joint in ORDER)
    rig = Rig(names, parents, offsets[ORDER], np.tile(IDENTITY, (len(ORDER), 1)))
    return Animation(rig, turns[:, ORDER], (0,), places.reshape(frames, 1, 3) + offsets[0])


def _rotations(stored: Mapping[str, Any], key: str) -> np.ndarray:
    """(frames, joints, 4), from axis-angle vectors or matrices. What is not a number gives NaN."""
    values = _numbers(stored, key)
    is_matrix = values.ndim > 2 and values.shape[-2:] == (3, 3)
    if values.ndim < 2 or not values.size or values[0].size % 3:
        raise ActonError(f"its {key} has the shape {values.shape}, where SMPL's rotations have (frames, 3 x joints).")
    check_size(len(values), len(ORDER))
    values = values.reshape(len(values), -1, *(3, 3)[: 1 + is_matrix])[:, : len(ORDER)]
    known = np.isfinite(values).reshape(*values.shape[:2], -1).all(-1)
    if is_matrix:
        known[known] = np.linalg.det(values[known]) > 0.5
    turns = np.full((*known.shape, 4), np.nan, np.float32)
    turns[known] = (Rotation.from_matrix if is_matrix else Rotation.from_rotvec)(values[known]).as_quat()
    return turns


def _numbers(stored: Mapping[str, Any], key: str) -> np.ndarray:
    try:
        return np.array(stored[key], float)
    except TypeError, ValueError:
        raise ActonError(f"its {key} is not an array of numbers.") from None
