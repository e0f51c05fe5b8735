"""An encoder with a linear layer on each frame, trained by the same loop as any method."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn

from acton.corpora.corpus import Take
from acton.hardware import autocast
from acton.methods.base import LearnedMethod, Learner, Method
from acton.methods.batches.jitter import exaggerated, jittered
from acton.motion.body import Body
from acton.motion.runs import run_bounds
from acton.networks.packing import to_device
from acton.tasks.labels import label_flags
from acton.tasks.segmentation.config import SegmentationConfig
from acton.tasks.segmentation.scenes import Scenes, Windows

PRIOR_FRAMES = 100_000


class LabelledScenes(Scenes):
    """Labels are kept per run of equal frames, since frames x classes would outweigh the motion."""

    def __init__(
        self, body: Body, takes: Sequence[Take], classes: Sequence[str], gap: int, device: torch.device
    ) -> None:
        super().__init__(body, [take.recording for take in takes], gap, device)
        begins, labels = [], []
        for take, origin, step in zip(takes, self.origins, self.steps, strict=False):
            truth = label_flags(take, classes)
            starts = run_bounds(np.r_[0, (truth[1:] != truth[:-1]).any(1).cumsum()])[0]
            begins.append(origin + (starts - 0.5) / step)
            labels.append(truth[starts])
        self._run_begins = torch.from_numpy(np.concatenate(begins))
        self._run_labels = torch.from_numpy(np.concatenate(labels)).to(device)
        self.tracked_frames = torch.from_numpy(np.flatnonzero(self.tracked()))

    def labels(self, times: Tensor) -> Tensor:
        """(...) on the host -> (..., classes) bool"""
        runs = (torch.searchsorted(self._run_begins, times, right=True) - 1).clamp(min=0)
        return self._run_labels[to_device(runs, self.device)]


class FrameClassifier(Learner[LabelledScenes]):
    """With one label per frame, the last output is the background."""

    def __init__(self, config: SegmentationConfig, encoder: Method, classes: int) -> None:
        super().__init__()
        self.config, self.body = config, encoder.body
        assert config.window_frames
        self.encoder, self.window_frames = encoder.eval(), config.window_frames
        if config.mode == "probe":
            encoder.requires_grad_(False)
        device = next(iter(encoder.state_dict().values()), torch.zeros(())).device
        with torch.no_grad():
            sample = torch.randn(1, config.window_frames, len(self.body.skeleton.joints), self.body.dims)
            width = encoder.backbone(sample.to(device)).shape[-1]
        # Encoders give features of any scale, which one learning rate could not serve.
        self.norm = nn.BatchNorm1d(width, affine=False)
        self.head = nn.Linear(width, classes + (not config.overlapping))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def prepare(self, bank: LabelledScenes) -> None:
        """Features are centred, so a sigmoid's bias would take thousands of steps to learn how common its class is."""
        if self.config.overlapping:
            frames = bank.tracked_frames[:: len(bank.tracked_frames) // PRIOR_FRAMES + 1]
            self.head.bias.data.copy_(bank.labels(frames.double()).float().mean(0).logit(1e-3))

    def train(self, mode: bool = True) -> FrameClassifier:
        super().train(mode)
        self.encoder.train(mode and self.config.mode == "finetune")
        return self

    def logits(self, windows: Windows) -> tuple[Tensor, Tensor]:
        """(windows, frames, outputs), from the mean features of the people present; and where anybody is."""
        # Statistics, unlike a network's layers, lose too much in bfloat16.
        learned = isinstance(self.encoder, LearnedMethod)
        with nullcontext() if learned else autocast(windows.clips.device, "float32"):
            features = self.norm(self.encoder.backbone(windows.clips).float().flatten(0, 1))
        each = self.head(features).float().unflatten(0, windows.present.shape) * windows.present[..., None]
        total = each.new_zeros(windows.total, *each.shape[1:]).index_add(0, windows.window, each)
        people = each.new_zeros(total.shape[:2]).index_add(0, windows.window, windows.present)
        return total / people.clamp(min=1)[..., None], people > 0

    def probabilities(self, logits: Tensor) -> Tensor:
        """Of the classes, without the background."""
        return logits.sigmoid() if self.config.overlapping else logits.softmax(-1)[..., :-1]

    def draw(self, bank: LabelledScenes) -> tuple[Windows, Tensor]:
        count, frames = self.config.windows, self.window_frames
        centres = bank.tracked_frames[torch.randint(len(bank.tracked_frames), (count, 1))]
        speeds = self.config.speed ** (torch.rand(count, 1, dtype=torch.float64) * 2 - 1)
        times = centres + speeds * (torch.arange(frames) - frames // 2)
        windows = bank.windows(times)
        clips = jittered(exaggerated(windows.clips, self.config.amplitude), self.config.shear, 0)
        return windows._replace(clips=clips), bank.labels(times)

    def loss(self, batch: tuple[Windows, Tensor]) -> Tensor:
        logits, tracked = self.logits(batch[0])
        return (frame_losses(logits, batch[1], bool(self.config.overlapping)) * tracked).sum() / tracked.sum()

    def optimiser(self, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
        if self.config.optimiser == "adamw":
            return super().optimiser(learning_rate, weight_decay)
        learned = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return torch.optim.SGD(learned, learning_rate, 0.9, weight_decay=weight_decay, foreach=True)


def frame_losses(logits: Tensor, labels: Tensor, overlapping: bool) -> Tensor:
    """Cross-entropy per frame. Under a softmax, a frame that has several labels all the same shares itself out."""
    if overlapping:
        return nn.functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none").sum(-1)
    targets = torch.cat([labels, ~labels.any(-1, keepdim=True)], -1).float()
    return -(targets * logits.log_softmax(-1)).sum(-1) / targets.sum(-1)
