"""Rotations as unit quaternions (..., 4), with the real part last. Arguments broadcast."""

import numpy as np
from numba import guvectorize, njit

from acton.motion.geometry import norms, unit

IDENTITY = np.array([0, 0, 0, 1], np.float32)
LEFT, UP, FORWARD = np.eye(3, dtype=np.float32)
"""Of a body that stands facing +Z."""
_SIGNATURES = ["(f4[:], f4[:], f4[:])", "(f8[:], f8[:], f8[:])"]


@njit(inline="always")
def multiply_into(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    x, y, z, w, i, j, k, r = a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]
    out[0], out[1] = w * i + x * r + y * k - z * j, w * j - x * k + y * r + z * i
    out[2], out[3] = w * k + x * j - y * i + z * r, w * r - x * i - y * j - z * k


@njit(inline="always")
def rotate_into(turn: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    x, y, z, w, a, b, c = turn[0], turn[1], turn[2], turn[3], vector[0], vector[1], vector[2]
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    out[0], out[1], out[2] = a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


@guvectorize(_SIGNATURES, "(q),(q)->(q)", cache=True)
def _product(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    multiply_into(a, b, out)


@guvectorize(_SIGNATURES, "(q),(v)->(v)", cache=True)
def _rotated(turn: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    rotate_into(turn, vector, out)


@np.errstate(invalid="ignore")
def product(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """The last is applied first, as with matrices."""
    for other in others:
        first = _product(first, other)
    return first


@np.errstate(invalid="ignore")
def rotated(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return _rotated(turns, vectors)


def inverse(turns: np.ndarray) -> np.ndarray:
    return turns * np.array([-1, -1, -1, 1], np.float32)


def about(axes: np.ndarray, radians: np.ndarray | float) -> np.ndarray:
    """`axes` are of unit length."""
    half = np.asarray(radians)[..., None] / 2
    imaginary = axes * np.sin(half)
    return np.concatenate([imaginary, np.broadcast_to(np.cos(half), (*imaginary.shape[:-1], 1))], -1)


def from_angles(axes: str, radians: np.ndarray) -> np.ndarray:
    """Euler angles (..., len(axes)), each about an axis that the ones before it have turned, as in BVH."""
    turns = (about(np.eye(3, dtype=radians.dtype)["xyz".index(axis)], radians[..., at]) for at, axis in enumerate(axes))
    return product(np.broadcast_to(IDENTITY, (*radians.shape[:-1], 4)), *turns)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """With an axis of one at the end."""
    return np.einsum("...d,...d->...", a, b)[..., None]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Several times as fast as numpy's on a few frames."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def across(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Without their part along the unit `axes`."""
    return vectors - dot(vectors, axes) * axes


def arc(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The least rotation from one direction to another; none where either has no length."""
    start, end = unit(start.astype(np.float64)), unit(end.astype(np.float64))
    turns = np.concatenate([cross(start, end), 1 + dot(start, end)], -1)
    if (opposite := norms(turns) < 1e-6).any():
        # Any axis across them will do. One near Z keeps a 2D pose in its plane.
        starts = np.broadcast_to(start, (*opposite.shape, 3))[opposite]
        turns[opposite, :3], turns[opposite, 3] = unit(across(FORWARD, starts), LEFT), 0
    return unit(turns)


def twist_angle(axes: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Radians about the unit `axes`, from one direction to another."""
    return np.arctan2(dot(cross(start, end), axes), dot(across(start, axes), end))[..., 0]


def oriented(up: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Takes UP exactly to `up`, and LEFT as near to `left` as that allows."""
    swing, axes = arc(UP, up), unit(up, UP)
    return product(about(axes, twist_angle(axes, rotated(swing, LEFT), left)), swing)


def nearest(turns: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same rotations, with the sign that is nearer to `others`."""
    return np.where(dot(turns, others) < 0, -turns, turns)


def blended(start: np.ndarray, end: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """On the shortest way between them."""
    return unit(start + (nearest(end, start) - start) * share)


def unbroken(turns: np.ndarray) -> np.ndarray:
    """(frames, ..., 4) with no change of sign from one frame to the next."""
    flips = np.cumsum(dot(turns[1:], turns[:-1]) < 0, 0) % 2 == 1
    return np.concatenate([turns[:1], np.where(flips, -turns[1:], turns[1:])])


@njit(cache=True, nogil=True)
def forward_kinematics(
    parents: np.ndarray, offsets: np.ndarray, columns: np.ndarray, rotations: np.ndarray, translations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's rotation and position in the world. `columns` gives its place in `translations`, or -1."""
    frames, nodes, _ = rotations.shape
    turns, places = np.empty((frames, nodes, 4), np.float32), np.empty((frames, nodes, 3), np.float32)
    turn, place, step = np.empty((nodes, 4)), np.empty((nodes, 3)), np.empty(3)
    for frame in range(frames):
        for node in range(nodes):
            parent, column = parents[node], columns[node]
            for axis in range(3):
                step[axis] = offsets[node, axis] if column < 0 else translations[frame, column, axis]
            if parent >= 0:
                rotate_into(turn[parent], step, step)
                multiply_into(turn[parent], rotations[frame, node], turn[node])
            for axis in range(4):
                if parent < 0:
                    turn[node, axis] = rotations[frame, node, axis]
                turns[frame, node, axis] = turn[node, axis]
            for axis in range(3):
                place[node, axis] = step[axis] + (place[parent, axis] if parent >= 0 else 0.0)
                places[frame, node, axis] = place[node, axis]
    return turns, places
