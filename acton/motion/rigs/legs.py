"""A rig's two legs, and two-bone inverse kinematics for them. Arrays have an axis of two: the left, then the right."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from acton.motion.geometry import norms, unit
from acton.motion.layouts import SIDES, TOES, index_of
from acton.motion.rigs.quaternions import FORWARD, IDENTITY, UP, across, arc, cross, dot, inverse, product, rotated
from acton.motion.rigs.rig import Animation, Pose, Rig

STRAIGHTEST = 0.998
"""Of its length, how far a leg is stretched before the hips sink. Nearer to straight, the knee would snap."""
DEEPEST_SINKING = 0.15
"""Of a leg's length."""
STILL_METRES = 1e-3


@dataclass(frozen=True)
class Legs:
    """Each field but the first has a node for either side."""

    carrier: int
    """The node by which the whole body is moved."""
    thighs: list[int]
    knees: list[int]
    ankles: list[int]
    toes: list[int]
    """The ankles again, where the rig ends there."""

    @classmethod
    def of(cls, animation: Animation) -> Legs | None:
        """None unless each ankle hangs from its knee, and that from its hip."""
        rig, sides = animation.rig, []
        trunk = {node for side in SIDES for node in rig.path(rig.node(f"{side}_shoulder"))}
        for side, other in zip(SIDES, reversed(SIDES), strict=True):
            hip, knee, ankle = (rig.node(f"{side}_{part}") for part in ("hip", "knee", "ankle"))
            above = rig.path(knee)[:-1]
            if not rig.trunk or hip not in above or knee not in rig.path(ankle)[:-1]:
                return None
            # Where the trunk hangs from a hip, as in COCO, the thigh turns at a pivot below that.
            free = set(above[above.index(hip) :]) - trunk - set(rig.path(rig.node(f"{other}_hip")))
            if not free:
                return None
            sides.append((min(free), knee, ankle, _toe(rig, side, ankle)))
        return cls(_carrier(animation), *map(list, zip(*sides, strict=True)))

    def feet(self, pose: Pose) -> np.ndarray:
        """(frames, side, ankle and toe, 3)"""
        return pose.positions[:, np.c_[self.ankles, self.toes]].astype(float)

    def hips(self, pose: Pose) -> np.ndarray:
        return pose.positions[:, self.thighs].mean(1, dtype=float)

    def ankle_heights(self, pose: Pose, feet: np.ndarray, arch: float) -> np.ndarray:
        """Above the soles, were the feet given these rotations in the world."""
        turns = product(feet, inverse(pose.rotations[:, self.ankles]))
        return np.maximum(rotated(turns, pose.positions[:, self.ankles] - pose.positions[:, self.toes])[..., 1], arch)

    def reaching(
        self,
        animation: Animation,
        pose: Pose,
        goals: np.ndarray,
        feet: np.ndarray | None = None,
        smoothing: int = 0,
        firmness: np.ndarray | float = 1.0,
    ) -> Animation:
        """With the ankles at `goals`. The feet keep their rotation in the world, or take `feet`.

        `pose` is that of `animation`. The hips sink where a leg is too short, starting `smoothing` frames before. A
        goal whose `firmness` is 0 sinks with them.
        """
        hip, knee, ankle = (pose.positions[:, nodes].astype(float) for nodes in (self.thighs, self.knees, self.ankles))
        thigh, shin, leg, wanted = knee - hip, ankle - knee, ankle - hip, goals - hip
        upper, lower = norms(thigh)[..., None], norms(shin)[..., None]
        longest = np.maximum(STRAIGHTEST * (upper + lower), norms(leg)[..., None])
        lowest = np.sqrt(np.maximum(longest**2 - wanted[..., :1] ** 2 - wanted[..., 2:] ** 2, 0))
        sinking = np.clip(-wanted[..., 1:2] - lowest, 0, DEEPEST_SINKING * longest) * (wanted[..., 1:2] < -longest / 2)
        sinking = (sinking * firmness).max(1)
        if smoothing:
            sinking = uniform_filter1d(maximum_filter1d(sinking, 2 * smoothing + 1, 0), 2 * smoothing + 1, 0)
        wanted = wanted + sinking[:, None] * firmness * UP

        direction, distance = unit(wanted), np.clip(norms(wanted)[..., None], np.abs(upper - lower) + 1e-6, longest)
        bend = across(thigh, unit(leg))
        if animation.rig.dims == 3:  # a straight leg does not show which way its knee bends
            forward = unit(cross(leg, hip[:, :1] - hip[:, 1:]))
            bend = bend + forward * norms(wanted - leg)[..., None] / 2
        bend = unit(across(rotated(arc(leg, wanted), bend), direction), cross(direction, FORWARD))
        along = (upper**2 - lower**2 + distance**2) / (2 * distance)
        new_thigh = along * direction + np.sqrt(np.maximum(upper**2 - along**2, 0)) * bend
        of_thigh, of_shin = arc(thigh, new_thigh), arc(shin, distance * direction - new_thigh)

        rotations, parents, world = animation.rotations.copy(), np.array(animation.rig.parents), pose.rotations
        for nodes, above, own in [
            (self.thighs, IDENTITY, product(of_thigh, world[:, self.thighs])),
            (self.knees, of_thigh, product(of_shin, world[:, self.knees])),
            (self.ankles, of_shin, world[:, self.ankles] if feet is None else feet),
        ]:
            rotations[:, nodes] = product(inverse(product(above, world[:, parents[nodes]])), own)
        return animation.changed(rotations, animation.translations).moved(self.carrier, -sinking * UP)


def _carrier(animation: Animation) -> int:
    """The highest node of the trunk that travels; failing that, the lowest that can."""
    rig = animation.rig
    travel = dict(zip(animation.movers, np.ptp(animation.translations, axis=0).max(-1, initial=0), strict=True))
    able = [node for node in rig.trunk if not rig.channels or "yposition" in rig.channels[node]] or rig.trunk[:1]
    return next((node for node in rig.trunk if travel.get(node, 0) > STILL_METRES), able[-1])


def named_toe(joints: tuple[str, ...], side: str, ankle: int) -> int | None:
    index = index_of(joints)
    return next((index[side, stem] for stem in (*TOES, "foot") if index.get((side, stem), ankle) != ankle), None)


def _toe(rig: Rig, side: str, ankle: int) -> int:
    below, resting = [node for node in range(len(rig.names)) if ankle in rig.path(node)], rig.at_rest().pose().positions
    if (named := named_toe(rig.names, side, ankle)) is not None and named in below:
        return named
    reach = resting[0, below] - resting[0, ankle]
    return below[int(dot(reach, reach).argmax())]
