"""Rotations as unit quaternions (..., 4), with the real part last. Arguments broadcast."""

import math
from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from acton.motion.geometry import unit

IDENTITY = np.array([0, 0, 0, 1], np.float32)
LEFT, UP, FORWARD = np.eye(3, dtype=np.float32)
"""Of a body that stands facing +Z."""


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


def _row_by_row(kernel: Callable[..., None], a: np.ndarray, b: np.ndarray, width: int, dtype: DTypeLike) -> np.ndarray:
    """Broadcasts for a kernel that takes two tables of rows, of which either may have just one.

    numba's guvectorize would do this, but its cache crashes later runs if two processes fill it at once.
    """
    shape = a.shape[:-1] if a.shape[:-1] == b.shape[:-1] else np.broadcast_shapes(a.shape[:-1], b.shape[:-1])
    out, tables = np.empty((*shape, width), dtype), []
    for each in (a, b):
        whole = each if each.ndim == 1 or each.shape[:-1] == shape else np.broadcast_to(each, (*shape, each.shape[-1]))
        tables.append(np.array(whole, dtype, order="C", copy=None if whole.flags.writeable else True))
    kernel(*(each.reshape(-1, each.shape[-1]) for each in (*tables, out)))
    return out


@njit(cache=True, nogil=True)
def _products(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        multiply_into(a[min(row, len(a) - 1)], b[min(row, len(b) - 1)], out[row])


@njit(cache=True, nogil=True)
def _rotations(turns: np.ndarray, vectors: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        rotate_into(turns[min(row, len(turns) - 1)], vectors[min(row, len(vectors) - 1)], out[row])


def product(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """The last is applied first, as with matrices."""
    for other in others:
        first = _row_by_row(_products, first, other, 4, np.result_type(first, other))
    return first


def rotated(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return _row_by_row(_rotations, turns, vectors, 3, np.result_type(turns, vectors))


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


@njit(cache=True, nogil=True, error_model="numpy")
def _arcs(starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        start, end = starts[min(row, len(starts) - 1)], ends[min(row, len(ends) - 1)]
        x, y, z, a, b, c = start[0], start[1], start[2], end[0], end[1], end[2]
        lengths = math.sqrt((x * x + y * y + z * z) * (a * a + b * b + c * c))
        i, j, k, w = y * c - z * b, z * a - x * c, x * b - y * a, lengths + x * a + y * b + z * c
        if lengths < 1e-12:
            i, j, k, w = 0.0, 0.0, 0.0, 1.0
        elif w < 1e-12 * lengths:  # any axis across opposites will do; one near Z keeps a 2D pose in its plane
            i, j, k, w = (-x * z, -y * z, x * x + y * y, 0.0) if x or y else (1.0, 0.0, 0.0, 0.0)
        size = math.sqrt(i * i + j * j + k * k + w * w)
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = i / size, j / size, k / size, w / size


def arc(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The least rotation from one direction to another; none where either has no length."""
    return _row_by_row(_arcs, start, end, 4, np.float64)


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
