"""A hierarchy of bones, and its motion as each bone's rotation within its parent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acton.motion.recording import Recording
from acton.motion.rigs.quaternions import IDENTITY, blended, forward_kinematics, inverse, product, rotated
from acton.motion.skeleton import CORE_JOINTS, Skeleton

SAME_METRES = 2e-4


@dataclass(frozen=True, eq=False, repr=False)
class Rig:
    """Its nodes come depth first. Once it belongs to a recording, it is in metres with Y up."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: np.ndarray
    """(nodes, 3): each node's place within its parent, at rest."""
    rest: np.ndarray
    """(nodes, 4): its rotation there."""
    ends: frozenset[int] = frozenset()
    """The nodes that only mark where a bone ends."""
    channels: tuple[tuple[str, ...], ...] = ()
    """Of each node of a BVH file, such as "zrotation"."""
    skeleton: Skeleton = field(default_factory=lambda: Skeleton((), (), ()))
    joints: tuple[int, ...] = ()
    """The node of each joint of `skeleton`."""
    stated: tuple[Rig, np.ndarray] | None = None
    """As its BVH file has it, and the matrix that leads from there to here."""
    is_derived: bool = False
    """It was made up for motion that has only positions, so the twist of its bones means nothing."""
    dims: int = 3

    def __repr__(self) -> str:
        return f"Rig({len(self.names) - len(self.ends)} joints from {self.names[0]!r})"

    @property
    def ends_last(self) -> list[int]:
        return sorted(range(len(self.names)), key=self.ends.__contains__)

    def node(self, core_joint: str) -> int:
        return self.joints[self.skeleton.core[CORE_JOINTS.index(core_joint)][0]]

    def path(self, node: int) -> list[int]:
        """From its root down to it."""
        return [*self.path(self.parents[node]), node] if node >= 0 else []

    def shared_path(self, *nodes: int) -> list[int]:
        """From the root down to the last node that is above, or is, each of them."""
        return [first for first, *others in zip(*map(self.path, nodes), strict=False) if {first} >= set(others)]

    @cached_property
    def trunk(self) -> list[int]:
        """From the root down to the node that carries the whole body."""
        return self.shared_path(*map(self.node, CORE_JOINTS[1:]))

    def has_hierarchy_of(self, other: Rig) -> bool:
        return (self.names, self.parents) == (other.names, other.parents)

    def is_same(self, other: Rig) -> bool:
        """Exporters put the place at which a take starts into the trunk's offsets, so those don't count."""
        if not self.has_hierarchy_of(other):
            return False
        offsets = np.delete(self.offsets - other.offsets, self.trunk, 0)
        return bool(np.abs(offsets).max() < SAME_METRES and np.abs((self.rest * other.rest).sum(1)).min() > 1 - 1e-6)

    def at_rest(self) -> Animation:
        return Animation(self, self.rest[None].astype(np.float32), (), np.zeros((1, 0, 3)))

    def to_local(self, world: np.ndarray) -> np.ndarray:
        """(frames, nodes, 4) rotations within each parent, from those in the world."""
        above = inverse(world[:, self.parents])
        above[:, np.array(self.parents) < 0] = IDENTITY
        return product(above, world).astype(np.float32, copy=False)


class Pose(NamedTuple):
    """In the world."""

    rotations: np.ndarray
    """(frames, nodes, 4)"""
    positions: np.ndarray
    """(frames, nodes, 3)"""


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    rig: Rig
    rotations: np.ndarray
    """(frames, nodes, 4) float32, each within its parent."""
    movers: tuple[int, ...]
    """The nodes that are not always at their offsets."""
    translations: np.ndarray
    """(frames, movers, 3): what replaces those offsets."""
    values: np.ndarray | None = None
    """(frames, channels) as a BVH file has them. Any change but a cut drops them."""

    def __len__(self) -> int:
        return len(self.rotations)

    def __repr__(self) -> str:
        return f"Animation({len(self)} frames of {self.rig!r})"

    @classmethod
    def from_world(cls, names: Sequence[str], parents: Sequence[int], pose: Pose) -> Animation:
        """The first frame of `pose` is the rest pose, and is not part of the result."""
        rig = Rig(tuple(names), tuple(parents), np.zeros(0), np.zeros(0))
        local, roots = rig.to_local(pose.rotations), np.array(parents) < 0
        steps = rotated(inverse(pose.rotations[:, parents]), pose.positions - pose.positions[:, parents])
        steps[:, roots] = pose.positions[:, roots]
        size = np.ptp(pose.positions[0], axis=0).max()
        movers = np.flatnonzero(np.abs(steps[1:] - steps[0]).max((0, 2)) > 2e-5 * size)
        rig = replace(rig, offsets=steps[0].astype(float), rest=local[0].copy())
        return cls(rig, local[1:], tuple(movers.tolist()), steps[1:, movers].astype(float))

    @classmethod
    def joined(cls, parts: Sequence[Animation]) -> Animation:
        movers = {node for part in parts for node in part.movers}
        parts = [part.with_movers(movers) for part in parts]
        rotations, translations = (
            np.concatenate(x) for x in zip(*((p.rotations, p.translations) for p in parts), strict=True)
        )
        return cls(parts[0].rig, rotations, parts[0].movers, translations)

    def pose(self) -> Pose:
        rig, columns = self.rig, np.full(len(self.rig.names), -1)
        columns[list(self.movers)] = range(len(self.movers))
        rotations = np.ascontiguousarray(self.rotations, np.float32)
        offsets, translations = (np.ascontiguousarray(x, np.float64) for x in (rig.offsets, self.translations))
        return Pose(*forward_kinematics(np.array(rig.parents), offsets, columns, rotations, translations))

    def joint_positions(self) -> np.ndarray:
        """(frames, joints of the skeleton, dims)"""
        return self.pose().positions[:, self.rig.joints, : self.rig.dims]

    def as_recording(self, name: str, fps: float) -> Recording:
        positions = np.ascontiguousarray(self.joint_positions()[None])
        return Recording(name, positions, self.rig.skeleton, float(fps), known_animation=self)

    def at(self, frames: slice | np.ndarray) -> Animation:
        values = None if self.values is None else self.values[frames]
        return Animation(self.rig, self.rotations[frames], self.movers, self.translations[frames], values)

    def between_frames(self, times: np.ndarray) -> Animation:
        """At fractional frames."""
        before = np.floor(times + 1e-6).astype(int)
        early, share = self.at(before), (times - before)[:, None, None].astype(np.float32)
        if share.max(initial=0) < 1e-5:
            return replace(early, values=None)
        late = self.at(np.minimum(before + 1, len(self) - 1))
        translations = early.translations + (late.translations - early.translations) * share
        return self.changed(blended(early.rotations, late.rotations, share), translations)

    def changed(self, rotations: np.ndarray, translations: np.ndarray) -> Animation:
        return Animation(self.rig, rotations.astype(np.float32, copy=False), self.movers, translations)

    def with_movers(self, more: Iterable[int]) -> Animation:
        if (movers := tuple(sorted({*self.movers, *more}))) == self.movers:
            return self
        translations = np.repeat(self.rig.offsets[None, movers], len(self), 0)
        translations[:, [movers.index(node) for node in self.movers]] = self.translations
        return Animation(self.rig, self.rotations, movers, translations)

    def moved(self, node: int, shift: np.ndarray, turn: np.ndarray | None = None) -> Animation:
        """With `node` and all below it turned about the world's origin, and shifted, by one value or one a frame."""
        moving = self.with_movers([node])
        column, rotations, translations = moving.movers.index(node), moving.rotations, moving.translations.copy()
        above, origin = IDENTITY, np.zeros(3)
        for each in self.rig.path(node)[:-1]:
            step = (
                moving.translations[:, moving.movers.index(each)] if each in moving.movers else self.rig.offsets[each]
            )
            origin, above = origin + rotated(above, step), product(above, rotations[:, each])
        place = origin + rotated(above, translations[:, column])
        if turn is not None:
            place, rotations = rotated(turn, place), rotations.copy()
            rotations[:, node] = product(inverse(above), turn, above, rotations[:, node])
        translations[:, column] = rotated(inverse(above), place + shift - origin)
        return moving.changed(rotations, translations)

    def transformed(self, matrix: np.ndarray) -> Animation:
        """In other axes and units, rest pose and all. `matrix` turns or mirrors, and scales evenly."""
        axes = matrix / np.cbrt(np.linalg.det(matrix))
        of_rotations = np.eye(4, dtype=np.float32)
        of_rotations[:3, :3] = axes.T
        rig = replace(self.rig, offsets=self.rig.offsets @ matrix.T, rest=self.rig.rest @ of_rotations)
        is_upright = np.allclose(axes, np.eye(3))
        rotations = self.rotations if is_upright else self.rotations @ of_rotations
        return Animation(rig, rotations, self.movers, self.translations @ matrix.T)

    def without_rest_rotations(self) -> Animation:
        """The same rest pose and motion, on nodes whose axes are the world's at rest. BVH has no others."""
        rig, resting = self.rig, self.rig.at_rest().pose().rotations[0]
        above = np.where(np.array(rig.parents)[:, None] < 0, IDENTITY, resting[list(rig.parents)])
        plain = replace(rig, offsets=rotated(above, rig.offsets), rest=np.tile(IDENTITY, (len(above), 1)))
        translations = rotated(above[list(self.movers)], self.translations)
        return Animation(plain, product(above, self.rotations, inverse(resting)), self.movers, translations)
