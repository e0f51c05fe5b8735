"""LAC's generator (ICCV 2023): an autoencoder that splits a clip into its motion, and a static body and view."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

import torch
from torch import Tensor, nn

from acton.methods.base import LearnedMethod, Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.cross_pairs import CrossPairs, PairSource, partners
from acton.methods.poses.bodies import VIEW_DEGREES, slow_heading, within_views
from acton.motion.body import Body
from acton.motion.geometry import hip_centre, turned
from acton.motion.skeleton import CORE
from acton.networks.autoencoder import REACH_FRAMES, STEP_FRAMES, Autoencoder
from acton.settings import Settings, require

POSE_METRES, SPEED_METRES = 0.15, 1.0
"""What the network takes as 1: of a joint's place about its mean, and of the hips' travel in a second."""
MEAN_POSE_PAIRS = 128
VIEW_MEMORY = 0.98
"""Per step, of the running mean of each view's static part."""


@dataclass(kw_only=True)
class LacGeneratorConfig:
    encoder: list[int] = field(default_factory=lambda: [64, 96, 160])
    """The widths of the encoder's three stages. The last is the number of directions in the dictionary."""
    decoder: list[int] = field(default_factory=lambda: [128, 64])
    """The widths of the decoder's hidden stages."""
    static: int = 32
    """How many of the directions are static. The others are of motion."""
    dropout: float = 0.2
    """The rate of dropout in the decoder."""
    pairs: int = 64
    """The number of pairs of clips in a batch."""
    frames: int = 64
    """The length of a clip. If it is much less than the 50 frames that the encoder sees at once, whole files come out
    badly."""
    variety: float = 0.3
    """A drawn body's bones are up to 1 + this times longer or shorter than a performer's."""
    triplet: float = 1.0
    """The weight of both parts' triplet losses, where reconstruction has 1. 0 turns them off."""
    margin: float = 1.0
    """The margin of the triplet losses."""
    velocity: float = 0.1
    """The weight of the loss on joints' velocities. 0 turns it off."""
    invariance: float = 0.0
    """The weight of a loss that the paper does not have, on any change of the motion part with body or view."""
    plain: bool = False
    """Whether to train a plain autoencoder, for comparison. Its only loss is on rebuilding each clip from its own two
    parts."""

    def __post_init__(self) -> None:
        require(len(self.encoder) == 3 and len(self.decoder) == 2, "model.encoder has 3 widths, and model.decoder 2.")
        require(min(*self.encoder, *self.decoder, self.pairs, self.frames) > 0, "model: counts must be above 0.")
        require(0 < self.static < self.encoder[-1], "model.static must be above 0, and below the encoder's last width.")
        require(self.frames % STEP_FRAMES == 0, f"model.frames must be a multiple of {STEP_FRAMES}.")
        require(0 <= self.dropout < 1, "model.dropout must be from 0 to below 1.")
        require(0 <= self.variety <= 3, "model.variety must be from 0 to 3.")
        weights = self.triplet, self.margin, self.velocity, self.invariance
        require(min(weights) >= 0, "model: the losses' weights and margin can't be negative.")


class LacGenerator(LearnedMethod):
    Config = LacGeneratorConfig
    config: LacGeneratorConfig
    presets: ClassVar[Mapping[str, Settings]] = {
        "paper": {"train": {"steps": 20_000, "learning_rate": 1e-3}},
        # With 128 motion directions, or without `invariance`, the view can be read from the motion part too.
        "small": {
            "model": {
                "encoder": [96, 128, 48],
                "static": 16,
                "dropout": 0,
                "pairs": 8,
                "triplet": 0.05,
                "invariance": 1,
            },
            "train": {"steps": 4000, "learning_rate": 3e-3},
        },
        "tiny": {
            "model": {"encoder": [16, 16, 24], "decoder": [16, 16], "static": 8, "pairs": 4, "frames": 32},
            "model.invariance": 1,
            "train": {"steps": 10, "learning_rate": 2e-3},
        },
    }
    mean_pose: Tensor
    view_statics: Tensor
    """(views, S): the usual static part of a clip seen from each of VIEW_DEGREES."""

    def __init__(self, config: LacGeneratorConfig, body: Body) -> None:
        super().__init__(config, body)
        require(body.core, "method=lac_generator works on the core body; leave out body=all.")
        points = len(CORE.joints) + 1
        self.network = Autoencoder(points * body.dims, config.encoder, config.decoder, config.static, config.dropout)
        self.register_buffer("mean_pose", torch.zeros(len(CORE.joints), body.dims))
        self.register_buffer("view_statics", torch.zeros(len(VIEW_DEGREES), config.static))
        self._seen: list[tuple[Tensor, Tensor]] = []

    @property
    def training_body(self) -> Body:
        return replace(self.body, dims=3)

    @property
    def context_frames(self) -> int:
        return self.config.frames // 2 + max(REACH_FRAMES) + 1

    @property
    def chunk_frames(self) -> int:
        return super().chunk_frames + 2 * self.context_frames

    def split(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """(clips, frames, joints, dims) -> motion (clips, frames / 8, M) and static (clips, S)"""
        motion, static = self.magnitudes(clips)
        return motion, static.mean(1)

    def magnitudes(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """As `split`, before the static part is averaged over the steps."""
        return self.network.magnitudes(self._channels(within_views(clips)), self.network.directions())

    def generate(self, motion: Tensor, static: Tensor) -> Tensor:
        """The clips that have these two parts, their hips starting at the origin."""
        channels = self.network.decode(motion, static, self.network.directions())
        points = channels.unflatten(-1, (-1, self.body.dims))
        poses = points[:, :, :-1] * POSE_METRES + self.mean_pose
        path = points[:, :, -1].cumsum(1) * (SPEED_METRES / self.body.rate)
        return poses + (path - path[:, :1] - hip_centre(poses, CORE))[:, :, None]

    def facing_front(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """Clips of any length without their slow turning, so that they stay in one view; and that (clips, frames)."""
        angle = slow_heading(clips, self.config.frames // 2)
        return steered(clips, -angle), angle

    def encode(self, motion: Tensor) -> Tensor:
        channels = self._channels(self.facing_front(motion)[0])
        return self.network.motion_at_every_frame(channels, self.network.directions())

    def _channels(self, clips: Tensor) -> Tensor:
        poses, steps = _poses_and_steps(clips)
        return torch.cat([(poses - self.mean_pose) / POSE_METRES, steps * self.body.rate / SPEED_METRES], 2).flatten(2)

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        self._source = PairSource(bank, self.body.dims, self.config.variety)
        clips = self._source.draw(MEAN_POSE_PAIRS, self.config.frames).own
        self.mean_pose.copy_(_poses_and_steps(clips)[0].mean((0, 1)))

    def draw(self, bank: MotionBank) -> CrossPairs:
        return self._source.draw(self.config.pairs, self.config.frames)

    def loss(self, batch: CrossPairs) -> Tensor:
        config, network, count = self.config, self.network, len(batch.own)
        directions = network.directions()
        truth = self._channels(batch.own if config.plain else torch.cat([batch.own, batch.crossed]))
        motions, statics = network.magnitudes(
            truth if config.triplet or config.invariance else truth[:count], directions
        )
        statics = statics.mean(1)
        motion, static = motions[:count], statics[:count]
        self._seen = [(static.detach(), batch.views)]
        if config.plain:
            return nn.functional.mse_loss(network.decode(motion, static, directions), truth)
        rebuilt = network.decode(torch.cat([motion, motion]), torch.cat([static, partners(static)]), directions)
        loss = nn.functional.mse_loss(rebuilt, truth)
        if config.triplet:
            loss = loss + config.triplet * (
                triplet_loss(motions[count:], motion, partners(motion), config.margin)
                + triplet_loss(statics[count:], partners(static), static, config.margin)
            )
        if config.invariance:
            loss = loss + config.invariance * invariance_loss(motion, motions[count:])
        if config.velocity:
            errors = (rebuilt - truth).unflatten(-1, (-1, self.body.dims))[:, :, :-1]
            loss = loss + config.velocity * velocity_loss(errors)
        return loss

    def after_step(self) -> None:
        static, views = self._seen.pop()
        members = nn.functional.one_hot(views, len(VIEW_DEGREES)).T.float()
        counts = members.sum(1, keepdim=True)
        self.view_statics.lerp_(members @ static / counts.clamp(min=1), (1 - VIEW_MEMORY) * counts.sign())


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float) -> Tensor:
    """Equation 1 of the appendix, on (clips, ...)."""
    return nn.functional.triplet_margin_loss(anchor.flatten(1), positive.flatten(1), negative.flatten(1), margin)


def velocity_loss(errors: Tensor) -> Tensor:
    """Equation 2, from the errors of position (clips, frames, joints, dims): summed over joints, averaged over time."""
    return errors.diff(dim=1).square().sum((2, 3)).mean()


def invariance_loss(motion: Tensor, again: Tensor) -> Tensor:
    """The share of the variance of (clips, steps, M) that is between two showings of one motion.

    As a share, it can't be lowered by shrinking the motion part.
    """
    both = torch.cat([motion, again]).flatten(0, 1)
    return ((motion - again) / 2).square().mean() / ((both - both.mean(0)).square().mean() + 1e-8)


def steered(clips: Tensor, angle: Tensor) -> Tensor:
    """Each pose, and the hips' step to it, turned by that frame's `angle`."""
    poses, steps = _poses_and_steps(clips)
    return turned(poses, angle) + turned(steps, angle).cumsum(1)


def _poses_and_steps(clips: Tensor) -> tuple[Tensor, Tensor]:
    hips = hip_centre(clips, CORE)[:, :, None]
    return clips - hips, hips.diff(dim=1, prepend=hips[:, :1])
