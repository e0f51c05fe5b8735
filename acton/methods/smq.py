"""Skeleton Motion Quantization (ICCV 2025): an autoencoder of each joint, through a codebook of one-second patches."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from acton.methods.base import LearnedMethod, Method
from acton.methods.batches.bank import MotionBank
from acton.methods.smoothing import body_relative
from acton.motion.body import Body
from acton.motion.geometry import TORSO_METRES
from acton.networks.codebook import Codebook
from acton.networks.joint_convolution import JointConvolution
from acton.settings import Settings, require


@dataclass(kw_only=True)
class SmqConfig:
    width: int = 128
    """The width of the convolutions."""
    layers: int = 4
    """The number of layers in the encoder, and again in the decoder. Their dilations are 1, 2, 4 and so on."""
    latent: int = 16
    """The dimensions that each joint is encoded into."""
    patch_seconds: float = 1.0
    """The length of a patch, which gets one code."""
    codes: int = 64
    """The size of the codebook in training, and the width of the features."""
    decay: float = 0.95
    """The decay of the codes' moving averages at each step."""
    commitment: float = 0.25
    """The weight of the commitment loss, where reconstruction has 1."""
    crops: int = 32
    """The number of crops in a batch."""
    crop_patches: int = 4
    """The number of patches in a crop."""
    heading_seconds: float = 2.0
    """The span over which the heading is smoothed."""

    def __post_init__(self) -> None:
        require(min(self.width, self.latent, self.crops, self.crop_patches) > 0, "model: counts must be above 0.")
        require(1 <= self.layers <= 10, "model.layers must be from 1 to 10.")
        require(2 <= self.codes <= 1024, "model.codes must be from 2 to 1024.")
        require(0 < self.patch_seconds <= 10, "model.patch_seconds must be above 0, and 10 at most.")
        require(0 <= self.heading_seconds <= 10, "model.heading_seconds must be from 0 to 10.")
        require(0 < self.decay < 1, "model.decay must be between 0 and 1.")
        require(self.commitment >= 0, "model.commitment can't be negative.")


class Smq(LearnedMethod):
    Config = SmqConfig
    config: SmqConfig
    presets: ClassVar[Mapping[str, Settings]] = {
        "paper": {"body": "all", "rate": None, "train": {"steps": 5000, "learning_rate": 5e-4}},
        "small": {
            "model": {"width": 32, "layers": 3, "crop_patches": 2},
            "train": {"steps": 700, "learning_rate": 2e-3},
        },
        "tiny": {
            "model": {"width": 8, "layers": 2, "codes": 16, "crops": 4, "crop_patches": 2},
            "train": {"steps": 10, "learning_rate": 2e-3},
        },
    }

    def __init__(self, config: SmqConfig, body: Body) -> None:
        super().__init__(config, body)
        self.patch_frames = max(self.frames_in(config.patch_seconds), 1)
        self.heading_frames = self.frames_in(config.heading_seconds)
        self.encoder = JointConvolution(body.dims, config.latent, config.width, config.layers)
        self.decoder = JointConvolution(config.latent, body.dims, config.width, config.layers)
        patch_width = self.patch_frames * len(body.skeleton.joints) * config.latent
        self.codebook = Codebook(config.codes, patch_width, config.decay)
        self._quantised: list[tuple[Tensor, Tensor]] = []

    @property
    def context_frames(self) -> int:
        return self.heading_frames + self.encoder.reach + self.patch_frames // 2

    @property
    def chunk_frames(self) -> int:
        return super().chunk_frames + 2 * self.context_frames

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        with torch.no_grad():
            patches = self.encoder(self.poses(bank.draw_crops(self.config.codes, self.patch_frames)))
            self.codebook.codes.copy_(patches.flatten(1))

    def poses(self, motion: Tensor) -> Tensor:
        return body_relative(motion, self.body.skeleton, self.heading_frames) / TORSO_METRES

    def encode(self, motion: Tensor) -> Tensor:
        """The patch around each frame, in the space that the codes span. At the ends, the latent is held."""
        latents = self.encoder(self.poses(motion)).flatten(2).mT
        padded = nn.functional.pad(latents, (self.patch_frames // 2, (self.patch_frames - 1) // 2), "replicate")
        axes = self.codebook.span().unflatten(1, (self.patch_frames, -1)).mT
        return nn.functional.conv1d(padded, axes).mT

    def draw(self, bank: MotionBank) -> Tensor:
        return self.poses(bank.draw_crops(self.config.crops, self.config.crop_patches * self.patch_frames))

    def loss(self, batch: Tensor) -> Tensor:
        latents = self.encoder(batch)
        patches = latents.reshape(-1, self.codebook.codes.shape[1])
        chosen = self.codebook.nearest(patches)
        self._quantised = [(patches.detach(), chosen)]
        codes = self.codebook.codes[chosen].view_as(latents)
        rebuilt = self.decoder(latents + (codes - latents.detach()))  # the gradient passes straight through
        reconstruction = nn.functional.mse_loss(joint_distances(rebuilt), joint_distances(batch))
        return reconstruction + self.config.commitment * nn.functional.mse_loss(latents, codes)

    def after_step(self) -> None:
        self.codebook.update(*self._quantised.pop())


def joint_distances(poses: Tensor) -> Tensor:
    """(..., joints, dims) -> (..., pairs of joints)"""
    joints = poses.shape[-2]
    first, second = torch.eye(joints, device=poses.device)[torch.triu_indices(joints, joints, 1, device=poses.device)]
    with torch.autocast(poses.device.type, enabled=False):
        offsets = poses.movedim(-1, 0).contiguous() @ (first - second).T
    return (offsets.square().sum(0) + 1e-8).sqrt()  # at 0, the root has no gradient
