"""Units and handedness, read from the body itself."""

import numpy as np

from acton.errors import ActonError
from acton.motion.geometry import squared_length
from acton.motion.layouts import SIDES, TOES, index_of, plain
from acton.motion.proportions import core_poses
from acton.motion.skeleton import Skeleton

METRES = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
BY_BODY = ("px", "body")
"""Units of no fixed length: the body is scaled to a typical adult's size."""
SPELT_OUT = {"pixel": "px", "pixels": "px", "inch": "in", "inches": "in", "foot": "ft", "feet": "ft"} | {
    prefix + ending: unit
    for prefix, unit in [("", "m"), ("deci", "dm"), ("centi", "cm"), ("milli", "mm")]
    for ending in ("metre", "metres", "meter", "meters")
}
ADULT_SIZES, POSSIBLE_SIZES = (0.7, 1.35), (0.2, 2.4)
CLEAR_TWIST = 0.08

TO_Y_UP = {
    "y": ((0, 1, 2), (1, 1, 1)),
    "-y": ((0, 1, 2), (1, -1, -1)),
    "z": ((1, 2, 0), (1, 1, 1)),
    "-z": ((1, 2, 0), (1, -1, -1)),
    "x": ((1, 0, 2), (-1, 1, 1)),
    "-x": ((1, 0, 2), (1, -1, 1)),
}
"""Rotations, as the source axis and the sign of each new axis."""


def known_units(text: str) -> str | None:
    units = SPELT_OUT.get(plain(text), plain(text))
    return units if units in METRES or units in BY_BODY else None


def known_axis(text: str) -> str:
    axis = text.strip().lower().removeprefix("+")
    if axis not in TO_Y_UP:
        raise ActonError(f"up={text}: expected x, y or z, with a minus sign if it points down.")
    return axis


def find_units(stated: str | None, scale: float | None, adult_shaped: bool = True) -> tuple[str, float]:
    """Their name and their length in metres. `scale` is the units per metre if the body is a typical adult's."""
    if scale is None:
        return stated or "unknown", METRES.get(stated or "", 1.0)
    if stated in METRES and POSSIBLE_SIZES[0] < scale * METRES[stated] < POSSIBLE_SIZES[1]:
        return stated, METRES[stated]
    if stated in BY_BODY:
        return stated, 1 / scale
    # A child or a cartoon in centimetres has the size of an adult in inches.
    choices = ("m", "cm", "mm", "in") if adult_shaped else ("m", "cm", "mm")
    usual = (units for units in choices if ADULT_SIZES[0] < scale * METRES[units] < ADULT_SIZES[1])
    units = next(usual, "body")
    return units, METRES.get(units, 1 / scale)


def twist(poses: np.ndarray, skeleton: Skeleton) -> float:
    """From -1 to 1: how far knees bend, and toes and nose point, the right way for right-handed axes."""
    if poses.shape[-1] == 2:
        return 0.0
    core, index = core_poses(poses, skeleton), index_of(skeleton.joints)
    across = unit_or_nan(core["left_hip"] - core["right_hip"])
    twists = []
    for side in SIDES:
        hip, knee, ankle = (core[f"{side}_{part}"] for part in ("hip", "knee", "ankle"))
        twists.append((across, knee - hip, ankle - knee))
        if toes := [index[side, stem] for stem in [*TOES, "foot"] if (side, stem) in index]:
            twists.append((across, poses[:, toes[0]] - ankle, ankle - knee))
    if all(term in index for term in [("", "nose"), ("left", "ear"), ("right", "ear")]):
        nose, left, right = (poses[:, index[term]] for term in [("", "nose"), ("left", "ear"), ("right", "ear")])
        neck = (core["left_shoulder"] + core["right_shoulder"]) / 2
        twists.append((unit_or_nan(left - right), nose - (left + right) / 2, neck - (left + right) / 2))
    volumes = [(axis * np.cross(unit_or_nan(first), unit_or_nan(second))).sum(-1) for axis, first, second in twists]
    return float(finite_mean(np.concatenate(volumes)[:, None])[0])


def standing(positions: np.ndarray, up: str, metres: float, mirrored: bool) -> np.ndarray:
    """In metres, Y up and right-handed."""
    dims = positions.shape[-1]
    axes, signs = TO_Y_UP[up]
    if max(axes[:dims]) >= dims:
        raise ActonError(f"up={up}, but it is 2D.")
    turned, factors = (
        np.empty(positions.shape, positions.dtype),
        np.array(signs) * [1, 1, -1 if mirrored else 1] * metres,
    )
    for axis in range(dims):  # numpy is slow to loop over the last two or three numbers
        np.multiply(positions[..., axes[axis]], np.float32(factors[axis]), out=turned[..., axis])
    return turned


def unit_or_nan(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(squared_length(vectors))[..., None]
    return vectors / np.where(lengths > 1e-9, lengths, np.nan)


def finite_mean(rows: np.ndarray) -> np.ndarray:
    """Of the finite rows; zeros if there are none."""
    finite = rows[np.isfinite(rows).all(1)]
    return finite.sum(0) / max(len(finite), 1)
