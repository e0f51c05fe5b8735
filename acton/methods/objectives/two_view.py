"""What TAN, TCN and TCC share: the encoder, the projection head and the two views. They differ in the loss."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from torch import Tensor, nn

from acton.hardware import autocast
from acton.methods.base import LearnedMethod
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.views import AugmentConfig, Views, two_views
from acton.motion.body import Body
from acton.motion.geometry import placed
from acton.networks.packing import to_device
from acton.networks.transformer import Transformer, TransformerConfig
from acton.process import keep_few_kernels
from acton.settings import Settings, require


@dataclass(kw_only=True)
class TwoViewConfig:
    encoder: TransformerConfig = field(default_factory=TransformerConfig)
    position_codes: bool = True
    """Whether the encoder gets position codes. Without them it sees the poses around a frame, but not their order."""
    projection: int = 128
    """The width of the head's output, on which the loss is taken."""
    crops: int = 32
    """The number of crops in a batch."""
    crop_frames: int = 64
    """The length of a crop."""
    augment: AugmentConfig = field(default_factory=AugmentConfig)
    windows: bool = False
    """Whether to encode in overlapping windows of `crop_frames`, rather than a whole recording in one pass."""
    encoding_precision: Literal["auto", "float32"] = "float32"
    """The arithmetic of encoding. auto is bfloat16 where that is faster, and a few frames' tokens then differ between
    machines."""

    def __post_init__(self) -> None:
        require(self.crops >= 2 and self.crop_frames >= 8, "model: a batch needs 2 crops of 8 frames or more.")
        require(self.projection > 0, "model.projection must be above 0.")


class TwoViewMethod(LearnedMethod):
    config: TwoViewConfig
    encoding_settings = frozenset({"windows", "encoding_precision"})
    presets: ClassVar[Mapping[str, Settings]] = {
        "paper": {"body": "all", "rate": None, "train.steps": 3500, "model.encoding_precision": "auto"},
        "small": {
            "model.encoder": {"width": 128, "heads": 4, "feed_forward": 256},
            "model.projection": 64,
            "model.crops": 22,
            "model.crop_frames": 48,
            # In one pass, every frame's features say what else a long recording holds.
            "model.windows": True,
            "train": {"steps": 600, "learning_rate": 1e-3},
        },
        "tiny": {
            "model.encoder": {"width": 32, "layers": 1, "heads": 2, "feed_forward": 64},
            "model.projection": 16,
            "model.crops": 4,
            "model.crop_frames": 32,
            "train": {"steps": 10, "learning_rate": 1e-3},
        },
    }

    def __init__(self, config: TwoViewConfig, body: Body) -> None:
        super().__init__(config, body)
        keep_few_kernels()
        width = config.encoder.width
        self.encoder = Transformer(body.channels, config.encoder, config.position_codes)
        self.head = nn.Sequential(
            nn.Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, config.projection)
        )

    @property
    def chunk_frames(self) -> int:
        return self.config.crop_frames if self.config.windows else super().chunk_frames

    @property
    def context_frames(self) -> int:
        return self.config.crop_frames // 4 if self.config.windows else super().context_frames

    def encode(self, motion: Tensor) -> Tensor:
        frames = placed(motion, motion.mean(1), self.body.skeleton).flatten(2)
        with autocast(motion.device, self.config.encoding_precision):
            features = self.encoder(frames)
        return nn.functional.normalize(features.float(), dim=-1)

    def draw(self, bank: MotionBank) -> Views:
        crops = bank.draw_crops(self.config.crops, self.config.crop_frames)
        return two_views(crops, self.body.skeleton, self.config.augment)

    def project(self, views: Views, rows: Tensor) -> Tensor:
        """The head's float32 output for `rows` of the views: (...) on the host -> (..., projection)"""
        wanted = to_device(rows.flatten(), views.frames.device)
        return self.head(self.encoder.packed(views.frames, views.packing, wanted)).float().unflatten(0, rows.shape)

    def loss(self, batch: Views) -> Tensor:
        return self.compare(self.project(batch, self.rows_compared(batch)), batch)

    def rows_compared(self, views: Views) -> Tensor:
        return views.pairs

    def compare(self, projected: Tensor, views: Views) -> Tensor:
        """The loss, from the projections of `rows_compared`."""
        raise NotImplementedError
