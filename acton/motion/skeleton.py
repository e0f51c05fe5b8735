"""Joint names, bones, and where the core body lies among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

CORE_JOINTS = (
    "head",
    "left_shoulder", "left_elbow", "left_wrist",
    "right_shoulder", "right_elbow", "right_wrist",
    "left_hip", "left_knee", "left_ankle",
    "right_hip", "right_knee", "right_ankle",
)  # fmt: skip
CORE_PARENTS = (1, 7, 1, 2, 10, 4, 5, -1, 7, 8, 7, 10, 11)
OTHER_SIDE = [0, 4, 5, 6, 1, 2, 3, 10, 11, 12, 7, 8, 9]
"""For each core joint, its counterpart in a mirror."""


@dataclass(frozen=True)
class Skeleton:
    joints: tuple[str, ...]
    parents: tuple[int, ...]
    """-1 for a root, and for a joint whose bone is not known."""
    core: tuple[tuple[int, ...], ...]
    """For each of CORE_JOINTS, the joints whose mean it is; empty where this skeleton lacks it."""

    @classmethod
    def named(cls, joints: Sequence[str], parents: Sequence[int] | None = None) -> Skeleton:
        """A skeleton whose core joints go by their own names."""
        core = tuple((joints.index(name),) if name in joints else () for name in CORE_JOINTS)
        return cls(tuple(joints), tuple(parents or [-1] * len(joints)), core)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Skeleton:
        return cls(tuple(stored["joints"]), tuple(stored["parents"]), tuple(map(tuple, stored["core"])))

    @property
    def lacking(self) -> list[str]:
        return [name for name, sources in zip(CORE_JOINTS, self.core, strict=True) if not sources]

    def with_whole_core(self) -> Skeleton:
        """A core joint that it lacks is the joint of that name, which is added if there is none."""
        joints = (*self.joints, *(name for name in self.lacking if name not in self.joints))
        core = tuple(point or (joints.index(name),) for name, point in zip(CORE_JOINTS, self.core, strict=True))
        return Skeleton(joints, self.parents + (-1,) * (len(joints) - len(self.joints)), core)

    @property
    def core_leaders(self) -> list[int]:
        """For each joint, the number of the core joint that it is part of, or of the tip that it hangs from; or -1."""
        leaders = {joint: place for place, point in enumerate(self.core) for joint in point}
        ends = {CORE_JOINTS.index(name) for name in CORE_JOINTS if name.endswith(("head", "wrist", "ankle"))}
        for _ in range(len(self.joints)):
            found = {j: leaders[p] for j, p in enumerate(self.parents) if j not in leaders and leaders.get(p) in ends}
            if not found:
                break
            leaders |= found
        return [leaders.get(joint, -1) for joint in range(len(self.joints))]


CORE = Skeleton.named(CORE_JOINTS, CORE_PARENTS)
