"""Sparing most takes of one rig the work of interpretation: one that looks like an earlier take is read like it."""

from dataclasses import replace

import numpy as np

from acton.motion.axes import BY_BODY, CLEAR_TWIST, TO_Y_UP
from acton.motion.proportions import LIMBS, SPANS, adult_scale, sampled
from acton.motion.skeleton import CORE_JOINTS
from acton.readers.interpretation import Interpretation

BONES = [*LIMBS, *SPANS]
LINES = [
    (f"{side}_{a}", f"{side}_{b}") for side in ("left", "right") for a, b in [("shoulder", "hip"), ("hip", "knee")]
]
ALONG = [BONES.index(bone) for bone in LINES]
"""The bones that run along a standing body, each from its lower end to its upper."""
ACROSS = BONES.index(("left_hip", "right_hip"))
THIGH, SHIN = BONES.index(("left_hip", "left_knee")), BONES.index(("left_knee", "left_ankle"))
FRAMES = 8
MOST_EXAMPLES = 8
WIDEST_RATIO = {2: 1.6, 3: 1.3}
"""Between a bone and the example's. In another layout or unit, some bone differs by far more."""
LEAST_UPRIGHT = 0.6
LEAST_WHOLE = 0.95
"""The share of frames with every joint. Below it, a core joint may be better taken from other joints."""


class Lookalikes:
    """For unnamed joints under the same hints. Only well tracked, upright takes count: others need judging."""

    def __init__(self) -> None:
        self._examples: list[_Example] = []

    def find(self, positions: np.ndarray) -> Interpretation | None:
        if not self._examples or (poses := _some_whole_poses(positions)) is None:
            return None
        for example in self._examples:
            if example.matches(poses):
                known = example.interpretation
                if known.source.units not in BY_BODY:
                    return known
                scale = adult_scale(sampled(positions), known.skeleton)
                return replace(known, metres=1 / scale) if scale else None
        return None

    def add(self, positions: np.ndarray, interpretation: Interpretation) -> None:
        if len(self._examples) < MOST_EXAMPLES and interpretation.is_usual and not interpretation.skeleton.lacking:
            poses = _some_whole_poses(positions)
            if poses is not None and (example := _Example(poses, interpretation)).matches(poses):
                self._examples.append(example)


def _some_whole_poses(positions: np.ndarray) -> np.ndarray | None:
    """(FRAMES or fewer, joints, dims), or None if too few frames have every joint."""
    poses = positions.reshape(-1, *positions.shape[2:])
    if np.isnan(poses.min()):
        whole = ~np.isnan(poses[..., 0].sum(1))
        if not whole.mean() > LEAST_WHOLE:
            return None
        poses = poses[whole]
    return poses[:: -(-len(poses) // FRAMES)]


class _Example:
    def __init__(self, poses: np.ndarray, interpretation: Interpretation) -> None:
        self.interpretation, self._shape = interpretation, poses.shape[1:]
        means = np.zeros((len(CORE_JOINTS), poses.shape[1]), np.float32)
        for mean, point in zip(means, interpretation.skeleton.core, strict=True):
            mean[list(point)] = 1 / len(point)
        self._to_bones = np.array([means[CORE_JOINTS.index(a)] - means[CORE_JOINTS.index(b)] for a, b in BONES])
        (_, self._axis, _), (_, self._sign, _) = TO_Y_UP[interpretation.source.up]
        self._scaled_by_body = interpretation.source.units in BY_BODY
        self._lengths = self._measure(poses)[1]

    @np.errstate(all="ignore")
    def matches(self, poses: np.ndarray) -> bool:
        if poses.shape[1:] != self._shape:
            return False
        bones, lengths = self._measure(poses)
        ratios, widest = (lengths / self._lengths).tolist(), WIDEST_RATIO[self._shape[1]]
        size = sum(ratios) / len(ratios) if self._scaled_by_body and self._shape[1] == 2 else 1
        if not all(size / widest < ratio < size * widest for ratio in ratios):
            return False
        directions = bones / lengths[:, None]
        if not self._sign * directions[:, ALONG, self._axis].sum() > LEAST_UPRIGHT * len(ALONG) * len(bones):
            return False
        if self._shape[1] == 2 or self.interpretation.source.twist is None:
            return True
        knee = np.linalg.det(directions[:, [ACROSS, THIGH, SHIN]]).sum() / len(bones)
        return bool(knee * (-1 if self.interpretation.source.mirrored else 1) > -CLEAR_TWIST / 4)

    def _measure(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(frames, bones, dims), and each bone's root mean square length."""
        bones = self._to_bones @ poses
        return bones, np.sqrt(np.einsum("fbd,fbd->b", bones, bones) / len(bones))
