"""MediaPipe's image landmarks, in whichever format they were saved.

x and y are fractions of the image's width and height, and z is a rough depth from the middle of the hips.
"""

from dataclasses import replace

import numpy as np

from acton.motion.layouts import ORDERS, plain
from acton.motion.proportions import LIMBS, SPANS, sampled
from acton.readers.raw import RawMotion

LANDMARKS = ORDERS["mediapipe"].joints
LAYOUTS = {name: order.joints for name, order in ORDERS.items() if set(LANDMARKS) <= set(order.joints)}
COUNTS = {len(joints) for joints in LAYOUTS.values()}
SPELT = {plain(name): name for name in LANDMARKS}
SHOULDERS, HIPS = ("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")
BONES = LIMBS | {SHOULDERS: SPANS[SHOULDERS]}
IMAGE_SHAPES = {"9:16": 9 / 16, "1:1": 1.0, "4:3": 4 / 3, "16:9": 16 / 9}
FEWEST_PIXELS = 15
"""Between the shoulders and the hips."""


def as_image_landmarks(raw: RawMotion) -> RawMotion:
    """Without their depth and their stretch. Any other motion, such as world landmarks, is given back as it is."""
    _, frames, count, dims = raw.positions.shape
    if raw.units not in (None, "px") or raw.up or not (raw.joints or count in COUNTS) or not frames:
        return raw
    for names in _namings(raw):
        poses = sampled(raw.positions[:1, :: frames // 1000 + 1, list(names.values())])
        poses[~poses.any(-1) | ~np.isfinite(poses).all(-1)] = np.nan
        points = dict(zip(names, poses.swapaxes(0, 1), strict=True))
        if not (units := _image_units(points)):
            continue
        positions = raw.positions[..., :2].astype(np.float32)
        notes = ["these are MediaPipe's image landmarks, whose depth is not to be trusted, so they are read as 2D"]
        notes = notes if dims == 3 else []
        if units == "fractions":
            shape = _image_shape(points)
            positions[..., 0] *= IMAGE_SHAPES[shape]
            notes.append(f"the image was taken to be {shape}, from the body's proportions; pixels would leave no doubt")
        return replace(raw, positions=positions, units="px", up="-y", notes=(*raw.notes, *notes))
    return raw


def _namings(raw: RawMotion) -> list[dict[str, int]]:
    """Each way in which its joints may be MediaPipe's: where those of BONES are."""
    needed = {joint for bone in BONES for joint in bone}
    if not raw.joints:
        fitting = [joints for joints in LAYOUTS.values() if len(joints) == raw.positions.shape[2]]
        return [{name: joints.index(name) for name in needed} for joints in fitting]
    found = {SPELT[plain(name)]: at for at, name in enumerate(raw.joints) if plain(name) in SPELT}
    # In 2D nothing but a name that COCO lacks tells them from other models' keypoints.
    is_theirs = found.keys() - set(ORDERS["coco17"].joints) or raw.positions.shape[3] == 3
    if len(found) in (len(raw.joints), len(LANDMARKS)) and is_theirs and found.keys() >= set(SHOULDERS):
        return [{name: at for name, at in found.items() if name in needed}]
    return []


def _image_units(points: dict[str, np.ndarray]) -> str | None:
    """Fractions, pixels, or None. World landmarks have their hips at the origin; these have only their depth there."""
    unseen = np.full_like(points[SHOULDERS[0]], np.nan)
    shoulders, hips = ((points.get(a, unseen) + points.get(b, unseen)) / 2 for a, b in (SHOULDERS, HIPS))
    neck, pelvis = _median(shoulders), _median(hips + 0 * shoulders)
    in_view = bool(0.05 < neck[0] < 1 and 0 < neck[1] < 1)
    if np.isnan(pelvis[0]):  # a webcam often sees no hips
        return "fractions" if in_view and not (neck[2:] > 0.2).any() else None
    trunk = np.linalg.norm(neck[:2] - pelvis[:2])
    if not pelvis[0] > 0.05 or not (_median(np.abs(hips))[2:] < 0.05 * trunk).all():
        return None
    if in_view and neck[1] - pelvis[1] < 0.5 * trunk:
        return "fractions"
    return "pixels" if len(neck) == 3 and neck[1] > 0 and pelvis[1] - neck[1] > FEWEST_PIXELS else None


def _image_shape(points: dict[str, np.ndarray]) -> str:
    """The one in which the bones, when seen at their longest, are most like an adult's."""
    widths = np.array(list(IMAGE_SHAPES.values()))[:, None]
    errors = {}
    for (a, b), metres in BONES.items():
        if a in points and b in points and len(bones := _seen(points[a] - points[b])):
            longest = np.quantile(np.hypot(widths * bones[:, 0], bones[:, 1]), 0.9, axis=1)
            errors[a, b] = np.log(np.maximum(longest, 1e-6) / metres)
    across = errors.pop(SHOULDERS)
    if not errors:
        return "1:1"
    limbs = np.array(list(errors.values()))
    size = np.median(limbs, 0)
    # Shoulders that look narrow may only be turned away.
    misfits = ((limbs - size) ** 2).sum(0) + np.maximum(across - size, 0.3 * (across - size)) ** 2
    return list(IMAGE_SHAPES)[misfits.argmin()]


def _seen(rows: np.ndarray) -> np.ndarray:
    return rows[np.isfinite(rows).all(1)]


def _median(rows: np.ndarray) -> np.ndarray:
    return np.median(seen, 0) if len(seen := _seen(rows)) else np.full(rows.shape[1], np.nan)
