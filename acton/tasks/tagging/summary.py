"""All that tagging keeps of a take: a vector for each aspect of its motion, and an outline to know its copies by."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from acton.errors import ActonError
from acton.lexicon.lexicon import decode
from acton.methods.statistics import speeds_of, windowed
from acton.motion.body import Body, Stretch, resampled
from acton.motion.geometry import core_joints, facing_forward, hip_centre, leftward, norms, unit
from acton.motion.limbs import CORE_BONES, OTHER_BONE, core_bones, mirrored, other_sides
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE, Skeleton
from acton.motion.standard import at_standard_size
from acton.parallel import one_blas_thread
from acton.settings import require
from acton.tasks.tagging.duplicates import RATE, outline_of
from acton.tokenizer import Tokenizer

SMOOTHING_SECONDS, HEADING_STEPS = 0.1, 8
STILL_SPEED = 0.05
CHANGE_FLOORS = ((0.02, 0.3), (0.05, 0.5), (0.3, 1.2))
"""For offsets, velocities and accelerations: below these a coordinate's root, and a frame's length, fade to nothing."""
STILL_COORDINATION, STILL_ENERGY = 0.2, 0.2
WAVES = 2
TURN_RADIANS, TRAVEL_METRES = 1.0, np.array([1.0, 0.4, 1.0])
"""A take that turns or travels this far has plainly done so."""
MAIN_ACTONS = 3


class Aspect(NamedTuple):
    """A vector in two parts, so that the mirror image's costs nothing: a mirror keeps `even` and negates `odd`."""

    even: np.ndarray
    odd: np.ndarray


@dataclass(frozen=True, eq=False)
class Summary:
    name: str
    seconds: float
    actons: tuple[int, ...]
    """Those that last longest in all, longest first."""
    aspects: dict[str, Aspect]
    outline: np.ndarray
    """Of the person who moves most."""


@dataclass(frozen=True, eq=False)
class Steps:
    """One stretch at RATE, seen from the body's own slowly turning frame."""

    person: int
    bones: np.ndarray
    """(steps, bones, dims) directions."""
    changes: np.ndarray
    """(steps, 3, bones x dims): the directions of their offsets from the mean, velocities and accelerations."""
    speeds: np.ndarray
    """(steps, bones) in radians a second."""
    weights: np.ndarray
    """Greater for quicker steps, so that waiting and bystanders count for little."""
    moves: np.ndarray
    """(steps - 1, dims) of the hips, in metres."""
    turns: np.ndarray
    """(steps - 1,) radians to the left."""

    @classmethod
    def of(cls, stretch: Stretch, body: Body) -> Steps:
        core = core_joints(stretch.motion, body.skeleton)
        core = core if body.on_figure else at_standard_size(core, body.rate, True)
        smooth = resampled(_smoothed(core, round(SMOOTHING_SECONDS * body.rate)), body.rate / RATE)
        left = _smoothed(leftward(smooth, CORE), HEADING_STEPS)
        bones = facing_forward(unit(core_bones(smooth)), left).astype(np.float32)
        flat = bones.reshape(len(bones), -1)
        speeds = speeds_of(flat, RATE)
        changes = np.stack([flat - flat.mean(0), speeds, speeds_of(speeds, RATE)], 1)
        floors = np.array(CHANGE_FLOORS, np.float32)
        changes /= np.sqrt(np.abs(changes) + floors[:, :1])
        changes /= np.hypot(norms(changes), floors[:, 1])[..., None]
        moves = facing_forward(np.diff(hip_centre(smooth, CORE), axis=0)[:, None], left[1:])[:, 0]
        heading = left[:, 0] - 1j * left[:, -1]
        turns = np.angle(heading[1:] * heading[:-1].conj()) * (body.dims == 3)
        weights = np.sqrt(norms(speeds) + STILL_SPEED)
        return cls(stretch.person, bones, changes, norms(speeds.reshape(bones.shape)), weights, moves, turns)


def summarise(tokenizer: Tokenizer, recording: Recording, size: int) -> Summary:
    """Features and coordination are of everyone in the take, and the other aspects of whoever moves most."""
    body = tokenizer.encoder.body
    stretches = body.stretches(recording)
    require(stretches, f"{recording.origin}: no frame has a whole body.")
    everyone = [Steps.of(stretch, body) for stretch in stretches]
    efforts = np.bincount([each.person for each in everyone], [each.weights.sum() for each in everyone])
    main = [each for each in everyone if each.person == efforts.argmax()]
    features, frames = _features(tokenizer, stretches, everyone, size, recording.origin)
    with one_blas_thread:
        aspects = {"features": features, "coordination": _coordination(everyone)} | _of_one_person(main)
    actons = [int(acton) for acton in np.argsort(-frames, kind="stable")[:MAIN_ACTONS] if frames[acton]]
    outline = outline_of(np.concatenate([each.bones for each in main]))
    return Summary(recording.name, recording.frames / recording.playback_fps, tuple(actons), aspects, outline)


def _features(
    tokenizer: Tokenizer, stretches: Sequence[Stretch], steps: Sequence[Steps], size: int, origin: str
) -> tuple[Aspect, np.ndarray]:
    """The encoder's mean vector, and the frames of each acton. A long take's features are never held at once."""
    channel, body = tokenizer.channel(), tokenizer.encoder.body
    lexicon, frames, weight = channel.lexicons[size], np.zeros(size, int), 0.0
    sums = np.zeros((2, lexicon.centroids.shape[1]))

    def summed(motion: np.ndarray, weights: np.ndarray, total: np.ndarray) -> Iterator[np.ndarray]:
        for piece in channel.encode(motion, tokenizer.place, origin):
            total += np.einsum("f,fd->d", weights[: len(piece)], piece)
            weights = weights[len(piece) :]
            yield piece

    for stretch, own in zip(stretches, steps, strict=True):
        times = np.arange(len(stretch.motion)) * RATE / body.rate
        weights = np.interp(times, np.arange(len(own.weights)), own.weights).astype(np.float32)
        [(actons, _)] = decode(summed(stretch.motion, weights, sums[0]), [lexicon])
        frames, weight = frames + np.bincount(actons, minlength=size), weight + float(weights.sum())
        deque(summed(_in_mirror(stretch.motion, body.skeleton), weights, sums[1]), maxlen=0)
    return _from_both(*unit(sums / weight - lexicon.centroids.mean(0))), frames


def _in_mirror(motion: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Where joints are not named by side, the motion itself: the other aspects still know its mirror image."""
    others = _known_sides(skeleton)
    return mirrored(motion, others) if others else motion


@cache
def _known_sides(skeleton: Skeleton) -> list[int] | None:
    with suppress(ActonError):
        return other_sides(skeleton)
    return None


def _coordination(everyone: Sequence[Steps]) -> Aspect:
    """Which bones move together and which lead, as the root of a matrix of second moments. Tempo hardly changes it."""
    basis, _ = _mirror_basis(everyone[0].bones.shape[-1])
    weights = np.concatenate([each.weights for each in everyone])
    changes = np.concatenate([each.changes for each in everyone]).reshape(-1, len(basis)) @ basis
    changes = changes.reshape(len(weights), -1) * np.sqrt(weights / weights.sum())[:, None]
    root = _root_of_moments(changes)
    # What holds of every coordinate alike says only how varied a take is, and would put a dance near everything.
    diagonals = np.einsum("aibi->abi", root.reshape(-1, len(basis), len(CHANGE_FLOORS), len(basis)))
    diagonals -= diagonals.mean(2, keepdims=True)
    root = root.ravel() / np.float32(np.hypot(np.linalg.norm(root), STILL_COORDINATION))
    return Aspect(*(root[places] * scales for places, scales in _triangles(everyone[0].bones.shape[-1])))


def _root_of_moments(rows: np.ndarray) -> np.ndarray:
    """The square root of `rows.T @ rows`, from the smaller of the two Gram matrices."""
    if len(rows) < rows.shape[1]:
        values, vectors = np.linalg.eigh(rows @ rows.T)
        half = rows.T @ (vectors * np.maximum(values, 1e-7) ** -0.25)
    else:
        values, vectors = np.linalg.eigh(rows.T @ rows)
        half = vectors * np.maximum(values, 0) ** 0.25
    return np.asarray(half @ half.T)


def _of_one_person(steps: Sequence[Steps]) -> dict[str, Aspect]:
    def joined(parts: Iterable[np.ndarray]) -> np.ndarray:
        return np.concatenate(list(parts))

    bones, weights = joined(each.bones for each in steps), joined(each.weights for each in steps)
    dims, shares = bones.shape[-1], weights / weights.sum()
    basis, signs = _mirror_basis(dims)
    # The slowest cosines over the take tell sitting down from standing up, and are near 0 for what repeats.
    waves = np.cos(np.pi * np.arange(1, WAVES + 1)[:, None] * (np.cumsum(shares) - shares / 2)) * shares
    order = waves @ joined(each.changes[:, 0] for each in steps) @ basis
    # What goes to and fro is discounted, since where it happens to end says little.
    turns, moves = joined(each.turns for each in steps), joined(each.moves for each in steps)
    turn = np.tanh(turns.sum() / TURN_RADIANS) ** 2 * turns.sum() / (np.abs(turns).sum() + 1e-6)
    straightness = np.sqrt(norms(moves.sum(0)) / (norms(moves).sum() + 1e-6))
    travel = np.tanh(moves.sum(0) / TRAVEL_METRES[:dims]) * straightness
    pace = np.sqrt(norms(moves.sum(0)) * RATE / len(bones) + 0.1)
    energy = np.log(shares @ joined(each.speeds for each in steps) + STILL_ENERGY) / len(CORE_BONES) ** 0.5
    return {
        "energy": _from_both(energy, energy[OTHER_BONE]),
        "pose": _parted(shares @ bones.reshape(len(bones), -1) @ basis, signs),
        "order": _parted(order.ravel(), np.tile(signs, WAVES)),
        "turn": _parted(np.array([turn]), np.array([-1])),
        "travel": _parted(np.append(travel, pace), np.array([-1, *[1] * dims])),
    }


def _from_both(straight: np.ndarray, in_mirror: np.ndarray) -> Aspect:
    return Aspect(*(np.array([straight + in_mirror, straight - in_mirror], np.float32) / 2))


def _parted(vector: np.ndarray, signs: np.ndarray) -> Aspect:
    return Aspect(vector[signs > 0].astype(np.float32), vector[signs < 0].astype(np.float32))


def _smoothed(frames: np.ndarray, radius: int) -> np.ndarray:
    flat = np.ascontiguousarray(frames, np.float32).reshape(len(frames), -1)
    return windowed(flat, radius, radius, 1).reshape(frames.shape)


@cache
def _mirror_basis(dims: int) -> tuple[np.ndarray, np.ndarray]:
    """Axes for the bones' coordinates, each of which a mirror keeps or negates, and 1 or -1 to say which."""
    count = len(CORE_BONES)
    images = mirrored(np.eye(count * dims).reshape(-1, count, dims), OTHER_BONE)
    images[:, [list(CORE_BONES).index(across) for across in ("shoulders", "hips")]] *= -1  # still from right to left
    signs, basis = np.linalg.eigh(images.reshape(len(images), -1))
    return basis.astype(np.float32), signs.round().astype(int)


@cache
def _triangles(dims: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Of the moments' even entries and then their odd ones: places, and scales that keep distances."""
    signs = np.tile(_mirror_basis(dims)[1], len(CHANGE_FLOORS))
    rows, columns = np.triu_indices(len(signs))
    is_even, scales = np.take(signs, rows) == np.take(signs, columns), np.where(rows == columns, 1, math.sqrt(2))
    return [((rows * len(signs) + columns)[kept], scales[kept].astype(np.float32)) for kept in (is_even, ~is_even)]
