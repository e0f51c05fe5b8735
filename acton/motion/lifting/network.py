"""The lifter's network. Stored lifters depend on every number here."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from acton.motion.figure import SPINE
from acton.motion.geometry import hip_centre, squared_length
from acton.motion.proportions import LIMBS, SPANS
from acton.motion.repair.completion import PAIRS
from acton.motion.skeleton import CORE, CORE_JOINTS
from acton.networks.dilated import DilatedConvolutions
from acton.settings import require

JOINTS = len(CORE_JOINTS)
LINKS = LIMBS | SPANS
SPAN_WEIGHT = 0.1
"""In the body's size. The spans across it vanish in a view from the side."""
MEMORY_STEPS, AHEAD_STEPS = 30, 3
"""The body's size and its usual pose are measured over these."""
CAMERA_NUMBERS = 4


@dataclass(kw_only=True)
class LifterShape:
    width: int = 224
    """The width of the network."""
    dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 1, 4])
    """The dilation of each of its convolutions."""
    step_seconds: float = 0.1
    """The time between the poses that the network is given."""

    def __post_init__(self) -> None:
        require(self.width > 0 and min(self.dilations, default=0) > 0, "model: width and dilations must be above 0.")
        require(0 < self.step_seconds <= 1, "model.step_seconds must be from 0 to 1.")


class LifterNetwork(nn.Module):
    """Estimates each joint's depth and the camera, and then undoes the projection.

    It sees neither where the body is in the picture nor how large, so a camera that pans or shakes changes nothing.
    """

    links: Tensor
    weights: Tensor
    usual: Tensor

    def __init__(self, shape: LifterShape) -> None:
        super().__init__()
        self.shape = shape
        self.trunk = DilatedConvolutions(5 * JOINTS + 4 * len(LINKS), shape.width, shape.dilations)
        self.head = nn.Linear(shape.width, 5 * JOINTS + CAMERA_NUMBERS, bias=False)
        nn.init.zeros_(self.head.weight)
        starts, ends = torch.tensor([[CORE_JOINTS.index(name) for name in link] for link in LINKS]).T
        tables = {
            "links": torch.eye(JOINTS)[:, ends] - torch.eye(JOINTS)[:, starts],
            "weights": torch.tensor([SPAN_WEIGHT if link in SPANS else 1 for link in LINKS]),
            "usual": torch.tensor(list(LINKS.values())),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    @property
    def reach(self) -> tuple[int, int]:
        """How many earlier and later steps an output depends on."""
        return sum(self.shape.dilations) + 2 * MEMORY_STEPS, sum(self.shape.dilations) + 2 * AHEAD_STEPS

    def stride_frames(self, fps: float) -> int:
        """The whole number of frames that comes nearest to a step."""
        return max(int(self.shape.step_seconds * fps + 0.55), 1)

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """`points` are (clips, steps, core joints, 2) in any units, with Y up and NaN for a hidden joint.

        Gives level poses (clips, steps, core joints, 3) about the hips, at the standard size and with +Z towards the
        camera; and where the hips are in the picture (clips, steps, 2).
        """
        exact = torch.autocast(points.device.type, enabled=False)
        with exact:
            # Joints come last from here on, since torch is slow along an axis of two or three numbers.
            points, seen = points.mT.contiguous().nan_to_num(), points[..., None, :, 0].isfinite().float()
            has_shoulders, has_hips = (seen[..., [left]] * seen[..., [right]] for left, right in PAIRS)
            seen = seen * torch.maximum(has_shoulders, has_hips)
            whole = (seen @ self.links.abs() == 2).float()
            bones = points @ self.links * whole
            lengths = squared_length(bones.mT)[:, :, None].sqrt()
            size = _recent_mean(lengths @ self.weights, whole @ (self.weights * self.usual)).clamp(min=1e-6)[..., None]
            neck, hips = (points[..., pair].mean(-1, keepdim=True) for pair in PAIRS)
            below_neck = torch.cat([neck[:, :, :1], neck[:, :, 1:] - SPINE * size], 2)
            centre = torch.where(has_hips > 0, hips, below_neck)
            flat, shares = (points - centre) / size * seen, lengths / (size * self.usual)
            features = [
                3 * flat,
                3 * _recent_mean(flat, seen),
                seen,
                bones / (lengths + 0.02 * size),
                3 * (shares - whole),
                3 * (_recent_mean(shares, whole) - whole),
            ]
        hidden = self.trunk(torch.cat([feature.flatten(2) for feature in features], -1))
        with exact:
            joints, camera = (0.1 * self.head(hidden.float())).split([5 * JOINTS, CAMERA_NUMBERS], -1)
            correction, guess, depth = joints.unflatten(-1, (5, JOINTS)).split(2, 2)
            flat = flat + torch.where(seen > 0, 0.2 * correction, 2 * guess)
            poses = _unprojected(flat, depth[:, :, 0], camera)
            unseen_hips = (1 - has_hips) * size * flat[..., PAIRS[1]].mean(-1, keepdim=True)
            return poses - hip_centre(poses, CORE)[:, :, None], (centre + unseen_hips)[..., 0]


def _recent_mean(values: Tensor, counts: Tensor) -> Tensor:
    """Along the steps: the sum of `values` over that of `counts`, or 0 where nothing counts."""

    def sums(x: Tensor) -> Tensor:
        padded = nn.functional.pad(x.flatten(2).double(), (0, 0, MEMORY_STEPS + 1, AHEAD_STEPS)).cumsum(1)
        return (padded[:, MEMORY_STEPS + AHEAD_STEPS + 1 :] - padded[:, : x.shape[1]]).float().view(x.shape)

    return sums(values) / sums(counts).clamp(min=1e-3)


def _unprojected(flat: Tensor, depth: Tensor, camera: Tensor) -> Tensor:
    """(clips, steps, 2, joints), (clips, steps, joints), (clips, steps, 4) -> (clips, steps, joints, 3)"""
    zoom, nearness, pitch, roll = (0.3 * camera).split(1, -1)
    x, y = (flat * (zoom.exp() * (1 - depth * (0.25 + nearness)))[:, :, None]).unbind(2)
    x, y = x * roll.cos() - y * roll.sin(), x * roll.sin() + y * roll.cos()
    return torch.stack([x, y * pitch.cos() + depth * pitch.sin(), depth * pitch.cos() - y * pitch.sin()], -1)
