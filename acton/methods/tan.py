"""Temporal Alignment Network: Li et al., "Towards Tokenized Human Dynamics Representation" (2021), section 3.2."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from acton.methods.batches.views import Views
from acton.methods.objectives.two_view import TwoViewConfig, TwoViewMethod
from acton.networks.packing import to_device
from acton.settings import require


@dataclass(kw_only=True)
class TanConfig(TwoViewConfig):
    temperature: float = 0.1
    """The temperature of the contrastive loss."""
    negatives: Literal["other_clips", "all_frames"] = "other_clips"
    """The paper's Table 2. other_clips leaves a frame's own clip out of its negatives, and all_frames only the frame
    itself."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.temperature >= 0.02, "model.temperature must be 0.02 or more.")


class Tan(TwoViewMethod):
    Config = TanConfig
    config: TanConfig

    def compare(self, projected: Tensor, views: Views) -> Tensor:
        by_clip = self.config.negatives == "other_clips"
        group = views.crop_of_pair if by_clip else torch.arange(len(views.crop_of_pair))
        return frame_contrast(projected, to_device(group, projected.device), self.config.temperature)


def frame_contrast(projected: Tensor, group: Tensor, temperature: float) -> Tensor:
    """Equations 2 to 4. `projected` is (2, pairs, width); pairs of one `group` are not each other's negatives."""
    first, second = units = nn.functional.normalize(projected, dim=-1)
    positive = ((first * second).sum(-1) / temperature).repeat(2)
    negative = _NegativeMass.apply(units.flatten(0, 1), group, temperature)
    return ((positive.exp() + negative).log() - positive).mean()


class _NegativeMass(torch.autograd.Function):
    """Each row's sum of exp(similarity) to other groups. The matrix is symmetric, so one product gives the gradient."""

    @staticmethod
    def forward(context: Any, units: Tensor, group: Tensor, temperature: float) -> Tensor:
        mass = (units / temperature @ units.T).exp_()
        mass.view(2, len(group), 2, len(group)).mul_((group[:, None] != group).to(mass.dtype)[:, None])
        context.save_for_backward(units.to(mass.dtype), mass)
        context.temperature = temperature
        return mass.sum(1).to(units.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        units, mass = context.saved_tensors
        weight = gradients[0][:, None] / context.temperature
        as_anchor, as_negative = (mass @ torch.cat([units, (weight * units).to(units.dtype)], 1)).chunk(2, 1)
        return weight * as_anchor + as_negative, None, None
