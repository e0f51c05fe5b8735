"""Latent Action Composition (Yang et al., ICCV 2023): UNIK under MoCo, on clips that a frozen generator composes."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn

from acton.methods.base import LearnedMethod, Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.jitter import jittered
from acton.methods.lac_generator import LacGenerator
from acton.methods.objectives.momentum_contrast import KeyQueue, queue_contrast
from acton.motion.body import Body
from acton.motion.geometry import placed
from acton.networks.unik import Unik, UnikConfig
from acton.settings import Settings, require

GENERATOR = "generator"


@dataclass(kw_only=True)
class LacConfig:
    encoder: UnikConfig = field(default_factory=UnikConfig)
    views: Literal["composition", "retargeting", "mixup", "none"] = "composition"
    """What a query and its positives show, as in the appendix's Tables 3 and 4. composition is two motions composed,
    and retargeting is one motion, on other bodies and from other views. mixup is the mean of two clips' coordinates,
    and none is one clip as it is."""
    positives: int = 2
    """The number of positives for each query."""
    crops: int = 128
    """The number of queries in a batch."""
    crop_frames: int = 64
    """The length of a clip, and of the overlapping windows in which a recording is encoded."""
    projection: int = 128
    """The width of the head's output, on which the losses are taken."""
    queue: int = 8192
    """The length of MoCo's queue of negatives."""
    momentum: float = 0.994
    """The momentum of the key encoder."""
    temperature: float = 0.1
    """The temperature of both losses."""
    sequence_weight: float = 1.0
    """The weight of the loss on features that are pooled over time."""
    frame_weight: float = 1.0
    """The weight of the loss on aligned steps."""
    shear: float = 0.2
    """How far every view is sheared."""
    rotation: float = 18.0
    """Every view is turned by up to this many degrees either way. Without that and the shear, two rows of Table 3 would
    have equal views."""

    def __post_init__(self) -> None:
        require(self.crops >= 2 and min(self.positives, self.projection) > 0, "model: 2 crops and 1 positive at least.")
        require(self.crop_frames >= 16 and self.crop_frames % 8 == 0, "model.crop_frames must be 16, 24, 32, ...")
        require(self.queue >= self.crops, "model.queue must hold at least one batch of crops.")
        require(0 <= self.momentum < 1, "model.momentum must be from 0 to below 1.")
        require(self.temperature >= 0.02, "model.temperature must be 0.02 or more.")
        weights = self.sequence_weight, self.frame_weight
        require(min(weights) >= 0 and max(weights) > 0, "model: weights can't be negative, or both 0.")
        require(0 <= self.shear <= 0.5 and self.rotation >= 0, "model.shear is from 0 to 0.5, and rotation from 0 up.")


class Projected(nn.Module):
    """The encoder with its two-layer head."""

    def __init__(self, body: Body, config: LacConfig) -> None:
        super().__init__()
        width = config.encoder.widths[-1]
        self.encoder = Unik(len(body.skeleton.joints), body.dims, config.encoder)
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, config.projection))

    def forward(self, clips: Tensor) -> Tensor:
        """(clips, 1 + steps, projection), at unit length: the whole clip, then each step."""
        steps = self.encoder(clips)
        return nn.functional.normalize(self.head(torch.cat([steps.mean(1, keepdim=True), steps], 1)).float(), dim=-1)


class Lac(LearnedMethod):
    Config = LacConfig
    config: LacConfig
    is_threaded = True
    presets: ClassVar[Mapping[str, Settings]] = {
        "paper": {
            "train": {"steps": 20_000, "learning_rate": 0.1, "warmup": 0.01, "weight_decay": 1e-4, "clip": 5.0},
        },
        "small": {
            "model.encoder.widths": [16, 32, 48, 64, 64, 64],
            "model": {"crops": 24, "projection": 64, "queue": 480, "momentum": 0.98},
            "train": {"steps": 400, "learning_rate": 0.1, "weight_decay": 1e-4, "clip": 5.0},
        },
        "tiny": {
            "model.encoder.widths": [8, 16],
            "model": {"crops": 4, "crop_frames": 32, "projection": 8, "queue": 16},
            "train": {"steps": 10, "learning_rate": 0.05, "weight_decay": 1e-4, "clip": 5.0},
        },
    }

    def __init__(self, config: LacConfig, body: Body) -> None:
        super().__init__(config, body)
        require(body.core or not self.needs(config), "method=lac needs body=core, which its generator makes.")
        self.query = Projected(body, config)
        self.key = deepcopy(self.query).requires_grad_(False)
        self.queue = KeyQueue(config.queue, 1 + config.crop_frames // config.encoder.stride, config.projection)
        # In containers, so that neither is saved with the encoder.
        self._generators: list[LacGenerator] = []
        self._keys: list[Tensor] = []

    @classmethod
    def needs(cls, config: LacConfig) -> Mapping[str, str]:
        return {GENERATOR: "lac_generator"} if config.views in ("composition", "retargeting") else {}

    @property
    def chunk_frames(self) -> int:
        """Attention between joints is pooled over time, so the encoder is given the length that it was trained on."""
        return self.config.crop_frames

    @property
    def context_frames(self) -> int:
        return self.config.crop_frames // 4

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        if not self.needs(self.config):
            return
        generator = upstream.get(GENERATOR)
        require(isinstance(generator, LacGenerator), f"model.views={self.config.views} needs a lac_generator.")
        assert isinstance(generator, LacGenerator)
        require(
            generator.body.dims == self.body.dims,
            f"the generator is {generator.body.dims}D, but this model is {self.body.dims}D; give both the same dims.",
        )
        self._generators = [generator.eval()]

    def poses(self, motion: Tensor) -> Tensor:
        """Each clip centred and turned by its mean pose."""
        return placed(motion, motion.mean(1), self.body.skeleton)

    def encode(self, motion: Tensor) -> Tensor:
        steps = self.query.encoder(self.poses(motion)).float()
        return nn.functional.normalize(at_frame_rate(steps, self.config.encoder.stride, motion.shape[1]), dim=-1)

    def draw(self, bank: MotionBank) -> Tensor:
        """(1 + positives, crops, frames, joints, dims): the queries, then their positives."""
        config, views = self.config, 1 + self.config.positives
        clips = bank.draw_crops(config.crops, config.crop_frames)
        if config.views in ("composition", "mixup"):
            clips = torch.stack([clips, bank.draw_crops(config.crops, config.crop_frames)])
        if self._generators:
            clips = self._generated(clips, views)
        else:
            clips = self.poses(clips.flatten(0, -4)).view(-1, *clips.shape[-4:]).mean(0).repeat(views, 1, 1, 1)
        return jittered(self.poses(clips), config.shear, config.rotation).unflatten(0, (views, -1))

    @torch.no_grad()
    def _generated(self, clips: Tensor, views: int) -> Tensor:
        """The query has its own clip's static part, and each positive that of another clip in the batch."""
        generator, crops = self._generators[0], self.config.crops
        motions, statics = generator.split(clips.flatten(0, -4))
        motion = motions.unflatten(0, (-1, crops)).mean(0)
        static = torch.cat([statics.roll(view, 0)[:crops] for view in range(views)])
        return generator.generate(motion.repeat(views, 1, 1), static)

    def loss(self, batch: Tensor) -> Tensor:
        queries = self.query(batch[0])
        with torch.no_grad():
            keys = self.key(batch[1:].flatten(0, 1)).unflatten(0, (self.config.positives, -1))
        self._keys = [keys[0]]
        sequence, frame = (
            queue_contrast(queries[:, parts], keys[:, :, parts], self.queue.keys[:, parts], self.config.temperature)
            for parts in (slice(1), slice(1, None))
        )
        return self.config.sequence_weight * sequence + self.config.frame_weight * frame

    def optimiser(self, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.query.parameters(), learning_rate, 0.9, weight_decay=weight_decay, foreach=True)

    @torch.no_grad()
    def after_step(self) -> None:
        torch._foreach_lerp_(list(self.key.parameters()), list(self.query.parameters()), 1 - self.config.momentum)
        self.queue.add(self._keys.pop())


def at_frame_rate(steps: Tensor, stride: int, frames: int) -> Tensor:
    """(clips, steps, width) -> (clips, frames, width), linearly. Step i is centred on frame i x stride."""
    held = torch.cat([steps, steps[:, -1:]], 1)
    shares = torch.arange(stride, device=steps.device)[:, None] / stride
    return held[:, :-1, None].lerp(held[:, 1:, None], shares).flatten(1, 2)[:, :frames]
